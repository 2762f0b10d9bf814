//! What a reader that returns again and again needs in order to stay cheap.

use memcourt_core::ledger::Head;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{CardId, Lookup, State};

use crate::{ReadView, Result, Service};

impl Service {
    /// Fails if a write could not begin now. Writes nothing.
    pub fn check_writable(&self) -> Result<()> {
        self.store.dry_write(self.signer()?).map(drop)
    }
}

impl ReadView<'_> {
    pub fn head(&self) -> Head {
        self.snapshot.head()
    }

    /// The cards that have changed since `earlier`. `None` if that lies more than `most_events`
    /// back, or is no part of this ledger.
    pub fn changed_since(&self, earlier: Head, most_events: u64) -> Result<Option<Vec<CardId>>> {
        let head = self.head();
        let is_near = head.seq.checked_sub(earlier.seq).is_some_and(|events| events <= most_events);
        if !is_near || earlier.ledger != head.ledger || self.snapshot.event(earlier.seq)?.hash != earlier.hash
        {
            return Ok(None);
        }
        let mut changed = Vec::new();
        for seq in earlier.seq + 1..=head.seq {
            changed.extend(self.snapshot.event(seq)?.envelope.changes.iter().map(|change| change.card));
        }
        Ok(Some(changed))
    }

    /// The current cards that `lookup` finds, newest first, whoever wrote them.
    pub fn newest(&self, lookup: &Lookup) -> Result<Vec<CardId>> {
        self.snapshot.listed(Some(lookup), &[State::Current], &[], None, NO_LIMIT, true)
    }
}
