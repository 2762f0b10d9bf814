//! The policy file: reading and writing TOML, and finding a fault's line and column in it.

use std::collections::BTreeMap;

use serde::Serialize;
use toml::de::{DeTable, DeValue};

use super::error::{Fault, PolicyPart};
use super::{Declaration, Definition, Example, PolicyError, Rule};
use crate::limits::{POLICY_BYTES, size};

/// Removes what an editor adds, so that a policy has the same version on every system.
pub(super) fn normalize(source: &str) -> Result<String, PolicyError> {
    if source.len() > POLICY_BYTES {
        return Err(PolicyError::unplaced(format!(
            "the file is over {}, which is the limit for a policy",
            size(POLICY_BYTES)
        )));
    }
    Ok(source.trim_start_matches('\u{feff}').replace("\r\n", "\n"))
}

pub(super) fn read(source: &str) -> Result<Definition, PolicyError> {
    toml::from_str(source).map_err(|error| {
        // "Field" means a card's field everywhere else in a policy.
        let message =
            error.message().replace("unknown field", "unknown key").replace("missing field", "missing key");
        placed(source, error.span().map(|span| span.start), message)
    })
}

pub(super) fn write(definition: &Definition) -> String {
    /// A file names its tables in the singular.
    #[derive(Serialize)]
    struct PolicyFile<'a> {
        #[serde(skip_serializing_if = "Option::is_none")]
        only_declared_fields: Option<bool>,
        #[serde(skip_serializing_if = "BTreeMap::is_empty")]
        fields: &'a BTreeMap<String, Declaration>,
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        rule: &'a [Rule],
        #[serde(skip_serializing_if = "<[_]>::is_empty")]
        example: &'a [Example],
    }
    let Definition { rules, fields, only_declared_fields, examples } = definition;
    let only_declared_fields = only_declared_fields.then_some(true);
    // TOML can hold every definition. Were that to change, the text must not pass for an empty policy.
    toml::to_string(&PolicyFile { only_declared_fields, fields, rule: rules, example: examples })
        .unwrap_or_else(|error| format!("this policy cannot be written as TOML: {error}\n"))
}

pub(super) fn locate(source: &str, fault: Fault) -> PolicyError {
    placed(source, byte_offset(source, &fault), fault.message)
}

fn byte_offset(source: &str, fault: &Fault) -> Option<usize> {
    let root = DeValue::Table(DeTable::parse(source).ok()?.into_inner());
    let nth =
        |keys: [&str; 2], index: usize| keys.iter().find_map(|&key| root.get(key))?.get_ref().get(index);
    let mut value = match &fault.entry {
        PolicyPart::Rule(index) => nth(["rule", "rules"], *index),
        PolicyPart::Example(index) => nth(["example", "examples"], *index),
        PolicyPart::Field(name) => root.get("fields")?.get_ref().get(name.as_str()),
    }?;
    for key in &fault.keys {
        value = value.get_ref().get(key.as_str()).unwrap_or(value);
    }
    let inside = fault.offset.and_then(|chars| offset_in_string(source.get(value.span())?, chars));
    Some(value.span().start + inside.unwrap_or(0))
}

/// Where a character of a string's value stands in the string as written, with its quotes and escapes.
fn offset_in_string(written: &str, chars: usize) -> Option<usize> {
    let has_escapes = written.starts_with('"');
    let openers = ["\"\"\"\n", "'''\n", "\"\"\"", "'''", "\"", "'"];
    let mut rest = openers.iter().find_map(|opener| written.strip_prefix(opener))?;
    let mut passed = 0;
    loop {
        let escape = rest.strip_prefix('\\').filter(|_| has_escapes);
        if let Some(continued) = escape.filter(|escape| escape.starts_with(char::is_whitespace)) {
            rest = continued.trim_start();
            continue;
        }
        if passed == chars {
            return Some(written.len() - rest.len());
        }
        let width = match escape.and_then(|escape| escape.chars().next()) {
            Some('U') => 10,
            Some('u') => 6,
            Some('x') => 4,
            Some(_) => 2,
            None => rest.chars().next()?.len_utf8(),
        };
        rest = rest.get(width..)?;
        passed += 1;
    }
}

fn placed(source: &str, offset: Option<usize>, message: String) -> PolicyError {
    let preceding = offset.and_then(|offset| source.get(..offset));
    PolicyError {
        line: preceding.map(|text| text.split('\n').count()),
        column: preceding.map(|text| text.chars().rev().take_while(|&c| c != '\n').count() + 1),
        message,
    }
}
