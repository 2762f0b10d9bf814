//! All that a server keeps beside the ledger: credentials, rate limits, claims and hearings.
//!
//! A team's servers share it all in their database. A lone server's file holds no card's words. Hearings can quote
//! cards, so they have a file of their own, which `forget` reaches.

mod claims;
mod credentials;
mod hearings;
mod limits;
mod sql;

use std::path::Path;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use claims::TokenClaims;
pub use credentials::{Grant, OWNER, Token, new_secret};
pub use limits::Limit;
use memcourt_service::{HEARING_TABLES, HEARINGS_FILE, Home, Result, Workspace, files};
use memcourt_team::{DEFAULT_WORKSPACE, Deployment};
use rusqlite::Connection;
use sql::Sql;

const FILE: &str = "server.db";
/// A team's database has the same tables, from its migrations.
const SCHEMA: &str = "
    CREATE TABLE IF NOT EXISTS credentials (
        hash BLOB PRIMARY KEY,
        id TEXT NOT NULL,
        kind TEXT NOT NULL,
        role TEXT NOT NULL,
        name TEXT,
        created INTEGER NOT NULL,
        expires INTEGER,
        revoked INTEGER,
        workspace TEXT NOT NULL
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS claims (
        workspace TEXT,
        key TEXT,
        task TEXT NOT NULL,
        holder TEXT NOT NULL,
        member TEXT NOT NULL,
        session TEXT NOT NULL,
        expires INTEGER NOT NULL,
        PRIMARY KEY (workspace, key)
    ) WITHOUT ROWID;
    CREATE TABLE IF NOT EXISTS uses (key TEXT NOT NULL, expires INTEGER NOT NULL);
    CREATE INDEX IF NOT EXISTS uses_by_key ON uses (key, expires);
    CREATE INDEX IF NOT EXISTS uses_by_age ON uses (expires);";

#[derive(Clone)]
pub struct ServerState {
    sql: Arc<Sql>,
    /// Whose tokens and claims are managed. A credential is found in any workspace, and names its own.
    workspace: String,
    hearings: Arc<Sql>,
    hearing_seconds: i64,
}

impl ServerState {
    /// The state of a workspace's servers, which `token` commands share with them.
    pub fn open(workspace: &Workspace) -> Result<Self> {
        let [db, hearings] = [FILE, HEARINGS_FILE].map(|name| connect(&workspace.data_folder().join(name)));
        Self::over(db?, hearings?, hearings::KEPT_SECONDS)
    }

    /// The sign-ins of the server that shows all of a person's memories.
    pub(crate) fn of_home(home: &Home) -> Result<Self> {
        Self::over(connect(&home.folder().join(FILE))?, Connection::open_in_memory()?, hearings::KEPT_SECONDS)
    }

    /// The state that all of a team's servers share.
    pub fn shared(deployment: &Deployment) -> Self {
        let sql = Arc::new(Sql::Postgres(deployment.database().clone()));
        Self {
            hearings: sql.clone(),
            sql,
            hearing_seconds: hearings::KEPT_SECONDS,
            workspace: DEFAULT_WORKSPACE.into(),
        }
    }

    pub(crate) fn workspace(&self) -> &str {
        &self.workspace
    }

    pub fn within(&self, workspace: &str) -> Self {
        Self { workspace: workspace.to_owned(), ..self.clone() }
    }

    pub(crate) fn transient() -> Result<Self> {
        Self::over(Connection::open_in_memory()?, Connection::open_in_memory()?, hearings::VISITORS_SECONDS)
    }

    fn over(db: Connection, hearings: Connection, hearing_seconds: i64) -> Result<Self> {
        db.execute_batch(SCHEMA)?;
        hearings.execute_batch(HEARING_TABLES)?;
        let [sql, hearings] = [db, hearings].map(|db| Arc::new(Sql::Sqlite(Mutex::new(db))));
        Ok(Self { sql, hearings, hearing_seconds, workspace: DEFAULT_WORKSPACE.into() })
    }
}

fn connect(path: &Path) -> Result<Connection> {
    if !path.exists() {
        // Created here so that only the user can read it. If that fails, SQLite says why below.
        files::create_exclusive(path, b"").ok();
    }
    let db = Connection::open(path)?;
    db.busy_timeout(Duration::from_secs(10))?;
    Ok(db)
}

/// No lock here guards an invariant that a panic could leave broken.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
