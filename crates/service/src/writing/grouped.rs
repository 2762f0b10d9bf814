//! Several requests that are one act of a person's. Each is ruled on by itself, and one `undo` takes them all back.

use memcourt_core::{Action, Actor, Cards, GroupId, LinkType, Proposal};

use super::submit::proposal;
use crate::{Error, Operation, Remember, Result, Ruling, Seen, Service, Work, keys};

pub struct RememberAll(pub Vec<Remember>);

impl Operation for RememberAll {
    type Response = Vec<Ruling>;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Vec<Ruling>> {
        service.require_project()?;
        let proposals = self.0.into_iter().map(|new| new.proposal(service, keys::nonce()?));
        let (proposals, batch) = (proposals.collect::<Result<Vec<_>>>()?, Some(GroupId(keys::random()?)));
        proposals.into_iter().map(|proposal| service.submit(actor, Proposal { batch, ..proposal })).collect()
    }
}

/// Says of each pair of the cards that both hold. It stops at the first request that is turned down.
pub struct AllHold {
    /// The cards, as they were shown.
    pub saw: Seen,
    pub why: String,
}

impl Operation for AllHold {
    type Response = Ruling;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Ruling> {
        let (mut rest, batch, mut last) = (self.saw, Some(GroupId(keys::random()?)), None);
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
            let request = proposal(keys::nonce()?, Action::Link { card, links }, Some(self.why.clone()), saw);
            if !last.insert(service.submit(actor, Proposal { batch, ..request })?).is_accepted() {
                break;
            }
        }
        last.ok_or_else(|| Error::invalid("this would change nothing"))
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
        let batch = Some(GroupId(keys::random()?));
        let adopt = |(card, seen)| {
            let request = proposal(
                keys::nonce()?,
                Action::Adopt { card },
                Some(self.why.clone()),
                [(card, seen)].into(),
            );
            service.submit(actor, Proposal { batch, ..request })
        };
        self.saw.clone().into_iter().map(adopt).collect()
    }
}
