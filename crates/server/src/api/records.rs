//! The descriptions of rulings, events and reports. See `schema`.

#![expect(dead_code, reason = "these types are only described, never built")]

use std::collections::BTreeMap;

use serde_json::Value;
use utoipa::{IntoResponses, ToSchema};

use super::schema::{Act, Authority, BranchState, Card, Door, FieldValue, Role, Verdict};

/// The guard has ruled. It may have refused: see `guard.verdict`
#[derive(IntoResponses)]
#[response(status = OK)]
pub struct Ruled(Ruling);

#[derive(ToSchema)]
pub struct Ruling {
    #[serde(flatten)]
    record: Event,
    #[serde(flatten)]
    outcome: Outcome,
}

#[derive(ToSchema)]
struct Outcome {
    /// The card that it was about. For a request that waits, the proposal.
    card: Option<Card>,
    /// The cards that the guard upheld against the request.
    stands: Vec<Card>,
    conflicts: Vec<Vec<Card>>,
    notices: Vec<String>,
}

#[derive(ToSchema)]
pub struct Event {
    event: String,
    seq: u64,
    act: Act,
    actor: Actor,
    #[schema(format = DateTime)]
    recorded: String,
    effective: String,
    signer: String,
    subject: Option<String>,
    batch: Option<String>,
    /// The branch that it was made on, or opened or closed.
    branch: Option<String>,
    /// Why the proposer asked.
    reason: Option<String>,
    requested: BTreeMap<String, Value>,
    validation: Validation,
    /// Null when nothing was proposed, or validation failed.
    guard: Option<Guard>,
    applied: BTreeMap<String, Value>,
    changes: Vec<Change>,
    /// For an outdated request: each card as its sender saw it, and as it then was.
    outdated: Option<Vec<Change>>,
}

#[derive(ToSchema)]
struct Actor {
    authority: Authority,
    door: Door,
    member: Option<String>,
}

#[derive(ToSchema)]
struct Validation {
    ok: bool,
    error: Option<String>,
}

#[derive(ToSchema)]
struct Guard {
    verdict: Verdict,
    rule: Option<String>,
    reason: String,
    /// The version of the policy that was in force.
    policy: String,
}

#[derive(ToSchema)]
struct Change {
    before: Option<Card>,
    after: Card,
    diff: Vec<Difference>,
}

#[derive(ToSchema)]
struct Difference {
    name: String,
    before: Value,
    after: Value,
}

