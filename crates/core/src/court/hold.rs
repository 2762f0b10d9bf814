//! Turns a request that may not take effect into a proposal that waits for a person.

use std::collections::BTreeSet;

use super::plan::{Plan, card_from};
use super::protect::Objection;
use super::{Court, Decision};
use crate::{Action, Card, CardId, Draft, LinkType, Lookup, Proposal, Read, State, Verdict, limits, rivalry};

const PENDING: [State; 2] = [State::Proposed, State::Reconsidering];

pub(super) fn hold(
    plan: Plan,
    objection: Objection,
    proposal: &Proposal,
    new_id: CardId,
    court: &Court,
) -> Read<Decision> {
    let stands: Vec<CardId> = objection.stands.iter().map(|card| card.id).collect();
    let (acting, is_new) = (plan.acting, plan.before.is_none());
    let wants_to_stand = plan.after.state == State::Current || plan.after.state.is_pending();
    let mut card = if is_new && wants_to_stand {
        Card { state: State::Proposed, ..plan.after }
    } else {
        motion(&plan, proposal, new_id, court)
    };
    let (subject, cards) = if let Some(id) = same_motion(&card, court)? {
        (id, Vec::new())
    } else if let Some(crowded) = too_many_proposals(&objection.stands, court)? {
        return Ok(crowded.into_dismissal(Verdict::Reject, new_id));
    } else {
        // The link is what shows the proposal beside the card that it contests.
        for contested in objection.stands.iter().filter(|card| card.state != State::Forgotten) {
            if !card.links.iter().any(|link| link.to == contested.id && link.kind.contests()) {
                card.add_link(LinkType::ConflictsWith, contested.id);
            }
        }
        let acting = acting.min(card.authority);
        (
            card.id,
            Plan { act: plan.act, acting, before: None, after: card, others: Vec::new() }.into_changes(),
        )
    };
    let reason = format!("{} It waits for a person as proposal {subject}.", objection.reason);
    Ok(Decision {
        verdict: Verdict::Repair,
        rule: Some(objection.rule),
        reason: Some(reason),
        stands,
        subject,
        cards,
    })
}

/// A card that carries the request whole. It copies none of its target's words.
fn motion(plan: &Plan, proposal: &Proposal, id: CardId, court: &Court) -> Card {
    let mut draft = Draft {
        kind: plan.after.kind,
        state: State::Proposed,
        authority: Some(plan.acting),
        ..Draft::new(describe(&proposal.action))
    };
    draft.body.rationale =
        proposal.reason.clone().or_else(|| proposal.action.draft()?.body.rationale.clone());
    draft.body.date = Some(court.today);
    draft.body.motion = Some(Box::new(proposal.action.clone()));
    let mut card = card_from(&draft, id, court.actor);
    if let Some(target) = &plan.before {
        card.add_link(LinkType::ConflictsWith, target.id);
    }
    card
}

fn describe(action: &Action) -> String {
    match action {
        Action::Remember { draft } | Action::Import { draft, .. } if draft.state == State::Current => {
            draft.body.headline()
        }
        Action::Remember { draft } | Action::Import { draft, .. } => {
            format!("Record as {}: {}", draft.state, draft.body.headline())
        }
        Action::Amend { card, patch } => patch.text.clone().unwrap_or_else(|| {
            let changes = crate::history::patch_values(patch)
                .into_iter()
                .map(|(name, value)| format!("{name} = {value}"));
            format!("Amend card {card}: {}", changes.collect::<Vec<_>>().join(", "))
        }),
        Action::Link { card, links } | Action::Unlink { card, links } => {
            let links: Vec<String> = links.iter().map(|link| format!("{} {}", link.kind, link.to)).collect();
            format!("Request to {} card {card}: {}", action.act(), links.join(", "))
        }
        Action::Adopt { card }
        | Action::Reject { card }
        | Action::Reopen { card }
        | Action::Retire { card }
        | Action::Forget { card, .. }
        | Action::Affirm { card, .. } => {
            format!("Request to {} card {card}", action.act())
        }
    }
}

fn same_motion(card: &Card, court: &Court) -> Read<Option<CardId>> {
    let Some(motion) = &card.body.motion else { return Ok(None) };
    let alike =
        court.cards.load(&Lookup::Wording(card.body.wording()), &PENDING, limits::PROPOSALS_PER_CARD)?;
    let is_same = |other: &Action| match (motion.draft(), other.draft()) {
        // A repeated import differs in its batch, and in nothing that matters.
        (Some(ours), Some(theirs)) => motion.target() == other.target() && ours.body.text == theirs.body.text,
        _ => **motion == *other,
    };
    Ok(alike
        .into_iter()
        .find(|other| other.body.motion.as_deref().is_some_and(is_same))
        .map(|other| other.id))
}

/// The objection to one more of an agent's proposals, if a card among `contested` has too many.
pub(super) fn too_many_proposals(contested: &[Card], court: &Court) -> Read<Option<Objection>> {
    let most = limits::PROPOSALS_PER_CARD;
    for card in contested.iter().filter(|_| !court.actor.is_person()) {
        let rivals = rivalry::candidates(court.cards, card, &PENDING)?;
        let mut waiting: BTreeSet<CardId> = rivals.iter().map(|rival| rival.id).collect();
        for kind in [LinkType::Supersedes, LinkType::Amends] {
            waiting.extend(court.cards.find(&Lookup::LinksTo(kind, card.id), &PENDING, most)?);
        }
        if waiting.len() >= most {
            let reason = format!(
                "Card {} already has {most} proposals waiting; a person must review them first.",
                card.id
            );
            return Ok(Some(Objection::new("too_many_proposals", reason, vec![card.clone()])));
        }
    }
    Ok(None)
}
