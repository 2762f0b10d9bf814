//! Cards as they stood at the end of an earlier day.

use std::cell::{OnceCell, RefCell};

use jiff::Timestamp;
use jiff::civil::Date;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Card, CardId, Cards, FastMap, LinkType, Lookup, Read, State, schedule};
use memcourt_search::Index;
use memcourt_store::{FormerWords, PastState};

use crate::ReadView;

const MOST_ON_A_TOPIC: usize = 100;

/// What a view has worked out about its day.
#[derive(Default)]
pub(super) struct Past {
    end: OnceCell<Timestamp>,
    revised: OnceCell<Revised>,
    /// `None` for a card that did not exist yet.
    states: RefCell<FastMap<CardId, Option<State>>>,
}

/// The cards that have other words or links now.
#[derive(Default)]
struct Revised {
    lookups: FastMap<CardId, Vec<Lookup>>,
    words: FormerWords,
}

impl ReadView<'_> {
    /// This ledger's words, as they were on the view's day.
    pub(super) fn index(&self) -> Read<impl Index + '_> {
        Ok(self.revised()?.words.over(&self.snapshot))
    }

    pub(super) fn find_on(
        &self,
        day: Date,
        lookup: &Lookup,
        states: &[State],
        limit: usize,
    ) -> Read<Vec<CardId>> {
        let (revised, mut found) = (&self.revised()?.lookups, Vec::new());
        let mut candidates = self.snapshot.found_before(lookup, self.end_of(day))?;
        candidates.retain(|(id, _)| !revised.contains_key(id));
        let mut formerly =
            Vec::from_iter(revised.iter().filter(|(_, then)| then.contains(lookup)).map(|(id, _)| *id));
        formerly.sort_unstable();
        for (id, known) in formerly.into_iter().map(|id| (id, PastState::Unknown)).chain(candidates) {
            found.extend(self.state_on(id, known, day)?.filter(|state| states.contains(state)).map(|_| id));
            if found.len() >= limit {
                break;
            }
        }
        Ok(found)
    }

    /// Loads the card only where the projection cannot tell, since a chain may be long.
    fn state_on(&self, id: CardId, known: PastState, day: Date) -> Read<Option<State>> {
        if let Some(state) = self.past.states.borrow().get(&id) {
            return Ok(*state);
        }
        let state = match known {
            PastState::Recorded(state)
                if state != State::Superseded
                    || self.snapshot.had_successor(id, day, self.end_of(day))? =>
            {
                Some(state)
            }
            _ => self.card_on(id, day)?.map(|card| card.state),
        };
        self.past.states.borrow_mut().insert(id, state);
        Ok(state)
    }

    fn end_of(&self, day: Date) -> Timestamp {
        let end = || self.service.zone().to_timestamp(day.tomorrow().ok()?.into()).ok();
        *self
            .past
            .end
            .get_or_init(|| end().unwrap_or(if day.year() > 0 { Timestamp::MAX } else { Timestamp::MIN }))
    }

    fn revised(&self) -> Read<&Revised> {
        if let Some(known) = self.past.revised.get() {
            return Ok(known);
        }
        let mut found = Revised::default();
        if let Some(day) = self.as_of {
            for id in self.snapshot.revised_since(self.end_of(day))? {
                let now = self.snapshot.require(id)?;
                if let Some(then) =
                    self.version_on(id, day)?.filter(|then| then.body != now.body || then.links != now.links)
                {
                    found.words.add(&self.snapshot, &then, &now)?;
                    found.lookups.insert(id, Lookup::all_for(&then, self.language()));
                }
            }
        }
        Ok(self.past.revised.get_or_init(|| found))
    }

    fn version_on(&self, id: CardId, day: Date) -> Read<Option<Card>> {
        let Some(mut card) = self.snapshot.card(id)? else { return Ok(None) };
        let zone = self.service.zone();
        // What was erased is gone from the past as well.
        while card.state != State::Forgotten && card.version.effective_day(&zone) > day {
            let Some(previous) = card.version.previous else { return Ok(None) };
            card = self.snapshot.version(id, previous)?;
        }
        Ok(Some(card))
    }

    /// What took the place of a record that was imported as superseded, and does not say by what.
    pub(super) fn next_on_its_topic(&self, card: &Card) -> Read<Option<Card>> {
        let Some((topic, date)) = card.body.topic.as_deref().zip(card.body.date) else { return Ok(None) };
        let others = self.snapshot.load(
            &Lookup::topic(topic),
            &[State::Current, State::Superseded, State::Retired],
            MOST_ON_A_TOPIC,
        )?;
        let later = others.into_iter().filter(|other| {
            other.kind.competes()
                && other.authority >= card.authority
                && !other.is_withdrawn()
                && other.body.date > Some(date)
        });
        Ok(later.min_by_key(|other| other.body.date))
    }

    pub(super) fn card_on(&self, id: CardId, day: Date) -> Read<Option<Card>> {
        let Some(mut card) = self.version_on(id, day)? else { return Ok(None) };
        if let Some(last_day) = schedule::last_day(&self.snapshot, &card, day)? {
            return Ok(Some(schedule::in_force_until(card, last_day)));
        }
        // A record that was imported as superseded held until its successor was written.
        if card.state == State::Superseded && card.body.imported.is_some() {
            let mut successors =
                self.snapshot.find(&Lookup::LinksTo(LinkType::Supersedes, id), State::ALL, NO_LIMIT)?;
            if successors.is_empty() {
                successors.extend(self.next_on_its_topic(&card)?.map(|next| next.id));
            }
            let written = successors
                .iter()
                .map(|successor| self.version_on(*successor, day))
                .collect::<Read<Vec<_>>>()?;
            if !written.is_empty() && written.iter().all(Option::is_none) {
                card.state = State::Current;
            }
        }
        Ok(Some(card))
    }
}
