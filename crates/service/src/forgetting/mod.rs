//! Erasing a card's words, on request or by a retention rule.

pub mod forget;
pub mod retention;
