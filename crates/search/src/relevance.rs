//! Whether a sentence of a prompt is about a card. Nobody asked, so a word in common is not enough.

use std::collections::HashSet;

use crate::constants::*;
use crate::statement::advocates;
use crate::terms::{Foreign, QueryTerm, query_terms, terms};
use crate::{Found, Models};
use memcourt_core::text::{self};
use memcourt_core::{Body, Card, CardId, CardView, Cards, Kind, Read, State};

/// A longer run of text with no full stop is pasted matter.
const MOST_SENTENCE_BYTES: usize = 2_000;
const LONGEST_WRAPPED_BYTES: usize = 400;
const NEGATIONS: [&str; 7] = ["never", "not", "no", "don't", "avoid", "instead", "without"];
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
    /// A current decision in a few words, which a person may correct in as few.
    is_statement: bool,
    /// A record has so many words that some are shared by chance.
    is_record: bool,
    /// The options that a record turned down.
    alternatives: Vec<Vec<QueryTerm>>,
    /// What a statement says not to do or use.
    negated: Vec<Vec<QueryTerm>>,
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
            is_choice: card.kind == Kind::Decision
                && ((body.key.is_some() && !body.is_record())
                    || terms(&gist).iter().any(|term| term == "use")),
            is_statement: card.kind == Kind::Decision && card.state == State::Current && !body.is_record(),
            is_record: body.is_record(),
            alternatives: body.alternatives.iter().map(|option| query_terms(&option.name)).collect(),
            negated: if body.is_record() || card.state != State::Current {
                Vec::new()
            } else {
                negated_in(&gist)
            },
            gist,
        }
    }

    /// Whether `other` holds half of what this says.
    pub fn is_on_subject_of(&self, other: &Self) -> bool {
        weight(&self.weights, |term| other.terms.contains(term)) >= SHARE_OF_CARD * total(&self.weights)
    }

    fn names(&self) -> impl Iterator<Item = &str> {
        names_in(&self.gist, self.is_record)
    }
}

/// The products and proper names in a text. One that capitalises every word shows none that way.
fn names_in(text: &str, is_heading: bool) -> impl Iterator<Item = &str> {
    let words = move || text.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    // A heading leaves its short words small.
    let longest_small = if is_heading { 4 } else { 0 };
    let is_title_case = words().filter(|word| word.len() > 2).count() > 2
        && !words().any(|word| word.len() > longest_small && word.starts_with(char::is_lowercase));
    words().enumerate().filter_map(move |(at, word)| {
        let is_capitalised = at > 0 && !is_title_case && word.starts_with(char::is_uppercase);
        let is_mixed = word.chars().skip(1).any(char::is_uppercase);
        (word.len() > 2 && word.contains(char::is_lowercase) && (is_capitalised || is_mixed)).then_some(word)
    })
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
        let urges_loser = (subject.alternatives.iter().any(is_said) && proposes(self.words))
            || subject.negated.iter().any(is_said);
        let names_topic = !subject.topic.is_empty() && subject.topic.iter().all(|part| has(&part.term));
        let revives = || {
            subject.names().any(|name| contains_word(self.words, name))
                || advocates(self.words, &subject.gist)
        };
        // A choice of product bears on any work with that product.
        let names_choice =
            || subject.is_choice && subject.names().any(|name| contains_word(self.words, name));
        // "We don't use Jenkins any more" shares one word with "Builds run on Jenkins".
        let disputes_name = || {
            let in_card = subject.names().any(|name| contains_word(self.words, name));
            let in_sentence = names_in(self.words, false).any(|name| contains_word(&subject.gist, name));
            // In some languages a capital letter does not mark a name.
            (in_card && in_sentence && Foreign::of(&subject.gist).is_none())
                || ((in_card || in_sentence) && (denies(self.words) || proposes(self.words)))
        };
        (is_much_alike
            || names_topic
            || (shared > 0.0 && subject.is_statement && disputes_name())
            || urges_loser
            || (shared > 0.0 && names_choice())
            || (shared > 0.0 && subject.is_ruled_out && revives()))
        .then_some(of_card.max(of_sentence))
    }
}

