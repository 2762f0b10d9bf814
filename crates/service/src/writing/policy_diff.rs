//! Runs past proposals again, under another policy.

use super::policy::from_toml;
use memcourt_core::court::{as_requested, try_policy};
use memcourt_core::ledger::{Act, Event};
use memcourt_core::policy::{Outcome, Policy};
use memcourt_core::{Actor, Card, CardId, EventId, Fields, Verdict, text};
use memcourt_store::Snapshot;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::Serialize;

use crate::reading::history;
use crate::{Operation, Result, Service, Work};

/// Which past proposals another policy would have ruled differently
///
/// Each is run against the card as it then was.
#[derive(Deserialize, JsonSchema)]
pub struct ComparePolicy {
    #[serde(rename = "toml", deserialize_with = "from_toml")]
    #[schemars(with = "String")]
    pub policy: Policy,
}

impl Operation for ComparePolicy {
    type Response = PolicyDiff;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<PolicyDiff> {
        let candidate = &self.policy;
        let snapshot = service.store.read()?;
        let (mut in_force, mut diff) = (Policy::default(), PolicyDiff { proposals: 0, changed: Vec::new() });
        snapshot.each_verified_event(|event| {
            if event.envelope.policy.is_some() {
                in_force = snapshot.policy_in(event.envelope.seq)?;
            }
            let Some(request) = PastRequest::of(&snapshot, event, &in_force)? else { return Ok(()) };
            diff.proposals += 1;
            let (was, would_be) = (request.under(&in_force, event), request.under(candidate, event));
            if (was.verdict, was.review, &was.after) != (would_be.verdict, would_be.review, &would_be.after) {
                let label = text::excerpt(&request.after.body.headline(), 80).to_owned();
                diff.changed.push(PolicyChange {
                    event: event.id(),
                    act: event.envelope.act,
                    card: request.after.id,
                    label,
                    was,
                    would_be,
                });
            }
            Ok(())
        })?;
        Ok(diff)
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PolicyDiff {
    /// How many past proposals were run again.
    pub proposals: usize,
    pub changed: Vec<PolicyChange>,
}

/// A past proposal on which two policies differ.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PolicyChange {
    pub event: EventId,
    pub act: Act,
    pub card: CardId,
    /// The start of the card's title or text.
    pub label: String,
    pub was: PolicyRuling,
    pub would_be: PolicyRuling,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct PolicyRuling {
    /// `None`: it fails the policy's field declarations, and does not reach the rules.
    pub verdict: Option<Verdict>,
    pub rule: Option<String>,
    pub review: bool,
    pub after: Fields,
}

struct PastRequest {
    before: Option<Card>,
    after: Card,
    fields: Fields,
}

impl PastRequest {
    /// `None` for an event that no policy had a say in, or whose words were erased.
    fn of(snapshot: &Snapshot, event: &Event, in_force: &Policy) -> Result<Option<Self>> {
        let envelope = &event.envelope;
        let Some(subject) = envelope.subject().filter(|_| envelope.act != Act::Forget) else {
            return Ok(None);
        };
        let note = snapshot.note(event)?;
        let Some(action) = note.request else {
            let written = history::changes(snapshot, event)?
                .into_iter()
                .find(|(_, after)| after.id == subject && !after.body.text.is_empty());
            return Ok(written.map(|(before, after)| Self {
                before,
                fields: after.body.fields.clone(),
                after,
            }));
        };
        let fields = action.requested_fields().cloned().unwrap_or_default();
        let is_the_policys =
            |rule: &String| in_force.definition().rules.iter().any(|known| known.name == *rule);
        let was_heard = match &envelope.guard {
            None => in_force.validate(&fields).is_err(),
            Some(_) => !envelope.changes.is_empty() || note.rule.as_ref().is_some_and(is_the_policys),
        };
        let before =
            action.target().map(|id| snapshot.version_before(id, envelope.seq)).transpose()?.flatten();
        let after = as_requested(&action, subject, &envelope.actor, before.as_ref()).filter(|_| was_heard);
        Ok(after.map(|after| Self { before, after, fields }))
    }

    fn under(&self, policy: &Policy, event: &Event) -> PolicyRuling {
        if policy.validate(&self.fields).is_err() {
            let after = self.before.as_ref().map(|card| card.body.fields.clone()).unwrap_or_default();
            return PolicyRuling { verdict: None, rule: None, review: false, after };
        }
        let Outcome { verdict, rule, review, after, .. } =
            try_policy(policy, event.envelope.act, &event.envelope.actor, self.before.as_ref(), &self.after);
        PolicyRuling { verdict: Some(verdict), rule, review, after }
    }
}
