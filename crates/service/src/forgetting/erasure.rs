//! Works out which blobs a `forget` destroys.

use memcourt_core::ledger::{Entry, Signer};
use memcourt_core::{EventId, State};
use memcourt_store::{Erasure, Snapshot};

use crate::{Error, Result};

/// Gives a granted `forget` the blobs that it erases, with the notes of `reasons`, and its fingerprints.
pub fn plan(entry: &mut Entry, reasons: &[EventId], snapshot: &Snapshot, signer: &Signer) -> Result<Erasure> {
    let is_forgotten = |card: &&mut memcourt_core::Card| card.state == State::Forgotten;
    let ids = entry.cards.iter_mut().filter(is_forgotten).map(|card| card.id).collect();
    let mut erasure = snapshot.erasure_of(&ids)?;
    for card in entry.cards.iter_mut().filter(is_forgotten) {
        let versions = erasure.versions.remove(&card.id).unwrap_or_default();
        card.fingerprints = snapshot.fingerprints(&versions, signer)?;
    }
    for id in reasons {
        let event =
            snapshot.event_named(*id)?.ok_or_else(|| Error::invalid(format!("there is no event {id}")))?;
        erasure.blobs.extend(snapshot.note_of(&event));
    }
    entry.erases = erasure.blobs.iter().copied().collect();
    Ok(erasure)
}
