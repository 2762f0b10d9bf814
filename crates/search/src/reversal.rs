//! Finds records that seem to reverse earlier ones without saying so. It only ever suggests.

use std::collections::{BTreeSet, HashMap};

use crate::terms::query_terms;
use memcourt_core::text::{self};
use memcourt_core::{Card, CardId};

/// Starts of the words that are followed by what is given up: "replaces the old queue".
const GIVING_UP: [&str; 7] = ["replac", "decom", "retir", "abandon", "sunset", "deprecat", "discontinu"];
/// After one of these, it follows "from" or "off": "moved away from the old queue".
const LEAVING: [&str; 4] = ["migrat", "mov", "switch", "away"];
/// These follow what is given up: "the old queue will be retired".
const GIVEN_UP: [&str; 6] =
    ["replaced", "decommissioned", "retired", "retirement", "abandoned", "discontinued"];
/// The words at which the name of that thing ends.
const ENDINGS: [&str; 11] = ["with", "to", "by", "and", "or", "in", "as", "because", "so", "we", "which"];
const NEGATIONS: [&str; 4] = ["not", "never", "cannot", "t"];
const NAME_WORDS: usize = 4;
/// A record says early on what it does away with.
const READ_BYTES: usize = 6_000;
/// A word in more titles than this names no one record.
const MOST_TITLES: usize = 2;

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Suspicion {
    pub later: CardId,
    pub earlier: CardId,
    /// The later record's sentence that gave rise to it.
    pub sentence: String,
}

/// Among `records`, which are oldest first: each that speaks of giving up what an earlier one's title names.
pub fn suspicions(records: &[Card]) -> Vec<Suspicion> {
    let titles: Vec<BTreeSet<String>> =
        records.iter().map(|card| subject_terms(card.body.title.as_deref().unwrap_or_default())).collect();
    let mut titled: HashMap<&str, Vec<usize>> = HashMap::new();
    for (at, terms) in titles.iter().enumerate() {
        terms.iter().for_each(|term| titled.entry(term).or_default().push(at));
    }
    titled.retain(|_, holders| holders.len() <= MOST_TITLES);

    let (mut found, mut seen) = (Vec::new(), BTreeSet::new());
    for (at, later) in records.iter().enumerate() {
        for sentence in text::sentences(text::excerpt(&later.body.text, READ_BYTES)) {
            let words = given_up(sentence);
            let terms = subject_terms(&words.join(" "));
            let is_name =
                |word: &&str| word.contains(char::is_uppercase) && word.contains(char::is_lowercase);
            let names = subject_terms(&words.into_iter().filter(is_name).collect::<Vec<_>>().join(" "));
            for (term, &before) in terms.iter().flat_map(|term| {
                titled.get(term.as_str()).into_iter().flatten().map(move |before| (term, before))
            }) {
                // One proper name goes a long way; ordinary words must make up most of the title.
                let (named, all) = (titles[before].intersection(&terms).count(), titles[before].len());
                let is_its_subject =
                    (names.contains(term) && 3 * named >= all) || (named >= 2 && 3 * named >= 2 * all);
                if is_its_subject && is_unexplained_sequel(records, before, at) && seen.insert((at, before)) {
                    let sentence =
                        text::excerpt(sentence, 300).split_whitespace().collect::<Vec<_>>().join(" ");
                    found.push(Suspicion { later: later.id, earlier: records[before].id, sentence });
                }
            }
        }
    }
    found
}

fn is_unexplained_sequel(records: &[Card], before: usize, after: usize) -> bool {
    let (earlier, later) = (&records[before], &records[after]);
    let dates = earlier.body.date.zip(later.body.date).filter(|(then, now)| then != now);
    let names = |from: &Card, to: &Card| from.links.iter().any(|link| link.to == to.id);
    dates.map_or(before < after, |(then, now)| then < now) && !names(later, earlier) && !names(earlier, later)
}

fn subject_terms(words: &str) -> BTreeSet<String> {
    query_terms(words).into_iter().filter(|term| term.weight >= 0.5).map(|term| term.term).collect()
}

/// The words for whatever the sentence gives up.
fn given_up(sentence: &str) -> Vec<&str> {
    let words: Vec<&str> =
        sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let lower: Vec<String> = words.iter().map(|word| word.to_lowercase()).collect();
    if lower.iter().any(|word| NEGATIONS.contains(&word.as_str())) {
        return Vec::new();
    }
    let starts = |at: usize, stems: &[&str]| stems.iter().any(|stem| lower[at].starts_with(stem));
    let within_name = |at: &usize| !ENDINGS.contains(&lower[*at].as_str());
    let mut places = Vec::new();
    for (at, word) in lower.iter().enumerate() {
        if GIVEN_UP.contains(&word.as_str()) {
            places.extend((0..at).rev().take_while(within_name).take(NAME_WORDS));
        }
        let leaves = matches!(word.as_str(), "from" | "off")
            && (at.saturating_sub(3)..at).any(|verb| starts(verb, &LEAVING));
        if leaves || starts(at, &GIVING_UP) {
            places.extend((at + 1..words.len()).take_while(within_name).take(NAME_WORDS));
        }
    }
    places.into_iter().map(|at| words[at]).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_is_given_up_is_told_from_what_is_taken_up() {
        let cases = [
            ("We replace Jenkins with Buildkite.", "Jenkins"),
            ("We are migrating builds from Jenkins to Buildkite.", "Jenkins"),
            ("Jenkins will be retired in favour of Buildkite.", "be will Jenkins"),
            ("We won't replace Jenkins.", ""),
            ("Jenkins builds from source.", ""),
        ];
        for (sentence, expected) in cases {
            assert_eq!(given_up(sentence).join(" "), expected, "{sentence}");
        }
    }
}
