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
mod similar;
mod states;
mod suppress;
#[cfg(test)]
mod tests;
mod validate;

use candidates::Candidates;
pub use packet::{Coverage, Packet, Replica, Stage, StageName, Status, Step};

use crate::view::ViewContext;
use crate::{Card, CardId, Read, Tier};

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
    /// The part of a long note that matches.
    pub passage: Option<String>,
    /// The question names its date or its number, and so need not be about its subject.
    pub is_named: bool,
}

/// Whether a match could be what the question is about.
#[derive(Debug, Clone, PartialEq)]
pub enum Fit {
    Good,
    /// It is about the question, but another match is clearly better.
    Lesser,
    /// It bears on the question, and may not answer it.
    Doubtful,
    /// Worth showing only when nothing answers.
    Poor,
}

/// How likely it is that one of two cards has replaced the other.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Likelihood {
    Unlikely,
    Possible,
    /// Likely, if both answer one question.
    Plausible,
    Likely,
}

/// All that the resolver knows of search.
pub trait Retriever: ViewContext {
    /// The best matches in any state, best first.
    fn retrieve(&self, question: &str, tier: Tier) -> Read<Vec<Match>>;

    /// The current cards nearest to `card`, and those of `also`, if nobody has settled how they stand to it.
    fn similar(&self, card: &Card, also: &[CardId]) -> Read<Vec<(Card, Likelihood)>>;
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
