//! Runs the real server on a loopback port of its own, and talks to it over HTTP.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

mod access;
mod api;
mod hearings;
mod mcp;
mod pages;
mod running;
mod schema;
#[path = "../support/mod.rs"]
mod support;
