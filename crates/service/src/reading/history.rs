//! Events as they are shown: the whole log, or one card's story.

use std::collections::BTreeSet;

use super::paging;
use memcourt_core::court::OUTDATED_RULE;
use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::Event;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Actor, Card, CardId, CardView, Cards, EventId, LinkType, Lookup, State};
use memcourt_store::Snapshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Operation, ReadView, Result, Service, Work, branches};

pub(crate) fn event_view(snapshot: &Snapshot, event: &Event) -> Result<EventView> {
    let mut event_view =
        EventView::new(event.id(), &event.envelope, snapshot.note(event)?, &changes(snapshot, event)?);
    event_view.branch = branches::name_for(snapshot, event)?;
    if event_view.guard.as_ref().is_some_and(|guard| guard.rule.as_deref() == Some(OUTDATED_RULE)) {
        event_view.outdated = missed_changes(snapshot, event)?;
    }
    Ok(event_view)
}

/// What had happened to the cards since the sender of `event` saw them.
fn missed_changes(snapshot: &Snapshot, event: &Event) -> Result<Vec<ChangeView>> {
    let (envelope, mut missed) = (&event.envelope, Vec::new());
    for id in envelope.guard.iter().flat_map(|guard| &guard.stands) {
        let Some(then) = snapshot.version_before(*id, envelope.seq)? else { continue };
        let saw = envelope.proposal.as_ref().and_then(|origin| origin.saw.get(id));
        let seen = saw.map(|saw| back_to(snapshot, then.clone(), *saw)).transpose()?.flatten();
        missed.push(ChangeView::new(seen.as_ref(), &then));
    }
    Ok(missed)
}

/// Each card that the event changed, before and after.
pub(crate) fn changes(snapshot: &Snapshot, event: &Event) -> Result<Vec<(Option<Card>, Card)>> {
    let pairs = event.envelope.changes.iter().map(|change| {
        Ok((
            change.before.map(|seq| snapshot.version(change.card, seq)).transpose()?,
            snapshot.card_in(event, change)?,
        ))
    });
    pairs.collect()
}

/// The version that `event` made, among `card` and those before it.
fn back_to(snapshot: &Snapshot, mut card: Card, event: EventId) -> Result<Option<Card>> {
    while card.version.event != event {
        let Some(previous) = card.version.previous else { return Ok(None) };
        card = snapshot.version(card.id, previous)?;
    }
    Ok(Some(card))
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct EventList {
    /// The card whose history it is. A request that was refused has an ID and no card.
    #[serde(skip)]
    pub card: Option<CardId>,
    pub events: Vec<EventView>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// Every event that changed a card or asked to, oldest first
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CardHistory {
    /// A card's or an event's ID
    pub card: String,
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

impl CardHistory {
    pub fn of(card: impl Into<String>) -> Self {
        Self { card: card.into(), ..Self::default() }
    }
}

impl Operation for CardHistory {
    type Response = EventList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<EventList> {
        let view = service.view()?;
        let id = view.identify_subject(&self.card)?;
        let (view, mut events) = (view.holding(id)?, Vec::new());
        for seq in view.with_requests_about(id)? {
            let event = view.snapshot.event(seq)?;
            if !view.overlay.has_replayed(&event) {
                events.push(view.event_view(&event)?);
            }
        }
        let (events, next) = paging::cut(events, self.cursor.as_deref(), self.limit)?;
        Ok(EventList { card: Some(id), events, next })
    }
}

/// The ledger's events, newest first, refusals included
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListEvents {
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

impl Operation for ListEvents {
    type Response = EventList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<EventList> {
        let snapshot = service.store.read()?;
        let end = paging::cursor(self.cursor.as_deref())?.unwrap_or(u64::MAX).min(snapshot.head().seq + 1);
        let start = self.limit.map_or(0, |limit| end.saturating_sub(limit as u64)).max(1);
        let events = (start..end).rev().map(|seq| event_view(&snapshot, &*snapshot.event(seq)?));
        Ok(EventList {
            card: None,
            events: events.collect::<Result<_>>()?,
            next: (start > 1).then(|| start.to_string()),
        })
    }
}

impl ReadView<'_> {
    /// The events of a card, and those of the requests to change it that were held for a person.
    fn with_requests_about(&self, id: CardId) -> Result<BTreeSet<u64>> {
        let mut events = BTreeSet::from_iter(self.snapshot.history(id)?);
        for other in
            self.snapshot.load(&Lookup::LinksTo(LinkType::ConflictsWith, id), State::ALL, NO_LIMIT)?
        {
            if other.body.motion.as_ref().is_some_and(|request| request.target() == Some(id)) {
                events.extend(self.snapshot.history(other.id)?);
            }
        }
        Ok(events)
    }

    /// The event that has this place and this ID, in whichever ledger. On a branch, it is as it turns out there.
    pub fn event_at(&self, seq: u64, id: EventId) -> Result<Option<EventView>> {
        for ledger in self.ledgers().filter(|ledger| (1..=ledger.head().seq).contains(&seq)) {
            let event = ledger.snapshot.event(seq)?;
            if event.id() == id {
                let is_replayed = ledger.overlay.has_replayed(&event);
                let event = if is_replayed { branches::outcome(&ledger.snapshot, &event)? } else { event };
                return ledger.event_view(&event).map(Some);
            }
        }
        Ok(None)
    }

    /// A card as one of its events left it.
    pub fn version(&self, card: CardId, event: EventId) -> Result<Option<CardView>> {
        Ok(back_to(&self.snapshot, self.snapshot.require(card)?, event)?.as_ref().map(CardView::stored))
    }
}
