//! The one place where a proposal is judged, and the one where an entry is appended.

use jiff::civil::Date;
use memcourt_core::court::{self, Court};
use memcourt_core::ledger::{Act, Entry, Event};
use memcourt_core::policy::Policy;
use memcourt_core::{Action, Actor, CardId, Nonce, Proposal, limits, secrets};
use memcourt_store::{Snapshot, Writer};

use crate::forgetting::erasure;
use crate::team::Relay;
use crate::{Error, Result, Service};

/// Any number of writes, which take effect together or not at all.
pub(crate) struct WriteTransaction<'a> {
    service: &'a Service,
    writer: Writer<'a>,
    policy: Policy,
    /// Cards that hold the same words as one that was forgotten.
    pub also_in: Vec<CardId>,
    /// On a laptop that follows a team, where the writer is a dry one.
    relay: Option<Relay<'a>>,
}

impl<'a> WriteTransaction<'a> {
    /// On the main line. A replica of a team's memory refuses this.
    pub fn begin(service: &'a Service) -> Result<Self> {
        service.require_main_line()?;
        Self::on_any_line(service)
    }

    /// For writes that are all proposals, which a replica passes on to its server when they are committed.
    pub fn relayed(service: &'a Service) -> Result<Self> {
        service.require_main_line()?;
        let Some(relay) = Relay::begin(service)? else { return Self::on_any_line(service) };
        Ok(Self { relay: Some(relay), ..Self::uncommitted(service)? })
    }

    /// For an event that records a request on a branch, and changes no card.
    pub fn on_any_line(service: &'a Service) -> Result<Self> {
        Self::over(service, service.store.write(service.signer()?)?)
    }

    /// Its events can be read back, and never committed.
    pub fn uncommitted(service: &'a Service) -> Result<Self> {
        Self::over(service, service.store.dry_write(service.signer()?)?)
    }

    fn over(service: &'a Service, writer: Writer<'a>) -> Result<Self> {
        Ok(Self { service, policy: writer.snapshot().policy()?, writer, also_in: Vec::new(), relay: None })
    }

    /// The memory, with what has been appended so far.
    pub fn snapshot(&self) -> &Snapshot<'a> {
        self.writer.snapshot()
    }

    pub fn court<'b>(&'b self, actor: &'b Actor) -> Court<'b> {
        Court { actor, policy: &self.policy, cards: self.snapshot(), today: self.service.today() }
    }

    /// Judges the proposal, and appends the result.
    pub fn submit(&mut self, actor: &Actor, proposal: Proposal) -> Result<(Entry, Event)> {
        let capped = self.relay.as_mut().map(|relay| relay.keep(actor, &proposal));
        let reasons = match &proposal.action {
            Action::Forget { reasons, .. } => reasons.clone(),
            _ => Vec::new(),
        };
        let mut entry = self.judge(capped.as_ref().unwrap_or(actor), proposal)?;
        if entry.act == Act::Forget && !entry.cards.is_empty() {
            let mut erasure = erasure::plan(&mut entry, &reasons, self.snapshot(), self.service)?;
            let reason = entry.note.reason.take().filter(|reason| !reason.trim().is_empty());
            entry.note.reason = reason.map(|reason| erasure.vocabulary.strike_from(&reason));
            self.also_in = erasure.traces.cards;
        }
        let event = self.append(&entry)?;
        Ok((entry, event))
    }

    /// The event that has ruled on the proposal already, if one has.
    pub fn earlier_ruling(&mut self, proposal: Nonce) -> Result<Option<Event>> {
        Ok(self.writer.earlier_ruling(proposal)?.map(|first| Event::clone(&first)))
    }

    pub fn judge(&self, actor: &Actor, proposal: Proposal) -> Result<Entry> {
        let proposal = Proposal { is_global: self.service.is_global(), ..proposal };
        judge(proposal, actor, &self.policy, self.snapshot(), self.service.today())
    }

    pub fn append(&mut self, entry: &Entry) -> Result<Event> {
        self.writer.append(entry, self.service.stamp()?)
    }

    /// Makes what has been appended searchable, since the guard compares an agent's words with it.
    pub fn index(&mut self) -> Result<()> {
        self.writer.index()
    }

    pub fn commit(self) -> Result<()> {
        let Some(relay) = self.relay else { return self.writer.commit() };
        drop(self.writer);
        relay.send()
    }
}

/// What the court rules, against any state of the memory. Nothing is recorded.
pub(crate) fn judge(
    proposal: Proposal,
    actor: &Actor,
    policy: &Policy,
    cards: &Snapshot,
    today: Date,
) -> Result<Entry> {
    Ok(court::judge(proposal, &Court { actor, policy, cards, today })?)
}

/// A reason for an event that no guard rules on.
pub(crate) fn fit_to_keep(why: &str) -> Result<String> {
    if why.len() > limits::PROSE_BYTES {
        return Err(Error::invalid(format!(
            "the reason is longer than {} bytes; shorten it",
            limits::PROSE_BYTES
        )));
    }
    Ok(secrets::redact(why.trim()).text.into_owned())
}
