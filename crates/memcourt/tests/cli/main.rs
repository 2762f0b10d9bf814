//! The commands, as a script or a person meets them.

#![allow(clippy::unwrap_used, reason = "a helper that fails should fail the test")]

#[path = "../support/mod.rs"]
mod support;

mod demo;
