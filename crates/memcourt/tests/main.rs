//! The real binary, as people, scripts, hosts and browsers meet it. Edge cases belong with the service or the store,
//! where they are far quicker.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

mod branches;
mod cli;
mod compatibility;
mod daily;
mod faults;
mod files;
mod guard;
mod hearing;
mod hooks;
mod hosts;
mod meaning;
mod safety;
mod server;
mod support;
mod team;
