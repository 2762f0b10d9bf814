//! The operators and functions that take their arguments already evaluated.

use std::cmp::Ordering;

use cel::common::ast::operators as op;

use super::value::Type::{self, Any, Bool, List, Map, Number, Text};
use super::value::Value;
use crate::policy::definition::abridge;

#[derive(Debug)]
pub(super) struct Function {
    /// As the parser names it. A method's receiver is its first argument.
    pub name: &'static str,
    /// The argument types that it accepts, each with its result.
    pub signatures: &'static [(&'static [Type], Type)],
    pub apply: Apply,
}

/// `None` means that the arguments are of the wrong types.
type Apply = for<'a> fn(&[Value<'a>]) -> Answer<'a>;
type Answer<'a> = Option<Result<Value<'a>, String>>;
type Signatures = &'static [(&'static [Type], Type)];

const COMPARISON: Signatures = &[(&[Number, Number], Bool), (&[Text, Text], Bool), (&[Bool, Bool], Bool)];
const EQUALITY: Signatures = &[
    (&[Number, Number], Bool),
    (&[Text, Text], Bool),
    (&[Bool, Bool], Bool),
    (&[List, List], Bool),
    (&[Map, Map], Bool),
];
const ARITHMETIC: Signatures = &[(&[Number, Number], Number)];
const SEARCH: Signatures = &[(&[Text, Text], Bool)];
const REWRITE: Signatures = &[(&[Text], Text)];
const TO_NUMBER: Signatures = &[(&[Number], Number), (&[Text], Number)];

const fn function(name: &'static str, signatures: Signatures, apply: Apply) -> Function {
    Function { name, signatures, apply }
}

pub(super) const FUNCTIONS: &[Function] =
    &[
        function(op::EQUALS, EQUALITY, |v| truth(v.first()? == v.get(1)?)),
        function(op::NOT_EQUALS, EQUALITY, |v| truth(v.first()? != v.get(1)?)),
        function(op::LESS, COMPARISON, |v| compare(v, Ordering::is_lt)),
        function(op::LESS_EQUALS, COMPARISON, |v| compare(v, Ordering::is_le)),
        function(op::GREATER, COMPARISON, |v| compare(v, Ordering::is_gt)),
        function(op::GREATER_EQUALS, COMPARISON, |v| compare(v, Ordering::is_ge)),
        function(op::LOGICAL_NOT, &[(&[Bool], Bool)], |v| {
            if let [Value::Bool(b)] = v { truth(!b) } else { None }
        }),
        function(op::NEGATE, &[(&[Number], Number)], |v| {
            calculate(&[Value::Int(0), v.first()?.clone()], i64::checked_sub, |a, b| a - b)
        }),
        function(op::ADD, &[(&[Number, Number], Number), (&[Text, Text], Text), (&[List, List], List)], add),
        function(op::SUBSTRACT, ARITHMETIC, |v| calculate(v, i64::checked_sub, |a, b| a - b)),
        function(op::MULTIPLY, ARITHMETIC, |v| calculate(v, i64::checked_mul, |a, b| a * b)),
        function(op::DIVIDE, ARITHMETIC, |v| calculate(v, i64::checked_div, |a, b| a / b)),
        function(op::MODULO, ARITHMETIC, |v| calculate(v, i64::checked_rem, |a, b| a % b)),
        function(op::IN, &[(&[Any, List], Bool), (&[Text, Map], Bool)], |v| match v {
            [item, Value::List(items)] => truth(items.contains(item)),
            [Value::Text(key), Value::Map(entries)] => truth(entries.contains_key(key)),
            _ => None,
        }),
        function(op::INDEX, &[(&[List, Number], Any), (&[Map, Text], Any)], index),
        function("size", &[(&[Text], Number), (&[List], Number), (&[Map], Number)], |v| match v {
            [Value::Text(text)] => Some(Ok(text.chars().count().into())),
            [Value::List(items)] => Some(Ok(items.len().into())),
            [Value::Map(entries)] => Some(Ok(entries.len().into())),
            _ => None,
        }),
        function("contains", SEARCH, |v| search(v, |text, part| text.contains(part))),
        function("startsWith", SEARCH, |v| search(v, |text, part| text.starts_with(part))),
        function("endsWith", SEARCH, |v| search(v, |text, part| text.ends_with(part))),
        function("lowerAscii", REWRITE, |v| rewrite(v, str::to_ascii_lowercase)),
        function("upperAscii", REWRITE, |v| rewrite(v, str::to_ascii_uppercase)),
        function("trim", REWRITE, |v| rewrite(v, |text| text.trim().to_owned())),
        function("int", TO_NUMBER, |v| match v {
            [Value::Int(n)] => Some(Ok(Value::Int(*n))),
            [Value::Double(n)] if n.abs() < i64::MAX as f64 => Some(Ok(Value::Int(*n as i64))),
            [Value::Double(_)] => Some(Err("the number is too large for `int`".into())),
            [Value::Text(text)] => {
                Some(text.parse().map(Value::Int).map_err(|_| "the text is not an integer".into()))
            }
            _ => None,
        }),
        function("double", TO_NUMBER, |v| match v.first()? {
            Value::Text(text) => Some(finite(text.parse().unwrap_or(f64::NAN), "the text is not a number")),
            other => Some(Ok(Value::Double(other.number()?))),
        }),
        function("string", &[(&[Text], Text), (&[Number], Text), (&[Bool], Text)], |v| match v.first()? {
            Value::Text(text) => Some(Ok(Value::Text(text.clone()))),
            Value::Int(n) => Some(Ok(Value::Text(n.to_string().into()))),
            Value::Double(n) => Some(Ok(Value::Text(n.to_string().into()))),
            Value::Bool(b) => Some(Ok(Value::Text(b.to_string().into()))),
            _ => None,
        }),
        function("type", &[(&[Any], Any)], |v| Some(Ok(Value::Type(v.first()?.type_name())))),
    ];

