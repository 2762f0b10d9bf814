//! What must hold after any history of writes.

#![allow(clippy::unwrap_used, clippy::panic, reason = "a helper that fails should fail the test")]

mod answers;
mod cards;
mod history;
mod ledger;

use memcourt_core::Authority::{self, Agent, Document, Primary, Summary};

const ANYONE: &[Authority] = &[Primary, Primary, Primary, Agent, Agent, Document, Summary];
