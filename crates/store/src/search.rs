//! Lexical search over the inverted index, at a cost that stops growing with the memory.
//!
//! The rarest terms are read whole, up to a budget, and nominate the candidates. Commoner terms
//! are then looked up for the best candidates only. That prunes by frequency, in any language.

use jiff::civil::Date;
use memcourt_core::rank::Corpus;
use memcourt_core::text::QueryTerm;
use memcourt_core::{CardId, Tier};
use rusqlite::OptionalExtension;

use crate::postings::{self, Block, OPEN, Posting};
use crate::snapshot::card_id;
use crate::{Error, Result, Snapshot};

/// A card's number within this store, in order of creation.
pub type Doc = u32;

/// A long prompt is represented by this many of its rarest terms.
const MOST_TERMS: usize = 24;
/// Of a longer text, only this many distinct terms are even looked up.
const MOST_TERMS_WEIGHED: usize = 200;
const POSTINGS_BUDGET: i64 = 12_000;
/// How many candidates the commoner terms are looked up for, at least.
const RESCORED: usize = 48;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub doc: Doc,
    /// From 0 to 1.
    pub score: f32,
    /// The share of the question's words that the card holds.
    pub coverage: f32,
}

/// Where a card lies among the others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub id: CardId,
    /// `None` for a card that is not searched.
    pub tier: Option<Tier>,
    /// Equal for cards from the same source.
    pub source: Option<i64>,
    pub date: Option<Date>,
}

struct Weighed<'a> {
    term: &'a str,
    holders: i64,
    /// Its share of the score, and of the question's words.
    share: f32,
    word_share: f32,
}

