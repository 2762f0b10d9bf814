//! Opens a store, and begins its transactions.

use std::cell::{Cell, RefCell};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use memcourt_core::ledger::{Act, Entry, Signer, Stamp, Summary};
use memcourt_core::{Actor, NextStep, Nonce};
use rusqlite::Connection;

use crate::erasure::purge;
use crate::projection::Projector;
use crate::snapshot::Transaction;
use crate::trust::Trust;
use crate::verified_hashes::VerifiedHashes;
use crate::{Error, ErrorKind, Result, Snapshot, Upstream, Writer, audit, files, schema, writer};

/// Where a store's files are.
#[derive(Debug, Clone)]
pub struct Location {
    pub database: PathBuf,
    /// A folder apart from the database, for the pinned signers and the signed head.
    pub trust: PathBuf,
    /// A folder that outlives the store, for the record of what each ledger has forgotten.
    pub erasures: PathBuf,
}

impl Location {
    /// The folders in which recoveries have kept earlier states of the database.
    pub fn set_aside(&self) -> Vec<PathBuf> {
        crate::recovery::set_aside_from(self)
    }
}

pub struct Store {
    pub(crate) db: Connection,
    pub(crate) trust: Trust,
    /// `None` for a transient store.
    pub(crate) location: Option<Location>,
    pub(crate) verified_hashes: VerifiedHashes,
    pub(crate) upstream: Option<Arc<dyn Upstream>>,
    pub(crate) skips_catching_up: Cell<bool>,
    pub(crate) last_read: Cell<u64>,
    pub(crate) transient_salts: RefCell<Vec<Nonce>>,
}

impl Store {
    /// Opens an existing store. `patience` is how long to wait for another process's lock.
    pub fn open(location: &Location, patience: Duration) -> Result<Self> {
        if !location.database.exists() {
            let path = location.database.display();
            return Err(Error::new(
                ErrorKind::Damaged,
                format!("the database {path} is missing. Put it back if you have it"),
            )
            .then(NextStep::Restore)
            .then(NextStep::Init));
        }
        let db = schema::connect(&location.database, false, patience)?;
        if schema::format(&db)? == 0 {
            return Err(Error::damaged("the database is empty"));
        }
        Ok(Self::at(db, location))
    }

    /// Opens the store, founding its ledger if there is none. Says whether it did.
    pub fn open_or_create(
        location: &Location,
        patience: Duration,
        founder: &Actor,
        stamp: Stamp,
        signer: &Signer,
    ) -> Result<(Self, bool)> {
        location.database.parent().map(files::create_private_folder).transpose()?;
        let store = Self::at(schema::connect(&location.database, true, patience)?, location);
        let founded = store.found(founder, stamp, signer)?;
        Ok((store, founded))
    }

    /// A store that is gone when it is dropped.
    pub fn transient(founder: &Actor, stamp: Stamp, signer: &Signer) -> Result<Self> {
        let store = Self::over(Connection::open_in_memory()?, Trust::Transient(Vec::new().into()));
        schema::keep_statements(&store.db)?;
        store.found(founder, stamp, signer)?;
        Ok(store)
    }

    pub(crate) fn at(db: Connection, location: &Location) -> Self {
        Self { location: Some(location.clone()), ..Self::over(db, Trust::Folder(location.trust.clone())) }
    }

    fn over(db: Connection, trust: Trust) -> Self {
        Self {
            db,
            trust,
            verified_hashes: VerifiedHashes::default(),
            location: None,
            upstream: None,
            skips_catching_up: Cell::new(false),
            last_read: Cell::new(0),
            transient_salts: RefCell::default(),
        }
    }

    fn found(&self, founder: &Actor, stamp: Stamp, signer: &Signer) -> Result<bool> {
        let transaction = Transaction::write(&self.db)?;
        if schema::format(&self.db)? != 0 {
            return Ok(false);
        }
        schema::create(&self.db)?;
        purge::mark_clear(&self.db)?;
        let genesis = Entry::new(Act::Genesis, founder.clone()).seal(None, stamp, signer)?;
        writer::insert(&self.db, &genesis)?;
        self.trust.clear_head()?;
        self.trust.pin(genesis.envelope.ledger, vec![signer.public()])?;
        transaction.commit()?;
        self.trust.record_head(genesis.head(), signer)?;
        Ok(true)
    }

