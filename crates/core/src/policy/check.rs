//! Everything that can be found wrong with a policy before it meets a write.

use std::collections::BTreeSet;

use super::condition::Condition;
use super::definition::{abridge, number, show_fields};
use super::error::{Fault, PolicyPart, use_one_of};
use super::situation::{ACTIONS, DOORS};
use super::{
    ActorFacts, CardFacts, Declaration, Definition, Effect, Example, FieldType, Policy, Rule, Situation,
};
use crate::limits::{POLICY_EXAMPLES, POLICY_RULES, RULE_NAME_CHARS, RULE_REASON_CHARS};
use crate::{FieldValue, Fields};

/// The entry being checked, and what messages call it.
struct CheckedPart {
    entry: PolicyPart,
    label: String,
}

impl CheckedPart {
    fn fault(&self, keys: &[&str], problem: impl AsRef<str>) -> Fault {
        Fault {
            entry: self.entry.clone(),
            keys: keys.iter().map(|&key| key.to_owned()).collect(),
            offset: None,
            message: format!("{}: {}", self.label, problem.as_ref()),
        }
    }

    fn require(&self, holds: bool, key: &str, problem: impl AsRef<str>) -> Result<(), Fault> {
        if holds { Ok(()) } else { Err(self.fault(&[key], problem)) }
    }

    fn storable<'a>(&self, key: &str, values: impl IntoIterator<Item = &'a FieldValue>) -> Result<(), Fault> {
        let exact = values.into_iter().all(FieldValue::is_exact);
        self.require(exact, key, format!("a number in `{key}` cannot be stored exactly; stay below 2^53"))
    }

    fn admitted(&self, key: &str, fields: &Fields, definition: &Definition) -> Result<(), Fault> {
        self.storable(key, fields.values())?;
        fields.iter().try_for_each(|(name, value)| {
            definition.admit(name, value).map_err(|problem| self.fault(&[key, name], problem))
        })
    }
}

pub(super) fn policy(policy: &Policy) -> Result<(), Fault> {
    let definition = policy.definition();
    for (name, field) in &definition.fields {
        let label = format!("field `{}`", abridge(name));
        declaration(&CheckedPart { entry: PolicyPart::Field(name.clone()), label }, name, field)?;
    }
    let mut names = BTreeSet::new();
    for (index, each) in definition.rules.iter().enumerate() {
        let subject =
            CheckedPart { entry: PolicyPart::Rule(index), label: format!("rule `{}`", abridge(&each.name)) };
        subject.require(
            index < POLICY_RULES,
            "name",
            format!("a policy has at most {POLICY_RULES} rules"),
        )?;
        subject.require(names.insert(&each.name), "name", "an earlier rule has this name; choose another")?;
        rule(&subject, each, definition)?;
    }
    for (index, case) in definition.examples.iter().enumerate() {
        let label = match &case.name {
            Some(name) => format!("example `{}`", abridge(name)),
            None => format!("example {}", index + 1),
        };
        let subject = CheckedPart { entry: PolicyPart::Example(index), label };
        subject.require(
            index < POLICY_EXAMPLES,
            "verdict",
            format!("a policy has at most {POLICY_EXAMPLES} examples"),
        )?;
        example(&subject, case, policy)?;
    }
    Ok(())
}

fn declaration(subject: &CheckedPart, name: &str, field: &Declaration) -> Result<(), Fault> {
    let numeric = matches!(field.field_type, FieldType::Integer | FieldType::Number);
    for (key, bound) in [("min", &field.min), ("max", &field.max)] {
        let Some(bound) = bound else { continue };
        subject.require(numeric, key, format!("`{key}` needs the type \"integer\" or \"number\""))?;
        subject.require(number(bound).is_some(), key, format!("`{key}` must be a number"))?;
        subject.storable(key, [bound])?;
    }
    if let (Some(min), Some(max)) = (&field.min, &field.max) {
        subject.require(number(min) <= number(max), "min", "`min` is above `max`, so no value fits")?;
    }
    let Some(allowed) = &field.one_of else { return Ok(()) };
    subject.require(!allowed.is_empty(), "one_of", "`one_of` is empty, so no value fits")?;
    subject.storable("one_of", allowed)?;
    let unlisted = Declaration { one_of: None, ..field.clone() };
    allowed
        .iter()
        .try_for_each(|value| unlisted.admit(name, value))
        .map_err(|problem| subject.fault(&["one_of"], problem))
}

