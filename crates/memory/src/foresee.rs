//! Tries a proposal without recording it.

use memcourt_core::court::{Court, judge};
use memcourt_core::{Actor, Card, Proposal};

use crate::{Memory, Result};

impl Memory {
    /// The cards that `proposal` would change, as they would then be. None if it would be refused.
    pub fn foresee(&self, actor: &Actor, proposal: Proposal) -> Result<Vec<Card>> {
        let cards = self.store.read()?;
        let (policy, ledger) = (cards.policy()?, cards.head().ledger);
        let court = Court { actor, policy: &policy, cards: &cards, ledger, today: self.today() };
        Ok(judge(proposal, &court)?.cards)
    }
}
