//! Requests that may only recommend: the guard rules as ever, and what it lets through waits for a person.

use memcourt_core::court::{Court, judge};
use memcourt_core::policy::{Effect, Policy, Rule};
use memcourt_core::{Actor, Fields, Proposal};

use crate::{Error, Result, Ruling, Service};

/// The rule that a ruling names when it holds a recommendation.
pub const REFERRAL_RULE: &str = "recommendation";

impl Service {
    /// [`Service::submit`], for an agent that is not to change even agents' own cards.
    pub fn refer(&self, actor: &Actor, proposal: Proposal) -> Result<Ruling> {
        if actor.is_person() {
            return Err(Error::invalid("a person's request does not wait for a person; submit it"));
        }
        self.require_main_line()?;
        let mut writer = self.store.write(self.signer()?)?;
        let snapshot = writer.snapshot();
        if snapshot.ruling_on(proposal.id)?.is_none() {
            let in_force = snapshot.policy()?;
            let court =
                Court { actor, policy: &holding_all(&in_force), cards: snapshot, today: self.today() };
            let mut entry = judge(proposal.clone(), &court)?;
            // Like the other protections, the hold is no part of the policy that the ruling names.
            entry.guard.iter_mut().for_each(|guard| in_force.version().clone_into(&mut guard.policy));
            writer.append(&entry, self.stamp()?)?;
        }
        writer.commit()?;
        // A repeat gets the first ruling.
        self.submit(actor, proposal)
    }
}

/// The hold comes first, so that not even a `forget` rule touches a card.
fn holding_all(policy: &Policy) -> Policy {
    let mut definition = policy.definition().clone();
    let hold = Rule {
        name: REFERRAL_RULE.into(),
        when: "true".into(),
        then: Effect::Review,
        set: Fields::new(),
        fields: Vec::new(),
        reason: Some("A hearing only recommends.".into()),
    };
    definition.rules.insert(0, hold);
    Policy::from_stored(definition)
}
