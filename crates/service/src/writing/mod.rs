//! Requests that change cards or the policy, and the one path that takes them into the ledger.

pub mod affirm;
pub mod dry_run;
pub mod policy;
pub mod private;
pub mod refer;
pub mod remember;
pub mod shown;
pub mod submit;
pub mod together;
