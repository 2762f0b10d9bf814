//! Recalled text that is saved again, or summarised, adds no card.

use super::protect::Objection;
use crate::{Card, Language, State, text};

/// The tag around text that is given to an agent. Finding it in a write gives the write away.
pub const RECALL_FRAME: &str = "memcourt-recall";

/// A text of more sentences is a document in its own right.
const MOST_SENTENCES: usize = 40;

/// The objection to `card` if it holds the tag, which no wording of its own would.
pub(super) fn framed(card: &Card) -> Option<Objection> {
    let is_framed =
        ["<", "</"].iter().any(|start| card.body.text.contains(&format!("{start}{RECALL_FRAME}")));
    let reason =
        "This is recalled text, which is on record already. Say only what is new, in your own words.";
    is_framed.then(|| Objection::new("recalled_text", reason, Vec::new()))
}

/// The objection to `card` if it says nothing that `near` does not.
pub(super) fn find(card: &Card, near: &[Card], language: &dyn Language) -> Option<Objection> {
    let words = &card.body.text;
    let sentences: Vec<&str> = text::sentences(words).take(MOST_SENTENCES + 1).collect();
    if sentences.is_empty() || sentences.len() > MOST_SENTENCES {
        return None;
    }
    let originals: Vec<&Card> = near.iter().filter(|other| could_be_original(card, other)).collect();
    let original_of = |words: &str| {
        originals
            .iter()
            .copied()
            .find(|other| language.restates(words, &said_by(other, &sentences, language)))
    };
    let mut sources: Vec<&Card> = match original_of(words) {
        Some(whole) => vec![whole],
        // Each sentence needs one source: words pooled from two cards can make a new claim.
        None => sentences.iter().copied().map(original_of).collect::<Option<_>>()?,
    };
    sources.dedup_by_key(|source| source.id);
    let reason = format!("This repeats card {}, so nothing was added.", sources.first()?.id);
    Some(Objection::new("recalled_text", reason, sources.into_iter().cloned().collect()))
}

fn could_be_original(card: &Card, other: &Card) -> bool {
    let (new, old) = (&card.body, &other.body);
    let same_question = new.topic.is_none()
        || old.topic.is_none()
        || new.topic_key() == old.topic_key()
        || other.authority > card.authority;
    // Notes only report, so a decision that is proposed from them is worth a card.
    let is_lifted_from_notes = other.kind == crate::Kind::Note
        && old.is_from_a_record()
        && card.kind != other.kind
        && card.state.is_pending();
    // A handoff is soon replaced, so a fact that is lifted out of one is worth a card.
    (other.state == State::Current || other.state.is_pending())
        && other.kind != crate::Kind::Handoff
        && !is_lifted_from_notes
        && same_question
        && !new.forbids_more_than(old)
        && !text::differs_in_case(&new.text, &old.text)
        && new.fields.iter().all(|(name, value)| old.fields.get(name) == Some(value))
}

/// All of a card that an answer shows. An imported record's reason often tells how things were before, so it is a repeat
/// only beside the decision itself: alone, it would be a reversal.
fn said_by(card: &Card, sentences: &[&str], language: &dyn Language) -> String {
    let headline = card.body.headline();
    let is_beside_decision = || sentences.iter().any(|sentence| language.restates(sentence, &headline));
    match card.body.rationale.as_deref().filter(|_| !card.body.is_record() || is_beside_decision()) {
        Some(rationale) => format!("{headline}\n{}", text::excerpt(rationale, 1_000)),
        None => headline,
    }
}
