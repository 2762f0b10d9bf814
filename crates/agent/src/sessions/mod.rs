//! The working state of agents' sessions, in a database beside the store.
//!
//! It holds IDs, hashes, counts, globs and the paths of touched files: never a prompt, a command,
//! a tool's output or a card's text. Nothing in it is signed or synced to disk.

mod debt;
mod deliveries;
mod scopes;

use std::path::{Path, PathBuf};
use std::time::Duration;

use jiff::Timestamp;
use memcourt_core::{Digest, NextStep, secrets, text};
use memcourt_service::{Error, ErrorKind, Result, SCOPE_TABLES, SESSIONS_FILE as FILE, Workspace};
use rusqlite::{Connection, ErrorCode, OpenFlags, Transaction, TransactionBehavior};

pub(crate) use debt::{Call, Mark};
pub use debt::{SessionDebt, close_debt, open_debt};
pub use deliveries::{DeliveryCount, deliveries};
pub(crate) use deliveries::{DeliveryKind, HookDelivery};

/// How long a command waits for a hook's lock.
pub(crate) const PATIENCE: Duration = Duration::from_secs(5);
/// The session of work whose delivery named none.
pub(crate) const UNKNOWN_SESSION: &str = "unknown";

const FORMAT: i64 = 1;
const DAY: i64 = 24 * 60 * 60 * 1_000;
const KEYS_KEPT: i64 = 7 * DAY;
const SESSIONS_KEPT: i64 = 30 * DAY;

/// A session's open debt is `made - closed`. `touched.upto` and `calls.upto` are values of `made`.
const TABLES: &str = "
    CREATE TABLE sessions (id TEXT PRIMARY KEY, host TEXT, at INTEGER NOT NULL, last_key BLOB,
        prompts INTEGER NOT NULL DEFAULT 0, greeted INTEGER NOT NULL DEFAULT 0,
        made INTEGER NOT NULL DEFAULT 0, closed INTEGER NOT NULL DEFAULT 0, made_at INTEGER,
        lost INTEGER NOT NULL DEFAULT 0) WITHOUT ROWID;
    CREATE TABLE touched (session TEXT, path TEXT, upto INTEGER NOT NULL, PRIMARY KEY (session, path)) WITHOUT ROWID;
    CREATE TABLE calls (key BLOB, session TEXT, upto INTEGER, at INTEGER NOT NULL, PRIMARY KEY (key, session)) WITHOUT ROWID;
    CREATE TABLE seen (key BLOB PRIMARY KEY, at INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE given (listener BLOB, item TEXT, at INTEGER NOT NULL, PRIMARY KEY (listener, item)) WITHOUT ROWID;
    CREATE TABLE counts (host TEXT, event TEXT, delivered INTEGER, duplicates INTEGER, faulty INTEGER, at INTEGER,
        PRIMARY KEY (host, event)) WITHOUT ROWID;";

type Sql<T> = rusqlite::Result<T>;

/// Stands for some words without keeping them.
pub(crate) type Key = [u8; 16];

pub(crate) fn key(parts: &[&str]) -> Key {
    Digest::of(&parts.iter().flat_map(|part| [part.as_bytes(), b"\xff"]).collect::<Vec<_>>()).prefix()
}

/// A session's ID as it is kept and shown. One that is not a plain name is replaced by its hash.
pub(crate) fn session_name(id: &str) -> Option<String> {
    let id = Some(id.trim()).filter(|id| !id.is_empty())?;
    let is_plain = id.len() <= 80
        && id.chars().all(|c| c.is_alphanumeric() || "-_.:".contains(c))
        && secrets::redact(id).found.is_empty();
    Some(if is_plain {
        id.to_owned()
    } else {
        text::excerpt(&Digest::of(&[id.as_bytes()]).to_string(), 16).into()
    })
}

pub(crate) struct Sessions {
    db: Connection,
    folder: Option<PathBuf>,
}

/// The database within one transaction.
pub(crate) struct SessionsTransaction<'a> {
    db: &'a Connection,
    /// In milliseconds, like every time that is kept.
    now: i64,
}

impl Sessions {
    pub fn open(workspace: &Workspace, patience: Duration) -> Result<Self> {
        let folder = workspace.data_folder();
        Ok(Self { db: connect(&folder.join(FILE), patience).map_err(explain)?, folder: Some(folder) })
    }

    /// An empty record that is gone when it is dropped, for where the real one cannot be written.
    pub fn transient() -> Result<Self> {
        Ok(Self { db: connect(Path::new(":memory:"), Duration::ZERO).map_err(explain)?, folder: None })
    }

    /// `None` if no hook has run here.
    pub fn existing(workspace: &Workspace, patience: Duration) -> Result<Option<Self>> {
        workspace.data_folder().join(FILE).exists().then(|| Self::open(workspace, patience)).transpose()
    }

