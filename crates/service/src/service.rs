//! Opens a memory, and supplies what the pure rules are not allowed to reach for.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use memcourt_core::ledger::{Signer, Stamp};
use memcourt_core::secrets;
use memcourt_core::view::EvidenceView;
use memcourt_core::{Actor, Door, GroupId};
use memcourt_store::{Location, Store};

use crate::{Embedder, ReadView, Result, ShownLog, Workspace, evidence, keys};

/// How long to wait for another process's write. A large import holds the lock for some seconds.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// One workspace's memory. It may move between threads; give each thread its own.
pub struct Service {
    pub(crate) store: Store,
    pub(crate) workspace: Option<Workspace>,
    /// The folder that evidence lies in. Without one, no file can be cited.
    pub(crate) root: Option<PathBuf>,
    pub(crate) embedder: Option<Embedder>,
    /// The what-if line that is read and written in place of the main line.
    pub(crate) branch: Option<GroupId>,
    /// The person's private cards, where a door asked for them.
    pub(crate) private: Option<Box<Service>>,
    /// This is itself the private ledger.
    pub(crate) is_private: bool,
    /// What the person's terminal has shown, where that is the door.
    pub(crate) shown: Option<ShownLog>,
    pub(crate) signer: OnceCell<Signer>,
    clock: Box<dyn Fn() -> Timestamp + Send>,
    /// The user's, where that is not this machine's.
    zone: Option<TimeZone>,
    hides_files: bool,
}

impl Service {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        Self::open_with_patience(workspace, PATIENCE)
    }

    /// Gives up on another process's lock after `patience`.
    pub fn open_with_patience(workspace: &Workspace, patience: Duration) -> Result<Self> {
        let store = Store::open(&workspace.home.location(workspace.id), patience)?;
        Ok(Self { workspace: Some(workspace.clone()), ..Self::over(store, Some(workspace.root())) })
    }

    pub(crate) fn private_at(workspace: &Workspace, location: &Location) -> Result<Self> {
        let private = Self::over(Store::open(location, PATIENCE)?, Some(workspace.root()));
        Ok(Self { workspace: Some(workspace.clone()), is_private: true, ..private })
    }

    /// An empty memory under a key of its own, which leaves nothing on disk.
    pub fn transient(root: Option<&Path>) -> Result<Self> {
        let signer = Signer::from_secret(&keys::random()?);
        let store = Store::transient(&Actor::person(Door::Library), stamp_at(Timestamp::now())?, &signer)?;
        Ok(Self { signer: signer.into(), ..Self::over(store, root) })
    }

    pub(crate) fn over(store: Store, root: Option<&Path>) -> Self {
        let root = root.map(|root| dunce::canonicalize(root).unwrap_or_else(|_| root.to_owned()));
        Self {
            store,
            workspace: None,
            root,
            embedder: None,
            branch: None,
            private: None,
            is_private: false,
            shown: None,
            signer: OnceCell::new(),
            clock: Box::new(Timestamp::now),
            zone: None,
            hides_files: false,
        }
    }

    /// Founds the workspace's ledger if it has none. Says whether it did.
    pub(crate) fn found(workspace: &Workspace, founder: &Actor) -> Result<bool> {
        Self::found_at(workspace, &workspace.home.location(workspace.id), founder)
    }

    pub(crate) fn found_at(workspace: &Workspace, location: &Location, founder: &Actor) -> Result<bool> {
        let signer = keys::load(&workspace.home.signing_key())?;
        Ok(Store::open_or_create(location, PATIENCE, founder, stamp_at(Timestamp::now())?, &signer)?.1)
    }

    /// Searches by meaning as well as by words. Without this no model is ever loaded.
    pub fn with_embedder(self, embedder: Option<Embedder>) -> Self {
        let private = self.private.map(|private| Box::new(private.with_embedder(embedder.clone())));
        Self { embedder, private, ..self }
    }

    pub fn with_clock(self, clock: impl Fn() -> Timestamp + Send + 'static) -> Self {
        Self { clock: Box::new(clock), ..self }
    }

    /// `None` for a transient memory.
    pub fn workspace(&self) -> Option<&Workspace> {
        self.workspace.as_ref()
    }

    pub fn root(&self) -> Option<&Path> {
        self.root.as_deref()
    }

    /// The memory as it stands. Drop it before calling anything else on the memory.
    pub fn view(&self) -> Result<ReadView<'_>> {
        ReadView::new(self, None)
    }

    /// The key is read only when something is to be signed, so reading needs none.
    pub fn signer(&self) -> Result<&Signer> {
        if let Some(signer) = self.signer.get() {
            return Ok(signer);
        }
        let path = self.workspace.as_ref().map(|workspace| workspace.home.signing_key()).unwrap_or_default();
        let signer = keys::load(&path)?;
        Ok(self.signer.get_or_init(|| signer))
    }

    pub fn now(&self) -> Timestamp {
        (self.clock)()
    }

    /// Counts days in `zone` from now on, or with `None` in this machine's.
    pub fn set_zone(&mut self, zone: Option<TimeZone>) {
        self.zone = zone;
    }

    /// A card may cite any file, so whoever may write cards could otherwise read the whole workspace.
    pub fn set_hides_files(&mut self, hides: bool) {
        self.hides_files = hides;
    }

    /// The cited lines as they now are, without credentials.
    pub fn cited_lines(&self, cited: &EvidenceView, most_lines: usize) -> Option<String> {
        let lines = evidence::excerpt(self.root().filter(|_| !self.hides_files)?, cited, most_lines)?;
        Some(secrets::redact(&lines).text.into_owned())
    }

    pub fn zone(&self) -> TimeZone {
        self.zone.clone().unwrap_or_else(TimeZone::system)
    }

    pub fn local_time(&self) -> ZonedDateTime {
        self.now().to_zoned_datetime(self.zone())
    }

    pub fn today(&self) -> Date {
        self.local_time().date()
    }

    pub(crate) fn stamp(&self) -> Result<Stamp> {
        stamp_at(self.now())
    }
}

pub(crate) fn stamp_at(now: Timestamp) -> Result<Stamp> {
    Ok(Stamp { now: Timestamp::from_millisecond(now.as_millisecond()).unwrap_or(now), seed: keys::nonce()? })
}
