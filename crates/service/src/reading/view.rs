//! A memory at one moment, with its working tree: what the resolver and the views read.

use crate::importing::undo::{IMPORTED_AGAIN, is_undoing};
use memcourt_core::ledger::Envelope;
use memcourt_core::{Authority, Decider};
use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;

use jiff::civil::Date;
use memcourt_core::Language;
use memcourt_core::ledger::Act;

use memcourt_core::view::{EvidenceView, ViewContext};
use memcourt_core::{Card, CardId, CardView, Cards, GroupId, Lookup, Read, State, Tier, schedule};
use memcourt_store::{ComparedPair, Snapshot};

use super::checkout::Unmerged;
use super::past::Past;
use crate::branches::Overlay;
use crate::git::renames::Renames;
use crate::{Result, Service};
use memcourt_search::{Embedder, Meaning};

/// How many versions back the reason for a card's state is looked for.
const VERSIONS_SEARCHED: usize = 50;

pub struct ReadView<'a> {
    pub(crate) service: &'a Service,
    pub(crate) snapshot: Snapshot<'a>,
    /// The question's vector.
    pub(crate) meaning: Option<Meaning<'a>>,
    pub(crate) chosen_embedder: OnceCell<(&'a Embedder, usize)>,
    /// What the cross-encoder has judged through this view, which is stored once the view is done with.
    pub(crate) compared: RefCell<Vec<ComparedPair>>,
    /// Empty on the main line.
    pub(crate) overlay: Overlay,
    /// The person's private and global cards, which are read as if they were among these.
    pub(crate) beside: Vec<ReadView<'a>>,
    /// Cards that stand for records which Git has brought and nobody has imported, each with what it waits for.
    pub(crate) pulled: Vec<(CardId, String)>,
    pub(super) unmerged: OnceCell<Unmerged>,
    pub(super) renames: OnceCell<Renames>,
    pub(crate) as_of: Option<Date>,
    pub(super) past: Past,
    today: Date,
    /// The superseded cards whose replacements have yet to begin, each with its last day.
    outgoing: OnceCell<Vec<(CardId, Date)>>,
    branch: OnceCell<Option<String>>,
    checked: RefCell<HashMap<CardId, Vec<EvidenceView>>>,
    pub(super) files: crate::evidence::Files,
}

impl<'a> ReadView<'a> {
    /// With `as_of`, every card is seen as it stood at the end of that day.
    pub(crate) fn new(service: &'a Service, as_of: Option<Date>) -> Result<Self> {
        Self::on(service, service.branch, as_of)
    }

    pub(crate) fn on(service: &'a Service, branch: Option<GroupId>, as_of: Option<Date>) -> Result<Self> {
        let (snapshot, overlay) = match branch {
            Some(branch) => service.scratch(branch)?,
            None => (service.store.read()?, Overlay::default()),
        };
        Self::over(service, snapshot, overlay, as_of, branch.is_none())
    }

    pub(crate) fn over(
        service: &'a Service,
        snapshot: Snapshot<'a>,
        overlay: Overlay,
        as_of: Option<Date>,
        is_main_line: bool,
    ) -> Result<Self> {
        let beside = service.ledgers().skip(1).filter(|_| is_main_line);
        Ok(Self {
            service,
            snapshot,
            meaning: None,
            compared: RefCell::default(),
            chosen_embedder: OnceCell::new(),
            overlay,
            beside: beside.map(|other| Self::new(other, as_of)).collect::<Result<_>>()?,
            pulled: Vec::new(),
            unmerged: OnceCell::new(),
            renames: OnceCell::new(),
            as_of,
            past: Past::default(),
            today: as_of.unwrap_or_else(|| service.today()),
            outgoing: OnceCell::new(),
            branch: OnceCell::new(),
            checked: RefCell::default(),
            files: Default::default(),
        })
    }

    /// The cards in brief, re-checked.
    pub fn briefs(&self, ids: &[CardId]) -> Result<Vec<CardView>> {
        ids.iter().map(|id| Ok(CardView::brief(&self.require(*id)?, self)?)).collect()
    }

    /// This view, and then those of the private and the global cards.
    pub(crate) fn ledgers(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(&self.beside)
    }

