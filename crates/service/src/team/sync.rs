//! Sends a laptop's writes to the server, and brings its events back.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use memcourt_core::court::screen;
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Head};
use memcourt_core::policy::Policy;
use memcourt_core::{Actor, CardId, Cards, Door, EventId, Message, NextStep, Nonce, Proposal, State};
use serde::Serialize;
use serde_json::{Value, json};
use ureq::http::Method;

use super::client::{BRIEF, Client};
use super::outbox::OutboxEntry;
use super::remote::page;
use super::{ProposalBatch, Receipt, Refusal, Remote, WirePage};
use crate::{Error, ErrorKind, Home, Result, Ruling, Service, Workspace};

const REFRESH: Duration = Duration::from_secs(10);
/// Looking for drift reads every cited file.
const REFRESHES_PER_DRIFT_REPORT: u64 = 30;

/// What a sync did.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
pub struct Synced {
    /// How many events arrived.
    pub received: u64,
    /// On the writes that had been waiting.
    pub rulings: Vec<Ruling>,
    /// Writes that did not go as asked, now or at an earlier sync, and that no person has seen.
    pub refused: Vec<Refusal>,
}

impl Synced {
    /// Those that may have next steps.
    pub fn messages(&mut self) -> impl Iterator<Item = &mut Message> {
        let refused = self.refused.iter_mut().filter_map(|refusal| refusal.ruling.as_mut());
        self.rulings.iter_mut().chain(refused).flat_map(|ruling| &mut ruling.notices)
    }
}

/// One exchange with the server, in progress.
#[derive(Default)]
struct Exchange {
    /// The write whose sender is waiting for the outcome.
    awaited: Option<Nonce>,
    received: u64,
    /// The writes that may have reached the server's guard.
    sent: Vec<Nonce>,
    receipts: Vec<(Nonce, Receipt)>,
    refused: Vec<(Nonce, Error)>,
}

