//! Turns text into the terms that are indexed and searched.

mod analyzer;
mod normalize;
mod pieces;
mod query;
mod sentence;
mod table;
mod words;

pub use analyzer::{Analyzer, terms};
pub use normalize::{fold, skeleton};
pub use query::{QueryTerm, query_terms};
pub use sentence::{excerpt, sentences};
