//! A rule's `when`: parsed by the `cel` crate, then checked and evaluated here.
//!
//! That crate's evaluator has no work limit, compiles a regex anew on every call, visits maps in a
//! random order and refuses `1 + 0.5`. A guard can afford none of these.

mod compile;
mod evaluate;
mod fact;
mod function;
mod pattern;
#[cfg(test)]
mod tests;
mod value;

use cel::parser::PrattParser;
use cel::{IdedExpr, ParseErrors};

use super::{Definition, Situation};
use crate::limits::{CONDITION_CHARS, CONDITION_DEPTH};
use compile::{Compiler, Node};

#[derive(Debug)]
pub(super) struct Condition(Node);

#[derive(Debug)]
pub(super) struct ConditionError {
    /// How many characters precede the fault.
    pub offset: usize,
    pub message: String,
}

impl Condition {
    /// Leaves each regex to be compiled when a write first needs it.
    pub fn compile(source: &str, definition: &Definition) -> Result<Self, ConditionError> {
        Self::build(source, Compiler::new(definition, false))
    }

    /// Compiles everything, to find what is wrong.
    pub fn check(source: &str, definition: &Definition) -> Result<(), ConditionError> {
        Self::build(source, Compiler::new(definition, true)).map(drop)
    }

    /// An error says why there is no answer.
    pub fn holds(&self, situation: &Situation<'_>) -> Result<bool, String> {
        evaluate::holds(&self.0, situation)
    }

    fn build(source: &str, compiler: Compiler<'_>) -> Result<Self, ConditionError> {
        let error = |byte: usize, message| ConditionError {
            offset: source.char_indices().take_while(|&(at, _)| at < byte).count(),
            message,
        };
        if source.chars().nth(CONDITION_CHARS).is_some() {
            return Err(error(
                0,
                format!("the condition is over {CONDITION_CHARS} characters; split it into several rules"),
            ));
        }
        let expression = parse(source).map_err(|errors| {
            let (byte, message) = first_syntax_error(source, &errors);
            error(byte, message)
        })?;
        compiler
            .condition(&expression)
            .map(Self)
            .map_err(|(id, message)| error(node_start(source, id).unwrap_or(0), message))
    }
}

fn too_deep() -> String {
    format!("the condition is nested over {CONDITION_DEPTH} deep; split it into several rules")
}

/// The crate's default parser takes milliseconds to start; this one does not.
fn parse(source: &str) -> Result<IdedExpr, ParseErrors> {
    PrattParser::new().max_recursion_depth(CONDITION_DEPTH).parse(source)
}

fn first_syntax_error(source: &str, errors: &ParseErrors) -> (usize, String) {
    let Some(error) = errors.errors.iter().find(|error| error.pos.0 > 0).or(errors.errors.first()) else {
        return (0, "the condition is not valid CEL".to_owned());
    };
    if errors.errors.iter().any(|error| error.msg.to_lowercase().contains("recursion")) {
        return (0, too_deep());
    }
    let byte = match (usize::try_from(error.pos.0 - 1), usize::try_from(error.pos.1 - 1)) {
        (Ok(line), Ok(column)) => {
            source.split_inclusive('\n').take(line).map(str::len).sum::<usize>() + column
        }
        _ => source.trim_end().len(),
    };
    let cause = error.msg.trim_start_matches("Syntax error: ");
    let rest = source.get(byte..).unwrap_or_default();
    let slips =
        [("=", "=="), ("and ", "&&"), ("or ", "||"), ("&", "&&"), ("|", "||"), ("“", "\""), ("‘", "'")];
    let hint = slips.iter().find(|(slip, meant)| rest.starts_with(slip) && !rest.starts_with(meant));
    let hint = hint.map(|(_, meant)| format!("; did you mean `{meant}`?")).unwrap_or_default();
    (byte, format!("the condition is not valid CEL: {cause}{hint}"))
}

/// The parser hands out its table of positions only with an error, so this provokes one past the end.
fn node_start(source: &str, id: u64) -> Option<usize> {
    let errors = parse(&format!("{source}\n)")).err()?;
    let (start, _) = errors.errors.first()?.source_info.as_ref()?.offset_for(id)?;
    usize::try_from(start).ok()
}
