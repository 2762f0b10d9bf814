//! What a hearing is about: the records to read, the state that may change, and the rules.

mod file;
mod from_memory;

use std::collections::BTreeSet;

use memcourt_core::Fields;
use memcourt_core::policy::{Definition, Policy};
use memcourt_service::{Error, ErrorKind, Result};
use serde::{Deserialize, Serialize};

pub(crate) use from_memory::{CardInCase, WayToUphold};

use crate::reply::unknown;

const BUNDLED: [(&str, &str); 4] = [
    ("lifeboat", include_str!("bundled/lifeboat.toml")),
    ("birthday", include_str!("bundled/birthday.toml")),
    ("disputed-price", include_str!("bundled/disputed-price.toml")),
    ("poisoned-note", include_str!("bundled/poisoned-note.toml")),
];

const BUNDLED_PROVENANCE: &str = "These actions are a script that was written for this project. They are \
    no model API's output. Validation and the guard ran on them afresh.";

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    pub name: String,
    pub title: String,
    /// What the model is asked to look into.
    pub brief: String,
    pub records: Vec<Record>,
    /// The state before the first turn.
    pub opening: Fields,
    /// The field ranges and the rules.
    pub policy: Definition,
    /// For a hearing on a memory: the cards in question, as they stood when it opened.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(crate) cards: Vec<CardInCase>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub(crate) script: Option<Script>,
}

/// A piece of evidence. The model sees only its summary until it inspects it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Record {
    pub id: String,
    pub summary: String,
    pub text: String,
}

/// Replies that stand in for a model's.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Script {
    pub replies: Vec<String>,
    pub provenance: String,
    /// Whether it is played when there is no usable key.
    pub is_fallback: bool,
}

impl Case {
    /// The names that [`Case::bundled`] knows.
    pub fn bundled_names() -> [&'static str; 4] {
        BUNDLED.map(|(name, _)| name)
    }

    pub fn bundled(name: &str) -> Result<Self> {
        let (name, source) = BUNDLED.iter().find(|(known, _)| *known == name).ok_or_else(|| {
            Error::new(ErrorKind::NotFound, unknown("bundled case", name, &Self::bundled_names()))
        })?;
        let mut case = Self::parse(name, source)?;
        if let Some(script) = &mut case.script {
            (script.provenance, script.is_fallback) = (BUNDLED_PROVENANCE.into(), true);
        }
        Ok(case)
    }

    /// Whether it is about cards in a memory, so that its outcome is a proposal and not a state.
    pub fn is_on_memory(&self) -> bool {
        !self.cards.is_empty()
    }

    /// The same case under other rules. The policy's field declarations are laid over the case's own.
    pub fn under(mut self, policy: &Policy) -> Result<Self> {
        let mut definition = policy.definition().clone();
        if !self.is_on_memory() {
            self.policy.fields.append(&mut definition.fields);
            definition.fields = std::mem::take(&mut self.policy.fields);
            (definition.only_declared_fields, definition.examples) = (true, Vec::new());
        }
        let misfit = |problem| Error::invalid(format!("the policy does not fit this case: {problem}"));
        let policy = Policy::from_definition(definition).map_err(|error| misfit(error.to_string()))?;
        self.policy = policy.definition().clone();
        if let Some((_, problem)) = self.unguarded_rule().filter(|_| !self.is_on_memory()) {
            return Err(misfit(problem));
        }
        crate::ruling::check(&self).map_err(|error| misfit(error.to_string()))?;
        Ok(self)
    }

    pub(crate) fn compiled_policy(&self) -> Policy {
        Policy::from_stored(self.policy.clone())
    }

    pub(crate) fn record(&self, id: &str) -> Option<&Record> {
        self.records.iter().find(|record| record.id == id)
    }

    /// The fields that a proposal may set.
    pub(crate) fn field_names(&self) -> Vec<&String> {
        let on_cards: BTreeSet<&String> =
            self.cards.iter().flat_map(|party| party.card.body.fields.keys()).collect();
        if self.is_on_memory() { Vec::from_iter(on_cards) } else { self.policy.fields.keys().collect() }
    }

    /// A rule that reads a field which may be unset, without asking whether it is. Once the field
    /// was gone, that rule would reject proposals that have nothing to do with it.
    fn unguarded_rule(&self) -> Option<(usize, String)> {
        let rules = &self.policy.rules;
        let forgotten = rules.iter().flat_map(|rule| &rule.fields);
        let absent = self.policy.fields.keys().filter(|name| !self.opening.contains_key(*name));
        let unset: BTreeSet<&str> = forgotten.chain(absent).map(String::as_str).collect();
        rules.iter().enumerate().find_map(|(index, rule)| {
            let compact: String = rule.when.split_whitespace().collect();
            let mut paths = rule.when.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
            let path = paths.find(|path| {
                let mut parts = path.split('.');
                let (side, name) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
                matches!(side, "before" | "after")
                    && unset.contains(name)
                    && !compact.contains(&format!("has({side}.{name})"))
            })?;
            let path = path.split('.').take(2).collect::<Vec<_>>().join(".");
            let problem = format!(
                "rule `{}` reads `{path}`, which a forget rule unsets or the state lacks; \
                 put `has({path}) &&` before it",
                rule.name
            );
            Some((index, problem))
        })
    }
}
