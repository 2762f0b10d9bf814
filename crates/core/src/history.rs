//! An event as it is shown, with its stages apart: request, validation, ruling and effect.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Map, Value, json};

use crate::ledger::{Act, Envelope, Note};
use crate::{
    Action, Actor, Card, CardId, CardView, Draft, EventId, Fields, GroupId, Patch, PublicKey, State, Verdict,
    schema,
};

/// Names with their values: a card's own attributes and its fields, side by side.
pub type Values = Map<String, Value>;

/// The attribute names. A field that has one of them is listed as `fields.NAME`.
const ATTRIBUTES: [&str; 16] = [
    "text",
    "title",
    "topic",
    "rationale",
    "kind",
    "state",
    "authority",
    "priority",
    "links",
    "unlink",
    "evidence",
    "scope",
    "forbid",
    "forbid_command",
    "valid_from",
    "valid_until",
];

/// One event of the ledger.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Event")]
#[non_exhaustive]
pub struct EventView {
    pub event: EventId,
    pub seq: u64,
    pub act: Act,
    pub actor: Actor,
    #[schemars(with = "schema::Time")]
    pub recorded: Timestamp,
    #[schemars(with = "schema::Time")]
    pub effective: Timestamp,
    pub signer: PublicKey,
    /// The card that the request was about.
    pub subject: Option<CardId>,
    /// The import that it was part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub batch: Option<GroupId>,
    /// The name of the branch that it was made on, or that it opens or closes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub branch: Option<String>,
    /// In the ruling on an undoing: the event that it takes back.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub undoes: Option<EventId>,
    /// Why the proposer asked.
    pub reason: Option<String>,
    pub requested: Values,
    pub validation: ValidationView,
    /// `None` when nothing was proposed, or validation failed.
    pub guard: Option<GuardView>,
    pub applied: Values,
    pub changes: Vec<ChangeView>,
    /// For a request that was outdated: each card as its sender saw it, if they did, and as it then was.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub outdated: Vec<ChangeView>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Validation")]
#[non_exhaustive]
pub struct ValidationView {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Guard")]
#[non_exhaustive]
pub struct GuardView {
    pub verdict: Verdict,
    pub rule: Option<String>,
    pub reason: String,
    /// The version of the policy that was in force.
    pub policy: String,
}

/// A whole card before and after an event.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Change")]
#[non_exhaustive]
pub struct ChangeView {
    pub before: Option<CardView>,
    pub after: CardView,
    /// What differs between them. Empty for a new card.
    pub diff: Vec<Difference>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Difference {
    pub name: String,
    pub before: Value,
    pub after: Value,
}

impl EventView {
    /// `changes` holds each changed card before and after.
    pub fn new(event: EventId, envelope: &Envelope, note: Note, changes: &[(Option<Card>, Card)]) -> Self {
        let subject = changes.iter().find(|(_, after)| Some(after.id) == envelope.subject());
        let requested = match (&note.request, subject) {
            (Some(action), _) => requested_values(action),
            (None, Some((_, after))) if matches!(envelope.act, Act::Remember | Act::Import) => {
                card_values(after)
            }
            _ if envelope.act == Act::Retention => present(json!({ "rules": envelope.retention })),
            _ => Values::new(),
        };
        let applied = subject
            .map(|(before, after)| applied_values(&requested, before.as_ref(), after))
            .unwrap_or_default();
        let is_new = subject.is_some_and(|(before, _)| before.is_none());
        let rationale = subject.filter(|_| is_new).and_then(|(_, after)| after.body.rationale.clone());
        let guard = envelope.guard.as_ref().map(|guard| GuardView {
            verdict: guard.verdict,
            rule: note.rule,
            reason: note.ruling.unwrap_or_else(|| match guard.verdict {
                Verdict::Commit => "No rule objected.".into(),
                _ => "The reason was erased.".into(),
            }),
            policy: guard.policy.clone(),
        });
        Self {
            event,
            seq: envelope.seq,
            act: envelope.act,
            actor: envelope.actor.clone(),
            recorded: envelope.recorded,
            effective: envelope.effective,
            signer: envelope.signer,
            // The events that open and close a branch are about no card.
            subject: envelope.subject().filter(|_| !envelope.act.bounds_a_branch()),
            batch: envelope.proposal.as_ref().and_then(|proposal| proposal.batch),
            branch: None,
            undoes: None,
            reason: note.reason.or(rationale),
            requested,
            validation: ValidationView { ok: envelope.validation.ok, error: note.invalid },
            guard,
            applied,
            outdated: Vec::new(),
            changes: changes.iter().map(|(before, after)| ChangeView::new(before.as_ref(), after)).collect(),
        }
    }

