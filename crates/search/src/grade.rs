//! Says which of the matches for a question could be its answer.

use memcourt_core::resolve::{Fit, Match};
use memcourt_core::{Card, Cards, Lookup, Read};

use crate::Found;
use crate::constants::{CANDIDATE_SHARE, NEAREST, SHOWN_SHARE};
use crate::statement::near_miss;
use crate::terms::{QueryTerm, query_terms};

/// Index terms that ask about a record, whatever its subject.
const ABOUT_A_RECORD: [&str; 8] =
    ["status", "state", "replac", "supersed", "reject", "accept", "appli", "hold"];

/// `matches` are of one tier, best first.
pub fn grade(question: &str, matches: &[Found], cards: &dyn Cards) -> Read<Vec<Match>> {
    let best = matches.first().map_or(0.0, |found| found.score);
    let is_convinced =
        matches.iter().any(|found| found.fit >= found.chance.record.min(found.chance.statement));
    let graded = matches.iter().enumerate().map(|(place, found)| {
        let is_shown = found.score >= best * SHOWN_SHARE && (is_convinced || place < NEAREST);
        let card = is_shown.then(|| cards.card(found.card)).transpose()?.flatten();
        let fit = card.map_or(Fit::Poor, |card| fit(question, &card, found, best));
        Ok(Match { card: found.card, score: found.score, coverage: found.coverage, fit })
    });
    graded.collect()
}

fn fit(question: &str, card: &Card, found: &Found, best: f32) -> Fit {
    let chance = if card.body.is_record() { found.chance.record } else { found.chance.statement };
    match is_about_something_else(question, card) {
        Some(word) => Fit::Doubtful(format!("says nothing about “{word}”")),
        None if found.fit < chance => Fit::Doubtful("matches too little of the question".into()),
        None if found.score < best * CANDIDATE_SHARE => Fit::Lesser,
        None => Fit::Good,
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

/// The record in "What does ADR 18 say?", if the question names no subject beside it.
pub fn record_asked_about(question: &str) -> Option<Lookup> {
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