impl Function {
    /// What it gives for arguments of these types, if it can take them.
    pub fn result(&self, given: &[Type]) -> Option<Type> {
        let fits = |wanted: &[Type]| {
            wanted.len() == given.len() && wanted.iter().zip(given).all(|(a, b)| a.may_be(*b))
        };
        let results = self.signatures.iter().filter(|(wanted, _)| fits(wanted)).map(|&(_, result)| result);
        results.reduce(|a, b| if a == b { a } else { Any })
    }

    pub fn refusal(&self, given: impl Iterator<Item = Type>) -> String {
        let given: Vec<_> = given.map(Type::described).collect();
        let given = if given.is_empty() { "nothing".to_owned() } else { given.join(" and ") };
        format!("`{}` cannot be applied to {given}", self.name.replace(['_', '@'], ""))
    }
}

fn truth<'a>(holds: bool) -> Answer<'a> {
    Some(Ok(Value::Bool(holds)))
}

fn compare<'a>(values: &[Value<'a>], accepts: fn(Ordering) -> bool) -> Answer<'a> {
    truth(accepts(values.first()?.order(values.get(1)?)?))
}

fn search<'a>(values: &[Value<'a>], finds: fn(&str, &str) -> bool) -> Answer<'a> {
    let [Value::Text(text), Value::Text(part)] = values else { return None };
    truth(finds(text, part))
}

fn rewrite<'a>(values: &[Value<'a>], change: fn(&str) -> String) -> Answer<'a> {
    let [Value::Text(text)] = values else { return None };
    Some(Ok(Value::Text(change(text).into())))
}

/// As in CEL, two integers give an integer or an error.
fn calculate<'a>(
    values: &[Value<'a>],
    exact: fn(i64, i64) -> Option<i64>,
    real: fn(f64, f64) -> f64,
) -> Answer<'a> {
    let [a, b] = values else { return None };
    let failure = "it divides by zero or overflows";
    Some(match (a, b) {
        (Value::Int(a), Value::Int(b)) => exact(*a, *b).map(Value::Int).ok_or_else(|| failure.to_owned()),
        _ => finite(real(a.number()?, b.number()?), failure),
    })
}

/// A NaN would make every comparison false, and so let a write past a prohibition.
fn finite<'a>(number: f64, otherwise: &str) -> Result<Value<'a>, String> {
    if number.is_finite() { Ok(Value::Double(number)) } else { Err(otherwise.to_owned()) }
}

fn add<'a>(values: &[Value<'a>]) -> Answer<'a> {
    match values {
        [Value::Text(a), Value::Text(b)] => Some(Ok(Value::Text([&**a, &**b].concat().into()))),
        [Value::List(a), Value::List(b)] => {
            Some(Ok(Value::List(a.iter().chain(b.iter()).cloned().collect())))
        }
        _ => calculate(values, i64::checked_add, |a, b| a + b),
    }
}

fn index<'a>(values: &[Value<'a>]) -> Answer<'a> {
    match values {
        [Value::List(items), Value::Int(at)] => {
            let item = usize::try_from(*at).ok().and_then(|at| items.get(at));
            Some(item.cloned().ok_or_else(|| format!("the list has no item {at}")))
        }
        [Value::Map(entries), Value::Text(key)] => {
            let missing =
                || format!("there is no key {:?}; test for it first with `in` or has()", abridge(key));
            Some(entries.get(key).cloned().ok_or_else(missing))
        }
        _ => None,
    }
}
