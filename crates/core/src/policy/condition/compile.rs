//! Turns a parsed expression into a tree that is known to be well-named, well-typed and affordable.

use cel::IdedExpr;
use cel::common::ast::{
    CallExpr, ComprehensionExpr, EntryExpr, Expr, LiteralValue, SelectExpr, operators as op,
};

use super::fact::{Domain, FACTS, Fact};
use super::function::{FUNCTIONS, Function};
use super::pattern::Pattern;
use super::too_deep;
use super::value::{TYPE_NAMES, Type, Value};
use crate::limits::CONDITION_DEPTH;
use crate::policy::error::use_one_of;
use crate::policy::{Definition, FieldType};
use crate::text::fold;

/// How often `+` may copy a card's text, title or rationale in one condition.
const MAX_PROSE_COPIES: usize = 8;
const VARIABLES: &[&str] = &["before", "after", "card", "action", "actor"];

#[derive(Debug)]
pub(super) enum Node {
    Constant(Value<'static>),
    Fact(&'static Fact),
    HasFact(&'static Fact),
    Fields(Side),
    Field(Side, String),
    HasField(Side, String),
    /// The variable of the enclosing loop; loops do not nest.
    Item,
    List(Vec<Node>),
    Map(Vec<(String, Node)>),
    Call(&'static Function, Vec<Node>),
    Matches(Box<Node>, Pattern),
    /// `||` if `true` decides it, `&&` if `false` does.
    Logic {
        decisive: bool,
        terms: Vec<Node>,
    },
    Choice(Box<[Node; 3]>),
    Loop(Box<Loop>),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Side {
    Before,
    After,
}

#[derive(Debug)]
pub(super) struct Loop {
    pub kind: LoopKind,
    pub range: Node,
    pub test: Node,
}

#[derive(Debug)]
pub(super) enum LoopKind {
    All,
    Exists,
    ExistsOne,
    /// `filter` and `map`: this, for each item that passes the test.
    Collect(Node),
}

/// The ID of the parser's node at fault, and what is wrong with it.
type Refusal = (u64, String);
type Compiled = Result<(Node, Type), Refusal>;

pub(super) struct Compiler<'a> {
    definition: &'a Definition,
    compiles_patterns: bool,
    depth: u16,
    item: Option<String>,
    has_mapped: bool,
    /// How many `+` enclose the present node.
    joins: usize,
    prose_copies: usize,
}

impl<'a> Compiler<'a> {
    pub fn new(definition: &'a Definition, compiles_patterns: bool) -> Self {
        Self {
            definition,
            compiles_patterns,
            depth: 0,
            item: None,
            has_mapped: false,
            joins: 0,
            prose_copies: 0,
        }
    }

    pub fn condition(mut self, expression: &IdedExpr) -> Result<Node, Refusal> {
        self.typed(expression, Type::Bool)
    }

    fn typed(&mut self, expression: &IdedExpr, wanted: Type) -> Result<Node, Refusal> {
        match self.node(expression)? {
            (node, found) if found.may_be(wanted) => Ok(node),
            (_, found) => Err((
                expression.id,
                format!("this gives {}, where {} is needed", found.described(), wanted.described()),
            )),
        }
    }

    fn node(&mut self, expression: &IdedExpr) -> Compiled {
        let id = expression.id;
        if self.depth == CONDITION_DEPTH {
            return Err((id, too_deep()));
        }
        self.depth += 1;
        let compiled = match &expression.expr {
            Expr::Literal(literal) => constant(literal).map_err(|problem| (id, problem.to_owned())),
            Expr::Ident(name) => self.variable(name).map_err(|problem| (id, problem)),
            Expr::Select(select) => self.select(id, select),
            Expr::Call(call) => self.call(id, call),
            Expr::Comprehension(comprehension) => self.comprehension(id, comprehension),
            Expr::List(list) => {
                let items = list.elements.iter().map(|item| self.typed(item, Type::Any));
                Ok((Node::List(items.collect::<Result<_, _>>()?), Type::List))
            }
            Expr::Map(map) => {
                let entries = map.entries.iter().map(|entry| self.map_entry(entry.id, &entry.expr));
                Ok((Node::Map(entries.collect::<Result<_, _>>()?), Type::Map))
            }
            Expr::Struct(_) | Expr::Unspecified => Err((id, "a condition cannot build messages".to_owned())),
        };
        self.depth -= 1;
        compiled
    }

    fn map_entry(&mut self, id: u64, entry: &EntryExpr) -> Result<(String, Node), Refusal> {
        match entry {
            EntryExpr::MapEntry(entry) if let Some(key) = quoted(&entry.key) => {
                Ok((key.to_owned(), self.typed(&entry.value, Type::Any)?))
            }
            _ => Err((id, "a map's keys must be text in quotes".to_owned())),
        }
    }

    fn variable(&mut self, name: &str) -> Result<(Node, Type), String> {
        match name {
            _ if self.item.as_deref() == Some(name) => Ok((Node::Item, Type::Any)),
            "before" => Ok((Node::Fields(Side::Before), Type::Map)),
            "after" => Ok((Node::Fields(Side::After), Type::Map)),
            "action" => self.fact(name, name, false),
            "card" | "actor" => Err(format!("`{name}` needs a member; {}", members(name))),
            _ => match TYPE_NAMES.iter().find(|&&known| known == name) {
                Some(known) => Ok((Node::Constant(Value::Type(known)), Type::Any)),
                None => Err(format!(
                    "`{name}` is not a variable; {} (a field is `after.{name}`, and text goes in quotes)",
                    use_one_of(VARIABLES)
                )),
            },
        }
    }

    fn fact(&mut self, owner: &str, name: &str, is_test: bool) -> Result<(Node, Type), String> {
        let Some(fact) = FACTS.iter().find(|fact| fact.name == name) else {
            return Err(format!("`{name}` does not exist; {}", members(owner)));
        };
        if is_test {
            return Ok((Node::HasFact(fact), Type::Bool));
        }
        if fact.domain == Domain::Prose && self.joins > 0 {
            self.prose_copies += self.joins;
            if self.prose_copies > MAX_PROSE_COPIES || self.item.is_some() {
                return Err(format!(
                    "joining `{name}` with `+` this often is too costly; test each part by itself"
                ));
            }
        }
        Ok((Node::Fact(fact), fact.kind()))
    }

    fn select(&mut self, id: u64, select: &SelectExpr) -> Compiled {
        let SelectExpr { operand, field, test } = select;
        if let Expr::Ident(owner) = &operand.expr
            && matches!(owner.as_str(), "card" | "actor")
            && self.item.as_ref() != Some(owner)
        {
            return self.fact(owner, &format!("{owner}.{field}"), *test).map_err(|problem| (id, problem));
        }
        let map = self.typed(operand, Type::Map)?;
        let Node::Fields(side) = map else {
            let key = Node::Constant(Value::Text(field.clone().into()));
            let (name, operands, kind) = if *test {
                (op::IN, vec![key, map], Type::Bool)
            } else {
                (op::INDEX, vec![map, key], Type::Any)
            };
            return Ok((Node::Call(function(id, name)?, operands), kind));
        };
        let declaration = self.definition.declaration(field).map_err(|problem| (id, problem))?;
        let kind = match declaration.map(|declaration| declaration.field_type) {
            _ if *test => return Ok((Node::HasField(side, field.clone()), Type::Bool)),
            Some(FieldType::Integer | FieldType::Number) => Type::Number,
            Some(FieldType::Text) => Type::Text,
            Some(FieldType::Boolean) => Type::Bool,
            None => Type::Any,
        };
        Ok((Node::Field(side, field.clone()), kind))
    }

    fn call(&mut self, id: u64, call: &CallExpr) -> Compiled {
        let arguments: Vec<&IdedExpr> = call.target.as_deref().into_iter().chain(&call.args).collect();
        match (call.func_name.as_str(), arguments.as_slice()) {
            (name @ (op::LOGICAL_AND | op::LOGICAL_OR), terms) => {
                let terms =
                    terms.iter().map(|term| self.typed(term, Type::Bool)).collect::<Result<_, _>>()?;
                Ok((Node::Logic { decisive: name == op::LOGICAL_OR, terms }, Type::Bool))
            }
            (op::CONDITIONAL, [test, then, otherwise]) => {
                let test = self.typed(test, Type::Bool)?;
                let ((then, a), (otherwise, b)) = (self.node(then)?, self.node(otherwise)?);
                Ok((Node::Choice(Box::new([test, then, otherwise])), if a == b { a } else { Type::Any }))
            }
            ("matches", [text, pattern]) if let Some(source) = quoted(pattern) => {
                let text = self.typed(text, Type::Text)?;
                let is_topic = matches!(text, Node::Fact(Fact { domain: Domain::Topic, .. }));
                let compiled = Pattern::new(source.to_owned(), is_topic);
                if self.compiles_patterns {
                    compiled.check().map_err(|problem| (pattern.id, problem))?;
                }
                Ok((Node::Matches(Box::new(text), compiled), Type::Bool))
            }
            ("matches", _) => {
                Err((id, "`matches` takes one pattern in quotes, as in card.text.matches('a|b')".to_owned()))
            }
            (name, _) => self.application(id, function(id, name)?, &arguments),
        }
    }

    fn application(&mut self, id: u64, function: &'static Function, arguments: &[&IdedExpr]) -> Compiled {
        let enclosing = self.joins;
        self.joins = match function.name {
            op::ADD => enclosing + 1,
            "size" => 0,
            _ => enclosing,
        };
        let compiled: Result<(Vec<_>, Vec<_>), _> =
            arguments.iter().map(|argument| self.node(argument)).collect();
        self.joins = enclosing;
        let (mut operands, kinds) = compiled?;
        let kind = function.result(&kinds).ok_or_else(|| (id, function.refusal(kinds.into_iter())))?;
        if let ([left, right], [left_source, right_source]) = (operands.as_mut_slice(), arguments) {
            align(function, left, right).map_err(|problem| (right_source.id, problem))?;
            align(function, right, left).map_err(|problem| (left_source.id, problem))?;
        }
        Ok((Node::Call(function, operands), kind))
    }

    fn comprehension(&mut self, id: u64, comprehension: &ComprehensionExpr) -> Compiled {
        if self.item.is_some() {
            return Err((
                id,
                "a loop inside a loop can be unboundedly costly; use `in`, or several rules".to_owned(),
            ));
        }
        let (range, kind) = self.node(&comprehension.iter_range)?;
        if !kind.may_be(Type::List) && kind != Type::Map {
            return Err((id, format!("a loop needs a list or a map, not {}", kind.described())));
        }
        self.item = Some(comprehension.iter_var.clone());
        // The parser has expanded the macro into a fold, whose step shows which one it was.
        let (test, kind) = match parts(&comprehension.loop_step) {
            (op::LOGICAL_AND, [_, test]) => (Some(test), LoopKind::All),
            (op::LOGICAL_OR, [_, test]) => (Some(test), LoopKind::Exists),
            (op::CONDITIONAL, [test, step, _]) => (Some(test), self.accumulation(id, step)?),
            _ => (None, self.accumulation(id, &comprehension.loop_step)?),
        };
        let test = test.map_or(Ok(Node::Constant(Value::Bool(true))), |test| self.typed(test, Type::Bool))?;
        self.item = None;
        let result = if matches!(kind, LoopKind::Collect(_)) { Type::List } else { Type::Bool };
        Ok((Node::Loop(Box::new(Loop { kind, range, test })), result))
    }

    fn accumulation(&mut self, id: u64, step: &IdedExpr) -> Result<LoopKind, Refusal> {
        let added = parts(step).1.get(1).map(|added| &added.expr);
        match added {
            Some(Expr::Literal(_)) => Ok(LoopKind::ExistsOne),
            Some(Expr::List(list)) if let [element] = list.elements.as_slice() => {
                let element = self.typed(element, Type::Any)?;
                // Each `map` could double what the one before it made.
                if !matches!(element, Node::Item) && std::mem::replace(&mut self.has_mapped, true) {
                    return Err((
                        id,
                        "a second `map` can be unboundedly costly; use one in a rule".to_owned(),
                    ));
                }
                Ok(LoopKind::Collect(element))
            }
            _ => Err((id, "this kind of loop is not supported".to_owned())),
        }
    }
}

/// Holds the constants that a fact is compared with to the values that the fact can take.
fn align(function: &Function, subject: &Node, other: &mut Node) -> Result<(), String> {
    let Node::Fact(fact) = subject else { return Ok(()) };
    match (fact.domain, function.name, other) {
        (_, op::IN, Node::List(items)) => {
            items.iter_mut().try_for_each(|item| align(function, subject, item))
        }
        (Domain::Words(_), op::LESS | op::LESS_EQUALS | op::GREATER | op::GREATER_EQUALS, _) => {
            Err(format!("`{}` would be ordered by spelling; use `==` or `in [...]`", fact.name))
        }
        (Domain::Words(words), op::EQUALS | op::NOT_EQUALS | op::IN, Node::Constant(Value::Text(word)))
            if !words.contains(&&**word) =>
        {
            Err(format!("`{}` is never {word:?}; {}", fact.name, use_one_of(words)))
        }
        (Domain::Topic, _, Node::Constant(Value::Text(topic))) => {
            // Folding trims, but a space at either end of a fragment is part of what is sought.
            let space = |present| if present { " " } else { "" };
            *topic =
                [space(topic.starts_with(' ')), &fold(topic), space(topic.ends_with(' '))].concat().into();
            Ok(())
        }
        _ => Ok(()),
    }
}

fn constant(literal: &LiteralValue) -> Result<(Node, Type), &'static str> {
    let value = match literal {
        LiteralValue::Null => return Err("no value is ever null; test for a field with has(after.name)"),
        LiteralValue::Bytes(_) => return Err("a condition cannot use bytes; write text in quotes"),
        LiteralValue::Boolean(value) => Value::Bool(**value),
        LiteralValue::Int(value) => Value::Int(**value),
        LiteralValue::UInt(value) => {
            Value::Int(i64::try_from(**value).map_err(|_| "the number is too large")?)
        }
        LiteralValue::Double(value) => Value::Double(**value),
        LiteralValue::String(value) => Value::Text(value.inner().to_owned().into()),
    };
    let kind = value.kind();
    Ok((Node::Constant(value), kind))
}

fn function(id: u64, name: &str) -> Result<&'static Function, Refusal> {
    FUNCTIONS.iter().find(|function| function.name == name).ok_or_else(|| {
        let named = FUNCTIONS
            .iter()
            .map(|function| function.name)
            .filter(|name| name.starts_with(char::is_alphabetic));
        let others = [
            "matches",
            "has(a.b)",
            "all(x, test)",
            "exists(x, test)",
            "exists_one(x, test)",
            "filter(x, test)",
            "map(x, value)",
        ];
        (id, format!("`{name}` is not a function; {}", use_one_of(named.chain(others))))
    })
}

fn members(owner: &str) -> String {
    use_one_of(FACTS.iter().map(|fact| fact.name).filter(|name| name.starts_with(owner)))
}

fn quoted(expression: &IdedExpr) -> Option<&str> {
    if let Expr::Literal(LiteralValue::String(text)) = &expression.expr { Some(text.inner()) } else { None }
}

/// A call's name and arguments; nothing for another kind of expression.
fn parts(expression: &IdedExpr) -> (&str, &[IdedExpr]) {
    if let Expr::Call(call) = &expression.expr { (&call.func_name, &call.args) } else { ("", &[]) }
}
