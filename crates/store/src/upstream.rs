//! A store whose ledger really lives elsewhere, shared with other servers. Here it is only a cache.

use std::sync::Arc;

use memcourt_core::ledger::{Event, Head, Signer};
use memcourt_core::{Nonce, PublicKey};

use crate::{Page, Result, Snapshot, Store, Writer};

const EVENTS_PER_PUT: usize = 500;

/// Where the ledger is.
pub trait Upstream: Send + Sync {
    fn head(&self) -> Result<Head>;

    /// Waits for this process's other turns and, `to_write`, for every other server's.
    fn turn(&self, to_write: bool) -> Result<Box<dyn UpstreamWrite + '_>>;

    /// The private half of the key that is due to sign.
    fn signer(&self, due: PublicKey) -> Result<&Signer>;

    /// Any of this server's keys.
    fn signing_key(&self) -> &Signer;

    /// The secrets that the ledger's fingerprints are salted with. There is at least one.
    fn salts(&self) -> Vec<Nonce>;

    /// Checks the events as they are kept there.
    fn verify(&self) -> Result<()>;
}

/// One view of the ledger, taken when it is first read: by then the cache is locked, so it cannot be ahead.
///
/// Nothing that was put is kept unless [`UpstreamWrite::commit`] succeeds.
pub trait UpstreamWrite {
    fn head(&mut self) -> Result<Head>;

    fn page(&mut self, after: u64) -> Result<Page>;

    /// Adds new events, and overwrites earlier ones that have lost content.
    fn put(&mut self, events: &[Event]) -> Result<()>;

    fn commit(&mut self) -> Result<()>;
}

impl Store {
    /// From here on, reads catch up first, and a write counts once `upstream` has it.
    pub fn behind(mut self, upstream: Arc<dyn Upstream>) -> Result<Self> {
        // A power cut may lose the last commits. They are fetched again, so no head may vouch for them.
        self.db.execute_batch("PRAGMA synchronous = NORMAL")?;
        self.trust.clear_head()?;
        self.upstream = Some(upstream.clone());
        // Another door that opened these files must not write to them.
        if !self.is_replica()? {
            let mut turn = upstream.turn(false)?;
            self.join(&mut |after| turn.page(after), upstream.signing_key())?;
            self.set_replica(true)?;
        }
        Ok(self)
    }

    /// Runs `work` on the cache as it is, which is enough to report a write that was just made.
    pub fn without_catching_up<T>(&self, work: impl FnOnce() -> T) -> T {
        self.skips_catching_up.set(true);
        let done = work();
        self.skips_catching_up.set(false);
        done
    }

    /// `snapshot` if it has all that any server has acknowledged, and otherwise a later one.
    pub(crate) fn caught_up<'a>(&'a self, snapshot: Snapshot<'a>) -> Result<Snapshot<'a>> {
        let Some(upstream) = self.upstream.as_ref().filter(|_| !self.skips_catching_up.get()) else {
            return Ok(snapshot);
        };
        if upstream.head()? == snapshot.head {
            return Ok(snapshot);
        }
        drop(snapshot);
        let mut turn = upstream.turn(false)?;
        self.follow(&mut |after| turn.page(after), upstream.signing_key())?;
        self.begin_read()
    }

    pub(crate) fn write_through<'a>(&'a self, upstream: &'a dyn Upstream) -> Result<Writer<'a>> {
        let mut turn = upstream.turn(true)?;
        let mut snapshot = self.begin_write()?;
        if snapshot.head != turn.head()? {
            // In a transaction of its own, because the guard searches, and search sees only what is committed.
            drop(snapshot);
            self.follow(&mut |after| turn.page(after), upstream.signing_key())?;
            snapshot = self.begin_write()?;
        }
        let signer = upstream.signer(snapshot.head.signer)?;
        Ok(Writer { turn: Some(turn), ..Writer::new(snapshot, signer) })
    }
}

/// Sends all that `snapshot` has beyond the turn's head, and commits it there.
pub(crate) fn publish(snapshot: &Snapshot, turn: &mut dyn UpstreamWrite) -> Result<()> {
    let (first, mut batch) = (turn.head()?.seq + 1, Vec::new());
    let mut emptied = std::collections::BTreeSet::new();
    snapshot.each_event(first, |event| {
        emptied.extend(event.envelope.erases.iter().map(|blob| blob.seq).filter(|seq| *seq < first));
        batch.push(event);
        if batch.len() < EVENTS_PER_PUT { Ok(()) } else { turn.put(&std::mem::take(&mut batch)) }
    })?;
    for seq in emptied {
        batch.push(Event::clone(&*snapshot.event(seq)?));
    }
    turn.put(&batch)?;
    turn.commit()
}

impl Snapshot<'_> {
    /// The events after `after`, up to about `most_bytes`, for a follower to check.
    pub fn page(&self, after: u64, most_bytes: usize) -> Result<Page> {
        let (mut events, mut bytes) = (Vec::new(), 0);
        for seq in after.saturating_add(1)..=self.head.seq {
            if bytes >= most_bytes {
                break;
            }
            let event = crate::snapshot::unchecked_event(self.db(), seq)?;
            bytes += event.signed.len() + event.blobs.iter().map(|blob| blob.content.len()).sum::<usize>();
            events.push(event);
        }
        Ok(Page { head: self.head, events })
    }
}
