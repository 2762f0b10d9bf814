//! Tries a policy on bare fields, with no card and no memory.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{ActorFacts, CardFacts, Definition, Outcome, Policy, Rule, Situation};
use crate::history::ValidationView;
use crate::{Fields, Verdict};

/// A person's write to a card that has only fields.
#[derive(Debug, Clone, Deserialize, JsonSchema)]
pub struct Trial {
    /// To use in place of the policy in force.
    rules: Option<Vec<Rule>>,
    #[serde(default)]
    before: Fields,
    requested: Fields,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct TrialOutcome {
    /// `None` if a value breaks its field's declaration, and so never reaches the rules.
    pub verdict: Option<Verdict>,
    pub after: Fields,
    pub rule: Option<String>,
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub validation: Option<ValidationView>,
}

impl Trial {
    /// `in_force` is not called for a trial that brings its own rules.
    pub fn rule<E>(self, in_force: impl FnOnce() -> Result<Policy, E>) -> Result<TrialOutcome, E> {
        let Self { rules, before, requested } = self;
        let own = rules.map(|rules| Policy::from_definition(Definition { rules, ..Definition::default() }));
        let policy = match own {
            None => in_force()?,
            Some(Ok(policy)) => policy,
            // A rule that cannot run never lets a write through.
            Some(Err(error)) => {
                let (verdict, reason) = (Some(Verdict::Reject), Some(error.to_string()));
                return Ok(TrialOutcome { verdict, after: before, rule: None, reason, validation: None });
            }
        };
        if let Err(problem) = policy.validate(&requested) {
            let validation = Some(ValidationView { ok: false, error: Some(problem) });
            return Ok(TrialOutcome { verdict: None, after: before, rule: None, reason: None, validation });
        }
        let outcome = policy.rule(&Situation {
            before: &before,
            after: &before.clone().into_iter().chain(requested).collect(),
            card: CardFacts::default(),
            action: if before.is_empty() { "remember" } else { "amend" },
            actor: ActorFacts::default(),
        });
        let Outcome { verdict, after, rule, reason, .. } = outcome;
        Ok(TrialOutcome { verdict: Some(verdict), after, rule, reason: Some(reason), validation: None })
    }
}
