//! All that a server keeps beside the ledger: credentials, rate limits and hearings in progress.
//!
//! The file holds no card's words, so `forget` has nothing to erase in it. Hearings can quote cards,
//! and therefore stay in the process.

mod credentials;
mod hearings;
mod limits;

use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use credentials::{Grant, Token, new_secret};
pub use limits::Limit;
use memcourt_memory::{Result, Workspace, files};
use rusqlite::Connection;

const FILE: &str = "server.db";
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS credentials (
        hash BLOB PRIMARY KEY,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        role TEXT NOT NULL,
        name TEXT,
        created INTEGER NOT NULL,
        expires INTEGER,
        revoked INTEGER
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS uses (key TEXT NOT NULL, expires INTEGER NOT NULL);
    CREATE INDEX IF NOT EXISTS uses_by_key ON uses (key, expires);
    CREATE INDEX IF NOT EXISTS uses_by_age ON uses (expires);";

pub struct ServerState {
    db: Mutex<Connection>,
    hearings: Mutex<hearings::Hearings>,
}

impl ServerState {
    /// The state of a workspace's servers, which `token` commands share with them.
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let path = workspace.data_folder().join(FILE);
        if !path.exists() {
            // Created here so that only the user can read it. If that fails, SQLite says why below.
            files::create_exclusive(&path, b"").ok();
        }
        let db = Connection::open(path)?;
        db.busy_timeout(Duration::from_secs(10))?;
        Self::over(db)
    }

    pub(crate) fn transient() -> Result<Self> {
        Self::over(Connection::open_in_memory()?)
    }

    fn over(db: Connection) -> Result<Self> {
        db.execute_batch(SCHEMA)?;
        Ok(Self { db: Mutex::new(db), hearings: Mutex::default() })
    }

    fn db(&self) -> MutexGuard<'_, Connection> {
        lock(&self.db)
    }
}

/// No lock here guards an invariant that a panic could leave broken.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
