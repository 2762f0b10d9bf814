//! The value that a statement gives, and when one named value excludes another.

use std::cmp::Ordering;

use super::amount::{Amount, Dimension, SECONDS, same_series};
use super::clause::Relation;
use super::families::Family;
use super::reading::{Part, Reading};
use super::token::{Class, Token};

#[derive(Clone, Debug)]
pub(super) enum Value {
    /// The statement is only true or false.
    Truth,
    /// With the side that a bound leaves open: `Less` for a maximum.
    Amounts(Vec<Amount>, Option<Ordering>),
    Choice(Choice),
}

#[derive(Clone, Debug)]
pub(super) struct Choice {
    pub words: Vec<String>,
    pub numbers: Vec<String>,
    pub displaced: Vec<String>,
    pub family: Option<Family>,
    /// "On AWS" and "in Ohio" answer different questions.
    preposition: Option<String>,
    is_name: bool,
    pub exclusive: bool,
}

pub(super) fn is_within(part: &[String], whole: &[String]) -> bool {
    part.iter().all(|word| whole.contains(word))
}

pub(super) fn is_choosing(relation: Relation) -> bool {
    matches!(
        relation,
        Relation::Be | Relation::Use | Relation::Change | Relation::Serve | Relation::Role | Relation::Manner
    )
}

impl Value {
    pub(super) fn of(reading: &Reading) -> Self {
        let value = || reading.playing(Part::Value);
        if value().next().is_none() {
            return Self::Truth;
        }
        if value().next().is_some_and(|first| first.amount().is_some()) {
            let bound = reading.tokens.iter().find_map(bound);
            let is_interval = reading.tokens.iter().any(|t| t.is(&["interval", "frequency", "cadence"]));
            let mut amounts: Vec<_> = value().filter_map(Token::amount).cloned().collect();
            for amount in amounts.iter_mut().filter(|amount| is_interval && amount.dimension == SECONDS) {
                amount.dimension = Dimension::Period;
            }
            return Self::Amounts(amounts, bound);
        }
        let start = reading.parts.iter().position(|part| *part == Part::Value).unwrap_or_default();
        let mut lead_up = reading.tokens[..start].iter();
        Self::Choice(Choice {
            words: value().filter(|t| t.is_word()).map(Token::idea).collect(),
            numbers: value().filter(|t| !t.is_word()).map(Token::term).collect(),
            displaced: reading.playing(Part::Displaced).filter(|t| t.is_word()).map(Token::idea).collect(),
            // A compound is of its last word's kind: "light blue".
            family: value().filter_map(Token::family).last(),
            preposition: lead_up.rfind(|t| t.class == Class::Preposition).map(|t| t.word.clone()),
            is_name: value().any(|t| t.name || t.capital),
            exclusive: reading.exclusive,
        })
    }
}

pub(super) fn bound(token: &Token) -> Option<Ordering> {
    match token.concept() {
        "maximum" => Some(Ordering::Less),
        "minimum" => Some(Ordering::Greater),
        _ => None,
    }
}

impl Choice {
    pub(super) fn excludes(&self, other: &Self, relation: Relation, other_relation: Relation) -> bool {
        let either = |test: Relation| relation == test || other_relation == test;
        let is_same_relation = relation == other_relation
            || (is_choosing(relation) && is_choosing(other_relation))
            || (either(Relation::Change) && !either(Relation::Place("work")));
        if is_within(&self.words, &other.words) || is_within(&other.words, &self.words) {
            return self.numbers.iter().zip(&other.numbers).any(|(a, b)| !same_series(a, b));
        }
        if self.words == other.displaced || other.words == self.displaced {
            return true;
        }
        // "Use short names for tests" leaves room for more advice about tests.
        let is_advice = either(Relation::Use)
            && [self, other].iter().any(|choice| !choice.is_name && choice.words.len() > 1);
        let is_elsewhere = relation == other_relation
            && matches!(relation, Relation::Place("host" | "store" | "write") | Relation::Manner)
            && self.preposition != other.preposition;
        let is_one_slot =
            is_same_relation && self.exclusive && other.exclusive && !is_elsewhere && !is_advice;
        match (self.family, other.family) {
            (Some(a), Some(b)) => a == b,
            (Some(_), None) | (None, Some(_)) => {
                is_one_slot && (self.is_name == other.is_name || relation != Relation::Be)
            }
            (None, None) => {
                is_one_slot
                    && (self.is_name == other.is_name
                        || relation != other_relation
                        || relation != Relation::Be)
                    && !self.abbreviates(other)
                    && !other.abbreviates(self)
            }
        }
    }

    /// "NYC" for "New York City", "Bob" for "Bobby".
    fn abbreviates(&self, other: &Self) -> bool {
        let initials: String = other.words.iter().filter_map(|word| word.chars().next()).collect();
        matches!(self.words.as_slice(), [short] if (initials.len() > 1 && short.starts_with(&initials))
            || (short.len() > 2 && self.is_name && other.words.iter().any(|word| word.starts_with(short.as_str()))))
    }
}
