//! Appends events, and updates what is derived from them in the same transaction.

use memcourt_core::PublicKey;
use memcourt_core::ledger::{Act, Entry, Event, Signer, Stamp, Verifier};
use rusqlite::Connection;

use crate::projection::Projector;
use crate::schema::BLOBS_PER_EVENT;
use crate::{Result, Snapshot, erasure};

/// Nothing that was appended is kept unless [`Writer::commit`] succeeds.
pub struct Writer<'a> {
    snapshot: Snapshot<'a>,
    signer: &'a Signer,
    projector: Projector,
    has_erased: bool,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(snapshot: Snapshot<'a>, signer: &'a Signer) -> Self {
        Self { snapshot, signer, projector: Projector::default(), has_erased: false }
    }

    /// The store with what has been appended so far. Search alone sees that only after [`Writer::index`].
    pub fn snapshot(&self) -> &Snapshot<'a> {
        &self.snapshot
    }

    /// Signs `entry` as the next event. If another key signed the last one, a takeover comes first.
    pub fn append(&mut self, entry: &Entry, stamp: Stamp) -> Result<Event> {
        if self.snapshot.head.signer != self.signer.public() {
            self.trust(self.signer.public())?;
            let stamp = Stamp { seed: stamp.seed.derive(u64::MAX), ..stamp };
            self.seal(&Entry::new(Act::Takeover, entry.actor.clone()), stamp)?;
        }
        entry.next_signer.map(|key| self.trust(key)).transpose()?;
        self.seal(entry, stamp)
    }

    /// Lets search see what has been appended so far.
    pub fn index(&mut self) -> Result<()> {
        self.projector.flush(self.snapshot.db())
    }

    /// Makes the events durable. After an erasure, returns only once the words are gone from the files.
    pub fn commit(mut self) -> Result<()> {
        self.projector.flush(self.snapshot.db())?;
        let (store, head) = (self.snapshot.store, self.snapshot.head);
        let must_purge = erasure::is_purge_due(&store.db)?;
        self.snapshot.commit()?;
        // The events are safe. A head that lags is still a true lower bound, so failing to
        // advance it must not make a write that happened look as if it had not.
        store.trust.record_head(head, self.signer).ok();
        match must_purge.then(|| erasure::purge(&store.db)) {
            Some(Err(error)) if self.has_erased => Err(error),
            // An earlier `forget` was interrupted and said so. The next write tries again.
            _ => Ok(()),
        }
    }

    fn seal(&mut self, entry: &Entry, stamp: Stamp) -> Result<Event> {
        let db = self.snapshot.db();
        let event = entry.seal(Some(&self.snapshot.head), stamp, self.signer)?;
        insert(db, &event)?;
        self.snapshot.head = event.head();
        self.projector.apply_cards(
            &self.snapshot,
            &event,
            entry.cards.iter().map(|card| card.body.clone()),
        )?;
        // Only now: the old words were needed to find their rows in the index.
        if event.envelope.act == Act::Forget && !event.envelope.changes.is_empty() {
            erasure::erase(&self.snapshot, &event.envelope.erases)?;
            self.has_erased = true;
        }
        Ok(event)
    }

    fn trust(&mut self, key: PublicKey) -> Result<()> {
        let signers = &mut self.snapshot.signers;
        if !signers.iter().any(|known| known.public() == key) {
            signers.extend(Verifier::new(key));
            self.snapshot
                .store
                .trust
                .pin(self.snapshot.head.ledger, signers.iter().map(Verifier::public).collect())?;
        }
        Ok(())
    }
}

pub(crate) fn insert(db: &Connection, event: &Event) -> Result<()> {
    let seq = event.envelope.seq;
    db.prepare_cached("INSERT INTO events VALUES (?, ?, ?)")?.execute((
        seq,
        &event.signed,
        event.signature.0,
    ))?;
    for (id, entry) in (seq * BLOBS_PER_EVENT..).zip(&event.envelope.blobs) {
        if let Some(blob) = event.blob(entry.hash) {
            db.prepare_cached("INSERT INTO blobs VALUES (?, ?, ?)")?.execute((
                id,
                blob.salt.0,
                &blob.content,
            ))?;
        }
    }
    Ok(())
}
