//! Replacements that begin on a later day. The older card is recorded as superseded at once, and holds until then.

use std::collections::BTreeSet;

use jiff::civil::Date;
use jiff::tz::TimeZone;

use crate::lookup::NO_LIMIT;
use crate::{Card, CardId, Cards, LinkType, Lookup, Read, State};

/// The last day of a superseded card, if nothing that replaced it has begun by `today`.
pub fn last_day(cards: &dyn Cards, card: &Card, today: Date) -> Read<Option<Date>> {
    if card.state != State::Superseded {
        return Ok(None);
    }
    let states = [State::Current, State::Superseded, State::Retired, State::Rejected, State::Forgotten];
    let (mut queue, mut seen, mut first) = (vec![card.id], BTreeSet::new(), None::<Date>);
    while let Some(id) = queue.pop() {
        for successor in cards.load(&Lookup::LinksTo(LinkType::Supersedes, id), &states, NO_LIMIT)? {
            let begins = match successor.body.valid_from {
                Some(from) if was_called_off(&successor, from) => Date::MAX,
                Some(from) if from > today => from,
                // A proposal that was turned down replaced nothing.
                _ if successor.state == State::Rejected => continue,
                _ => return Ok(None),
            };
            first = Some(first.map_or(begins, |known| known.min(begins)));
            queue.extend(seen.insert(successor.id).then_some(successor.id));
        }
    }
    let last = first.and_then(|first| if first == Date::MAX { Some(first) } else { first.yesterday().ok() });
    // One that was replaced before its own first day never holds.
    Ok(last.filter(|last| card.body.valid_from <= Some(*last)))
}

/// The card as it holds until `last_day`.
pub fn in_force_until(mut card: Card, last_day: Date) -> Card {
    card.state = State::Current;
    if last_day < card.body.valid_until.unwrap_or(Date::MAX) {
        card.body_mut().valid_until = Some(last_day);
    }
    card
}

/// Every superseded card that still holds on `today`, with its last day.
pub fn still_in_force(cards: &dyn Cards, today: Date) -> Read<Vec<(CardId, Date)>> {
    let mut queue = cards.load(&Lookup::IsScheduled, &[State::Current, State::Superseded], NO_LIMIT)?;
    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    while let Some(successor) = queue.pop() {
        if successor.body.valid_from.is_none_or(|from| from <= today) {
            continue;
        }
        for id in successor.linked(LinkType::Supersedes).filter(|id| seen.insert(*id)) {
            found.extend(last_day(cards, &cards.require(id)?, today)?.map(|day| (id, day)));
        }
    }
    Ok(found)
}

/// Whether the card replaces another from a day that had not come everywhere when it was last changed.
pub(crate) fn is_scheduled(card: &Card) -> bool {
    let is_ahead = |from: Date| match card.version.backdated_to() {
        Some(day) => from > day,
        None => from >= card.version.effective_day(&TimeZone::UTC),
    };
    card.linked(LinkType::Supersedes).next().is_some() && card.body.valid_from.is_some_and(is_ahead)
}

fn was_called_off(card: &Card, from: Date) -> bool {
    matches!(card.state, State::Rejected | State::Retired)
        && card.version.effective_day(&TimeZone::UTC) < from
}
