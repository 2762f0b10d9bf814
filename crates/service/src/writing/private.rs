//! Private cards. They live in a second, local ledger, which a memory has only where a door asked
//! for it on a person's behalf. So whatever does not ask cannot count, rank or export them.

use memcourt_core::{Actor, Cards, NextStep, Proposal};

use crate::workspace::require_person;
use crate::{Error, Result, Service, Workspace};

impl Service {
    /// The workspace's private cards alone. Their ledger is founded on first use.
    pub(crate) fn open_private(workspace: &Workspace, actor: &Actor) -> Result<Self> {
        require_person(actor, "use private cards")?;
        let location = workspace.home.private_location(workspace.id);
        if !location.database.exists() {
            Self::found_at(workspace, &location, actor)?;
        }
        Self::private_at(workspace, &location)
    }

    /// For a person, the private cards beside the shared ones: reads find both, and a request about a
    /// card goes to the ledger that holds it. For an agent it changes nothing.
    pub(crate) fn with_private(mut self, actor: &Actor) -> Result<Self> {
        self.add_private(actor).map(|()| self)
    }

    pub(crate) fn add_private(&mut self, actor: &Actor) -> Result<()> {
        let may_have = actor.is_person() && self.branch.is_none() && !self.is_private && !self.is_global();
        let Some(workspace) = self.workspace.as_ref().filter(|_| may_have) else { return Ok(()) };
        let location = workspace.home.private_location(workspace.id);
        if location.database.exists() {
            let private = Self::private_at(workspace, &location)?.with_models(self.models.clone());
            self.private = Some(private.into());
        }
        Ok(())
    }

    /// The private cards, if [`Service::with_private`] found any.
    pub fn private(&self) -> Option<&Self> {
        self.private.as_deref()
    }

    /// The private memory, if the proposal is about one of its cards. One that names cards of both
    /// ledgers is turned away unrecorded, since the record would hold a private card's ID.
    pub(crate) fn private_for(&self, actor: &Actor, proposal: &Proposal) -> Result<Option<&Self>> {
        let Some(private) = self.private() else { return Ok(None) };
        let (snapshot, action) = (private.store.read()?, &proposal.action);
        let is_private = match action.target() {
            Some(card) => !snapshot.history(card)?.is_empty(),
            None => false,
        };
        for link in action.links() {
            if snapshot.card(link.to)?.is_some() != is_private {
                return Err(Error::invalid(format!(
                    "card {} is {}, and private and shared cards cannot be linked. If two of them disagree, retire one",
                    link.to,
                    if is_private { "shared" } else { "private" }
                )).then(NextStep::RaisePriority));
            }
        }
        is_private.then(|| require_person(actor, "use private cards").map(|()| private)).transpose()
    }
}
