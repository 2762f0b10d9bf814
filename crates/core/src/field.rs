//! The typed values that a card can carry beside its text.

use std::collections::BTreeMap;
use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// A card's fields by name.
pub type Fields = BTreeMap<String, FieldValue>;

/// Canonical JSON holds numbers as doubles, which are exact for integers only up to here.
pub const MAX_SAFE_INTEGER: i64 = (1 << 53) - 1;

/// One field's value.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(untagged, expecting = "a boolean, a number or text")]
pub enum FieldValue {
    Bool(bool),
    Integer(i64),
    Number(f64),
    Text(String),
}

impl FieldValue {
    /// Reads a value as typed on a command line: a JSON number or boolean is one, the rest is text.
    pub fn from_typed(typed: &str) -> Self {
        match serde_json::from_str::<Self>(typed) {
            Ok(Self::Text(_)) | Err(_) => Self::Text(typed.to_owned()),
            Ok(value) => value.normalized(),
        }
    }

    /// The form that survives canonical JSON, which writes `12.0` as `12`.
    pub fn normalized(self) -> Self {
        match self {
            Self::Number(n) if n.fract() == 0.0 && n.abs() <= MAX_SAFE_INTEGER as f64 => {
                Self::Integer(n as i64)
            }
            other => other,
        }
    }

    /// False for a number that the ledger could not store without changing it.
    pub fn is_exact(&self) -> bool {
        match *self {
            Self::Integer(n) => n.unsigned_abs() <= MAX_SAFE_INTEGER.unsigned_abs(),
            Self::Number(n) => n.abs() <= MAX_SAFE_INTEGER as f64,
            Self::Bool(_) | Self::Text(_) => true,
        }
    }
}

impl fmt::Display for FieldValue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Bool(value) => value.fmt(f),
            Self::Integer(value) => value.fmt(f),
            Self::Number(value) => value.fmt(f),
            Self::Text(value) => value.fmt(f),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_values_keep_their_json_type() {
        assert_eq!(FieldValue::from_typed("12"), FieldValue::Integer(12));
        assert_eq!(FieldValue::from_typed("12.0"), FieldValue::Integer(12));
        assert_eq!(FieldValue::from_typed("-0.5"), FieldValue::Number(-0.5));
        assert_eq!(FieldValue::from_typed("true"), FieldValue::Bool(true));
        for text in ["007", "null", "\"quoted\"", "[1]", "12 euros", ""] {
            assert_eq!(FieldValue::from_typed(text), FieldValue::Text(text.into()));
        }
    }

    #[test]
    fn numbers_past_a_doubles_precision_are_not_exact() {
        assert!(FieldValue::from_typed("9007199254740991").is_exact());
        assert!(!FieldValue::from_typed("9007199254740993").is_exact());
        assert!(!FieldValue::from_typed("99999999999999999999999").is_exact());
        assert!(!FieldValue::Number(f64::NAN).is_exact());
    }
}
