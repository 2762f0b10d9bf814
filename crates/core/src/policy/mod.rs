//! Policies: ordered rules that a person puts in force.

mod check;
mod condition;
mod definition;
mod error;
mod file;
mod ruling;
mod situation;
#[cfg(test)]
mod tests;
mod trial;

use std::sync::{Arc, OnceLock};

use sha2::{Digest, Sha256};

use crate::Fields;
use condition::Condition;
pub use definition::{Declaration, Definition, Effect, Example, ExampleActor, ExampleCard, FieldType, Rule};
pub use error::PolicyError;
pub use ruling::Outcome;
pub use situation::{ActorFacts, CardFacts, Situation};
pub use trial::{Trial, TrialOutcome};

/// A definition that is ready to rule on writes. Clones share their compiled rules.
#[derive(Debug, Clone, Default)]
pub struct Policy(Arc<Compiled>);

#[derive(Debug, Default)]
struct Compiled {
    definition: Definition,
    /// One for each rule, compiled when a write first reaches it.
    conditions: Vec<OnceLock<Result<Condition, String>>>,
    version: OnceLock<String>,
}

/// The names that [`Policy::bundled`] knows.
pub const BUNDLED: &[&str] = &["default", "strict"];

impl Policy {
    /// The names that [`Policy::bundled`] knows.
    pub const BUNDLED: &'static [&'static str] = BUNDLED;

    /// Reads a policy file, checks it and runs its examples.
    pub fn parse(toml: &str) -> Result<Self, PolicyError> {
        let source = file::normalize(toml)?;
        Self::checked(file::read(&source)?).map_err(|fault| file::locate(&source, fault))
    }

    /// The source of a policy that ships with Memcourt.
    pub fn bundled(name: &str) -> Option<&'static str> {
        match name {
            "default" => Some(include_str!("bundled/default.toml")),
            "strict" => Some(include_str!("bundled/strict.toml")),
            _ => None,
        }
    }

    /// Makes the checks of [`Policy::parse`] on rules that did not come from a policy file.
    pub fn from_definition(definition: Definition) -> Result<Self, PolicyError> {
        Self::checked(definition).map_err(|fault| PolicyError::unplaced(fault.message))
    }

    /// Takes a definition that was checked when it was applied. Should a rule no longer compile, it
    /// rejects every write that reaches it.
    pub fn from_stored(definition: Definition) -> Self {
        let conditions = definition.rules.iter().map(|_| OnceLock::new()).collect();
        Self(Arc::new(Compiled { definition, conditions, version: OnceLock::new() }))
    }

    fn checked(definition: Definition) -> Result<Self, error::Fault> {
        let policy = Self::from_stored(definition.normalized());
        check::policy(&policy)?;
        Ok(policy)
    }

    /// What the ledger stores.
    pub fn definition(&self) -> &Definition {
        &self.0.definition
    }

    /// The SHA-256 of the definition's canonical JSON, in hex.
    pub fn version(&self) -> &str {
        self.0.version.get_or_init(|| {
            // Only a NaN or an infinity has no canonical form, and neither passes the checks or
            // can be read from JSON.
            let canonical = serde_json_canonicalizer::to_vec(self.definition()).unwrap_or_default();
            hex::encode(Sha256::digest(canonical))
        })
    }

    /// A policy file that parses to the same version.
    pub fn to_toml(&self) -> String {
        file::write(self.definition())
    }

    /// Checks requested values against the field declarations.
    pub fn validate(&self, requested: &Fields) -> Result<(), String> {
        requested.iter().try_for_each(|(name, value)| self.definition().admit(name, value))
    }

    /// Rules on a write.
    pub fn rule(&self, situation: &Situation<'_>) -> Outcome {
        ruling::rule(self, situation)
    }

    /// Each rule with its condition, or the reason why it has none.
    fn rules(&self) -> impl Iterator<Item = (&Rule, &Result<Condition, String>)> {
        let Compiled { definition, conditions, .. } = &*self.0;
        definition.rules.iter().zip(conditions).map(move |(rule, slot)| {
            let compile = || Condition::compile(&rule.when, definition).map_err(|error| error.message);
            (rule, slot.get_or_init(compile))
        })
    }
}
