//! Works out which blobs a `forget` destroys.

use std::collections::BTreeSet;

use memcourt_core::ledger::Entry;
use memcourt_core::{CardId, EventId, State};
use memcourt_store::{Erasure, Snapshot};

use crate::{Error, Result, Service};

/// Gives a granted `forget` the blobs that it erases, with the notes of `reasons`, and its fingerprints.
pub fn plan(
    entry: &mut Entry,
    reasons: &[EventId],
    snapshot: &Snapshot,
    service: &Service,
) -> Result<Erasure> {
    let is_forgotten = |card: &&mut memcourt_core::Card| card.state == State::Forgotten;
    let ids: BTreeSet<CardId> = entry.cards.iter_mut().filter(is_forgotten).map(|card| card.id).collect();
    let mut erasure = snapshot.erasure_of(&ids)?;
    for card in entry.cards.iter_mut().filter(is_forgotten) {
        let versions = erasure.versions.remove(&card.id).unwrap_or_default();
        card.fingerprints = snapshot.fingerprints(&versions, service.signer()?)?;
    }
    for id in reasons {
        let event =
            snapshot.event_named(*id)?.ok_or_else(|| Error::invalid(format!("there is no event {id}")))?;
        erasure.blobs.extend(snapshot.note_of(&event));
    }
    // These go before the commit, so that no interruption can leave them behind.
    service.erase_excerpts(&Vec::from_iter(ids), &mut erasure.vocabulary)?;
    entry.erases = erasure.blobs.iter().copied().collect();
    Ok(erasure)
}
