//! Tries a proposal without recording it.

use memcourt_core::court::judge;
use memcourt_core::{Actor, Card, Proposal};

use crate::writing::submit::court;
use crate::{Result, Service};

impl Service {
    /// The cards that `proposal` would change, as they would then be. None if it would be refused.
    pub fn dry_run(&self, actor: &Actor, proposal: Proposal) -> Result<Vec<Card>> {
        let cards = self.store.read()?;
        Ok(judge(proposal, &court(actor, &cards.policy()?, &cards, self.today()))?.cards)
    }
}
