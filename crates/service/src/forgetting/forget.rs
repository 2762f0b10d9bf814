//! Shows where a card's words are, and erases them.

use std::collections::{BTreeMap, BTreeSet};

use memcourt_core::court::{topic_heirs, with_requests};
use memcourt_core::history::EventView;
use memcourt_core::ledger::Entry;
use memcourt_core::{Action, Actor, CardId, CardView, Cards, EventId, LinkType, State, text};
use memcourt_store::{Erasure, Snapshot};
use serde::Serialize;

use crate::reading::history;
use crate::writing::submit::WriteTransaction;
use crate::{Error, ReadView, Result, Ruling, Service};

/// How far back the cards that it replaced are offered.
const MOST_REPLACED: usize = 20;

/// What forgetting a card would erase, and what else holds its words.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Traces {
    pub id: CardId,
    /// `None` for a request that was refused.
    pub card: Option<CardView>,
    /// Refused requests that hold its words, and reasons that quote them. Their words go with it.
    pub going: Vec<EventView>,
    /// Cards that took their topic from it, and lose that.
    pub losing_topic: Vec<CardView>,
    /// The exports, backups and notes that it is erased from.
    pub copies: Vec<String>,
    /// The cards that it replaced, and others with some of its words, each with its `reason`. They stay unless named.
    pub cards: Vec<CardView>,
    /// Events whose reasons share a word with it. They stay unless named.
    pub reasons: Vec<EventView>,
}

impl Service {
    /// Changes nothing. It reads the whole ledger.
    pub fn traces(&self, name: &str) -> Result<Traces> {
        let id = self.view()?.identify_subject(name)?;
        let copies = self.holding(id)?.copies_of(id)?.iter().map(|path| path.display().to_string()).collect();
        let view = self.view()?;
        let own = view.holding(id)?;
        let going = with_requests(&own.snapshot, [id])?;
        let Erasure { traces: found, mut vocabulary, .. } = own.snapshot.erasure_of(&going)?;
        let heirs = topic_heirs(&own.snapshot, &going)?;
        let losing: Vec<CardId> =
            heirs.iter().filter(|(_, body)| body.topic.is_none()).map(|(heir, _)| heir.id).collect();
        let mut traces = Traces {
            id,
            card: view.card(id)?.map(|card| CardView::brief(&card, &view)).transpose()?,
            going: events(&own.snapshot, found.refused.iter().chain(&found.quoting))?,
            losing_topic: view.briefs(&losing)?,
            copies,
            cards: Vec::new(),
            reasons: events(&own.snapshot, found.mentioning.iter())?,
        };
        traces.offer(&view, &view.replaced_by(id)?, &found.shared)?;
        traces.offer(&view, &found.cards, &found.shared)?;
        for other in view.ledgers().filter(|other| !std::ptr::eq(*other, own)) {
            let found = other.snapshot.traces_of(&mut vocabulary, &BTreeSet::new())?;
            traces
                .going
                .extend(events(&other.snapshot, refused_alone(&other.snapshot, &found.refused)?.iter())?);
            traces.offer(&view, &found.cards, &found.shared)?;
        }
        Ok(traces)
    }

    /// The action that forgets a card or a refused request, with the cards and the events' reasons that `also` names.
    pub fn forgetting(&self, name: &str, also: &[String]) -> Result<Action> {
        let view = self.view()?;
        let (card, mut others, mut reasons) = (view.identify_subject(name)?, Vec::new(), Vec::new());
        for name in also {
            match name.trim().parse::<EventId>() {
                Ok(event) if view.holding(card)?.snapshot.event_named(event)?.is_some() => {
                    reasons.push(event)
                }
                _ => others.push(view.identify(name)?),
            }
        }
        Ok(Action::Forget { card, others, reasons })
    }

