//! Ranks cards for a question: by their words, their meaning, their neighbours and their dates.

use std::collections::{BTreeMap, HashMap};

use memcourt_core::Tier;
use memcourt_core::period::Period;
use memcourt_core::rank::Chance;
use memcourt_core::resolve::Match;
use memcourt_core::text::query_terms;
use memcourt_store::{Doc, Hit, Placement, Snapshot};

use crate::{ReadView, Result};

/// How many cards each way of searching nominates, at least.
const POOL: usize = 30;
/// The part of a fit that comes from meaning, where a card has a vector.
const MEANING_WEIGHT: f32 = 0.5;
/// A turn of a conversation, or another part of a source, means less when it is read alone.
const MEANING_WEIGHT_OF_A_PART: f32 = 0.3;
/// In a conversation the answer is often next to the turn that has the question's words.
const NEIGHBOUR_REACH: Doc = 2;
const NEIGHBOUR_WEIGHT: f32 = 0.5;
const SOURCE_WEIGHT: f32 = 0.5;
const DATE_FACTOR: f32 = 2.0;

pub(crate) fn recall(view: &ReadView, question: &str, tiers: &[Tier], limit: usize) -> Result<Vec<Match>> {
    let snapshot = &view.snapshot;
    let corpus = snapshot.corpus(tiers)?;
    if corpus.cards == 0 {
        return Ok(Vec::new());
    }
    let pool = limit.max(POOL);
    let similar = view
        .meaning
        .as_ref()
        .map(|meaning| meaning.similarities(snapshot, tiers))
        .transpose()?
        .unwrap_or_default();
    let mut hits = snapshot.search(&query_terms(question), tiers, pool, &nearest(&similar, pool))?;
    for hit in &mut hits {
        if let Ok(at) = similar.binary_search_by_key(&hit.doc, |(doc, _)| *doc) {
            let is_part = snapshot.placement(hit.doc)?.is_some_and(|place| place.source.is_some());
            let weight = if is_part { MEANING_WEIGHT_OF_A_PART } else { MEANING_WEIGHT };
            hit.score += weight * (similar[at].1.max(0.0) - hit.score);
        }
    }
    let chance = corpus.chance(!similar.is_empty());
    let mut matches = in_context(snapshot, &hits, tiers, Period::named_in(question), chance)?;
    matches.truncate(limit);
    Ok(matches)
}

fn nearest(similar: &[(Doc, f32)], count: usize) -> Vec<Doc> {
    let mut nearest = similar.to_vec();
    if nearest.len() > count {
        nearest.select_nth_unstable_by(count, |a, b| b.1.total_cmp(&a.1));
    }
    nearest.into_iter().take(count).map(|(doc, _)| doc).collect()
}

/// Lets each hit lift the cards around it in its source, and favours cards of the asked period.
fn in_context(
    snapshot: &Snapshot,
    hits: &[Hit],
    tiers: &[Tier],
    period: Option<Period>,
    chance: Chance,
) -> Result<Vec<Match>> {
    struct Found {
        hit: Hit,
        place: Placement,
        best_neighbour: f32,
    }
    let mut found: BTreeMap<Doc, Found> = BTreeMap::new();
    for hit in hits {
        found.extend(
            snapshot
                .placement(hit.doc)?
                .map(|place| (hit.doc, Found { hit: *hit, place, best_neighbour: 0.0 })),
        );
    }
    let mut best_in_source: HashMap<i64, f32> = HashMap::new();
    for hit in hits {
        let Some(source) = found.get(&hit.doc).and_then(|known| known.place.source) else { continue };
        let best = best_in_source.entry(source).or_default();
        *best = best.max(hit.score);
        for doc in (hit.doc.saturating_sub(NEIGHBOUR_REACH)..=hit.doc.saturating_add(NEIGHBOUR_REACH))
            .filter(|doc| *doc != hit.doc)
        {
            if !found.contains_key(&doc) {
                let place = snapshot.placement(doc)?.filter(|place| {
                    place.source == Some(source) && place.tier.is_some_and(|tier| tiers.contains(&tier))
                });
                found.extend(place.map(|place| {
                    (doc, Found { hit: Hit { doc, score: 0.0, coverage: 0.0 }, place, best_neighbour: 0.0 })
                }));
            }
            if let Some(neighbour) =
                found.get_mut(&doc).filter(|neighbour| neighbour.place.source == Some(source))
            {
                neighbour.best_neighbour = neighbour.best_neighbour.max(hit.score);
            }
        }
    }
    // Newest first, which the stable sort keeps among equals.
    let mut matches: Vec<Match> = (found.values().rev())
        .map(|Found { hit, place, best_neighbour }| {
            let source = place.source.and_then(|source| best_in_source.get(&source)).unwrap_or(&hit.score);
            let score = (hit.score + NEIGHBOUR_WEIGHT * best_neighbour + SOURCE_WEIGHT * source)
                / (1.0 + SOURCE_WEIGHT);
            let is_dated = period.zip(place.date).is_some_and(|(period, date)| period.is_told_on(date));
            Match {
                card: place.id,
                score: if is_dated { score * DATE_FACTOR } else { score },
                fit: hit.score,
                coverage: hit.coverage,
                chance,
            }
        })
        .collect();
    matches.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(matches)
}
