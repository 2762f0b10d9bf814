//! Erasing a card's words, on request or by a retention rule.

pub mod erasure;
pub mod forget;
pub mod retention;
