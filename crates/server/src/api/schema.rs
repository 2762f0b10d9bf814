//! How the inner crates' types look as JSON. Those crates know nothing of OpenAPI, so the types are
//! described here, and a test holds every real response to the description.

#![expect(dead_code, reason = "these types are only described, never built")]

use std::collections::BTreeMap;

use serde_json::Value;
use utoipa::openapi::{ObjectBuilder, RefOr, Schema, Type};
use utoipa::{IntoParams, PartialSchema, ToSchema};

pub use super::records::*;

macro_rules! word_sets {
    ($($name:ident = $words:ty;)+) => {$(
        pub struct $name;

        impl PartialSchema for $name {
            fn schema() -> RefOr<Schema> {
                ObjectBuilder::new().schema_type(Type::String).enum_values(Some(<$words>::WORDS.iter().copied())).into()
            }
        }

        impl ToSchema for $name {}
    )+};
}

word_sets! {
    Act = memcourt_core::ledger::Act;
    Authority = memcourt_core::Authority;
    BranchState = memcourt_service::BranchState;
    Door = memcourt_core::Door;
    EvidenceStatus = memcourt_core::view::EvidenceStatus;
    Format = crate::transfer::Format;
    Kind = memcourt_core::Kind;
    LinkType = memcourt_core::LinkType;
    Role = crate::Role;
    StageName = memcourt_core::resolve::StageName;
    State = memcourt_core::State;
    Status = memcourt_core::resolve::Status;
    Verdict = memcourt_core::Verdict;
}

#[derive(IntoParams)]
#[into_params(parameter_in = Path)]
pub struct CardName {
    /// A card's ID, the start of it, or its key.
    card: String,
}

/// Every error. A write that fails validation also carries the fields of its ruling.
#[derive(ToSchema)]
pub struct Failure {
    error: FailureDetail,
}

#[derive(ToSchema)]
struct FailureDetail {
    #[schema(example = "not_found")]
    code: String,
    /// The cause, and the next step.
    message: String,
}

#[derive(ToSchema)]
#[serde(untagged)]
pub enum FieldValue {
    Bool(bool),
    Number(f64),
    Text(String),
}

#[derive(ToSchema)]
#[schema(format = Date, value_type = String)]
struct Day(String);

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct NewCard {
    #[schema(min_length = 1, example = "The paperback price is $18.")]
    text: String,
    title: Option<String>,
    /// A question that has one answer at a time, such as `price/paperback`.
    topic: Option<String>,
    #[serde(default)]
    kind: Kind,
    why: Option<String>,
    #[serde(default)]
    fields: BTreeMap<String, FieldValue>,
    /// A claim, which the token's role caps.
    authority: Option<Authority>,
    #[serde(default)]
    priority: i64,
    /// `current`, `proposed` or `rejected`.
    #[serde(default)]
    state: State,
    /// Supersede whatever is current on the topic.
    #[serde(default)]
    replace: bool,
    #[serde(default)]
    supersedes: Vec<String>,
    #[serde(default)]
    amends: Vec<String>,
    #[serde(default)]
    governed_by: Vec<String>,
    #[serde(default)]
    alternative_to: Vec<String>,
    #[serde(default)]
    derived_from: Vec<String>,
    /// `PATH` or `PATH:FROM-TO`, in the server's workspace.
    #[serde(default)]
    evidence: Vec<String>,
    /// Globs of the files that it governs.
    #[serde(default)]
    scope: Vec<String>,
    source: Option<String>,
    /// When it was decided, if not today.
    date: Option<Day>,
    valid_from: Option<Day>,
    valid_until: Option<Day>,
}

/// What it leaves out stays as it is.
#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Amendment {
    why: String,
    /// The `event` of each card as you read it, by ID.
    #[serde(default)]
    saw: BTreeMap<String, String>,
    text: Option<String>,
    title: Option<String>,
    topic: Option<String>,
    rationale: Option<String>,
    priority: Option<i64>,
    #[serde(default)]
    fields: BTreeMap<String, FieldValue>,
    /// Fields to remove.
    #[serde(default)]
    unset: Vec<String>,
    evidence: Option<Vec<String>>,
    scope: Option<Vec<String>>,
    valid_from: Option<Day>,
    valid_until: Option<Day>,
}

#[derive(ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Links {
    r#type: LinkType,
    to: Vec<String>,
    why: String,
    #[serde(default)]
    saw: BTreeMap<String, String>,
}

#[derive(ToSchema)]
#[schema(format = Binary, value_type = String)]
struct File(String);

/// A file's name, with its folders, becomes its card's key. A ledger on its own is restored.
#[derive(ToSchema)]
pub struct Files {
    files: Vec<File>,
}

