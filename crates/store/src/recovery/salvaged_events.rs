//! The events and blobs that a recovery has to choose from. Each event's signature has been checked.

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::ledger::{Blob, BlobRef, Event, EventRef, Head};
use memcourt_core::{Digest, Nonce, PublicKey, Signature};
use rusqlite::{Connection, OptionalExtension, Params};

use crate::Result;

const TABLES: &str = "
    PRAGMA journal_mode = OFF;
    PRAGMA synchronous = OFF;
    CREATE TABLE events (seq INTEGER, hash BLOB, envelope TEXT, signature BLOB,
        is_own INTEGER DEFAULT 0, is_copied INTEGER DEFAULT 0, is_taken INTEGER DEFAULT 0, UNIQUE (seq, hash));
    CREATE TABLE blobs (hash BLOB UNIQUE, salt BLOB, content TEXT);
    BEGIN;";

pub(super) struct SalvagedEvents(Connection);

/// The chain of events that is taken as the ledger.
pub(super) struct ChosenChain {
    pub ledger: Nonce,
    /// `None` if not even the first event is left.
    pub head: Option<Head>,
    pub signers: BTreeSet<PublicKey>,
    /// The blobs that are nowhere to be found, though no event of the line erases them.
    pub lost: BTreeSet<BlobRef>,
    erased: BTreeSet<BlobRef>,
}

impl SalvagedEvents {
    pub fn create(path: &Path) -> Result<Self> {
        let db = Connection::open(path)?;
        db.execute_batch(TABLES)?;
        Ok(Self(db))
    }

    /// An event of a backup, or of the server's ledger.
    pub fn add_copied(&self, event: &Event) -> Result<()> {
        self.add(event, "is_copied")?;
        event.blobs.iter().try_for_each(|blob| self.add_blob(blob))
    }

    /// An event of the store itself.
    pub fn add_own(&self, event: &Event) -> Result<()> {
        self.add(event, "is_own")
    }

    fn add(&self, event: &Event, origin: &str) -> Result<()> {
        let sql = format!(
            "INSERT INTO events (seq, hash, envelope, signature, {origin}) VALUES (?, ?, ?, ?, 1)
             ON CONFLICT DO UPDATE SET {origin} = 1"
        );
        self.0.prepare_cached(&sql)?.execute((
            event.envelope.seq,
            event.hash.0,
            &event.signed,
            event.signature.0,
        ))?;
        Ok(())
    }

    pub fn add_blob(&self, blob: &Blob) -> Result<()> {
        let mut insert = self.0.prepare_cached("INSERT OR IGNORE INTO blobs VALUES (?, ?, ?)")?;
        insert.execute((blob.hash.0, blob.salt.0, &blob.content))?;
        Ok(())
    }

    pub fn blob(&self, hash: Digest) -> Result<Option<Blob>> {
        let mut select = self.0.prepare_cached("SELECT salt, content FROM blobs WHERE hash = ?")?;
        Ok(select.query_row([hash.0], |row| Ok(Blob::new(Nonce(row.get(0)?), row.get(1)?))).optional()?)
    }

    pub fn first_ledger(&self) -> Result<Option<Nonce>> {
        let mut ledger = None;
        self.each("ORDER BY seq LIMIT 1", [], |event| {
            ledger = Some(event.envelope.ledger);
            Ok(())
        })?;
        Ok(ledger)
    }

    /// Follows the links from the first event on. Where they part, the store's own event is taken.
    pub fn longest_line(
        &self,
        ledger: Nonce,
        trusted: Option<&[PublicKey]>,
        takes_own: bool,
    ) -> Result<ChosenChain> {
        let (signers, lost, erased) = Default::default();
        let mut line = ChosenChain { ledger, head: None, signers, lost, erased };
        loop {
            let (seq, mut next) = (line.head.map_or(1, |head| head.seq + 1), None);
            self.each(
                "WHERE seq = ? AND (is_copied OR ?) ORDER BY is_own, rowid DESC",
                (seq, takes_own),
                |event| {
                    let envelope = &event.envelope;
                    // No event can erase a policy, so one that lost its words breaks the line.
                    let has_policy = envelope.policy.map(|hash| self.blob(hash)).transpose()? != Some(None);
                    let follows =
                        envelope.ledger == ledger && envelope.prev == line.head.map(|head| head.hash);
                    if follows && has_policy && trusted.is_none_or(|keys| keys.contains(&envelope.signer)) {
                        next = Some(event);
                    }
                    Ok(())
                },
            )?;
            let Some(event) = next else { return Ok(line) };
            let mut take =
                self.0.prepare_cached("UPDATE events SET is_taken = 1 WHERE seq = ? AND hash = ?")?;
            take.execute((seq, event.hash.0))?;
            for entry in &event.envelope.blobs {
                if self.blob(entry.hash)?.is_none() {
                    line.lost.insert(BlobRef { hash: entry.hash, seq });
                }
            }
            for blob in &event.envelope.erases {
                line.lost.remove(blob);
                line.erased.insert(*blob);
            }
            line.signers.extend([event.envelope.signer, event.head().signer]);
            line.head = Some(event.head());
        }
    }

    pub fn has_taken(&self, head: Head) -> Result<bool> {
        let mut select = self.0.prepare("SELECT 1 FROM events WHERE seq = ? AND hash = ? AND is_taken")?;
        Ok(select.exists((head.seq, head.hash.0))?)
    }

    /// Whether the store has an event that the line lacks.
    pub fn has_left_any(&self) -> Result<bool> {
        Ok(self.0.prepare("SELECT 1 FROM events WHERE is_own AND NOT is_taken")?.exists([])?)
    }

    /// The line's events in order, with the blobs that it does not erase.
    pub fn each_taken(&self, line: &ChosenChain, mut visit: impl FnMut(&Event) -> Result<()>) -> Result<()> {
        self.each("WHERE is_taken ORDER BY seq", [], |mut event| {
            for entry in &event.envelope.blobs {
                if !line.erased.contains(&BlobRef { hash: entry.hash, seq: event.envelope.seq }) {
                    event.blobs.extend(self.blob(entry.hash)?);
                }
            }
            visit(&event)
        })
    }

    /// The store's trusted events that are not in the line, in order and without their blobs.
    pub fn each_stray(&self, line: &ChosenChain, mut visit: impl FnMut(Event) -> Result<()>) -> Result<()> {
        self.each("WHERE is_own AND NOT is_taken ORDER BY seq", [], |event| {
            let is_trusted =
                event.envelope.ledger == line.ledger && line.signers.contains(&event.envelope.signer);
            if is_trusted { visit(event) } else { Ok(()) }
        })
    }

    pub fn last_stray(&self, line: &ChosenChain) -> Result<Option<EventRef>> {
        let mut last = None;
        self.each_stray(line, |event| {
            last = Some(event.head().into());
            Ok(())
        })?;
        Ok(last)
    }

    fn each(
        &self,
        clauses: &str,
        parameters: impl Params,
        mut visit: impl FnMut(Event) -> Result<()>,
    ) -> Result<()> {
        let mut select =
            self.0.prepare_cached(&format!("SELECT envelope, signature FROM events {clauses}"))?;
        let mut rows = select.query(parameters)?;
        while let Some(row) = rows.next()? {
            visit(Event::parse(row.get(0)?, Signature(row.get(1)?), Vec::new())?)?;
        }
        Ok(())
    }
}
