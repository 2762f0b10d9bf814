//! Verifying, backing up, restoring and repairing ledgers.

pub mod backup;
pub mod clock;
pub mod diagnose;
pub mod ledger_file;
pub mod restore;
