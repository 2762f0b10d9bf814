//! Stage 2: finds the cards, in any state, that the question could be about.

use super::candidates::{Bearing, Disposition, Role};
use super::{Candidates, Fit, Match, Retriever, StageName};
use crate::{Card, Kind, Lookup, Read, State, Tier, rivalry};

pub(super) fn retrieve(candidates: &mut Candidates, question: &str, retriever: &dyn Retriever) -> Read<()> {
    if retrieve_by_name(candidates, question, retriever)? {
        return Ok(());
    }
    for tier in Tier::ALL {
        let matches = retriever.retrieve(question, tier)?;
        candidates.scores.extend(matches.iter().map(|found| (found.card, found.score)));
        for found in matches {
            place_match(candidates, found, tier, retriever)?;
        }
    }
    Ok(())
}

fn place_match(candidates: &mut Candidates, found: Match, tier: Tier, retriever: &dyn Retriever) -> Read<()> {
    let (card, claim) =
        (retriever.require(found.card)?, Bearing { tier, score: found.score, coverage: found.coverage });
    let (id, is_current) = (card.id, card.state == State::Current);
    candidates.passages.extend(found.passage.map(|passage| (id, passage)));
    // Cards that a date or a number names may be about anything.
    candidates
        .answering
        .extend((matches!(found.fit, Fit::Good | Fit::Lesser) && !found.is_named).then_some(id));
    let role = match found.fit {
        Fit::Good => Role::Candidate,
        Fit::Lesser if !is_current => Role::Context,
        // A principle governs more questions than it answers.
        Fit::Doubtful if is_current && card.kind == Kind::Principle => Role::Governing,
        _ => Role::Related,
    };
    if role != Role::Related {
        candidates.admit(card, role, claim);
        candidates.keep(StageName::Retrieve, id, format!("score {:.2}", found.score));
        return Ok(());
    }
    // What replaced a card is the nearer one to show.
    let shown = match card.state {
        State::Superseded => rivalry::final_successors(retriever, id)?
            .into_iter()
            .map(|id| retriever.require(id))
            .collect::<Read<_>>()?,
        _ => vec![card],
    };
    for card in shown {
        let (id, state) = (card.id, card.state);
        let reason = if found.fit == Fit::Lesser {
            "another card fits the question better"
        } else {
            "may be about something else"
        };
        let reason =
            if state == State::Current { reason.to_owned() } else { format!("{state}, and {reason}") };
        if candidates.admit(card, Role::Related, claim) {
            candidates.set_aside(
                StageName::Retrieve,
                id,
                if found.fit == Fit::Poor {
                    Disposition::Distant(reason)
                } else {
                    Disposition::Related(reason)
                },
            );
        }
    }
    Ok(())
}

/// A question that is exactly a card's ID or a person's topic needs no search.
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
