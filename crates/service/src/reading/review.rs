//! What waits for a person: proposals, conflicts and stale cards.

use std::collections::{BTreeSet, HashSet};
use std::ops::Range;

use memcourt_core::court::changed_by_adopting;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::ViewContext;
use memcourt_core::{
    Action, Actor, Authority, Card, CardId, CardView, Cards, GroupId, Kind, LinkType, Lookup, State, rivalry,
};
use serde::Serialize;

use crate::workspace::require_person;
use crate::writing::submit::WriteTransaction;
use crate::{Error, ErrorKind, ReadView, Result, ScanCache, Service};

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
    pub unconfirmed: Vec<Proposed>,
    /// How many cards are listed only on request.
    pub hidden: usize,
}

impl Review {
    /// Every card that it shows.
    pub fn cards(&self) -> impl Iterator<Item = &CardView> {
        let sides = self.proposed.iter().chain(&self.unconfirmed).flat_map(Proposed::cards);
        sides.chain(self.conflicts.iter().flatten()).chain(&self.stale)
    }

    /// How many items are listed.
    pub fn waiting(&self) -> usize {
        self.proposed.len() + self.conflicts.len() + self.stale.len() + self.unconfirmed.len()
    }
}

/// A [`Review`] whose cards have not been loaded, so that a part of it can be.
pub struct Queue {
    conflicts: Vec<Vec<CardId>>,
    proposed: Vec<CardId>,
    stale: Vec<CardId>,
    unconfirmed: Vec<CardId>,
    hidden: usize,
}

impl Queue {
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

impl Proposed {
    pub fn cards(&self) -> impl Iterator<Item = &CardView> {
        [&self.card].into_iter().chain(&self.against)
    }
}

impl Service {
    /// With `everything`, also handoffs and agents' uncontested cards.
    pub fn review(&self, everything: bool) -> Result<Review> {
        let view = self.view()?;
        view.review(&view.queue(&mut ScanCache::default(), everything)?, 0..NO_LIMIT)
    }

    /// The current cards whose own evidence has changed or gone.
    pub fn drifted(&self) -> Result<Vec<CardView>> {
        let view = self.view()?;
        view.briefs(&view.drifted(&mut ScanCache::default())?)
    }

    /// Adopts, in one transaction, all that an import left unconfirmed or waiting. What its source
    /// itself calls proposed is adopted only `with_proposed`. Gives how many were adopted, and how
    /// many were refused, or left for review because they disagree with each other or an agent has changed them.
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
        let mut transaction = WriteTransaction::relayed(self)?;
        let ids =
            transaction.writer.snapshot().ids(Some(&Lookup::Import(import)), State::ALL, None, NO_LIMIT)?;
        if ids.is_empty() {
            return Err(Error::new(
                ErrorKind::NotFound,
                format!("no card came from import {import}; `memcourt review` names each proposal's import"),
            ));
        }
        let (mut adopted, mut refused, was_shown_as_it_is) = (0, 0, self.was_shown_as_it_is());
        for id in ids {
            let card = transaction.writer.snapshot().require(id)?;
            let is_stated_current =
                card.body.imported.as_ref().is_none_or(|imported| imported.state == State::Current);
            let waits = card.state == State::Proposed && (with_proposed || is_stated_current);
            if waits || (card.state == State::Current && card.authority == Authority::Agent) {
                // Which of two records of one import holds is a choice, and their order must not make it.
                let rivals = rivalry::rivals(transaction.writer.snapshot(), &card)?;
                let is_unsettled = |rival: &Card| {
                    rival.body.import() == Some(import) && !card.is_linked_with(rival, LinkType::Supersedes)
                };
                let last = &transaction.writer.snapshot().event(card.version.seq)?.envelope;
                let is_as_imported =
                    last.proposal.as_ref().is_some_and(|origin| origin.batch == Some(import));
                let is_known =
                    is_as_imported || last.actor.is_person() || was_shown_as_it_is(&card) == Some(true);
                if !is_known || rivals.iter().any(is_unsettled) {
                    refused += 1;
                    continue;
                }
                let mut proposal = self.propose(Action::Adopt { card: id }, Some(why))?;
                proposal.batch = Some(import);
                *(if transaction.rule(actor, proposal)?.0.cards.is_empty() {
                    &mut refused
                } else {
                    &mut adopted
                }) += 1;
            }
        }
        transaction.commit()?;
        Ok((adopted, refused))
    }
}

