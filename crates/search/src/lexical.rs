//! Lexical search over the inverted index, at a cost that stops growing with the memory.
//!
//! The rarest terms are read whole, up to a budget, and nominate the candidates. Commoner terms
//! are then looked up for the best candidates only. That prunes by frequency, in any language.

use crate::constants::{MOST_TERMS, MOST_TERMS_WEIGHED, POSTINGS_BUDGET, RESCORED, SYNONYM_WORTH};
use memcourt_core::{CardId, Read, ReadError, Tier};

use crate::rank::{Corpus, Scale};
use crate::statement::synonyms;
use crate::terms::{QueryTerm, query_terms};
use crate::{Doc, Index};

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Hit {
    pub doc: Doc,
    /// From 0 to 1.
    pub score: f32,
    /// The share of the question's words that the card holds.
    /// Each counts by its rarity.
    pub coverage: f32,
}

/// One word of the question.
struct Weighed<'a> {
    /// The terms under which cards hold it, in each tier: its own and its synonyms', each with its worth.
    forms: Vec<(Tier, &'a str, f32)>,
    holders: i64,
    /// Its share of the score.
    share: f32,
}

/// The cards of one tier that share the most words with `text`, best first.
pub fn resembling(index: &dyn Index, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>> {
    let hits = search(index, &query_terms(text), &[tier], limit, &[])?;
    let best = hits.first().map_or(0.0, |hit| hit.score);
    let missing = || ReadError::Damaged("the search index names a card that is missing".into());
    let close = hits.iter().filter(|hit| hit.score >= best / 2.0);
    close.map(|hit| Ok(index.placement(hit.doc)?.ok_or_else(missing)?.id)).collect()
}

/// The best `limit` matches, best first, and after them those of `also` that are not among them.
pub fn search(
    index: &dyn Index,
    query: &[QueryTerm],
    tiers: &[Tier],
    limit: usize,
    also: &[Doc],
) -> Read<Vec<Hit>> {
    let corpus = index.corpus(tiers)?;
    if corpus.cards == 0 {
        return Ok(Vec::new());
    }
    let (words, scale) = (weigh(index, query, tiers, &corpus)?, Scale::new(&corpus));
    let mut hits: Vec<Hit> = also.iter().map(|doc| Hit { doc: *doc, score: 0.0, coverage: 0.0 }).collect();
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
            index.each_posting(*tier, term, POSTINGS_BUDGET, &mut |posting| {
                parts.push(word.part(posting.doc, *worth, scale.strength(posting)))
            })?;
        }
        hits = with_parts(hits, parts);
    }
    if !commoner.is_empty() {
        keep_best(&mut hits, limit.max(RESCORED), also);
        hits.sort_unstable_by_key(|hit| hit.doc);
    }
    let docs: Vec<Doc> = hits.iter().map(|hit| hit.doc).collect();
    for word in commoner {
        let mut parts = Vec::new();
        for (tier, term, worth) in &word.forms {
            index.postings_of(*tier, term, &docs, &mut |posting| {
                parts.push(word.part(posting.doc, *worth, scale.strength(posting)))
            })?;
        }
        hits = with_parts(hits, parts);
    }
    keep_best(&mut hits, limit, also);
    Ok(hits)
}

/// Every card that `passes` and holds any of the words, at a cost that grows with their number.
pub(crate) fn all_hits(
    index: &dyn Index,
    query: &[QueryTerm],
    passes: &dyn Fn(Doc) -> bool,
) -> Read<Vec<Hit>> {
    let corpus = index.corpus(&Tier::ALL)?;
    let (mut hits, scale) = (Vec::new(), Scale::new(&corpus));
    for word in weigh(index, query, &Tier::ALL, &corpus)? {
        let mut parts = Vec::new();
        for (tier, term, worth) in &word.forms {
            index.each_posting(*tier, term, i64::MAX, &mut |posting| {
                parts.extend(
                    passes(posting.doc).then(|| word.part(posting.doc, *worth, scale.strength(posting))),
                )
            })?;
        }
        hits = with_parts(hits, parts);
    }
    Ok(hits)
}

/// The words that some card holds, rarest first, with their shares.
fn weigh<'q>(
    index: &dyn Index,
    query: &'q [QueryTerm],
    tiers: &[Tier],
    corpus: &Corpus,
) -> Read<Vec<Weighed<'q>>> {
    let mut words = Vec::new();
    for asked in query.iter().take(MOST_TERMS_WEIGHED) {
        let is_asked_too = |term: &str| query.iter().take(MOST_TERMS_WEIGHED).any(|other| other.term == term);
        let others = synonyms(&asked.term).iter().map(|term| (*term, SYNONYM_WORTH));
        let others = others
            .chain(asked.forms.iter().map(|(term, worth)| (term.as_str(), *worth)))
            .filter(|(term, _)| !is_asked_too(term));
        let (mut forms, mut holders) = (Vec::new(), 0);
        for (term, worth) in [(asked.term.as_str(), 1.0)].into_iter().chain(others) {
            let mut of_this_form = 0;
            for tier in tiers {
                if let Some(count) = index.holders(*tier, term)? {
                    forms.push((*tier, term, worth));
                    of_this_form += count;
                }
            }
            // A card holds a foreign word under several forms at once, but only one of some synonyms.
            holders = if asked.forms.is_empty() {
                of_this_form.saturating_add(holders)
            } else {
                of_this_form.max(holders)
            };
        }
        words.push(Weighed { forms, holders, share: asked.weight * corpus.rarity(holders) });
    }
    let total: f32 = words.iter().map(|word| word.share).sum();
    words.iter_mut().for_each(|word| word.share /= total);
    words.retain(|word| word.holders > 0);
    words.sort_by_key(|word| word.holders);
    words.truncate(MOST_TERMS);
    Ok(words)
}

impl Weighed<'_> {
    fn part(&self, doc: Doc, worth: f32, strength: f32) -> Hit {
        Hit { doc, score: self.share * worth * strength, coverage: self.share * worth }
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
