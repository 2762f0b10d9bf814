//! Finds the current cards that are nearest to a card, and how likely each is to contest it.

use memcourt_core::resolve::Likelihood;
use memcourt_core::view::ViewContext;
use memcourt_core::{Card, CardId, Cards, Kind, Read, State, Tier, rivalry};
use memcourt_search::{CLOSEST, Comparison, Found, MATCHES, likelihood_by_words, recall};

use crate::{ReadView, Result, Service};

/// Cards that are compared, and then stored, at a time.
const BATCH: usize = 16;

impl ReadView<'_> {
    /// The nearest three of `tiers`, those of `also`, and any that an earlier comparison found; the likeliest first.
    pub(crate) fn nearest(
        &self,
        card: &Card,
        tiers: &[Tier],
        also: &[CardId],
    ) -> Read<Vec<(Card, Likelihood)>> {
        if !card.is_searched() || card.kind == Kind::Handoff {
            return Ok(Vec::new());
        }
        let mut near = self.neighbours_by_search(card, tiers)?;
        let mut known = self.known_comparisons(card)?;
        known.sort_by(|(_, a), (_, b)| b.same_slot.total_cmp(&a.same_slot));
        // These also serve a hook that has no time to load a model.
        let flagged = known.iter().enumerate().take_while(|(place, (_, comparison))| {
            comparison.same_slot
                >= if *place < CLOSEST {
                    Comparison::LEAST_POSSIBLE_SLOT
                } else {
                    Comparison::LEAST_LIKELY_SLOT
                }
        });
        for id in also.iter().chain(flagged.map(|(_, (id, _))| id)) {
            if !near.iter().any(|(other, _)| other.id == *id) {
                near.extend(
                    self.card(*id)?
                        .filter(|other| other.state == State::Current && tiers.contains(&Tier::of(other)))
                        .map(|other| (other, None)),
                );
            }
        }
        let is_new =
            |other: &&Card| is_worth_comparing(card, other) && !known.iter().any(|(id, _)| *id == other.id);
        let new: Vec<&Card> = near.iter().map(|(other, _)| other).filter(is_new).collect();
        if let Some(models) = &self.service.models {
            for (other, comparison) in new.iter().zip(Comparison::of(card, &new, models)?) {
                known.push((other.id, comparison));
                self.compared.borrow_mut().push((card.clone(), (*other).clone(), Some(comparison)));
            }
        }
        let likelihood =
            |other: &Card, found: Option<Found>| match known.iter().find(|(id, _)| *id == other.id) {
                _ if !is_worth_comparing(card, other) => Likelihood::Unlikely,
                Some((_, comparison)) => comparison.likelihood(card, other),
                // It matched the question that the card answers.
                None if also.contains(&other.id) => Likelihood::Possible,
                None => found.map_or(Likelihood::Unlikely, |found| likelihood_by_words(card, other, &found)),
            };
        let mut nearest: Vec<_> = near
            .into_iter()
            .map(|(other, found)| {
                let likelihood = likelihood(&other, found);
                (other, likelihood)
            })
            .collect();
        let odds = |other: &Card| {
            known.iter().find(|(id, _)| *id == other.id).map_or(f32::MIN, |(_, found)| found.same_slot)
        };
        nearest.sort_by(|(a, of_a), (b, of_b)| of_b.cmp(of_a).then(odds(b).total_cmp(&odds(a))));
        Ok(nearest)
    }

    /// The cards that earlier comparisons found likely to contest `card`. No model is loaded.
    pub fn suspected_rivals(&self, card: &Card) -> Read<Vec<Card>> {
        self.compared_rivals(card, Likelihood::Likely)
    }

    /// The same, down to those that are `least` likely.
    pub(super) fn compared_rivals(&self, card: &Card, least: Likelihood) -> Read<Vec<Card>> {
        let mut rivals = Vec::new();
        for (id, comparison) in self.known_comparisons(card)? {
            let other = (comparison.same_slot >= Comparison::LEAST_PLAUSIBLE_SLOT)
                .then(|| self.card(id))
                .transpose()?
                .flatten();
            rivals.extend(other.filter(|other| {
                other.holds_on(self.today())
                    && rivalry::are_unsettled(card, other)
                    && comparison.likelihood(card, other) >= least
            }));
        }
        Ok(rivals)
    }

    /// Who prevails on `day` among `card` and its rivals, whether their words or a model showed them to be that.
    pub fn contest_for(&self, card: &Card, day: jiff::civil::Date) -> Read<(rivalry::Contest, Vec<Card>)> {
        let (mut group, mut suspected) = (rivalry::rivals(self, card)?, Vec::new());
        for other in self.suspected_rivals(card)? {
            suspected.push([card.id, other.id]);
            if !group.iter().any(|known| known.id == other.id) {
                group.push(other);
            }
        }
        group.insert(0, card.clone());
        Ok((rivalry::contest_on(self.language(), day, &group, &suspected), group))
    }

    fn known_comparisons(&self, card: &Card) -> Read<Vec<(CardId, Comparison)>> {
        let stored = if self.as_of.is_none() {
            self.holding(card.id)?.snapshot.comparisons(card.id)?
        } else {
            Vec::new()
        };
        let fresh = self.compared.borrow();
        let fresh = fresh.iter().filter_map(|(a, b, comparison)| {
            Some(([(a, b), (b, a)].into_iter().find(|(own, _)| own.id == card.id)?.1.id, (*comparison)?))
        });
        Ok(stored.into_iter().chain(fresh).collect())
    }

    /// Each tier is searched apart, so that agents' cards cannot crowd a person's out.
    fn neighbours_by_search(&self, card: &Card, tiers: &[Tier]) -> Read<Vec<(Card, Option<Found>)>> {
        let (words, mut near) = (card.body.headline(), Vec::<(Card, Option<Found>)>::new());
        let meanings: Vec<_> =
            self.ledgers().map(|ledger| ledger.meaning_of_card(card)).collect::<Read<_>>()?;
        for tier in tiers {
            let mut matches = Vec::new();
            for (ledger, meaning) in self.ledgers().zip(&meanings) {
                matches.extend(recall(&ledger.index()?, meaning.as_ref(), &words, None, &[*tier], MATCHES)?);
            }
            matches.sort_by(|a, b| b.fit.total_cmp(&a.fit));
            let enough = near.len() + CLOSEST;
            for found in matches.into_iter().filter(|found| found.card != card.id && found.fit > 0.0) {
                if near.len() == enough {
                    break;
                }
                let other = self
                    .card(found.card)?
                    .filter(|other| other.state == State::Current && other.kind != Kind::Handoff);
                near.extend(other.map(|other| (other, Some(found))));
            }
        }
        let fit = |(_, found): &(Card, Option<Found>)| found.map_or(0.0, |found| found.fit);
        near.sort_by(|a, b| fit(b).total_cmp(&fit(a)));
        Ok(near)
    }
}

