//! Separates what a clause is about from the value that it gives.

use std::ops::Range;

use super::amount::{Amount, Dimension};
use super::clause::{Relation, Verb, find_verb, main_clause, polarity};
use super::lexicon::{ADJECTIVES, ATTRIBUTES, DETAILS, MEMBERSHIPS, ONCE_ONLY, SHARED_ROLES, look_up};
use super::token::{Class, Token, tokens};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Part {
    Subject,
    Value,
    /// What the value replaces or beats: "instead of X", "from X".
    Displaced,
    /// When or why a change was made.
    Aside,
}

/// A sentence's main clause, with the part that each token plays.
pub(super) struct Reading {
    pub tokens: Vec<Token>,
    pub parts: Vec<Part>,
    pub verb: Option<Verb>,
    /// The wording leaves room for only one named value, whatever its kind.
    pub exclusive: bool,
}

impl Reading {
    pub(super) fn of(sentence: &str) -> Self {
        let tokens = main_clause(&tokens(sentence));
        let mut reading = Self {
            verb: find_verb(&tokens),
            parts: vec![Part::Subject; tokens.len()],
            tokens,
            exclusive: false,
        };
        reading.mark_displaced();
        let is_event = reading.verb.is_some_and(|verb| {
            verb.past
                && match verb.relation {
                    Relation::Many => true,
                    Relation::Place("host" | "write" | "store") | Relation::Manner => !verb.passive,
                    _ => false,
                }
        });
        if !is_event && !reading.tokens.iter().any(|t| t.class == Class::Additive) && !reading.mark_amounts()
        {
            reading.mark_choice();
        }
        reading
    }

    pub(super) fn playing(&self, part: Part) -> impl Iterator<Item = &Token> {
        self.tokens
            .iter()
            .zip(&self.parts)
            .filter(move |(t, p)| **p == part && t.is_content())
            .map(|(t, _)| t)
    }

    pub(super) fn relation(&self) -> Relation {
        self.verb.map_or(Relation::Other, |verb| verb.relation)
    }

    fn predicate(&self) -> impl Iterator<Item = usize> {
        (self.verb.map_or(0, |verb| verb.at + 1)..self.tokens.len())
            .filter(|&at| self.parts[at] == Part::Subject)
    }

    fn preposition(&self, words: &[&str]) -> Option<usize> {
        self.predicate().find(|&at| self.tokens[at].class == Class::Preposition && self.tokens[at].is(words))
    }

    /// The run of content words that starts at `from`, after any article.
    fn phrase(&self, from: usize) -> Range<usize> {
        let rest = || self.tokens.iter().skip(from);
        let is_opening = |t: &&Token| {
            matches!(t.class, Class::Definite | Class::Indefinite | Class::Filler | Class::Negation)
        };
        let skipped = rest().take_while(is_opening).count();
        let start = (from + skipped).min(self.tokens.len());
        start..start + rest().skip(skipped).take_while(|t| t.is_content() || t.is(&["'s", "&"])).count()
    }

    fn mark(&mut self, range: Range<usize>, part: Part) {
        self.parts[range].fill(part);
    }

    fn mark_displaced(&mut self) {
        let markers: &[&str] = match self.relation() {
            Relation::Change => &["instead", "from"],
            Relation::Use
                if self.verb.is_some_and(|verb| self.tokens[verb.at].word.starts_with("prefer")) =>
            {
                &["instead", "over", "to"]
            }
            Relation::Use => &["instead", "over"],
            _ => &["instead"],
        };
        if let Some(at) = self.preposition(markers) {
            let skipped = usize::from(self.tokens.get(at + 1).is_some_and(|t| t.class == Class::Preposition));
            self.mark(at..self.phrase(at + 1 + skipped).end, Part::Displaced);
        }
        if let Some(to) = self.preposition(&["to"]).filter(|_| self.relation() == Relation::Change) {
            let is_date =
                |at: usize| self.tokens.get(at).and_then(Token::amount).is_some_and(Amount::is_date);
            let starts_aside = |&at: &usize| {
                self.tokens[at].is(&["after", "following", "last", "yesterday", "today", "this"])
                    || (self.tokens[at].word == "in" && is_date(at + 1))
            };
            if let Some(aside) = (to + 2..self.tokens.len()).find(starts_aside) {
                self.mark(aside..self.tokens.len(), Part::Aside);
            }
        }
    }