    /// Replaces a damaged database. The debt that it held is unknown, which is itself recorded as debt.
    pub fn start_afresh(workspace: &Workspace, patience: Duration) -> Result<Self> {
        let path = workspace.data_folder().join(FILE);
        std::fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        std::fs::remove_file(path.with_extension("db-journal")).ok();
        let sessions = Self::open(workspace, patience)?;
        sessions.write(|transaction| transaction.record_loss())?;
        Ok(sessions)
    }

    pub fn read<T>(&self, work: impl FnOnce(&SessionsTransaction) -> Sql<T>) -> Result<T> {
        self.transact(TransactionBehavior::Deferred, work)
    }

    /// Also takes in the calls that were set aside while the database was locked.
    pub fn write<T>(&self, work: impl FnOnce(&SessionsTransaction) -> Sql<T>) -> Result<T> {
        let set_aside = self.folder.as_deref().map(debt::set_aside_in).unwrap_or_default();
        let value = self.transact(TransactionBehavior::Immediate, |transaction| {
            for (_, call) in &set_aside {
                if transaction.is_first(call.key)? {
                    transaction.add_debt(call)?;
                }
            }
            work(transaction)
        })?;
        for (path, _) in set_aside {
            std::fs::remove_file(path).ok();
        }
        Ok(value)
    }

    fn transact<T>(
        &self,
        behavior: TransactionBehavior,
        work: impl FnOnce(&SessionsTransaction) -> Sql<T>,
    ) -> Result<T> {
        let transaction = Transaction::new_unchecked(&self.db, behavior).map_err(explain)?;
        let value = work(&SessionsTransaction { db: &transaction, now: Timestamp::now().as_millisecond() });
        value.and_then(|value| transaction.commit().map(|()| value)).map_err(explain)
    }
}

impl SessionsTransaction<'_> {
    /// Whether this is the first time that `key` comes up.
    pub fn is_first(&self, key: Key) -> Sql<bool> {
        Ok(self.db.prepare_cached("INSERT OR IGNORE INTO seen VALUES (?, ?)")?.execute((key, self.now))? == 1)
    }

    pub fn was_given(&self, listener: Key, item: &str) -> Sql<bool> {
        self.db
            .prepare_cached("SELECT 1 FROM given WHERE listener = ? AND item = ?")?
            .exists((listener, item))
    }

    pub fn give(&self, listener: Key, items: &[String]) -> Sql<()> {
        let mut insert = self.db.prepare_cached("INSERT OR IGNORE INTO given VALUES (?, ?, ?)")?;
        items.iter().try_for_each(|item| insert.execute((listener, item, self.now)).map(drop))
    }

    /// For a context that begins, or has been compacted, and so holds nothing that it was given.
    pub fn clear_given(&self, listener: Key) -> Sql<()> {
        self.db.execute("DELETE FROM given WHERE listener = ?", [listener]).map(drop)
    }

    /// Drops what has aged. Open debt never does.
    pub fn prune(&self) -> Sql<()> {
        for (rows, kept) in [
            ("seen WHERE", KEYS_KEPT),
            ("calls WHERE", KEYS_KEPT),
            ("given WHERE", SESSIONS_KEPT),
            ("sessions WHERE made = closed AND", SESSIONS_KEPT),
        ] {
            self.db.execute(&format!("DELETE FROM {rows} at < ?"), [self.now - kept])?;
        }
        Ok(())
    }
}

fn connect(path: &Path, patience: Duration) -> Sql<Connection> {
    let flags =
        OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(patience)?;
    // A process makes a commit or two, for which a rollback journal costs less than setting up a WAL.
    db.execute_batch("PRAGMA synchronous = OFF; PRAGMA journal_mode = TRUNCATE; PRAGMA secure_delete = ON")?;
    let is_new =
        |db: &Connection| db.pragma_query_value(None, "user_version", |row| Ok(row.get::<_, i64>(0)? == 0));
    if is_new(&db)? {
        let transaction = Transaction::new_unchecked(&db, TransactionBehavior::Immediate)?;
        if is_new(&db)? {
            db.execute_batch(TABLES)?;
            db.execute_batch(SCOPE_TABLES)?;
            db.pragma_update(None, "user_version", FORMAT)?;
        }
        transaction.commit()?;
    }
    Ok(db)
}

fn explain(error: rusqlite::Error) -> Error {
    let cause = error.to_string();
    let is_full = error.sqlite_error_code() == Some(ErrorCode::DiskFull);
    let kind = Error::from(error).kind();
    let problem = match kind {
        ErrorKind::Busy => "is locked by another process".to_owned(),
        ErrorKind::ReadOnly => "cannot be written from here".to_owned(),
        ErrorKind::Damaged => {
            let cause = "the record of sessions is damaged, and the next hook starts it afresh";
            return Error::new(kind, cause).then(NextStep::CloseAllDebt);
        }
        _ if is_full => "cannot grow, because the disk is full".to_owned(),
        _ => format!("failed: {cause}"),
    };
    Error::new(kind, format!("the record of sessions {problem}"))
}

fn timestamp(milliseconds: i64) -> Timestamp {
    Timestamp::from_millisecond(milliseconds).unwrap_or_default()
}
