//! Part of stage 3: finds what may have replaced an answer in other words, with no link to say so.

use super::candidates::{Bearing, Disposition, Role};
use super::{Candidates, Likelihood, Retriever, StageName};
use crate::{Card, CardId, Read, State, Tier};

/// How many of the question's other matches are compared with an answer.
const OTHER_MATCHES: usize = 2;
/// The likeliest come first, and more than these are mostly noise.
const MOST_LATER: usize = 2;

/// Notes the cards that may contest `card`, and gives those that probably do.
pub(super) fn probable_rivals(
    candidates: &mut Candidates,
    card: &Card,
    claim: Bearing,
    retriever: &dyn Retriever,
) -> Read<Vec<Card>> {
    let is_rival_match = |entry: &&super::candidates::Candidate| {
        let is_shown = entry.role == Role::Candidate || matches!(entry.fate, Disposition::Related(_));
        is_shown && entry.card.id != card.id && entry.card.state == State::Current
    };
    let also: Vec<CardId> = candidates
        .entries
        .iter()
        .filter(is_rival_match)
        .map(|entry| entry.card.id)
        .take(OTHER_MATCHES)
        .collect();
    let mut rivals = Vec::new();
    for (other, likelihood) in retriever.similar(card, &also)? {
        let answers_too = candidates.answering.contains(&other.id);
        let is_a_persons = Tier::of(&other) < Tier::of(card);
        // A project's card prevails over a global one, whichever came first.
        let is_newer = other.recency() > card.recency() && (card.is_global || !other.is_global);
        if likelihood == Likelihood::Likely || (likelihood == Likelihood::Plausible && answers_too) {
            candidates.suspected.push([card.id, other.id]);
            rivals.push(other);
        } else if (likelihood >= Likelihood::Possible || answers_too)
            && (is_a_persons || (is_newer && !other.was_read_with(card)))
        {
            let id = other.id;
            if is_newer
                && !is_a_persons
                && candidates.later.get(&card.id).is_some_and(|later| later.len() == MOST_LATER)
            {
                continue;
            }
            let reason = match is_newer {
                true => {
                    candidates.later.entry(card.id).or_default().push(id);
                    format!("newer than {}, and may have replaced it", card.id)
                }
                false => format!("a person's card, which {} may contest", card.id),
            };
            if candidates.get(id).is_none_or(|known| known.role == Role::Related) {
                candidates.admit(other, Role::Related, claim);
                candidates.set_aside(StageName::Expand, id, Disposition::Related(reason));
            }
        }
    }
    Ok(rivals)
}
