//! Adopts, in one transaction, all that an import left unconfirmed or waiting.

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{
    Action, Actor, Authority, Card, Cards, GroupId, LinkType, Lookup, NextStep, State, rivalry,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workspace::require_person;
use crate::writing::transaction::WriteTransaction;
use crate::{Error, ErrorKind, Operation, Result, Service, Work};

/// Adopt all that an import left unconfirmed or held
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct AdoptImport {
    /// The `import` of an import's report
    pub import: GroupId,
    pub why: String,
    /// Also the records whose own status is "proposed"
    #[serde(default)]
    pub with_proposed: bool,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Adopted {
    pub adopted: usize,
    /// Refused by the guard, or left for review because they disagree with each other or an agent has changed them.
    pub refused: usize,
}

impl Operation for AdoptImport {
    type Response = Adopted;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Adopted> {
        let (import, why, with_proposed) = (self.import, self.why.as_str(), self.with_proposed);
        require_person(actor, "adopt cards")?;
        if why.trim().is_empty() {
            return Err(Error::invalid("`adopt` needs a reason; say why"));
        }
        let mut transaction = WriteTransaction::relayed(service)?;
        let ids = transaction.snapshot().ids(Some(&Lookup::Import(import)), State::ALL, None, NO_LIMIT)?;
        if ids.is_empty() {
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("no card came from import {import}; each proposal names its import"),
            )
            .then(NextStep::Review));
        }
        let (mut adopted, mut refused, was_shown_as_it_is) = (0, 0, service.was_shown_as_it_is());
        for id in ids {
            let card = transaction.snapshot().require(id)?;
            let is_stated_current =
                card.body.imported.as_ref().is_none_or(|imported| imported.state == State::Current);
            let waits = card.state == State::Proposed && (with_proposed || is_stated_current);
            if waits || (card.state == State::Current && card.authority == Authority::Agent) {
                // Which of two records of one import holds is a choice, and their order must not make it.
                let rivals = rivalry::rivals(transaction.snapshot(), &card)?;
                let is_unsettled = |rival: &Card| {
                    rival.body.import() == Some(import) && !card.is_linked_with(rival, LinkType::Supersedes)
                };
                let last = &transaction.snapshot().event(card.version.seq)?.envelope;
                let is_as_imported =
                    last.proposal.as_ref().is_some_and(|origin| origin.batch == Some(import));
                let is_known =
                    is_as_imported || last.actor.is_person() || was_shown_as_it_is(&card) == Some(true);
                if !is_known || rivals.iter().any(is_unsettled) {
                    refused += 1;
                    continue;
                }
                let mut proposal = service.propose(Action::Adopt { card: id }, Some(why))?;
                proposal.batch = Some(import);
                *(if transaction.submit(actor, proposal)?.0.cards.is_empty() {
                    &mut refused
                } else {
                    &mut adopted
                }) += 1;
            }
        }
        transaction.commit()?;
        Ok(Adopted { adopted, refused })
    }
}
