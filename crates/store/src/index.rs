//! Reads the postings and the vectors for `memcourt-search`, which scores them.

use memcourt_core::{Read, Tier};
use memcourt_search::rank::Corpus;
use memcourt_search::sketch::BLOCK_DOCS;
use memcourt_search::{Doc, Index, Placement, Posting};
use rusqlite::OptionalExtension;

use crate::listing::card_id;
use crate::postings::{self, Block, OPEN};
use crate::{Error, Result, Snapshot};

impl Index for Snapshot<'_> {
    fn corpus(&self, tiers: &[Tier]) -> Read<Corpus> {
        reading(|| {
            let mut statement =
                self.db().prepare_cached("SELECT cards, heading, lead, body FROM corpus WHERE tier = ?")?;
            let mut corpus = Corpus::default();
            for tier in tiers {
                let (cards, heading, lead, body): (i64, i64, i64, i64) =
                    statement.query_row([*tier as i64], |row| row.try_into())?;
                corpus.cards += cards;
                corpus.lengths.iter_mut().zip([heading, lead, body]).for_each(|(total, part)| *total += part);
            }
            Ok(corpus)
        })
    }

    fn holders(&self, tier: Tier, term: &str) -> Read<Option<i64>> {
        reading(|| {
            let mut statement = self
                .db()
                .prepare_cached("SELECT holders FROM postings WHERE (tier, term, upto) = (?, ?, ?)")?;
            Ok(statement.query_row((tier as i64, term, OPEN), |row| row.get(0)).optional()?)
        })
    }

    fn terms_starting_with(&self, tier: Tier, start: &str, limit: usize) -> Read<Vec<String>> {
        reading(|| {
            let mut statement = self.db().prepare_cached(
                "SELECT term FROM postings WHERE tier = ?1 AND term > ?2 AND term < ?2 || char(1114111) AND upto = ?3
                 ORDER BY holders DESC LIMIT ?4",
            )?;
            let rows = statement.query_map((tier as i64, start, OPEN, limit), |row| row.get(0))?;
            Ok(rows.collect::<rusqlite::Result<_>>()?)
        })
    }

    fn each_posting(&self, tier: Tier, term: &str, most: i64, visit: &mut dyn FnMut(Posting)) -> Read<()> {
        reading(|| {
            let mut statement = self.db().prepare_cached(
                "SELECT block FROM postings WHERE tier = ? AND term = ? ORDER BY upto DESC",
            )?;
            let (mut rows, mut seen) = (statement.query((tier as i64, term))?, 0);
            while seen < most
                && let Some(row) = rows.next()?
            {
                for posting in postings::decode(row.get_ref(0)?.as_blob().map_err(Error::damaged)?).rev() {
                    visit(posting);
                    seen += 1;
                }
            }
            Ok(())
        })
    }

    fn postings_of(&self, tier: Tier, term: &str, docs: &[Doc], visit: &mut dyn FnMut(Posting)) -> Read<()> {
        let mut rest = docs;
        while let Some(next) = rest.first()
            && let Some(Block { upto, postings, .. }) = postings::block_for(self.db(), tier, term, *next)?
        {
            let (here, later) = rest.split_at(rest.partition_point(|doc| *doc <= upto));
            let found =
                here.iter().filter_map(|doc| postings.binary_search_by_key(doc, |posting| posting.doc).ok());
            found.for_each(|at| visit(postings[at]));
            rest = later;
        }
        Ok(())
    }

    fn placement(&self, doc: Doc) -> Read<Option<Placement>> {
        reading(|| {
            let mut statement =
                self.db().prepare_cached("SELECT id, tier, source, date FROM cards WHERE doc = ?")?;
            type Row = (String, Option<usize>, Option<i64>, Option<String>);
            let row: Option<Row> = statement.query_row([doc], |row| row.try_into()).optional()?;
            let Some((id, tier, source, date)) = row else { return Ok(None) };
            let tier = tier.and_then(|tier| Tier::ALL.get(tier).copied());
            Ok(Some(Placement {
                id: card_id(&id)?,
                tier,
                source,
                date: date.and_then(|date| date.parse().ok()),
            }))
        })
    }

    fn each_sketch(&self, model: &str, tier: Tier, visit: &mut dyn FnMut(Doc, &[u8])) -> Read<()> {
        reading(|| {
            let mut statement = self
                .db()
                .prepare_cached("SELECT block * ?, sketch FROM sketches WHERE tier = ? AND model = ?")?;
            let mut rows = statement.query((BLOCK_DOCS, tier as i64, model))?;
            while let Some(row) = rows.next()? {
                visit(row.get(0)?, row.get_ref(1)?.as_blob().map_err(Error::damaged)?);
            }
            Ok(())
        })
    }

    fn vector_of(&self, model: &str, doc: Doc) -> Read<Option<Vec<u8>>> {
        reading(|| {
            let mut statement =
                self.db().prepare_cached("SELECT vector FROM vectors WHERE doc = ? AND model = ?")?;
            Ok(statement.query_row((doc, model), |row| row.get(0)).optional()?)
        })
    }
}

/// Lets SQLite's errors pass through as the store's own.
fn reading<T>(work: impl FnOnce() -> Result<T>) -> Read<T> {
    Ok(work()?)
}
