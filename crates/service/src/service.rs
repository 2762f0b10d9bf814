//! Opens a memory, and supplies what the pure rules are not allowed to reach for.

use std::cell::{OnceCell, RefCell};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use crate::importing::pulled::Pulled;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use memcourt_core::ledger::{Signer, Stamp};
use memcourt_core::view::EvidenceView;
use memcourt_core::{Actor, Door, GroupId, secrets};
use memcourt_store::{Location, Store};

use crate::team::ReportedDrift;
use crate::{Error, Models, Result, ScanCache, ShownLog, Workspace, evidence, keys};

/// How long to wait for another process's write. A large import holds the lock for some seconds.
pub(crate) const PATIENCE: Duration = Duration::from_secs(60);

/// One workspace's memory. It may move between threads; give each thread its own.
pub struct Service {
    pub(crate) store: Store,
    pub(crate) workspace: Option<Workspace>,
    /// The folder that evidence lies in. Without one, no file can be cited.
    pub(crate) root: Option<PathBuf>,
    pub(crate) models: Option<Models>,
    /// The what-if line that is read and written in place of the main line.
    pub(crate) branch: Option<GroupId>,
    /// The person's private cards, where a door asked for them.
    pub(crate) private: Option<Box<Service>>,
    /// The person's global cards, where a door asked for them and there are any.
    pub(crate) global: Option<Box<Service>>,
    /// A door on the person's own machine opened it, and so may reach their global cards.
    pub(crate) reaches_global: bool,
    /// The records that Git has brought, as they were last read.
    pub(crate) pulled: RefCell<Option<Arc<Pulled>>>,
    /// This is itself the private ledger.
    pub(crate) is_private: bool,
    pub(crate) client: Client,
    /// Spares review and the list of drift from reading every card each time.
    pub(crate) scan_cache: Arc<Mutex<ScanCache>>,
    pub(crate) reported_drift: ReportedDrift,
    pub(crate) signer: OnceCell<Signer>,
    clock: Box<dyn Fn() -> Timestamp + Send>,
}

/// Which cards a service works on.
#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Scope {
    Shared,
    /// The shared cards and the global ones: all that an agent may read.
    WithGlobal,
    /// Those and, for a person, their private ones.
    Personal,
    Private,
    Global,
    Branch(String),
}

/// What is known of the program or terminal at the other end.
#[derive(Default)]
pub(crate) struct Client {
    /// Where its days begin and end, if not where this machine's do.
    zone: Option<TimeZone>,
    /// A card may cite any file, so whoever may write cards could otherwise read the whole workspace.
    hides_files: bool,
    /// What it has shown, if it is a person's terminal.
    pub shown: Option<ShownLog>,
}

impl Service {
    pub fn open(workspace: &Workspace) -> Result<Self> {
        Self::open_with_patience(workspace, PATIENCE)
    }

    /// Opens the cards that `scope` names, as far as `actor` may have them.
    pub fn open_in(workspace: &Workspace, scope: &Scope, actor: &Actor) -> Result<Self> {
        match scope {
            Scope::Shared => Self::open(workspace),
            Scope::WithGlobal => Self::open(workspace)?.with_global(),
            Scope::Personal => Self::open(workspace)?.with_private(actor)?.with_global(),
            Scope::Global => Self::open_global(workspace, actor),
            Scope::Private => Self::open_private(workspace, actor),
            Scope::Branch(name) => {
                let mut service = Self::open(workspace)?;
                service.enter_branch(Some(name)).map(|()| service)
            }
        }
    }

    /// Gives up on another process's lock after `patience`.
    pub fn open_with_patience(workspace: &Workspace, patience: Duration) -> Result<Self> {
        let store = Store::open(&workspace.home.location(workspace.id), patience)?;
        Ok(Self {
            workspace: Some(workspace.clone()),
            ..Self::over(store, Some(workspace.root()).filter(|_| !workspace.is_global()))
        })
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
            models: None,
            branch: None,
            private: None,
            global: None,
            reaches_global: false,
            pulled: RefCell::default(),
            is_private: false,
            client: Client::default(),
            scan_cache: Arc::default(),
            reported_drift: ReportedDrift::default(),
            signer: OnceCell::new(),
            clock: Box::new(Timestamp::now),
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
    pub fn with_models(self, models: Option<Models>) -> Self {
        let [private, global] = [self.private, self.global]
            .map(|other| other.map(|other| Box::new(other.with_models(models.clone()))));
        Self { models, private, global, ..self }
    }

    /// This memory, and then the private and the global cards where it has them.
    pub fn ledgers(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.private.as_deref()).chain(self.global.as_deref())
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

    /// Shares what scans have found with other connections to the same memory.
    pub fn with_scan_cache(self, scan_cache: Arc<Mutex<ScanCache>>) -> Self {
        Self { scan_cache, ..self }
    }

    /// Readies a server's connection for one request, whatever the last one was, and gives the cards of `scope`.
    pub fn serve(&mut self, zone: Option<TimeZone>, scope: &Scope, actor: &Actor) -> Result<&Self> {
        let client = || Client { zone: zone.clone(), hides_files: !actor.is_person(), shown: None };
        (self.client, self.branch, self.private, self.global) = (client(), None, None, None);
        self.reaches_global = false;
        match (scope, &self.workspace) {
            (Scope::Shared, _) => {}
            (Scope::Branch(name), _) => self.enter_branch(Some(name))?,
            (Scope::WithGlobal, _) => self.add_global()?,
            (Scope::Personal, _) => self.add_private(actor).and_then(|()| self.add_global())?,
            (Scope::Private | Scope::Global, None) => {
                return Err(Error::invalid("private and global cards are kept on their owner's machine"));
            }
            (Scope::Private | Scope::Global, Some(workspace)) => {
                let own = Self::open_in(workspace, scope, actor)?.with_models(self.models.clone());
                let place = if *scope == Scope::Private { &mut self.private } else { &mut self.global };
                return Ok(place.insert(Box::new(Self { client: client(), ..own })));
            }
        }
        self.private.iter_mut().chain(&mut self.global).for_each(|other| other.client = client());
        Ok(self)
    }

    /// The folder that evidence lies in, if this client may see what its files hold.
    pub(crate) fn visible_root(&self) -> Option<&Path> {
        self.root().filter(|_| !self.client.hides_files)
    }

    /// The cited lines as they now are, without credentials.
    pub fn cited_lines(&self, cited: &EvidenceView, most_lines: usize) -> Option<String> {
        let lines = evidence::excerpt(self.visible_root()?, cited, most_lines)?;
        Some(secrets::redact(&lines).text.into_owned())
    }

    pub(crate) fn zone(&self) -> TimeZone {
        self.client.zone.clone().unwrap_or_else(TimeZone::system)
    }

    pub(crate) fn local_time(&self) -> ZonedDateTime {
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
