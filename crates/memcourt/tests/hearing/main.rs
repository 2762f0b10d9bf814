//! Hearings, polishing and extraction, against a provider on loopback.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

#[path = "../support/mod.rs"]
mod support;

mod audit;
mod cases;
mod extract;
mod failures;
mod live;
mod memory;
mod polish;
mod provider;
