//! Finds the part of a long note that a question is about.

use memcourt_core::{Card, FastSet, Kind, text};

use crate::statement::synonyms;
use crate::terms::{Analyzer, Foreign, QueryTerm};

const MOST_BYTES: usize = 500;

pub(crate) struct Passage {
    pub text: String,
    /// The share of the question's words that it holds, with the card's title and topic.
    pub coverage: f32,
}

/// `None` for a short card, and for a decision record. A record's other passages weigh options that were not chosen,
/// and one of those must never pass for the answer.
pub(crate) fn best(card: &Card, question: &[QueryTerm]) -> Option<Passage> {
    let body = &card.body;
    if !body.is_record() || (body.passage.is_some() && card.kind != Kind::Note) || card.kind == Kind::Handoff
    {
        return None;
    }
    let (mut analyzer, language) = (Analyzer::default(), Foreign::of(&body.text));
    let mut held_in = |words: &str| -> Vec<bool> {
        let mut terms: FastSet<String> =
            language.iter().flat_map(|language| language.further_terms(words)).collect();
        analyzer.each_term(words, |term| {
            terms.insert(term.to_owned());
        });
        question
            .iter()
            .map(|asked| {
                asked.is_among(&terms) || synonyms(&asked.term).iter().any(|other| terms.contains(*other))
            })
            .collect()
    };
    let named = held_in(&Vec::from_iter(body.title.iter().chain(&body.topic).cloned()).join("\n"));
    let total: f32 = question.iter().map(|asked| asked.weight).sum();
    let (mut heading, mut under_heading) = ("", held_in(""));
    let mut best: Option<Passage> = None;
    for part in parts(&body.text) {
        if part.starts_with('#') {
            (heading, under_heading) = (part.trim_start_matches(['#', ' ']), held_in(part));
            continue;
        }
        let held = held_in(part);
        let covered = (0..question.len()).filter(|at| held[*at] || under_heading[*at] || named[*at]);
        let coverage = covered.map(|at| question[at].weight).sum::<f32>() / total.max(f32::EPSILON);
        if best.as_ref().is_none_or(|best| coverage > best.coverage) {
            let is_needed = !heading.is_empty() && body.title.as_deref() != Some(heading);
            let part = text::excerpt(part, MOST_BYTES);
            best = Some(Passage {
                text: if is_needed { format!("{heading}: {part}") } else { part.to_owned() },
                coverage,
            });
        }
    }
    best
}

/// Each heading and short paragraph, and each sentence of a longer paragraph.
fn parts(text: &str) -> impl Iterator<Item = &str> {
    let paragraphs = text.split("\n\n").map(str::trim).filter(|paragraph| !paragraph.is_empty());
    paragraphs.flat_map(|paragraph| match paragraph.len() <= MOST_BYTES && !paragraph.starts_with('#') {
        true => vec![paragraph],
        false => text::sentences(paragraph).collect(),
    })
}
