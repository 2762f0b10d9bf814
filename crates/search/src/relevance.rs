//! Whether a sentence of a prompt is about a card. Nobody asked, so a word in common is not enough.

use std::collections::HashSet;

use crate::constants::{
    ONE_WORD, SHARE_OF_CARD, SHARE_OF_OPTION, SHARE_OF_QUESTION, SHARE_OF_SENTENCE, TWO_WORDS,
};
use crate::statement::advocates;
use crate::terms::{QueryTerm, query_terms, terms};
use memcourt_core::text::{self};
use memcourt_core::{Body, Card, CardView, Kind};

/// A longer run of text with no full stop is pasted matter.
const MOST_SENTENCE_BYTES: usize = 2_000;
const QUESTION_WORDS: [&str; 8] = ["what", "which", "who", "when", "where", "why", "how", "whose"];
const PROPOSING: &str =
    "adopt could instead let maybe migrate move propose replace should suggest switch try use";
/// What is written like a task's ID, and is not one.
const STANDARDS: &str = "ADR AES AGPL BSD COVID CRC CVE CWE ECMA ES FIPS GPL GPT HTTP IEC IEEE IPV ISO LGPL MD MPL PEP RFC RSA \
    SHA SHA2 SHA3 TLS UCS USB UTC GMT UTF WCAG X86";

pub struct Sentence<'a> {
    pub words: &'a str,
    asked: Vec<QueryTerm>,
}

/// What a card is about.
pub struct CardTerms {
    /// Its statement, or a record's title.
    gist: String,
    weights: Vec<QueryTerm>,
    /// Every term of its headline and topic.
    terms: HashSet<String>,
    topic: Vec<QueryTerm>,
    is_ruled_out: bool,
    /// A decision that says what is used, or what is not.
    is_choice: bool,
    /// A record has so many words that some are shared by chance.
    is_record: bool,
    /// The options that a record turned down.
    alternatives: Vec<Vec<QueryTerm>>,
}

impl CardTerms {
    pub fn of(card: &Card) -> Self {
        let body = &card.body;
        let gist = body.title.as_deref().filter(|_| body.is_record()).unwrap_or(body.statement()).to_owned();
        let topic = body.topic.as_deref().unwrap_or_default();
        Self {
            weights: query_terms(&gist),
            terms: terms(&format!("{topic}\n{}", body.headline())).into_iter().collect(),
            topic: query_terms(topic),
            is_ruled_out: card.state.is_closed() && card.kind != Kind::Handoff,
            is_choice: card.kind == Kind::Decision && terms(&gist).iter().any(|term| term == "use"),
            is_record: body.is_record(),
            alternatives: body.alternatives.iter().map(|option| query_terms(&option.name)).collect(),
            gist,
        }
    }

    /// The products and proper names in it. A heading that capitalises every word shows none that way.
    fn names(&self) -> impl Iterator<Item = &str> {
        let words = || self.gist.split(|c: char| !c.is_alphanumeric()).filter(|word| word.len() > 2);
        let is_title_case = words().count() > 2
            && !words().any(|word| word.len() > 4 && word.starts_with(char::is_lowercase));
        words().enumerate().filter_map(move |(at, word)| {
            let is_capitalised = at > 0 && !is_title_case && word.starts_with(char::is_uppercase);
            let is_mixed = word.chars().skip(1).any(char::is_uppercase);
            (word.contains(char::is_lowercase) && (is_capitalised || is_mixed)).then_some(word)
        })
    }
}

impl<'a> Sentence<'a> {
    pub fn new(words: &'a str) -> Self {
        let words = text::excerpt(words, MOST_SENTENCE_BYTES);
        Self { words, asked: query_terms(words) }
    }

    pub fn is_question(&self) -> bool {
        let first = self.words.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
        self.words.ends_with(['?', '？', '؟'])
            || QUESTION_WORDS.iter().any(|word| word.eq_ignore_ascii_case(first))
    }

    /// A record's passage has many words, so it must hold more of the question than its title need.
    pub fn could_be_answered_by(&self, card: &CardView) -> bool {
        let share_in = |words: &str| {
            let known = terms(&format!("{}\n{words}", card.topic.as_deref().unwrap_or_default()));
            weight(&self.asked, |term| known.iter().any(|known| known == term)) / total(&self.asked)
        };
        let least = if card.abridged { SHARE_OF_SENTENCE } else { SHARE_OF_QUESTION };
        share_in(&card.headline()) >= least
            || card.title.as_deref().is_some_and(|title| share_in(title) >= SHARE_OF_QUESTION)
    }

