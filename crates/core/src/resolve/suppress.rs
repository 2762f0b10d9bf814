//! Stage 5: sets aside all that is not current, each with its reason and its replacement.

use super::candidates::Disposition;
use super::{Candidates, Retriever, StageName};
use crate::{Card, CardId, CardView, LinkType, Read, State, Tier, text};

const REASON_BYTES: usize = 300;

pub(super) fn suppress(candidates: &mut Candidates, retriever: &dyn Retriever) -> Read<()> {
    let in_play: Vec<(Card, Option<CardView>)> =
        candidates.in_play().map(|entry| (entry.card.clone(), entry.view.clone())).collect();
    for (card, view) in in_play {
        match view.filter(|_| card.state != State::Current) {
            None => candidates.keep(StageName::Suppress, card.id, "current"),
            // A tombstone has nothing to show, and a request that was settled is no longer an idea in play.
            Some(_)
                if card.state == State::Forgotten
                    || (card.body.motion.is_some() && !card.state.is_pending()) =>
            {
                candidates.set_aside(StageName::Suppress, card.id, Disposition::Dropped);
            }
            Some(view) => {
                let reason = reason_for(&card, &view, candidates, retriever)?;
                candidates.set_aside(StageName::Suppress, card.id, Disposition::Suppressed(reason));
            }
        }
    }
    Ok(())
}

fn reason_for(
    card: &Card,
    view: &CardView,
    candidates: &Candidates,
    retriever: &dyn Retriever,
) -> Read<String> {
    let mut why = view.state_reason.clone();
    let standing = candidates.in_play().map(|entry| &entry.card).filter(|other| {
        other.state == State::Current && Tier::of(other) <= Tier::of(card) && stands_instead(other, card)
    });
    let instead = view
        .superseded_by
        .first()
        .copied()
        .or(standing.max_by_key(|other| other.rank()).map(|other| other.id));
    let with = |phrase: &str, id: Option<CardId>| id.map(|id| format!("{phrase}{id}")).unwrap_or_default();
    let what = match card.state {
        State::Superseded => {
            if let Some(successor) =
                instead.filter(|_| why.is_none()).map(|id| retriever.card(id)).transpose()?.flatten()
            {
                // A long record's rationale is about the record as a whole, not about this change.
                why = successor.body.rationale.clone().filter(|_| !successor.body.is_record());
            }
            format!("superseded{}", with(" by ", instead))
        }
        State::Rejected => {
            why = why.or_else(|| view.rationale.clone());
            format!("rejected{}", with(" in favour of ", instead))
        }
        State::Proposed if let Some(awaited) = retriever.awaited(card)? => {
            return Ok(format!("{awaited}{}", with("; it would change ", instead)));
        }
        State::Proposed => {
            let by = if view.unconfirmed { " by an agent" } else { "" };
            format!("only proposed{by}, and not adopted{}", with("; it contests ", instead))
        }
        State::Reconsidering => format!("reopened, and not adopted{}", with("; it contests ", instead)),
        state => state.to_string(),
    };
    Ok(match why {
        Some(why) => format!("{what}: {}", text::excerpt(&why, REASON_BYTES)),
        None => what,
    })
}

fn stands_instead(current: &Card, other: &Card) -> bool {
    let same_topic = current.body.topic.is_some() && current.body.topic_key() == other.body.topic_key();
    let contested = [LinkType::AlternativeTo, LinkType::ConflictsWith, LinkType::Supersedes];
    (same_topic && current.kind.competes() && other.kind.competes())
        || contested.iter().any(|kind| current.is_linked_with(other, *kind))
}
