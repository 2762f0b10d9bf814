//! What a statement is about.

use super::clause::{Relation, polarity};
use super::lexicon::{DETAILS, look_up};
use super::reading::{Part, Reading};
use super::token::{Class, Token};
use super::value::{Value, bound};
use crate::terms::stem;

/// Everything in a clause but its value.
#[derive(Default)]
pub(super) struct Subject {
    words: Vec<String>,
    pub details: Vec<(&'static str, String)>,
    pub negated: bool,
}

impl Subject {
    pub(super) fn of(reading: &Reading, value: &Value) -> Self {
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
                Class::Word if token.name && token.family().is_some() => subject.words.push(token.idea()),
                // "Dana's project" is not Dana, though "the Apollo project" is Apollo.
                Class::Word
                    if at > 0
                        && reading.tokens[at - 1].word == "'s"
                        && look_up(&DETAILS, token.concept()) == Some("service") =>
                {
                    subject.words.push(token.idea())
                }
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

    pub(super) fn is_empty(&self) -> bool {
        self.words.is_empty() && self.details.is_empty()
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
        let undone = verb.word.strip_prefix("un").filter(|rest| polar.is_none() && rest.ends_with("ed"));
        self.negated ^= undone.is_some();
        let concept = polar.map(|(word, _)| word).or(undone).unwrap_or(verb.concept());
        match (value, relation) {
            (_, Relation::Be | Relation::Change) if !matches!(value, Value::Truth) || concept == "set" => {}
            (Value::Truth, _) => self.words.push(stem(concept).into_owned()),
            (Value::Amounts(..), Relation::Place("store")) => self.add("retention"),
            (Value::Amounts(..), _)
                if ["run", "held", "host"].iter().any(|light| verb.word.starts_with(light)) => {}
            (Value::Choice(_), Relation::Place(_) | Relation::Serve) => {}
            (_, Relation::Use | Relation::Have) => {}
            (Value::Amounts(..), _) if bound(verb).is_some() => {}
            _ => self.add(concept),
        }
    }

    pub(super) fn key(&self, value: &Value, relation: Relation) -> Option<String> {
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
