//! Verifies the whole store in one pass and constant memory.
//!
//! The derived rows that the events call for, and the rows that are stored, are each summed as
//! keyed hashes. The sums are equal only if the rows are.

use std::hash::{BuildHasher, Hash, RandomState};

use memcourt_core::ledger::{Chain, Event, Summary};
use memcourt_core::{State, Tier};
use memcourt_search::Posting;
use memcourt_search::rank::{TermCounts, ZONES, encode_length};
use memcourt_search::terms::Analyzer;
use rusqlite::OptionalExtension;

use crate::past::took_effect;
use crate::postings::{self, OPEN};
use crate::projection::{CardRow, EventKey, card_row, lookup_rows};
use crate::{Doc, Error, Result, Snapshot};

/// Walks the ledger, checking its links, signatures, content and signers.
pub fn check_chain(snapshot: &Snapshot, mut visit: impl FnMut(&Event) -> Result<()>) -> Result<Summary> {
    let mut chain = Chain::default();
    snapshot.each_event(0, |event| {
        chain.push(&event)?;
        visit(&event)
    })?;
    let summary = chain.finish()?;
    match summary.signers.iter().find(|key| !snapshot.signers.iter().any(|pinned| pinned.public() == **key)) {
        Some(stranger) => Err(Error::damaged(format!(
            "events are signed by {stranger}, a key that this memory does not trust"
        ))),
        None => Ok(summary),
    }
}

pub fn verify(snapshot: &Snapshot) -> Result<Summary> {
    let mut balance = IndexChecksum { hasher: RandomState::new(), sums: [0; 4], blobs: 0 };
    let mut analyzer = Analyzer::default();
    let summary = check_chain(snapshot, |event| balance.expect(snapshot, event, &mut analyzer))?;
    balance.subtract_stored(snapshot)?;
    crate::erasure::word_filters::check(snapshot.db())?;
    let parts = ["the table of cards", "the lookup table", "the table of events by card", "the search index"];
    match parts.iter().zip(balance.sums).find(|(_, sum)| *sum != 0) {
        Some((part, _)) => Err(Error::damaged(format!("{part} does not follow from the ledger"))),
        None if balance.blobs != 0 => Err(Error::damaged("there is content that belongs to no event")),
        None => Ok(summary),
    }
}

#[derive(Clone, Copy)]
enum AuditedTable {
    Cards,
    Lookups,
    Mentions,
    Index,
}

struct IndexChecksum {
    hasher: RandomState,
    sums: [u64; 4],
    blobs: i64,
}

impl IndexChecksum {
    fn add(&mut self, table: AuditedTable, times: i64, row: impl Hash) {
        self.add_hash(table, times, self.hasher.hash_one(row));
    }

    fn add_hash(&mut self, table: AuditedTable, times: i64, hash: u64) {
        let sum = &mut self.sums[table as usize];
        *sum = sum.wrapping_add(hash.wrapping_mul(times as u64));
    }

    /// Hashed as three words, which is faster than field by field.
    fn add_posting(&mut self, times: i64, term: u64, posting: Posting) {
        let Posting { doc, counts: [a, b, c], lengths: [d, e, f] } = posting;
        self.add(
            AuditedTable::Index,
            times,
            [term, u64::from(doc), u64::from_le_bytes([a, b, c, d, e, f, 0, 0])],
        );
    }

    fn add_totals(&mut self, tier: i64, sign: i64, totals: [i64; 1 + ZONES]) {
        totals.into_iter().enumerate().for_each(|(column, total)| {
            self.add(AuditedTable::Index, sign.wrapping_mul(total), (tier, column))
        });
    }

