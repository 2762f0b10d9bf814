//! Removes erased words from the files, once the erasure is committed.

use crate::hearings::{self, HEARINGS_FILE};
use crate::scope_cache::{self, SESSIONS_FILE};
use memcourt_core::NextStep;
use rusqlite::Connection;

use crate::{Error, ErrorKind, Result, Snapshot, Store, schema};

/// The `seq` of the last event whose erasure may not have reached the files, or 0.
const DUE: &str = "purge due";

/// Set once no page can hold what was deleted before `secure_delete` was in force.
const IS_CLEAR: &str = "unused space is clear";

pub(crate) fn mark_clear(db: &Connection) -> Result<()> {
    schema::set_meta(db, IS_CLEAR, true)
}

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

/// Empties the WAL into the database. A file that an earlier release or a recovery wrote is first rewritten, once.
fn purge(store: &Store) -> Result<()> {
    // A server's cache is never restored, and no hook reads it.
    let location = store.location.as_ref().filter(|_| store.upstream.is_none());
    store.refresh_projection()?;
    location.map(|location| super::log::update(location, &store.db)).transpose()?;

    if schema::meta::<bool>(&store.db, IS_CLEAR)?.is_none() {
        store.db.execute_batch("VACUUM")?;
        mark_clear(&store.db)?;
    }
    if store.db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get(0))? {
        return Err(Error::new(ErrorKind::Busy, "another process is still reading"));
    }

    let hearings = location.map(|location| location.database.with_file_name(HEARINGS_FILE));
    hearings.filter(|file| file.exists()).map(|file| hearings::erase_those_on_cards(&file)).transpose()?;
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

#[cfg(test)]
mod tests {
    use super::*;

    /// How many of the deleted rows can still be read in the file.
    fn left_behind(is_secure: bool) -> usize {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trial.db");
        let db = Connection::open(&path).unwrap();
        db.pragma_update(None, "secure_delete", is_secure).unwrap();
        db.execute_batch(
            "PRAGMA journal_mode = WAL;
             CREATE TABLE words (word TEXT PRIMARY KEY, filling BLOB) WITHOUT ROWID;
             WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 20000)
             INSERT INTO words SELECT printf('%05d-%05d-%s', i * i * i % 20011, i, iif(i % 3, 'kept', 'gone')),
                 zeroblob(i * i * i % 911 + iif(i % 500, 0, 9000)) FROM n;
             UPDATE words SET filling = zeroblob(length(filling) * 7 % 1300) WHERE length(filling) % 2;
             DELETE FROM words WHERE word LIKE '%gone'",
        )
        .unwrap();
        drop(db);
        std::fs::read(path).unwrap().windows(5).filter(|bytes| bytes == b"-gone").count()
    }

    /// Older releases of SQLite, such as 3.40, leave copies of rows where they have rebalanced a page.
    #[test]
    fn this_sqlite_leaves_nothing_of_a_deleted_row() {
        assert_eq!((left_behind(true), left_behind(false) > 0), (0, true));
    }
}
