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

use crate::view::ViewContext;
use crate::{CardId, Lookup, Read, Tier};

pub const DEFAULT_BUDGET: usize = 16_000;

#[derive(Debug, Clone, Copy)]
pub struct Query<'a> {
    pub question: &'a str,
    /// About how many bytes of JSON the packet may take.
    pub budget: usize,
    pub explain: bool,
}

/// A card that search found.
#[derive(Debug, Clone, PartialEq)]
pub struct Match {
    pub card: CardId,
    /// What it is ranked by.
    pub score: f32,
    /// The share of the question's words that the card holds.
    pub coverage: f32,
    pub fit: Fit,
}

/// Whether a match could be what the question is about.
#[derive(Debug, Clone, PartialEq)]
pub enum Fit {
    Good,
    /// It is about the question, but another match is clearly better.
    Lesser,
    /// Worth showing, with why it is not the answer.
    Doubtful(String),
    Poor,
}

/// All that the resolver knows of search.
pub trait Retriever: ViewContext {
    /// The best matches in any state, best first.
    fn retrieve(&self, question: &str, tier: Tier) -> Read<Vec<Match>>;

    /// The record that the question names by its number, if it asks about nothing else.
    fn record_asked_about(&self, question: &str) -> Option<Lookup>;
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
    let finding = settle::settle(&mut candidates, retriever.language());
    let mut packet = bound::build(&mut candidates, &finding, query.budget);
    answer::answer(&mut candidates, &mut packet);
    packet.stages = query.explain.then(|| candidates.into_stages());
    Ok(packet)
}
