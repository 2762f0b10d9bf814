//! Takes one proposal to the ledger that it belongs in.

use std::collections::BTreeMap;

use memcourt_core::{Action, Actor, Card, CardId, EventId, GroupId, Message, Nonce, Proposal};

use super::transaction::{WriteTransaction, judge};
use crate::team::Remote;
use crate::{Error, Operation, Result, Ruling, Service, Work, keys};

/// The `event` of each card as its sender read it, by ID.
pub type Seen = BTreeMap<CardId, EventId>;

/// A request that becomes one proposal, and is answered with the ruling on it.
pub trait CardRequest {
    /// `id` is the proposal's.
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling>;
}

impl<R: CardRequest> Operation for R {
    type Response = Ruling;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Ruling> {
        self.submit(service, actor, keys::nonce()?)
    }

    fn messages(ruling: &mut Ruling) -> Vec<&mut Message> {
        ruling.notices.iter_mut().collect()
    }

    fn failure(ruling: &Ruling) -> Option<Error> {
        ruling.failure()
    }
}

/// A request under an ID of its sender's choosing. A repeat gets the first ruling.
pub struct Once<R>(pub Nonce, pub R);

impl<R: CardRequest> CardRequest for Once<R> {
    fn submit(self, service: &Service, actor: &Actor, _: Nonce) -> Result<Ruling> {
        self.1.submit(service, actor, self.0)
    }
}

/// A proposal that has been made already, and has its own ID.
pub struct Submit(pub Proposal);

impl CardRequest for Submit {
    fn submit(self, service: &Service, actor: &Actor, _: Nonce) -> Result<Ruling> {
        service.submit(actor, self.0)
    }
}

/// The cards that an action would change, as they would then be. None if it would be refused.
pub struct DryRun(pub Action);

impl Operation for DryRun {
    type Response = Vec<Card>;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, actor: &Actor) -> Result<Vec<Card>> {
        let service = if service.names_global_card(&self.0)? {
            service.global.as_deref().unwrap_or(service)
        } else {
            service
        };
        let (proposal, cards) = (service.propose(self.0, Some("A dry run."))?, service.store.read()?);
        Ok(judge(proposal, actor, &cards.policy()?, &cards, service.today())?.cards)
    }
}

/// Where a proposal is ruled on.
pub(super) enum Route<'a> {
    MainLine,
    Branch(GroupId),
    /// The private ledger, or the global one.
    Beside(&'a Service),
    Team(Remote<'a>),
}

pub(crate) fn proposal(id: Nonce, action: Action, why: Option<String>, saw: Seen) -> Proposal {
    Proposal { saw, ..Proposal::new(id, action, why) }
}

impl Service {
    /// A proposal with a fresh ID.
    pub(crate) fn propose(&self, action: Action, reason: Option<&str>) -> Result<Proposal> {
        Ok(Proposal::new(keys::nonce()?, action, reason.map(str::to_owned)))
    }

    pub(super) fn route(&self, actor: &Actor, proposal: &Proposal) -> Result<Route<'_>> {
        let global = if self.names_global_card(&proposal.action)? { self.global.as_deref() } else { None };
        let route = match (self.private_for(actor, proposal)?.or(global), self.branch) {
            (Some(other), _) => Route::Beside(other),
            (None, Some(branch)) => Route::Branch(branch),
            (None, None) => self.remote()?.map_or(Route::MainLine, Route::Team),
        };
        // Neither a branch nor a server would know to hold it.
        if proposal.is_recommendation && matches!(route, Route::Branch(_) | Route::Team(_)) {
            return Err(Error::invalid(
                "a recommendation is filed on the main line, and in a team only its server can do that",
            ));
        }
        Ok(route)
    }

    /// Validates, guards and applies. A refusal is a ruling too, not an error.
    pub(crate) fn submit(&self, actor: &Actor, mut proposal: Proposal) -> Result<Ruling> {
        let route = self.route(actor, &proposal)?;
        if !matches!(route, Route::Beside(_)) {
            self.hold_to_what_was_shown(actor, &mut proposal)?;
        }
        let ruling = match route {
            Route::Beside(other) => return other.submit(actor, proposal),
            Route::Branch(branch) => self.submit_on(branch, actor, proposal)?,
            Route::Team(remote) => remote.submit(actor, proposal)?,
            Route::MainLine => self.submit_here(actor, proposal)?,
        };
        self.follow_up(&ruling);
        Ok(ruling)
    }

    /// Keeps what this machine alone needs to know of a ruling.
    pub(super) fn follow_up(&self, ruling: &Ruling) {
        self.note_ruling(ruling);
        if let Some(card) = ruling.card.as_ref().filter(|_| ruling.is_accepted()) {
            self.keep_excerpts(card);
        }
    }

    fn submit_here(&self, actor: &Actor, proposal: Proposal) -> Result<Ruling> {
        let mut transaction = WriteTransaction::begin(self)?;
        let (instead, event) = match transaction.earlier_ruling(proposal.id)? {
            Some(first) => (Vec::new(), first),
            None => transaction.submit(actor, proposal).map(|(entry, event)| (entry.next, event))?,
        };
        let also_in = std::mem::take(&mut transaction.also_in);
        let committed = transaction.commit();
        // A purge that fails has still committed, and must not keep the words in the copies too.
        let out_of_reach = if event.envelope.forgets() { self.erase_from_copies() } else { Ok(Vec::new()) };
        let mut ruling = Ruling { instead, ..committed.and_then(|()| self.report(&event, &also_in))? };
        ruling.notices.extend(out_of_reach?);
        Ok(ruling)
    }
}