impl Remote<'_> {
    /// Catches up, sends what waits in order, and fetches the rulings.
    pub fn sync(&self) -> Result<Synced> {
        let mut exchange = Exchange::default();
        self.exchange(&mut exchange)?;
        let rulings = exchange.receipts.iter().map(|(id, receipt)| self.ruling(*id, receipt));
        Ok(Synced {
            received: exchange.received,
            rulings: rulings.collect::<Result<_>>()?,
            refused: self.refusals()?,
        })
    }

    /// [`Service::submit`] on a laptop. A write that has to wait is an error of the kind `Pending`,
    /// so that no door can show it as a ruling.
    pub(crate) fn submit(&self, actor: &Actor, mut proposal: Proposal) -> Result<Ruling> {
        let (id, secrets) = (proposal.id, screen(&mut proposal).map_err(Error::invalid)?);
        let forgets = proposal.action.act() == Act::Forget;
        if forgets {
            self.check_as_seen(&std::mem::take(&mut proposal.saw))?;
        }
        let base = self.service.store.read()?.head();
        let entry = self.outbox().post(id, self.batch(actor, base, vec![proposal])?)?;
        if actor.door() == Door::Hook {
            return Err(pending(id, "hooks do not use the network"));
        }
        let mut exchange = Exchange { awaited: Some(id), ..Exchange::default() };
        let failure = match self.exchange(&mut exchange) {
            Err(error) if error.kind() == ErrorKind::Unreachable => {
                let cause = if forgets {
                    "the server cannot be reached, so the words can still be read"
                } else {
                    "the server cannot be reached"
                };
                return Err(pending(id, cause));
            }
            Err(error) if exchange.sent.contains(&id) => {
                return Err(error
                    .reworded(|cause| format!("{cause}. The write was sent, and may have been ruled on"))
                    .then(NextStep::Sync));
            }
            Err(error) => Some(error),
            Ok(()) => {
                exchange.refused.into_iter().find(|(refused, _)| *refused == id).map(|(_, error)| error)
            }
        };
        if let Some(error) = failure {
            return entry.remove().and(Err(error));
        }
        let receipt =
            exchange.receipts.into_iter().find(|(ruled, _)| *ruled == id).map(|(_, receipt)| receipt);
        let mut ruling = self.ruling(id, &receipt.unwrap_or_default())?;
        if ruling.record.act == Act::Forget && ruling.is_accepted() {
            ruling.notices.extend(self.service.erase_from_copies()?);
            self.service.store.confirm_erasure()?;
        }
        if !secrets.is_empty() {
            ruling.notices.push(
                format!("Credentials were redacted before it was sent: {}.", secrets.join(", ")).into(),
            );
        }
        Ok(ruling)
    }

    /// A `forget` is held to what was shown now, and not when it arrives: by then only its erasure matters.
    fn check_as_seen(&self, saw: &BTreeMap<CardId, EventId>) -> Result<()> {
        let snapshot = self.service.store.read()?;
        for (id, seen) in saw {
            if let Some(card) = snapshot.card(*id)?.filter(|card| card.version.event != *seen) {
                let now = card.body.headline();
                return Err(Error::new(
                    ErrorKind::Outdated,
                    format!(
                        "card {id} has changed since it was shown, so nothing was erased. It now says: {now}"
                    ),
                ));
            }
        }
        Ok(())
    }

    /// [`ApplyPolicy`](crate::ApplyPolicy) on a laptop.
    pub(crate) fn apply_policy(
        &self,
        actor: &Actor,
        policy: &Policy,
        why: Option<&str>,
        saw: Option<&str>,
    ) -> Result<Option<EventView>> {
        crate::workspace::require_person(actor, "change the policy")?;
        let client = self.client();
        self.pull(&client)?;
        if self.service.store.read()?.policy()?.version() == policy.version() {
            return Ok(None);
        }
        let why = why.map(|why| memcourt_core::secrets::redact(why).text);
        client.send::<Value>(
            Method::PUT,
            "policy",
            &json!({ "toml": policy.to_toml(), "why": why, "saw": saw }),
            BRIEF,
        )?;
        self.pull(&client)?;
        let snapshot = self.service.store.read()?;
        let last = snapshot
            .policy_events()?
            .pop()
            .map(|seq| crate::reading::history::event_view(&snapshot, &*snapshot.event(seq)?));
        last.transpose()
    }

    pub(super) fn batch(&self, actor: &Actor, base: Head, proposals: Vec<Proposal>) -> Result<ProposalBatch> {
        let seat = self
            .service
            .workspace()
            .map(Workspace::id)
            .ok_or_else(|| Error::failed("this replica has no folder"))?;
        Ok(ProposalBatch { actor: actor.clone(), seat, base, follows: Vec::new(), proposals })
    }

    fn exchange(&self, exchange: &mut Exchange) -> Result<()> {
        let client = self.client();
        // First, so that nothing is sent to a server whose history has changed.
        exchange.received = self.pull(&client)?;
        let mut delivered: Vec<OutboxEntry> = Vec::new();
        for entry in self.outbox().entries()? {
            exchange.sent.push(entry.id);
            let sent = entry.batch().and_then(|batch| {
                batch.map(|batch| client.send(Method::POST, "proposals", &batch, BRIEF)).transpose()
            });
            match sent {
                Ok(receipt) => {
                    exchange.receipts.extend(receipt.map(|receipt| (entry.id, receipt)));
                    delivered.push(entry);
                }
                Err(error) if matches!(error.kind(), ErrorKind::Refused | ErrorKind::Invalid) => {
                    if exchange.awaited != Some(entry.id) {
                        self.turned_away(&entry, &error)?;
                    }
                    exchange.refused.push((entry.id, error));
                }
                Err(error) => return Err(error),
            }
        }
        if !delivered.is_empty() {
            exchange.received += self.pull(&client)?;
        }
        // Only a signed ruling in the replica, and no reply, takes a write out of the outbox.
        for entry in delivered {
            let ruled = self.service.store.read()?.ruling_on(entry.id)?;
            if let Some(event) = ruled {
                if exchange.awaited != Some(entry.id) {
                    self.mark_if_refused(entry.id, &self.service.report(&event, &[])?)?;
                }
                entry.remove()?;
            }
        }
        Ok(())
    }

    /// The write stays in the outbox, unless it is about a card that has been forgotten, whose words it may hold.
    fn turned_away(&self, entry: &OutboxEntry, error: &Error) -> Result<()> {
        self.mark(entry.id, &error.to_string())?;
        let about = entry
            .waiting()
            .ok()
            .flatten()
            .map(|write| Ok::<_, Error>(self.service.store.read()?.card(write.card)?));
        match about.transpose()?.flatten() {
            Some(card) if card.state == State::Forgotten => entry.remove(),
            _ => Ok(()),
        }
    }

    pub(super) fn pull(&self, client: &Client) -> Result<u64> {
        let started = self.service.now();
        let ours = self.service.store.read()?.head().seq;
        // The first page is fetched before the store is locked, so that waiting for a server that is away holds no one up.
        let pulled = client.get::<WirePage>(&format!("ledger?after={ours}")).and_then(|wire| {
            let mut first = Some(wire.read()?);
            let mut feed =
                |after| first.take().filter(|_| after == ours).map_or_else(|| page(client, after), Ok);
            let received = self.service.store.follow(&mut feed, self.service.signer()?)?;
            self.service.store.read()?.add_salts(&wire.salts)?;
            if received > 0 && self.service.store.read()?.has_forgotten_since(ours)? {
                self.service.erase_from_copies()?;
            }
            Ok(received)
        });
        let noted = self.note(started, pulled.as_ref().err());
        pulled.and_then(|received| noted.map(|()| received))
    }

    fn ruling(&self, proposal: Nonce, receipt: &Receipt) -> Result<Ruling> {
        let event = self.service.store.read()?.ruling_on(proposal)?;
        let event = event.ok_or_else(|| pending(proposal, "the server has not signed a ruling"))?;
        self.service.report(&event, &receipt.also_in)
    }
}

fn pending(id: Nonce, cause: &str) -> Error {
    Error::new(
        ErrorKind::Pending,
        format!(
            "The write is saved as proposal {id}, but is not in force: {cause}. Do not repeat it. It is ruled on at the \
             next sync."
        ),
    ).then(NextStep::Sync)
}

/// Syncs the memory of `folder` in the background, whenever it has a remote, until what it gives is dropped.
pub fn keep_fresh(home: Home, folder: PathBuf) -> Refreshing {
    let refresh = move |round: u64| -> Result<()> {
        let Some(workspace) = Workspace::find(&home, &folder)? else { return Ok(()) };
        let service = Service::open(&workspace)?;
        let Some(remote) = service.remote()? else { return Ok(()) };
        remote.sync()?;
        if round.is_multiple_of(REFRESHES_PER_DRIFT_REPORT) { remote.report_drift() } else { Ok(()) }
    };
    let (_alive, dropped) = mpsc::channel();
    std::thread::spawn(move || {
        for round in 0.. {
            // A failure shows in the coverage of every answer.
            refresh(round).ok();
            if dropped.recv_timeout(REFRESH) == Err(mpsc::RecvTimeoutError::Disconnected) {
                break;
            }
        }
    });
    Refreshing { _alive }
}

#[must_use]
#[derive(Clone)]
pub struct Refreshing {
    _alive: mpsc::Sender<()>,
}
