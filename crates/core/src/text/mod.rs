//! Turns text into the terms that are indexed and searched.

mod analyzer;
mod case;
mod normalize;
mod pieces;
mod query;
mod sentence;
mod table;
mod words;

pub use analyzer::{Analyzer, terms};
pub use case::{differs_in_case, is_spelled_the_same};
pub use normalize::{fold, skeleton};
pub use query::{QueryTerm, query_terms};
pub use sentence::{excerpt, sentences};

pub(crate) use analyzer::{base_form, irregular_base, stem};
pub(crate) use normalize::{is_picture, is_word_char, plain};
pub(crate) use pieces::is_unspaced;
pub(crate) use query::is_framing;
pub(crate) use table::WordTable;
