//! Stage 1: nothing is decided from cards that fail their checks.
//!
//! Each card was checked against its signed event as it was loaded. What is left is to see that
//! they fit together: an old but genuine version of a card would pass on its own.

use jiff::civil::Date;

use super::{Candidates, StageName};
use crate::{Card, LinkType, Read, ReadError, State};

pub(super) fn validate(candidates: &mut Candidates, today: Date) -> Read<()> {
    // What a card replaces holds until that card begins.
    let has_begun = |card: &&Card| card.state == State::Current && card.body.valid_from <= Some(today);
    for newer in candidates.entries.iter().map(|entry| &entry.card).filter(has_begun) {
        let older =
            newer.linked(LinkType::Supersedes).filter_map(|id| candidates.get(id)).map(|entry| &entry.card);
        // Only an import can leave it current, by saying so in a later event.
        if let Some(older) =
            older.into_iter().find(|older| older.state == State::Current && older.body.imported.is_none())
        {
            return Err(ReadError::Damaged(format!(
                "card {} is stored as current, though card {} superseded it",
                older.id, newer.id
            )));
        }
    }
    for (id, event) in
        candidates.entries.iter().map(|entry| (entry.card.id, entry.card.version.event)).collect::<Vec<_>>()
    {
        candidates.keep(StageName::Validate, id, format!("matches signed event {event}"));
    }
    Ok(())
}
