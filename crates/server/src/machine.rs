//! The memories on the machine that the server runs on.

use std::collections::HashMap;
use std::path::Path;
use std::sync::{Arc, Mutex};

use memcourt_core::{Actor, GroupId, NextStep};
use memcourt_service::{Error, ErrorKind, Home, Models, Result, Service, Workspace, team};

use crate::memories::ServicePool;
use crate::model_download::ModelDownload;
use crate::state::{ServerState, lock};

/// Holds a folder for each memory that was created in the pages.
const FOLDER: &str = "memories";
const NAME_CHARACTERS: usize = 60;

pub struct Machine {
    pub home: Home,
    /// The one that tokens open. A server that `open` started has none.
    pub served: Option<Workspace>,
    /// Only this machine can reach the server, so a sign-in link stands for its owner.
    pub is_personal: bool,
    pub download: ModelDownload,
    open: Mutex<HashMap<GroupId, OpenMemory>>,
    no_memory: Mutex<Option<Arc<ServicePool>>>,
}

#[derive(Clone)]
pub struct OpenMemory {
    pub workspace: Workspace,
    pub pool: Arc<ServicePool>,
    pub state: ServerState,
    _refreshing: team::Refreshing,
}

impl Machine {
    pub fn new(home: Home, served: Option<Workspace>, is_personal: bool) -> Self {
        Self {
            home,
            served,
            is_personal,
            download: ModelDownload::default(),
            open: Mutex::default(),
            no_memory: Mutex::default(),
        }
    }

    pub fn open(&self, workspace: &Workspace) -> Result<OpenMemory> {
        let mut open = lock(&self.open);
        if let Some(known) = open.get(&workspace.id()) {
            return Ok(known.clone());
        }
        let pool = ServicePool::of(workspace.clone(), Models::installed(self.home.models()));
        let _refreshing = team::keep_fresh(self.home.clone(), workspace.root().to_owned());
        let memory = OpenMemory {
            workspace: workspace.clone(),
            pool,
            state: ServerState::open(workspace)?,
            _refreshing,
        };
        Ok(open.entry(workspace.id()).or_insert(memory).clone())
    }

    /// Stands in until a memory has been chosen. It is empty, and nothing keeps it.
    pub fn no_memory(&self) -> Result<Arc<ServicePool>> {
        let mut pool = lock(&self.no_memory);
        match &*pool {
            Some(known) => Ok(known.clone()),
            None => Ok(pool.insert(ServicePool::around(Service::transient(None)?)).clone()),
        }
    }

    pub fn open_by_id(&self, id: &str) -> Result<OpenMemory> {
        let known = id.parse().ok().and_then(|id| lock(&self.open).get(&id).cloned());
        if let Some(known) = known {
            return Ok(known);
        }
        let found =
            self.served.clone().into_iter().chain(self.all()?).find(|each| each.id().to_string() == id);
        self.open(&found.ok_or_else(|| {
            Error::new(
                ErrorKind::NotFound,
                "that memory is not on this machine, or its folder has been moved",
            )
            .then(NextStep::ListMemories)
        })?)
    }

    /// Has each memory opened afresh when it is next used, as after a restore or with new models.
    pub fn close_all(&self) {
        lock(&self.open).clear();
    }

    /// Those whose folders are there, the last to be written first.
    pub fn all(&self) -> Result<Vec<Workspace>> {
        let folders =
            Workspace::all(&self.home)?.into_iter().filter_map(|known| known.paths.into_iter().next());
        let mut all = Vec::from_iter(folders.filter_map(|folder| Workspace::find(&self.home, &folder).ok()?));
        all.sort_by_cached_key(|workspace| std::cmp::Reverse(workspace.last_written()));
        Ok(all)
    }

    pub fn create(&self, name: &str, actor: &Actor) -> Result<Workspace> {
        let is_plain = !name.starts_with('.')
            && !name.ends_with('.')
            && !name.contains(|c: char| c.is_control() || r#"/\:*?"<>|"#.contains(c));
        if !is_plain || !(1..=NAME_CHARACTERS).contains(&name.chars().count()) {
            return Err(Error::invalid(format!(
                r#"a memory's name has 1 to {NAME_CHARACTERS} characters, with no dot at either end and none of / \ : * ? " < > |"#
            )));
        }
        let folder = self.home.folder().join(FOLDER).join(name);
        if folder.exists() {
            return Err(Error::invalid("there is a memory of that name already; choose another name"));
        }
        Workspace::init_in_new_folder(&self.home, &folder, actor)
    }

    /// Whether the folder is only there to name its memory, and so means nothing to a reader.
    pub fn is_own_folder(&self, folder: &Path) -> bool {
        folder.parent().is_some_and(|parent| {
            Some(parent) == self.home.folder().join(FOLDER).canonicalize().ok().as_deref()
        })
    }
}