impl ReadView<'_> {
    /// All that [`Service::review`] lists.
    pub fn queue(&self, cache: &mut ScanCache, everything: bool) -> Result<Queue> {
        let handoffs = self.find(&Lookup::Kind(Kind::Handoff), &[CURRENT, PENDING].concat(), NO_LIMIT)?;
        let handoffs: HashSet<CardId> = handoffs.into_iter().collect();
        let is_listed = |id: &CardId| everything || !handoffs.contains(id);
        let (proposed, unlisted): (Vec<CardId>, Vec<CardId>) =
            self.snapshot.ids(None, PENDING, None, NO_LIMIT)?.into_iter().partition(is_listed);
        let conflicts = cache.conflicts(self)?;
        let contested: HashSet<&CardId> = conflicts.iter().flatten().collect();
        let mut unconfirmed = self.current(&Lookup::Unconfirmed)?;
        unconfirmed.retain(|id| !contested.contains(id));

        let citing: Vec<CardId> = self.current(&Lookup::HasEvidence)?.into_iter().filter(is_listed).collect();
        let mut stale = cache.drifted(self, &citing)?;
        let drifted: HashSet<CardId> = stale.iter().copied().collect();
        for id in self.current(&Lookup::IsDerived)?.into_iter().filter(is_listed) {
            if !drifted.contains(&id) && CardView::brief(&self.require(id)?, self)?.stale {
                stale.push(id);
            }
        }
        let hidden = if everything { 0 } else { unlisted.len() + std::mem::take(&mut unconfirmed).len() };
        Ok(Queue { conflicts, proposed, stale, unconfirmed, hidden })
    }

    /// The items at `places` in the queue. Conflicts come first, because they stop questions.
    pub fn review(&self, queue: &Queue, mut places: Range<usize>) -> Result<Review> {
        /// Also moves `places` past `items`.
        fn part<'a, T>(items: &'a [T], places: &mut Range<usize>) -> &'a [T] {
            let part = items.get(places.start..places.end.min(items.len())).unwrap_or_default();
            *places = places.start.saturating_sub(items.len())..places.end.saturating_sub(items.len());
            part
        }
        Ok(Review {
            conflicts: part(&queue.conflicts, &mut places)
                .iter()
                .map(|ids| self.briefs(ids))
                .collect::<Result<_>>()?,
            proposed: part(&queue.proposed, &mut places)
                .iter()
                .map(|id| self.proposed(*id))
                .collect::<Result<_>>()?,
            stale: self.briefs(part(&queue.stale, &mut places))?,
            unconfirmed: part(&queue.unconfirmed, &mut places)
                .iter()
                .map(|id| self.proposed(*id))
                .collect::<Result<_>>()?,
            hidden: queue.hidden,
        })
    }

    /// All that [`Service::drifted`] lists.
    pub fn drifted(&self, cache: &mut ScanCache) -> Result<Vec<CardId>> {
        cache.drifted(self, &self.current(&Lookup::HasEvidence)?)
    }

    pub(crate) fn conflicts(&self) -> Result<Vec<Vec<CardId>>> {
        ScanCache::default().conflicts(self)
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
        let mut seen = BTreeSet::from([id]);
        against.retain(|id| seen.insert(*id));
        against.truncate(SHOWN_AGAINST);
        // However many they are, none is changed unseen.
        for changed in changed_by_adopting(id, &self.holding(id)?.snapshot, self.today())? {
            against.extend((changed != id && !against.contains(&changed)).then_some(changed));
        }
        Ok(Proposed {
            card: CardView::brief(&card, self)?,
            against: self.briefs(&against)?,
            import: card.body.import(),
        })
    }

    fn current(&self, among: &Lookup) -> Result<Vec<CardId>> {
        self.snapshot.ids(Some(among), CURRENT, None, NO_LIMIT)
    }
}
