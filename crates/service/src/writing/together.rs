//! Several people's new cards in one commit.

use super::submit::Route;
use memcourt_core::ledger::Event;
use memcourt_core::{Actor, Nonce, Proposal};

use crate::writing::transaction::WriteTransaction;
use crate::{Remember, Result, Ruling, Service};

impl Service {
    /// An outcome for each request, in order. Each is ruled on as if those before it had been committed.
    /// A request that cannot be drafted fails alone; if the commit fails, all do.
    pub fn remember_together(&self, requests: Vec<(Actor, Nonce, Remember)>) -> Vec<Result<Ruling>> {
        let propose = |(actor, id, new): (Actor, Nonce, Remember)| {
            new.global.then(|| self.ledger_for_global_card(&actor)).transpose()?;
            Ok((actor, new.proposal(self, id)?))
        };
        let drafted: Vec<Result<(Actor, Proposal)>> = requests.into_iter().map(propose).collect();
        let is_here = |(actor, proposal): &(Actor, Proposal)| {
            matches!(self.route(actor, proposal), Ok(Route::MainLine))
        };
        if drafted.iter().flatten().count() < 2 || !drafted.iter().flatten().all(is_here) {
            return drafted
                .into_iter()
                .map(|request| request.and_then(|(actor, proposal)| self.submit(&actor, proposal)))
                .collect();
        }
        let (mut outcomes, mut proposals) = (Vec::new(), Vec::new());
        for request in drafted {
            outcomes.push(request.map(|request| {
                proposals.push(request);
                proposals.len() - 1
            }));
        }
        let events = self.commit_together(proposals);
        let report = |at: usize| self.report(&events.as_ref().map_err(Clone::clone)?[at], &[]);
        outcomes.into_iter().map(|at| at.and_then(report).inspect(|ruling| self.follow_up(ruling))).collect()
    }

    fn commit_together(&self, proposals: Vec<(Actor, Proposal)>) -> Result<Vec<Event>> {
        let (mut transaction, mut events) = (WriteTransaction::begin(self)?, Vec::new());
        for (actor, proposal) in proposals {
            transaction.index()?;
            events.push(match transaction.earlier_ruling(proposal.id)? {
                Some(first) => first,
                None => transaction.submit(&actor, proposal)?.1,
            });
        }
        transaction.commit()?;
        Ok(events)
    }
}

#[cfg(test)]
mod tests {
    use memcourt_core::{Door, State, Verdict};

    use super::*;

    #[test]
    fn each_request_sees_those_before_it_and_a_bad_one_fails_alone() {
        let service = Service::transient(None).unwrap();
        let (person, agent) = (Actor::person(Door::Http), Actor::agent(Door::Http));
        let request =
            |actor: &Actor, id: u8, text: &str| (actor.clone(), Nonce([id; 16]), Remember::new(text));
        let mut broken = request(&person, 2, "Invoices go out monthly");
        broken.2.supersedes.push("nothing".into());
        let outcomes = service.remember_together(vec![
            request(&person, 1, "The timeout is 30 s. Retries back off after each failure."),
            broken,
            request(&agent, 3, "The timeout is 60 s"),
            request(&agent, 4, "Retries back off after each failure."),
            request(&person, 1, "The same ID again"),
        ]);
        let ruling = |at: usize| outcomes[at].as_ref().unwrap();
        assert_eq!(ruling(0).record.verdict(), Some(Verdict::Commit));
        assert!(outcomes[1].is_err());
        assert_eq!(ruling(2).card.as_ref().unwrap().state, State::Proposed);
        assert_eq!(ruling(3).record.guard.as_ref().unwrap().rule.as_deref(), Some("recalled_text"));
        assert_eq!(ruling(4).record.event, ruling(0).record.event);
        assert_eq!(service.call(&person, crate::ShowStatus {}).unwrap().cards, 2);
    }
}
