//! What waits for a person: proposals, conflicts and stale cards.

use std::collections::BTreeSet;

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::Surroundings;
use memcourt_core::{
    Action, Actor, Authority, Card, CardId, CardView, Cards, GroupId, Kind, LinkType, Lookup, State, rivalry,
};
use serde::Serialize;

use crate::workspace::require_person;
use crate::write::Sitting;
use crate::{Error, ErrorKind, Memory, Result, World};

/// Cards that merely share a subject are compared in runs of this many, to keep the work linear.
const COMPARED_TOGETHER: usize = 200;
const SHOWN_AGAINST: usize = 5;
const CURRENT: &[State] = &[State::Current];
const PENDING: &[State] = &[State::Proposed, State::Reconsidering];

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Review {
    pub proposed: Vec<Proposed>,
    pub conflicts: Vec<Vec<CardView>>,
    pub stale: Vec<CardView>,
    /// Agents' current cards that nothing contests. Listed only on request.
    pub unconfirmed: Vec<CardView>,
    /// How many cards are listed only on request.
    pub hidden: usize,
}

impl Review {
    /// How many items are listed.
    pub fn waiting(&self) -> usize {
        self.proposed.len() + self.conflicts.len() + self.stale.len() + self.unconfirmed.len()
    }
}

/// A card that waits, with the other side.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Proposed {
    #[serde(flatten)]
    pub card: CardView,
    /// The cards that adopting it would replace or change.
    pub against: Vec<CardView>,
    /// The import that brought it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub import: Option<GroupId>,
}

impl Memory {
    /// With `everything`, also handoffs and agents' uncontested cards.
    pub fn review(&self, everything: bool) -> Result<Review> {
        let world = self.world()?;
        let handoffs: BTreeSet<CardId> = world
            .find(&Lookup::Kind(Kind::Handoff), &[CURRENT, PENDING].concat(), NO_LIMIT)?
            .into_iter()
            .collect();
        let is_listed = |id: &CardId| everything || !handoffs.contains(id);
        let (pending, hidden): (Vec<CardId>, Vec<CardId>) =
            world.snapshot.ids(None, PENDING, None, NO_LIMIT)?.into_iter().partition(is_listed);
        let conflicts = world.conflicts()?;
        let contested: BTreeSet<&CardId> = conflicts.iter().flatten().collect();
        let mut unconfirmed = world.snapshot.ids(Some(&Lookup::Unconfirmed), CURRENT, None, NO_LIMIT)?;
        unconfirmed.retain(|id| !contested.contains(id));
        let mut doubtful = world.snapshot.ids(Some(&Lookup::HasEvidence), CURRENT, None, NO_LIMIT)?;
        let citing: BTreeSet<CardId> = doubtful.iter().copied().collect();
        doubtful.extend(
            world
                .snapshot
                .ids(Some(&Lookup::IsDerived), CURRENT, None, NO_LIMIT)?
                .into_iter()
                .filter(|id| !citing.contains(id)),
        );
        doubtful.retain(is_listed);
        Ok(Review {
            proposed: pending.into_iter().map(|id| world.proposed(id)).collect::<Result<_>>()?,
            conflicts: conflicts.iter().map(|conflict| world.briefs(conflict)).collect::<Result<_>>()?,
            stale: world.briefs_where(&doubtful, |card| card.stale)?,
            hidden: if everything { 0 } else { hidden.len() + unconfirmed.len() },
            unconfirmed: if everything { world.briefs(&unconfirmed)? } else { Vec::new() },
        })
    }

    /// The current cards whose own evidence has changed or gone.
    pub fn drifted(&self) -> Result<Vec<CardView>> {
        let world = self.world()?;
        let citing = world.snapshot.ids(Some(&Lookup::HasEvidence), CURRENT, None, NO_LIMIT)?;
        world.briefs_where(&citing, |card| card.evidence.iter().any(|cited| cited.has_drifted()))
    }