    fn mark_amounts(&mut self) -> bool {
        let amount = |at: usize| self.tokens.get(at).and_then(Token::amount);
        let mut places: Vec<usize> = self.predicate().filter(|&at| self.can_be_value(at)).collect();
        if let Some(to) = self.preposition(&["to"]).filter(|_| self.relation() == Relation::Change) {
            places.retain(|&at| at > to);
        }
        // "Two approvals are required."
        if places.is_empty() && self.polar_word() == Some("require") && amount(0).is_some() {
            places.push(0);
        }
        let is_measure =
            |at: &usize| amount(*at).is_some_and(|a| !a.says_when() && a.dimension != Dimension::Ordinal);
        if let Some(first) = places.iter().copied().find(is_measure) {
            // A range or a size goes on: "10 to 20", "6 x 9".
            let goes_on = |at: usize| {
                amount(at).is_some()
                    || (self.tokens[at].is(&["to", "x", "by", "and"]) && amount(at + 1).is_some())
            };
            let more = (first + 1..self.tokens.len())
                .take_while(|&at| goes_on(at) && !amount(at).is_some_and(Amount::is_date));
            places = (first..=first + more.count()).collect();
        } else if self.days_qualify(&places) {
            places.retain(|&at| !amount(at).is_some_and(Amount::is_date));
        }
        places.iter().for_each(|&at| self.parts[at] = Part::Value);
        !places.is_empty()
    }

