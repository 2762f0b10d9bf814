//! Runs a policy's rules over one write.

use super::definition::{abridge, show_fields};
use super::{Effect, Policy, Rule, Situation};
use crate::{Fields, Verdict};

/// Rules that keep undoing each other are cut off after this many repairs.
const MAX_REPAIRS: usize = 5;

/// What a policy ruled.
#[derive(Debug, Clone, PartialEq)]
pub struct Outcome {
    pub verdict: Verdict,
    /// The rule that rejected or forgot, or else the first that matched.
    pub rule: Option<String>,
    pub reason: String,
    /// The card's fields once the ruling is applied, whatever the verdict.
    pub after: Fields,
    /// Whether the change waits for a person. Never set with `COMMIT` or `REJECT`.
    pub review: bool,
    /// The repair rules that were applied, in order.
    pub repairs: Vec<String>,
}

pub(super) fn rule(policy: &Policy, situation: &Situation<'_>) -> Outcome {
    let mut outcome = Outcome {
        verdict: Verdict::Commit,
        rule: None,
        reason: String::new(),
        after: situation.after.clone(),
        review: false,
        repairs: Vec::new(),
    };
    let before = situation.before;
    'from_the_top: loop {
        for (rule, condition) in policy.rules() {
            let now = Situation { after: &outcome.after, ..*situation };
            match condition.as_ref().map_err(String::clone).and_then(|condition| condition.holds(&now)) {
                Ok(true) => {}
                Ok(false) => continue,
                Err(cause) => {
                    let reason = format!("rule `{}` could not be evaluated: {cause}", rule.name);
                    return outcome.dropped(Verdict::Reject, rule, reason, before);
                }
            }
            match rule.then {
                Effect::Reject => return outcome.dropped(Verdict::Reject, rule, explain(rule), before),
                Effect::Forget => {
                    let mut outcome = outcome.dropped(Verdict::Forget, rule, explain(rule), before);
                    outcome.after.retain(|name, _| !rule.fields.contains(name));
                    return outcome;
                }
                Effect::Repair if outcome.repairs.len() == MAX_REPAIRS => {
                    let reason = format!(
                        "rule `{}` still matches after {MAX_REPAIRS} repairs ({}); \
                         a repair must set values that the rules accept",
                        rule.name,
                        outcome.repairs.join(", ")
                    );
                    return outcome.dropped(Verdict::Reject, rule, reason, before);
                }
                Effect::Repair => {
                    outcome.note(rule);
                    outcome.repairs.push(rule.name.clone());
                    outcome.after.extend(rule.set.clone());
                    continue 'from_the_top;
                }
                Effect::Review if outcome.review => {}
                Effect::Review => {
                    outcome.note(rule);
                    outcome.review = true;
                }
            }
        }
        if outcome.verdict == Verdict::Commit {
            outcome.reason.push_str("no rule matched");
        }
        return outcome;
    }
}

impl Outcome {
    /// Records a rule that lets the write go on in a changed form.
    fn note(&mut self, rule: &Rule) {
        self.verdict = Verdict::Repair;
        match self.rule {
            Some(_) => self.reason.push_str("; "),
            None => self.rule = Some(rule.name.clone()),
        }
        self.reason.push_str(&explain(rule));
    }

    /// Drops the request, and with it any repairs.
    fn dropped(self, verdict: Verdict, rule: &Rule, reason: String, before: &Fields) -> Self {
        let review = self.review && verdict == Verdict::Forget;
        Self { verdict, rule: Some(rule.name.clone()), reason, after: before.clone(), review, ..self }
    }
}

fn explain(rule: &Rule) -> String {
    rule.reason.as_ref().map(|reason| reason.trim().to_owned()).unwrap_or_else(|| {
        let effect = match rule.then {
            Effect::Reject => "rejects a write".to_owned(),
            Effect::Repair => format!("sets {}", show_fields(&rule.set)),
            Effect::Forget => format!("drops the request and unsets {}", rule.fields.join(", ")),
            Effect::Review => "holds a write for review".to_owned(),
        };
        let when = rule.when.split_whitespace().collect::<Vec<_>>().join(" ");
        format!("rule `{}` {effect} when {}", rule.name, abridge(&when))
    })
}
