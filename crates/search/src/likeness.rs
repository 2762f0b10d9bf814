//! Whether one card may have replaced another. This only ever flags a pair: a person settles it.

use memcourt_core::resolve::Likelihood;
use memcourt_core::{Card, LinkType, Read, Tier};

use crate::constants::*;
use crate::{Found, Models};

/// What the cross-encoder made of two cards. Each is the logarithm of the odds.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Comparison {
    pub same_slot: f32,
    pub same_value: f32,
}

impl Comparison {
    pub const LEAST_LIKELY_SLOT: f32 = SLOT_IS_LIKELY;
    pub const LEAST_PLAUSIBLE_SLOT: f32 = SLOT_IS_PLAUSIBLE;
    pub const LEAST_POSSIBLE_SLOT: f32 = SLOT_IS_POSSIBLE;

    /// One for each of `others`, or none at all if the models cannot judge.
    pub fn of(card: &Card, others: &[&Card], models: &Models) -> Read<Vec<Self>> {
        let texts: Vec<[String; 2]> = others
            .iter()
            .map(|other| {
                let mut pair = [card, other];
                pair.sort_by_key(|side| side.recency());
                pair.map(|side| side.body.headline())
            })
            .collect();
        let judged = models
            .judge(&Vec::from_iter(texts.iter().map(|[older, newer]| (older.as_str(), newer.as_str()))))?;
        Ok(judged
            .iter()
            .map(|judged| Self { same_slot: judged.same_slot, same_value: judged.same_value })
            .collect())
    }

    pub fn likelihood(self, a: &Card, b: &Card) -> Likelihood {
        let likelihood = match self.same_slot {
            // A person's card goes before an agent's on the same subject, whatever the model makes of their values.
            SLOT_IS_PLAUSIBLE.. if self.same_value >= VALUE_IS_SAME && Tier::of(a) == Tier::of(b) => {
                Likelihood::Possible
            }
            SLOT_IS_LIKELY.. => Likelihood::Likely,
            SLOT_IS_PLAUSIBLE.. => Likelihood::Plausible,
            SLOT_IS_POSSIBLE.. => Likelihood::Possible,
            _ => Likelihood::Unlikely,
        };
        // A card that is known to replace a third one has been accounted for.
        let newer = if a.recency() > b.recency() { a } else { b };
        let is_accounted_for =
            Tier::of(a) == Tier::of(b) && newer.linked(LinkType::Supersedes).next().is_some();
        let likelihood = match likelihood {
            Likelihood::Plausible if is_accounted_for => Likelihood::Possible,
            Likelihood::Possible if is_accounted_for => Likelihood::Unlikely,
            other => other,
        };
        // The model reads only the start of a record, and was tuned on short statements.
        if a.body.is_record() || b.body.is_record() {
            likelihood.min(Likelihood::Possible)
        } else {
            likelihood
        }
    }
}

/// Without a model: `found` is how `other` matches the words of `card`.
pub fn likelihood_by_words(card: &Card, other: &Card, found: &Found) -> Likelihood {
    let least =
        if Tier::of(card) > Tier::of(other) { SHARED_WITH_A_PERSONS_CARD } else { SHARED_WITH_A_LATER_CARD };
    let is_possible = found.coverage >= least && (!other.body.is_record() || found.fit >= found.chance);
    if is_possible { Likelihood::Possible } else { Likelihood::Unlikely }
}