#[derive(ToSchema)]
pub struct Events {
    events: Vec<Event>,
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct MemoryStatus {
    /// In every state.
    cards: u64,
    states: BTreeMap<String, u64>,
    events: u64,
    ledger: String,
    policy: String,
    role: Role,
}

#[derive(ToSchema)]
pub struct Verification {
    ok: bool,
    events: u64,
    ledger: String,
    head: String,
    /// The key that founded the ledger.
    signer: String,
    signers: Vec<String>,
    takeovers: Vec<BTreeMap<String, Value>>,
}

#[derive(ToSchema)]
pub struct ImportReport {
    added: u64,
    updated: u64,
    unchanged: u64,
    skipped: Vec<Skipped>,
    warnings: Vec<String>,
    /// Names this import, if it stored anything.
    import: Option<String>,
    states: BTreeMap<String, u64>,
    without_status: u64,
    /// Records that wait for a person.
    held: u64,
    changes: Vec<ImportChange>,
    dry_run: bool,
    restored: Option<Verification>,
}

#[derive(ToSchema)]
struct Skipped {
    path: String,
    reason: String,
}

#[derive(ToSchema)]
struct ImportChange {
    card: String,
    key: Option<String>,
    changed: Vec<String>,
}

#[derive(ToSchema)]
pub struct Adopted {
    adopted: u64,
    refused: u64,
}

#[derive(ToSchema)]
pub struct Undone {
    /// Cards that the import added, and requests that it left waiting.
    retired: u64,
    /// Cards that it changed or superseded.
    restored: u64,
    kept: Vec<Kept>,
    dry_run: bool,
}

#[derive(ToSchema)]
struct Kept {
    card: String,
    reason: String,
}

#[derive(ToSchema)]
pub struct Branch {
    id: String,
    name: String,
    state: BranchState,
    #[schema(format = DateTime)]
    opened: String,
    reason: Option<String>,
    closing_reason: Option<String>,
    requests: u64,
}

#[derive(ToSchema)]
pub struct Branches {
    branches: Vec<Branch>,
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct BranchReport {
    branch: Branch,
    /// Send it as `saw` to merge or drop just what this shows.
    version: String,
    /// Each card that differs, without the branch and with it.
    changes: Vec<Change>,
    requests: Vec<Event>,
    /// The requests that the guard holds for a person.
    held: Vec<Card>,
    /// Requests that the main line no longer allows.
    refused: Vec<Event>,
    conflicts: Vec<Vec<Card>>,
}

#[derive(ToSchema)]
pub struct Trial {
    /// To use in place of the policy in force.
    rules: Option<Vec<BTreeMap<String, Value>>>,
    #[serde(default)]
    before: BTreeMap<String, FieldValue>,
    requested: BTreeMap<String, FieldValue>,
}

#[derive(ToSchema)]
pub struct Tried {
    /// Null when validation failed.
    verdict: Option<Verdict>,
    after: BTreeMap<String, FieldValue>,
    rule: Option<String>,
    reason: Option<String>,
    validation: Option<Validation>,
}

#[derive(ToSchema)]
pub struct Policy {
    version: String,
    rules: Vec<BTreeMap<String, Value>>,
    toml: String,
}

#[derive(ToSchema)]
pub struct Policies {
    policies: Vec<PolicyVersion>,
}

#[derive(ToSchema)]
struct PolicyVersion {
    version: String,
    rules: u64,
    event: String,
    recorded: String,
    actor: Actor,
    reason: Option<String>,
}

#[derive(ToSchema)]
pub struct PolicyDiff {
    /// How many past proposals were run again.
    proposals: u64,
    changed: Vec<PolicyChange>,
}

#[derive(ToSchema)]
struct PolicyChange {
    event: String,
    act: Act,
    card: String,
    label: String,
    was: PolicyRuling,
    would_be: PolicyRuling,
}

#[derive(ToSchema)]
struct PolicyRuling {
    verdict: Option<Verdict>,
    rule: Option<String>,
    review: bool,
    after: BTreeMap<String, Value>,
}

#[derive(ToSchema)]
pub struct Receipt {
    #[serde(flatten)]
    record: Event,
    #[serde(flatten)]
    outcome: Outcome,
    receipt: Closing,
}

#[derive(ToSchema)]
struct Closing {
    event: String,
    session: Option<String>,
    /// How many write-capable tool calls the handoff covers.
    closed: u64,
}

#[derive(ToSchema)]
pub struct Closed {
    closed: u64,
}

#[derive(ToSchema)]
pub struct Capsule {
    text: String,
    coverage: CapsuleCoverage,
}

#[derive(ToSchema)]
struct CapsuleCoverage {
    /// `empty`, `complete`, `partial` or `unavailable`.
    state: String,
    omitted: u64,
    /// Cards whose evidence was not looked at.
    unchecked: u64,
    cause: Option<String>,
}

#[derive(ToSchema)]
pub struct Debt {
    /// Write-capable tool calls that no handoff covers.
    debt: u64,
    sessions: Vec<SessionDebt>,
}

#[derive(ToSchema)]
struct SessionDebt {
    session: String,
    host: Option<String>,
    calls: u64,
    files: Vec<String>,
    last: String,
    /// Send it as `saw` to close just this work.
    version: String,
    /// There may be open work that is not listed.
    lost: Option<bool>,
}
