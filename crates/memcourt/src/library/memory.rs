use std::fmt;
use std::path::{Path, PathBuf};

use memcourt_core::{Actor, Door};
use memcourt_service::commands::as_command;
use memcourt_service::{
    Amend, Ask, CardHistory, CardRequest, ChangeLinks, ChangeState, Forget, ImportFiles, Operation, Search,
    ShowCard, StateChange, VerifyLedger,
};
use memcourt_service::{Models, Workspace, agent_shell};

use crate::{
    Amendment, Authority, Card, Error, Event, Filter, Home, ImportReport, LinkType, NewCard, Packet, Result,
    Ruling, Verification,
};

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
        let inner = inner.with_models(Models::installed(workspace.home().models()));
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
        self.submit(card.0)
    }

    /// Puts a proposal in force, or confirms an agent's card. What it competes with is superseded.
    pub fn adopt(&self, card: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeState::new(StateChange::Adopt, card, why))
    }

    /// Rules a card out, keeping it on record with the reason.
    pub fn reject(&self, card: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeState::new(StateChange::Reject, card, why))
    }

    /// Reconsiders a rejected, superseded or retired card. The current one stays until this is adopted.
    pub fn reopen(&self, card: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeState::new(StateChange::Reopen, card, why))
    }

    /// Ends a current card, with nothing in its place.
    pub fn retire(&self, card: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeState::new(StateChange::Retire, card, why))
    }

    /// Erases a card's words from every version, for good. `why` may be empty. The guard refuses this to an agent.
    pub fn forget(&self, card: &str, why: &str) -> Result<Ruling> {
        self.submit(Forget { card: card.into(), why: Some(why.into()), ..Forget::default() })
    }

    /// Corrects a card, keeping its ID and state. For a change of mind, [`remember`](Self::remember) a card that
    /// [`supersedes`](NewCard::supersedes) it.
    pub fn amend(&self, card: &str, change: Amendment, why: &str) -> Result<Ruling> {
        self.submit(Amend { card: card.into(), why: why.into(), ..change.0 })
    }

    /// Says how `card` relates to `other`. [`LinkType::Supersedes`] settles a conflict.
    pub fn link(&self, card: &str, kind: LinkType, other: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeLinks::new(card, kind.inner(), vec![other.into()], why))
    }

    /// Takes a link away.
    pub fn unlink(&self, card: &str, kind: LinkType, other: &str, why: &str) -> Result<Ruling> {
        self.submit(ChangeLinks {
            remove: true,
            ..ChangeLinks::new(card, kind.inner(), vec![other.into()], why)
        })
    }

    /// Answers with what is current, or says why there is no answer.
    ///
    /// If the embedding model is installed, this and [`search`](Self::search) match meaning as well as words.
    pub fn ask(&self, question: &str) -> Result<Packet> {
        self.call(Ask::new(question)).map(Packet::of)
    }

    /// Answers as the record stood at the end of `day`, which is written as YYYY-MM-DD.
    pub fn ask_as_of(&self, question: &str, day: &str) -> Result<Packet> {
        let unreadable = |_| Error::invalid(format!("`{day}` is not a day; write it as YYYY-MM-DD"));
        self.call(Ask { as_of: Some(day.parse().map_err(unreadable)?), ..Ask::new(question) }).map(Packet::of)
    }

    /// The cards that `filter` lets through, oldest first.
    pub fn list(&self, filter: Filter) -> Result<Vec<Card>> {
        self.call(filter.0).map(|list| Card::all(list.cards))
    }

    /// Every event that changed the card or asked to, oldest first.
    pub fn history(&self, card: &str) -> Result<Vec<Event>> {
        self.call(CardHistory::of(card)).map(|history| history.events.into_iter().map(Event::of).collect())
    }

    /// Finds at most `limit` cards in any state, best match first. Unlike [`ask`](Self::ask), it decides nothing.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<Card>> {
        self.call(Search { query: query.into(), limit: Some(limit) }).map(|list| Card::all(list.cards))
    }

    /// One card, whole.
    pub fn card(&self, card: &str) -> Result<Card> {
        self.call(ShowCard { card: card.into() }).map(Card::of)
    }

    /// Imports files and folders in one transaction, as `memcourt import` does. Importing again applies only
    /// what changed. A relative path starts at the current folder. It fails if nothing at all can be read.
    pub fn import(&self, paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Result<ImportReport> {
        let paths: Vec<PathBuf> = paths.into_iter().map(|path| path.as_ref().to_owned()).collect();
        self.call(ImportFiles::new(paths)).map(ImportReport::of)
    }

    /// Checks every signature, link and card.
    ///
    /// Fails with [`ErrorKind::Damaged`](crate::ErrorKind::Damaged) if anything was altered.
    pub fn verify(&self) -> Result<Verification> {
        self.call(VerifyLedger {}).map(Verification::of)
    }

    fn call<O: Operation>(&self, request: O) -> Result<O::Response> {
        let mut response = self.inner.call(&self.actor, request).map_err(Error)?;
        if let Some(error) = O::failure(&response) {
            return Err(Error(error));
        }
        O::spell_out(&mut response, &as_command);
        Ok(response)
    }

    fn submit(&self, request: impl CardRequest) -> Result<Ruling> {
        Ruling::of(self.call(request)?)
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
