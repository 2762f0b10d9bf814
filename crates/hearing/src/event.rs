//! One turn of a hearing, with its stages apart.

use memcourt_core::history::{GuardView, Values};
use memcourt_core::{CardId, Fields, Verdict, words};
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

words! {
    /// What the model did with its turn.
    Move, "action" {
        Inspect = "inspect",
        Propose = "propose",
        Finalize = "finalize",
        /// The reply was not an action.
        Unreadable = "unreadable",
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Event {
    /// Counted from 1.
    pub turn: usize,
    /// The model's own words, from which all the rest follows.
    pub reply: String,
    pub action: Move,
    pub rationale: String,
    /// The record that it asked to inspect.
    pub record: Option<String>,
    /// What it concluded, on finalizing. Nothing has checked this.
    pub finding: Option<String>,
    pub requested: Values,
    pub validation: Validation,
    /// `None` when nothing was proposed, or validation failed.
    pub guard: Option<Guard>,
    /// A field that was unset is null.
    pub applied: Values,
    /// How the state changed.
    pub changes: Vec<Change>,
    /// On a memory: the card that waits for a person's `adopt`.
    pub proposal: Option<CardId>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Validation {
    pub ok: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Guard {
    pub verdict: Verdict,
    pub rule: Option<String>,
    pub reason: String,
    /// The version of the policy that ruled.
    pub policy: String,
}

/// A field before and after. Null stands for unset.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Change {
    pub name: String,
    pub before: Value,
    pub after: Value,
}

impl Event {
    pub(crate) fn new(turn: usize, reply: String) -> Self {
        Self {
            turn,
            reply,
            action: Move::Unreadable,
            rationale: String::new(),
            record: None,
            finding: None,
            requested: Values::new(),
            validation: Validation { ok: true, error: None },
            guard: None,
            applied: Values::new(),
            changes: Vec::new(),
            proposal: None,
        }
    }

    /// `None` if the guard did not rule.
    pub fn verdict(&self) -> Option<Verdict> {
        self.guard.as_ref().map(|guard| guard.verdict)
    }

    /// Notes what a ruling did to the state.
    pub(crate) fn note_effect(&mut self, before: &Fields, after: &Fields) {
        let names = after.keys().chain(before.keys().filter(|name| !after.contains_key(*name)));
        self.changes = names
            .map(|name| Change {
                name: name.clone(),
                before: json!(before.get(name)),
                after: json!(after.get(name)),
            })
            .filter(|change| change.before != change.after)
            .collect();
        self.applied =
            self.changes.iter().map(|change| (change.name.clone(), change.after.clone())).collect();
        if matches!(self.verdict(), Some(Verdict::Commit | Verdict::Repair)) && self.proposal.is_none() {
            self.applied.extend(self.requested.keys().map(|name| (name.clone(), json!(after.get(name)))));
        }
    }
}

impl From<GuardView> for Guard {
    fn from(GuardView { verdict, rule, reason, policy, .. }: GuardView) -> Self {
        Self { verdict, rule, reason, policy }
    }
}
