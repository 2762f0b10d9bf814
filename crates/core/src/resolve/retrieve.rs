//! Stage 2: finds the cards, in any state, that the question could be about.

use super::docket::{Claim, Fate, Role};
use super::{Docket, Library, Match, StageName};
use crate::statement::near_miss;
use crate::{Card, Lookup, Read, State, Tier};

const MATCHES: usize = 12;
/// A match this close to the best could be the answer.
const CANDIDATE_SHARE: f32 = 0.8;
/// A match this close to the best is worth showing.
const SHOWN_SHARE: f32 = 0.6;
/// How many of the best matches are shown even when none convinces.
const NEAREST: usize = 2;

pub(super) fn retrieve(docket: &mut Docket, question: &str, library: &dyn Library) -> Read<()> {
    if retrieve_by_name(docket, question, library)? {
        return Ok(());
    }
    for tier in Tier::ALL {
        let matches = library.retrieve(question, tier, MATCHES)?;
        docket.scores.extend(matches.iter().map(|found| (found.card, found.score)));
        let best = matches.first().map_or(0.0, |found| found.score);
        let is_convinced =
            matches.iter().any(|found| found.fit >= found.chance.record.min(found.chance.statement));
        for (place, found) in matches.iter().enumerate() {
            if found.score < best * SHOWN_SHARE || (!is_convinced && place >= NEAREST) {
                docket.drop(StageName::Retrieve, found.card, format!("score {:.2} is too low", found.score));
            } else if let Some(card) = library.card(found.card)? {
                place_match(
                    docket,
                    question,
                    card,
                    found,
                    Claim { tier, score: found.score, coverage: found.coverage },
                    best,
                );
            }
        }
    }
    Ok(())
}

fn place_match(docket: &mut Docket, question: &str, card: Card, found: &Match, claim: Claim, best: f32) {
    let id = card.id;
    let shortfall = if let Some(word) = is_about_something_else(question, &card) {
        Some(format!("says nothing about “{word}”"))
    } else if found.fit < if card.body.is_record() { found.chance.record } else { found.chance.statement } {
        Some("matches too little of the question".to_owned())
    } else if found.score < best * CANDIDATE_SHARE && card.state == State::Current {
        Some("another card fits the question better".to_owned())
    } else {
        None
    };
    if let Some(reason) = shortfall {
        let fate = match card.state {
            State::Current => Fate::Related(reason),
            // What replaced it is the nearer card to show.
            State::Superseded | State::Forgotten => Fate::Dropped,
            state => Fate::Related(format!("{state}, and {reason}")),
        };
        docket.admit(card, Role::Related, claim);
        docket.set_aside(StageName::Retrieve, id, fate);
    } else {
        let role = if found.score < best * CANDIDATE_SHARE { Role::Context } else { Role::Candidate };
        docket.admit(card, role, claim);
        docket.keep(StageName::Retrieve, id, format!("score {:.2}", found.score));
    }
}

fn is_about_something_else(question: &str, card: &Card) -> Option<String> {
    let body = &card.body;
    if body.is_record() || body.handoff.is_some() {
        return None;
    }
    let fields = body.fields.iter().map(|(name, value)| format!("{name} {value}"));
    let names = body.topic.iter().chain(&body.title).cloned();
    let parts: Vec<String> = names.chain(fields).chain([body.text.replace('\n', " ")]).collect();
    near_miss(question, &parts.join("\n"))
}

/// A question that is exactly a card's ID or a person's topic needs no search.
fn retrieve_by_name(docket: &mut Docket, question: &str, library: &dyn Library) -> Read<bool> {
    let name = question.trim();
    let mut named: Vec<Card> =
        name.parse().ok().map(|id| library.card(id)).transpose()?.flatten().into_iter().collect();
    for states in [&[State::Current], State::ALL] {
        if named.is_empty() {
            named = library.load(&Lookup::topic(name), states, 1)?;
            // An agent must not capture a question by naming a topic after it.
            named.retain(|card| Tier::of(card) == Tier::Confirmed);
        }
    }
    let Some(card) = named.pop() else { return Ok(false) };
    docket.scores.insert(card.id, 1.0);
    docket.keep(StageName::Retrieve, card.id, "named by the question");
    let claim = Claim { tier: Tier::of(&card), score: 1.0, coverage: 1.0 };
    Ok(docket.admit(card, Role::Candidate, claim))
}
