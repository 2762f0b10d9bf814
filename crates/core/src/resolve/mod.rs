//! The one read path: eight stages from a question to a packet.
//!
//! Each stage is a function over the [`Candidates`], the cards in play, and notes there what it kept
//! and dropped.

mod answer;
mod bound;
mod candidates;
mod expand;
mod packet;
mod retrieve;
mod settle;
mod states;
mod suppress;
#[cfg(test)]
mod tests;
mod validate;

use candidates::Candidates;
pub use packet::{Coverage, Packet, Replica, Stage, StageName, Status, Step};

use crate::rank::Chance;
use crate::view::ViewContext;
use crate::{CardId, Read, Tier};

pub const DEFAULT_BUDGET: usize = 16_000;

#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    pub question: &'a str,
    /// About how many bytes of JSON the packet may take.
    pub budget: usize,
    pub explain: bool,
}

/// A card that retrieval found.
#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Match {
    pub card: CardId,
    /// What it is ranked by.
    pub score: f32,
    /// How well the card itself fits, from 0 to 1, without help from its neighbours or its date.
    pub fit: f32,
    /// The share of the question's words that the card holds.
    pub coverage: f32,
    /// The fit that it could have reached by chance.
    pub chance: Chance,
}

/// A memory that can be searched.
pub trait Retriever: ViewContext {
    /// The best matches in any state, best first.
    fn retrieve(&self, question: &str, tier: Tier, limit: usize) -> Read<Vec<Match>>;
}

pub fn resolve(query: &Query, retriever: &dyn Retriever) -> Read<Packet> {
    let mut candidates = Candidates::default();
    retrieve::retrieve(&mut candidates, query.question, retriever)?;
    expand::expand(&mut candidates, retriever)?;
    // Validation is listed first because it gates every load. Its check of the graph can only run
    // once the graph is in play, and still comes before anything is decided.
    validate::validate(&mut candidates, retriever.today())?;
    states::apply(&mut candidates, retriever)?;
    suppress::suppress(&mut candidates, retriever)?;
    let finding = settle::settle(&mut candidates);
    let mut packet = bound::build(&mut candidates, &finding, query.budget);
    answer::answer(&mut candidates, &mut packet);
    packet.stages = query.explain.then(|| candidates.into_stages());
    Ok(packet)
}
