//! Finds a card's words wherever they are kept, and destroys them.

use std::collections::{BTreeMap, BTreeSet};

use memcourt_core::court::fingerprints;
use memcourt_core::ledger::{BlobRef, Event};
use memcourt_core::{CardId, Digest, text};

use crate::schema::BLOBS_PER_EVENT;
use crate::{Error, Result, Snapshot, purge};

/// A shorter text, such as "yes", turns up in other notes by chance.
const DISTINCTIVE_BYTES: usize = 12;

/// What forgetting some cards takes.
#[derive(Debug, Default)]
pub struct Erasure {
    pub blobs: Vec<BlobRef>,
    /// Other cards that hold the same words, and are not erased with them.
    pub also_in: Vec<CardId>,
    /// For each card, those of every version of it that was imported.
    pub fingerprints: BTreeMap<CardId, BTreeSet<Digest>>,
}

impl Snapshot<'_> {
    /// All that belongs to `cards`: their versions, the notes of the events in their histories and of
    /// the requests that were turned away in their favour, and every other note that quotes their texts.
    pub fn erasure_of(&self, cards: &[CardId]) -> Result<Erasure> {
        let (mut blobs, mut quotes, mut also_in) = (BTreeSet::new(), BTreeSet::new(), BTreeSet::new());
        let mut known_by = BTreeMap::<CardId, BTreeSet<Digest>>::new();
        for id in cards {
            for seq in self.history(*id)? {
                let event = self.event(seq)?;
                let owned = event.envelope.blobs.iter().filter(|entry| entry.card == Some(*id));
                blobs.extend(kept(&event, owned.map(|entry| entry.hash).chain(event.envelope.note)));
                if let Some(change) = event.envelope.change_of(*id) {
                    let body = self.card_in(&event, change)?.body;
                    known_by.entry(*id).or_default().extend(fingerprints(&self.head().ledger, &body));
                    // Blobs are searched as they are stored, so the text is escaped in the same way.
                    let escaped = serde_json::Value::from(body.text.trim()).to_string();
                    quotes.insert(
                        text::fold(escaped.trim_matches('"')).trim_end_matches(['.', '!', '。']).to_owned(),
                    );
                }
            }
        }
        // The other cards are requests about the first.
        if let Some(id) = cards.first() {
            blobs.extend(self.notes_dismissed_for(*id)?);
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
        Ok(Erasure {
            blobs: blobs.into_iter().collect(),
            also_in: also_in.into_iter().collect(),
            fingerprints: known_by,
        })
    }

    /// A request that repeated or contested the card, and left no card of its own, may reword it.
    fn notes_dismissed_for(&self, id: CardId) -> Result<Vec<BlobRef>> {
        let mut statement = self.db().prepare("SELECT seq FROM events WHERE instr(envelope, ?)")?;
        let mut notes = Vec::new();
        for seq in statement.query_map([id.as_str()], |row| row.get(0))? {
            let event = self.event(seq?)?;
            let upholds = event.envelope.guard.as_ref().is_some_and(|guard| guard.stands.contains(&id));
            if upholds && event.envelope.changes.is_empty() {
                notes.extend(kept(&event, event.envelope.note.into_iter()));
            }
        }
        Ok(notes)
    }
}

/// Those of an event's blobs that have not been erased already.
fn kept(event: &Event, hashes: impl Iterator<Item = Digest>) -> impl Iterator<Item = BlobRef> {
    hashes.filter(|hash| event.blob(*hash).is_some()).map(|hash| BlobRef { hash, seq: event.envelope.seq })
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
    purge::schedule(snapshot)
}
