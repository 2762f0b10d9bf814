//! Finds the cards that a question, a prompt or another card is about.
//!
//! `terms` turns text into what is indexed, `lexical` and `meaning` each nominate cards from an [`Index`], `recall`
//! ranks them together, and `grade` says which could be the answer. Every tuned number is in `constants`.

mod browse;
mod constants;
mod grade;
mod index;
mod language;
mod lexical;
mod likeness;
mod meaning;
mod models;
mod numbered;
mod passage;
pub mod period;
pub mod rank;
mod recall;
pub mod relevance;
pub mod reversal;
pub mod sketch;
pub mod statement;
pub mod terms;
pub mod traces;
pub mod word_filter;

pub use browse::browse;
pub use constants::{CLOSEST, MATCHES};
pub use constants::{ODDS_OF_A_DECISION, ODDS_OF_A_LABELLED_DECISION};
pub use grade::grade;
pub use index::{Doc, Index, Placement, Posting};
pub use language::WordRules;
pub use lexical::resembling;
pub use likeness::{Comparison, likelihood_by_words};
pub use meaning::Meaning;

pub use models::{Embedder, Models};
pub use numbered::{NamedRecord, named_record, names_a_subject};
pub use recall::{Found, recall};
