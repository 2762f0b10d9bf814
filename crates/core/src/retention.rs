//! How long cards of each kind are kept.

use jiff::ZonedDateTime;
use serde::{Deserialize, Serialize};

use crate::{Action, Card, Kind, State};

/// For how many days a card of one kind may go unchanged. It is part of an envelope, so its fields
/// are in alphabetical order.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RetentionRule {
    /// Applies to cards in any state.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forget_after: Option<u32>,
    pub kind: Kind,
    /// Applies to current cards.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retire_after: Option<u32>,
}

impl RetentionRule {
    /// What is due for `card`, and after how many days it fell due.
    pub fn due(self, card: &Card, now: &ZonedDateTime) -> Option<(Action, u32)> {
        let age = age_in_days(card, now);
        let passed = |days: Option<u32>| days.filter(|days| card.kind == self.kind && age >= *days);
        match (card.state, passed(self.forget_after), passed(self.retire_after)) {
            (State::Forgotten, ..) => None,
            (_, Some(days), _) => Some((Action::forget(card.id), days)),
            (State::Current, _, Some(days)) => Some((Action::Retire { card: card.id }, days)),
            _ => None,
        }
    }
}

/// The days since the card's last change took effect.
pub fn age_in_days(card: &Card, now: &ZonedDateTime) -> u32 {
    let changed = card.version.effective_day(now.time_zone());
    u32::try_from((now.date() - changed).get_days()).unwrap_or(0)
}
