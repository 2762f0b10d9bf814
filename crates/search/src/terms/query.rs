//! Weighs the terms of a question.

use std::collections::HashMap;

use super::analyzer::{base_form, is_stop_word, spell, stem};
use super::foreign::{self, Foreign};
use super::pieces::each_piece;
use super::words::{FRAMING, UNSPACED_QUESTION_WORDS, is_particle};
use crate::constants::{COMPOUND_PART_WORTH, FOREIGN_STOP_WORD_WEIGHT, FRAMING_WEIGHT};
use memcourt_core::text::plain;

const DEGREES: [&str; 10] =
    ["long", "often", "old", "far", "big", "large", "soon", "fast", "quickly", "high"];

/// An index term to look up, and how much it counts: 1.0 for one content word.
#[derive(Clone, Debug, PartialEq)]
pub struct QueryTerm {
    pub term: String,
    pub weight: f32,
    /// Other terms under which a card may hold the word, each with its worth.
    pub forms: Vec<(String, f32)>,
}

impl QueryTerm {
    pub(crate) fn is_among(&self, terms: &memcourt_core::FastSet<String>) -> bool {
        let mut whole_forms =
            self.forms.iter().filter(|(_, worth)| *worth == 1.0).map(|(form, _)| form.as_str());
        terms.contains(&self.term) || whole_forms.any(|form| terms.contains(form))
    }
}

struct Word {
    spelling: String,
    share: f32,
    is_stop_word: bool,
    /// As "long" in "how long": it names the kind of answer, not the subject.
    follows_how: bool,
    forms: Vec<(String, f32)>,
}

/// The distinct terms of a question, in order. A question made only of stop words gives those.
pub fn query_terms(question: &str) -> Vec<QueryTerm> {
    let words = read(&without_unspaced_question_words(question), Foreign::of(question));
    let terms = distinct(&words, |word| {
        let spelling = word.spelling.as_str();
        let is_particle_alone = spelling.chars().count() == 1 && spelling.starts_with(is_particle);
        if word.is_stop_word || is_particle_alone {
            0.0
        } else if is_framing(spelling)
            || (word.follows_how && DEGREES.contains(&spelling))
            || spelling.contains(is_particle)
        {
            FRAMING_WEIGHT
        } else {
            1.0
        }
    });
    if terms.is_empty() { distinct(&read(question, None), |_| 1.0) } else { terms }
}

/// Whether a lower-case word frames a question rather than naming its subject.
pub(crate) fn is_framing(word: &str) -> bool {
    FRAMING.contains(base_form(word))
}

fn without_unspaced_question_words(question: &str) -> String {
    let mut rest = question.to_owned();
    if !question.is_ascii() {
        for word in UNSPACED_QUESTION_WORDS.split_whitespace().filter(|word| question.contains(word)) {
            rest = rest.replace(word, " ");
        }
    }
    rest
}

fn read(question: &str, language: Option<Foreign>) -> Vec<Word> {
    let (mut words, spaced): (Vec<Word>, _) = (Vec::new(), foreign::spaced(question));
    for chunk in spaced.split_whitespace() {
        let written: Vec<String> = language.iter().flat_map(|_| foreign::words(chunk)).collect();
        each_piece(chunk, &mut |piece, mut share| {
            let mut spelling = String::new();
            spell(piece, &mut spelling);
            // The word as it was written, which for a pair of characters is the whole chunk.
            let whole = written.iter().find(|word| plain(word) == spelling).or(written
                .first()
                .filter(|_| written.len() == 1 && piece.starts_with(memcourt_core::text::is_unspaced)));
            let mut forms = Vec::new();
            match language.zip(whole) {
                Some((language, whole)) if language.is_stop_word(whole) => share *= FOREIGN_STOP_WORD_WEIGHT,
                Some((language, whole)) => {
                    let (stems, ends) = language.forms(whole);
                    forms.extend(
                        stems
                            .into_iter()
                            .map(|stem| (stem, 1.0))
                            .chain(ends.into_iter().map(|end| (end, COMPOUND_PART_WORTH))),
                    );
                }
                None => {}
            }
            let follows_how = words.last().is_some_and(|last| last.spelling == "how");
            words.push(Word {
                is_stop_word: is_stop_word(piece, &spelling),
                follows_how,
                spelling,
                share,
                forms,
            });
        });
    }
    words
}

fn distinct(words: &[Word], weigh: impl Fn(&Word) -> f32) -> Vec<QueryTerm> {
    let mut terms: Vec<QueryTerm> = Vec::new();
    let mut places = HashMap::new();
    for word in words {
        let weight = weigh(word) * word.share;
        if weight > 0.0 {
            let term = stem(&word.spelling);
            let place = *places.entry(term.clone()).or_insert(terms.len());
            match terms.get_mut(place) {
                Some(earlier) => earlier.weight = earlier.weight.max(weight),
                None => terms.push(QueryTerm { term: term.into_owned(), weight, forms: word.forms.clone() }),
            }
        }
    }
    terms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn questions_give_these_weights() {
        for (question, expected) in [
            ("What's the current price? The price!", "current:0.2 price:1"),
            ("Which HttpClient should we use?", "http:0.25 client:0.25 httpclient:0.5 should:0.2 use:0.2"),
            ("How long are logs kept?", "long:0.2 log:1 keep:1"),
            ("os support", "os:1 support:1"),
            ("¿Cuál es el precio?", "cual:0.1 es:0.1 el:0.1 precio:1"),
            ("价格是什么？", "价:0.15 价格:0.7 格:0.15"),
            ("AND", "and:1"),
            ("\"*( '", ""),
        ] {
            let terms: Vec<_> =
                query_terms(question).iter().map(|t| format!("{}:{}", t.term, t.weight)).collect();
            assert_eq!(terms.join(" "), expected);
        }
    }
}