/// Two records say too much for one to be taken as the other's replacement.
pub(super) fn is_worth_comparing(a: &Card, b: &Card) -> bool {
    rivalry::are_unsettled(a, b) && !(a.body.is_record() && b.body.is_record())
}

impl Service {
    /// Ends `view`, and stores what was compared through it. A store that is locked or read-only goes without.
    pub(crate) fn keep_comparisons(&self, view: ReadView) {
        let mut pairs = view.compared.take();
        pairs.retain(|(a, b, _)| view.pulled.iter().all(|(id, _)| ![a.id, b.id].contains(id)));
        drop(view);
        for service in self.ledgers().filter(|_| !pairs.is_empty() && self.branch.is_none()) {
            service.store.without_waiting(|| service.store.put_comparisons(&pairs)).ok();
        }
    }

    /// Compares the cards that an import or a teammate brought with their nearest, newest first, while `go_on` allows.
    /// Says whether it got through them all.
    pub fn compare(&self, mut go_on: impl FnMut() -> bool) -> Result<bool> {
        if self.branch.is_some() || !self.models.as_ref().is_some_and(|models| models.can_judge()) {
            return Ok(true);
        }
        loop {
            let view = self.view()?;
            let waiting = view.snapshot.uncompared(BATCH)?;
            if waiting.is_empty() || !go_on() {
                return Ok(waiting.is_empty());
            }
            for id in waiting {
                let card = view.snapshot.require(id)?;
                if !card.body.is_record() && (card.claim().is_some() || Tier::of(&card) == Tier::Unconfirmed)
                {
                    view.nearest(&card, &Tier::ALL, &[])?;
                }
                view.compared.borrow_mut().push((card.clone(), card, None));
            }
            let pairs = view.compared.take();
            drop(view);
            self.store.put_comparisons(&pairs)?;
        }
    }
}
