//! Whether two statements give different values for the same thing.

use std::cmp::Ordering;

use super::amount::{Amount, same_series};
use super::clause::{Relation, polarity};
use super::families::Family;
use super::lexicon::{DETAILS, look_up};
use super::reading::{Part, Reading};
use super::token::{Class, Token, written};
use crate::text::{sentences, stem};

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

#[derive(Clone, Debug)]
enum Value {
    /// The statement is only true or false.
    Truth,
    /// With the side that a bound leaves open: `Less` for a maximum.
    Amounts(Vec<Amount>, Option<Ordering>),
    Choice(Choice),
}

#[derive(Clone, Debug)]
struct Choice {
    words: Vec<String>,
    numbers: Vec<String>,
    displaced: Vec<String>,
    family: Option<Family>,
    is_name: bool,
    exclusive: bool,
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
        Some(Self {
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

    /// Equal for any two statements that can contradict, and for few others.
    pub fn subject_key(&self) -> String {
        self.key.clone()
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
        self.key == other.key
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
        // "Not in the API service" says less than "not in the API".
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

fn is_within(part: &[String], whole: &[String]) -> bool {
    part.iter().all(|word| whole.contains(word))
}

fn is_choosing(relation: Relation) -> bool {
    matches!(
        relation,
        Relation::Be | Relation::Use | Relation::Change | Relation::Serve | Relation::Role | Relation::Manner
    )
}

impl Value {
    fn of(reading: &Reading) -> Self {
        let value = || reading.playing(Part::Value);
        if value().next().is_none() {
            return Self::Truth;
        }
        if value().next().is_some_and(|first| first.amount().is_some()) {
            let bound = reading.tokens.iter().find_map(bound);
            return Self::Amounts(value().filter_map(Token::amount).cloned().collect(), bound);
        }
        Self::Choice(Choice {
            words: value().filter(|t| t.is_word()).map(Token::idea).collect(),
            numbers: value().filter(|t| !t.is_word()).map(Token::term).collect(),
            displaced: reading.playing(Part::Displaced).filter(|t| t.is_word()).map(Token::idea).collect(),
            family: value().find_map(Token::family),
            is_name: value().any(|t| t.name || t.capital),
            exclusive: reading.exclusive,
        })
    }
}

fn bound(token: &Token) -> Option<Ordering> {
    match token.concept() {
        "maximum" => Some(Ordering::Less),
        "minimum" => Some(Ordering::Greater),
        _ => None,
    }
}

impl Choice {
    fn excludes(&self, other: &Self, relation: Relation, other_relation: Relation) -> bool {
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
        let is_one_slot = is_same_relation && self.exclusive && other.exclusive;
        match (self.family, other.family) {
            // Software runs on several platforms at once.
            (Some(a), Some(b)) if a == b => a.noun() != "platform" || !either(Relation::Place("host")),
            (Some(a), Some(b)) => {
                a.can_replace(b) && self.exclusive && other.exclusive && !either(Relation::Place("host"))
            }
            // A place that is not a country may lie in one.
            (Some(known), None) | (None, Some(known)) => {
                is_one_slot
                    && known.noun() != "country"
                    && (self.is_name == other.is_name || relation != Relation::Be)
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

/// Everything in a clause but its value.
#[derive(Default)]
struct Subject {
    words: Vec<String>,
    details: Vec<(&'static str, String)>,
    negated: bool,
}

impl Subject {
    fn of(reading: &Reading, value: &Value) -> Self {
        let mut subject = Self::default();
        let (mut in_condition, mut is_origin) = (false, false);
        for (at, token) in
            reading.tokens.iter().enumerate().filter(|(at, _)| reading.parts[*at] == Part::Subject)
        {
            let in_predicate = reading.verb.is_some_and(|verb| at > verb.at) && !in_condition;
            match token.class {
                Class::Word if reading.verb.is_some_and(|verb| verb.at == at) => {
                    subject.add_verb(token, reading.relation(), value)
                }
                Class::Word
                    if in_predicate
                        && token.is(&["on", "off", "true", "false"])
                        && !token.joined
                        && matches!(value, Value::Truth) =>
                {
                    subject.add_verb(token, Relation::Other, value);
                }
                Class::Word if matches!(value, Value::Amounts(..)) && bound(token).is_some() => {}
                Class::Word if is_origin => subject.words.push(format!("<{}", token.idea())),
                Class::Word => subject.add(token.concept()),
                Class::Label | Class::Amount(_) => subject.words.push(token.term()),
                Class::Negation if !in_condition => subject.negated ^= true,
                Class::Preposition
                    if token.word == "without" && in_predicate && matches!(value, Value::Truth) =>
                {
                    subject.negated ^= true
                }
                Class::Condition | Class::Question => in_condition = true,
                _ => {}
            }
            let before_value = reading.parts.get(at + 1) == Some(&Part::Value);
            let before_amount = reading.tokens.get(at + 1).is_some_and(|next| next.amount().is_some());
            let changes_meaning = token.is(&["he", "she", "they", "unless", "except"])
                || (token.class == Class::Negation && in_condition)
                || (token.word == "without" && !(in_predicate && matches!(value, Value::Truth)))
                || (token.is(&["over", "under"]) && before_amount)
                || (token.is(&["after", "until"]) && !before_value);
            if changes_meaning {
                subject.words.push(token.word.clone());
            }
            if token.class == Class::Preposition {
                is_origin = token.word == "from";
            }
            is_origin &= reading.verb.is_none_or(|verb| verb.start != at + 1) && !before_value;
        }
        subject
    }

    fn add(&mut self, concept: &str) {
        let term = stem(concept).into_owned();
        match look_up(&DETAILS, concept) {
            Some(group) => self.details.push((group, term)),
            None => self.words.push(term),
        }
    }

    fn add_verb(&mut self, verb: &Token, relation: Relation, value: &Value) {
        let polar =
            polarity(verb).filter(|(word, _)| *word != "open" || !matches!(value, Value::Amounts(..)));
        self.negated ^= polar.is_some_and(|(_, affirms)| !affirms);
        let concept = polar.map_or(verb.concept(), |(word, _)| word);
        match (value, relation) {
            (_, Relation::Be | Relation::Change) if !matches!(value, Value::Truth) || concept == "set" => {}
            (Value::Truth, _) => self.words.push(stem(concept).into_owned()),
            (Value::Amounts(..), Relation::Place("store")) => self.add("retention"),
            (Value::Amounts(..), Relation::Place("host" | "live"))
            | (Value::Choice(_), Relation::Place(_) | Relation::Serve) => {}
            (_, Relation::Use | Relation::Have) => {}
            (Value::Amounts(..), _) if bound(verb).is_some() => {}
            _ => self.add(concept),
        }
    }

    fn key(&self, value: &Value, relation: Relation) -> Option<String> {
        let mut words: Vec<&str> = self.words.iter().map(String::as_str).collect();
        if words.is_empty() || matches!(value, Value::Truth) {
            let details = || self.details.iter();
            // With nothing else to go by, the kind of thing is the subject, or else its attribute.
            let is_needed = |group: &str| {
                matches!(value, Value::Truth) && !words.is_empty() && group != "service" && group != "default"
            };
            let first = ["service", "price", "request"]
                .into_iter()
                .find(|group| words.is_empty() && details().any(|(g, _)| g == group));
            let kept: Vec<_> =
                details().filter(|(group, _)| Some(*group) == first || is_needed(group)).collect();
            words.extend(kept.into_iter().map(|(_, word)| word.as_str()));
        }
        let family_term;
        if let Value::Choice(choice) = value {
            match (choice.family, relation) {
                (_, Relation::Be) if words.is_empty() => return None,
                (_, Relation::Place(place)) if words.is_empty() && place != "host" => words.push(place),
                (Some(family), _) if words.is_empty() => {
                    family_term = stem(family.noun());
                    words.push(&family_term);
                }
                // Other values would be true as well, so only a denial of this one contradicts it.
                (None, _) if !choice.exclusive || words.is_empty() => {
                    words.extend(choice.words.iter().chain(&choice.displaced).map(String::as_str));
                }
                _ => {}
            }
        }
        words.sort_unstable();
        words.dedup();
        (!words.is_empty()).then(|| words.join(" "))
    }
}
