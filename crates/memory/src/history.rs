//! Events as they are shown: the whole log, or one card's story.

use memcourt_core::history::EventView;
use memcourt_core::ledger::Event;
use memcourt_core::{Card, CardId};
use memcourt_store::Snapshot;

use crate::{Memory, Result, branch};

impl Memory {
    /// Every event that changed a card or asked to, oldest first.
    pub fn why(&self, card: &str) -> Result<(CardId, Vec<EventView>)> {
        let world = self.world()?;
        let id = world.identify_subject(card)?;
        let (world, mut events) = (world.holding(id)?, Vec::new());
        for seq in world.snapshot.history(id)? {
            let event = world.snapshot.event(seq)?;
            if !world.overlay.has_replayed(&event) {
                events.push(world.view(&event)?);
            }
        }
        Ok((id, events))
    }

    /// The last `limit` events before event number `before`, oldest first.
    pub fn log(&self, before: Option<u64>, limit: u64) -> Result<Vec<EventView>> {
        let snapshot = self.store.read()?;
        let end = before.unwrap_or(u64::MAX).min(snapshot.head().seq + 1);
        (end.saturating_sub(limit).max(1)..end).map(|seq| view(&snapshot, &*snapshot.event(seq)?)).collect()
    }
}

pub(crate) fn view(snapshot: &Snapshot, event: &Event) -> Result<EventView> {
    let mut view =
        EventView::new(event.id(), &event.envelope, snapshot.note(event)?, &changes(snapshot, event)?);
    view.branch = branch::name_for(snapshot, event)?;
    Ok(view)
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
