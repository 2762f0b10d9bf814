//! The server's side: opening a projection, ruling on batches, and handing a ledger to another key.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Entry, Event, Head, Verifier};
use memcourt_core::{Actor, Cards, Door, NextStep, Nonce, Proposal, PublicKey, limits};
use memcourt_store::{Location, Snapshot, Store, Upstream};
use schemars::JsonSchema;
use serde::Deserialize;

use super::{ProposalBatch, Receipt, ReportedDrift, WirePage};
use crate::reading::history;
use crate::workspace::require_person;
use crate::writing::transaction::WriteTransaction;
use crate::{Error, ErrorKind, Operation, Result, Service, Work};

const PAGE_BYTES: usize = 2 << 20;

/// A server's cache of a ledger that is kept elsewhere. Its folder may be deleted between runs.
#[derive(Clone)]
pub struct Projection {
    pub folder: PathBuf,
    pub upstream: Arc<dyn Upstream>,
    pub drift: ReportedDrift,
}

impl Projection {
    /// The memory has no work tree, so it knows of evidence only what laptops report.
    pub fn open(&self, patience: Duration) -> Result<Service> {
        let trust = self.folder.join("trust");
        let location =
            Location { database: self.folder.join("memory.db"), erasures: trust.join("erasures"), trust };
        let signer = self.upstream.signing_key();
        crate::files::create_private_folder(&self.folder)?;
        // SQLite does not wait for another connection that is setting up the same new file.
        let path = self.folder.join("open.lock");
        let lock = std::fs::File::create(&path).map_err(Error::io("write", &path))?;
        lock.lock().map_err(Error::io("lock", &path))?;
        let stamp = crate::service::stamp_at(Timestamp::now())?;
        let (store, _) =
            Store::open_or_create(&location, patience, &Actor::person(Door::Library), stamp, signer)?;
        let mut service = Service::over(store.behind(self.upstream.clone())?, None);
        service.signer = signer.clone().into();
        service.reported_drift = self.drift.clone();
        Ok(service)
    }
}

impl Service {
    /// Gives `deliver` a way to walk the whole ledger, ending in a rotation to `next`. If it
    /// succeeds, this memory takes no more writes of its own, and can follow the new home.
    pub fn hand_over<T>(
        &self,
        actor: &Actor,
        next: PublicKey,
        deliver: impl FnOnce(&Snapshot) -> Result<T>,
    ) -> Result<T> {
        let entry = rotation(actor, next)?;
        if self.store.is_replica()? {
            return Err(Error::invalid("this memory belongs to a team already").then(NextStep::RemoveRemote));
        }
        self.store.set_replica(true)?;
        let delivered = WriteTransaction::uncommitted(self).and_then(|mut transaction| {
            transaction.append(&entry)?;
            deliver(transaction.snapshot())
        });
        self.store.set_replica(delivered.is_ok())?;
        delivered
    }

    /// The first event of a new ledger.
    pub fn genesis(actor: &Actor, signer: &memcourt_core::ledger::Signer) -> Result<Event> {
        Ok(Entry::new(Act::Genesis, actor.clone()).seal(
            None,
            crate::service::stamp_at(Timestamp::now())?,
            signer,
        )?)
    }
}

#[derive(Clone, Copy)]
struct SenderState<'a> {
    base: Head,
    /// The head before this batch.
    start: Head,
    follows: &'a [Nonce],
}

impl SenderState<'_> {
    /// Names, as seen in an older version, each card that the proposal would change and that someone
    /// else has changed or made since the sender last caught up. The guard then finds it outdated.
    fn pin(self, proposal: &mut Proposal, actor: &Actor, transaction: &WriteTransaction) -> Result<()> {
        let (cards, base) = (transaction.snapshot(), self.base.seq);
        // Whatever has become of the card, whoever asked for its erasure still wants it gone.
        if proposal.action.act() == Act::Forget {
            return Ok(());
        }
        let text = proposal
            .action
            .draft()
            .filter(|_| proposal.action.act() == Act::Remember)
            .map(|draft| draft.body.wording());
        if let Some(erased) = text.map(|text| cards.forgotten_as(&text)).transpose()?.flatten() {
            proposal.is_deferred |= cards.require(erased)?.version.seq > base;
        }
        for card in transaction.judge(actor, proposal.clone())?.cards {
            if !(base + 1..=self.start.seq).contains(&card.version.seq) {
                continue;
            }
            let last = cards.event(card.version.seq)?;
            if last.envelope.proposal.as_ref().is_none_or(|origin| !self.follows.contains(&origin.id)) {
                let seen = cards.version_before(card.id, base + 1)?.map(|seen| seen.version.event);
                proposal.saw.entry(card.id).or_insert(seen.unwrap_or(cards.event(base)?.id()));
                // New words are kept for review. A ruling on other words is only stopped.
                proposal.is_deferred = proposal.action.act() != Act::Reject;
            }
        }
        Ok(())
    }
}

