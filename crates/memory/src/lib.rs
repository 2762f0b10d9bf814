//! One workspace's memory. Every door writes through [`Memory::submit`] and reads through
//! [`Memory::ask`]; the rules themselves are in `memcourt-core`.

mod branch;
pub mod demo;
mod embedding;
pub mod evidence;
mod export;
mod foresee;
mod git;
mod history;
mod home;
mod import;
mod ledger_file;
mod memory;
mod names;
mod policy;
mod private;
mod read;
mod recall;
mod refer;
mod request;
mod retention;
mod reversals;
mod review;
pub mod team;
mod watch;
mod workspace;
mod world;
mod write;

pub use branch::{Branch, BranchReport, BranchState};
pub use embedding::Embedder;
pub use export::{ExportReport, replace_file};
pub use home::Home;
pub use import::{ImportChange, ImportOptions, ImportReport, KeptCard, UndoReport};
pub use ledger_file::{Verification, verify_ledger_file};
pub use memcourt_store::{Error, ErrorKind, Result, files, keys};
pub use memory::Memory;
pub use policy::{PolicyChange, PolicyDiff, PolicyRuling, PolicyVersion};
pub use read::{Listing, Question, Tally};
pub use refer::REFERRAL_RULE;
pub use request::{Amendment, NewCard};
pub use retention::{Due, RetentionPreview, Sweep};
pub use reversals::Reversal;
pub use review::{Proposed, Review};
pub use workspace::{Known, Workspace};
pub use world::World;
pub use write::Ruling;