    /// Adds the rows that `event` calls for: its mentions, and each card that it was the last to change.
    fn expect(&mut self, snapshot: &Snapshot, event: &Event, analyzer: &mut Analyzer) -> Result<()> {
        let seq = event.envelope.seq;
        self.blobs += event.blobs.len() as i64;
        EventKey::all_in(event).for_each(|mention| self.add(AuditedTable::Mentions, 1, (mention.key(), seq)));
        for change in &event.envelope.changes {
            let mut statement =
                snapshot.db().prepare_cached("SELECT doc, seq FROM cards WHERE id = ? AND begun <= ?")?;
            let stored: Option<(Doc, u64)> = statement
                .query_row((change.card.as_str(), took_effect(event.envelope.effective).start()), |row| {
                    row.try_into()
                })
                .optional()?;
            let doc = match stored {
                Some((_, latest)) if latest > seq => continue,
                Some((doc, latest)) if latest == seq => doc,
                _ => {
                    return Err(Error::damaged(format!(
                        "card {} lacks the change made by event {seq}",
                        change.card
                    )));
                }
            };
            let card = snapshot.card_in(event, change)?;
            if card.body.text.is_empty() && card.state != State::Forgotten {
                return Err(Error::damaged(format!(
                    "the content of card {} differs from what event {seq} signed",
                    card.id
                )));
            }
            self.add(AuditedTable::Cards, 1, (doc, card_row(&card)));
            self.add(AuditedTable::Cards, 1, card.state.as_str());
            lookup_rows(&card)
                .into_iter()
                .for_each(|(key, state, tier)| self.add(AuditedTable::Lookups, 1, (key, state, tier, doc)));
            if let Some(terms) = TermCounts::of(&card, analyzer) {
                let (tier, lengths) = (Tier::of(&card) as i64, terms.lengths.map(encode_length));
                let [heading, lead, body] = terms.lengths.map(i64::from);
                self.add_totals(tier, 1, [1, heading, lead, body]);
                for (term, counts) in &terms.counts {
                    let term = self.hasher.hash_one((tier, term.as_str()));
                    self.add_posting(1, term, Posting { doc, counts: *counts, lengths });
                    self.add_hash(AuditedTable::Index, 1, term);
                }
            }
        }
        Ok(())
    }

    fn subtract_stored(&mut self, snapshot: &Snapshot) -> Result<()> {
        each_row(
            snapshot,
            "SELECT id, seq, state, tier, source, date, kind, topic, valid_from, changed, doc FROM cards",
            |row| {
                self.add(AuditedTable::Cards, -1, (row.get::<_, Doc>(10)?, CardRow::try_from(row)?));
                Ok(())
            },
        )?;
        each_row(snapshot, "SELECT state, cards FROM states", |row| {
            self.add(AuditedTable::Cards, row.get::<_, i64>(1)?.wrapping_neg(), row.get_ref(0)?.as_str()?);
            Ok(())
        })?;
        each_row(snapshot, "SELECT key, state, tier, doc FROM lookups", |row| {
            self.add(AuditedTable::Lookups, -1, <(i64, i64, i64, Doc)>::try_from(row)?);
            Ok(())
        })?;
        each_row(snapshot, "SELECT key, seq FROM mentions", |row| {
            self.add(AuditedTable::Mentions, -1, <(i64, u64)>::try_from(row)?);
            Ok(())
        })?;
        each_row(snapshot, "SELECT tier, cards, heading, lead, body FROM corpus", |row| {
            self.add_totals(row.get(0)?, -1, [row.get(1)?, row.get(2)?, row.get(3)?, row.get(4)?]);
            Ok(())
        })?;
        each_row(snapshot, "SELECT tier, term, upto, holders, block FROM postings", |row| {
            let term = self.hasher.hash_one((row.get::<_, i64>(0)?, row.get_ref(1)?.as_str()?));
            let upto: Doc = row.get(2)?;
            // A posting past its block's bound could not be found, so it does not count.
            let findable = postings::decode(row.get_ref(4)?.as_blob()?).filter(|posting| posting.doc <= upto);
            findable.for_each(|posting| self.add_posting(-1, term, posting));
            self.add_hash(
                AuditedTable::Index,
                if upto == OPEN { row.get::<_, i64>(3)?.wrapping_neg() } else { 0 },
                term,
            );
            Ok(())
        })?;
        self.blobs -=
            snapshot.db().query_row("SELECT count(*) FROM blobs", [], |row| row.get::<_, i64>(0))?;
        Ok(())
    }
}

fn each_row(
    snapshot: &Snapshot,
    sql: &str,
    mut visit: impl FnMut(&rusqlite::Row) -> rusqlite::Result<()>,
) -> Result<()> {
    let mut statement = snapshot.db().prepare(sql)?;
    let mut rows = statement.query([])?;
    while let Some(row) = rows.next()? {
        visit(row)?;
    }
    Ok(())
}
