//! Events as they are shown: the whole log, or one card's story.

use memcourt_core::history::EventView;
use memcourt_core::ledger::Event;
use memcourt_core::{Card, CardId};
use memcourt_store::Snapshot;

use crate::{Memory, Result};

impl Memory {
    /// Every event that changed a card or asked to, oldest first.
    pub fn why(&self, card: &str) -> Result<(CardId, Vec<EventView>)> {
        let world = self.world()?;
        let (id, snapshot) = (world.identify_subject(card)?, &world.snapshot);
        let events = snapshot.history(id)?.into_iter().map(|seq| view(snapshot, &*snapshot.event(seq)?));
        Ok((id, events.collect::<Result<_>>()?))
    }

    /// The last `limit` events before event number `before`, oldest first.
    pub fn log(&self, before: Option<u64>, limit: u64) -> Result<Vec<EventView>> {
        let snapshot = self.store.read()?;
        let end = before.unwrap_or(u64::MAX).min(snapshot.head().seq + 1);
        (end.saturating_sub(limit).max(1)..end).map(|seq| view(&snapshot, &*snapshot.event(seq)?)).collect()
    }
}

pub(crate) fn view(snapshot: &Snapshot, event: &Event) -> Result<EventView> {
    Ok(EventView::new(event.id(), &event.envelope, snapshot.note(event)?, &changes(snapshot, event)?))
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
