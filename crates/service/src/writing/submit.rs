//! Takes a proposal through the court and into the ledger, and reports the ruling.

use std::collections::BTreeSet;

use jiff::civil::Date;
use memcourt_core::court::{Court, judge};
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Entry, Event};
use memcourt_core::policy::Policy;
use memcourt_core::view::ViewContext;
use memcourt_core::{
    Action, Actor, Card, CardId, CardView, Cards, LinkType, Lookup, Proposal, State, Verdict, rivalry,
};
use memcourt_store::{Snapshot, Writer};
use serde::Serialize;

use crate::team::Relay;
use crate::{ReadView, Result, Service, keys};

/// What became of a write.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Ruling {
    /// The event that records it, with what was requested, ruled and applied.
    #[serde(flatten)]
    pub record: EventView,
    /// The card that it was about, as it now is. For a request that waits, the proposal.
    pub card: Option<CardView>,
    /// The cards that the guard upheld against the request, or that outrank the card.
    pub stands: Vec<CardView>,
    /// The conflicts that the card is now in.
    pub conflicts: Vec<Vec<CardView>>,
    /// What the writer should know, with the commands that follow from it.
    pub notices: Vec<String>,
}

impl Ruling {
    /// Whether the request was taken, as it was or repaired.
    pub fn is_accepted(&self) -> bool {
        matches!(self.record.verdict(), Some(Verdict::Commit | Verdict::Repair))
    }
}

/// Several proposals in one transaction.
pub(crate) struct WriteTransaction<'a> {
    pub service: &'a Service,
    pub writer: Writer<'a>,
    policy: Policy,
    /// Cards that hold the same words as one that was forgotten.
    pub also_in: Vec<CardId>,
    /// On a laptop with a remote, where the writer is a dry one.
    relay: Option<Relay<'a>>,
}

impl<'a> WriteTransaction<'a> {
    /// A replica of a team's memory refuses this.
    pub fn begin(service: &'a Service) -> Result<Self> {
        Self::with(service, None)
    }

    /// For writes that are all proposals, which a replica can pass on. It ends with [`WriteTransaction::commit`].
    pub fn relayed(service: &'a Service) -> Result<Self> {
        Self::with(service, Relay::begin(service)?)
    }

    fn with(service: &'a Service, relay: Option<Relay<'a>>) -> Result<Self> {
        service.require_main_line()?;
        let signer = service.signer()?;
        let writer =
            if relay.is_some() { service.store.dry_write(signer)? } else { service.store.write(signer)? };
        Ok(Self { service, policy: writer.snapshot().policy()?, writer, also_in: Vec::new(), relay })
    }

    pub fn commit(self) -> Result<()> {
        let Some(relay) = self.relay else { return self.writer.commit() };
        drop(self.writer);
        relay.send()
    }

    /// The one write path. Gives the entry that was ruled, and the event that records it.
    pub fn rule(&mut self, actor: &Actor, proposal: Proposal) -> Result<(Entry, Event)> {
        let capped = self.relay.as_mut().map(|relay| relay.keep(actor, &proposal));
        let reasons = match &proposal.action {
            Action::Forget { reasons, .. } => reasons.clone(),
            _ => Vec::new(),
        };
        let mut entry = self.judge(capped.as_ref().unwrap_or(actor), proposal)?;
        if entry.act == Act::Forget && !entry.cards.is_empty() {
            let mut erasure = self.plan_erasure(&mut entry, &reasons)?;
            let reason = entry.note.reason.take().filter(|reason| !reason.trim().is_empty());
            entry.note.reason = reason.map(|reason| erasure.vocabulary.strike_from(&reason));
            self.also_in = erasure.traces.cards;
        }
        let event = self.writer.append(&entry, self.service.stamp()?)?;
        Ok((entry, event))
    }

