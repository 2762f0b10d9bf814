//! Shows where a card's words are, and erases them.

use std::collections::{BTreeMap, BTreeSet};

use crate::writing::submit::proposal;
use memcourt_core::court::{topic_heirs, with_requests};
use memcourt_core::history::EventView;
use memcourt_core::{Action, Actor, CardId, CardView, Cards, EventId, LinkType, Message, Nonce, State, text};
use memcourt_store::{Erasure, Snapshot};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::reading::history;
use crate::{CardRequest, Operation, ReadView, Result, Ruling, Seen, Service, Work};

/// How far back the cards that it replaced are offered.
const MOST_REPLACED: usize = 20;

/// What forgetting a card would erase, and what else holds its words.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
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
    /// The action that forgets a card or a refused request, with the cards and the events' reasons that `also` names.
    fn forgetting(&self, name: &str, also: &[String]) -> Result<Action> {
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

    fn holding(&self, id: CardId) -> Result<&Self> {
        Ok(self.view()?.holding(id)?.service)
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

/// What forgetting a card would erase, and what else holds its words
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct FindTraces {
    /// A card's or an event's ID
    pub card: String,
}

impl Operation for FindTraces {
    type Response = Traces;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<Traces> {
        let id = service.view()?.identify_subject(&self.card)?;
        let copies =
            service.holding(id)?.copies_of(id)?.iter().map(|path| path.display().to_string()).collect();
        let view = service.view()?;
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
}

/// Erase a card's words for good
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Forget {
    /// A card's or an event's ID
    pub card: String,
    /// Kept in the card's history, without what it quotes from the card
    pub why: Option<String>,
    /// Other cards to erase with it, and events whose reasons to erase. Its `traces` offer them.
    #[serde(default)]
    pub also: Vec<String>,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    pub saw: Seen,
}

impl CardRequest for Forget {
    /// What a person wrote of it in their other ledgers goes too.
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        let mut proposal = proposal(id, service.forgetting(&self.card, &self.also)?, self.why, self.saw);
        let mut elsewhere = Vec::new();
        if let Action::Forget { card, others, .. } = &mut proposal.action
            && service.ledgers().count() > 1
        {
            let view = service.view()?;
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
        let mut ruling = service.submit(actor, proposal)?;
        for id in elsewhere
            .into_iter()
            .filter(|_| ruling.record.changes.iter().any(|change| change.after.state == State::Forgotten))
            .collect::<Vec<_>>()
        {
            ruling.notices.push(Message::new(
                match service.submit(actor, service.propose(Action::forget(id), None)?) {
                    Ok(_) => format!("{id}, in your other ledger, was forgotten too."),
                    Err(error) => format!("{id}, in your other ledger, is not forgotten yet: {error}."),
                },
            ));
        }
        Ok(ruling)
    }
}
