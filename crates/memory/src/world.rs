//! A memory at one moment, with its working tree: what the resolver and the views read.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use jiff::civil::Date;
use jiff::tz::Offset;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::resolve::{Library, Match};
use memcourt_core::view::{EvidenceStatus, EvidenceView, Surroundings};
use memcourt_core::{Card, CardId, CardView, Cards, LinkType, Lookup, Read, State, Tier};
use memcourt_store::Snapshot;

use crate::embedding::Meaning;
use crate::{Memory, Result, evidence, recall};

/// How many versions back the reason for a card's state is looked for.
const VERSIONS_SEARCHED: usize = 50;

pub struct World<'a> {
    pub(crate) memory: &'a Memory,
    pub(crate) snapshot: Snapshot<'a>,
    pub(crate) meaning: Option<Meaning<'a>>,
    as_of: Option<Date>,
    today: Date,
    branch: OnceCell<Option<String>>,
    checked: RefCell<HashMap<CardId, Vec<EvidenceView>>>,
}

impl<'a> World<'a> {
    /// With `as_of`, every card is seen as it stood at the end of that day.
    pub(crate) fn new(memory: &'a Memory, as_of: Option<Date>) -> Result<Self> {
        let (snapshot, today) = (memory.store.read()?, as_of.unwrap_or_else(|| memory.today()));
        Ok(Self {
            memory,
            snapshot,
            meaning: None,
            as_of,
            today,
            branch: OnceCell::new(),
            checked: RefCell::default(),
        })
    }

    /// The cards in brief, re-checked.
    pub fn briefs(&self, ids: &[CardId]) -> Result<Vec<CardView>> {
        ids.iter().map(|id| Ok(CardView::brief(&self.require(*id)?, self)?)).collect()
    }

    fn version_on(&self, id: CardId, day: Date) -> Read<Option<Card>> {
        let Some(mut card) = self.snapshot.card(id)? else { return Ok(None) };
        // What was erased is gone from the past as well.
        while card.state != State::Forgotten && Offset::UTC.to_datetime(card.version.effective).date() > day {
            let Some(previous) = card.version.previous else { return Ok(None) };
            card = self.snapshot.version(id, previous)?;
        }
        Ok(Some(card))
    }

    fn card_on(&self, id: CardId, day: Date) -> Read<Option<Card>> {
        let Some(mut card) = self.version_on(id, day)? else { return Ok(None) };
        // A record that was imported as superseded held until its successor was written.
        if card.state == State::Superseded && card.body.imported.is_some() {
            let successors =
                self.snapshot.find(&Lookup::LinksTo(LinkType::Supersedes, id), State::ALL, NO_LIMIT)?;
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

impl Cards for World<'_> {
    fn card(&self, id: CardId) -> Read<Option<Card>> {
        self.as_of.map_or_else(|| self.snapshot.card(id), |day| self.card_on(id, day))
    }

    fn find(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>> {
        let Some(day) = self.as_of else { return self.snapshot.find(lookup, states, limit) };
        let mut found = Vec::new();
        for id in self.snapshot.find(lookup, State::ALL, NO_LIMIT)? {
            let then = self
                .card_on(id, day)?
                .filter(|card| states.contains(&card.state) && Lookup::all_for(card).contains(lookup));
            found.extend(then.map(|card| card.id));
            if found.len() >= limit {
                break;
            }
        }
        Ok(found)
    }

    fn resembling(&self, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>> {
        Ok(self.retrieve(text, tier, limit)?.iter().map(|found| found.card).collect())
    }
}

impl Surroundings for World<'_> {
    fn today(&self) -> Date {
        self.today
    }

    fn evidence(&self, card: &Card) -> Vec<EvidenceView> {
        let check = |cited| match self.memory.root() {
            Some(root) => evidence::check(root, cited, card.body.imported.is_some()),
            None => {
                let mut view = EvidenceView::from(cited);
                view.status = Some(EvidenceStatus::Unreadable);
                view
            }
        };
        if card.body.evidence.is_empty() {
            return Vec::new();
        }
        self.checked
            .borrow_mut()
            .entry(card.id)
            .or_insert_with(|| card.body.evidence.iter().map(check).collect())
            .clone()
    }

    fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| self.memory.workspace()?.git_branch()).as_deref()
    }

    fn state_reason(&self, card: &Card) -> Read<Option<String>> {
        let mut version = card.version.clone();
        for _ in 0..VERSIONS_SEARCHED {
            let Some(previous) = version.previous else { break };
            let earlier = self.snapshot.version(card.id, previous)?;
            if earlier.state != card.state {
                return Ok(self.snapshot.note(&*self.snapshot.event(version.seq)?)?.reason);
            }
            version = earlier.version;
        }
        Ok(None)
    }
}

impl Library for World<'_> {
    fn retrieve(&self, question: &str, tier: Tier, limit: usize) -> Read<Vec<Match>> {
        if self.as_of.is_none() {
            return Ok(recall::recall(self, question, &[tier], limit)?);
        }
        // Cards from after the asked date must not use up the places, or set the score to beat.
        let mut matches = Vec::new();
        for found in recall::recall(self, question, &[tier], limit * 20)? {
            if matches.len() < limit && self.card(found.card)?.is_some() {
                matches.push(found);
            }
        }
        Ok(matches)
    }
}
