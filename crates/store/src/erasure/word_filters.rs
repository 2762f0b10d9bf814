//! A filter of the words in each full block of events, so that looking for traces reads only a few blocks.

use memcourt_core::Digest;
use std::collections::BTreeSet;
use std::ops::Range;

use memcourt_search::word_filter::WordFilter;
use rusqlite::Connection;

use super::traces::each_written;
use crate::{Error, Result, Snapshot};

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
    let bits = filter.take();
    db.prepare_cached("INSERT OR REPLACE INTO word_filters VALUES (?, ?, ?)")?.execute((
        block,
        &bits,
        checksum(block, &bits),
    ))?;
    Ok(())
}

/// A damaged filter would have `forget` pass over words.
pub(crate) fn check(db: &Connection) -> Result<()> {
    let mut statement = db.prepare("SELECT block, filter, checksum FROM word_filters")?;
    for row in statement.query_map([], |row| <(u64, Vec<u8>, String)>::try_from(row))? {
        let (block, bits, stored) = row?;
        if checksum(block, &bits) != stored {
            return Err(Error::damaged("the index of the events' words does not follow from the ledger"));
        }
    }
    Ok(())
}

fn checksum(block: u64, bits: &[u8]) -> String {
    format!("{:.16}", Digest::of(&[&block.to_le_bytes(), bits]))
}
