//! The copy of cards' scopes that hooks keep in their own database. It is declared here because `forget` must empty it.

use std::path::Path;
use std::time::Duration;

use rusqlite::{Connection, OpenFlags};

/// The hooks' database, beside the store.
pub const SESSIONS_FILE: &str = "sessions.db";
pub const SCOPE_TABLES: &str = "
    CREATE TABLE scopes (folder TEXT, glob TEXT, card TEXT, item TEXT, weight INTEGER,
        PRIMARY KEY (folder, glob, card)) WITHOUT ROWID;
    CREATE TABLE scopes_due (card TEXT PRIMARY KEY) WITHOUT ROWID;
    CREATE TABLE scopes_head (head TEXT NOT NULL);";
const PATIENCE: Duration = Duration::from_secs(5);

/// The next hook reads the scopes from the cards again.
pub(crate) fn clear(sessions: &Path) -> rusqlite::Result<()> {
    let db = Connection::open_with_flags(sessions, OpenFlags::SQLITE_OPEN_READ_WRITE)?;
    db.busy_timeout(PATIENCE)?;
    // A hook may have made the file, and not yet its tables.
    if !db.table_exists(None::<&str>, "scopes")? {
        return Ok(());
    }
    db.execute_batch("BEGIN IMMEDIATE; DELETE FROM scopes; DELETE FROM scopes_due; DELETE FROM scopes_head; COMMIT; VACUUM")
}