    /// [`WriteTransaction::rule`], unless the proposal has been ruled on already: then its first event.
    pub fn rule_once(&mut self, actor: &Actor, proposal: Proposal) -> Result<Event> {
        match self.writer.earlier_ruling(proposal.id)? {
            Some(first) => Ok(Event::clone(&first)),
            None => Ok(self.rule(actor, proposal)?.1),
        }
    }

    pub fn judge(&self, actor: &Actor, proposal: Proposal) -> Result<Entry> {
        Ok(judge(proposal, &court(actor, &self.policy, self.writer.snapshot(), self.service.today()))?)
    }
}

pub(crate) fn court<'a>(
    actor: &'a Actor,
    policy: &'a Policy,
    snapshot: &'a Snapshot,
    today: Date,
) -> Court<'a> {
    Court { actor, policy, cards: snapshot, today }
}

impl Service {
    /// A proposal with a fresh ID.
    pub fn propose(&self, action: Action, reason: Option<&str>) -> Result<Proposal> {
        Ok(Proposal::new(keys::nonce()?, action, reason.map(str::to_owned)))
    }

    /// Validates, guards and applies. A refusal is a ruling too, not an error.
    pub fn submit(&self, actor: &Actor, mut proposal: Proposal) -> Result<Ruling> {
        if let Some(private) = self.private_for(actor, &proposal)? {
            return private.submit(actor, proposal);
        }
        self.hold_to_what_was_shown(actor, &mut proposal)?;
        let ruling = self.route(actor, proposal)?;
        self.note_ruling(&ruling);
        Ok(ruling)
    }

    fn route(&self, actor: &Actor, proposal: Proposal) -> Result<Ruling> {
        if let Some(branch) = self.branch {
            return self.submit_on(branch, actor, proposal);
        }
        if let Some(remote) = self.remote()? {
            return remote.submit(actor, proposal);
        }
        let mut transaction = WriteTransaction::begin(self)?;
        let event = transaction.rule_once(actor, proposal)?;
        let committed = transaction.writer.commit();
        // A purge that fails has still committed, and must not keep the words in the copies too.
        let out_of_reach = if event.envelope.forgets() { self.erase_from_copies() } else { Ok(Vec::new()) };
        let mut ruling = committed.and_then(|()| self.report(&event, &transaction.also_in))?;
        ruling.notices.extend(out_of_reach?);
        Ok(ruling)
    }

    pub(crate) fn report(&self, event: &Event, also_in: &[CardId]) -> Result<Ruling> {
        let view = self.store.without_catching_up(|| self.view())?;
        let mut ruling = view.ruling(event)?;
        ruling.notices.extend(crate::recovery::diagnose::clock_notice(&view.snapshot, event)?);
        if !also_in.is_empty() {
            let ids: Vec<&str> = also_in.iter().map(CardId::as_str).collect();
            ruling.notices.push(format!(
                "Some of its words are also in {}, which you may want to forget too.",
                ids.join(", ")
            ));
        }
        Ok(ruling)
    }

    /// Submits an action on one existing card, such as [`Action::Adopt`].
    pub fn act(
        &self,
        actor: &Actor,
        card: &str,
        action: impl FnOnce(CardId) -> Action,
        why: &str,
    ) -> Result<Ruling> {
        let view = self.view()?;
        let action = action(view.identify_subject(card)?);
        drop(view);
        self.submit(actor, self.propose(action, Some(why))?)
    }
}

