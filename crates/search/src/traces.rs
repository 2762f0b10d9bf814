//! Recognises a forgotten card's words in other texts, in any language and without a list of what is secret.
//!
//! A word that no remaining card holds is the forgotten card's own. That, and not its spelling, makes it a trace.

use std::hash::BuildHasher;

use crate::terms::Analyzer;
use crate::word_filter::Key;
use memcourt_core::text::{self};
use memcourt_core::{FastMap, FastSet};

/// A run is three words, or six characters of a script that has no spaces.
const RUN_WEIGHT: usize = 6;
/// A longer text is known by its start.
const PHRASE_WORDS: usize = 60;
/// A shorter text, such as "yes", turns up in other texts by chance.
const DISTINCTIVE_BYTES: usize = 12;
/// A word that more texts than this hold says nothing about where it came from.
const RARE: u32 = 5;
const WORDS_NAMED: usize = 4;

/// All that some cards have said.
#[derive(Debug, Default)]
pub struct Vocabulary {
    analyzer: Analyzer,
    places: FastMap<String, usize>,
    terms: Vec<TracedTerm>,
    runs: FastSet<u64>,
    /// Whole texts, by their first word.
    phrases: FastMap<String, Vec<Vec<String>>>,
}

#[derive(Debug, Default)]
struct TracedTerm {
    /// As it was first written.
    word: String,
    /// A number or code that is too long to be met twice by chance.
    is_code: bool,
    is_name: bool,
    /// How many texts that remain hold it.
    holders: u32,
}

/// What one text shares with a [`Vocabulary`].
#[derive(Debug, Default)]
pub struct Overlap {
    terms: Vec<usize>,
    /// The length of the longest whole text that it holds.
    whole_bytes: usize,
}

