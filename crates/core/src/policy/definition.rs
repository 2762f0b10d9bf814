//! A policy as data. Ledgers keep this JSON and versions are its hash, so a new key must be optional
//! and left out when unset.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};

use super::error::use_one_of;
use crate::{Authority, FieldValue, Fields, Kind, State, Verdict};

/// Everything that a policy says.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Definition {
    #[serde(alias = "rule")]
    pub rules: Vec<Rule>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub fields: BTreeMap<String, Declaration>,
    /// Whether a field with no declaration is refused.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub only_declared_fields: bool,
    #[serde(alias = "example", skip_serializing_if = "Vec::is_empty")]
    pub examples: Vec<Example>,
}

/// A condition, and what happens to a write that meets it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Rule {
    pub name: String,
    /// The condition, in CEL.
    pub when: String,
    pub then: Effect,
    /// The values that a repair applies.
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub set: Fields,
    /// The fields that a forget unsets.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub fields: Vec<String>,
    /// Shown to the writer in place of a generated explanation.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
}

crate::words! {
    /// What a rule does when it matches.
    Effect, "effect" {
        Reject = "reject",
        Repair = "repair",
        Forget = "forget",
        /// The write waits for a person, and the remaining rules still apply.
        Review = "review",
    }
}

/// The values that one field may take.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Declaration {
    #[serde(rename = "type")]
    pub field_type: FieldType,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub min: Option<FieldValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub max: Option<FieldValue>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub one_of: Option<Vec<FieldValue>>,
}

crate::words! {
    /// The type of a declared field.
    FieldType, "field type" {
        Integer = "integer",
        /// With or without a fraction.
        Number = "number",
        #[serde(alias = "string")]
        Text = "text",
        Boolean = "boolean",
    }
}

/// A write, and the ruling that the policy's author expects for it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Example {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub before: Fields,
    #[serde(default, skip_serializing_if = "Fields::is_empty")]
    pub requested: Fields,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub card: Option<ExampleCard>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub action: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actor: Option<ExampleActor>,
    #[serde(deserialize_with = "verdict_in_any_case")]
    pub verdict: Verdict,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub after: Option<Fields>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub review: Option<bool>,
}

/// Declares a table in which every key may be left out.
macro_rules! overrides {
    ($(#[$doc:meta])* $name:ident { $($key:ident: $type:ty),+ }) => {
        $(#[$doc])*
        #[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
        #[serde(deny_unknown_fields)]
        pub struct $name {
            $(#[serde(skip_serializing_if = "Option::is_none")] pub $key: Option<$type>,)+
        }
    };
}

overrides! {
    /// How an example's card differs from a current decision.
    ExampleCard {
        kind: Kind, state: State, authority: Authority, priority: i32, topic: String, title: String,
        text: String, rationale: String, evidence: u32
    }
}

overrides! {
    /// How an example's actor differs from a person at the command line.
    ExampleActor { authority: Authority, door: String, member: String }
}

fn verdict_in_any_case<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Verdict, D::Error> {
    String::deserialize(deserializer)?.parse().map_err(serde::de::Error::custom)
}

impl Definition {
    /// The form that comes back from the ledger, where `30.0` is `30`.
    pub(super) fn normalized(mut self) -> Self {
        let set = self.rules.iter_mut().flat_map(|rule| rule.set.values_mut());
        let declared = self.fields.values_mut().flat_map(|field| {
            field.min.iter_mut().chain(&mut field.max).chain(field.one_of.iter_mut().flatten())
        });
        let shown = self
            .examples
            .iter_mut()
            .flat_map(|case| [&mut case.before, &mut case.requested].into_iter().chain(&mut case.after))
            .flat_map(Fields::values_mut);
        for value in set.chain(declared).chain(shown) {
            *value = value.clone().normalized();
        }
        self
    }

    /// The declaration of a field, which may have none unless the policy demands one.
    pub(super) fn declaration(&self, name: &str) -> Result<Option<&Declaration>, String> {
        match self.fields.get(name) {
            None if self.only_declared_fields && self.fields.is_empty() => {
                Err(format!("`{name}` is not a declared field, and the policy declares none"))
            }
            None if self.only_declared_fields => {
                Err(format!("`{name}` is not a declared field; {}", use_one_of(self.fields.keys())))
            }
            declaration => Ok(declaration),
        }
    }

    pub(super) fn admit(&self, name: &str, value: &FieldValue) -> Result<(), String> {
        self.declaration(name)?.map_or(Ok(()), |declaration| declaration.admit(name, value))
    }
}

impl Declaration {
    pub(super) fn admit(&self, name: &str, value: &FieldValue) -> Result<(), String> {
        let value = &value.clone().normalized();
        let (fits, wanted) = match self.field_type {
            FieldType::Integer => (matches!(value, FieldValue::Integer(_)), "an integer"),
            FieldType::Number => (number(value).is_some_and(f64::is_finite), "a number"),
            FieldType::Text => (matches!(value, FieldValue::Text(_)), "text"),
            FieldType::Boolean => (matches!(value, FieldValue::Bool(_)), "true or false"),
        };
        let demand = match (&self.min, &self.max, &self.one_of) {
            _ if !fits => wanted.to_owned(),
            (Some(min), _, _) if number(value) < number(min) => format!("at least {min}"),
            (_, Some(max), _) if number(value) > number(max) => format!("at most {max}"),
            (_, _, Some(allowed)) if !allowed.contains(value) => {
                format!("one of {}", allowed.iter().map(show).collect::<Vec<_>>().join(", "))
            }
            _ => return Ok(()),
        };
        Err(format!("`{name}` must be {demand}, not {}", show(value)))
    }
}

pub(super) fn number(value: &FieldValue) -> Option<f64> {
    match *value {
        FieldValue::Integer(n) => Some(n as f64),
        FieldValue::Number(n) => Some(n),
        FieldValue::Bool(_) | FieldValue::Text(_) => None,
    }
}

/// A value for a message. Text is quoted, so that `"5"` and `5` look different.
fn show(value: &FieldValue) -> String {
    match value {
        FieldValue::Text(text) => format!("{:?}", abridge(text)),
        other => other.to_string(),
    }
}

/// Fields for a message, as `a = 1, b = "x"`.
pub(super) fn show_fields(fields: &Fields) -> String {
    if fields.is_empty() {
        return "no fields".to_owned();
    }
    fields.iter().map(|(name, value)| format!("{name} = {}", show(value))).collect::<Vec<_>>().join(", ")
}

/// As much of a text as suits a message.
pub(super) fn abridge(text: &str) -> String {
    let mut rest = text.chars();
    let start: String = rest.by_ref().take(120).collect();
    if rest.next().is_some() { start + "…" } else { start }
}
