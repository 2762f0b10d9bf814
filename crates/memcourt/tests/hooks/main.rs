//! Hooks, handoffs and the capsule, as a host and a person meet them.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail the test")]

#[path = "../support/mod.rs"]
mod support;

mod capsule;
mod debt;
mod failures;
mod host;
mod prompts;
mod receipts;
mod scope;
