//! Puts a question to search, for the resolver. A date or a record's number in it narrows the answer, and never hides it.

use super::likeness::is_worth_comparing;
use memcourt_core::resolve::{Fit, Likelihood, Match, Retriever};
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, CardId, Cards, Read, State, Tier};
use memcourt_search::period::Period;
use memcourt_search::{Found, MATCHES, NamedRecord, grade, named_record, names_a_subject, recall};

use crate::ReadView;

impl Retriever for ReadView<'_> {
    fn retrieve(&self, question: &str, tier: Tier) -> Read<Vec<Match>> {
        if let Some(named) = named_record(question)
            && let Some(found) = self.by_number(question, named, tier)?
        {
            return Ok(found);
        }
        let today = || Period::today_in(question, self.today()).filter(|(_, rest)| !names_a_subject(rest));
        let Some((period, rest)) = Period::named_in(question, self.today()).or_else(today) else {
            return self.graded(question, None, tier);
        };
        if !names_a_subject(&rest) {
            let mut dated = Vec::new();
            for ledger in self.ledgers() {
                dated.extend(ledger.snapshot.dated(period.days(), tier, MATCHES)?);
            }
            return self.as_named(dated);
        }
        // The date may be a card's own subject, as in "What is due on 1 May 2025?".
        let whole = self.graded(question, Some(period), tier)?;
        if has_answer(&whole) { Ok(whole) } else { self.graded(&rest, Some(period), tier) }
    }

    fn similar(&self, card: &Card, also: &[CardId]) -> Read<Vec<(Card, Likelihood)>> {
        // No agent's card can have replaced a person's, so none is set beside it.
        let tiers = Vec::from_iter(Tier::ALL.into_iter().filter(|tier| *tier <= Tier::of(card)));
        let mut similar = self.nearest(card, &tiers, also)?;
        similar.retain(|(other, _)| other.holds_on(self.today()) && is_worth_comparing(card, other));
        Ok(similar)
    }
}

impl ReadView<'_> {
    /// The best matches in any state, best first.
    pub fn matches(&self, question: &str, tiers: &[Tier], limit: usize) -> Read<Vec<Found>> {
        self.matches_in(
            question,
            Period::named_in(question, self.today()).map(|(period, _)| period),
            tiers,
            limit,
        )
    }

    fn matches_in(
        &self,
        question: &str,
        period: Option<Period>,
        tiers: &[Tier],
        limit: usize,
    ) -> Read<Vec<Found>> {
        let mut matches = Vec::new();
        for ledger in self.ledgers() {
            matches.extend(recall(
                &ledger.index()?,
                ledger.meaning.as_ref(),
                question,
                period,
                tiers,
                limit,
            )?);
        }
        matches.sort_by(|a, b| b.score.total_cmp(&a.score));
        matches.truncate(limit);
        Ok(matches)
    }

    fn graded(&self, question: &str, period: Option<Period>, tier: Tier) -> Read<Vec<Match>> {
        // Cards from after the asked date must not use up the places, or set the score to beat.
        let (mut matches, reach) = (Vec::new(), if self.as_of.is_some() { 20 * MATCHES } else { MATCHES });
        for found in self.matches_in(question, period, &[tier], reach)? {
            if matches.len() < MATCHES && (self.as_of.is_none() || self.card(found.card)?.is_some()) {
                matches.push(found);
            }
        }
        let mut graded = grade(question, &matches, self, self.service.models.as_ref())?;
        self.prefer_the_nearest(question, &mut graded)?;
        Ok(graded)
    }

    /// Of the cards that answer, the nearest package's comes before the repository's, and that before a global one.
    fn prefer_the_nearest(&self, question: &str, graded: &mut [Match]) -> Read<()> {
        let (places, mut answering) = (self.places_in(question), Vec::new());
        for found in graded.iter_mut().filter(|found| matches!(found.fit, Fit::Good | Fit::Lesser)) {
            let card = self.card(found.card)?.filter(|card| card.state == State::Current);
            answering.extend(card.map(|card| ((!card.is_global, self.nearness(&card, &places)), found)));
        }
        let Some((best_place, best_score)) = answering.first().map(|(place, found)| (*place, found.score))
        else {
            return Ok(());
        };
        // A card for another folder is left to answer a question that it fits better than any other does.
        let is_contender =
            |place: (bool, usize), found: &Match| found.fit == Fit::Good || place.1 > 1 || !best_place.0;
        let contenders = answering.iter().filter(|(place, found)| is_contender(*place, found));
        let nearest = contenders.map(|(place, _)| *place).max().unwrap_or(best_place);
        if answering.iter().all(|(place, _)| *place == nearest) {
            return Ok(());
        }
        let lead = answering
            .iter()
            .find(|(place, _)| *place == nearest)
            .map_or(best_score, |(_, found)| found.score);
        for (place, found) in answering {
            if place != nearest {
                found.fit = Fit::Lesser;
            } else if found.score == lead {
                (found.fit, found.score) = (Fit::Good, best_score);
            }
        }
        Ok(())
    }

    /// `None` if no record has the number, or if a statement answers, as "We follow PEP 8" may.
    fn by_number(&self, question: &str, named: NamedRecord, tier: Tier) -> Read<Option<Vec<Match>>> {
        // Several folders may each have a record of that number.
        let mut records = self.load(&named.lookup, State::ALL, MATCHES)?;
        records.retain(|card| Tier::of(card) == Tier::Confirmed);
        if records.is_empty() {
            return Ok(None);
        }
        if named.subject.is_some() {
            let best = self
                .graded(question, None, Tier::Confirmed)?
                .into_iter()
                .find(|found| found.fit == Fit::Good);
            if let Some(best) = best
                && self.require(best.card)?.body.number().is_none()
            {
                return Ok(None);
            }
        }
        self.as_named(records.iter().filter(|_| tier == Tier::Confirmed).map(|card| card.id).collect())
            .map(Some)
    }

    fn as_named(&self, ids: Vec<CardId>) -> Read<Vec<Match>> {
        let cards: Vec<Option<Card>> = ids.into_iter().map(|id| self.card(id)).collect::<Read<_>>()?;
        Ok(cards
            .iter()
            .flatten()
            .map(|card| Match {
                card: card.id,
                score: 1.0,
                coverage: 1.0,
                fit: Fit::Good,
                passage: None,
                is_named: true,
            })
            .collect())
    }
}

fn has_answer(matches: &[Match]) -> bool {
    matches.iter().any(|found| found.fit == Fit::Good)
}
