//! Lays a branch's requests over the main line as it now is.
//!
//! Reading a branch and merging it are the same replay: the first in a scratch store, the second for good.

use std::rc::Rc;

use super::overlay::Overlay;
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Entry, Event, Stamp};
use memcourt_core::limits::BRANCH_REQUESTS;
use memcourt_core::{Actor, Cards, GroupId, NextStep, Nonce, Proposal, Verdict};
use memcourt_store::Snapshot;

use super::{Branch, BranchState};
use crate::reading::history;
use crate::writing::transaction::{WriteTransaction, judge};
use crate::{Error, ReadView, Result, Ruling, Service, keys};

impl Overlay {
    /// Puts the ledger's own event in the place of a replayed one.
    fn relabel(&self, snapshot: &Snapshot, event_view: &mut EventView) -> Result<()> {
        if let Some(recorded) = self.recorded.get(&event_view.event) {
            (event_view.event, event_view.seq) = (recorded.id(), recorded.envelope.seq);
            (event_view.signer, event_view.batch) = (recorded.envelope.signer, None);
            event_view.branch = super::name_for(snapshot, recorded)?;
        }
        for card in event_view
            .changes
            .iter_mut()
            .flat_map(|change| change.before.iter_mut().chain([&mut change.after]))
        {
            card.event = self.recorded_id(card.event);
        }
        Ok(())
    }

    /// The step's request, made conditional on all that it now touches being as its writer saw it.
    /// `None` if it was refused at the time, or has been erased.
    fn restate(
        &self,
        step: &Event,
        snapshot: &Snapshot,
        judge: impl Fn(Proposal) -> Result<Entry>,
    ) -> Result<Option<Proposal>> {
        let (envelope, note) = (&step.envelope, snapshot.note(step)?);
        let was_heard = envelope.guard.as_ref().is_some_and(|guard| guard.verdict != Verdict::Reject);
        // Erasure is never hypothetical, whatever a ledger from elsewhere may hold.
        let action = note.request.filter(|action| was_heard && action.act() != Act::Forget);
        let Some((origin, action)) = envelope.proposal.as_ref().zip(action) else { return Ok(None) };
        let mut proposal = Proposal::new(replay_id(origin.id), action, note.reason);
        (proposal.batch, proposal.saw, proposal.is_deferred) = (origin.branch, origin.saw.clone(), true);
        self.translate(&mut proposal);
        for touched in judge(proposal.clone())?.cards.iter().filter(|card| card.version.seq > 0) {
            // No event has the default ID, so the guard finds that the card has changed.
            proposal.saw.entry(touched.id).or_default();
        }
        Ok(Some(proposal))
    }
}

/// The proposal ID of a step's replay. A new card's ID follows from it, so that is the same on the
/// branch and after the merge.
fn replay_id(step: Nonce) -> Nonce {
    step.derive(0)
}

/// The events of a branch's requests, in order.
pub(super) fn steps(snapshot: &Snapshot, branch: GroupId) -> Result<Vec<Rc<Event>>> {
    let mut events: Vec<_> =
        snapshot.branch_events(branch)?.into_iter().map(|seq| snapshot.event(seq)).collect::<Result<_>>()?;
    events.retain(|event| !event.envelope.act.bounds_a_branch());
    Ok(events)
}

/// The event that a step's replay made, or the step itself if it was passed over.
pub(crate) fn outcome(snapshot: &Snapshot, step: &Rc<Event>) -> Result<Rc<Event>> {
    let replay = step.envelope.proposal.as_ref().map(|origin| snapshot.ruling_on(replay_id(origin.id)));
    Ok(replay.transpose()?.flatten().unwrap_or_else(|| step.clone()))
}