    /// From 0 to 1, if it is about the subject at all.
    pub fn closeness(&self, subject: &CardTerms) -> Option<f32> {
        let has = |term: &str| self.asked.iter().any(|asked| asked.term == term);
        let shared = weight(&self.asked, |term| subject.terms.contains(term));
        let in_gist = weight(&subject.weights, has);
        let (of_sentence, of_card) = (shared / total(&self.asked), in_gist / total(&subject.weights));
        let least = if subject.is_record { TWO_WORDS + 1.0 } else { TWO_WORDS };
        let is_much_alike = (in_gist >= TWO_WORDS && of_card >= SHARE_OF_CARD)
            || (shared >= least && of_sentence >= SHARE_OF_SENTENCE);
        let is_said =
            |option: &Vec<QueryTerm>| weight(option, has) >= (SHARE_OF_OPTION * total(option)).max(ONE_WORD);
        let urges_loser = subject.alternatives.iter().any(is_said) && proposes(self.words);
        let names_topic = !subject.topic.is_empty() && subject.topic.iter().all(|part| has(&part.term));
        let revives = || {
            subject.names().any(|name| contains_word(self.words, name))
                || advocates(self.words, &subject.gist)
        };
        // A choice of product bears on any work with that product.
        let names_choice =
            || subject.is_choice && subject.names().any(|name| contains_word(self.words, name));
        (is_much_alike
            || names_topic
            || urges_loser
            || (shared > 0.0 && names_choice())
            || (shared > 0.0 && subject.is_ruled_out && revives()))
        .then_some(of_card.max(of_sentence))
    }
}

fn weight(terms: &[QueryTerm], counts: impl Fn(&str) -> bool) -> f32 {
    terms.iter().filter(|term| counts(&term.term)).map(|term| term.weight).sum()
}

fn total(terms: &[QueryTerm]) -> f32 {
    weight(terms, |_| true).max(f32::EPSILON)
}

/// Whether a sentence reads as putting a course of action forward.
pub fn proposes(sentence: &str) -> bool {
    let is_cue = |word: &str| PROPOSING.split(' ').any(|cue| cue.eq_ignore_ascii_case(word));
    sentence.split(|c: char| !c.is_alphabetic()).any(is_cue)
}

/// The distinct IDs such as `PAY-142`, in order, and the words without them: an ID's parts would match other tasks.
pub fn take_task_ids(words: &str) -> (Vec<&str>, String) {
    let ends_word = |c: char| !c.is_ascii_alphanumeric() && c != '-';
    let (mut tasks, mut seen, mut rest) = (Vec::new(), HashSet::new(), String::new());
    for piece in words.split_inclusive(ends_word) {
        let (word, end) = piece.split_at(piece.trim_end_matches(ends_word).len());
        if is_task_id(word) {
            tasks.extend(seen.insert(word).then_some(word));
            rest.push_str(end);
        } else {
            rest.push_str(piece);
        }
    }
    (tasks, rest)
}

fn is_task_id(word: &str) -> bool {
    word.split_once('-').is_some_and(|(project, number)| {
        (2..=10).contains(&project.len())
            && project.starts_with(|c: char| c.is_ascii_uppercase())
            && !project.contains(|c: char| c.is_ascii_lowercase())
            && (1..=7).contains(&number.len())
            && number.bytes().all(|byte| byte.is_ascii_digit())
            && !STANDARDS.split(' ').any(|standard| standard == project)
    })
}

pub fn mentions(body: &Body, task: &str) -> bool {
    let steps = body.handoff.iter().flat_map(|handoff| handoff.next.iter().chain(&handoff.questions));
    let named = [&body.title, &body.topic, &body.key, &body.rationale, &body.source].into_iter().flatten();
    let fields: Vec<String> = body.fields.values().map(ToString::to_string).collect();
    named.chain(steps).chain(&fields).chain([&body.text]).any(|words| contains_word(words, task))
}

/// In any case, but not as a part of a longer word or number.
fn contains_word(words: &str, word: &str) -> bool {
    let (words, word) = (words.to_lowercase(), word.to_lowercase());
    let joins = |c: char| c.is_ascii_alphanumeric();
    words.match_indices(&word).any(|(at, _)| {
        !words.split_at(at).0.ends_with(joins) && !words.split_at(at + word.len()).1.starts_with(joins)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_task_id_is_told_from_a_standard_and_from_a_longer_id() {
        let (tasks, rest) = take_task_ids("Do (PAY-142), DEMO-1, PAY-142. Keep UTF-8, x-1, A-1; 请看OPS-7。");
        assert_eq!(tasks, ["PAY-142", "DEMO-1", "OPS-7"]);
        assert_eq!(rest, "Do (), , . Keep UTF-8, x-1, A-1; 请看。");
        assert!(mentions(&Body::new("Finished demo-1."), "DEMO-1"));
        assert!(!mentions(&Body::new("Finished DEMO-12 and XDEMO-1."), "DEMO-1"));
    }
}
