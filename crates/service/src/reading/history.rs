//! Events as they are shown: the whole log, or one card's story.

use memcourt_core::court::OUTDATED_RULE;
use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::Event;
use memcourt_core::{Card, CardId, CardView, Cards, EventId};
use memcourt_store::Snapshot;

use crate::branches;
use crate::{Result, Service};

impl Service {
    /// Every event that changed a card or asked to, oldest first.
    pub fn why(&self, card: &str) -> Result<(CardId, Vec<EventView>)> {
        let view = self.view()?;
        let id = view.identify_subject(card)?;
        let (view, mut events) = (view.holding(id)?, Vec::new());
        for seq in view.snapshot.history(id)? {
            let event = view.snapshot.event(seq)?;
            if !view.overlay.has_replayed(&event) {
                events.push(view.event_view(&event)?);
            }
        }
        Ok((id, events))
    }

    /// A card as one of its events left it.
    pub fn version(&self, card: CardId, event: EventId) -> Result<Option<CardView>> {
        let snapshot = self.store.read()?;
        Ok(back_to(&snapshot, snapshot.require(card)?, event)?.as_ref().map(CardView::stored))
    }

    /// The last `limit` events before event number `before`, oldest first.
    pub fn log(&self, before: Option<u64>, limit: u64) -> Result<Vec<EventView>> {
        let snapshot = self.store.read()?;
        let end = before.unwrap_or(u64::MAX).min(snapshot.head().seq + 1);
        (end.saturating_sub(limit).max(1)..end)
            .map(|seq| event_view(&snapshot, &*snapshot.event(seq)?))
            .collect()
    }
}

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
