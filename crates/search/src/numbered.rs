//! A record that a question names by its number.

use memcourt_core::Lookup;

use crate::terms::{QueryTerm, query_terms};

/// Index terms that ask about a record, whatever its subject.
const ABOUT_A_RECORD: [&str; 8] =
    ["status", "state", "replac", "supersed", "reject", "accept", "appli", "hold"];

pub struct NamedRecord {
    pub lookup: Lookup,
    /// The question without the record's name, if it names a subject too.
    pub subject: Option<String>,
}

/// The record in "What does ADR 18 say?".
pub fn named_record(question: &str) -> Option<NamedRecord> {
    let words: Vec<&str> =
        question.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    let (at, lookup) =
        words.windows(2).enumerate().find_map(|(at, pair)| Some((at, Lookup::numbered(&pair.join(" "))?)))?;
    let rest = [&words[..at], &words[at + 2..]].concat().join(" ");
    Some(NamedRecord { lookup, subject: Some(rest).filter(|rest| names_a_subject(rest)) })
}

/// False for "What did we decide?".
pub fn names_a_subject(question: &str) -> bool {
    let is_framing = |asked: &QueryTerm| asked.weight < 0.5 || ABOUT_A_RECORD.contains(&asked.term.as_str());
    // "Say" keeps a rest of stop words alone from being read as a subject.
    !query_terms(&format!("{question} say")).iter().all(is_framing)
}