impl ReadView<'_> {
    pub(crate) fn ruling(&self, event: &Event) -> Result<Ruling> {
        let record = self.event_view(event)?;
        let card = record.subject.map(|id| self.card(id)).transpose()?.flatten();
        let upheld = event
            .envelope
            .guard
            .iter()
            .flat_map(|guard| &guard.stands)
            .copied()
            .filter(|id| Some(*id) != record.subject);
        let mut ruling = Ruling {
            stands: self.briefs(&upheld.collect::<Vec<_>>())?,
            record,
            card: None,
            conflicts: Vec::new(),
            notices: Vec::new(),
        };
        if ruling.record.verdict() == Some(Verdict::Commit) && !ruling.record.changes.is_empty() {
            ruling.notices.extend(self.snapshot.note(event)?.ruling);
        }
        if let Some(card) = card {
            ruling.card = Some(CardView::live(&card, self)?);
            if ruling.is_accepted() {
                self.advise(&card, &mut ruling)?;
            }
        }
        Ok(ruling)
    }

    fn advise(&self, card: &Card, ruling: &mut Ruling) -> Result<()> {
        let id = card.id;
        match card.state {
            State::Current => {
                self.report_rivals(card, ruling)?;
                if ruling.record.act == Act::Remember
                    && let Some(old) =
                        rivalry::namesakes(self, card, State::Rejected)?.first().map(|old| old.id)
                {
                    ruling
                        .notices
                        .push(format!("The same was rejected as card {old}. To see why: memcourt why {old}"));
                }
            }
            State::Proposed | State::Reconsidering => {
                ruling.notices.push(format!(
                    "It is not in force until a person adopts it: memcourt adopt {id} --why \"…\""
                ));
            }
            _ => {}
        }
        let parted = ruling
            .record
            .changes
            .iter()
            .filter(|change| ruling.record.act == Act::Unlink && change.after.id == id);
        let links = parted.filter_map(|change| change.before.as_ref()).flat_map(|before| &before.links);
        for source in links.filter(|link| link.kind == LinkType::DerivedFrom && !card.links.contains(link)) {
            let source = source.to;
            ruling.notices.push(format!(
                "It now stands on its own: its `derived_from` link to card {source} was removed, and it will not go stale with that card again."
            ));
        }
        let replaced = ruling.record.changes.iter().any(|change| change.after.state == State::Superseded);
        if let Some(from) = card.body.valid_from.filter(|from| replaced && *from > self.today()) {
            ruling
                .notices
                .push(format!("It holds from {from}. Until then, what it replaces stays in force."));
        }
        if card.state != State::Current && !ruling.record.changes.is_empty() {
            let derived = self.find(&Lookup::LinksTo(LinkType::DerivedFrom, id), &[State::Current], 10)?;
            if !derived.is_empty() {
                let ids: Vec<&str> = derived.iter().map(CardId::as_str).collect();
                ruling.notices.push(format!("Cards derived from it are now stale: {}.", ids.join(", ")));
            }
        }
        Ok(())
    }

    fn report_rivals(&self, card: &Card, ruling: &mut Ruling) -> Result<()> {
        let id = card.id;
        let mut group = rivalry::rivals(self, card)?;
        group.insert(0, card.clone());
        // A card that starts later is compared with those that will hold on its first day.
        let day = card.body.valid_from.map_or(self.today(), |from| from.max(self.today()));
        let mut contest = rivalry::contest_on(day, &group);
        for conflict in contest.conflicts.iter().filter(|conflict| conflict.contains(&id)) {
            let settle = rivalry::settling_command(id, conflict);
            ruling.notices.push(format!(
                "This leaves a conflict, and questions about it will stop. If the new card is right: {settle}"
            ));
            ruling.conflicts.push(self.briefs(conflict)?);
        }
        if let Some(winner) = contest.outranked.get(&id) {
            ruling.notices.push(format!("Card {winner} outranks it, and is still the answer."));
            ruling.stands.extend(self.briefs(&[*winner])?);
        }
        // Taking over on another card's last day is no dispute.
        contest.outranked.retain(|loser, _| {
            !group.iter().any(|old| old.id == *loser && rivalry::hands_over_to(old, card))
        });
        let beaten: BTreeSet<&str> = contest
            .outranked
            .iter()
            .filter(|(_, winner)| **winner == id)
            .map(|(loser, _)| loser.as_str())
            .collect();
        if !beaten.is_empty() {
            ruling
                .notices
                .push(format!("It disagrees with {}, and outranks it.", Vec::from_iter(beaten).join(", ")));
        }
        Ok(())
    }
}