    /// Adopts, in one transaction, all that an import left unconfirmed or waiting. What its source
    /// itself calls proposed is adopted only `with_proposed`. Gives how many were adopted, and how
    /// many were refused, or left for review because they disagree with each other.
    pub fn adopt_import(
        &self,
        actor: &Actor,
        import: GroupId,
        with_proposed: bool,
        why: &str,
    ) -> Result<(usize, usize)> {
        require_person(actor, "adopt cards")?;
        if why.trim().is_empty() {
            return Err(Error::invalid("`adopt` needs a reason; say why"));
        }
        let mut sitting = Sitting::relayed(self)?;
        let ids = sitting.writer.snapshot().ids(Some(&Lookup::Import(import)), State::ALL, None, NO_LIMIT)?;
        if ids.is_empty() {
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("no card came from import {import}; `memcourt review` names each proposal's import"),
            ));
        }
        let (mut adopted, mut refused) = (0, 0);
        for id in ids {
            let card = sitting.writer.snapshot().require(id)?;
            let is_stated_current =
                card.body.imported.as_ref().is_none_or(|imported| imported.state == State::Current);
            let waits = card.state == State::Proposed && (with_proposed || is_stated_current);
            if waits || (card.state == State::Current && card.authority == Authority::Agent) {
                // Which of two records of one import holds is a choice, and their order must not make it.
                let rivals = rivalry::rivals(sitting.writer.snapshot(), &card)?;
                let is_unsettled = |rival: &Card| {
                    rival.body.import() == Some(import) && !card.is_linked_with(rival, LinkType::Supersedes)
                };
                if rivals.iter().any(is_unsettled) {
                    refused += 1;
                    continue;
                }
                let mut proposal = self.propose(Action::Adopt { card: id }, Some(why))?;
                proposal.batch = Some(import);
                *(if sitting.rule(actor, proposal)?.0.cards.is_empty() {
                    &mut refused
                } else {
                    &mut adopted
                }) += 1;
            }
        }
        sitting.commit()?;
        Ok((adopted, refused))
    }
}

impl World<'_> {
    /// Every group of equals that disagree.
    pub(crate) fn conflicts(&self) -> Result<Vec<Vec<CardId>>> {
        let mut crowds = self.snapshot.crowds()?;
        for card in self.load(&Lookup::ClaimsConflict, CURRENT, NO_LIMIT)? {
            crowds.push([card.id].into_iter().chain(card.linked(LinkType::ConflictsWith)).collect());
        }
        let (mut conflicts, mut seen): (Vec<Vec<CardId>>, _) = (Vec::new(), BTreeSet::new());
        for crowd in crowds {
            let mut cards = crowd.iter().map(|id| self.require(*id)).collect::<Result<Vec<Card>, _>>()?;
            let is_one_question = cards.iter().all(|card| {
                card.kind.competes() && card.body.topic.is_some() && card.body.topic == cards[0].body.topic
            });
            cards.sort_by_key(|card| !card.kind.competes());
            for run in cards.chunks(if is_one_question { NO_LIMIT } else { COMPARED_TOGETHER }) {
                for conflict in rivalry::contest_on(self.today(), run).conflicts {
                    // The same cards may share both a topic and a subject.
                    if conflict.iter().filter(|id| seen.insert(**id)).count() > 0 {
                        conflicts.push(conflict);
                    }
                }
            }
        }
        Ok(conflicts)
    }

    /// A card that waits, with what adopting it would change.
    pub fn proposed(&self, id: CardId) -> Result<Proposed> {
        let card = self.require(id)?;
        let contests = |kind: &LinkType| {
            matches!(
                kind,
                LinkType::Supersedes | LinkType::Amends | LinkType::ConflictsWith | LinkType::AlternativeTo
            )
        };
        let mut against: Vec<CardId> =
            card.links.iter().filter(|link| contests(&link.kind)).map(|link| link.to).collect();
        against.extend(rivalry::rivals(self, &card)?.iter().map(|rival| rival.id));
        against.extend(rivalry::final_successors(self, id)?);
        let mut seen = BTreeSet::new();
        against.retain(|id| seen.insert(*id));
        against.truncate(SHOWN_AGAINST);
        Ok(Proposed {
            card: CardView::brief(&card, self)?,
            against: self.briefs(&against)?,
            import: card.body.import(),
        })
    }

    fn briefs_where(&self, ids: &[CardId], keep: impl Fn(&CardView) -> bool) -> Result<Vec<CardView>> {
        let mut kept = Vec::new();
        for id in ids {
            kept.extend(Some(CardView::brief(&self.require(*id)?, self)?).filter(&keep));
        }
        Ok(kept)
    }
}
