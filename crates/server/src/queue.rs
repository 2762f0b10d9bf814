//! The review queue as one list, so that it can be paged.

use memcourt_core::CardView;
use memcourt_memory::{Proposed, Review};

pub enum Item {
    Conflict(Vec<CardView>),
    Proposal(Box<Proposed>),
    Stale(CardView),
    Unconfirmed(CardView),
}

/// Conflicts come first, because they stop questions.
pub fn items(review: Review) -> impl Iterator<Item = Item> {
    (review.conflicts.into_iter().map(Item::Conflict))
        .chain(review.proposed.into_iter().map(|proposed| Item::Proposal(proposed.into())))
        .chain(review.stale.into_iter().map(Item::Stale))
        .chain(review.unconfirmed.into_iter().map(Item::Unconfirmed))
}
