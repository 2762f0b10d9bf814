//! Says which of the matches for a question could be its answer. To answer is a claim, so a doubt is a stop.

use memcourt_core::resolve::{Fit, Match};
use memcourt_core::{Card, Cards, Kind, Read, State};

use crate::constants::*;
use crate::passage::{self, Passage};
use crate::terms::query_terms;
use crate::{Found, Models};

/// A match whose card has been read.
struct Weighed {
    found: Found,
    card: Card,
    passage: Option<Passage>,
    /// The cross-encoder's odds that it answers.
    answers: Option<f32>,
}

/// `matches` are of one tier, best first, and so is the result.
pub fn grade(
    question: &str,
    matches: &[Found],
    cards: &dyn Cards,
    models: Option<&Models>,
) -> Read<Vec<Match>> {
    let (terms, best) = (query_terms(question), matches.first().map_or(0.0, |found| found.score));
    let is_read = |(place, found): &(usize, &Found)| *place < JUDGED || found.score >= best * SHOWN_SHARE;
    let mut weighed = Vec::new();
    for (place, found) in matches.iter().enumerate().take_while(is_read) {
        let card = cards.require(found.card)?;
        let passage = (place < JUDGED).then(|| passage::best(&card, &terms)).flatten();
        weighed.push(Weighed { found: *found, passage, card, answers: None });
    }
    if let Some(models) = models {
        judge(question, &mut weighed, models)?;
    }
    let mut graded: Vec<Match> = weighed.iter().map(|one| one.graded(&weighed)).collect();
    // A date narrows the answer to the cards of that time, if any of them answers.
    let is_dated = |id| matches.iter().any(|found| found.card == id && found.is_dated);
    let has_dated_answer = graded.iter().any(|one| one.fit == Fit::Good && is_dated(one.card));
    let best = graded.iter().filter(|one| one.fit == Fit::Good).map(|one| one.score).fold(0.0, f32::max);
    for one in graded.iter_mut().filter(|one| one.fit == Fit::Good) {
        if one.score < best * CANDIDATE_SHARE || (has_dated_answer && !is_dated(one.card)) {
            one.fit = Fit::Lesser;
        }
    }
    graded.sort_by(|a, b| b.score.total_cmp(&a.score));
    Ok(graded)
}

fn judge(question: &str, weighed: &mut [Weighed], models: &Models) -> Read<()> {
    let least = weighed.first().map_or(0.0, |best| best.found.score * JUDGED_SHARE);
    let mut shortlist: Vec<&mut Weighed> = weighed
        .iter_mut()
        .take(JUDGED)
        .filter(|one| one.is_statement() && one.found.score >= least)
        .collect();
    let texts: Vec<String> = shortlist.iter().map(|one| one.statement()).collect();
    let judgements = models.judge(&Vec::from_iter(texts.iter().map(|text| (question, text.as_str()))))?;
    shortlist.iter_mut().zip(judgements).for_each(|(one, judgement)| one.answers = Some(judgement.answers));
    Ok(())
}

impl Weighed {
    /// Whether it says one thing, as a short card or a passage does and a record or a handoff does not.
    fn is_statement(&self) -> bool {
        self.passage.is_some() || !(self.card.body.is_record() || self.card.body.handoff.is_some())
    }

    fn statement(&self) -> String {
        let body = &self.card.body;
        if let Some(passage) = &self.passage {
            return passage.text.clone();
        }
        let fields =
            body.fields.iter().filter(|_| body.key.is_none()).map(|(name, value)| format!("{name}: {value}"));
        let topic = body.topic.iter().map(|topic| format!("({})", topic.replace(['/', '-', '_'], " ")));
        Vec::from_iter([body.headline()].into_iter().chain(body.rationale.clone()).chain(fields).chain(topic))
            .join(". ")
    }

    fn coverage(&self) -> f32 {
        // A passage counts every word alike, and so would hide that the rarest one is missing.
        self.passage.as_ref().map_or(self.found.coverage, |passage| passage.coverage.min(self.found.coverage))
    }

    /// A record has so many words that a good fit alone says little. It must also lead the next record that could answer.
    fn margin_as_record(&self, all: &[Self]) -> f32 {
        let (card, found) = (&self.card, &self.found);
        let is_apart = |other: &Card| {
            let is_linked = card.links.iter().any(|link| link.to == other.id)
                || other.links.iter().any(|link| link.to == card.id);
            other.id != card.id
                && other.state == State::Current
                && !is_linked
                && (card.body.topic.is_none() || card.body.topic != other.body.topic)
        };
        let next = all
            .iter()
            .find(|other| card.kind != Kind::Handoff && !other.is_statement() && is_apart(&other.card));
        let lead = next.map_or(1.0, |next| 1.0 - next.found.score / found.score).clamp(0.0, MOST_LEAD);
        let weights = if found.similarity.is_some() { RECORD_WITH_MEANING } else { RECORD_BY_WORDS };
        found.fit + weights.coverage * found.coverage + weights.lead * lead
            - weights.chance * found.chance
            - weights.to_answer
    }

    fn graded(&self, all: &[Self]) -> Match {
        let Found { card, score, similarity, .. } = self.found;
        // The margin is 0 where a card just answers, and -1 where it no longer bears on the question.
        let (score, margin) = match self.answers.filter(|_| self.is_statement()) {
            Some(answers) => {
                let words = if self.coverage() > 0.99 {
                    ODDS_OF_EVERY_WORD
                } else {
                    ODDS_PER_COVERAGE * self.coverage()
                };
                let odds = answers + ODDS_PER_SIMILARITY * similarity.unwrap_or(0.0) + words - ODDS_TO_ANSWER;
                ((JUDGED_SCORE + odds * SCORE_PER_ODDS).clamp(LEAST_JUDGED_SCORE, 1.0), odds / ODDS_OF_DOUBT)
            }
            // What the cross-encoder passed over has no part in the answer.
            None if self.is_statement() && all.iter().any(|other| other.answers.is_some()) => {
                (score * LEAST_JUDGED_SCORE, f32::NEG_INFINITY)
            }
            None if self.is_statement() => {
                let least =
                    if similarity.is_some() { COVERAGE_AND_SIMILARITY_TO_ANSWER } else { COVERAGE_TO_ANSWER };
                (score, (self.coverage() + similarity.unwrap_or(0.0) - least) / COVERAGE_OF_DOUBT)
            }
            None => {
                // Records that match about as well as the best one stand or fall with it.
                let best = all
                    .iter()
                    .find(|other| !other.is_statement())
                    .filter(|best| score >= best.found.score * CANDIDATE_SHARE);
                (score, best.unwrap_or(self).margin_as_record(all) / FIT_OF_DOUBT)
            }
        };
        let fit = match margin {
            0.0.. => Fit::Good,
            -1.0.. => Fit::Doubtful,
            _ => Fit::Poor,
        };
        Match {
            card,
            score,
            coverage: self.coverage(),
            fit,
            passage: self.passage.as_ref().map(|passage| passage.text.clone()),
            is_named: false,
        }
    }
}
