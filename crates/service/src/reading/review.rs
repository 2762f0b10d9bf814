//! What waits for a person: proposals, conflicts and stale cards.

use std::cmp::Reverse;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;
use std::sync::PoisonError;
use std::time::{Duration, Instant};

use super::paging;
use super::reversals::Reversal;
use memcourt_core::court::changed_by_adopting;
use memcourt_core::ledger::Act;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::resolve::Likelihood;
use memcourt_core::view::ViewContext;
use memcourt_core::{Actor, CardId, CardView, Cards, GroupId, Kind, LinkType, Lookup, State, Tier, rivalry};
use memcourt_search::Comparison;
use memcourt_store::Filter;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Operation, ReadView, Result, ScanCache, Service, Work};

/// Each review spends this long on the cards that have yet to be compared.
const COMPARING_TIME: Duration = Duration::from_secs(4);
const SHOWN_AGAINST: usize = 5;
const CURRENT: &[State] = &[State::Current];
const PENDING: &[State] = &[State::Proposed, State::Reconsidering];

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Review {
    pub proposed: Vec<Proposed>,
    pub conflicts: Vec<Vec<CardView>>,
    pub stale: Vec<CardView>,
    /// Agents' current cards. Those that contest no person's card are listed only on request.
    pub unconfirmed: Vec<Proposed>,
    /// Records that Git has brought and nobody has imported. They are not in the ledger, so they cannot be adopted.
    pub pulled: Vec<Proposed>,
    /// How many cards are listed only on request.
    pub hidden: usize,
    /// Records that a later one seems to reverse. They are looked for only on request.
    pub reversals: Vec<Reversal>,
    /// False while some cards have yet to be compared by meaning, so that more conflicts may come.
    pub all_compared: bool,
    /// How many items there are, on all pages together.
    pub waiting: usize,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl Review {
    /// Every card that it shows.
    pub fn cards(&self) -> impl Iterator<Item = &CardView> {
        let sides = self.proposed.iter().chain(&self.unconfirmed).flat_map(Proposed::cards);
        sides.chain(self.conflicts.iter().flatten()).chain(&self.stale)
    }
}

/// A [`Review`] whose cards have not been loaded, so that a part of it can be.
struct Queue {
    conflicts: Vec<Vec<CardId>>,
    proposed: Vec<CardId>,
    stale: Vec<CardId>,
    unconfirmed: Vec<CardId>,
    hidden: usize,
}

impl Queue {
    fn waiting(&self) -> usize {
        self.proposed.len() + self.conflicts.len() + self.stale.len() + self.unconfirmed.len()
    }
}

/// A card that waits, with the other side.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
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

impl ReadView<'_> {
    fn queue(&self, cache: &mut ScanCache, request: &ShowReview) -> Result<Queue> {
        let everything = request.all;
        let handoffs = self.find(&Lookup::Kind(Kind::Handoff), &[CURRENT, PENDING].concat(), NO_LIMIT)?;
        let handoffs: HashSet<CardId> = handoffs.into_iter().collect();
        let is_listed = |id: &CardId| everything || !handoffs.contains(id);
        let mut waiting = Vec::new();
        for ledger in self.ledgers() {
            waiting.extend(ledger.snapshot.ids(None, PENDING, None, NO_LIMIT)?);
            if request.without_open_questions {
                let open = Filter { states: PENDING.to_vec(), only_confirmed: true, ..Filter::default() };
                let open: HashSet<CardId> = ledger.snapshot.passing(&open, NO_LIMIT)?.into_iter().collect();
                waiting.retain(|id| !open.contains(id));
            }
        }
        cache.catch_up(self)?;
        // The cache does not follow a person's other ledgers.
        let known = cache.moot.take().filter(|_| self.beside.is_empty());
        let moot = known.map_or_else(|| self.moot_requests(), Ok)?;
        waiting.retain(|id| !moot.contains(id));
        cache.moot = Some(moot);
        let (proposed, unlisted): (Vec<CardId>, Vec<CardId>) = waiting.into_iter().partition(is_listed);
        let mut conflicts = cache.conflicts(self)?;
        for other in &self.beside {
            conflicts.extend(other.conflicts()?);
        }
        let (doubtful, against_a_person) = self.doubtful_pairs(&conflicts)?;
        conflicts.extend(doubtful);
        let contested: HashSet<&CardId> = conflicts.iter().flatten().collect();
        let mut unconfirmed = cache.current(self, &Lookup::Unconfirmed)?;
        unconfirmed.retain(|id| !contested.contains(id));

        let citing: Vec<CardId> =
            cache.current(self, &Lookup::HasEvidence)?.into_iter().filter(is_listed).collect();
        let mut stale = cache.drifted(self, &citing)?;
        let drifted: HashSet<CardId> = stale.iter().copied().collect();
        for id in cache.current(self, &Lookup::IsDerived)?.into_iter().filter(is_listed) {
            if !drifted.contains(&id) && CardView::brief(&self.require(id)?, self)?.stale {
                stale.push(id);
            }
        }
        let all = unlisted.len() + unconfirmed.len();
        unconfirmed.retain(|id| everything || against_a_person.contains(id));
        let hidden = if everything { 0 } else { all - unconfirmed.len() };
        Ok(Queue { conflicts, proposed, stale, unconfirmed, hidden })
    }

    /// What the models found beyond the `known` conflicts: the pairs of equals that can stop a question which both
    /// answer, and the agents' cards that contest a person's.
    fn doubtful_pairs(&self, known: &[Vec<CardId>]) -> Result<(Vec<Vec<CardId>>, HashSet<CardId>)> {
        let mut group_of: HashMap<CardId, Vec<usize>> = HashMap::new();
        for (at, sides) in known.iter().enumerate() {
            sides.iter().for_each(|id| group_of.entry(*id).or_default().push(at));
        }
        let are_listed = |a, b| {
            group_of.get(&a).zip(group_of.get(&b)).is_some_and(|(a, b)| a.iter().any(|at| b.contains(at)))
        };
        let (mut pairs, mut against_a_person) = (BTreeSet::new(), HashSet::new());
        for id in self.snapshot.with_likely_rivals(Comparison::LEAST_PLAUSIBLE_SLOT)? {
            let card = self.require(id)?;
            for other in self
                .compared_rivals(&card, Likelihood::Plausible)?
                .iter()
                .filter(|_| card.holds_on(self.today()))
            {
                let [newer, older] =
                    if other.recency() > card.recency() { [other, &card] } else { [&card, other] };
                if Tier::of(newer) != Tier::of(older) {
                    against_a_person.insert(if Tier::of(newer) == Tier::Unconfirmed {
                        newer.id
                    } else {
                        older.id
                    });
                } else if newer.rank() == older.rank() && !are_listed(newer.id, older.id) {
                    pairs.insert((Reverse(newer.recency()), vec![newer.id, older.id]));
                }
            }
        }
        Ok((pairs.into_iter().map(|(_, pair)| pair).collect(), against_a_person))
    }

    /// The items at `places` in the queue. Conflicts come first, because they stop questions.
    fn review(&self, queue: &Queue, mut places: Range<usize>) -> Result<Review> {
        /// Also moves `places` past `items`.
        fn part<'a, T>(items: &'a [T], places: &mut Range<usize>) -> &'a [T] {
            let part = items.get(places.start..places.end.min(items.len())).unwrap_or_default();
            *places = places.start.saturating_sub(items.len())..places.end.saturating_sub(items.len());
            part
        }
        Ok(Review {
            conflicts: part(&queue.conflicts, &mut places)
                .iter()
                .map(|ids| self.newest_first(ids))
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
            pulled: Vec::new(),
            hidden: queue.hidden,
            reversals: Vec::new(),
            all_compared: true,
            waiting: queue.waiting(),
            next: None,
        })
    }

    /// The sides of a conflict, in the order in which they are shown.
    pub fn newest_first(&self, ids: &[CardId]) -> Result<Vec<CardView>> {
        let mut cards = ids.iter().map(|id| self.require(*id)).collect::<Result<Vec<_>, _>>()?;
        cards.sort_by_key(|card| Reverse(card.recency()));
        self.briefs(&Vec::from_iter(cards.iter().map(|card| card.id)))
    }

    pub(crate) fn conflicts(&self) -> Result<Vec<Vec<CardId>>> {
        ScanCache::default().conflicts(self)
    }

    /// The proposals that wait for a person's ruling, newest first.
    pub fn waiting(&self) -> Result<Vec<CardId>> {
        let mut waiting = Vec::new();
        for ledger in self.ledgers() {
            waiting.extend(ledger.snapshot.listed(None, PENDING, &[], None, NO_LIMIT, true)?);
        }
        // What a record itself calls proposed, or a person has, is an open question and no request.
        let requests: HashSet<CardId> =
            self.find(&Lookup::Unconfirmed, PENDING, NO_LIMIT)?.into_iter().collect();
        let (handoffs, pulled) = (self.find(&Lookup::Kind(Kind::Handoff), PENDING, NO_LIMIT)?, self.pulled());
        waiting.retain(|id| requests.contains(id) && !handoffs.contains(id) && !pulled.contains(id));
        if !waiting.is_empty() {
            let moot = self.moot_requests()?;
            waiting.retain(|id| !moot.contains(id));
        }
        Ok(waiting)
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
        against.extend(self.compared_rivals(&card, Likelihood::Plausible)?.iter().map(|rival| rival.id));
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

    /// The requests that still wait, though what has happened since leaves nothing for them to do.
    fn moot_requests(&self) -> Result<HashSet<CardId>> {
        let mut moot = HashSet::new();
        for card in self.load(&Lookup::ClaimsConflict, PENDING, NO_LIMIT)? {
            let Some(request) = &card.body.motion else { continue };
            let target = request.target().map(|id| self.card(id)).transpose()?.flatten();
            let corrects_what_is_over = matches!(request.act(), Act::Amend | Act::Affirm)
                && target
                    .is_some_and(|target| target.state.is_closed() && target.version.seq > card.version.seq);
            if corrects_what_is_over
                || changed_by_adopting(card.id, &self.holding(card.id)?.snapshot, self.today())?.is_empty()
            {
                moot.insert(card.id);
            }
        }
        Ok(moot)
    }
}

