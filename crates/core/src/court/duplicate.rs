//! Saying the same thing twice adds no card.

use super::{Court, NotJudged, invalid};
use crate::{Card, Kind, LinkType, Lookup, Message, NextStep, State, rivalry, text};

/// The card on record that `card` says again.
pub(super) fn find(card: &Card, court: &Court) -> Result<Option<Card>, NotJudged> {
    // Each handoff closes different work, whatever its words.
    if card.kind == Kind::Handoff {
        return Ok(None);
    }
    let states = [State::Current, State::Proposed, State::Reconsidering, State::Rejected];
    let mut twins =
        court.cards.load(&Lookup::Wording(card.body.wording()), &states, rivalry::RIVALS_COMPARED)?;
    twins.retain(|other| says_the_same(card, other));
    if card.state == State::Rejected {
        // An agent's word does not keep a person from ruling the same idea out.
        return match twins
            .iter()
            .find(|duplicate| duplicate.state != State::Rejected && duplicate.standing >= card.authority)
        {
            Some(duplicate) => invalid(
                Message::new(format!("card {} says this, and is {}", duplicate.id, duplicate.state))
                    .then(NextStep::Reject { card: duplicate.id }),
            ),
            None => Ok(twins.into_iter().max_by_key(|duplicate| duplicate.state == State::Rejected)),
        };
    }
    twins.retain(|duplicate| duplicate.state != State::Rejected);
    Ok(twins.into_iter().max_by_key(|duplicate| (duplicate.state == State::Current, duplicate.standing)))
}

fn says_the_same(new: &Card, old: &Card) -> bool {
    fn compatible<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.zip(b).is_none_or(|(a, b)| a == b)
    }
    let (a, b) = (&new.body, &old.body);
    new.kind == old.kind
        && text::is_spelled_the_same(&a.text, &b.text)
        && b.motion.is_none()
// A pattern that may not be added to the card must still reach the guard.
&& (new.authority >= old.standing || !a.forbids_more_than(b))
        && !new.links.iter().any(|link| link.to == old.id)
        && compatible(a.topic_key(), b.topic_key())
        && compatible(a.title.as_ref(), b.title.as_ref())
        && compatible(a.source.as_ref(), b.source.as_ref())
        && a.valid_from.is_none_or(|from| b.valid_from == Some(from))
        && a.valid_until == b.valid_until
        && a.fields.iter().all(|(name, value)| compatible(Some(value), b.fields.get(name)))
}

/// The twin with whatever the repetition adds, under the twin's ID.
pub(super) fn merge(duplicate: &Card, mut new: Card) -> Card {
    if new.authority < duplicate.standing {
        // It may not add to the card, but what it asks to displace must still reach the guard.
        let mut same = duplicate.clone();
        new.links
            .iter()
            .filter(|link| link.kind == LinkType::Supersedes)
            .for_each(|link| same.add_link(link.kind, link.to));
        return same;
    }
    let is_demotion = duplicate.state == State::Current && new.state == State::Proposed;
    let skips_adoption = duplicate.state == State::Reconsidering && new.state != State::Rejected;
    if new.authority > duplicate.authority && !skips_adoption && !is_demotion {
        // Nothing that the lower authority slipped in beside the words rises with them.
        (new.id, new.version) = (duplicate.id, duplicate.version.clone());
        new.body_mut().date = new.body.date.or(duplicate.body.date);
        if duplicate.state == State::Current {
            duplicate
                .linked(LinkType::Supersedes)
                .for_each(|older| new.add_link(LinkType::Supersedes, older));
        }
        return new;
    }
    let mut merged = duplicate.clone();
    if new.priority != 0 {
        merged.priority = new.priority;
    }
    new.links.iter().for_each(|link| merged.add_link(link.kind, link.to));
    let (body, added) = (merged.body_mut(), new.body_mut());
    if body.topic.is_none() {
        (body.topic, body.topic_from) = (added.topic.take(), added.topic_from);
    }
    body.title = body.title.take().or(added.title.take());
    body.rationale = match (body.rationale.take(), added.rationale.take()) {
        (Some(known), Some(further)) if !text::fold(&known).contains(&text::fold(&further)) => {
            Some(format!("{known}\n{further}"))
        }
        (known, further) => known.or(further),
    };
    body.fields.append(&mut added.fields);
    for cited in added.evidence.drain(..) {
        match body.evidence.iter_mut().find(|known| known.cites_the_same_place(&cited)) {
            Some(known) => *known = cited,
            None => body.evidence.push(cited),
        }
    }
    for (known, further) in [
        (&mut body.scope, &mut added.scope),
        (&mut body.forbid, &mut added.forbid),
        (&mut body.forbid_command, &mut added.forbid_command),
    ] {
        further.retain(|item| !known.contains(item));
        known.append(further);
    }
    merged
}
