//! The inverted index: for each term, the cards that hold it, in blocks of ascending `doc`.
//!
//! SQLite's FTS5 is not used because it cannot normalise each zone by its own length, say which
//! terms a card matched, or give a term's frequency without reading all of its cards.
//!
//! A block is keyed by the highest `doc` that it may hold. A term's last block is keyed by
//! [`OPEN`] and carries the term's count, so indexing a new card touches one row for each term.

use memcourt_core::{FastMap, Tier};
use memcourt_search::Posting;
use memcourt_search::rank::{TermCounts, ZONES, encode_length};
use rusqlite::{Connection, OptionalExtension};

use crate::{Doc, Result};

pub const OPEN: Doc = Doc::MAX;
const POSTING_BYTES: usize = 4 + 2 * ZONES;
/// Keeps a row within a quarter of a page, past which SQLite moves it to an overflow page.
const BLOCK_POSTINGS: usize = 90;
/// Gathered edits are written out at this many, to bound an import's memory.
const MOST_GATHERED: usize = 1_400_000;

pub fn decode(block: &[u8]) -> impl DoubleEndedIterator<Item = Posting> + '_ {
    block.as_chunks::<POSTING_BYTES>().0.iter().map(|&[a, b, c, d, e, f, g, h, i, j]| Posting {
        doc: Doc::from_le_bytes([a, b, c, d]),
        counts: [e, f, g],
        lengths: [h, i, j],
    })
}

fn encode(postings: &[Posting]) -> Vec<u8> {
    postings
        .iter()
        .flat_map(|posting| {
            posting.doc.to_le_bytes().into_iter().chain(posting.counts).chain(posting.lengths)
        })
        .collect()
}

/// A row of the index.
pub struct Block {
    pub upto: Doc,
    /// In the open block: how many cards hold the term.
    pub holders: i64,
    pub postings: Vec<Posting>,
}

/// The block in which `doc` is, or would be.
pub fn block_for(db: &Connection, tier: Tier, term: &str, doc: Doc) -> Result<Option<Block>> {
    let mut statement = db.prepare_cached("SELECT upto, holders, block FROM postings WHERE tier = ? AND term = ? AND upto >= ? ORDER BY upto LIMIT 1")?;
    let block = statement.query_row((tier as i64, term, doc), |row| {
        Ok(Block {
            upto: row.get(0)?,
            holders: row.get(1)?,
            postings: decode(row.get_ref(2)?.as_blob()?).collect(),
        })
    });
    Ok(block.optional()?)
}

/// Changes to the index that are not written yet. A posting with no counts is a removal.
#[derive(Default)]
pub struct Edits {
    terms: [FastMap<String, Vec<Posting>>; 2],
    /// For each tier, the change in its cards and in each zone's length.
    totals: [[i64; 1 + ZONES]; 2],
    gathered: usize,
}

impl Edits {
    pub fn add(&mut self, tier: Tier, doc: Doc, terms: TermCounts) {
        self.gather(tier, doc, terms, 1);
    }

    pub fn remove(&mut self, tier: Tier, doc: Doc, terms: TermCounts) {
        self.gather(tier, doc, terms, -1);
    }

    pub fn is_large(&self) -> bool {
        self.gathered > MOST_GATHERED
    }

    fn gather(&mut self, tier: Tier, doc: Doc, terms: TermCounts, sign: i64) {
        let totals = &mut self.totals[tier as usize];
        totals
            .iter_mut()
            .zip([1].into_iter().chain(terms.lengths))
            .for_each(|(total, part)| *total += sign * i64::from(part));
        self.gathered += terms.counts.len();
        let lengths = terms.lengths.map(encode_length);
        for (term, counts) in terms.counts {
            let counts = if sign > 0 { counts } else { [0; ZONES] };
            self.terms[tier as usize].entry(term).or_default().push(Posting { doc, counts, lengths });
        }
    }

    pub fn write(self, db: &Connection) -> Result<()> {
        for ((tier, terms), [cards, heading, lead, body]) in
            Tier::ALL.into_iter().zip(self.terms).zip(self.totals)
        {
            if terms.is_empty() && cards == 0 {
                continue;
            }
            db.prepare_cached("UPDATE corpus SET cards = cards + ?, heading = heading + ?, lead = lead + ?, body = body + ? WHERE tier = ?")?
                .execute((cards, heading, lead, body, tier as i64))?;
            // In key order, each page of the table is visited once.
            let mut terms: Vec<_> = terms.into_iter().collect();
            terms.sort_unstable_by(|a, b| a.0.cmp(&b.0));
            for (term, edits) in terms {
                write_term(db, tier, &term, edits)?;
            }
        }
        Ok(())
    }
}

fn write_term(db: &Connection, tier: Tier, term: &str, mut edits: Vec<Posting>) -> Result<()> {
    edits.sort_by_key(|edit| edit.doc);
    let (mut rest, mut gained) = (edits.as_slice(), 0);
    loop {
        let doc = rest.first().map_or(OPEN, |edit| edit.doc);
        let mut block =
            block_for(db, tier, term, doc)?.unwrap_or(Block { upto: OPEN, holders: 0, postings: Vec::new() });
        let (here, later) = rest.split_at(rest.partition_point(|edit| edit.doc <= block.upto));
        gained -= block.postings.len() as i64;
        for edit in here {
            match (
                block.postings.binary_search_by_key(&edit.doc, |posting| posting.doc),
                edit.counts == [0; ZONES],
            ) {
                (Ok(at), true) => _ = block.postings.remove(at),
                (Ok(at), false) => block.postings[at] = *edit,
                (Err(at), false) => block.postings.insert(at, *edit),
                (Err(_), true) => {}
            }
        }
        gained += block.postings.len() as i64;
        if block.upto == OPEN {
            block.holders += gained;
            return write_block(db, tier, term, &block);
        }
        write_block(db, tier, term, &block)?;
        rest = later;
    }
}

/// Writes a block back: split if it has grown, and removed if nothing is left of it.
fn write_block(db: &Connection, tier: Tier, term: &str, block: &Block) -> Result<()> {
    if block.postings.is_empty() && block.holders == 0 {
        db.prepare_cached("DELETE FROM postings WHERE (tier, term, upto) = (?, ?, ?)")?.execute((
            tier as i64,
            term,
            block.upto,
        ))?;
        return Ok(());
    }
    let mut put = db.prepare_cached("INSERT OR REPLACE INTO postings VALUES (?, ?, ?, ?, ?)")?;
    let mut rest = block.postings.as_slice();
    while rest.len() > BLOCK_POSTINGS {
        let (full, later) = rest.split_at(BLOCK_POSTINGS);
        put.execute((tier as i64, term, full[BLOCK_POSTINGS - 1].doc, 0, encode(full)))?;
        rest = later;
    }
    put.execute((tier as i64, term, block.upto, block.holders, encode(rest)))?;
    Ok(())
}
