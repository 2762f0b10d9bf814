//! Reads every event and blob that SQLite can still reach in a database. It works on a copy.

use std::fs::{self, File};
use std::io::Write;
use std::path::Path;

use memcourt_core::ledger::{Blob, Chain, Event, Verifier};
use memcourt_core::{Nonce, PublicKey, Signature};
use rusqlite::Connection;

use super::salvaged_events::SalvagedEvents;
use super::set_aside::{beside, copy_database, remove_database};
use crate::schema::{self, BLOBS_PER_EVENT};
use crate::snapshot::unchecked_event;
use crate::{Error, ErrorKind, Result};

/// Past the recorded head, a search ends after this many events in a row that cannot be read.
const MISSES: u64 = 10_000;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum DatabaseCondition {
    Absent,
    /// SQLite finds fault with the file.
    Broken,
    /// The file is sound, and the ledger in it is not.
    Altered,
    /// It holds a valid ledger, though perhaps an old or a foreign one.
    Intact,
}

impl DatabaseCondition {
    pub fn is_sound(self) -> bool {
        matches!(self, Self::Altered | Self::Intact)
    }
}

/// `reached` is how far the ledger is known to have got, and `known` are the keys that may sign it.
pub(super) fn read(
    database: &Path,
    scratch: &Path,
    reached: u64,
    known: &[PublicKey],
    pool: &SalvagedEvents,
) -> Result<DatabaseCondition> {
    let is_empty = |suffix| !fs::metadata(beside(database, suffix)).is_ok_and(|file| file.len() > 0);
    if is_empty("") && is_empty("-wal") {
        return Ok(DatabaseCondition::Absent);
    }
    let copy = scratch.join("copy.db");
    remove_database(&copy)?;
    copy_database(database, &copy)?;
    let db = Connection::open(&copy)?;
    let condition = condition_of(&db)?;
    take_rows(db, reached, known, pool)?;
    if condition != DatabaseCondition::Intact {
        replace_first_page(&copy, &scratch.join("blank.db"))?;
        take_rows(Connection::open(&copy)?, reached, known, pool)?;
    }
    Ok(condition)
}

fn condition_of(db: &Connection) -> Result<DatabaseCondition> {
    schema::format(db).map_or(Ok(()), schema::refuse_newer)?;
    if schema::check_file(db).is_err() || db.execute_batch("BEGIN; CREATE TABLE trial (x); ROLLBACK").is_err()
    {
        return Ok(DatabaseCondition::Broken);
    }
    let check_ledger = || -> Result<()> {
        let (mut chain, mut blobs) = (Chain::default(), 0);
        let count =
            |table| db.query_row(&format!("SELECT count(*) FROM {table}"), [], |row| row.get::<_, u64>(0));
        for seq in 1..=count("events")? {
            let event = unchecked_event(db, seq)?;
            blobs += event.blobs.len() as u64;
            chain.push(&event)?;
        }
        chain.finish()?;
        if blobs == count("blobs")? { Ok(()) } else { Err(Error::damaged("content belongs to no event")) }
    };
    Ok(if check_ledger().is_ok() { DatabaseCondition::Intact } else { DatabaseCondition::Altered })
}

/// Rows are told by their content, since their IDs may be what was damaged.
fn take_rows(db: Connection, reached: u64, known: &[PublicKey], pool: &SalvagedEvents) -> Result<()> {
    // With this, SQLite reads a file that was cut short, and passes over a malformed schema.
    db.execute_batch("PRAGMA writable_schema = ON").ok();
    let mut last = reached;
    let events = "SELECT seq, signature, envelope FROM events WHERE seq >= ? ORDER BY seq";
    scan(&db, events, 1, reached, |signature, signed| {
        let Ok(signature) = signature.try_into().map(Signature) else { return Ok(()) };
        let is_by = |key: &PublicKey| {
            Verifier::new(*key).is_some_and(|key| key.accepts(signed.as_bytes(), &signature))
        };
        match Event::parse(signed.to_owned(), signature, Vec::new()) {
            Ok(event) if is_by(&event.envelope.signer) => {
                last = last.max(event.envelope.seq.min(reached.saturating_add(u32::MAX.into())));
                pool.add_own(&event)
            }
            Err(_) if known.iter().any(is_by) => Err(Error::new(
                ErrorKind::TooNew,
                "this memory has an event that a later release wrote; upgrade Memcourt. Nothing was changed",
            )),
            _ => Ok(()),
        }
    })?;
    scan(
        &db,
        "SELECT id, salt, content FROM blobs WHERE id >= ? ORDER BY id",
        BLOBS_PER_EVENT,
        last,
        |salt, content| {
            salt.try_into().map_or(Ok(()), |salt| pool.add_blob(&Blob::new(Nonce(salt), content.to_owned())))
        },
    )
}

/// Visits the rows that `sql` gives from an ID on, taking up again at the next event after each failure.
fn scan(
    db: &Connection,
    sql: &str,
    ids_per_event: u64,
    reached: u64,
    mut visit: impl FnMut(&[u8], &str) -> Result<()>,
) -> Result<()> {
    let Ok(mut statement) = db.prepare(sql) else { return Ok(()) };
    let (mut seq, mut last_read) = (0, 0);
    while seq <= reached.max(last_read).saturating_add(MISSES) {
        let mut rows = statement.query([seq * ids_per_event])?;
        loop {
            let row = match rows.next() {
                Ok(Some(row)) => row,
                Ok(None) => return Ok(()),
                Err(_) => break,
            };
            // An ID that leaps ahead is itself damaged, and must not make the search skip rows.
            let at = row.get::<_, u64>(0).map_or(0, |id| id / ids_per_event);
            if at > seq && at <= seq + 16 {
                (seq, last_read) = (at, at);
            }
            if let (Ok(bytes), Ok(text)) = (row.get_ref(1)?.as_bytes(), row.get_ref(2)?.as_bytes()) {
                visit(bytes, &String::from_utf8_lossy(text))?;
            }
        }
        seq += 1;
    }
    Ok(())
}

/// The first page holds the header and the schema. The ledger's tables always begin on the next two.
fn replace_first_page(database: &Path, blank: &Path) -> Result<()> {
    const PAGE_BYTES: usize = 4096;
    /// Where it is 0, SQLite goes by the file's length.
    const PAGE_COUNT: std::ops::Range<usize> = 28..32;
    remove_database(blank)?;
    Connection::open(blank)?.execute_batch(schema::LEDGER)?;
    let mut page = fs::read(blank).map_err(Error::io("read", blank))?;
    page.resize(PAGE_BYTES, 0);
    page[PAGE_COUNT].fill(0);
    let file = File::options().write(true).create(true).truncate(false).open(database);
    file.and_then(|mut file| file.write_all(&page)).map_err(Error::io("write", database))
}
