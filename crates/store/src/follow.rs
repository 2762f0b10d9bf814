//! Takes in events that were signed elsewhere, as the continuation of this store's ledger.

use memcourt_core::NextStep;
use memcourt_core::ledger::{Chain, Event, Head, Signer, Verifier};

use crate::projection::Projector;
use crate::{Error, ErrorKind, Result, Snapshot, Store, Writer, erasure, schema, writer};

const REPLICA: &str = "replica";

/// Some consecutive events, and how far their ledger had got when they were read.
#[derive(Debug, Clone)]
pub struct Page {
    pub head: Head,
    pub events: Vec<Event>,
}

/// Gives the events that come after a `seq`.
pub type Feed<'a> = dyn FnMut(u64) -> Result<Page> + 'a;

impl Store {
    /// Appends all that `feed` has and this store lacks, all or nothing. Says how many events that was.
    ///
    /// `witness` signs the head that is kept beside the store.
    pub fn follow(&self, feed: &mut Feed, signing_key: &Signer) -> Result<u64> {
        self.refresh_projection()?;
        let mut writer = Writer::new(self.begin_write()?, signing_key);
        let before = writer.snapshot.head.seq;
        writer.absorb(feed, false)?;
        let taken = writer.snapshot.head.seq - before;
        writer.pin()?;
        writer.commit_here().map(|()| taken)
    }

    /// [`Store::follow`], in a store that may still hold a ledger of its own with no cards or branches.
    ///
    /// A first copy is trusted as a whole, with any takeovers in its past.
    pub fn join(&self, feed: &mut Feed, signing_key: &Signer) -> Result<u64> {
        let old = self.begin_write()?;
        let first = feed(0)?.events.into_iter().next().ok_or_else(|| diverged("it sent no first event"))?;
        let replaced = old.head.ledger;
        if first.envelope.ledger == replaced {
            drop(old);
            return self.follow(feed, signing_key);
        }
        if !old.is_blank()? {
            return Err(Error::invalid(
                "this folder's memory has cards or branches of its own, and the server holds another ledger",
            )
            .then(NextStep::InitNew)
            .then(NextStep::MoveToTeam));
        }
        let mut chain = Chain::default();
        chain.push(&first)?;
        let founded = chain.finish()?;
        self.db.execute_batch("DELETE FROM events; DELETE FROM blobs")?;
        schema::reset_projection(&self.db)?;
        writer::insert(&self.db, &first)?;
        let mut writer = Writer::new(old.into_ledger(founded.head, &founded.signers), signing_key);
        writer.absorb(feed, true)?;
        let taken = writer.snapshot.head.seq;
        // Both ledgers are trusted across the commit, so a crash leaves one or the other readable.
        writer.pin()?;
        self.trust.clear_head()?;
        writer.commit_here()?;
        self.trust.unpin(replaced);
        Ok(taken)
    }

    /// A replica takes events from a feed alone, so that no write can fork it from its source.
    pub fn set_replica(&self, is_replica: bool) -> Result<()> {
        schema::set_meta(&self.db, REPLICA, is_replica)
    }

    pub fn is_replica(&self) -> Result<bool> {
        Ok(schema::meta(&self.db, REPLICA)?.unwrap_or(false))
    }

    pub(crate) fn refuse_if_replica(&self) -> Result<()> {
        let message =
            "this folder follows a team's memory, and only its server can do that. Use the server's pages";
        if self.is_replica()? { Err(Error::invalid(message)) } else { Ok(()) }
    }
}

impl Writer<'_> {
    /// Nothing is trusted until the feed has ended: content may be absent because a later page erases it.
    fn absorb(&mut self, feed: &mut Feed, accepts_takeovers: bool) -> Result<()> {
        let mut chain = Chain::after(self.snapshot.head);
        loop {
            let page = feed(self.snapshot.head.seq)?;
            check_continues(self.snapshot.head, &page)?;
            for event in &page.events {
                chain.push(event)?;
                self.has_erased |= take(&mut self.snapshot, &mut self.projector, event)?;
            }
            if self.snapshot.head == page.head {
                break;
            }
        }
        // Moving a memory that was taken back records a takeover by this machine's own key, which only it can sign.
        let (takeovers, own) = (chain.finish()?.takeovers, self.signer.public());
        match takeovers.iter().find(|takeover| !accepts_takeovers && takeover.to != own) {
            Some(takeover) => Err(diverged(format_args!(
                "at event {} it was taken over by {}, a key that the earlier one did not name",
                takeover.seq, takeover.to
            ))),
            None => Ok(()),
        }
    }

    /// Keeps the signers that the chain has vouched for, and the witness.
    fn pin(&mut self) -> Result<()> {
        let (trust, ledger) = (&self.snapshot.store.trust, self.snapshot.head.ledger);
        let mut keys: Vec<_> = self.snapshot.signers.iter().map(Verifier::public).collect();
        keys.extend(Some(self.signer.public()).filter(|signing_key| !keys.contains(signing_key)));
        if trust.signers(ledger).is_ok_and(|pinned| pinned == keys) {
            Ok(())
        } else {
            trust.pin(ledger, keys)
        }
    }
}

/// Says whether the event erased anything.
fn take(snapshot: &mut Snapshot, projector: &mut Projector, event: &Event) -> Result<bool> {
    writer::insert(snapshot.db(), event)?;
    snapshot.head = event.head();
    for key in [event.envelope.signer, snapshot.head.signer] {
        if !snapshot.signers.iter().any(|known| known.public() == key) {
            snapshot.signers.extend(Verifier::new(key));
        }
    }
    projector.apply(snapshot, event)?;
    // Only now: the old words were needed to find their rows in the index.
    let erases = !event.envelope.erases.is_empty();
    if erases {
        erasure::erase(snapshot, &event.envelope.erases)?;
    }
    Ok(erases)
}

fn check_continues(ours: Head, Page { head: theirs, events }: &Page) -> Result<()> {
    let rewritten = || diverged(format_args!("its history up to event {} was rewritten", ours.seq));
    match events.first() {
        _ if theirs.ledger != ours.ledger => {
            Err(diverged(format_args!("it is ledger {}, and was {}", theirs.ledger, ours.ledger)))
        }
        _ if theirs.seq < ours.seq => Err(diverged(format_args!(
            "it was rolled back: it ends at event {}, and had reached event {}",
            theirs.seq, ours.seq
        ))),
        None if theirs.seq > ours.seq => Err(diverged(format_args!("event {} is missing", ours.seq + 1))),
        None if *theirs != ours => Err(rewritten()),
        Some(next) if next.envelope.seq == ours.seq + 1 && next.envelope.prev != Some(ours.hash) => {
            Err(rewritten())
        }
        _ => Ok(()),
    }
}

pub(crate) fn diverged(finding: impl std::fmt::Display) -> Error {
    Error::new(
        ErrorKind::Damaged,
        format!(
            "the team's ledger does not continue the copy here: {finding}. The copy is unchanged. Tell whoever runs \
             the server; docs/teams.md says what to do after a restore"
        ),
    )
}
