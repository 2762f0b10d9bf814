//! Keeps the graph sound: no broken reference, no cycle, no alternative on another topic.

use std::collections::BTreeSet;

use super::plan::Plan;
use super::{Court, NotJudged, invalid};
use crate::ledger::Act;
use crate::lookup::NO_LIMIT;
use crate::{Card, CardId, Link, LinkType, Lookup, Message, NextStep, State, schedule};

impl LinkType {
    /// Whether a link of this type sets a card against the one that it names.
    pub(super) fn contests(self) -> bool {
        matches!(self, Self::Supersedes | Self::Amends | Self::ConflictsWith)
    }
}

pub(super) fn check(plan: &Plan, court: &Court) -> Result<(), NotJudged> {
    let card = &plan.after;
    for link in plan.new_links() {
        let Link { to, kind } = *link;
        if to == card.id {
            return invalid(format!("card {to} cannot be linked to itself"));
        }
        match court.cards.card(to)? {
            None => return invalid(format!("there is no card {to} to link to")),
            Some(other) => match schedule::last_day(court.cards, &other, court.today)? {
                Some(last_day) => check_target(plan, kind, &schedule::in_force_until(other, last_day))?,
                None => check_target(plan, kind, &other)?,
            },
        }
    }
    for kind in [LinkType::Supersedes, LinkType::GovernedBy, LinkType::DerivedFrom] {
        let targets: BTreeSet<CardId> =
            plan.new_links().filter(|link| link.kind == kind).map(|link| link.to).collect();
        // Nothing links to a new card yet, so only an existing one can close a cycle.
        if plan.before.is_some()
            && let Some(to) = first_leading_here(plan, kind, &targets, court)?
        {
            return invalid(format!("a `{kind}` link from {} to {to} would close a cycle", card.id));
        }
    }
    let moved = plan.before.as_ref().is_some_and(|before| before.body.topic_key() != card.body.topic_key());
    if moved {
        for other in court.cards.neighbours(card, LinkType::AlternativeTo, State::ALL, NO_LIMIT)? {
            if other.state != State::Forgotten {
                check_target(plan, LinkType::AlternativeTo, &other)?;
            }
        }
    }
    Ok(())
}

fn check_target(plan: &Plan, kind: LinkType, other: &Card) -> Result<(), NotJudged> {
    let (card, id) = (&plan.after, other.id);
    if other.state == State::Forgotten || other.body.motion.is_some() {
        return invalid(format!("card {id} was forgotten or is only a request, so nothing can link to it"));
    }
    match kind {
        // A source may state any history; a new decision replaces only what stands.
        LinkType::Supersedes if plan.act != Act::Import && other.state != State::Current => invalid(
            Message::new(format!("card {id} is {}, and only a current card can be superseded", other.state))
                .then(NextStep::ShowCard { card: id }),
        ),
        LinkType::Supersedes if plan.act != Act::Import && card.state.is_closed() => {
            invalid(format!("a {} card cannot supersede card {id}", card.state))
        }
        LinkType::AlternativeTo if card.body.topic_key() != other.body.topic_key() => {
            invalid(format!("card {id} is on another topic, and alternatives answer the same question"))
        }
        _ => Ok(()),
    }
}

/// One of `targets` from which links of `kind` lead to the subject.
fn first_leading_here(
    plan: &Plan,
    kind: LinkType,
    targets: &BTreeSet<CardId>,
    court: &Court,
) -> Result<Option<CardId>, NotJudged> {
    let mut seen = BTreeSet::new();
    let mut queue = if targets.is_empty() { Vec::new() } else { vec![plan.after.id] };
    while let Some(to) = queue.pop() {
        for from in court.cards.find(&Lookup::LinksTo(kind, to), State::ALL, NO_LIMIT)? {
            let dropped = plan
                .others
                .iter()
                .any(|(_, after)| after.id == from && !after.links.contains(&Link { to, kind }));
            if dropped || !seen.insert(from) {
                continue;
            }
            if targets.contains(&from) {
                return Ok(Some(from));
            }
            queue.push(from);
        }
    }
    Ok(None)
}