    /// Submits [`Service::forgetting`]. What a person wrote of it in their other ledger, shared or private, goes too.
    pub fn forget(
        &self,
        actor: &Actor,
        name: &str,
        also: &[String],
        why: Option<&str>,
        saw: &[CardView],
    ) -> Result<Ruling> {
        let mut proposal = self.propose(self.forgetting(name, also)?, why)?;
        proposal.saw = saw.iter().map(|card| (card.id, card.event)).collect();
        let mut elsewhere = Vec::new();
        if let Action::Forget { card, others, .. } = &mut proposal.action
            && self.private().is_some()
        {
            let view = self.view()?;
            let own = view.holding(*card)?;
            for id in std::mem::take(others) {
                if std::ptr::eq(view.holding(id)?, own) { &mut *others } else { &mut elsewhere }.push(id);
            }
            let mut vocabulary = own
                .snapshot
                .erasure_of(&with_requests(&own.snapshot, others.iter().copied().chain([*card]))?)?
                .vocabulary;
            for other in view.ledgers().filter(|other| !std::ptr::eq(*other, own)) {
                let found = other.snapshot.traces_of(&mut vocabulary, &BTreeSet::new())?;
                for seq in refused_alone(&other.snapshot, &found.refused)? {
                    elsewhere.extend(other.snapshot.event(seq)?.envelope.subject());
                }
            }
            proposal.saw.retain(|id, _| !elsewhere.contains(id));
        }
        let mut ruling = self.submit(actor, proposal)?;
        for id in elsewhere
            .into_iter()
            .filter(|_| ruling.record.changes.iter().any(|change| change.after.state == State::Forgotten))
            .collect::<Vec<_>>()
        {
            ruling.notices.push(match self.submit(actor, self.propose(Action::forget(id), None)?) {
                Ok(_) => format!("{id}, in your other ledger, was forgotten too."),
                Err(error) => format!("{id}, in your other ledger, is not forgotten yet: {error}."),
            });
        }
        Ok(ruling)
    }

    fn holding(&self, id: CardId) -> Result<&Self> {
        let is_private = self.view()?.holding(id)?.service.is_private;
        Ok(self.private().filter(|_| is_private).unwrap_or(self))
    }
}

impl Traces {
    fn offer(
        &mut self,
        view: &ReadView,
        cards: &[CardId],
        shared: &BTreeMap<CardId, Vec<String>>,
    ) -> Result<()> {
        for mut card in view.briefs(cards)? {
            // A request to change it goes with it anyway.
            let is_going = card.motion.is_some() && card.links_to(LinkType::ConflictsWith, self.id);
            if card.state != State::Forgotten
                && !is_going
                && self.cards.iter().all(|known| known.id != card.id)
            {
                card.reason = Some(match shared.get(&card.id).map(Vec::as_slice) {
                    None => "an earlier answer, which that card replaced".to_owned(),
                    Some([]) => "holds much of the same text".to_owned(),
                    Some(words @ [first, ..]) => {
                        let is_in_view = text::fold(&card.headline()).contains(&text::fold(first));
                        let place =
                            if is_in_view { "" } else { " in its reason, its details or an earlier version" };
                        format!("holds “{}”{place}", words.join("”, “"))
                    }
                });
                self.cards.push(card);
            }
        }
        Ok(())
    }
}

impl ReadView<'_> {
    fn replaced_by(&self, id: CardId) -> Result<Vec<CardId>> {
        let (mut chain, mut next) = (vec![id], 0);
        while let Some(id) = chain.get(next).filter(|_| chain.len() <= MOST_REPLACED) {
            for older in self.card(*id)?.iter().flat_map(|card| card.linked(LinkType::Supersedes)) {
                chain.extend((!chain.contains(&older)).then_some(older));
            }
            next += 1;
        }
        Ok(chain.into_iter().skip(1).take(MOST_REPLACED).collect())
    }
}

impl WriteTransaction<'_> {
    /// Gives a granted `forget` the blobs that it erases, with the notes of `reasons`, and its fingerprints.
    pub fn plan_erasure(&mut self, entry: &mut Entry, reasons: &[EventId]) -> Result<Erasure> {
        let snapshot = self.writer.snapshot();
        let is_forgotten = |card: &&mut memcourt_core::Card| card.state == State::Forgotten;
        let ids = entry.cards.iter_mut().filter(is_forgotten).map(|card| card.id).collect();
        let mut erasure = snapshot.erasure_of(&ids)?;
        for card in entry.cards.iter_mut().filter(is_forgotten) {
            let versions = erasure.versions.remove(&card.id).unwrap_or_default();
            card.fingerprints = snapshot.fingerprints(&versions, self.service.signer()?)?;
        }
        for id in reasons {
            let event = snapshot
                .event_named(*id)?
                .ok_or_else(|| Error::invalid(format!("there is no event {id}")))?;
            erasure.blobs.extend(snapshot.note_of(&event));
        }
        entry.erases = erasure.blobs.iter().copied().collect();
        Ok(erasure)
    }
}

fn events<'a>(snapshot: &Snapshot, seqs: impl Iterator<Item = &'a u64>) -> Result<Vec<EventView>> {
    seqs.map(|seq| history::event_view(snapshot, &*snapshot.event(*seq)?)).collect()
}

/// Those of the refused requests that are about no card, and so can be forgotten on their own.
fn refused_alone(snapshot: &Snapshot, refused: &[u64]) -> Result<Vec<u64>> {
    let mut alone = Vec::new();
    for seq in refused {
        let subject = snapshot.event(*seq)?.envelope.subject();
        alone.extend(subject.map(|id| snapshot.card(id)).transpose()?.flatten().is_none().then_some(*seq));
    }
    Ok(alone)
}
