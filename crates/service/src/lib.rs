//! One workspace's memory. A door submits a proposal with [`Service::submit`] and asks with
//! [`Service::ask`]; the rules themselves are in `memcourt-core`.

mod branches;
pub mod demo;
pub mod evidence;
mod exporting;
mod forgetting;
mod importing;
mod reading;
mod recovery;
mod service;
pub mod team;
mod workspace;
mod writing;

pub use branches::{Branch, BranchReport, BranchState};
pub use exporting::{ExportReport, FileExport};
pub use forgetting::forget::Traces;
pub use forgetting::retention::{Due, RetentionPreview, RetentionReport};
pub use importing::{ImportChange, ImportOptions, ImportReport, KeptCard, UndoReport};
pub use memcourt_store::{Error, ErrorKind, Result, SESSIONS_FILE, files, keys};
pub use reading::ask::{Listing, MemoryStatus, Question};
pub use reading::embedding::Embedder;
pub use reading::reversals::Reversal;
pub use reading::review::{Proposed, Queue, Review};
pub use reading::scan_cache::ScanCache;
pub use reading::view::ReadView;
pub use recovery::backup::Backup;
pub use recovery::diagnose::HealthFinding;
pub use recovery::ledger_file::{Verification, verify_ledger_file};
pub use recovery::restore::{Restoration, Restored};
pub use service::Service;
pub use workspace::agent_shell;
pub use workspace::home::Home;
pub use workspace::{Known, Workspace, require_person};
pub use writing::policy::{PolicyChange, PolicyDiff, PolicyRuling, PolicyVersion};
pub use writing::refer::REFERRAL_RULE;
pub use writing::remember::{Amendment, NewCard};
pub use writing::shown::{Shown, ShownLog};
pub use writing::submit::Ruling;
