//! Requests that change cards or the policy, and the one path that takes them into the ledger.

pub mod affirm;
pub mod change;
mod global;
pub(crate) mod grouped;
pub mod policy;
pub mod policy_diff;
pub mod private;
pub mod remember;
pub mod ruling;
mod shown;
pub mod shown_log;
pub mod submit;
pub mod together;
pub mod transaction;
pub(crate) mod undo;
