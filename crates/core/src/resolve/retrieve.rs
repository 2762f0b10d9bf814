//! Stage 2: finds the cards, in any state, that the question could be about.

use super::candidates::{Claim, Fate, Role};
use super::{Candidates, Match, Retriever, StageName};
use crate::statement::near_miss;
use crate::text::{QueryTerm, query_terms};
use crate::{Card, Lookup, Read, State, Tier};

const MATCHES: usize = 12;
/// A match this close to the best could be the answer.
const CANDIDATE_SHARE: f32 = 0.8;
/// A match this close to the best is worth showing.
const SHOWN_SHARE: f32 = 0.6;
/// How many of the best matches are shown even when none convinces.
const NEAREST: usize = 2;
/// Index terms that ask about a record, whatever its subject.
const ABOUT_A_RECORD: [&str; 8] =
    ["status", "state", "replac", "supersed", "reject", "accept", "appli", "hold"];

pub(super) fn retrieve(candidates: &mut Candidates, question: &str, retriever: &dyn Retriever) -> Read<()> {
    if retrieve_by_name(candidates, question, retriever)? {
        return Ok(());
    }
    for tier in Tier::ALL {
        let matches = retriever.retrieve(question, tier, MATCHES)?;
        candidates.scores.extend(matches.iter().map(|found| (found.card, found.score)));
        let best = matches.first().map_or(0.0, |found| found.score);
        let is_convinced =
            matches.iter().any(|found| found.fit >= found.chance.record.min(found.chance.statement));
        for (place, found) in matches.iter().enumerate() {
            if found.score < best * SHOWN_SHARE || (!is_convinced && place >= NEAREST) {
                candidates.drop(
                    StageName::Retrieve,
                    found.card,
                    format!("score {:.2} is too low", found.score),
                );
            } else if let Some(card) = retriever.card(found.card)? {
                place_match(
                    candidates,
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

fn place_match(
    candidates: &mut Candidates,
    question: &str,
    card: Card,
    found: &Match,
    claim: Claim,
    best: f32,
) {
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
        candidates.admit(card, Role::Related, claim);
        candidates.set_aside(StageName::Retrieve, id, fate);
    } else {
        let role = if found.score < best * CANDIDATE_SHARE { Role::Context } else { Role::Candidate };
        candidates.admit(card, role, claim);
        candidates.keep(StageName::Retrieve, id, format!("score {:.2}", found.score));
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
        && let Some(number) = asked_number(name)
    {
        // Several folders may each have a record of that number.
        named = retriever.load(&number, State::ALL, MATCHES)?;
        named.retain(|card| Tier::of(card) == Tier::Confirmed);
    }
    for card in &named {
        candidates.scores.insert(card.id, 1.0);
        candidates.keep(StageName::Retrieve, card.id, "named by the question");
        candidates.admit(
            card.clone(),
            Role::Candidate,
            Claim { tier: Tier::of(card), score: 1.0, coverage: 1.0 },
        );
    }
    Ok(!named.is_empty())
}

/// The record in "What does ADR 18 say?", if the question names no subject beside it.
fn asked_number(question: &str) -> Option<Lookup> {
    let words: Vec<&str> =
        question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (at, number) =
        words.windows(2).enumerate().find_map(|(at, pair)| Some((at, Lookup::numbered(&pair.join(" "))?)))?;
    // "Say" keeps a rest of stop words alone from being read as a subject.
    let rest = [&words[..at], &words[at + 2..], &["say"]].concat().join(" ");
    let is_about_the_record =
        |asked: &QueryTerm| asked.weight < 1.0 || ABOUT_A_RECORD.contains(&asked.term.as_str());
    query_terms(&rest).iter().all(is_about_the_record).then_some(number)
}
