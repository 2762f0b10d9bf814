//! Which of a view's events stand for a branch's.

use std::collections::HashMap;
use std::rc::Rc;

use memcourt_core::ledger::Event;
use memcourt_core::{EventId, Proposal};

/// Pairs each of a branch's events with the event that its replay made.
#[derive(Default)]
pub(crate) struct Overlay {
    replayed: HashMap<EventId, EventId>,
    pub(super) recorded: HashMap<EventId, Rc<Event>>,
}

impl Overlay {
    pub(super) fn pair(&mut self, recorded: &Rc<Event>, replayed: &Event) {
        self.replayed.insert(recorded.id(), replayed.id());
        self.recorded.insert(replayed.id(), recorded.clone());
    }

    /// The ID under which an event is in the ledger. A replayed one's own ID names nothing there.
    pub fn recorded_id(&self, id: EventId) -> EventId {
        self.recorded.get(&id).map_or(id, |recorded| recorded.id())
    }

    /// Whether a branch's event is represented by its replay.
    pub fn has_replayed(&self, recorded: &Event) -> bool {
        self.replayed.contains_key(&recorded.id())
    }

    pub(super) fn translate(&self, proposal: &mut Proposal) {
        proposal.saw.values_mut().for_each(|seen| *seen = *self.replayed.get(seen).unwrap_or(seen));
    }
}
