//! What must hold after any history of writes.

mod answers;
mod cards;
mod history;
mod ledger;

use memcourt_core::Authority::{self, Agent, Document, Primary, Summary};

const ANYONE: &[Authority] = &[Primary, Primary, Primary, Agent, Agent, Document, Summary];
