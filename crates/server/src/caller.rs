//! Who is making a request, and what their role allows.

use memcourt_service::Undo;
use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::tz::TimeZone;
use memcourt_core::{Actor, Digest, Door, Nonce, words};

use crate::carried::Carried;
use crate::machine::OpenMemory;
use crate::memories::{ServicePool, WorkQueue};
use crate::problem::{Problem, Reply, blocking};
use crate::state::ServerState;
use crate::write_batcher;
use memcourt_service::{
    CardRequest, Forget, Once, Operation, Remember, Result, Ruling, Scope, Service, Work, Workspace, keys,
};

words! {
    /// What a token allows. Each role may do all that those before it may.
    Role, "role" {
        Reader = "reader",
        /// Writes with an agent's authority.
        Agent = "agent",
        /// Writes with a person's authority.
        Editor = "editor",
        /// Also forgets, changes the policy and manages tokens.
        Admin = "admin",
    }
}

/// Put into a request by `request_checks`, once a credential has been checked.
#[derive(Clone)]
pub struct Caller {
    pub role: Role,
    /// The token's ID, or a visitor's. It scopes idempotency keys, rate limits and hearings.
    pub id: String,
    pub member: Option<String>,
    /// The tokens, claims and hearings of its memory.
    pub state: ServerState,
    /// What this caller's forms must send back.
    pub csrf: Digest,
    /// For a browser: what its pages' addresses must carry.
    pub carried: Carried,
    /// It may reach all of this machine's memories, and the private and global cards.
    pub is_owner: bool,
    /// Its memory, if that is one of this machine's.
    pub workspace: Option<Workspace>,
    pub service: Arc<ServicePool>,
    /// The cards that it reads and writes.
    pub scope: Scope,
    /// Where its days begin and end, if not where the server's do.
    pub zone: Option<TimeZone>,
}

impl Caller {
    /// One who has shown `secret`, and works on the shared cards.
    pub fn new(role: Role, id: String, secret: &str, state: ServerState, service: Arc<ServicePool>) -> Self {
        Self {
            role,
            id,
            member: None,
            state,
            csrf: Digest::of(&[b"csrf\0", secret.as_bytes()]),
            carried: Carried::default(),
            is_owner: false,
            workspace: None,
            service,
            scope: Scope::Shared,
            zone: None,
        }
    }

    pub fn in_memory(self, memory: OpenMemory) -> Self {
        Self { workspace: Some(memory.workspace), service: memory.pool, state: memory.state, ..self }
    }

    pub fn on(&self, scope: Scope) -> Self {
        Self { scope, ..self.clone() }
    }

    pub fn actor(&self) -> Actor {
        let mut actor =
            if self.role >= Role::Editor { Actor::person(Door::Http) } else { Actor::agent(Door::Http) };
        actor.member.clone_from(&self.member);
        actor
    }

    pub fn require(&self, role: Role) -> Reply<()> {
        let refusal =
            || format!("this needs the {role} role, and yours is {}; ask for a token that has it", self.role);
        (self.role >= role).then_some(()).ok_or_else(|| Problem::refused(refusal()))
    }

    /// Runs an operation. One that writes is refused to a reader, whatever the route allows.
    pub async fn call<O>(&self, request: O) -> Reply<O::Response>
    where
        O: Operation<Response: Send> + Send + 'static,
    {
        let work = move |service: &Service, actor: &Actor| service.call(actor, request);
        match O::WORK {
            Work::Read => self.run(WorkQueue::Read, work).await,
            Work::Scan => self.run(WorkQueue::Scan, work).await,
            Work::Write => self.write(work).await,
        }
    }

    pub async fn undo(&self, request: Undo) -> Reply<Ruling> {
        self.call(Undo { spares_settings: self.role < Role::Admin, ..request }).await
    }

    /// For what a page reads beside its operations.
    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.run(WorkQueue::Read, |service, _| work(service)).await
    }

    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service, &Actor) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.require(Role::Agent)?;
        self.run(WorkQueue::Write, work).await
    }

    /// A repeat under the same `key` gets the first ruling.
    pub async fn submit(
        &self,
        key: Option<&str>,
        request: impl CardRequest + Send + 'static,
    ) -> Reply<Ruling> {
        self.call(Once(self.request_id(key)?, request)).await
    }

    /// [`Caller::submit`] for a new card, which may share its commit with others.
    pub async fn remember(&self, key: Option<&str>, new: Remember) -> Reply<Ruling> {
        // Cards that are committed together share one day.
        if self.scope != Scope::Shared || self.zone.is_some() {
            return self.submit(key, new).await;
        }
        self.require(Role::Agent)?;
        write_batcher::remember(self.service.clone(), self.actor(), self.request_id(key)?, new).await
    }

    /// Also drops the server's hearings, which may quote the card.
    pub async fn forget(&self, key: Option<&str>, request: Forget) -> Reply<Ruling> {
        self.require(Role::Admin)?;
        let ruling = self.submit(key, request).await?;
        if ruling.is_accepted() {
            let state = self.state.clone();
            blocking(move || state.drop_hearings_on_cards()).await?;
        }
        Ok(ruling)
    }

    /// The same for each of this caller's requests under one `key`, and random without one.
    pub fn request_id(&self, key: Option<&str>) -> Result<Nonce> {
        key.map_or_else(keys::nonce, |key| {
            Ok(Nonce(Digest::of(&[self.id.as_bytes(), b"\0", key.as_bytes()]).prefix()))
        })
    }

    pub async fn run<T: Send + 'static>(
        &self,
        work_queue: WorkQueue,
        work: impl FnOnce(&Service, &Actor) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let (scope, zone, actor) = (self.scope.clone(), self.zone.clone(), self.actor());
        if !self.is_owner && !matches!(scope, Scope::Shared | Scope::Branch(_)) {
            return Err(Problem::refused("private and global cards are kept on their owner's machine"));
        }
        // Even reading a branch replays it under the write lock, or else on a copy of the whole store.
        let work_queue = if matches!(scope, Scope::Branch(_)) { WorkQueue::Write } else { work_queue };
        self.service.run(work_queue, move |service| work(service.serve(zone, &scope, &actor)?, &actor)).await
    }
}

/// A caller who has at least the given role. It is checked before the body is read.
pub struct AtLeast<const ROLE: usize>(pub Caller);

pub type AsAgent = AtLeast<{ Role::Agent as usize }>;
pub type AsEditor = AtLeast<{ Role::Editor as usize }>;
pub type AsAdmin = AtLeast<{ Role::Admin as usize }>;

impl<S: Sync> FromRequestParts<S> for Caller {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        parts.extensions.get().cloned().ok_or_else(|| Problem::new(StatusCode::UNAUTHORIZED, "sign in first"))
    }
}

impl<S: Sync, const ROLE: usize> FromRequestParts<S> for AtLeast<ROLE> {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Reply<Self> {
        let caller = Caller::from_request_parts(parts, state).await?;
        caller.require(Role::ALL[ROLE]).map(|()| Self(caller))
    }
}