/// "Use pnpm, never npm or yarn" gives npm, and yarn.
fn negated_in(statement: &str) -> Vec<Vec<QueryTerm>> {
    let lower = statement.to_lowercase().replace('’', "'");
    let clauses = lower.split([';', ':', '(', ')', '\n']).flat_map(text::sentences);
    let negated = clauses.filter_map(|clause| {
        let words = Vec::from_iter(clause.split_whitespace());
        let at = words.iter().position(|word| NEGATIONS.contains(&word.trim_matches(['*', '_'])))?;
        Some(words[at + 1..].join(" "))
    });
    let options =
        |rest: String| Vec::from_iter(rest.split(',').flat_map(|part| part.split(" or ")).map(query_terms));
    negated.flat_map(options).filter(|option| option.iter().any(|term| term.weight >= ONE_WORD)).collect()
}

/// A prompt's sentences. A long run of lines with no full stop is pasted matter, and each of its lines stands alone.
pub fn sentences(words: &str) -> Vec<&str> {
    let is_pasted = |sentence: &str| sentence.len() > LONGEST_WRAPPED_BYTES;
    text::sentences(words)
        .flat_map(|sentence| if is_pasted(sentence) { sentence.lines().collect() } else { vec![sentence] })
        .collect()
}

/// The records among `matches` that a text bears on, though it was not asked about them. `matches` are best first.
pub fn stands_out(words: &str, matches: &[Found], cards: &dyn Cards) -> Read<Vec<Found>> {
    let mut decisions = Vec::new();
    for found in matches {
        let card = cards.require(found.card)?;
        decisions.extend((card.kind == Kind::Decision && card.body.is_record()).then_some(*found));
    }
    // A fit is a share of the text, and all of "run the tests" is still too little.
    let length = total(&query_terms(words));
    let Some(best) = decisions.first().copied().filter(|_| length >= WORDS_OF_A_SHORT_PROMPT) else {
        return Ok(Vec::new());
    };
    let matched = best.fit * length.min(WORDS_OF_A_FULL_PROMPT);
    let least = if best.similarity.is_some() { MATCHED_WITH_MEANING } else { MATCHED_BY_WORDS };
    decisions.retain(|found| matched >= least * best.chance && found.fit >= best.fit * SHOWN_SHARE);
    decisions.truncate(RECORDS_FOR_A_PROMPT);
    Ok(decisions)
}

/// The cards among `matches` that are on `subject`: by their words, or else as the cross-encoder reads them.
pub fn on_subject(
    subject: &str,
    matches: &[Found],
    cards: &dyn Cards,
    models: Option<&Models>,
) -> Read<Vec<CardId>> {
    let (asked, mut on_it, mut doubtful) = (query_terms(subject), Vec::new(), Vec::new());
    let best = matches.first().map_or(0.0, |found| found.fit);
    for found in matches {
        let card = cards.require(found.card)?;
        // A long record mentions much that it is not about.
        let is_named = || {
            weight(&asked, |term| CardTerms::of(&card).terms.contains(term))
                >= SHARE_OF_SENTENCE * total(&asked)
        };
        let is_central = !card.body.is_record() || found.fit >= best * CANDIDATE_SHARE || is_named();
        if found.coverage >= SHARE_OF_SENTENCE && is_central {
            on_it.push(card.id);
        } else if found.similarity >= Some(SIMILARITY_OF_A_SUBJECT) && doubtful.len() < JUDGED_FOR_A_SUBJECT {
            doubtful.push((card.id, card.body.headline(), found.similarity.unwrap_or_default()));
        }
    }
    let pairs = Vec::from_iter(doubtful.iter().map(|(_, headline, _)| (subject, headline.as_str())));
    let judged = models.map(|models| models.judge(&pairs)).transpose()?.unwrap_or_default();
    let odds = doubtful
        .iter()
        .zip(judged)
        .map(|((id, _, similarity), judged)| (id, judged.answers + ODDS_PER_SIMILARITY * similarity));
    on_it.extend(odds.filter(|(_, odds)| *odds >= ODDS_TO_ANSWER - ODDS_OF_DOUBT).map(|(id, _)| *id));
    Ok(on_it)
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

fn denies(sentence: &str) -> bool {
    let lower = sentence.to_lowercase().replace('’', "'");
    lower.split(|c: char| !c.is_alphabetic() && c != '\'').any(|word| NEGATIONS.contains(&word))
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

/// Whether an ID may as well be a period, such as `Q3-25` or `FISCAL-2026`.
pub fn may_be_a_period(task: &str) -> bool {
    task.split_once('-').is_some_and(|(name, number)| {
        number.parse().is_ok_and(|year: u32| (1990..2100).contains(&year))
            || (name.len() == 2 && number.len() == 2)
    })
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
