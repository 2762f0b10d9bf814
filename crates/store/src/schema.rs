//! The tables, and how a connection to them is opened.

use std::path::Path;
use std::time::Duration;

use memcourt_core::NextStep;
use rusqlite::config::DbConfig;
use rusqlite::{Connection, FileControl, OpenFlags, OptionalExtension, ffi};

use crate::{Error, ErrorKind, Result};

/// What the two ledger tables may hold, kept in `user_version`. Raise it, with `PROJECTION_FORMAT`, when an event or
/// a blob gains a member: an older release would take that for damage.
pub const STORE_FORMAT: i64 = 2;
/// The layout of all that is derived. Raise it when terms or lookups are computed differently:
/// a store with another number is rebuilt when it is opened.
pub const PROJECTION_FORMAT: i64 = 8;

/// A blob's row ID is its event's `seq` times this, plus its place in the envelope.
pub const BLOBS_PER_EVENT: u64 = 1 << 16;

pub const LEDGER: &str = "
    CREATE TABLE events (seq INTEGER PRIMARY KEY, envelope TEXT NOT NULL, signature BLOB NOT NULL) STRICT;
    CREATE TABLE blobs (id INTEGER PRIMARY KEY, salt BLOB NOT NULL, content TEXT NOT NULL) STRICT;
    CREATE TABLE meta (name TEXT PRIMARY KEY, value ANY NOT NULL) STRICT, WITHOUT ROWID;";

const PROJECTION: &str = "
    DROP TABLE IF EXISTS cards;
    DROP TABLE IF EXISTS lookups;
    DROP TABLE IF EXISTS mentions;
    DROP TABLE IF EXISTS postings;
    DROP TABLE IF EXISTS corpus;
    DROP TABLE IF EXISTS vectors;
    DROP TABLE IF EXISTS comparisons; DROP TABLE IF EXISTS states;
    DROP TABLE IF EXISTS sketches;
    DROP TABLE IF EXISTS word_filters;
    CREATE TABLE cards (doc INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, seq INTEGER NOT NULL,
        state TEXT NOT NULL, tier INTEGER, source INTEGER, date TEXT, kind INTEGER NOT NULL, topic TEXT,
        valid_from TEXT, changed INTEGER NOT NULL, begun INTEGER NOT NULL);
    CREATE TABLE states (state TEXT PRIMARY KEY, cards INTEGER NOT NULL) WITHOUT ROWID;
    CREATE TABLE lookups (key INTEGER, state INTEGER, tier INTEGER, doc INTEGER,
        PRIMARY KEY (key, state, tier, doc DESC)) WITHOUT ROWID;
    CREATE TABLE mentions (key INTEGER, seq INTEGER, PRIMARY KEY (key, seq)) WITHOUT ROWID;
    CREATE TABLE postings (tier INTEGER, term TEXT, upto INTEGER, holders INTEGER NOT NULL, block BLOB NOT NULL,
        PRIMARY KEY (tier, term, upto)) WITHOUT ROWID;
    CREATE TABLE corpus (tier INTEGER PRIMARY KEY, cards INTEGER, heading INTEGER, lead INTEGER, body INTEGER);
    INSERT INTO corpus VALUES (0, 0, 0, 0, 0), (1, 0, 0, 0, 0);
    CREATE TABLE vectors (doc INTEGER, model TEXT, tier INTEGER NOT NULL, vector BLOB NOT NULL, UNIQUE (doc, model));
    CREATE TABLE sketches (model TEXT, tier INTEGER, block INTEGER, count INTEGER NOT NULL, sketch BLOB NOT NULL,
        UNIQUE (block, model, tier));
    CREATE INDEX sketch_counts ON sketches (model, tier, count);
    CREATE TABLE word_filters (block INTEGER PRIMARY KEY, filter BLOB NOT NULL, checksum TEXT NOT NULL);
    CREATE TABLE comparisons (doc INTEGER, other INTEGER, same_slot REAL, same_value REAL,
        PRIMARY KEY (doc, other)) WITHOUT ROWID;";

/// Opens the database for writing if that is allowed, and otherwise for reading.
pub fn connect(path: &Path, create: bool, patience: Duration) -> Result<Connection> {
    crate::require_local_disk(path.parent().unwrap_or(path))?;
    let mut flags = OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_NO_MUTEX;
    flags.set(OpenFlags::SQLITE_OPEN_CREATE, create);
    let mut db = open(path, flags, patience)?;
    let found = match db.pragma_query_value(None, "user_version", |row| row.get(0)) {
        // On a full disk the WAL's index cannot be made, and a reader keeps one in its own memory.
        Err(error) if !create && error.sqlite_extended_error_code() == Some(ffi::SQLITE_IOERR_SHMSIZE) => {
            drop(db);
            let flags = OpenFlags::SQLITE_OPEN_READ_ONLY | OpenFlags::SQLITE_OPEN_URI;
            db = open(Path::new(&format!("{}?readonly_shm=1", uri(path))), flags, patience)?;
            format(&db)?
        }
        other => other.map_err(|error| match Error::from(error) {
            error if error.kind() == ErrorKind::ReadOnly && !create => Error::new(
                ErrorKind::ReadOnly,
                format!(
                    "{} cannot be read from here until it has been opened where it can be written",
                    path.display()
                ),
            )
            .then(NextStep::OpenOnce)
            .then(NextStep::UseMcpTools),
            other => other,
        })?,
    };
    refuse_newer(found)?;
    if create {
        db.pragma_update(None, "journal_mode", "WAL")?;
    }
    // The size limit also empties the WAL on closing, which spares the next process from reading it.
    db.execute_batch(
        "PRAGMA synchronous = FULL; PRAGMA journal_size_limit = 8388608; PRAGMA cache_size = -4096",
    )?;
    // On macOS a plain sync stops at the drive's cache. Elsewhere this changes nothing.
    db.pragma_update(None, "fullfsync", true)?;
    Ok(db)
}

