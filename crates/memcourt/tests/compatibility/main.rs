//! What has been released must keep working: the library, stored data, and every named surface.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

#[expect(dead_code, reason = "only the OpenAPI document is read here")]
#[path = "../server/running.rs"]
mod running;
#[path = "../server/schema.rs"]
mod schema;
#[path = "../support/mod.rs"]
mod support;

mod help;
mod json;
mod library;
mod protocols;
mod snapshot;
mod stored;
