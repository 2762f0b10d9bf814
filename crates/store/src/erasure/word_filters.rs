//! A filter of the words in each full block of events, so that looking for traces reads only a few blocks.

use std::collections::BTreeSet;
use std::ops::Range;

use memcourt_search::word_filter::WordFilter;
use rusqlite::Connection;

use super::traces::each_written;
use crate::{Result, Snapshot};

pub(super) const BLOCK_EVENTS: u64 = 128;

pub(super) fn events_of(block: u64) -> Range<u64> {
    block * BLOCK_EVENTS..(block + 1) * BLOCK_EVENTS
}

/// For each event, once its blobs are stored.
pub(crate) fn after_event(db: &Connection, seq: u64, filter: &mut WordFilter) -> Result<()> {
    if (seq + 1).is_multiple_of(BLOCK_EVENTS) { put(db, seq / BLOCK_EVENTS, filter) } else { Ok(()) }
}

/// A filter could confirm a guess at what was erased from these events.
pub(super) fn renew(snapshot: &Snapshot, seqs: impl Iterator<Item = u64>) -> Result<()> {
    let full =
        seqs.map(|seq| seq / BLOCK_EVENTS).filter(|block| events_of(*block).end <= snapshot.head.seq + 1);
    BTreeSet::from_iter(full)
        .into_iter()
        .try_for_each(|block| put(snapshot.db(), block, &mut WordFilter::default()))
}

fn put(db: &Connection, block: u64, filter: &mut WordFilter) -> Result<()> {
    each_written(db, events_of(block), |written| written.texts.iter().for_each(|text| filter.add(text)))?;
    db.prepare_cached("INSERT OR REPLACE INTO word_filters VALUES (?, ?)")?
        .execute((block, filter.take()))?;
    Ok(())
}
