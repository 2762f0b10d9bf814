//! Several requests that are one act of a person's. Each is ruled on by itself, and one `undo` takes them all back.

use memcourt_core::{Action, Actor, Cards, GroupId, LinkType, Proposal};

use super::submit::proposal;
use crate::{Error, ErrorKind, Operation, Remember, Result, Ruling, Seen, Service, Work, keys};

pub struct RememberAll(pub Vec<Remember>);

impl Operation for RememberAll {
    type Response = Vec<Ruling>;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Vec<Ruling>> {
        service.require_project()?;
        let proposals = self.0.into_iter().map(|new| new.proposal(service, keys::nonce()?));
        let proposals = proposals.collect::<Result<_>>()?;
        submit_each(service, actor, proposals)
    }
}

/// Says of each pair of the cards that both hold. It gives the first refusal, or else the last ruling.
pub struct AllHold {
    /// The cards, as they were shown.
    pub saw: Seen,
    pub why: String,
}

impl Operation for AllHold {
    type Response = Ruling;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Ruling> {
        let (mut rest, mut requests) = (self.saw, Vec::new());
        while let Some((card, seen)) = rest.pop_first() {
            let view = service.view()?;
            let own = view.require(card)?;
            let others = Vec::from_iter(rest.keys().map(ToString::to_string));
            let mut links = view.links(LinkType::Compatible, &others)?;
            drop(view);
            links.retain(|link| !own.links.contains(link));
            if links.is_empty() {
                continue;
            }
            let saw = rest.clone().into_iter().chain([(card, seen)]).collect();
            requests.push(proposal(
                keys::nonce()?,
                Action::Link { card, links },
                Some(self.why.clone()),
                saw,
            ));
        }
        let mut rulings = submit_each(service, actor, requests)?;
        let refused = rulings.iter().position(|ruling| !ruling.is_accepted());
        refused
            .map(|at| rulings.swap_remove(at))
            .or_else(|| rulings.pop())
            .ok_or_else(|| Error::invalid("this would change nothing"))
    }
}

/// Adopts each of the cards, as it was shown.
pub struct AdoptAll {
    pub saw: Seen,
    pub why: String,
}

impl Operation for AdoptAll {
    type Response = Vec<Ruling>;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Vec<Ruling>> {
        let adopt = |(card, seen)| {
            Ok(proposal(
                keys::nonce()?,
                Action::Adopt { card },
                Some(self.why.clone()),
                [(card, seen)].into(),
            ))
        };
        submit_each(service, actor, self.saw.clone().into_iter().map(adopt).collect::<Result<_>>()?)
    }
}

/// A request that has to wait for a team's server does not hold up the rest, which then wait too.
fn submit_each(service: &Service, actor: &Actor, proposals: Vec<Proposal>) -> Result<Vec<Ruling>> {
    let (batch, mut outcomes) = (Some(GroupId(keys::random()?)), Vec::new());
    for proposal in proposals {
        match service.submit(actor, Proposal { batch, ..proposal }) {
            Err(error) if error.kind() != ErrorKind::Pending => return Err(error),
            outcome => outcomes.push(outcome),
        }
    }
    outcomes.into_iter().collect()
}
