//! The hearings that a server keeps beside the store. They are declared here because `forget` must reach them.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

use crate::{Error, ErrorKind, Result};

pub const HEARINGS_FILE: &str = "hearings.db";

pub const HEARING_TABLES: &str = "
    CREATE TABLE IF NOT EXISTS hearings (
        id TEXT PRIMARY KEY, workspace TEXT NOT NULL, owner TEXT NOT NULL, place INTEGER NOT NULL,
        expires INTEGER NOT NULL, sitting_until INTEGER NOT NULL, quotes_cards INTEGER NOT NULL,
        content TEXT NOT NULL, turn_keys TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS hearings_by_owner ON hearings (owner);";

const PATIENCE: Duration = Duration::from_secs(10);

/// A model may have reworded a card, so every hearing about cards goes.
pub(crate) fn erase_those_on_cards(file: &Path) -> Result<()> {
    match delete_rows(file).map_err(Error::from) {
        // Nothing can be read from it any more, but it may still hold the words.
        Err(error) if error.kind() == ErrorKind::Damaged => {
            std::fs::remove_file(file).map_err(Error::io("remove", file))
        }
        outcome => outcome,
    }
}

fn delete_rows(file: &Path) -> rusqlite::Result<()> {
    let db = Connection::open_with_flags(file, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(PATIENCE)?;
    db.execute_batch(HEARING_TABLES)?;
    db.execute_batch("DELETE FROM hearings WHERE quotes_cards = 1; VACUUM")
}
