//! Stage 2: finds the cards, in any state, that the question could be about.

use super::candidates::{Bearing, Disposition, Role};
use super::{Candidates, Fit, Match, Retriever, StageName};
use crate::{Card, Lookup, Read, State, Tier};

const MOST_WITH_ONE_NUMBER: usize = 12;

pub(super) fn retrieve(candidates: &mut Candidates, question: &str, retriever: &dyn Retriever) -> Read<()> {
    if retrieve_by_name(candidates, question, retriever)? {
        return Ok(());
    }
    for tier in Tier::ALL {
        let matches = retriever.retrieve(question, tier)?;
        candidates.scores.extend(matches.iter().map(|found| (found.card, found.score)));
        for found in matches {
            if found.fit == Fit::Poor {
                candidates.drop(
                    StageName::Retrieve,
                    found.card,
                    format!("score {:.2} is too low", found.score),
                );
            } else if let Some(card) = retriever.card(found.card)? {
                place_match(candidates, card, found, tier);
            }
        }
    }
    Ok(())
}

fn place_match(candidates: &mut Candidates, card: Card, found: Match, tier: Tier) {
    let (id, claim) = (card.id, Bearing { tier, score: found.score, coverage: found.coverage });
    let reason = match found.fit {
        Fit::Doubtful(reason) => reason,
        Fit::Lesser if card.state == State::Current => "another card fits the question better".into(),
        fit => {
            candidates.admit(card, if fit == Fit::Good { Role::Candidate } else { Role::Context }, claim);
            return candidates.keep(StageName::Retrieve, id, format!("score {:.2}", found.score));
        }
    };
    let fate = match card.state {
        State::Current => Disposition::Related(reason),
        // What replaced it is the nearer card to show.
        State::Superseded | State::Forgotten => Disposition::Dropped,
        state => Disposition::Related(format!("{state}, and {reason}")),
    };
    candidates.admit(card, Role::Related, claim);
    candidates.set_aside(StageName::Retrieve, id, fate);
}

/// A question that is exactly a card's ID, a person's topic or a record's number needs no search.
fn retrieve_by_name(candidates: &mut Candidates, question: &str, retriever: &dyn Retriever) -> Read<bool> {
    let name = question.trim();
    let mut named: Vec<Card> =
        name.parse().ok().map(|id| retriever.card(id)).transpose()?.flatten().into_iter().collect();
    for states in [&[State::Current], State::ALL] {
        if named.is_empty() {
            named = retriever.load(&Lookup::topic(name), states, 1)?;
            // An agent must not capture a question by naming a topic after it.
            named.retain(|card| Tier::of(card) == Tier::Confirmed);
        }
    }
    if named.is_empty()
        && let Some(number) = retriever.record_asked_about(name)
    {
        // Several folders may each have a record of that number.
        named = retriever.load(&number, State::ALL, MOST_WITH_ONE_NUMBER)?;
        named.retain(|card| Tier::of(card) == Tier::Confirmed);
    }
    for card in &named {
        candidates.scores.insert(card.id, 1.0);
        candidates.keep(StageName::Retrieve, card.id, "named by the question");
        candidates.admit(
            card.clone(),
            Role::Candidate,
            Bearing { tier: Tier::of(card), score: 1.0, coverage: 1.0 },
        );
    }
    Ok(!named.is_empty())
}