fn rule(subject: &CheckedPart, rule: &Rule, definition: &Definition) -> Result<(), Fault> {
    let texts = [
        ("name", Some(rule.name.as_str()), RULE_NAME_CHARS),
        ("reason", rule.reason.as_deref().map(str::trim), RULE_REASON_CHARS),
    ];
    for (key, text, limit) in texts {
        let Some(text) = text else { continue };
        let fits =
            !text.trim().is_empty() && text.chars().count() <= limit && !text.contains(char::is_control);
        subject.require(fits, key, format!("`{key}` must be one line of 1 to {limit} characters"))?;
    }
    Condition::check(&rule.when, definition)
        .map_err(|error| Fault { offset: Some(error.offset), ..subject.fault(&["when"], error.message) })?;
    let companions = [
        (Effect::Repair, "set", !rule.set.is_empty(), "set = { discount = 30 }"),
        (Effect::Forget, "fields", !rule.fields.is_empty(), "fields = [\"discount\"]"),
    ];
    for (effect, key, given, sample) in companions {
        let needed = rule.then == effect;
        subject.require(given || !needed, "then", format!("a {effect} needs `{key}`, as in {sample}"))?;
        subject.require(needed || !given, key, format!("`{key}` goes only with then = \"{effect}\""))?;
    }
    for name in &rule.fields {
        definition.declaration(name).map_err(|problem| subject.fault(&["fields"], problem))?;
    }
    subject.admitted("set", &rule.set, definition)
}

fn example(subject: &CheckedPart, case: &Example, policy: &Policy) -> Result<(), Fault> {
    subject.storable("before", case.before.values())?;
    subject.admitted("requested", &case.requested, policy.definition())?;
    let (card, actor) = (case.card.clone().unwrap_or_default(), case.actor.clone().unwrap_or_default());
    let person = ActorFacts::default();
    let actor = ActorFacts {
        authority: actor.authority.unwrap_or(person.authority),
        door: actor.door.as_deref().unwrap_or(person.door),
        member: actor.member.as_deref().unwrap_or_default(),
    };
    let card = CardFacts {
        kind: card.kind.unwrap_or_default(),
        state: card.state.unwrap_or_default(),
        authority: card.authority.unwrap_or(actor.authority),
        priority: card.priority.unwrap_or_default().into(),
        topic: card.topic.as_deref().unwrap_or_default(),
        title: card.title.as_deref().unwrap_or_default(),
        text: card.text.as_deref().unwrap_or_default(),
        rationale: card.rationale.as_deref().unwrap_or_default(),
        evidence: card.evidence.unwrap_or_default() as usize,
    };
    let action = case.action.as_deref().unwrap_or(if case.before.is_empty() { "remember" } else { "amend" });
    subject.require(
        ACTIONS.contains(&action),
        "action",
        format!("unknown action; {}", use_one_of(ACTIONS)),
    )?;
    subject.require(DOORS.contains(&actor.door), "actor", format!("unknown door; {}", use_one_of(DOORS)))?;

    let mut after = case.before.clone();
    after.extend(case.requested.clone());
    let got = policy.rule(&Situation { before: &case.before, after: &after, card, action, actor });
    let expect = |key, holds, expected: String, found: String| {
        subject.require(holds, key, format!("expected {expected} but got {found}, because {}", got.reason))
    };
    expect("verdict", got.verdict == case.verdict, case.verdict.to_string(), got.verdict.to_string())?;
    if let Some(after) = &case.after {
        expect("after", got.after == *after, show_fields(after), show_fields(&got.after))?;
    }
    case.review.map_or(Ok(()), |review| {
        expect("review", got.review == review, format!("review = {review}"), got.review.to_string())
    })
}
