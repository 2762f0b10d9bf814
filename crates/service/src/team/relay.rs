//! A laptop's import, or other run of writes: tried on the replica, and then ruled on by the server as one.

use memcourt_core::court::screen;
use memcourt_core::ledger::Head;
use memcourt_core::{Actor, Proposal};
use ureq::http::Method;

use super::client::LONG;
use super::{Receipt, Remote};
use crate::{ErrorKind, Result, Service};

pub struct Relay<'a> {
    remote: Remote<'a>,
    base: Head,
    actor: Option<Actor>,
    proposals: Vec<Proposal>,
}

impl<'a> Relay<'a> {
    /// `None` for a memory that rules for itself.
    pub fn begin(service: &'a Service) -> Result<Option<Self>> {
        let Some(remote) = service.remote()? else { return Ok(None) };
        match remote.sync() {
            // A dry run needs no server.
            Err(error) if error.kind() != ErrorKind::Unreachable => Err(error),
            _ => Ok(Some(Self {
                remote,
                base: service.store.read()?.head(),
                actor: None,
                proposals: Vec::new(),
            })),
        }
    }

    /// Keeps the proposal, and gives the actor as the server will take it.
    pub fn keep(&mut self, actor: &Actor, proposal: &Proposal) -> Actor {
        let mut kept = proposal.clone();
        if screen(&mut kept).is_ok() {
            self.proposals.push(kept);
        }
        self.actor.insert(self.remote.capped(actor)).clone()
    }

    /// Nothing waits in the outbox: without the server this fails, and can be run again.
    pub fn send(self) -> Result<()> {
        let Some(actor) = &self.actor else { return Ok(()) };
        let (client, batch) = (self.remote.client(), self.remote.batch(actor, self.base, self.proposals)?);
        client.send::<Receipt>(Method::POST, "proposals", &batch, LONG)?;
        self.remote.pull(&client).map(drop)
    }
}
