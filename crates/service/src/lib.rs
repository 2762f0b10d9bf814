//! Everything that can be done with a memory. An entry point builds a request, which is an [`Operation`], and passes
//! it to [`Service::call`]. The rules themselves are in `memcourt-core`.

mod branches;
pub mod commands;
pub mod demo;
mod enforcing;
pub mod evidence;
mod exporting;
mod forgetting;
mod git;
mod importing;
mod operation;
mod reading;
mod recovery;
pub mod scopes;
mod service;
pub mod team;
mod workspace;
mod writing;

pub use branches::{
    Branch, BranchList, BranchReport, BranchState, DropBranch, ListBranches, MergeBranch, OpenBranch,
    ShowBranch,
};
pub use enforcing::{CheckDiff, DiffReport, HardRules, Violation};
pub use evidence::changes::{CitedChange, Passage, ShowDrift};
pub use exporting::{
    ExportFile, ExportNotes, ExportReport, ExportRules, ExportTo, FileExported, FileFormat, LeftOut,
    RenderNotes,
};
pub use forgetting::forget::{FindTraces, Forget, Traces};
pub use forgetting::retention::{
    ApplyRetention, Due, ListRetentionRules, RetentionPreview, RetentionReport, SetRetention, ShowRetention,
};
pub use git::changes::added_lines;
pub use importing::undo::is_undoing;
pub use importing::{
    AdoptImport, Adopted, ImportChange, ImportFiles, ImportRecordAgain, ImportReport, ImportedCard, KeptCard,
    UndoImport, UndoReport,
};
pub use memcourt_search::Models;
pub use memcourt_store::{
    Error, ErrorKind, HEARING_TABLES, HEARINGS_FILE, Result, SCOPE_TABLES, SESSIONS_FILE, files, keys,
};
pub use operation::{Operation, Work};
pub use reading::ask::{Ask, Search};
pub use reading::browse::{FindCards, FoundCards};
pub use reading::history::{CardHistory, EventList, ListEvents};
pub use reading::list::{CardList, ListCards, MemoryStatus, ShowCard, ShowStatus};
pub use reading::near::{NearCard, ShowNear, ShowReplaced};
pub use reading::reversals::Reversal;
pub use reading::review::{CheckEvidence, Drift, Proposed, Review, ShowReview};
pub use reading::scan_cache::ScanCache;
pub use reading::subjects::{ListSubjects, Subject, SubjectList, subject_of};
pub use reading::timeline::{ShowTimeline, Span, Timeline, TimelineOf};
pub use reading::view::ReadView;
pub use recovery::backup::Backup;
pub use recovery::diagnose::HealthFinding;
pub use recovery::ledger_file::{RebuildIndex, Verification, VerifyLedger, verify_ledger_file};
pub use recovery::restore::{Restoration, Restored};
pub use service::{Scope, Service};
pub use team::{FetchEvents, JoinTeam, LeaveTeam, RotateKey};
pub use workspace::home::Home;
pub use workspace::{Known, Workspace, agent_shell, require_person};
pub use writing::affirm::Affirm;
pub use writing::change::{Amend, ChangeLinks, ChangeState, StateChange};
pub use writing::grouped::{AdoptAll, AllHold, RememberAll};
pub use writing::policy::{
    AppliedPolicy, ApplyPolicy, PolicyHistory, PolicyList, PolicyVersion, PolicyView, ShowPolicy, TryPolicy,
};
pub use writing::policy_diff::{ComparePolicy, PolicyChange, PolicyDiff, PolicyRuling};
pub use writing::remember::{RecordHandoff, Remember};
pub use writing::ruling::Ruling;
pub use writing::shown_log::{Shown, ShownLog};
pub use writing::submit::{CardRequest, DryRun, Once, Seen, Submit};
pub use writing::undo::Undo;
