//! Keeps what the cross-encoder made of pairs of cards, so that review and the hooks need not load it.
//!
//! Like the vectors they are a cache. A pair has a row from each side, and a card that has been compared with its
//! nearest has a row with itself.

use memcourt_core::{Card, CardId, State};
use memcourt_search::Comparison;
use rusqlite::Connection;

use crate::listing::{card_id, sql_limit};
use crate::snapshot::Transaction;
use crate::{Doc, Result, Snapshot, Store};

/// A card with one of its nearest, or with itself to say that it is done.
pub type ComparedPair = (Card, Card, Option<Comparison>);

impl Snapshot<'_> {
    pub fn comparisons(&self, card: CardId) -> Result<Vec<(CardId, Comparison)>> {
        let mut statement = self.db().prepare_cached(
            "SELECT theirs.id, same_slot, same_value FROM cards ours JOIN comparisons USING (doc)
             JOIN cards theirs ON theirs.doc = other WHERE ours.id = ? AND other <> ours.doc",
        )?;
        let rows = statement.query_map([card.as_str()], |row| <(String, f32, f32)>::try_from(row))?;
        rows.map(|row| {
            let (id, same_slot, same_value) = row?;
            Ok((card_id(&id)?, Comparison { same_slot, same_value }))
        })
        .collect()
    }

    /// The current cards that reach `same_slot` with an earlier one, newest first.
    pub fn with_likely_rivals(&self, same_slot: f32) -> Result<Vec<CardId>> {
        self.current_ids(
            "doc IN (SELECT doc FROM comparisons WHERE other < doc AND same_slot >= ?2)",
            same_slot.into(),
            usize::MAX,
        )
    }

    /// The current cards that have yet to be compared with their nearest, newest first.
    pub fn uncompared(&self, limit: usize) -> Result<Vec<CardId>> {
        self.current_ids("?2 AND NOT EXISTS (SELECT 1 FROM comparisons WHERE comparisons.doc = cards.doc AND other = cards.doc)", 1.0, limit)
    }

    fn current_ids(&self, condition: &str, value: f64, limit: usize) -> Result<Vec<CardId>> {
        let mut statement = self.db().prepare_cached(&format!(
            "SELECT id FROM cards WHERE state = ?1 AND {condition} ORDER BY doc DESC LIMIT ?3"
        ))?;
        statement
            .query_map((State::Current.as_str(), value, sql_limit(limit)), |row| row.get::<_, String>(0))?
            .map(|id| card_id(&id?))
            .collect()
    }
}

impl Store {
    /// A pair is passed over if either card has changed since it was read.
    pub fn put_comparisons(&self, pairs: &[ComparedPair]) -> Result<()> {
        let transaction = Transaction::write(&self.db)?;
        for (a, b, comparison) in pairs {
            let (same_slot, same_value) = comparison.map(|found| (found.same_slot, found.same_value)).unzip();
            for (ours, theirs) in [(a, b), (b, a)] {
                self.db
                    .prepare_cached(
                        "INSERT OR REPLACE INTO comparisons SELECT a.doc, b.doc, ?, ? FROM cards a, cards b
                         WHERE (a.id, a.seq, b.id, b.seq) = (?, ?, ?, ?)",
                    )?
                    .execute((
                        same_slot,
                        same_value,
                        ours.id.as_str(),
                        ours.version.seq,
                        theirs.id.as_str(),
                        theirs.version.seq,
                    ))?;
            }
        }
        transaction.commit()
    }
}

pub(crate) fn remove(db: &Connection, doc: Doc) -> Result<()> {
    db.prepare_cached(
        "DELETE FROM comparisons WHERE other = ?1 AND doc IN (SELECT other FROM comparisons WHERE doc = ?1)",
    )?
    .execute([doc])?;
    db.prepare_cached("DELETE FROM comparisons WHERE doc = ?")?.execute([doc])?;
    Ok(())
}
