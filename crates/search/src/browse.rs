//! Search for a person who pages through the matches: none is left out, and a word may be unfinished.

use memcourt_core::{FastSet, Read, Tier};

use crate::constants::{COMPOUND_PART_WORTH, MOST_TERMS, POOL, SIMILARITY_OF_A_SUBJECT};
use crate::lexical::{self, Hit};
use crate::terms::{QueryTerm, query_terms};
use crate::{Doc, Index, Meaning};

/// In bytes, so that one character of an unspaced script is enough.
const SHORTEST_START: usize = 3;
const MOST_COMPLETIONS: usize = 30;
/// An unfinished word may run this many letters past the stem under which the whole word is indexed.
const LONGEST_ENDING: usize = 3;

/// The cards that `passes` lets through: those that hold the words, best first, and then those near in meaning.
pub fn browse(
    index: &dyn Index,
    meaning: Option<&Meaning>,
    words: &str,
    passes: &dyn Fn(Doc) -> bool,
) -> Read<Vec<Doc>> {
    let mut query = query_terms(words);
    for asked in query.iter_mut().take(MOST_TERMS) {
        let completions = completions(index, asked)?;
        asked.forms.extend(completions.into_iter().map(|term| (term, COMPOUND_PART_WORTH)));
    }
    let mut hits = lexical::all_hits(index, &query, passes)?;
    hits.sort_unstable_by(Hit::by_score);
    let mut found = Vec::from_iter(hits.iter().map(|hit| hit.doc));
    if let Some(meaning) = meaning {
        let known = FastSet::from_iter(found.clone());
        let mut near =
            meaning.nearest(index, &Tier::ALL, POOL, &|doc| passes(doc) && !known.contains(&doc))?;
        near.retain(|(_, similarity)| *similarity >= SIMILARITY_OF_A_SUBJECT);
        near.sort_by(|a, b| b.1.total_cmp(&a.1));
        found.extend(near.iter().map(|(doc, _)| doc));
    }
    Ok(found)
}

fn completions(index: &dyn Index, asked: &QueryTerm) -> Read<Vec<String>> {
    let term = asked.term.as_str();
    // The stemmer has turned a final `y` into `i`. A number is whole as it is.
    let start = term.strip_suffix('i').filter(|start| start.len() >= SHORTEST_START).unwrap_or(term);
    if start.len() < SHORTEST_START || term.contains(char::is_numeric) {
        return Ok(Vec::new());
    }
    let (mut terms, mut is_known) = (Vec::new(), false);
    for tier in Tier::ALL {
        terms.extend(index.terms_starting_with(tier, start, MOST_COMPLETIONS)?);
        is_known |= index.holders(tier, term)?.is_some();
    }
    if terms.is_empty() && !is_known && term.is_ascii() {
        let lengths = term.len().saturating_sub(LONGEST_ENDING).max(SHORTEST_START + 1)..term.len();
        terms.extend(lengths.filter_map(|length| term.get(..length)).map(str::to_owned));
    }
    terms.extend((start != term).then(|| start.to_owned()));
    terms.sort_unstable();
    terms.dedup();
    Ok(terms)
}
