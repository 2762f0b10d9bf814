//! What `forget` leaves: a tombstone with no words in it.

use std::collections::HashSet;
use std::sync::Arc;

use super::plan::{Plan, card_from, was_in_force};
use super::{Court, Halt};
use crate::ledger::Act;
use crate::lookup::NO_LIMIT;
use crate::{Body, Card, CardId, Digest, Draft, LinkType, Lookup, Nonce, State, text};

/// Recognises an imported card's key or wording without holding it.
pub fn fingerprint(ledger: &Nonce, key_or_wording: &str) -> Digest {
    Digest::of(&[&ledger.0, key_or_wording.as_bytes()])
}

/// By which a later import recognises the source of `body`. What was not imported leaves none.
pub fn fingerprints(ledger: &Nonce, body: &Body) -> Vec<Digest> {
    if body.imported.is_none() {
        return Vec::new();
    }
    body.key.iter().chain([&body.wording()]).map(|words| fingerprint(ledger, words)).collect()
}

/// An ID with no card stands for a refused request, whose record is erased in the same way.
pub(super) fn plan(id: CardId, court: &Court) -> Result<Plan, Halt> {
    let before = court.cards.card(id)?;
    let mut after = before.clone().unwrap_or_else(|| card_from(&Draft::default(), id, court.actor));
    entomb(&mut after, &court.ledger);
    let mut plan =
        Plan { act: Act::Forget, acting: court.actor.authority(), before, after, others: Vec::new() };
    // Requests to change the card hold drafts of its words.
    for other in court.cards.load(&Lookup::LinksTo(LinkType::ConflictsWith, id), State::ALL, NO_LIMIT)? {
        if other.body.motion.is_some() {
            plan.edit(other, |motion| entomb(motion, &court.ledger));
        }
    }
    Ok(plan)
}

/// Makes the card a tombstone.
pub fn entomb(card: &mut Card, ledger: &Nonce) {
    card.fingerprints.extend(fingerprints(ledger, &card.body));
    if card.state != State::Forgotten && !was_in_force(card.state) {
        // A tombstone does not say that it was only proposed, so it would pass for a successor.
        card.links.retain(|link| link.kind != LinkType::Supersedes || card.state == State::Reconsidering);
    }
    (card.state, card.body) = (State::Forgotten, Arc::default());
}

/// The reason for forgetting a card, less what it quotes from it: runs of three words, and single
/// words that could identify something.
pub(super) fn without_quotes(reason: &str, card: &Card) -> String {
    let bare = |word: &str| text::fold(word.trim_matches(|c: char| !c.is_alphanumeric()));
    let body = &card.body;
    let values: Vec<String> = body.fields.values().map(ToString::to_string).collect();
    let labels = [&body.title, &body.topic, &body.rationale, &body.source, &body.key];
    let written: Vec<&String> =
        [&body.text].into_iter().chain(labels.into_iter().flatten()).chain(&values).collect();
    let theirs: Vec<String> = written.iter().flat_map(|words| words.split_whitespace()).map(bare).collect();
    let run = theirs.len().clamp(1, 3);
    let runs: HashSet<&[String]> = theirs.windows(run).collect();
    let terms: HashSet<String> = written.iter().flat_map(|words| text::terms(words)).collect();
    let names: HashSet<String> = (written.iter().flat_map(|words| words.split_whitespace().skip(1)))
        .filter(|word| word.contains(char::is_uppercase))
        .map(bare)
        .collect();

    let mut words: Vec<&str> = reason.split_whitespace().collect();
    let ours: Vec<String> = words.iter().copied().map(bare).collect();
    for (at, (word, typed)) in ours.iter().zip(reason.split_whitespace()).enumerate() {
        let is_name =
            word.len() > 3 && (names.contains(word) || (at > 0 && typed.contains(char::is_uppercase)));
        let is_unusual = word.len() >= 10 || word.contains(|c: char| !c.is_ascii_alphabetic());
        if (is_name || is_unusual) && text::terms(typed).iter().any(|term| terms.contains(term)) {
            words[at] = "…";
        }
        if ours.get(at..at + run).is_some_and(|ours| runs.contains(ours)) {
            words[at..at + run].fill("…");
        }
    }
    words.dedup_by(|a, b| *a == "…" && *b == "…");
    words.join(" ")
}