    /// The view whose ledger has the card, or the refused requests that bear its ID.
    pub(crate) fn holding(&self, id: CardId) -> Result<&Self> {
        for other in &self.beside {
            if !other.snapshot.history(id)?.is_empty() {
                return Ok(other);
            }
        }
        Ok(self)
    }

    fn outgoing(&self) -> Read<&[(CardId, Date)]> {
        if let Some(known) = self.outgoing.get() {
            return Ok(known);
        }
        let found = schedule::still_in_force(&self.snapshot, self.today)?;
        Ok(self.outgoing.get_or_init(|| found))
    }

    /// Corrects `ids`, which were found by their recorded states, for the cards that hold until their replacements begin
    /// or are merged.
    pub(crate) fn with_outgoing(
        &self,
        mut ids: Vec<CardId>,
        among: Option<&Lookup>,
        states: &[State],
    ) -> Read<Vec<CardId>> {
        for card in self.changed_by_checkout()? {
            let is_wanted = states.contains(&card.state)
                && among.is_none_or(|lookup| Lookup::all_for(card, self.language()).contains(lookup));
            match ids.iter().position(|id| *id == card.id) {
                Some(at) if !is_wanted => drop(ids.remove(at)),
                None if is_wanted => ids.insert(0, card.id),
                _ => {}
            }
        }
        let wants_current = states.contains(&State::Current);
        if wants_current == states.contains(&State::Superseded) {
            return Ok(ids);
        }
        for (id, _) in self.outgoing()? {
            let is_among = |card: Card| {
                among.is_none_or(|lookup| Lookup::all_for(&card, self.language()).contains(lookup))
            };
            if !wants_current {
                ids.retain(|other| other != id);
            } else if is_among(self.snapshot.require(*id)?) {
                ids.insert(0, *id);
            }
        }
        Ok(ids)
    }

    fn card_now(&self, id: CardId) -> Read<Option<Card>> {
        let Some(card) = self.snapshot.card(id)? else { return Ok(None) };
        if let Some(here) = self.unmerged()?.cards.get(&id) {
            return Ok(Some(here.clone()));
        }
        if card.state != State::Superseded {
            return Ok(Some(card));
        }
        Ok(Some(match self.outgoing()?.iter().find(|(outgoing, _)| *outgoing == id) {
            Some((_, last_day)) => schedule::in_force_until(card, *last_day),
            None => card,
        }))
    }

    fn find_here(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>> {
        if let Some(day) = self.as_of {
            return self.find_on(day, lookup, states, limit);
        }
        let mut found =
            self.with_outgoing(self.snapshot.find(lookup, states, limit)?, Some(lookup), states)?;
        found.truncate(limit);
        Ok(found)
    }
}

impl Cards for ReadView<'_> {
    fn card(&self, id: CardId) -> Read<Option<Card>> {
        let Some(mut card) = self.as_of.map_or_else(|| self.card_now(id), |day| self.card_on(id, day))?
        else {
            return self.beside.iter().find_map(|other| other.card(id).transpose()).transpose();
        };
        card.version.event = self.overlay.recorded_id(card.version.event);
        card.is_global = self.service.is_global();
        Ok(Some(card))
    }

