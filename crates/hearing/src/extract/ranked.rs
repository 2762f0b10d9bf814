//! Offers the sentences of some notes, and ticks those that seem to state a decision.

use memcourt_core::Kind;
use memcourt_formats::meeting::Sentence;
use memcourt_search::{Models, ODDS_OF_A_DECISION, ODDS_OF_A_LABELLED_DECISION};
use memcourt_service::Result;

use super::{Extraction, Found};

/// Each takes the model about a fiftieth of a second.
const MOST_RANKED: usize = 3_000;

/// Fills `found` in the order of the notes, and `others` with the likeliest first.
pub(super) fn find(
    sentences: &[Sentence],
    models: Option<&Models>,
    extraction: &mut Extraction,
) -> Result<()> {
    let offered = Vec::from_iter(sentences.iter().filter(|sentence| sentence.could_stand_alone()));
    let read = Vec::from_iter(
        offered.iter().take(MOST_RANKED).map(|sentence| (sentence.heading.as_str(), sentence.quote.as_str())),
    );
    let odds = models.map(|models| models.decision_odds(&read)).transpose()?.flatten();
    extraction.ranked = odds.is_some();
    if extraction.ranked && offered.len() > MOST_RANKED {
        extraction.warnings.push(format!(
            "Only the first {MOST_RANKED} of {} sentences were ranked; split the file to rank the rest.",
            offered.len()
        ));
    }
    for (place, sentence) in offered.into_iter().enumerate() {
        let (sentence, odds) = (sentence.clone(), odds.as_ref().and_then(|odds| odds.get(place).copied()));
        let is_ticked = odds.map_or(sentence.is_labelled, |odds| {
            odds >= if sentence.is_labelled { ODDS_OF_A_LABELLED_DECISION } else { ODDS_OF_A_DECISION }
        });
        let found = Found {
            number: place + 1,
            text: sentence.text,
            title: sentence.subject,
            kind: Kind::Decision,
            why: sentence.why,
            quote: sentence.quote,
            lines: sentence.lines,
            date: sentence.date,
            score: odds.map(|odds| 1.0 / (1.0 + (-odds).exp())),
            ..Found::default()
        };
        if is_ticked { &mut extraction.found } else { &mut extraction.others }.push(found);
    }
    extraction.others.sort_by(|a, b| b.score.unwrap_or(0.0).total_cmp(&a.score.unwrap_or(0.0)));
    Ok(())
}
