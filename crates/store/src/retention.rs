//! What carrying out the retention rules needs to find.

use std::collections::BTreeSet;

use memcourt_core::CardId;
use memcourt_core::ledger::BlobRef;

use crate::projection::Mention;
use crate::{Result, Snapshot};

impl Snapshot<'_> {
    /// The event that set the retention rules in force.
    pub fn retention_event(&self) -> Result<Option<u64>> {
        Ok(self.mentions(Mention::Retention)?.pop())
    }

    /// The notes of requests that were turned away in favour of any of `cards`, found in one pass.
    /// [`Snapshot::erasure_of`] finds them for its first card only.
    pub fn notes_dismissed_for_any(&self, cards: &BTreeSet<CardId>) -> Result<Vec<BlobRef>> {
        let mut statement = self.db().prepare(
            r#"SELECT seq FROM events WHERE instr(envelope, '"stands"') AND NOT instr(envelope, '"changes"')"#,
        )?;
        let mut notes = Vec::new();
        for seq in statement.query_map([], |row| row.get(0))? {
            let event = self.event(seq?)?;
            let upholds =
                event.envelope.guard.iter().flat_map(|guard| &guard.stands).any(|id| cards.contains(id));
            let note = event.envelope.note.filter(|hash| upholds && event.blob(*hash).is_some());
            notes.extend(note.map(|hash| BlobRef { hash, seq: event.envelope.seq }));
        }
        Ok(notes)
    }
}
