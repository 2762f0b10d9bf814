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
    // The headings above, outermost first, each with its level and the words that it holds.
    let mut above: Vec<(usize, String, Vec<bool>)> = Vec::new();
    let (mut best, mut is_in_best_section): (Option<Passage>, _) = (None, false);
    for part in parts(&body.text) {
        let part = part.as_str();
        let level = part.len() - part.trim_start_matches('#').len();
        if level > 0 {
            is_in_best_section = false;
            above.retain(|(outer, ..)| *outer < level);
            above.push((level, part.trim_start_matches(['#', ' ']).to_owned(), held_in(part)));
            continue;
        }
        let held = held_in(part);
        let covered = (0..question.len())
            .filter(|at| held[*at] || above.iter().any(|(.., held)| held[*at]) || named[*at]);
        let coverage = covered.map(|at| question[at].weight).sum::<f32>() / total.max(f32::EPSILON);
        // Of the facts under one heading that fit equally well, the first is no better a guess than the rest.
        let is_as_good =
            |best: &&mut Passage| is_in_best_section && coverage == best.coverage && coverage > 0.0;
        if let Some(best) =
            best.as_mut().filter(is_as_good).filter(|best| best.text.len() + part.len() < MOST_BYTES)
        {
            best.text.extend(["\n", part]);
        } else if best.as_ref().is_none_or(|best| coverage > best.coverage) {
            let headings = above.iter().map(|(_, heading, _)| heading.as_str());
            let heading =
                Vec::from_iter(headings.filter(|heading| body.title.as_deref() != Some(heading))).join(", ");
            let is_needed = !heading.is_empty();
            is_in_best_section = true;
            let part = text::excerpt(part, MOST_BYTES);
            best = Some(Passage {
                text: if is_needed { format!("{heading}: {part}") } else { part.to_owned() },
                coverage,
            });
        }
    }
    best
}

/// Each heading, list item, table row and short paragraph, and each sentence of a longer paragraph.
fn parts(text: &str) -> Vec<String> {
    let is_item =
        |line: &str| ["- ", "* ", "+ ", "・"].iter().any(|marker| line.trim_start().starts_with(marker));
    let mut parts = Vec::new();
    for paragraph in text.split("\n\n").map(str::trim) {
        let lines = Vec::from_iter(paragraph.lines());
        let opens = |line: &str| is_item(line) || line.starts_with(['#', '|']) || line.starts_with("**");
        // What a list or a table's header leads into is about that.
        let (mut lead, mut header) = (String::new(), Vec::new());
        for run in lines.chunk_by(|last, next| !opens(next) && !last.starts_with(['#', '|'])) {
            let words = run.join("\n");
            if words.starts_with('|') {
                let cells = Vec::from_iter(run[0].trim().trim_matches('|').split('|').map(str::trim));
                if header.is_empty() {
                    header = cells;
                } else if words.contains(char::is_alphanumeric) {
                    parts.push(
                        Vec::from_iter(
                            header.iter().zip(cells).map(|(name, cell)| format!("{name}: {cell}")),
                        )
                        .join("; "),
                    );
                }
            } else if is_item(&words) {
                let (item, is_nested) = (
                    words
                        .trim_start_matches([' ', '\t', '-', '・'])
                        .trim_start_matches("* ")
                        .trim_start_matches("+ "),
                    words.starts_with([' ', '\t']),
                );
                let is_led = is_nested || lead.ends_with([':', '：']);
                parts.push(if is_led { format!("{lead} {item}") } else { item.to_owned() });
                if !is_led {
                    lead = text::excerpt(item, 80).trim_end_matches([':', '：']).to_owned();
                }
            } else if words.len() <= MOST_BYTES {
                lead =
                    if words.starts_with('#') { String::new() } else { text::excerpt(&words, 80).to_owned() };
                parts.push(words);
            } else {
                parts.extend(text::sentences(&words).map(str::to_owned));
            }
        }
    }
    parts
}
