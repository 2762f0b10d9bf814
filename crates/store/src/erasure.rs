//! Finds a card's words wherever they are kept, and destroys them.

use std::collections::BTreeSet;

use memcourt_core::ledger::BlobRef;
use memcourt_core::{CardId, text};
use rusqlite::Connection;

use crate::schema::{self, BLOBS_PER_EVENT};
use crate::{Error, ErrorKind, Result, Snapshot};

const PURGE_DUE: &str = "purge due";
/// A shorter text, such as "yes", turns up in other notes by chance.
const DISTINCTIVE_BYTES: usize = 12;

/// What forgetting some cards takes.
#[derive(Debug, Default)]
pub struct Erasure {
    pub blobs: Vec<BlobRef>,
    /// Other cards that hold the same words, and are not erased with them.
    pub also_in: Vec<CardId>,
}

impl Snapshot<'_> {
    /// All that belongs to `cards`, and every other event's note that quotes one of their texts.
    pub fn erasure_of(&self, cards: &[CardId]) -> Result<Erasure> {
        let (mut blobs, mut quotes, mut also_in) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        for id in cards {
            for seq in self.history(*id)? {
                let event = self.event(seq)?;
                let owned = event
                    .envelope
                    .blobs
                    .iter()
                    .filter(|entry| entry.card == Some(*id) && event.blob(entry.hash).is_some());
                blobs.extend(owned.map(|entry| BlobRef { hash: entry.hash, seq }));
                if let Some(change) = event.envelope.change_of(*id) {
                    // Blobs are searched as they are stored, so the text is escaped in the same way.
                    let escaped =
                        serde_json::Value::from(self.card_in(&event, change)?.body.text.trim()).to_string();
                    quotes.insert(
                        text::fold(escaped.trim_matches('"')).trim_end_matches(['.', '!', '。']).to_owned(),
                    );
                }
            }
        }
        quotes.retain(|quote| quote.len() >= DISTINCTIVE_BYTES);
        let mut statement = self.db().prepare("SELECT id, content FROM blobs")?;
        let mut rows = statement.query([])?;
        while !quotes.is_empty()
            && let Some(row) = rows.next()?
        {
            let content = text::fold(row.get_ref(1)?.as_str().map_err(Error::damaged)?);
            if quotes.iter().any(|quote| content.contains(quote)) {
                let id: u64 = row.get(0)?;
                let event = self.event(id / BLOBS_PER_EVENT)?;
                match event.envelope.blobs.get((id % BLOBS_PER_EVENT) as usize) {
                    Some(entry) if Some(entry.hash) == event.envelope.note => {
                        blobs.insert(BlobRef { hash: entry.hash, seq: event.envelope.seq });
                    }
                    Some(entry) => also_in.extend(entry.card.filter(|card| !cards.contains(card))),
                    None => {}
                }
            }
        }
        Ok(Erasure { blobs: blobs.into_iter().collect(), also_in: also_in.into_iter().collect() })
    }
}

pub(crate) fn erase(snapshot: &Snapshot, blobs: &[BlobRef]) -> Result<()> {
    for blob in blobs {
        let event = snapshot.event(blob.seq)?;
        let id = (blob.seq * BLOBS_PER_EVENT..)
            .zip(&event.envelope.blobs)
            .find(|(_, entry)| entry.hash == blob.hash)
            .map(|(id, _)| id);
        snapshot.db().execute("DELETE FROM blobs WHERE id = ?", [id])?;
    }
    snapshot.evict_events();
    // Committed with the erasure, so that a crash before the purge is made good by the next write.
    schema::set_meta(snapshot.db(), PURGE_DUE, true)
}

pub(crate) fn is_purge_due(db: &Connection) -> Result<bool> {
    Ok(schema::meta(db, PURGE_DUE)?.unwrap_or(false))
}

/// Rewrites the database and empties the WAL. `secure_delete` is not enough: it misses the copies
/// that rebalancing leaves in a page's unused space.
pub(crate) fn purge(db: &Connection) -> Result<()> {
    let attempt = || -> Result<bool> {
        db.execute_batch("VACUUM")?;
        Ok(!db.query_row("PRAGMA wal_checkpoint(TRUNCATE)", [], |row| row.get::<_, bool>(0))?)
    };
    let cause = match attempt() {
        Ok(true) => return schema::set_meta(db, PURGE_DUE, false),
        Ok(false) => "another process is still reading".to_owned(),
        Err(error) => error.to_string(),
    };
    Err(Error::new(
        ErrorKind::Busy,
        format!(
            "the card is forgotten, but its words may remain in the database's files: {cause}. Forget it again to finish"
        ),
    ))
}