fn rotation(actor: &Actor, next: PublicKey) -> Result<Entry> {
    require_person(actor, "hand a ledger to another key")?;
    Verifier::new(next)
        .ok_or_else(|| Error::invalid("that is not a usable key").then(NextStep::CreateKey))?;
    Ok(Entry { next_signer: Some(next), ..Entry::new(Act::Rotate, actor.clone()) })
}

/// The next signed events, for a replica to verify and keep
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct FetchEvents {
    /// The last `seq` that you have
    pub after: u64,
    /// For a token that may write.
    #[serde(skip)]
    pub with_salts: bool,
}

impl Operation for FetchEvents {
    type Response = WirePage;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<WirePage> {
        let Self { after, with_salts } = self;
        let snapshot = service.store.read()?;
        let salts = if with_salts { snapshot.salts()? } else { Vec::new() };
        Ok(WirePage { salts, ..snapshot.page(after, PAGE_BYTES)?.into() })
    }
}

/// Rules on a laptop's proposals, each once however often it is sent. The actor is the token's holder.
impl Operation for ProposalBatch {
    type Response = Receipt;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, bearer: &Actor) -> Result<Receipt> {
        let ProposalBatch { actor: sender, base, follows, proposals, .. } = self;
        if proposals.iter().any(|proposal| proposal.saw.len() > limits::ITEMS) {
            return Err(Error::invalid(format!("a proposal may name at most {} versions", limits::ITEMS)));
        }
        let mut actor = Actor::new(sender.door(), sender.authority().min(bearer.authority()));
        actor.member.clone_from(&bearer.member);
        if service.remote()?.is_some() {
            return Err(Error::invalid(
                "this server shows a replica; use the address of the team's own server",
            ));
        }
        let mut transaction = WriteTransaction::begin(service)?;
        let start = transaction.snapshot().head();
        if base.seq == 0 || base.seq > start.seq || transaction.snapshot().event(base.seq)?.head() != base {
            return Err(Error::new(
                ErrorKind::Refused,
                "it was written against a history that the server does not have; make the write again",
            ));
        }
        let mut receipt = Receipt::default();
        let forgets = proposals.iter().any(|proposal| proposal.action.act() == Act::Forget);
        for mut proposal in proposals {
            if transaction.earlier_ruling(proposal.id)?.is_some() {
                continue;
            }
            if base != start {
                SenderState { base, start, follows: &follows }.pin(&mut proposal, &actor, &transaction)?;
            }
            let handoff = proposal.action.draft().and_then(|draft| draft.body.handoff.clone());
            let (entry, _) = transaction.submit(&actor, proposal)?;
            let finished = handoff.filter(|handoff| !handoff.checkpoint && !entry.cards.is_empty());
            receipt.handed_off.extend(finished.map(|handoff| handoff.session.unwrap_or_default()));
        }
        receipt.also_in = std::mem::take(&mut transaction.also_in);
        transaction.commit()?;
        if forgets {
            // The sender could do nothing about this machine's files, and the next `forget` here reports them.
            service.erase_from_copies().ok();
        }
        Ok(receipt)
    }
}

/// Records that this key signs from now on.
pub struct RotateKey(pub PublicKey);

impl Operation for RotateKey {
    type Response = EventView;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<EventView> {
        let mut transaction = WriteTransaction::begin(service)?;
        let event = transaction.append(&rotation(actor, self.0)?)?;
        let recorded = history::event_view(transaction.snapshot(), &event)?;
        transaction.commit().map(|()| recorded)
    }
}