    /// A consistent view, which later writes do not disturb.
    pub fn read(&self) -> Result<Snapshot<'_>> {
        match self.refresh_projection() {
            Err(error) if error.kind() == ErrorKind::ReadOnly => {
                // Until a process that can write has migrated it, each read derives its own tables.
                self.db.pragma_update(None, "temp_store", "MEMORY")?;
                let snapshot = self.begin_read()?;
                schema::shadow_projection(&self.db)?;
                Self::project(&snapshot).map(|_| snapshot)
            }
            refreshed => refreshed.and_then(|()| self.caught_up(self.begin_read()?)),
        }
    }

    /// How many events the ledger had when it was last read.
    pub fn last_read(&self) -> u64 {
        self.last_read.get()
    }

    pub(crate) fn begin_read(&self) -> Result<Snapshot<'_>> {
        // The head is read first: it moves after a commit, so the database is never behind it.
        let floor = self.trust.head()?;
        Snapshot::begin(self, Transaction::read(&self.db)?, floor)
    }

    /// The right to append, which one process has at a time.
    pub fn write<'a>(&'a self, signer: &'a Signer) -> Result<Writer<'a>> {
        self.refresh_projection()?;
        if let Some(upstream) = &self.upstream {
            return self.write_through(&**upstream);
        }
        let snapshot = self.begin_write()?;
        self.refuse_if_replica()?;
        Ok(Writer::new(snapshot, signer))
    }

    /// A writer whose events can be read back, and never committed. A replica allows it too.
    pub fn dry_write<'a>(&'a self, signer: &'a Signer) -> Result<Writer<'a>> {
        self.refresh_projection()?;
        Ok(Writer { is_dry: true, ..Writer::new(self.begin_write()?, signer) })
    }

    pub(crate) fn begin_write(&self) -> Result<Snapshot<'_>> {
        // SQLite would begin a read instead, and fail only at the first change.
        if self.db.is_readonly("main")? {
            return Err(Error::read_only());
        }
        let transaction = Transaction::write(&self.db)?;
        Snapshot::begin(self, transaction, self.trust.head()?)
    }

    /// Runs `work`, which fails at once where it would have to wait for another process's lock.
    pub fn without_waiting<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let patience: u64 = self.db.pragma_query_value(None, "busy_timeout", |row| row.get(0))?;
        self.db.busy_timeout(Duration::ZERO)?;
        let outcome = work();
        self.db.busy_timeout(Duration::from_millis(patience))?;
        outcome
    }

    /// Checks every event, and that all which is derived follows from them.
    pub fn verify(&self) -> Result<Summary> {
        self.upstream.as_ref().map(|upstream| upstream.verify()).transpose()?;
        audit::verify(&self.read()?)
    }

    /// Has SQLite check the file's structure, which reaches pages that no event depends on.
    pub fn check_file(&self) -> Result<()> {
        schema::check_file(&self.db)
    }

    /// Derives the projection and the index afresh from the recorded outcomes.
    pub fn rebuild(&self) -> Result<Summary> {
        let snapshot = self.begin_write()?;
        let summary = Self::replay(&snapshot)?;
        snapshot.commit()?;
        // As after any write, an interrupted `forget` is finished if it can be.
        self.finish_purge().ok();
        Ok(summary)
    }

    fn replay(snapshot: &Snapshot) -> Result<Summary> {
        schema::reset_projection(snapshot.db())?;
        Self::project(snapshot)
    }

    fn project(snapshot: &Snapshot) -> Result<Summary> {
        let mut projector = Projector::default();
        let summary = audit::check_chain(snapshot, |event| projector.apply(snapshot, event))?;
        projector.flush(snapshot.db())?;
        Ok(summary)
    }

    pub(crate) fn refresh_projection(&self) -> Result<()> {
        if !schema::is_projection_current(&self.db)? {
            let snapshot = self.begin_write()?;
            // Another process may have done it while this one waited.
            if !schema::is_projection_current(&self.db)? {
                Self::replay(&snapshot)?;
                snapshot.commit()?;
            }
        }
        Ok(())
    }
}
