//! Nobody acts on what they did not see.

use super::Court;
use super::plan::Plan;
use super::protect::Objection;
use crate::ledger::Act;
use crate::{Card, Proposal, Read, State};

pub const OUTDATED_RULE: &str = "outdated";

/// The objection to a request if a card that its sender saw has changed, or if it would displace one that
/// is newer than all that they saw. A sender who names no version is taken to mean the cards as they are.
pub(super) fn find(plan: &Plan, proposal: &Proposal, court: &Court) -> Read<Option<Objection>> {
    if let Some(objection) = changed_since_seen(proposal, court)? {
        return Ok(Some(objection));
    }
    let mut latest_seen = None;
    for id in proposal.saw.keys() {
        latest_seen = latest_seen.max(court.cards.card(*id)?.map(|card| card.version.seq));
    }
    let Some(latest_seen) = latest_seen.filter(|_| !proposal.is_deferred && plan.act != Act::Forget) else {
        return Ok(None);
    };
    let action = &proposal.action;
    let is_unseen = |card: &&Card| {
        let is_named =
            action.target() == Some(card.id) || action.links().iter().any(|link| link.to == card.id);
        !is_named && !proposal.saw.contains_key(&card.id) && card.version.seq > latest_seen
    };
    let displaced =
        plan.others.iter().filter(|(_, after)| after.state == State::Superseded).map(|(before, _)| before);
    let unseen: Vec<Card> = plan.before.iter().chain(displaced).filter(is_unseen).cloned().collect();
    Ok(unseen.first().map(|card| card.id).map(|first| {
        let reason = format!(
            "This would also change card {first}, which is newer than what was shown; look at it first."
        );
        Objection::new(OUTDATED_RULE, reason, unseen)
    }))
}

/// For a person's request that cannot be carried out: the objection, if a card that they saw has changed.
pub(super) fn explains_failure(proposal: &Proposal, court: &Court) -> Read<Option<Objection>> {
    let is_waited_for = court.actor.is_person() && !proposal.is_deferred;
    Ok(changed_since_seen(proposal, court)?.filter(|_| is_waited_for))
}

fn changed_since_seen(proposal: &Proposal, court: &Court) -> Read<Option<Objection>> {
    let mut changed = Vec::new();
    for (id, seen) in &proposal.saw {
        changed.extend(court.cards.card(*id)?.filter(|card| card.version.event != *seen));
    }
    Ok(changed.first().map(|card| card.id).map(|first| {
        let reason = format!("Card {first} is new, or has changed, since this was read; look at it again.");
        Objection::new(OUTDATED_RULE, reason, changed)
    }))
}
