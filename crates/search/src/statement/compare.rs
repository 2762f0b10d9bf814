//! Whether two statements give different values for the same thing.

use super::amount::Amount;
use super::clause::Relation;
use super::reading::{Part, Reading};
use super::subject::Subject;
use super::token::{Class, Token, written};
use super::value::{Value, is_choosing, is_within};
use memcourt_core::text::sentences;

/// Longer texts are records, which say more than one thing.
pub(super) const MAX_STATEMENT_BYTES: usize = 400;

/// The values on which two statements disagree, as each wrote them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Contradiction {
    pub left: String,
    pub right: String,
}

/// Whether `a` and `b` give different values for the same thing. When in doubt, they do not.
pub fn contradiction(a: &str, b: &str) -> Option<Contradiction> {
    Statement::parse(a)?.contradicts(&Statement::parse(b)?)
}

/// What the first clause of a short text claims.
#[derive(Clone, Debug)]
pub struct Statement {
    key: String,
    /// For "we use X for Y" and "we do not use X", which share no subject: X.
    used: Option<String>,
    /// Words that may be left out, each with its group in `DETAILS`.
    details: Vec<(&'static str, String)>,
    /// The active verb and who does it, to tell "A calls B" from "B calls A".
    actor: Option<(String, Vec<String>)>,
    relation: Relation,
    negated: bool,
    past: bool,
    value: Value,
    written_value: String,
    written_predicate: String,
}

impl Statement {
    /// `None` for a long text, a question, a guess, or a text that is about nothing.
    pub fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_STATEMENT_BYTES {
            return None;
        }
        let sentence = sentences(text).next().filter(|sentence| !sentence.ends_with('?'))?;
        let reading = Reading::of(sentence);
        let (tokens, verb) = (&reading.tokens, reading.verb);
        if tokens.iter().any(|t| t.class == Class::Hedge) {
            return None;
        }
        let value = Value::of(&reading);
        let subject = Subject::of(&reading, &value);
        let is_value = |part: &Part| *part == Part::Value;
        let value_range =
            reading.parts.iter().position(is_value).zip(reading.parts.iter().rposition(is_value));
        let is_negation = |t: &Token| t.class == Class::Negation;
        let predicate_start =
            verb.map_or(0, |verb| verb.start).min(tokens.iter().position(is_negation).unwrap_or(usize::MAX));
        let actor = verb.filter(|verb| !verb.passive && verb.relation != Relation::Be).map(|verb| {
            let doers = tokens[..verb.start]
                .iter()
                .zip(&reading.parts)
                .filter(|(t, part)| t.is_content() && !is_value(part));
            (tokens[verb.at].idea(), doers.map(|(t, _)| t.idea()).collect())
        });
        let is_ours = actor.as_ref().is_some_and(|(_, doers): &(_, Vec<_>)| doers.is_empty());
        let is_about_use =
            is_ours && reading.relation() == Relation::Use && (!subject.negated || subject.is_empty());
        let used = match &value {
            Value::Choice(choice) if is_about_use && choice.numbers.is_empty() => {
                Some(format!("use: {}", choice.words.join(" ")))
            }
            _ => None,
        };
        Some(Self {
            used,
            key: subject.key(&value, reading.relation())?,
            details: subject.details,
            actor,
            relation: reading.relation(),
            negated: subject.negated,
            past: verb.is_some_and(|verb| verb.past),
            value,
            written_value: value_range
                .map_or("", |(first, last)| written(sentence, &tokens[first..=last]))
                .to_owned(),
            written_predicate: written(sentence, &tokens[predicate_start..]).to_owned(),
        })
    }

    /// Any two statements that can contradict share one of these, and few others do.
    pub fn subject_keys(&self) -> Vec<String> {
        [&self.key].into_iter().chain(&self.used).cloned().collect()
    }

    pub fn contradicts(&self, other: &Self) -> Option<Contradiction> {
        if !self.has_subject_of(other) {
            return None;
        }
        let (clash, left, right) = match (self.negated, other.negated) {
            (false, false) => (self.differs_from(other), &self.written_value, &other.written_value),
            (true, false) => (self.denies(other), &self.written_predicate, &other.written_predicate),
            (false, true) => (other.denies(self), &self.written_predicate, &other.written_predicate),
            (true, true) => return None,
        };
        clash.then(|| Contradiction { left: left.clone(), right: right.clone() })
    }

    fn has_subject_of(&self, other: &Self) -> bool {
        let only_in = |a: &Self, b: &Self| -> Vec<_> {
            a.details.iter().filter(|detail| !b.details.contains(detail)).map(|(group, _)| *group).collect()
        };
        let swaps_actors = || {
            self.actor.as_ref().zip(other.actor.as_ref()).is_some_and(
                |((verb, doers), (other_verb, others))| {
                    verb == other_verb
                        && !doers.is_empty()
                        && !others.is_empty()
                        && !doers.iter().any(|d| others.contains(d))
                },
            )
        };
        let denies_any_use = self.used.is_some() && self.used == other.used && self.negated != other.negated;
        (self.key == other.key || denies_any_use)
            && self.past == other.past
            && !only_in(self, other).iter().any(|group| only_in(other, self).contains(group))
            && !swaps_actors()
    }

    fn differs_from(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Amounts(a, a_bound), Value::Amounts(b, b_bound)) => paired(a, b).any(|(a, b)| {
                let is_outside = match (a_bound, b_bound) {
                    (Some(open), None) => b.value.total_cmp(&a.value) != *open,
                    (None, Some(open)) => a.value.total_cmp(&b.value) != *open,
                    _ => a_bound == b_bound,
                };
                is_outside && !a.agrees(b)
            }),
            (Value::Choice(a), Value::Choice(b)) => a.excludes(b, self.relation, other.relation),
            _ => false,
        }
    }

    fn denies(&self, affirmed: &Self) -> bool {
        match (&self.value, &affirmed.value) {
            (Value::Truth, Value::Truth) => true,
            (Value::Amounts(a, a_bound), Value::Amounts(b, b_bound)) => {
                a_bound == b_bound && paired(a, b).filter(|(a, b)| a.agrees(b)).count() == a.len()
            }
            (Value::Choice(a), Value::Choice(b)) => {
                let is_same_relation = self.relation == affirmed.relation
                    || a.family.is_some()
                    || (is_choosing(self.relation) && is_choosing(affirmed.relation));
                is_same_relation && is_within(&a.words, &b.words) && is_within(&a.numbers, &b.numbers)
            }
            _ => false,
        }
    }
}

/// Each amount with its counterpart: the first time with the first time, the second with the second.
fn paired<'a>(a: &'a [Amount], b: &'a [Amount]) -> impl Iterator<Item = (&'a Amount, &'a Amount)> {
    a.iter().enumerate().filter_map(move |(at, amount)| {
        let rank = a[..at].iter().filter(|earlier| earlier.dimension == amount.dimension).count();
        Some((amount, b.iter().filter(|other| amount.is_comparable(other)).nth(rank)?))
    })
}
