//! Hooks, handoffs and the capsule, as a host and a person meet them.

mod capsule;
mod debt;
mod failures;
pub mod host;
mod prompts;
mod receipts;
mod scope;
