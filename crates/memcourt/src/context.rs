//! What every command starts from: who is running it, and where.

use std::env;
use std::io::IsTerminal;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use memcourt_core::{Actor, Door};
use memcourt_service::{Error, Home, Models, Operation, Result, Service, Workspace, agent_shell};

use crate::output::Output;
use memcourt_service::Scope;

#[derive(Clone)]
pub struct Context {
    pub out: Output,
    pub actor: Actor,
    /// The variable that showed this to be an agent's shell.
    pub agent_marker: Option<&'static str>,
    pub scope: Scope,
    /// The workspace, once a command has asked for it.
    opened: Arc<OnceLock<Workspace>>,
}

impl Context {
    pub fn new(json: bool) -> Self {
        let (actor, agent_marker) = (agent_shell::actor(Door::Cli), agent_shell::agent_marker());
        Self { out: Output { json }, actor, agent_marker, scope: Scope::Shared, opened: Arc::default() }
    }

    pub fn with_scope(&self, scope: Scope) -> Self {
        Self { scope, ..self.clone() }
    }

    pub fn folder(&self) -> Result<PathBuf> {
        env::current_dir()
            .map_err(|error| Error::failed(format!("the current folder cannot be read: {error}")))
    }

    pub fn workspace(&self) -> Result<Workspace> {
        let (home, folder) = (Home::from_env()?, self.folder()?);
        let workspace = match self.scope {
            Scope::Global => Workspace::global(&home, &folder)?,
            Scope::WithGlobal | Scope::Personal => Workspace::require_or_global(&home, &folder)?,
            _ => Workspace::require(&home, &folder)?,
        };
        self.opened.get_or_init(|| workspace.clone());
        Ok(workspace)
    }

    pub fn opened(&self) -> Option<Workspace> {
        self.opened.get().cloned()
    }

    /// This folder's memory, which will load no model.
    pub fn service(&self) -> Result<Service> {
        Ok(Service::open_in(&self.workspace()?, &self.scope, &self.actor)?.for_terminal(&self.actor))
    }

    /// Runs one operation on this folder's memory.
    pub fn call<O: Operation>(&self, request: O) -> Result<O::Response> {
        self.call_on(&self.service()?, request)
    }

    pub fn call_on<O: Operation>(&self, service: &Service, request: O) -> Result<O::Response> {
        let mut response = service.call(&self.actor, request)?;
        self.out.spell_out(O::messages(&mut response));
        Ok(response)
    }

    /// This folder's memory, with the embedding model if one is installed.
    pub fn service_with_model(&self) -> Result<Service> {
        let service = self.service()?;
        let models = service.workspace().and_then(|workspace| Models::installed(workspace.home().models()));
        Ok(service.with_models(models))
    }

    /// Whether there is a person at a terminal to put a question to.
    pub fn can_prompt(&self) -> bool {
        !self.out.json
            && self.actor.is_person()
            && std::io::stdin().is_terminal()
            && std::io::stdout().is_terminal()
    }
}
