//! Appends events, and updates what is derived from them in the same transaction.

use std::rc::Rc;

use memcourt_core::ledger::{Act, Entry, Event, Signer, Stamp, Verifier};
use memcourt_core::{Nonce, PublicKey};
use rusqlite::Connection;

use crate::erasure::{self, purge};
use crate::projection::Projector;
use crate::schema::BLOBS_PER_EVENT;
use crate::{Error, Result, Snapshot, UpstreamWrite, upstream};

/// Nothing that was appended is kept unless [`Writer::commit`] succeeds.
pub struct Writer<'a> {
    pub(crate) snapshot: Snapshot<'a>,
    pub(crate) signer: &'a Signer,
    pub(crate) projector: Projector,
    pub(crate) has_erased: bool,
    pub(crate) is_dry: bool,
    /// The right to append to the ledger upstream. It is last, so that it outlives the transaction.
    pub(crate) turn: Option<Box<dyn UpstreamWrite + 'a>>,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(snapshot: Snapshot<'a>, signer: &'a Signer) -> Self {
        Self {
            snapshot,
            signer,
            projector: Projector::default(),
            has_erased: false,
            is_dry: false,
            turn: None,
        }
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

    /// The event that has ruled on a proposal already. A repeated `forget` succeeds only as the first would.
    pub fn earlier_ruling(&mut self, proposal: Nonce) -> Result<Option<Rc<Event>>> {
        let event = self.snapshot.ruling_on(proposal)?;
        self.has_erased |= event.as_ref().is_some_and(|event| event.envelope.forgets());
        Ok(event)
    }

    /// Lets search see what has been appended so far.
    pub fn index(&mut self) -> Result<()> {
        self.projector.flush(self.snapshot.db())
    }

    /// Makes the events durable. After an erasure, returns only once the words are gone from the files.
    pub fn commit(mut self) -> Result<()> {
        if self.is_dry {
            return Err(Error::failed(
                "a dry run cannot be committed, so nothing was written; please report this",
            ));
        }
        let Some(mut turn) = self.turn.take() else {
            let (store, has_erased) = (self.snapshot.store, self.has_erased);
            return self
                .commit_here()
                .and_then(|()| if has_erased { store.confirm_erasure() } else { Ok(()) });
        };
        upstream::publish(&self.snapshot, &mut *turn)?;
        // If the cache misses it, the next catch-up brings it.
        self.commit_here().map_err(|error| {
            Error::new(
                error.kind(),
                format!("the team's database has the write, but in this server's cache {error}"),
            )
        })
    }

    pub(crate) fn commit_here(mut self) -> Result<()> {
        self.projector.flush(self.snapshot.db())?;
        let (store, head) = (self.snapshot.store, self.snapshot.head);
        self.snapshot.commit()?;
        // The events are safe. A head that lags is still a true lower bound, so failing to
        // advance it must not make a write that happened look as if it had not.
        if store.upstream.is_none() {
            store.trust.record_head(head, self.signer).ok();
        }
        match purge::finish(store) {
            Err(error) if self.has_erased => Err(error),
            // An earlier `forget` was interrupted and said so. The next write tries again.
            _ => Ok(()),
        }
    }

    fn seal(&mut self, entry: &Entry, stamp: Stamp) -> Result<Event> {
        let db = self.snapshot.db();
        let event = entry.seal(Some(&self.snapshot.head), stamp, self.signer)?;
        insert(db, &event)?;
        self.snapshot.head = event.head();
        self.snapshot.store.verified_hashes.add(&event);
        self.projector.apply_cards(
            &self.snapshot,
            &event,
            entry.cards.iter().map(|card| card.body.clone()),
        )?;
        // Only now: the old words were needed to find their rows in the index.
        if event.envelope.forgets() || !event.envelope.erases.is_empty() {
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
