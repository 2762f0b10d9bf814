//! Tries a proposal without recording it.

use memcourt_core::court::judge;
use memcourt_core::{Actor, Card, Proposal};

use crate::write::court;
use crate::{Memory, Result};

impl Memory {
    /// The cards that `proposal` would change, as they would then be. None if it would be refused.
    pub fn foresee(&self, actor: &Actor, proposal: Proposal) -> Result<Vec<Card>> {
        let cards = self.store.read()?;
        Ok(judge(proposal, &court(actor, &cards.policy()?, &cards, self.today()))?.cards)
    }
}
