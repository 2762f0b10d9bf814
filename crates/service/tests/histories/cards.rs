//! Cards move only as the design's table allows, and their links stay sound.

use std::collections::{BTreeMap, BTreeSet};

use crate::support::cards;
use memcourt_core::State::{Current, Forgotten, Proposed, Reconsidering, Rejected, Retired, Superseded};
use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::Act;
use memcourt_core::{Authority, CardId, CardView, LinkType, Verdict};

use super::ANYONE;
use super::history::{History, check, steps};

/// Whether `act` may do this to the card that it is about.
fn may_change_subject(act: Act, before: Option<&CardView>, after: &CardView) -> bool {
    let Some(before) = before else {
        // A new card, or the proposal that a request was turned into.
        return after.state == Proposed
            || (act == Act::Remember && matches!(after.state, Current | Rejected))
            || (act == Act::Import && after.state != Forgotten);
    };
    match (act, before.state, after.state) {
        (Act::Forget, _, state) => state == Forgotten,
        (_, Forgotten, _) | (_, _, Forgotten) => false,
        (Act::Import, ..) => true,
        (Act::Adopt, Proposed | Reconsidering, Current) => true,
        (Act::Adopt, Current, Current) => before.authority == Authority::Agent,
        (Act::Reject, Proposed | Reconsidering | Current, Rejected) => true,
        (Act::Retire, Current, Retired) => true,
        (Act::Reopen, Rejected | Superseded | Retired, Reconsidering) => true,
        (Act::Amend | Act::Link | Act::Unlink | Act::Affirm | Act::Remember, from, to) if from == to => true,
        // A higher authority that says a card's words again takes the card over: as its own
        // proposal adopted, or as its own rejection.
        (Act::Remember, Proposed, Current)
        | (Act::Remember, Proposed | Reconsidering | Current, Rejected) => after.authority > before.authority,
        _ => false,
    }
}

fn is_allowed(event: &EventView, change: &ChangeView) -> bool {
    let (before, after) = (change.before.as_ref(), &change.after);
    let carried_out = event
        .changes
        .iter()
        .filter_map(|change| change.before.as_ref())
        .find(|card| event.act == Act::Adopt && card.state.is_pending() && card.motion.is_some());
    if event.subject == Some(after.id) {
        let act = carried_out.and_then(|card| card.motion.as_ref()).map_or(event.act, |motion| motion.act);
        return may_change_subject(act, before, after);
    }
    let subject = &event.changes[0].after;
    match before.map(|before| (before.state, after.state)) {
        Some((Current, Superseded)) => {
            subject.state == Current
                && subject.links.iter().any(|link| link.kind == LinkType::Supersedes && link.to == after.id)
        }
        Some((_, Retired)) if carried_out.is_some_and(|motion| motion.id == after.id) => true,
        Some((from, Forgotten)) if event.act == Act::Forget => from != Forgotten,
        // A card that is adopted again is no longer named as superseded.
        Some((from, to)) => from == to && event.act == Act::Adopt,
        None => false,
    }
}

#[test]
fn only_the_designs_transitions_occur() {
    check(40, steps(ANYONE, 50), |steps| {
        let mut history = History::of(&[]);
        for step in &steps {
            let event = history.take(step).record;
            if !matches!(event.verdict(), Some(Verdict::Commit | Verdict::Repair)) {
                assert_eq!(event.changes, []);
            }
            for change in &event.changes {
                assert!(is_allowed(&event, change), "card {}", change.after.id);
                let was = change.before.as_ref().map_or(Authority::Agent, |card| card.authority);
                assert!(was.max(change.after.authority) <= step.by, "card {}", change.after.id);
            }
        }
    });
}

#[test]
fn no_link_breaks_and_no_cycle_closes() {
    check(40, steps(ANYONE, 50), |steps| {
        let history = History::of(&steps);
        let cards: BTreeMap<CardId, CardView> =
            cards(&history.service).into_iter().map(|card| (card.id, card)).collect();
        for card in cards.values() {
            for link in &card.links {
                let other = cards.get(&link.to).filter(|other| other.id != card.id).unwrap();
                let is_alternative = link.kind == LinkType::AlternativeTo
                    && card.state != Forgotten
                    && other.state != Forgotten;
                assert!(!is_alternative || card.topic == other.topic, "{} and {}", card.id, other.id);
            }
            for kind in [LinkType::Supersedes, LinkType::GovernedBy, LinkType::DerivedFrom] {
                let (mut reached, mut queue) = (BTreeSet::new(), vec![card.id]);
                while let Some(id) = queue.pop() {
                    let next = cards[&id].links.iter().filter(|link| link.kind == kind).map(|link| link.to);
                    queue.extend(next.filter(|id| reached.insert(*id)));
                }
                assert!(!reached.contains(&card.id), "a `{kind}` cycle through {}", card.id);
            }
        }
    });
}
