//! Lexical search over the inverted index, at a cost that stops growing with the memory.
//!
//! The rarest terms are read whole, up to a budget, and nominate the candidates. Commoner terms
//! are then looked up for the best candidates only. That prunes by frequency, in any language.

use jiff::civil::Date;
use memcourt_core::rank::{Corpus, SYNONYM_WORTH};
use memcourt_core::statement::synonyms;
use memcourt_core::text::QueryTerm;
use memcourt_core::{CardId, Tier};
use rusqlite::OptionalExtension;

use crate::listing::card_id;
use crate::postings::{self, Block, OPEN, Posting};
use crate::{Error, Result, Snapshot};

/// A card's number within this store, in order of creation.
pub type Doc = u32;

/// A long prompt is represented by this many of its rarest terms.
const MOST_TERMS: usize = 24;
/// Of a longer text, only this many distinct terms are even looked up.
const MOST_TERMS_WEIGHED: usize = 200;
const POSTINGS_BUDGET: i64 = 8_000;
/// How many candidates the commoner terms are looked up for, at least.
const RESCORED: usize = 32;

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

/// One word of the question.
struct Weighed<'a> {
    /// The terms under which cards hold it, in each tier: its own and its synonyms', each with its worth.
    forms: Vec<(Tier, &'a str, f32)>,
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
        let (words, scale) = (self.weigh(query, tiers, &corpus)?, postings::Scale::new(&corpus));
        let mut hits: Vec<Hit> =
            also.iter().map(|doc| Hit { doc: *doc, score: 0.0, coverage: 0.0 }).collect();
        hits.sort_unstable_by_key(|hit| hit.doc);

        let (mut budget, mut commoner) = (POSTINGS_BUDGET, Vec::new());
        for word in &words {
            if word.holders > budget && budget < POSTINGS_BUDGET {
                commoner.push(word);
                continue;
            }
            budget -= word.holders;
            let mut parts = Vec::new();
            for (tier, term, worth) in &word.forms {
                self.each_posting(*tier, term, |posting| {
                    parts.push(word.part(posting.doc, worth * scale.strength(posting)))
                })?;
            }
            hits = with_parts(hits, parts);
        }
        if !commoner.is_empty() {
            keep_best(&mut hits, limit.max(RESCORED), also);
            hits.sort_unstable_by_key(|hit| hit.doc);
        }
        for word in commoner {
            let mut parts = Vec::new();
            for (tier, term, worth) in &word.forms {
                self.probe(*tier, term, &hits, |posting| {
                    parts.push(word.part(posting.doc, worth * scale.strength(posting)))
                })?;
            }
            hits = with_parts(hits, parts);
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

    /// The words that some card holds, rarest first, with their shares.
    fn weigh<'q>(&self, query: &'q [QueryTerm], tiers: &[Tier], corpus: &Corpus) -> Result<Vec<Weighed<'q>>> {
        let mut statement =
            self.db().prepare_cached("SELECT holders FROM postings WHERE (tier, term, upto) = (?, ?, ?)")?;
        let mut words = Vec::new();
        for asked in query.iter().take(MOST_TERMS_WEIGHED) {
            let is_asked_too =
                |term: &str| query.iter().take(MOST_TERMS_WEIGHED).any(|other| other.term == term);
            let others = synonyms(&asked.term)
                .iter()
                .filter(|term| !is_asked_too(term))
                .map(|term| (*term, SYNONYM_WORTH));
            let (mut forms, mut holders) = (Vec::new(), 0);
            for (term, worth) in [(asked.term.as_str(), 1.0)].into_iter().chain(others) {
                for tier in tiers {
                    if let Some(count) = statement
                        .query_row((*tier as i64, term, OPEN), |row| row.get::<_, i64>(0))
                        .optional()?
                    {
                        forms.push((*tier, term, worth));
                        holders = count.saturating_add(holders);
                    }
                }
            }
            words.push(Weighed {
                forms,
                holders,
                share: asked.weight * corpus.rarity(holders),
                word_share: asked.weight,
            });
        }
        let total: f32 = words.iter().map(|word| word.share).sum();
        let count: f32 = words.iter().map(|word| word.word_share).sum();
        words
            .iter_mut()
            .for_each(|word| (word.share, word.word_share) = (word.share / total, word.word_share / count));
        words.retain(|word| word.holders > 0);
        words.sort_by_key(|word| word.holders);
        words.truncate(MOST_TERMS);
        Ok(words)
    }

    /// Visits a term's postings from the newest back, as far as the budget reaches.
    fn each_posting(&self, tier: Tier, term: &str, mut visit: impl FnMut(Posting)) -> Result<()> {
        let mut statement = self
            .db()
            .prepare_cached("SELECT block FROM postings WHERE tier = ? AND term = ? ORDER BY upto DESC")?;
        let (mut rows, mut seen) = (statement.query((tier as i64, term))?, 0);
        while seen < POSTINGS_BUDGET
            && let Some(row) = rows.next()?
        {
            for posting in postings::decode(row.get_ref(0)?.as_blob().map_err(Error::damaged)?).rev() {
                visit(posting);
                seen += 1;
            }
        }
        Ok(())
    }

    /// Visits the postings that a term has for `hits`, which are in `doc` order.
    fn probe(&self, tier: Tier, term: &str, hits: &[Hit], mut visit: impl FnMut(Posting)) -> Result<()> {
        let mut rest = hits;
        while let Some(next) = rest.first()
            && let Some(Block { upto, postings, .. }) = postings::block_for(self.db(), tier, term, next.doc)?
        {
            let (here, later) = rest.split_at(rest.partition_point(|hit| hit.doc <= upto));
            let found = here
                .iter()
                .filter_map(|hit| postings.binary_search_by_key(&hit.doc, |posting| posting.doc).ok());
            found.for_each(|at| visit(postings[at]));
            rest = later;
        }
        Ok(())
    }
}

impl Weighed<'_> {
    fn part(&self, doc: Doc, strength: f32) -> Hit {
        Hit { doc, score: self.share * strength, coverage: self.word_share }
    }
}

/// Adds one word's parts to `hits`, which are and stay in `doc` order. A card counts its best form of the word.
fn with_parts(mut hits: Vec<Hit>, mut parts: Vec<Hit>) -> Vec<Hit> {
    // Both come in sorted runs, which a stable sort merges in one pass.
    parts.sort_by_key(|part| part.doc);
    hits.extend(
        parts.chunk_by(|a, b| a.doc == b.doc).filter_map(|forms| forms.iter().copied().min_by(Hit::by_score)),
    );
    hits.sort_by_key(|hit| hit.doc);
    hits.dedup_by(|part, sum| {
        let is_same = part.doc == sum.doc;
        if is_same {
            (sum.score, sum.coverage) = (sum.score + part.score, sum.coverage + part.coverage);
        }
        is_same
    });
    hits
}

impl Hit {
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
