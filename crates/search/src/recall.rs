//! Ranks cards for a question: by their words, their meaning, their neighbours and their dates.

use std::collections::{BTreeMap, HashMap};

use crate::constants::{
    DATE_FACTOR, MEANING_WEIGHT, MEANING_WEIGHT_OF_A_PART, NEIGHBOUR_REACH, NEIGHBOUR_WEIGHT, POOL,
    SOURCE_WEIGHT,
};

use crate::lexical::{self, Hit};
use crate::period::Period;
use crate::terms::query_terms;
use crate::{Doc, Index, Meaning, Placement};
use memcourt_core::{CardId, Read, Tier};

/// A card that search found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Found {
    pub card: CardId,
    /// What it is ranked by.
    pub score: f32,
    /// How well the card itself fits, from 0 to 1, without help from its neighbours or its date.
    pub fit: f32,
    /// The share of the question's words that the card holds.
    pub coverage: f32,
    /// How near it is in meaning, if it has a vector.
    pub similarity: Option<f32>,
    /// Its date lies in the period that the question names.
    pub is_dated: bool,
    /// The fit that it could have reached by chance.
    pub chance: f32,
}

/// The best matches in any state, best first.
pub fn recall(
    index: &dyn Index,
    meaning: Option<&Meaning>,
    question: &str,
    period: Option<Period>,
    tiers: &[Tier],
    limit: usize,
) -> Read<Vec<Found>> {
    let corpus = index.corpus(tiers)?;
    if corpus.cards == 0 {
        return Ok(Vec::new());
    }
    let pool = limit.max(POOL);
    let nearest = meaning.map(|meaning| meaning.nearest(index, tiers, pool, &|_| true)).transpose()?;
    let nearest = Vec::from_iter(nearest.into_iter().flatten().map(|(doc, _)| doc));
    let similarity = |doc| meaning.map_or(Ok(None), |meaning| meaning.similarity(index, doc));
    let mut hits = lexical::search(index, &query_terms(question), tiers, pool, &nearest)?;
    for hit in &mut hits {
        if let Some(similarity) = similarity(hit.doc)? {
            let is_part = index.placement(hit.doc)?.is_some_and(|place| place.source.is_some());
            let weight = if is_part { MEANING_WEIGHT_OF_A_PART } else { MEANING_WEIGHT };
            hit.score += weight * (similarity.max(0.0) - hit.score);
        }
    }
    let matches = in_context(index, &hits, tiers, period, corpus.chance())?.into_iter().take(limit);
    matches.map(|(doc, found)| Ok(Found { similarity: similarity(doc)?, ..found })).collect()
}

/// Lets each hit lift the cards around it in its source, and favours cards of the asked period.
fn in_context(
    index: &dyn Index,
    hits: &[Hit],
    tiers: &[Tier],
    period: Option<Period>,
    chance: f32,
) -> Read<Vec<(Doc, Found)>> {
    struct Placed {
        hit: Hit,
        place: Placement,
        best_neighbour: f32,
    }
    let mut found: BTreeMap<Doc, Placed> = BTreeMap::new();
    for hit in hits {
        found.extend(
            index
                .placement(hit.doc)?
                .map(|place| (hit.doc, Placed { hit: *hit, place, best_neighbour: 0.0 })),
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
                let place = index.placement(doc)?.filter(|place| {
                    place.source == Some(source) && place.tier.is_some_and(|tier| tiers.contains(&tier))
                });
                found.extend(place.map(|place| {
                    (doc, Placed { hit: Hit { doc, score: 0.0, coverage: 0.0 }, place, best_neighbour: 0.0 })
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
    let mut matches: Vec<(Doc, Found)> = (found.values().rev())
        .map(|Placed { hit, place, best_neighbour }| {
            let source = place.source.and_then(|source| best_in_source.get(&source)).unwrap_or(&hit.score);
            let score = (hit.score + NEIGHBOUR_WEIGHT * best_neighbour + SOURCE_WEIGHT * source)
                / (1.0 + SOURCE_WEIGHT);
            let is_dated = period.zip(place.date).is_some_and(|(period, date)| period.is_told_on(date));
            let found = Found {
                card: place.id,
                score: if is_dated { score * DATE_FACTOR } else { score },
                fit: hit.score,
                coverage: hit.coverage,
                similarity: None,
                is_dated,
                chance,
            };
            (hit.doc, found)
        })
        .collect();
    matches.sort_by(|(_, a), (_, b)| b.score.total_cmp(&a.score));
    Ok(matches)
}