    fn polar_word(&self) -> Option<&'static str> {
        self.verb.and_then(|verb| polarity(&self.tokens[verb.at])).map(|(word, _)| word)
    }

    fn can_be_value(&self, at: usize) -> bool {
        let Some(amount) = self.tokens[at].amount() else { return false };
        let previous = at.checked_sub(1).map(|at| &self.tokens[at]);
        let Some(verb) = self.verb else {
            let is_bare = amount.dimension == Dimension::Count
                && !self.tokens.get(at + 1).is_some_and(Token::is_plural);
            return previous.is_some_and(|t| !is_bare || t.is_word())
                && amount.dimension != Dimension::Ordinal;
        };
        let word = &self.tokens[verb.at];
        match amount.dimension {
            _ if verb.relation == Relation::Change && previous.is_some_and(|t| t.word == "by") => false,
            _ if amount.says_when() && verb.past => {
                verb.relation == Relation::Be || look_up(&ONCE_ONLY, &word.word).is_some()
            }
            Dimension::Version => verb.relation != Relation::Many || self.polar_word() == Some("require"),
            Dimension::Ordinal => !verb.past && verb.relation != Relation::Many,
            _ if amount.is_date() => {
                !matches!(verb.relation, Relation::Many | Relation::Place("work"))
                    && self.polar_word().is_none()
            }
            _ => true,
        }
    }

    /// Whether days say when a time applies ("opens at 9 on Mondays") rather than being part of it.
    fn days_qualify(&self, places: &[usize]) -> bool {
        let find =
            |test: fn(&Amount) -> bool| places.iter().find(|&&at| self.tokens[at].amount().is_some_and(test));
        let Some((clock, &day)) = find(|a| a.dimension == Dimension::Clock).zip(find(Amount::is_date)) else {
            return false;
        };
        let is_hours = self
            .verb
            .is_some_and(|verb| ["open", "clos"].iter().any(|v| self.tokens[verb.at].word.starts_with(v)));
        is_hours || (*clock < day && self.tokens[day].word.ends_with('s'))
    }

    fn mark_choice(&mut self) {
        let Some(verb) = self.verb else { return };
        let Some((mut value, exclusive)) = self.choice(verb).filter(|(value, _)| !value.is_empty()) else {
            return;
        };
        let is_list = self.tokens.get(value.end).is_some_and(|t| t.is(&["and", "or"]));
        if is_list || self.tokens[verb.start].is(&["can", "may"]) {
            return;
        }
        self.exclusive = exclusive;
        // The noun in "the MIT licence" belongs to the subject.
        let last = &self.tokens[value.end - 1];
        if value.len() > 1 && !last.name && (is_attribute(last) || DETAILS.contains(last.concept())) {
            self.exclusive |= is_attribute(last);
            value.end -= 1;
        }
        let has_family =
            self.tokens[value.clone()].iter().position(|t| t.family().is_some()).map(|at| value.start + at);
        for at in value {
            let token = &self.tokens[at];
            let in_compound = token.joined || self.tokens.get(at + 1).is_some_and(|next| next.joined);
            if has_family.is_none_or(|known| at == known || token.name || in_compound || !token.is_word()) {
                self.parts[at] = Part::Value;
            }
        }
    }

    /// Where the named value is, and whether the wording excludes others.
    fn choice(&mut self, verb: Verb) -> Option<(Range<usize>, bool)> {
        let object = self.phrase(verb.at + 1);
        let subject = Some(self.phrase(0)).map(|phrase| phrase.start..phrase.end.min(verb.start));
        let after = |words: &[&str]| self.preposition(words).map(|at| self.phrase(at + 1));
        let has_purpose =
            self.tokens.iter().any(|t| t.class == Class::Preposition && t.is(&["for", "as", "to"]));
        let is_indefinite = self.tokens[verb.at..object.start].iter().any(|t| t.class == Class::Indefinite);
        let agent = after(&["by"]).filter(|_| verb.passive);
        match verb.relation {
            Relation::Many => None,
            Relation::Use if verb.passive => Some((subject?, has_purpose)),
            _ if self.polar_word().is_some_and(|word| word != "use") => None,
            Relation::Role | Relation::Serve | Relation::Place("host") | Relation::Manner
                if agent.is_some() =>
            {
                Some((agent?, true))
            }
            Relation::Place(_) if agent.is_some() => {
                self.verb = Some(Verb { relation: Relation::Role, ..verb });
                Some((agent?, true))
            }
            Relation::Use if object.is_empty() => Some((after(&["on", "with"])?, has_purpose)),
            Relation::Use => Some((object, has_purpose)),
            Relation::Change => Some((after(&["to", "in"])?, true)),
            Relation::Role | Relation::Serve
                if !verb.passive
                    && !object.is_empty()
                    && !is_indefinite
                    && subject.as_ref().is_some_and(|s| !s.is_empty()) =>
            {
                Some((subject?, true))
            }
            Relation::Place("work") => {
                after(&["at", "for"]).map(|place| (place, true)).or_else(|| self.quality())
            }
            Relation::Place(_) | Relation::Manner | Relation::Role | Relation::Serve => {
                let place = after(&["in", "on", "at", "to", "with", "under", "as", "via", "through", "from"]);
                // People go to many places; alerts go to one service.
                let is_outing = |place: &Range<usize>| {
                    self.tokens[verb.at].concept() == "go"
                        && !self.tokens[place.clone()].iter().any(|t| t.name)
                };
                place
                    .filter(|place| !is_outing(place) && !self.tokens[place.start - 1].is(&["every", "each"]))
                    .map(|place| (place, true))
                    .or_else(|| {
                        self.tokens[object.clone()]
                            .iter()
                            .any(|t| t.family().is_some())
                            .then_some((object, false))
                    })
            }
            Relation::Be if object.is_empty() => {
                let place = after(&["in", "at", "on"])?;
                // One can be on several teams, but in one room.
                let is_definite = self.tokens[place.start - 1].class == Class::Definite
                    && self.preposition(&["on"]).is_none();
                let exclusive = is_definite || self.tokens[place.clone()].iter().any(|t| t.name);
                self.verb = Some(Verb { relation: Relation::Place("live"), ..verb });
                Some((place, exclusive))
            }
            Relation::Be => Some(self.complement(verb, object, is_indefinite)),
            Relation::Have | Relation::Other => self.quality(),
        }
    }

    /// The value of "X is Y", which is X in "Ana is the team lead".
    fn complement(&self, verb: Verb, object: Range<usize>, is_indefinite: bool) -> (Range<usize>, bool) {
        let (subject, said) = (&self.tokens[..verb.start], &self.tokens[object.clone()]);
        let is_name =
            |t: &Token| t.is_content() && (t.capital || t.name || t.family().is_some()) && !is_attribute(t);
        let is_role = self.tokens[object.start - 1].class == Class::Definite
            || said.iter().any(|t| t.word == "'s" || t.word == "oncall");
        if is_role
            && !said.iter().any(|t| SHARED_ROLES.contains(&t.word))
            && !subject.is_empty()
            && subject.iter().all(is_name)
        {
            return (0..verb.start, true);
        }
        let is_description = said
            .iter()
            .all(|t| t.is_past() || ["ing", "able", "ful", "ous"].iter().any(|end| t.word.ends_with(end)));
        let is_whole = object.end == self.tokens.len();
        let is_membership = matches!(subject, [.., owner, group] if owner.word == "'s" && MEMBERSHIPS.contains(&group.word))
            && !said.iter().any(|t| ADJECTIVES.contains(&t.word));
        let is_setting = ((self.tokens[verb.at].word == "=" || is_membership) && is_whole)
            || subject.iter().any(is_attribute);
        // A heading such as "Lesson:" can introduce any number of things.
        let is_heading =
            self.tokens[verb.at].class == Class::Colon && !(is_whole && said.iter().all(|t| t.name));
        (
            object,
            (said.iter().any(|t| t.name) && !is_indefinite && !is_heading) || (is_setting && !is_description),
        )
    }

    fn quality(&self) -> Option<(Range<usize>, bool)> {
        let at = self.predicate().find(|&at| self.tokens[at].family().is_some())?;
        Some((at..at + 1, false))
    }
}

pub(super) fn is_attribute(token: &Token) -> bool {
    token.is_word() && ATTRIBUTES.contains(token.concept())
}
