//! Puts a policy in force, and shows it.

use super::transaction::{WriteTransaction, fit_to_keep};
use jiff::Timestamp;
use memcourt_core::court::judge_policy;
use memcourt_core::history::EventView;
use memcourt_core::policy::{Definition, Policy, Trial, TrialOutcome};
use memcourt_core::{Actor, EventId, Verdict, schema, secrets, text};
use schemars::JsonSchema;
use serde::Serialize;
use serde::{Deserialize, Deserializer};

use crate::reading::history;
use crate::{Error, ErrorKind, Operation, Result, Service, Shown, Work};

/// A policy that was put in force.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PolicyVersion {
    pub version: String,
    pub rules: usize,
    pub event: EventId,
    #[schemars(with = "schema::Time")]
    pub recorded: Timestamp,
    pub actor: Actor,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Policy")]
pub struct PolicyView {
    pub version: String,
    #[serde(flatten)]
    pub definition: Definition,
    #[serde(skip_serializing_if = "String::is_empty")]
    pub toml: String,
}

impl From<&Policy> for PolicyView {
    fn from(policy: &Policy) -> Self {
        Self {
            version: policy.version().to_owned(),
            definition: policy.definition().clone(),
            toml: policy.to_toml(),
        }
    }
}

/// The policy in force
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowPolicy {}

impl Service {
    pub fn policy(&self) -> Result<Policy> {
        self.store.read()?.policy()
    }
}

impl Operation for ShowPolicy {
    type Response = PolicyView;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<PolicyView> {
        Ok(PolicyView::from(&service.policy()?))
    }
}

/// Check a policy and put it in force; a repeat changes nothing
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ApplyPolicy {
    #[serde(rename = "toml", deserialize_with = "from_toml")]
    #[schemars(with = "String")]
    pub policy: Policy,
    pub why: Option<String>,
    /// The `version` of the policy as you read it. If another is in force, this one is not applied.
    pub saw: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct AppliedPolicy {
    #[serde(flatten)]
    pub policy: PolicyView,
    /// `None` if it was in force already.
    pub event: Option<EventId>,
    /// The record of an agent's attempt, which changed nothing.
    #[serde(skip)]
    pub refusal: Option<EventView>,
}

impl Operation for ApplyPolicy {
    type Response = AppliedPolicy;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<AppliedPolicy> {
        let (policy, why, saw) = (&self.policy, self.why.as_deref(), self.saw.as_deref());
        if let Some(kind) = secrets::redact(&policy.to_toml()).found.first() {
            return Err(Error::invalid(format!(
                "the policy holds a credential ({kind}), and a policy is never erased; take it out"
            )));
        }
        service.require_main_line()?;
        let shown = service.last_shown(Shown::Policy)?;
        let saw = saw.or(shown.as_deref());
        let applied = match service.remote()? {
            Some(remote) => remote.apply_policy(actor, policy, why, saw),
            None => record(service, actor, policy, why, saw),
        };
        if applied.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Outdated) {
            service.note_shown_version(Shown::Policy, service.policy()?.version());
        }
        let recorded = applied?;
        let event = recorded.as_ref().map(|recorded| recorded.event);
        Ok(AppliedPolicy {
            policy: policy.into(),
            event,
            refusal: recorded.filter(|event| event.verdict() == Some(Verdict::Reject)),
        })
    }
}

/// Records the change as an event, and also an agent's attempt at one. `None`: it is in force already.
fn record(
    service: &Service,
    actor: &Actor,
    policy: &Policy,
    why: Option<&str>,
    saw: Option<&str>,
) -> Result<Option<EventView>> {
    let mut transaction = WriteTransaction::begin(service)?;
    let court = transaction.court(actor);
    let entry = judge_policy(policy, why.map(fit_to_keep).transpose()?, &court);
    if entry.policy.is_some() && court.policy.version() == policy.version() {
        return Ok(None);
    } else if entry.policy.is_some() && saw.is_some_and(|saw| saw != court.policy.version()) {
        let rules = text::excerpt(&court.policy.to_toml(), 2_000).to_owned();
        return Err(Error::new(
            ErrorKind::Outdated,
            format!(
                "the policy has changed since it was shown, so yours was not applied. Apply it again to replace this one:\n{rules}"
            ),
        ));
    }
    let event = transaction.append(&entry)?;
    let recorded = history::event_view(transaction.snapshot(), &event)?;
    transaction.commit().map(|()| Some(recorded))
}

pub(super) fn from_toml<'de, D: Deserializer<'de>>(toml: D) -> Result<Policy, D::Error> {
    Policy::parse(&String::deserialize(toml)?).map_err(serde::de::Error::custom)
}

/// What the policy would rule on a write of these fields
#[derive(Deserialize, JsonSchema)]
pub struct TryPolicy(pub Trial);

impl Operation for TryPolicy {
    type Response = TrialOutcome;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<TrialOutcome> {
        self.0.rule(|| service.policy())
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PolicyList {
    pub policies: Vec<PolicyVersion>,
}

/// Every policy that has been in force, oldest first
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyHistory {}

impl Operation for PolicyHistory {
    type Response = PolicyList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<PolicyList> {
        let snapshot = service.store.read()?;
        let versions = snapshot.policy_events()?.into_iter().map(|seq| {
            let (event, policy) = (snapshot.event(seq)?, snapshot.policy_in(seq)?);
            Ok(PolicyVersion {
                version: policy.version().to_owned(),
                rules: policy.definition().rules.len(),
                event: event.id(),
                recorded: event.envelope.recorded,
                actor: event.envelope.actor.clone(),
                reason: snapshot.note(&event)?.reason,
            })
        });
        Ok(PolicyList { policies: versions.collect::<Result<_>>()? })
    }
}