impl Service {
    /// The main line with the branch on top.
    pub(crate) fn scratch(&self, branch: GroupId) -> Result<(Snapshot<'_>, Overlay)> {
        let mut scratch = self.store.scratch()?;
        let known = Branch::read(scratch.snapshot(), branch)?;
        if known.state == BranchState::Merged {
            known.require_open()?;
        }
        let (policy, mut overlay) = (scratch.snapshot().policy()?, Overlay::default());
        for step in steps(scratch.snapshot(), branch)? {
            let now = step.envelope.recorded;
            let day = self.zone().to_datetime(now).date();
            let rule = |proposal| judge(proposal, &step.envelope.actor, &policy, scratch.snapshot(), day);
            if let Some(proposal) = overlay.restate(&step, scratch.snapshot(), rule)? {
                let entry = rule(proposal)?;
                overlay.pair(&step, &scratch.append(&entry, Stamp { now, seed: keys::nonce()? })?);
            }
        }
        Ok((scratch.into_snapshot(), overlay))
    }

    pub(super) fn merge_steps(&self, transaction: &mut WriteTransaction, branch: GroupId) -> Result<()> {
        let mut overlay = Overlay::default();
        for step in steps(transaction.snapshot(), branch)? {
            let (actor, snapshot) = (&step.envelope.actor, transaction.snapshot());
            if let Some(proposal) =
                overlay.restate(&step, snapshot, |proposal| transaction.judge(actor, proposal))?
            {
                overlay.pair(&step, &transaction.submit(actor, proposal)?.1);
                transaction.index()?;
            }
        }
        Ok(())
    }

    /// Records a request on a branch, with the ruling that it gets there.
    pub(crate) fn submit_on(&self, branch: GroupId, actor: &Actor, proposal: Proposal) -> Result<Ruling> {
        if proposal.action.act() == Act::Forget {
            return Err(Error::invalid("forgetting is never hypothetical; do it without a branch"));
        }
        let id = proposal.id;
        let entry = self.view()?.try_step(branch, actor, proposal)?;
        let mut transaction = WriteTransaction::on_any_line(self)?;
        let known = Branch::read(transaction.snapshot(), branch)?;
        let step = match transaction.snapshot().ruling_on(id)? {
            Some(first) => first,
            None if known.requests >= BRANCH_REQUESTS => {
                return Err(Error::invalid(format!(
                    "a branch holds at most {BRANCH_REQUESTS} requests; merge it, and open another"
                )));
            }
            None => known.require_open().and_then(|()| transaction.append(&entry))?.into(),
        };
        transaction.commit()?;
        let view = self.view()?;
        let mut ruling = view.ruling(&*outcome(&view.snapshot, &step)?)?;
        let name = known.name;
        for step in ruling.notices.iter_mut().flat_map(|notice| &mut notice.next) {
            *step = NextStep::OnBranch { branch: name.clone(), then: step.clone().into() };
        }
        ruling.notices.push(format!("This is on branch {name}. The main line is unchanged.").into());
        Ok(ruling)
    }
}

impl ReadView<'_> {
    /// The entry for a new step: the request, its ruling and what it touched, but no changes.
    fn try_step(&self, branch: GroupId, actor: &Actor, proposal: Proposal) -> Result<Entry> {
        let (snapshot, policy) = (&self.snapshot, self.snapshot.policy()?);
        let mut trial = Proposal { id: replay_id(proposal.id), ..proposal.clone() };
        self.overlay.translate(&mut trial);
        let mut entry = judge(trial, actor, &policy, snapshot, self.service.today())?;
        // It is left out only where it was applied just as it was made, with nothing to redact.
        if entry.guard.is_some() && entry.note.request.is_none() {
            entry.note.request = Some(proposal.action);
        }
        let touched = std::mem::take(&mut entry.cards);
        entry.effective = None;
        if let Some(origin) = &mut entry.proposal {
            (origin.id, origin.branch, origin.saw) = (proposal.id, Some(branch), proposal.saw);
            for id in touched.iter().map(|card| card.id).chain([origin.subject]) {
                if let Some(card) = self.card(id)? {
                    origin.saw.entry(id).or_insert(card.version.event);
                }
            }
        }
        Ok(entry)
    }

    /// An event as it is shown from here.
    pub(crate) fn event_view(&self, event: &Event) -> Result<EventView> {
        let mut event_view = history::event_view(&self.snapshot, event)?;
        self.overlay.relabel(&self.snapshot, &mut event_view)?;
        Ok(event_view)
    }
}
