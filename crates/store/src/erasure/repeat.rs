//! Forgets again what an older copy of a ledger still holds.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memcourt_core::card::Version;
use memcourt_core::court::{make_tombstone, topic_heirs};
use memcourt_core::ledger::{Act, BlobRef, Entry, Envelope, Signer};
use memcourt_core::{Actor, Card, CardId, EventId, State};
use rusqlite::OptionalExtension;

use crate::{Result, Snapshot};

/// What was forgotten, by events that the ledger may lack.
#[derive(Default)]
pub(crate) struct Forgotten {
    tombstones: BTreeMap<CardId, Card>,
    blobs: BTreeSet<BlobRef>,
}

impl Forgotten {
    pub fn add(&mut self, envelope: &Envelope) {
        if envelope.act == Act::Forget {
            self.blobs.extend(&envelope.erases);
            for change in envelope.changes.iter().filter(|change| change.state == State::Forgotten) {
                self.tombstones
                    .insert(change.card, envelope.card(EventId::default(), change, Arc::default()));
            }
        }
    }

    pub fn holds(&self, card: CardId) -> bool {
        self.tombstones.contains_key(&card)
    }

    /// The cards that are not forgotten in `snapshot`.
    pub fn outstanding(&self, snapshot: &Snapshot) -> Result<Vec<CardId>> {
        let mut ids = Vec::new();
        for id in self.tombstones.keys() {
            ids.extend(
                latest(snapshot, *id)?.is_none_or(|card| card.state != State::Forgotten).then_some(*id),
            );
        }
        Ok(ids)
    }

    /// The event that forgets `ids`, and erases every blob that they or the recorded erasures call for, with those that
    /// are `absent` already. `None` if nothing is left to erase.
    pub fn entry(
        mut self,
        snapshot: &Snapshot,
        ids: &[CardId],
        absent: &[BlobRef],
        (actor, signer): (&Actor, &Signer),
    ) -> Result<Option<Entry>> {
        let (mut entry, ids) = (Entry::new(Act::Forget, actor.clone()), ids.iter().copied().collect());
        let mut erasure = snapshot.erasure_of(&ids)?;
        erasure.blobs.extend(absent);
        for blob in self.blobs.iter().filter(|blob| blob.seq <= snapshot.head.seq) {
            erasure.blobs.extend(snapshot.event(blob.seq)?.blob(blob.hash).map(|_| blob));
        }
        for recorded in ids.iter().filter_map(|id| self.tombstones.remove(id)) {
            let mut versions = erasure.versions.remove(&recorded.id).unwrap_or_default();
            versions.push(recorded.clone());
            // A card that the ledger never had still gets a tombstone, so that no import brings it back.
            let unknown = Card { links: Vec::new(), version: Version::default(), ..recorded };
            let mut card = latest(snapshot, unknown.id)?.unwrap_or(unknown);
            make_tombstone(&mut card);
            entry.cards.push(Card { fingerprints: snapshot.fingerprints(&versions, signer)?, ..card });
        }
        for (heir, body) in topic_heirs(snapshot, &ids)? {
            entry.cards.push(Card { body, version: Version { body: None, ..heir.version.clone() }, ..heir });
        }
        (entry.erases, entry.note.reason) =
            (erasure.blobs.into_iter().collect(), Some("Forgotten again after a restore.".into()));
        Ok((!entry.cards.is_empty() || !entry.erases.is_empty()).then_some(entry))
    }
}

/// A card as it stands, even if its words are lost.
pub(crate) fn latest(snapshot: &Snapshot, id: CardId) -> Result<Option<Card>> {
    let mut select = snapshot.db().prepare_cached("SELECT seq FROM cards WHERE id = ?")?;
    let seq = select.query_row([id.as_str()], |row| row.get(0)).optional()?;
    seq.map(|seq| snapshot.version(id, seq)).transpose()
}