    /// `None` if the request never reached the guard.
    pub fn verdict(&self) -> Option<Verdict> {
        self.guard.as_ref().map(|guard| guard.verdict)
    }
}

impl ChangeView {
    pub fn new(before: Option<&Card>, after: &Card) -> Self {
        let diff = before.map(|before| differences(before, after)).unwrap_or_default();
        Self { before: before.map(CardView::stored), after: CardView::stored(after), diff }
    }
}

/// What differs between two versions of a card.
pub fn differences(before: &Card, after: &Card) -> Vec<Difference> {
    let values = |card: &Card| {
        let mut values = present(json!({ "source": card.body.source, "date": card.body.date }));
        values.extend(card_values(card));
        values
    };
    let (before, after) = (values(before), values(after));
    let names = after.keys().chain(before.keys().filter(|name| !after.contains_key(*name)));
    let value = |values: &Values, name: &str| values.get(name).cloned().unwrap_or_default();
    names
        .map(|name| Difference {
            name: name.clone(),
            before: value(&before, name),
            after: value(&after, name),
        })
        .filter(|difference| difference.before != difference.after)
        .collect()
}

/// All of a new card; of an existing one, what was asked for and whatever else changed.
fn applied_values(requested: &Values, before: Option<&Card>, after: &Card) -> Values {
    let mut values = card_values(after);
    let Some(before) = before else { return values };
    values.retain(|name, _| requested.contains_key(name));
    values
        .extend(differences(before, after).into_iter().map(|difference| (difference.name, difference.after)));
    values
}

pub(crate) fn requested_values(action: &Action) -> Values {
    match action {
        Action::Remember { draft } | Action::Import { draft, .. } => draft_values(draft),
        Action::Amend { patch, .. } => patch_values(patch),
        Action::Link { links, .. } => present(json!({ "links": links })),
        Action::Unlink { links, .. } => present(json!({ "unlink": links })),
        Action::Affirm { evidence, .. } => present(json!({ "evidence": evidence })),
        _ => present(json!({ "state": action.requested_state() })),
    }
}

fn card_values(card: &Card) -> Values {
    let mut values = draft_values(&Draft::of(card));
    if card.state == State::Forgotten {
        values.remove("text");
    }
    values
}

fn draft_values(draft: &Draft) -> Values {
    let body = &draft.body;
    let attributes = json!({
        "text": body.text, "title": body.title, "topic": body.topic, "rationale": body.rationale,
        "kind": draft.kind, "state": draft.state, "authority": draft.authority,
        "priority": (draft.priority != 0).then_some(draft.priority), "links": draft.links,
        "evidence": body.evidence, "scope": body.scope,
        "forbid": body.forbid,
        "forbid_command": body.forbid_command, "valid_from": body.valid_from, "valid_until": body.valid_until,
    });
    with_fields(present(attributes), &body.fields)
}

pub(crate) fn patch_values(patch: &Patch) -> Values {
    let mut values = present(json!(patch));
    values
        .retain(|name, _| ATTRIBUTES.contains(&name.as_str()) || matches!(name.as_str(), "source" | "date"));
    for part in &patch.clear {
        values.entry(part.as_str()).or_insert(Value::Null);
    }
    values.extend(patch.unset.iter().map(|name| (field_name(name), Value::Null)));
    with_fields(values, &patch.fields)
}

fn with_fields(mut values: Values, fields: &Fields) -> Values {
    values.extend(fields.iter().map(|(name, value)| (field_name(name), json!(value))));
    values
}

fn field_name(name: &str) -> String {
    if ATTRIBUTES.contains(&name) { format!("fields.{name}") } else { name.to_owned() }
}

fn present(object: Value) -> Values {
    let Value::Object(mut values) = object else { return Values::new() };
    values.retain(|_, value| !value.is_null() && value.as_array().is_none_or(|items| !items.is_empty()));
    values
}
