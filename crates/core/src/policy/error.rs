//! Why a policy was refused, and where.

use std::fmt;

/// A policy that cannot be put in force.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PolicyError {
    /// Counted from 1. Absent when the policy did not come from a file.
    pub line: Option<usize>,
    /// Counted from 1, in characters.
    pub column: Option<usize>,
    pub message: String,
}

impl PolicyError {
    pub(super) fn unplaced(message: String) -> Self {
        Self { line: None, column: None, message }
    }
}

impl fmt::Display for PolicyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let (Some(line), Some(column)) = (self.line, self.column) {
            write!(f, "line {line}, column {column}: ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for PolicyError {}

/// A fault in a definition, placed by its structure so that it can be found in a file.
#[derive(Debug)]
pub(super) struct Fault {
    pub entry: PolicyPart,
    /// The keys that lead from the entry to the value at fault.
    pub keys: Vec<String>,
    /// How many characters into that value, if it is a condition.
    pub offset: Option<usize>,
    pub message: String,
}

#[derive(Debug, Clone)]
pub(super) enum PolicyPart {
    Rule(usize),
    Field(String),
    Example(usize),
}

/// The advice for a name that is not among the known ones.
pub(super) fn use_one_of<T: fmt::Display>(known: impl IntoIterator<Item = T>) -> String {
    let known: Vec<_> = known.into_iter().map(|word| word.to_string()).collect();
    format!("use one of: {}", known.join(", "))
}
