//! What `forget` leaves: a tombstone with no words in it.

use std::collections::HashSet;
use std::sync::Arc;

use super::plan::{Plan, card_from};
use super::{Court, Halt};
use crate::ledger::Act;
use crate::lookup::NO_LIMIT;
use crate::{Card, CardId, Digest, Draft, LinkType, Lookup, Nonce, State, text};

/// Recognises an imported card's key or wording without holding it.
pub fn fingerprint(ledger: &Nonce, key_or_wording: &str) -> Digest {
    Digest::of(&[&ledger.0, key_or_wording.as_bytes()])
}

/// An ID with no card stands for a refused request, whose record is erased in the same way.
pub(super) fn plan(id: CardId, court: &Court) -> Result<Plan, Halt> {
    let before = court.cards.card(id)?;
    let mut after = before.clone().unwrap_or_else(|| card_from(&Draft::default(), id, court.actor));
    erase(&mut after, court);
    let mut plan =
        Plan { act: Act::Forget, acting: court.actor.authority(), before, after, others: Vec::new() };
    // Requests to change the card hold drafts of its words.
    for other in court.cards.load(&Lookup::LinksTo(LinkType::ConflictsWith, id), State::ALL, NO_LIMIT)? {
        if other.body.motion.is_some() {
            plan.edit(other, |motion| erase(motion, court));
        }
    }
    Ok(plan)
}

fn erase(card: &mut Card, court: &Court) {
    if card.body.imported.is_some() {
        let known_by = card.body.key.clone().into_iter().chain([card.body.wording()]);
        card.fingerprints = known_by.map(|words| fingerprint(&court.ledger, &words)).collect();
    }
    (card.state, card.body) = (State::Forgotten, Arc::default());
}

/// The reason for forgetting a card, less what it quotes from it: runs of three words, words with
/// digits and very long words.
pub(super) fn without_quotes(reason: &str, card: &Card) -> String {
    let bare = |word: &str| text::fold(word.trim_matches(|c: char| !c.is_alphanumeric()));
    let body = &card.body;
    let values: Vec<String> = body.fields.values().map(ToString::to_string).collect();
    let written = [&body.text].into_iter().chain(&body.title).chain(&body.rationale).chain(&values);
    let theirs: Vec<String> = written.flat_map(|words| words.split_whitespace()).map(bare).collect();
    let run = theirs.len().clamp(1, 3);
    let runs: HashSet<&[String]> = theirs.windows(run).collect();
    let singles: HashSet<&String> = theirs.iter().collect();

    let mut words: Vec<&str> = reason.split_whitespace().collect();
    let ours: Vec<String> = words.iter().copied().map(bare).collect();
    for (at, word) in ours.iter().enumerate() {
        if singles.contains(word) && (word.len() >= 12 || word.contains(|c: char| c.is_ascii_digit())) {
            words[at] = "…";
        }
        if ours.get(at..at + run).is_some_and(|ours| runs.contains(ours)) {
            words[at..at + run].fill("…");
        }
    }
    words.dedup_by(|a, b| *a == "…" && *b == "…");
    words.join(" ")
}