/// What waits for a person
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ShowReview {
    /// Also handoffs, and agents' cards that nothing contests
    pub all: bool,
    /// Also look for reversals that no record states
    pub reversals: bool,
    /// Leave out what people have only proposed, which asks nothing of anyone.
    #[serde(skip)]
    pub without_open_questions: bool,
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

impl Operation for ShowReview {
    type Response = Review;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<Review> {
        let began = Instant::now();
        service.catch_up_on_vectors()?;
        // Cards are compared by their vectors, and a store that cannot be written keeps nothing.
        let is_ready = service.unembedded()?.is_none_or(|waiting| waiting == 0);
        let all_compared = is_ready && service.compare(|| began.elapsed() < COMPARING_TIME).unwrap_or(false);
        let view = service.view_with_pulled()?;
        let pulled = view.pulled().into_iter().map(|id| view.proposed(id)).collect::<Result<_>>()?;
        drop(view);
        let ((queue, reversals), view) = service.scan(|view, cache| {
            Ok((view.queue(cache, &self)?, if self.reversals { view.reversals(cache)? } else { Vec::new() }))
        })?;
        let (places, next) = paging::places(queue.waiting(), self.cursor.as_deref(), self.limit)?;

        Ok(Review { pulled, reversals, next, all_compared, ..view.review(&queue, places)? })
    }
}

/// The current cards whose evidence has changed or gone
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CheckEvidence {
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Drift {
    pub drifted: Vec<CardView>,
    /// How many there are, on all pages together.
    pub total: usize,
    /// False on a team's server, which has no files and lists what laptops have reported.
    pub checked: bool,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl Operation for CheckEvidence {
    type Response = Drift;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<Drift> {
        let (all, view) = service.scan(|view, cache| {
            let citing = cache.current(view, &Lookup::HasEvidence)?;
            cache.drifted(view, &citing)
        })?;
        let total = all.len();
        let (page, next) = paging::cut(all, self.cursor.as_deref(), self.limit)?;
        Ok(Drift { drifted: view.briefs(&page)?, total, checked: service.root().is_some(), next })
    }
}

impl Service {
    /// Runs a scan that builds on the earlier ones, and gives the view that it read.
    fn scan<T>(
        &self,
        work: impl FnOnce(&ReadView, &mut ScanCache) -> Result<T>,
    ) -> Result<(T, ReadView<'_>)> {
        if self.branch.is_some() {
            let view = self.view()?;
            return Ok((work(&view, &mut ScanCache::default())?, view));
        }
        // Locked first, so that it is never shown an earlier moment than its last.
        let mut cache = self.scan_cache.lock().unwrap_or_else(PoisonError::into_inner);
        let view = self.view()?;
        Ok((work(&view, &mut cache)?, view))
    }
}
