use std::fmt;
use std::path::{Path, PathBuf};

use memcourt_core::{Action, Actor, CardId, Door};
use memcourt_service::{Embedder, ImportOptions, Question, Workspace, agent_shell};

use crate::{Authority, Card, Error, Home, ImportReport, NewCard, Packet, Result, Ruling, Verification};

/// One workspace's memory: its shared cards, on the main line. Private cards are never read.
///
/// Writes are made at [`Authority::Primary`], or at [`Authority::Agent`] when the program is run from an
/// agent's shell. [`limited_to`](Self::limited_to) lowers that, and nothing raises it.
///
/// A card is named by its ID, the start of its ID, or its key. Calls block, and a write is on the disk when
/// it returns. A `Memory` may move between threads; give each thread its own. Any number of them, in any
/// number of processes, may use one workspace.
pub struct Memory {
    inner: memcourt_service::Service,
    actor: Actor,
}

impl Memory {
    /// Opens the memory of the Git work tree or folder that holds `folder`.
    ///
    /// Fails with [`ErrorKind::NoMemory`](crate::ErrorKind::NoMemory) if it has none.
    pub fn open(home: &Home, folder: impl AsRef<Path>) -> Result<Self> {
        Self::of(&Workspace::require(&home.0, folder.as_ref()).map_err(Error)?)
    }

    /// Opens that memory, first creating it if there is none, as `memcourt init` does.
    pub fn open_or_create(home: &Home, folder: impl AsRef<Path>) -> Result<Self> {
        let founder = agent_shell::actor(Door::Library);
        Self::of(&Workspace::init(&home.0, folder.as_ref(), &founder, false).map_err(Error)?.0)
    }

    fn of(workspace: &Workspace) -> Result<Self> {
        let inner = memcourt_service::Service::open(workspace).map_err(Error)?;
        let inner = inner.with_embedder(Embedder::installed(workspace.home()));
        Ok(Self { inner, actor: agent_shell::actor(Door::Library) })
    }

    /// Writes at no more than `authority` from now on. Use [`Authority::Agent`] for whatever a model wrote.
    #[must_use]
    pub fn limited_to(self, authority: Authority) -> Self {
        Self { actor: Actor::new(Door::Library, self.actor.authority().min(authority.inner())), ..self }
    }

    /// The authority at which it writes.
    pub fn authority(&self) -> Authority {
        Authority::of(self.actor.authority())
    }

    /// Asks the guard to record a card.
    pub fn remember(&self, card: NewCard) -> Result<Ruling> {
        Ruling::of(self.inner.remember(&self.actor, card.0).map_err(Error)?)
    }

    /// Puts a proposal in force, or confirms an agent's card. What it competes with is superseded.
    pub fn adopt(&self, card: &str, why: &str) -> Result<Ruling> {
        self.act(card, |card| Action::Adopt { card }, why)
    }

    /// Rules a card out, keeping it on record with the reason.
    pub fn reject(&self, card: &str, why: &str) -> Result<Ruling> {
        self.act(card, |card| Action::Reject { card }, why)
    }

    /// Reconsiders a rejected, superseded or retired card. The current one stays until this is adopted.
    pub fn reopen(&self, card: &str, why: &str) -> Result<Ruling> {
        self.act(card, |card| Action::Reopen { card }, why)
    }

    /// Ends a current card, with nothing in its place.
    pub fn retire(&self, card: &str, why: &str) -> Result<Ruling> {
        self.act(card, |card| Action::Retire { card }, why)
    }

    /// Erases a card's words from every version, for good. `why` may be empty. The guard refuses this to an agent.
    pub fn forget(&self, card: &str, why: &str) -> Result<Ruling> {
        self.act(card, Action::forget, why)
    }

    fn act(&self, card: &str, action: fn(CardId) -> Action, why: &str) -> Result<Ruling> {
        Ruling::of(self.inner.act(&self.actor, card, action, why).map_err(Error)?)
    }

    /// Answers with what is current, or says why there is no answer.
    ///
    /// If the embedding model is installed, this and [`search`](Self::search) match meaning as well as words.
    pub fn ask(&self, question: &str) -> Result<Packet> {
        self.inner.ask(&Question::new(question)).map(Packet::of).map_err(Error)
    }

    /// Finds at most `limit` cards in any state, best match first. Unlike [`ask`](Self::ask), it decides nothing.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Card>> {
        self.inner.search(query, limit).map(Card::all).map_err(Error)
    }

    /// One card, whole.
    pub fn card(&self, card: &str) -> Result<Card> {
        self.inner.show(card).map(Card::of).map_err(Error)
    }

    /// Imports files and folders in one transaction, as `memcourt import` does. Importing again applies only
    /// what changed. A relative path starts at the current folder. It fails if nothing at all can be read.
    pub fn import(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<ImportReport> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        let report = self.inner.import(&self.actor, &paths, ImportOptions::default()).map_err(Error)?;
        report.failure().map_or_else(|| Ok(ImportReport::of(report)), |failure| Err(Error(failure)))
    }

    /// Checks every signature, link and card.
    ///
    /// Fails with [`ErrorKind::Damaged`](crate::ErrorKind::Damaged) if anything was altered.
    pub fn verify(&self) -> Result<Verification> {
        self.inner.verify().map(Verification::of).map_err(Error)
    }
}

impl fmt::Debug for Memory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Memory")
            .field("root", &self.inner.root())
            .field("authority", &self.authority())
            .finish_non_exhaustive()
    }
}
