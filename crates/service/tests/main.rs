//! The operations, called as any entry point calls them.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

mod asking;
mod guard;
mod histories;
mod importing;
mod meaning;
mod round_trip;
mod support;
mod updates;
