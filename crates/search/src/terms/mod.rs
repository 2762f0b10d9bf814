//! Turns text into the terms that are indexed and searched.

mod analyzer;
mod foreign;
mod pieces;
mod query;
mod table;
mod words;

pub use analyzer::{Analyzer, terms};
pub use query::{QueryTerm, query_terms};

pub(crate) use analyzer::{base_form, irregular_base, stem};
pub(crate) use foreign::Foreign;
pub(crate) use query::is_framing;
pub(crate) use table::WordTable;