impl Vocabulary {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.phrases.is_empty()
    }

    /// Adds a card's text, which is also looked for whole.
    pub fn add_statement(&mut self, statement: &str) {
        let phrase: Vec<String> = words(statement).into_iter().take(PHRASE_WORDS).collect();
        if let Some(first) = phrase.first() {
            let known = self.phrases.entry(first.clone()).or_default();
            known.extend((!known.contains(&phrase)).then_some(phrase));
        }
    }

    pub fn add(&mut self, written: &str) {
        let Self { analyzer, places, terms, .. } = self;
        for (at, chunk) in written.split_whitespace().enumerate() {
            let word = chunk.trim_matches(|c: char| !c.is_alphanumeric());
            analyzer.each_term(chunk, |term| {
                let (length, digits) =
                    (term.chars().count(), term.chars().filter(|c| c.is_numeric()).count());
                if length > 1 {
                    let place = *places.entry(term.to_owned()).or_insert(terms.len());
                    terms.resize_with(terms.len().max(place + 1), TracedTerm::default);
                    if terms[place].word.is_empty() {
                        let is_one_word = word.chars().all(|c| c.is_alphanumeric() && !text::is_unspaced(c));
                        terms[place].word = if is_one_word { word } else { term }.to_owned();
                    }
                    terms[place].is_code = digits > 0 && length > 4;
                    terms[place].is_name |=
                        (digits > 0 && length > 2) || (at > 0 && chunk.contains(char::is_uppercase));
                }
            });
        }
        let hashes: Vec<u64> = self.runs_in(&words(written)).map(|(_, hash)| hash).collect();
        self.runs.extend(hashes);
    }

    pub fn overlap(&mut self, texts: &[String]) -> Overlap {
        let mut overlap = Overlap::default();
        for written in texts {
            overlap.terms.extend(self.terms_in(written));
            let words = words(written);
            let whole =
                self.phrases_in(&words).map(|range| words[range].iter().map(|word| word.len() + 1).sum());
            overlap.whole_bytes = overlap.whole_bytes.max(whole.max().unwrap_or(0));
        }
        overlap.terms.sort_unstable();
        overlap.terms.dedup();
        overlap
    }

    /// Whether the texts of a [`crate::word_filter::WordFilter`] could hold a whole statement, or a word that is still rare.
    pub fn could_be_in(&self, filter: &[u8]) -> bool {
        let mut rare = self.places.iter().filter(|(_, place)| self.terms[**place].holders <= RARE);
        rare.any(|(term, _)| Key::of_term(term).may_be_in(filter))
            || self
                .phrases
                .values()
                .flatten()
                .any(|phrase| Key::of_pairs(phrase).all(|pair| pair.may_be_in(filter)))
    }

    /// Each statement's words, to search for the cards that hold most of them.
    pub fn statements(&self) -> Vec<String> {
        self.phrases.values().flatten().map(|phrase| phrase.join(" ")).collect()
    }

    /// Notes that a card which remains holds these words, so they are not the forgotten card's own.
    pub fn count_as_remaining(&mut self, overlap: &Overlap) {
        overlap.terms.iter().for_each(|term| self.terms[*term].holders += 1);
    }

    /// Whether it holds a whole text, or any word that only the forgotten cards held.
    pub fn is_mentioned(&self, overlap: &Overlap) -> bool {
        overlap.whole_bytes > 0 || self.own(overlap).next().is_some()
    }

    /// Whether it repeats the cards beyond doubt, and does not merely share a word with them.
    pub fn is_quoted(&self, overlap: &Overlap) -> bool {
        let is_telling = |term: &TracedTerm| {
            term.is_code
                || (overlap.whole_bytes > 0 && (term.is_name || term.word.contains(char::is_numeric)))
        };
        overlap.whole_bytes > DISTINCTIVE_BYTES || self.own(overlap).any(is_telling)
    }

    /// The rare words that it shares with them: names and numbers first, and then the rarest.
    pub fn shared_words(&self, overlap: &Overlap) -> Vec<String> {
        let mut rare: Vec<&TracedTerm> = self.rare(overlap).collect();
        rare.sort_by_key(|term| (!term.is_name, term.holders));
        let mut words: Vec<String> = rare.iter().map(|term| term.word.clone()).collect();
        words.dedup();
        words.truncate(WORDS_NAMED);
        words
    }

    /// How much another card has in common with them: 0 for nothing worth a look.
    pub fn likeness(&self, overlap: &Overlap) -> usize {
        let rare = self.rare(overlap).map(|term| 3 * usize::from(term.is_name) + 1);
        let holds_most = overlap.terms.len() > 1 && overlap.terms.len() * 2 > self.terms.len();
        let is_whole =
            overlap.whole_bytes > DISTINCTIVE_BYTES || (overlap.whole_bytes > 0 && !overlap.terms.is_empty());
        1_000 * usize::from(is_whole) + 100 * usize::from(holds_most) + rare.sum::<usize>()
    }

    /// `reason` with `…` for all that it takes from the cards.
    pub fn strike_from(&mut self, reason: &str) -> String {
        let mut chunks: Vec<&str> = reason.split_whitespace().collect();
        let (mut owners, mut all) = (Vec::new(), Vec::new());
        for (at, chunk) in chunks.iter().enumerate() {
            all.extend(words(chunk));
            owners.resize(all.len(), at);
        }
        let runs = self.runs_in(&all).filter(|(_, hash)| self.runs.contains(hash)).map(|(range, _)| range);
        let mut struck: Vec<usize> =
            runs.chain(self.phrases_in(&all)).flatten().map(|word| owners[word]).collect();
        for (at, chunk) in chunks.iter().enumerate() {
            let found = self.terms_in(chunk);
            let is_trace =
                found.iter().map(|term| &self.terms[*term]).any(|term| term.holders == 0 || term.is_name);
            struck.extend(is_trace.then_some(at));
        }
        struck.into_iter().for_each(|at| chunks[at] = "…");
        chunks.dedup_by(|a, b| *a == "…" && *b == "…");
        chunks.join(" ")
    }

    fn rare<'a>(&'a self, overlap: &'a Overlap) -> impl Iterator<Item = &'a TracedTerm> {
        overlap.terms.iter().map(|term| &self.terms[*term]).filter(|term| term.holders <= RARE)
    }

    fn own<'a>(&'a self, overlap: &'a Overlap) -> impl Iterator<Item = &'a TracedTerm> {
        overlap.terms.iter().map(|term| &self.terms[*term]).filter(|term| term.holders == 0)
    }

    fn terms_in(&mut self, written: &str) -> Vec<usize> {
        let (Self { analyzer, places, .. }, mut found) = (self, Vec::new());
        analyzer.each_term(written, |term| found.extend(places.get(term)));
        found
    }

    fn runs_in<'a>(
        &'a self,
        words: &'a [String],
    ) -> impl Iterator<Item = (std::ops::Range<usize>, u64)> + 'a {
        (0..words.len()).filter_map(|start| {
            let mut weight = 0;
            let last = words[start..].iter().position(|word| {
                weight += if word.starts_with(text::is_unspaced) { 1 } else { 2 };
                weight >= RUN_WEIGHT
            })?;
            let range = start..start + last + 1;
            Some((range.clone(), self.runs.hasher().hash_one(&words[range])))
        })
    }

    fn phrases_in<'a>(&'a self, words: &'a [String]) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        words.iter().enumerate().flat_map(move |(start, word)| {
            let held = self
                .phrases
                .get(word)
                .into_iter()
                .flatten()
                .filter(move |phrase| words[start..].starts_with(phrase));
            held.map(move |phrase| start..start + phrase.len())
        })
    }
}