#[derive(ToSchema)]
pub struct Card {
    id: String,
    /// Where an imported card came from.
    key: Option<String>,
    kind: Kind,
    topic: Option<String>,
    title: Option<String>,
    text: String,
    /// `text` is only the passage that matters.
    abridged: Option<bool>,
    fields: BTreeMap<String, FieldValue>,
    rationale: Option<String>,
    alternatives: Option<Vec<Alternative>>,
    state: State,
    /// The reason that was given when it entered its state.
    state_reason: Option<String>,
    authority: Authority,
    /// An agent wrote it, and no person has adopted it.
    unconfirmed: bool,
    priority: i64,
    links: Vec<Link>,
    superseded_by: Vec<String>,
    evidence: Vec<Evidence>,
    scope: Vec<String>,
    stale: bool,
    /// Stands for its drifted evidence as that now is. Send it back when you affirm the card.
    drift: Option<String>,
    /// Why it is stale, or may not apply here.
    cautions: Option<Vec<String>>,
    date: Option<Day>,
    valid_from: Option<Day>,
    valid_until: Option<Day>,
    source: Option<String>,
    git: Option<GitPosition>,
    handoff: Option<Handoff>,
    motion: Option<Motion>,
    /// The last event that changed it.
    event: String,
    /// In a packet: why it was set aside.
    reason: Option<String>,
}

#[derive(ToSchema)]
struct Alternative {
    name: String,
    reason: Option<String>,
}

#[derive(ToSchema)]
struct Link {
    r#type: LinkType,
    to: String,
}

#[derive(ToSchema)]
struct Evidence {
    path: String,
    sha256: String,
    /// The first and last cited line.
    lines: Option<Vec<u32>>,
    /// Null where it is not re-checked: in history, and on a team's server.
    status: Option<EvidenceStatus>,
    /// The status that a changed record now states.
    now_states: Option<State>,
    /// The hash of what stands in the place of content that has changed.
    now_sha256: Option<String>,
}

#[derive(ToSchema)]
struct GitPosition {
    branch: Option<String>,
    commit: Option<String>,
}

#[derive(ToSchema)]
struct Handoff {
    session: Option<String>,
    checkpoint: bool,
    next: Vec<String>,
    questions: Vec<String>,
}

/// What adopting a proposal would do to another card.
#[derive(ToSchema)]
struct Motion {
    act: Act,
    card: Option<String>,
    requested: BTreeMap<String, Value>,
}

#[derive(ToSchema)]
pub struct Cards {
    cards: Vec<Card>,
    /// The cursor of the next page, if there is one.
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct Traces {
    id: String,
    /// Null for a request that was refused.
    card: Option<Card>,
    /// Refused requests that hold its words, and reasons that quote them. Their words go with it.
    going: Vec<Event>,
    /// Cards that took their topic from it, and lose that.
    losing_topic: Vec<Card>,
    /// The exports and backups that it is erased from.
    copies: Vec<String>,
    /// The cards that it replaced, and others with some of its words. They stay unless `also` names them.
    cards: Vec<Card>,
    /// Events whose reasons share a word with it. They stay unless `also` names them.
    reasons: Vec<Event>,
}

#[derive(ToSchema)]
pub struct Drifted {
    drifted: Vec<Card>,
    /// False on a team's server, which has no files.
    checked: bool,
    next: Option<String>,
}

#[derive(ToSchema)]
pub struct Review {
    conflicts: Vec<Vec<Card>>,
    proposed: Vec<Proposed>,
    stale: Vec<Card>,
    unconfirmed: Vec<Proposed>,
    /// The items on all pages.
    waiting: u64,
    /// The cards that only `all` lists.
    hidden: u64,
    next: Option<String>,
}

#[derive(ToSchema)]
struct Proposed {
    #[serde(flatten)]
    card: Card,
    /// What adopting it would replace or change.
    against: Vec<Card>,
    import: Option<String>,
}

#[derive(ToSchema)]
pub struct Packet {
    status: Status,
    answer: String,
    /// Current cards, best first.
    selected: Vec<Card>,
    principles: Vec<Card>,
    suppressed: Vec<Card>,
    conflicts: Vec<Vec<Card>>,
    /// Current cards that come near the question without answering it.
    related: Vec<Card>,
    coverage: Coverage,
    stages: Option<Vec<Stage>>,
}

#[derive(ToSchema)]
struct Coverage {
    /// When the server shows a replica: `synced`, `age_seconds`, `pending` and any `problem`.
    #[schema(value_type = Option<Object>)]
    replica: Option<()>,
    complete: bool,
    omitted: u64,
    not_embedded: Option<u64>,
}

#[derive(ToSchema)]
struct Stage {
    name: StageName,
    kept: Vec<StageStep>,
    dropped: Vec<StageStep>,
}

#[derive(ToSchema)]
struct StageStep {
    id: String,
    label: String,
    reason: String,
}