impl Snapshot<'_> {
    /// The best `limit` matches, best first, and after them those of `also` that are not among them.
    pub fn search(
        &self,
        query: &[QueryTerm],
        tiers: &[Tier],
        limit: usize,
        also: &[Doc],
    ) -> Result<Vec<Hit>> {
        let corpus = self.corpus(tiers)?;
        if corpus.cards == 0 {
            return Ok(Vec::new());
        }
        let terms = self.weigh(query, tiers, &corpus)?;
        let lengths = postings::decoded_lengths();
        let hit = |term: &Weighed, posting: Posting| {
            let strength =
                corpus.strength(posting.counts, posting.lengths.map(|code| lengths[usize::from(code)]));
            Hit { doc: posting.doc, score: term.share * strength, coverage: term.word_share }
        };

        let (mut parts, mut budget, mut commoner) = (Vec::new(), POSTINGS_BUDGET, Vec::new());
        for term in terms.iter().filter(|term| term.holders > 0) {
            if term.holders > budget && !parts.is_empty() {
                commoner.push(term);
                continue;
            }
            for tier in tiers {
                self.each_posting(*tier, term.term, POSTINGS_BUDGET as usize, |posting| {
                    parts.push(hit(term, posting))
                })?;
            }
            budget -= term.holders;
        }
        parts.extend(also.iter().map(|doc| Hit { doc: *doc, score: 0.0, coverage: 0.0 }));
        parts.sort_by_key(|part| part.doc);
        let sum = |parts: &[Hit]| parts.iter().copied().reduce(Hit::plus);
        let mut hits: Vec<Hit> = parts.chunk_by(|a, b| a.doc == b.doc).filter_map(sum).collect();

        if !commoner.is_empty() {
            keep_best(&mut hits, limit.max(RESCORED), also);
            hits.sort_unstable_by_key(|hit| hit.doc);
            for (term, tier) in
                commoner.into_iter().flat_map(|term| tiers.iter().map(move |tier| (term, *tier)))
            {
                self.probe(tier, term.term, &mut hits, |posting| hit(term, posting))?;
            }
        }
        keep_best(&mut hits, limit, also);
        Ok(hits)
    }

    pub fn corpus(&self, tiers: &[Tier]) -> Result<Corpus> {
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
    }

    pub fn placement(&self, doc: Doc) -> Result<Option<Placement>> {
        let mut statement =
            self.db().prepare_cached("SELECT id, tier, source, date FROM cards WHERE doc = ?")?;
        type Row = (String, Option<usize>, Option<i64>, Option<String>);
        let row: Option<Row> = statement.query_row([doc], |row| row.try_into()).optional()?;
        let Some((id, tier, source, date)) = row else { return Ok(None) };
        let tier = tier.and_then(|tier| Tier::ALL.get(tier).copied());
        Ok(Some(Placement { id: card_id(&id)?, tier, source, date: date.and_then(|date| date.parse().ok()) }))
    }

    pub(crate) fn id_of(&self, doc: Doc) -> Result<CardId> {
        Ok(self
            .placement(doc)?
            .ok_or_else(|| Error::damaged("the search index names a card that is missing"))?
            .id)
    }

    /// The terms that count, rarest first, with their shares.
    fn weigh<'q>(&self, query: &'q [QueryTerm], tiers: &[Tier], corpus: &Corpus) -> Result<Vec<Weighed<'q>>> {
        let mut statement =
            self.db().prepare_cached("SELECT holders FROM postings WHERE (tier, term, upto) = (?, ?, ?)")?;
        let mut terms = Vec::new();
        for asked in query.iter().filter(|asked| asked.weight > 0.0).take(MOST_TERMS_WEIGHED) {
            let mut holders = 0;
            for tier in tiers {
                holders += statement
                    .query_row((*tier as i64, &asked.term, OPEN), |row| row.get(0))
                    .optional()?
                    .unwrap_or(0);
            }
            terms.push(Weighed {
                term: &asked.term,
                holders,
                share: asked.weight * corpus.rarity(holders),
                word_share: asked.weight,
            });
        }
        let (total, words): (f32, f32) =
            terms.iter().fold((0.0, 0.0), |sums, term| (sums.0 + term.share, sums.1 + term.word_share));
        terms
            .iter_mut()
            .for_each(|term| (term.share, term.word_share) = (term.share / total, term.word_share / words));
        terms.retain(|term| term.holders > 0);
        terms.sort_by_key(|term| term.holders);
        terms.truncate(MOST_TERMS);
        Ok(terms)
    }

    /// Visits a term's postings: the newest blocks, until about `most` have been seen.
    fn each_posting(
        &self,
        tier: Tier,
        term: &str,
        most: usize,
        mut visit: impl FnMut(Posting),
    ) -> Result<()> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT block FROM postings WHERE tier = ? AND term = ? ORDER BY upto DESC")?;
        let (mut rows, mut seen) = (statement.query((tier as i64, term))?, 0);
        while seen < most
            && let Some(row) = rows.next()?
        {
            let block = row.get_ref(0)?.as_blob().map_err(Error::damaged)?;
            seen += postings::decode(block).map(&mut visit).count();
        }
        Ok(())
    }

    /// Adds a term's part to each of `hits`, which are in `doc` order.
    fn probe(&self, tier: Tier, term: &str, hits: &mut [Hit], part: impl Fn(Posting) -> Hit) -> Result<()> {
        let mut block: Option<Block> = None;
        for hit in hits {
            if block.as_ref().is_none_or(|block| block.upto < hit.doc) {
                block = postings::block_for(self.db(), tier, term, hit.doc)?;
            }
            let Some(Block { postings, .. }) = &block else { break };
            if let Ok(at) = postings.binary_search_by_key(&hit.doc, |posting| posting.doc) {
                *hit = hit.plus(part(postings[at]));
            }
        }
        Ok(())
    }
}

impl Hit {
    fn plus(self, other: Self) -> Self {
        Self { doc: self.doc, score: self.score + other.score, coverage: self.coverage + other.coverage }
    }

    /// Best first, and among equals the newest.
    pub fn by_score(a: &Self, b: &Self) -> std::cmp::Ordering {
        b.score.total_cmp(&a.score).then(b.doc.cmp(&a.doc))
    }
}

fn keep_best(hits: &mut Vec<Hit>, limit: usize, also: &[Doc]) {
    if hits.len() > limit {
        hits.select_nth_unstable_by(limit, Hit::by_score);
        let rest: Vec<Hit> = hits.drain(limit..).filter(|hit| also.contains(&hit.doc)).collect();
        hits.extend(rest);
    }
    hits.sort_unstable_by(Hit::by_score);
}