impl Overlap {
    pub fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.whole_bytes == 0
    }
}

/// Folded words without their punctuation. A picture, or a character of a script that has no spaces, is a word.
pub(crate) fn words(written: &str) -> Vec<String> {
    let (mut words, mut is_open) = (Vec::<String>::new(), false);
    for c in text::fold(written).chars() {
        let stands_alone = text::is_unspaced(c) || text::is_picture(c);
        match words.last_mut() {
            Some(word) if is_open && text::is_word_char(c) && !stands_alone => word.push(c),
            _ if stands_alone || text::is_word_char(c) => words.push(c.into()),
            _ => {}
        }
        is_open = text::is_word_char(c) && !stands_alone;
    }
    words
}

#[cfg(test)]
mod tests {
    use super::*;

    fn forgetting(card: &str, remaining: &str) -> Vocabulary {
        let mut vocabulary = Vocabulary::default();
        vocabulary.add_statement(card);
        vocabulary.add(card);
        let overlap = vocabulary.overlap(&[remaining.into()]);
        vocabulary.count_as_remaining(&overlap);
        vocabulary
    }

    /// Whether `other` mentions the card, and whether it quotes it.
    fn check(card: &str, remaining: &str, other: &str, expected: (bool, bool)) {
        let mut vocabulary = forgetting(card, remaining);
        let overlap = vocabulary.overlap(&[other.into()]);
        assert_eq!((vocabulary.is_mentioned(&overlap), vocabulary.is_quoted(&overlap)), expected, "{other}");
    }

    #[test]
    fn a_shared_word_is_a_mention_only_while_no_other_card_holds_it() {
        let card = "The office safe opens with K7719204";
        check(card, "", "We moved office", (true, false));
        check(card, "The office is in Leeds", "We moved office", (false, false));
        check(card, "The office is in Leeds", "(k7719204)", (true, true));
        check(card, "", "As said, the office safe opens early", (true, false));
        check("test", "", "A test showed that it was slow", (true, false));
        check("PIN 44", "", "My pin: 44!", (true, true));
        check("yes", "", "Eyes only", (false, false));
        check("山田さんは糖尿病です", "", "糖尿の件", (true, false));
        check("山田さんは糖尿病です", "", "「山田さんは糖尿病です」と聞いた", (true, true));
    }

    #[test]
    fn a_reason_keeps_only_its_own_words() {
        let mut vocabulary = forgetting("The courier's passport is X4419920", "The courier comes at noon");
        assert_eq!(
            vocabulary.strike_from("The courier asked: it shows no.4419920"),
            "The courier asked: it shows …"
        );
    }
}
