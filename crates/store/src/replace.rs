//! Takes a whole exported ledger into a store that has no cards.

use memcourt_core::Actor;
use memcourt_core::NextStep;
use memcourt_core::State;
use memcourt_core::ledger::{Chain, CopyLine, Signer, Stamp, Summary};
use std::collections::BTreeMap;

use crate::erasure::fingerprints::salt_of;
use crate::erasure::repeat::Forgotten;
use crate::erasure::{log, purge};
use crate::projection::Projector;
use crate::{Error, Result, Store, Writer, audit, schema, writer};

impl Store {
    /// All or nothing. What this machine or the copy itself knows to have been forgotten since is forgotten again.
    pub fn replace_ledger(
        &self,
        lines: &mut dyn Iterator<Item = Result<CopyLine>>,
        actor: &Actor,
        stamp: Stamp,
        signer: &Signer,
        is_trial: bool,
    ) -> Result<(Summary, BTreeMap<State, usize>)> {
        if self.upstream.is_some() || self.is_replica()? {
            return Err(Error::invalid(
                "a team's ledger cannot be replaced. Import the file into an empty folder",
            )
            .then(NextStep::MoveToTeam));
        }
        let old = self.begin_write()?;
        if !old.is_blank()? {
            return Err(Error::invalid(
                "a ledger can be restored only into a memory with no cards or branches",
            )
            .then(NextStep::InitNew));
        }
        self.db.execute_batch("DELETE FROM events; DELETE FROM blobs")?;
        let (mut chain, mut forgotten) = (Chain::default(), Forgotten::default());
        for line in lines {
            let line = line?;
            chain.push_line(&line)?;
            match line {
                CopyLine::Event(event) => writer::insert(&self.db, &event)?,
                CopyLine::Later(event) => forgotten.add(&event.envelope),
            }
        }
        let summary = chain.finish()?;
        let (ledger, replaced) = (summary.head.ledger, old.head().ledger);
        let mut signers = summary.signers.clone();
        signers.extend(
            [summary.head.signer, signer.public()].into_iter().filter(|key| !summary.signers.contains(key)),
        );
        let mut writer = Writer::new(old.into_ledger(summary.head, &signers), signer);
        schema::reset_projection(&self.db)?;
        let mut projector = Projector::default();
        writer.snapshot.each_event(0, |event| projector.apply(&writer.snapshot, &event))?;
        projector.flush(&self.db)?;
        if !is_trial {
            writer.snapshot.add_salts(&[salt_of(signer, ledger)])?;
        }

        if let Some(location) = &self.location {
            log::read(location, ledger)?.iter().for_each(|envelope| forgotten.add(envelope));
        }
        let outstanding = forgotten.outstanding(&writer.snapshot)?;
        if let Some(entry) =
            forgotten.entry(&writer.snapshot, &outstanding, &summary.erased_later, (actor, signer))?
        {
            writer.append(&entry, stamp)?;
            writer.index()?;
        }
        // Sound signatures do not show that each change fits its card's history.
        let summary = audit::verify(&writer.snapshot)?;
        let mut states = BTreeMap::new();
        for state in State::ALL {
            states.extend(Some((*state, writer.snapshot.count(&[*state])?)).filter(|(_, count)| *count > 0));
        }
        if is_trial {
            return Ok((summary, states));
        }
        // Both ledgers are trusted across the commit, so a crash leaves one or the other readable.
        self.trust.pin(ledger, signers)?;
        self.trust.clear_head()?;
        writer.snapshot.commit()?;
        self.trust.record_head(summary.head, signer)?;
        if replaced != ledger {
            self.trust.unpin(replaced);
        }
        purge::finish(self).map(|()| (summary, states))
    }
}