    fn find(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>> {
        // These go first: they are a person's, and no agent's card may crowd them out.
        let mut found = Vec::new();
        for other in &self.beside {
            found.extend(other.find(lookup, states, limit)?);
        }
        found.extend(self.find_here(lookup, states, limit)?);
        found.truncate(limit);
        Ok(found)
    }

    fn resembling(&self, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>> {
        Ok(self.matches(text, &[tier], limit)?.iter().map(|found| found.card).collect())
    }

    fn language(&self) -> &dyn Language {
        self.snapshot.language()
    }
}

impl ViewContext for ReadView<'_> {
    fn today(&self) -> Date {
        self.today
    }

    fn evidence(&self, card: &Card) -> Vec<EvidenceView> {
        let check = |cited| match self.service.root() {
            Some(root) => self.check_evidence(root, cited, card.body.imported.is_some()),
            None => self.service.reported_drift.check(cited),
        };
        if card.body.evidence.is_empty() {
            return Vec::new();
        }
        self.checked
            .borrow_mut()
            .entry(card.id)
            .or_insert_with(|| card.body.evidence.iter().map(check).collect())
            .clone()
    }

    fn branch(&self) -> Option<&str> {
        self.branch.get_or_init(|| self.service.workspace()?.git_branch()).as_deref()
    }

    fn state_reason(&self, card: &Card) -> Read<Option<String>> {
        let (snapshot, mut version) = (&self.holding(card.id)?.snapshot, card.version.clone());
        for _ in 0..VERSIONS_SEARCHED {
            let Some(previous) = version.previous else { break };
            let earlier = snapshot.version(card.id, previous)?;
            if earlier.state != card.state {
                let event = snapshot.event(version.seq)?;
                // Being put back, by an import or its undoing, is no reason why a card holds.
                let is_put_back = card.state == State::Current && event.envelope.act != Act::Adopt;
                return Ok(snapshot
                    .note(&event)?
                    .reason
                    .filter(|reason| {
                        !is_put_back
                            && reason != IMPORTED_AGAIN
                            && (card.is_withdrawn() || !is_undoing(reason))
                    })
                    .map(crate::importing::lineage::as_given));
            }
            version = earlier.version;
        }
        Ok(None)
    }

    fn has_changed_sides(&self, card: &Card) -> Read<bool> {
        let (snapshot, mut later) = (&self.holding(card.id)?.snapshot, card.clone());
        for _ in 0..VERSIONS_SEARCHED {
            let Some(previous) = later.version.previous.filter(|_| card.body.motion.is_none()) else { break };
            let earlier = snapshot.version(card.id, previous)?;
            let (then, now) = (&earlier.body.rationale, &card.body.rationale);
            let is_turn = (earlier.state == State::Rejected) != (later.state == State::Rejected);
            if is_turn && then.is_some() && (now.is_none() || then == now) {
                // A record that was edited to say so gives its own reason.
                return Ok(snapshot.event(later.version.seq)?.envelope.act != Act::Import);
            }
            if then != now {
                break;
            }
            later = earlier;
        }
        Ok(false)
    }

    fn awaited(&self, card: &Card) -> Read<Option<String>> {
        let is_absent =
            card.state == State::Proposed && self.holding(card.id)?.unmerged()?.absent.contains(&card.id);
        let branch = card.resting_branch().filter(|_| is_absent);
        let pulled = self.pulled.iter().find(|(id, _)| *id == card.id).map(|(_, awaited)| awaited.clone());
        Ok(branch
            .map(|branch| {
                format!("it rests on files of the branch {branch}, and holds here once that is merged")
            })
            .or(pulled))
    }

    fn decider(&self, card: &Card) -> Read<Option<Decider>> {
        if self.service.client.shown.is_none()
            || card.authority != Authority::Primary
            || card.body.imported.is_some()
        {
            return Ok(None);
        }
        let (holder, mut deciding) = (self.holding(card.id)?, card.version.clone());
        // The last event that put it in force or confirmed it, or else the one that wrote it.
        let mut state = card.state;
        for _ in 0..VERSIONS_SEARCHED {
            let Some(previous) = deciding.previous else { break };
            let earlier = holder.snapshot.version(card.id, previous)?;
            if earlier.authority != card.authority || (state == State::Current && earlier.state.is_pending())
            {
                break;
            }
            (deciding, state) = (earlier.version, earlier.state);
        }
        let event = holder.snapshot.event(deciding.seq)?;
        let Envelope { actor, signer, .. } = &event.envelope;
        let is_reader = actor.is_person() && holder.service.signer().is_ok_and(|own| own.public() == *signer);
        Ok(Some(Decider { member: actor.member.clone(), is_reader, is_writer: deciding.previous.is_none() }))
    }

    fn is_private(&self, card: CardId) -> Read<bool> {
        Ok(self.holding(card)?.service.is_private)
    }
}

impl Service {
    /// The memory as it stands. Drop it before calling anything else on the memory.
    pub fn view(&self) -> Result<ReadView<'_>> {
        ReadView::new(self, None)
    }
}
