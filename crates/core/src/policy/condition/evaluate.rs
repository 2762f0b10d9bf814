//! Evaluates a compiled condition within a fixed amount of work.

use std::sync::Arc;

use cel::common::ast::operators as op;

use super::compile::{Loop, LoopKind, Node, Side};
use super::function::Function;
use super::value::Value;
use crate::Fields;
use crate::limits::EVALUATION_WORK;
use crate::policy::Situation;

const WORK_PER_NODE: usize = 64;
/// Making a byte costs more than reading one, which also bounds memory.
const WORK_PER_BYTE_MADE: usize = 4;
const WORK_PER_BYTE_MATCHED: usize = 4;

type Evaluated<'a> = Result<Value<'a>, String>;

pub(super) fn holds<'a>(node: &'a Node, situation: &Situation<'a>) -> Result<bool, String> {
    Evaluation { situation: *situation, work: 0, item: None, maps: [None, None] }.truth(node)
}

struct Evaluation<'a> {
    situation: Situation<'a>,
    work: usize,
    item: Option<Value<'a>>,
    /// `before` and `after` as values, made only if a rule uses one whole.
    maps: [Option<Value<'a>>; 2],
}

impl<'a> Evaluation<'a> {
    fn spend(&mut self, work: usize) -> Result<(), String> {
        self.work = self.work.saturating_add(work);
        if self.work > EVALUATION_WORK {
            return Err(
                "it takes too much work on a card this large; simplify the rule or shorten the card".into()
            );
        }
        Ok(())
    }

    fn fields(&self, side: Side) -> (&'static str, &'a Fields) {
        match side {
            Side::Before => ("before", self.situation.before),
            Side::After => ("after", self.situation.after),
        }
    }

    fn truth(&mut self, node: &'a Node) -> Result<bool, String> {
        match self.value(node)? {
            Value::Bool(holds) => Ok(holds),
            other => Err(format!(
                "it gives {} where true or false is needed; compare the value, or test for a field with has()",
                other.kind().described()
            )),
        }
    }

    fn value(&mut self, node: &'a Node) -> Evaluated<'a> {
        self.spend(WORK_PER_NODE)?;
        let value = match node {
            Node::Constant(Value::Text(text)) => Value::from(&**text),
            Node::Constant(value) => value.clone(),
            Node::Fact(fact) => (fact.read)(&self.situation),
            Node::HasFact(fact) => {
                Value::Bool(![Value::Int(0), "".into()].contains(&(fact.read)(&self.situation)))
            }
            Node::Fields(side) => {
                let entries = self.fields(*side).1.iter().map(|(name, value)| (name.into(), value.into()));
                self.maps[*side as usize]
                    .get_or_insert_with(|| Value::Map(Arc::new(entries.collect())))
                    .clone()
            }
            Node::Field(side, name) => {
                let (side, fields) = self.fields(*side);
                let missing =
                    || format!("`{side}.{name}` is not set; guard it with `has({side}.{name}) && ...`");
                fields.get(name).ok_or_else(missing)?.into()
            }
            Node::HasField(side, name) => Value::Bool(self.fields(*side).1.contains_key(name)),
            Node::Item => self.item.clone().ok_or("a loop's variable is used outside it")?,
            Node::List(items) => {
                Value::List(items.iter().map(|item| self.value(item)).collect::<Result<_, _>>()?)
            }
            Node::Map(entries) => {
                let entries = entries.iter().map(|(key, value)| Ok((key.into(), self.value(value)?)));
                Value::Map(Arc::new(entries.collect::<Result<_, String>>()?))
            }
            Node::Call(function, operands) => self.call(function, operands)?,
            Node::Matches(text, pattern) => match self.value(text)? {
                Value::Text(text) => {
                    self.spend(text.len().saturating_mul(WORK_PER_BYTE_MATCHED))?;
                    Value::Bool(pattern.is_match(&text)?)
                }
                other => return Err(format!("`matches` cannot be applied to {}", other.kind().described())),
            },
            Node::Logic { decisive, terms } => decide(*decisive, terms.iter().map(|term| self.truth(term)))?,
            Node::Choice(parts) => {
                let [test, then, otherwise] = &**parts;
                let chosen = if self.truth(test)? { then } else { otherwise };
                return self.value(chosen);
            }
            Node::Loop(each) => self.iterate(each)?,
        };
        if let Value::Text(std::borrow::Cow::Owned(made)) = &value {
            self.spend(made.len().saturating_mul(WORK_PER_BYTE_MADE))?;
        }
        Ok(value)
    }

    fn call(&mut self, function: &Function, operands: &'a [Node]) -> Evaluated<'a> {
        let values = operands.iter().map(|operand| self.value(operand)).collect::<Result<Vec<_>, _>>()?;
        // A look-up does not read the whole map.
        let is_lookup = matches!(function.name, op::INDEX | op::IN);
        let read = values.iter().filter(|value| !(is_lookup && matches!(value, Value::Map(_))));
        self.spend(read.map(Value::weight).sum())?;
        (function.apply)(&values).unwrap_or_else(|| Err(function.refusal(values.iter().map(Value::kind))))
    }

    fn iterate(&mut self, each: &'a Loop) -> Evaluated<'a> {
        let items: Arc<[Value<'a>]> = match self.value(&each.range)? {
            Value::List(items) => items,
            Value::Map(entries) => entries.keys().cloned().map(Value::Text).collect(),
            other => return Err(format!("a loop needs a list or a map, not {}", other.kind().described())),
        };
        let passes = |this: &mut Self, item: &Value<'a>| {
            this.item = Some(item.clone());
            this.truth(&each.test)
        };
        let element = match &each.kind {
            LoopKind::All => return decide(false, items.iter().map(|item| passes(self, item))),
            LoopKind::Exists => return decide(true, items.iter().map(|item| passes(self, item))),
            LoopKind::ExistsOne => &Node::Item,
            LoopKind::Collect(element) => element,
        };
        let mut kept = Vec::new();
        for item in items.iter() {
            if passes(self, item)? {
                kept.push(self.value(element)?);
            }
        }
        Ok(match each.kind {
            LoopKind::ExistsOne => Value::Bool(kept.len() == 1),
            _ => Value::List(kept.into()),
        })
    }
}

/// As in CEL, a term that decides the result outweighs another's error, in either order.
fn decide<'a>(decisive: bool, terms: impl Iterator<Item = Result<bool, String>>) -> Evaluated<'a> {
    let mut failure = None;
    for term in terms {
        match term {
            Ok(holds) if holds == decisive => return Ok(Value::Bool(decisive)),
            Ok(_) => {}
            Err(error) => failure = failure.or(Some(error)),
        }
    }
    failure.map_or(Ok(Value::Bool(!decisive)), Err)
}