fn open(path: &Path, flags: OpenFlags, patience: Duration) -> Result<Connection> {
    let db = Connection::open_with_flags(path, flags)?;
    db.busy_timeout(patience)?;
    // A reader that may not create files can open a WAL database only while these exist.
    db.file_control(rusqlite::DEFAULT_NAME, FileControl::PersistWal(&mut 1))?;
    keep_statements(&db)?;
    // So that a `forget` need not rewrite the whole file.
    db.pragma_update(None, "secure_delete", true)?;
    Ok(db)
}

fn uri(path: &Path) -> String {
    let escaped: String =
        path.as_os_str().as_encoded_bytes().iter().map(|byte| format!("%{byte:02x}")).collect();
    format!("file:{escaped}")
}

pub fn refuse_newer(found: i64) -> Result<()> {
    if found <= STORE_FORMAT {
        return Ok(());
    }
    let message = format!(
        "this memory has store format {found}, and this release reads up to {STORE_FORMAT}; upgrade Memcourt. Nothing was changed"
    );
    Err(Error::new(ErrorKind::TooNew, message))
}

pub fn check_file(db: &Connection) -> Result<()> {
    let finding: String = db.query_row("PRAGMA main.integrity_check(1)", [], |row| row.get(0))?;
    match finding.lines().last().unwrap_or_default() {
        "ok" => Ok(()),
        finding => Err(Error::damaged(format_args!("SQLite finds fault with the file ({finding})"))),
    }
}

/// Prepares each statement once. Otherwise SQLite plans one again whenever its `LIMIT` is bound.
pub fn keep_statements(db: &Connection) -> Result<()> {
    db.set_prepared_statement_cache_capacity(64);
    db.set_db_config(DbConfig::SQLITE_DBCONFIG_ENABLE_QPSG, true)?;
    Ok(())
}

/// Lets a long write keep its pages in memory, instead of spilling each to the WAL many times.
pub fn enlarge_cache(db: &Connection) -> Result<()> {
    Ok(db.execute_batch("PRAGMA cache_size = -57344")?)
}

/// 0 for a database that holds no store yet.
pub fn format(db: &Connection) -> Result<i64> {
    Ok(db.pragma_query_value(None, "user_version", |row| row.get(0))?)
}

pub fn create(db: &Connection) -> Result<()> {
    db.execute_batch(LEDGER)?;
    reset_projection(db)
}

/// [`create`], in place of whatever the database holds.
pub fn create_afresh(db: &Connection) -> Result<()> {
    for table in tables(db)? {
        db.execute(&format!("DROP TABLE {}", quoted(&table)), [])?;
    }
    create(db)
}

pub fn tables(db: &Connection) -> rusqlite::Result<Vec<String>> {
    let mut select =
        db.prepare("SELECT name FROM sqlite_schema WHERE type = 'table' AND name NOT GLOB 'sqlite_*'")?;
    select.query_map([], |row| row.get(0))?.collect()
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

pub fn is_projection_current(db: &Connection) -> Result<bool> {
    Ok(meta(db, "projection")? == Some(PROJECTION_FORMAT))
}

/// Empty temporary tables, which hide the derived ones until the transaction is rolled back.
pub fn shadow_projection(db: &Connection) -> Result<()> {
    let temporary = PROJECTION
        .replace("IF EXISTS ", "IF EXISTS temp.")
        .replace("CREATE TABLE", "CREATE TEMP TABLE")
        .replace("CREATE INDEX ", "CREATE INDEX temp.");
    Ok(db.execute_batch(&temporary)?)
}

/// An older store needs no other migration, since each format only adds to the one before.
pub fn reset_projection(db: &Connection) -> Result<()> {
    db.execute_batch(PROJECTION)?;
    db.pragma_update(None, "user_version", STORE_FORMAT)?;
    set_meta(db, "projection", PROJECTION_FORMAT)
}

pub fn meta<T: rusqlite::types::FromSql>(db: &Connection, name: &str) -> Result<Option<T>> {
    Ok(db
        .prepare_cached("SELECT value FROM meta WHERE name = ?")?
        .query_row([name], |row| row.get(0))
        .optional()?)
}

pub fn set_meta(db: &Connection, name: &str, value: impl rusqlite::ToSql) -> Result<()> {
    db.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (name, value))?;
    Ok(())
}
