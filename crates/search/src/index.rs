//! What search needs of a store.

use jiff::civil::Date;
use memcourt_core::{CardId, Read, Tier};

use crate::constants::ZONES;

/// A card's number within this store, in order of creation.
pub type Doc = u32;

/// One term in one card. It carries the card's lengths, so that scoring reads nothing else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Posting {
    pub doc: Doc,
    pub counts: [u8; ZONES],
    pub lengths: [u8; ZONES],
}

/// Where a card lies among the others.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Placement {
    pub id: CardId,
    /// `None` for a card that is not searched.
    pub tier: Option<Tier>,
    /// Equal for cards from the same source.
    pub source: Option<i64>,
    pub date: Option<Date>,
}

/// The totals of the cards that are searched.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Corpus {
    pub cards: i64,
    pub lengths: [i64; ZONES],
}

/// One ledger's postings and vectors, at one moment.
pub trait Index {
    fn corpus(&self, tiers: &[Tier]) -> Read<Corpus>;

    /// How many cards hold the term. `None` if none does.
    fn holders(&self, tier: Tier, term: &str) -> Read<Option<i64>>;

    /// The commonest `limit` terms that start with `start` and are longer.
    fn terms_starting_with(&self, tier: Tier, start: &str, limit: usize) -> Read<Vec<String>>;

    /// Visits a term's postings from the newest back, until about `most` have been seen.
    fn each_posting(&self, tier: Tier, term: &str, most: i64, visit: &mut dyn FnMut(Posting)) -> Read<()>;

    /// Visits the postings that a term has for `docs`, which are in order.
    fn postings_of(&self, tier: Tier, term: &str, docs: &[Doc], visit: &mut dyn FnMut(Posting)) -> Read<()>;

    fn placement(&self, doc: Doc) -> Read<Option<Placement>>;

    /// Visits the [`crate::sketch`] of each block of vectors that `model` made for `tier`, with the block's first `doc`.
    fn each_sketch(&self, model: &str, tier: Tier, visit: &mut dyn FnMut(Doc, &[u8])) -> Read<()>;

    fn vector_of(&self, model: &str, doc: Doc) -> Read<Option<Vec<u8>>>;
}
