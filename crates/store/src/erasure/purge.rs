//! Removes erased words from the files, once the erasure is committed.

use crate::hearings::{self, HEARINGS_FILE};
use crate::scope_cache::{self, SESSIONS_FILE};
use memcourt_core::NextStep;
use rusqlite::Connection;

use crate::{Error, ErrorKind, Result, Snapshot, Store, schema};

/// The `seq` of the last event whose erasure may not have reached the files, or 0.
const DUE: &str = "purge due";

/// Committed with the erasure, so that a crash before the purge is made good by the next write.
pub(crate) fn schedule(snapshot: &Snapshot) -> Result<()> {
    schema::set_meta(snapshot.db(), DUE, snapshot.head.seq)
}

/// Does nothing unless a purge is due.
pub(crate) fn finish(store: &Store) -> Result<()> {
    let Some(seq) = due(&store.db)? else { return Ok(()) };
    purge(store).map_err(|cause| {
        let kind = if cause.kind() == ErrorKind::Busy { ErrorKind::Busy } else { ErrorKind::Failed };
        let message = format!(
            "the card is forgotten, but its words may remain in the memory's files: {cause}. Forget it again to finish"
        );
        Error::new(kind, message)
    })?;
    // Another process may have erased more meanwhile, and then been killed.
    store.db.execute("UPDATE meta SET value = 0 WHERE name = ? AND value = ?", (DUE, seq))?;
    Ok(())
}

fn due(db: &Connection) -> Result<Option<u64>> {
    Ok(schema::meta(db, DUE)?.filter(|seq| *seq > 0))
}

/// Rewrites the database and empties the WAL. `secure_delete` is not enough: it misses the copies
/// that rebalancing leaves in a page's unused space.
fn purge(store: &Store) -> Result<()> {
    // A server's cache is never restored, and no hook reads it.
    let location = store.location.as_ref().filter(|_| store.upstream.is_none());
    location.map(|location| super::log::update(location, &store.db)).transpose()?;
    store.db.execute_batch("VACUUM")?;
    if store.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        return Err(Error::new(ErrorKind::Busy, "another process is still reading"));
    }
    let hearings = location.map(|location| location.database.with_file_name(HEARINGS_FILE));
    hearings.filter(|file| file.exists()).map(|file| hearings::drop_those_on_cards(&file)).transpose()?;
    // Only now has every hook ended that could still see the card.
    let sessions = location.map(|location| location.database.with_file_name(SESSIONS_FILE));
    let Some(sessions) = sessions.filter(|path| path.exists()) else { return Ok(()) };
    scope_cache::clear(&sessions).map_err(|error| match Error::from(error) {
        error if error.kind() == ErrorKind::Damaged => {
            Error::failed("the record of sessions is damaged").then(NextStep::CloseAllDebt)
        }
        other => other,
    })
}

impl Store {
    /// Whether a `forget` was interrupted before its words had left the files.
    pub fn is_purge_due(&self) -> Result<bool> {
        Ok(due(&self.db)?.is_some())
    }

    pub fn finish_purge(&self) -> Result<()> {
        finish(self)
    }

    /// Fails unless what was forgotten is in none of the store's files.
    pub fn confirm_erasure(&self) -> Result<()> {
        finish(self)?;
        let kept = self.location.iter().flat_map(|location| location.set_aside());
        let kept: Vec<String> = kept.map(|folder| folder.display().to_string()).collect();
        if kept.is_empty() {
            return Ok(());
        }
        Err(Error::failed(format!(
            "the card is forgotten, but its words may remain in what a recovery set aside. Delete {} to finish",
            kept.join(" and ")
        )))
    }
}
