//! The MCP server, `install`, `uninstall` and `doctor`, through the real binary.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

mod client;
mod confirm;
mod doctor;
mod install;
mod process;
#[path = "../support/mod.rs"]
mod support;
mod tools;
