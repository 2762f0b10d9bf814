//! Puts a policy in force, and shows what another would have ruled.

use jiff::Timestamp;
use memcourt_core::court::{as_requested, try_policy};
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Entry, Event, GuardEntry};
use memcourt_core::policy::{Outcome, Policy};
use memcourt_core::{Actor, Card, CardId, EventId, Fields, Verdict, secrets, text};
use memcourt_store::Snapshot;
use serde::Serialize;

use crate::reading::history;
use crate::{Error, ErrorKind, Result, Service, Shown};

/// A policy that was put in force.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyVersion {
    pub version: String,
    pub rules: usize,
    pub event: EventId,
    pub recorded: Timestamp,
    pub actor: Actor,
    pub reason: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyDiff {
    /// How many past proposals were run again.
    pub proposals: usize,
    pub changed: Vec<PolicyChange>,
}

/// A past proposal on which two policies differ.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyChange {
    pub event: EventId,
    pub act: Act,
    pub card: CardId,
    /// The start of the card's title or text.
    pub label: String,
    pub was: PolicyRuling,
    pub would_be: PolicyRuling,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct PolicyRuling {
    /// `None`: it fails the policy's field declarations, and does not reach the rules.
    pub verdict: Option<Verdict>,
    pub rule: Option<String>,
    pub review: bool,
    pub after: Fields,
}

impl Service {
    /// The policy in force.
    pub fn policy(&self) -> Result<Policy> {
        self.store.read()?.policy()
    }

    /// Records the change as an event, and also an agent's attempt at one. `None`: it is in force already.
    /// `saw` is the version of the policy that was shown, if one was.
    pub fn apply_policy(
        &self,
        actor: &Actor,
        policy: &Policy,
        why: Option<&str>,
        saw: Option<&str>,
    ) -> Result<Option<EventView>> {
        if let Some(kind) = secrets::redact(&policy.to_toml()).found.first() {
            return Err(Error::invalid(format!(
                "the policy holds a credential ({kind}), and a policy is never erased; take it out"
            )));
        }
        self.require_main_line()?;
        let shown = self.last_shown(Shown::Policy)?;
        let saw = saw.or(shown.as_deref());
        let applied = match self.remote()? {
            Some(remote) => remote.apply_policy(actor, policy, why, saw),
            None => self.record_policy(actor, policy, why, saw),
        };
        if applied.as_ref().err().is_none_or(|error| error.kind() == ErrorKind::Outdated) {
            self.note_shown_version(Shown::Policy, self.policy()?.version());
        }
        applied
    }

    fn record_policy(
        &self,
        actor: &Actor,
        policy: &Policy,
        why: Option<&str>,
        saw: Option<&str>,
    ) -> Result<Option<EventView>> {
        let mut writer = self.store.write(self.signer()?)?;
        let in_force = writer.snapshot().policy()?;
        let mut entry = Entry::new(Act::Policy, actor.clone());
        if !actor.is_person() {
            entry.guard = Some(GuardEntry {
                policy: in_force.version().to_owned(),
                stands: Vec::new(),
                verdict: Verdict::Reject,
            });
            entry.note.rule = Some("person_only".into());
            entry.note.ruling = Some("Only a person may change the policy. Ask one to do it.".into());
        } else if in_force.version() == policy.version() {
            return Ok(None);
        } else if saw.is_some_and(|saw| saw != in_force.version()) {
            let rules = text::excerpt(&in_force.to_toml(), 2_000).to_owned();
            return Err(Error::new(
                ErrorKind::Outdated,
                format!(
                    "the policy has changed since it was shown, so yours was not applied. Apply it again to replace this one:\n{rules}"
                ),
            ));
        } else {
            entry.policy = Some(policy.definition().clone());
            entry.note.reason = why.map(|why| {
                secrets::redact(text::excerpt(why, memcourt_core::limits::PROSE_BYTES)).text.into_owned()
            });
        }
        let event = writer.append(&entry, self.stamp()?)?;
        let event_view = history::event_view(writer.snapshot(), &event)?;
        writer.commit()?;
        Ok(Some(event_view))
    }

    /// Every policy that has been put in force, oldest first.
    pub fn policy_history(&self) -> Result<Vec<PolicyVersion>> {
        let snapshot = self.store.read()?;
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
        versions.collect()
    }

    /// Runs each past proposal, against the card as it then was, under the policy of its day and under `candidate`.
    pub fn policy_diff(&self, candidate: &Policy) -> Result<PolicyDiff> {
        let snapshot = self.store.read()?;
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
