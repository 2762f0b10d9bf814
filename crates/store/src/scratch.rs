//! Events that are tried out on top of a store and never kept, and the events that call for that.

use memcourt_core::GroupId;
use memcourt_core::ledger::{Entry, Event, Signer, Stamp, Verifier};

use crate::projection::{EventKey, Projector};
use crate::{ErrorKind, Result, Snapshot, Store, keys, writer};

/// A store with events on top that only this transaction sees. Nothing can commit it.
pub struct ScratchStore<'a> {
    snapshot: Snapshot<'a>,
    /// A key that no ledger trusts, so reading needs none of the user's.
    signer: Signer,
    projector: Projector,
}

impl Store {
    /// Costs nothing where the write lock is free. A store that is locked or cannot be written is
    /// copied into memory instead, so that a reader never waits.
    pub fn scratch(&self) -> Result<ScratchStore<'_>> {
        // Reading brings the projection up to date.
        drop(self.read()?);
        let mut snapshot = match self.without_waiting(|| self.begin_write()) {
            Err(error) if matches!(error.kind(), ErrorKind::Busy | ErrorKind::ReadOnly) => self.copied()?,
            begun => begun?,
        };
        let signer = Signer::from_secret(&keys::random()?);
        snapshot.signers.extend(Verifier::new(signer.public()));
        Ok(ScratchStore { snapshot, signer, projector: Projector::default() })
    }

    /// A temporary table hides the stored one of its name until the transaction is rolled back.
    fn copied(&self) -> Result<Snapshot<'_>> {
        self.db.pragma_update(None, "temp_store", "MEMORY")?;
        let snapshot = self.read()?;
        let tables: Vec<(String, String)> = (self.db)
            .prepare(
                "SELECT name, sql FROM main.sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'
                 AND name NOT IN (SELECT name FROM temp.sqlite_schema)",
            )?
            .query_map([], |row| row.try_into())?
            .collect::<rusqlite::Result<_>>()?;
        for (name, definition) in tables {
            self.db.execute(&definition.replacen("CREATE TABLE", "CREATE TEMP TABLE", 1), [])?;
            self.db.execute(&format!("INSERT INTO temp.\"{name}\" SELECT * FROM main.\"{name}\""), [])?;
        }
        Ok(snapshot)
    }
}

impl<'a> ScratchStore<'a> {
    pub fn snapshot(&self) -> &Snapshot<'a> {
        &self.snapshot
    }

    pub fn into_snapshot(self) -> Snapshot<'a> {
        self.snapshot
    }

    /// Applies `entry` as the next event. Search sees it at once.
    pub fn append(&mut self, entry: &Entry, stamp: Stamp) -> Result<Event> {
        let event = entry.seal(Some(&self.snapshot.head), stamp, &self.signer)?;
        writer::insert(self.snapshot.db(), &event)?;
        self.snapshot.head = event.head();
        self.projector.apply(&self.snapshot, &event)?;
        self.projector.flush(self.snapshot.db())?;
        Ok(event)
    }
}

impl Snapshot<'_> {
    /// The events that opened a branch, in order.
    pub fn branch_openings(&self) -> Result<Vec<u64>> {
        self.mentions(EventKey::Opening)
    }

    /// A branch's events in order, from the one that opened it.
    pub fn branch_events(&self, branch: GroupId) -> Result<Vec<u64>> {
        self.mentions(EventKey::Branch(branch))
    }
}
