//! Who is making a request, and what their role allows.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::request::Parts;
use jiff::tz::TimeZone;
use memcourt_core::{Action, Actor, CardId, Digest, Door, EventId, Nonce, Proposal, words};
use memcourt_service::{NewCard, ReadView, Result, Ruling, ScanCache, Service, keys};

use crate::intake;
use crate::memories::{Lane, Pool};
use crate::problem::{Problem, Reply};
use crate::state::lock;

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

/// Put into a request by the gate, once a credential has been checked.
#[derive(Clone)]
pub struct Caller {
    pub role: Role,
    /// The token's ID, or a visitor's. It scopes idempotency keys, rate limits and hearings.
    pub id: String,
    pub member: Option<String>,
    /// Whose `memory` it is, among a team's.
    pub workspace: String,
    /// What this caller's forms must send back.
    pub csrf: Digest,
    /// For a signed-in browser: what its pages' addresses must carry.
    pub page_key: Option<String>,
    pub service: Arc<Pool>,
    /// The what-if branch that it reads and writes, in place of the main line.
    pub branch: Option<String>,
    /// Where its days begin and end, if not where the server's do.
    pub zone: Option<TimeZone>,
}

/// What goes with an action to the court.
#[derive(Debug, Clone, Default)]
pub struct Plea {
    pub why: Option<String>,
    /// A repeat under the same key gets the first ruling.
    pub key: Option<String>,
    pub saw: Vec<(CardId, EventId)>,
    /// For an affirmation: the card's `drift` as it was shown, and anything to cite in place of its evidence.
    pub drift: Option<String>,
    pub evidence: Vec<String>,
    /// For forgetting: other cards to erase, and events whose reasons to erase.
    pub also: Vec<String>,
}

impl Caller {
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

    pub async fn read<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.run(Lane::Read, work).await
    }

    pub async fn scan<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.run(Lane::Scan, work).await
    }

    /// A scan that builds on the earlier ones.
    pub async fn scan_cached<T: Send + 'static>(
        &self,
        work: impl FnOnce(&ReadView, &mut ScanCache) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let pool = self.branch.is_none().then(|| self.service.clone());
        self.scan(move |service| match pool {
            Some(pool) => {
                // Locked first, so that it is never shown an earlier moment than its last.
                let mut cache = lock(&pool.cache);
                work(&service.view()?, &mut cache)
            }
            None => work(&service.view()?, &mut ScanCache::default()),
        })
        .await
    }

    /// This and [`Caller::remember`] alone give an actor with a memory, so no route can let a reader write.
    pub async fn write<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Service, &Actor) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        self.require(Role::Agent)?;
        let actor = self.actor();
        self.run(Lane::Write, move |service| work(service, &actor)).await
    }

    pub async fn submit(
        &self,
        plea: Plea,
        action: impl FnOnce(&Service) -> Result<Action> + Send + 'static,
    ) -> Reply<Ruling> {
        let id = self.request_id(plea.key.as_deref())?;
        self.write(move |service, actor| {
            let mut proposal = Proposal::new(id, action(service)?, plea.why);
            proposal.saw = plea.saw.into_iter().collect();
            service.submit(actor, proposal)
        })
        .await
    }

    /// [`Caller::submit`] for a new card, which may share its commit with others.
    pub async fn remember(&self, key: Option<String>, new: NewCard) -> Reply<Ruling> {
        // Cards that are committed together share one day.
        if self.branch.is_some() || self.zone.is_some() {
            let plea = Plea { key, ..Plea::default() };
            return self.submit(plea, |service| Ok(Action::Remember { draft: service.draft(new)? })).await;
        }
        self.require(Role::Agent)?;
        intake::remember(self.service.clone(), self.actor(), self.request_id(key.as_deref())?, new).await
    }

    /// The same for each of this caller's requests under one `key`, and random without one.
    pub fn request_id(&self, key: Option<&str>) -> Result<Nonce> {
        key.map_or_else(keys::nonce, |key| {
            Ok(Nonce(Digest::of(&[self.id.as_bytes(), b"\0", key.as_bytes()]).prefix()))
        })
    }

    async fn run<T: Send + 'static>(
        &self,
        lane: Lane,
        work: impl FnOnce(&Service) -> Result<T> + Send + 'static,
    ) -> Reply<T> {
        let (branch, zone, is_person) = (self.branch.clone(), self.zone.clone(), self.actor().is_person());
        // Even reading a branch replays it under the write lock, or else on a copy of the whole store.
        let lane = if branch.is_some() { Lane::Write } else { lane };
        self.service
            .run(lane, move |service| {
                service.set_zone(zone);
                service.set_hides_files(!is_person);
                match branch {
                    None => work(service),
                    Some(name) => service.within_branch(&name, work),
                }
            })
            .await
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
