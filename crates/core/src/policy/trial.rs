//! Tries a policy on bare fields, with no card and no memory.

use serde::Deserialize;
use serde_json::{Value, json};

use super::{ActorFacts, CardFacts, Definition, Policy, Rule, Situation};
use crate::{Fields, Verdict};

/// A person's write to a card that has only fields.
#[derive(Debug, Clone, Deserialize)]
pub struct Trial {
    /// To use in place of the policy in force.
    rules: Option<Vec<Rule>>,
    #[serde(default)]
    before: Fields,
    requested: Fields,
}

impl Trial {
    /// The ruling, as JSON. `in_force` is not called for a trial that brings its own rules.
    pub fn rule<E>(self, in_force: impl FnOnce() -> Result<Policy, E>) -> Result<Value, E> {
        let Self { rules, before, requested } = self;
        let own = rules.map(|rules| Policy::from_definition(Definition { rules, ..Definition::default() }));
        let policy = match own {
            None => in_force()?,
            Some(Ok(policy)) => policy,
            // A rule that cannot run never lets a write through.
            Some(Err(error)) => {
                let reason = error.to_string();
                return Ok(
                    json!({ "verdict": Verdict::Reject, "after": before, "rule": null, "reason": reason }),
                );
            }
        };
        if let Err(problem) = policy.validate(&requested) {
            let validation = json!({ "ok": false, "error": problem });
            return Ok(json!({ "verdict": null, "after": before, "validation": validation }));
        }
        let outcome = policy.rule(&Situation {
            before: &before,
            after: &before.clone().into_iter().chain(requested).collect(),
            card: CardFacts::default(),
            action: if before.is_empty() { "remember" } else { "amend" },
            actor: ActorFacts::default(),
        });
        Ok(
            json!({ "verdict": outcome.verdict, "after": outcome.after, "rule": outcome.rule, "reason": outcome.reason }),
        )
    }
}
