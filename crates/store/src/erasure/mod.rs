//! Finds a card's words wherever they are kept, and destroys them.

pub(crate) mod fingerprints;
pub(crate) mod log;
pub(crate) mod purge;
pub(crate) mod repeat;
mod traces;

pub(crate) mod word_filters;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use memcourt_core::ledger::{BlobRef, Event};
use memcourt_core::{Card, CardId, Digest};
use memcourt_search::traces::Vocabulary;

pub use self::traces::Traces;
use crate::projection::EventKey;
use crate::schema::BLOBS_PER_EVENT;
use crate::{Result, Snapshot};

/// What forgetting some cards takes.
#[derive(Debug, Default)]
pub struct Erasure {
    pub blobs: BTreeSet<BlobRef>,
    /// What else holds their words.
    pub traces: Traces,
    pub vocabulary: Vocabulary,
    /// Every version of each card.
    pub versions: BTreeMap<CardId, Vec<Card>>,
}

impl Snapshot<'_> {
    /// All that belongs to `cards`: their versions, the notes of the events in their histories and of the requests
    /// that were turned away in their favour, and every other note that is a trace of their words.
    pub fn erasure_of(&self, cards: &BTreeSet<CardId>) -> Result<Erasure> {
        let mut erasure = Erasure::default();
        for id in cards {
            for seq in self.history(*id)? {
                let event = self.event(seq)?;
                let owned = event.envelope.blobs.iter().filter(|entry| entry.card == Some(*id));
                erasure.blobs.extend(kept(&event, owned.map(|entry| entry.hash).chain(event.envelope.note)));
                if let Some(request) =
                    self.note(&event)?.request.filter(|_| event.envelope.subject() == Some(*id))
                {
                    traces::learn(&mut erasure.vocabulary, &request);
                }
                if let Some(change) = event.envelope.change_of(*id) {
                    let card = self.card_in(&event, change)?;
                    traces::learn(&mut erasure.vocabulary, &traces::request_for(card.body.as_ref().clone()));
                    erasure.versions.entry(*id).or_default().push(card);
                }
            }
        }
        erasure.blobs.extend(self.notes_dismissed_for(cards)?);
        erasure.traces = self.traces_of(&mut erasure.vocabulary, &erasure.blobs)?;
        for seq in erasure.traces.refused.iter().chain(&erasure.traces.quoting) {
            erasure.blobs.extend(self.note_of(&*self.event(*seq)?));
        }
        Ok(erasure)
    }

    /// The event's note, unless that has been erased already.
    pub fn note_of(&self, event: &Event) -> Option<BlobRef> {
        kept(event, event.envelope.note.into_iter()).next()
    }

    /// The events that have erased a card, and those that handed the ledger to another key, in order.
    pub fn erasures_and_rotations(&self) -> Result<Vec<Rc<Event>>> {
        let mut seqs = [self.mentions(EventKey::Erasure)?, self.mentions(EventKey::Rotation)?].concat();
        seqs.sort_unstable();
        seqs.into_iter().map(|seq| self.event(seq)).collect()
    }

    pub fn has_forgotten_since(&self, seq: u64) -> Result<bool> {
        Ok(self.mentions(EventKey::Erasure)?.last().is_some_and(|last| *last > seq))
    }

    /// A request that repeated or contested a card, and left no card of its own, may reword it.
    fn notes_dismissed_for(&self, cards: &BTreeSet<CardId>) -> Result<Vec<BlobRef>> {
        let mut notes = Vec::new();
        for card in cards {
            for seq in self.mentions(EventKey::Upheld(*card))? {
                notes.extend(self.note_of(&*self.event(seq)?));
            }
        }
        Ok(notes)
    }
}

/// Those of an event's blobs that have not been erased already.
fn kept(event: &Event, hashes: impl Iterator<Item = Digest>) -> impl Iterator<Item = BlobRef> {
    hashes.filter(|hash| event.blob(*hash).is_some()).map(|hash| BlobRef { hash, seq: event.envelope.seq })
}

fn row_of(snapshot: &Snapshot, blob: BlobRef) -> Result<Option<u64>> {
    let event = snapshot.event(blob.seq)?;
    let mut rows = (blob.seq * BLOBS_PER_EVENT..).zip(&event.envelope.blobs);
    Ok(rows.find(|(_, entry)| entry.hash == blob.hash).map(|(row, _)| row))
}

pub(crate) fn erase(snapshot: &Snapshot, blobs: &[BlobRef]) -> Result<()> {
    for blob in blobs {
        snapshot.db().execute("DELETE FROM blobs WHERE id = ?", [row_of(snapshot, *blob)?])?;
    }
    word_filters::renew(snapshot, blobs.iter().map(|blob| blob.seq))?;
    snapshot.evict_events();
    purge::schedule(snapshot)
}
