//! Cards by name or by their properties, and their counts.

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Actor, CardId, CardView, Cards, Kind, Lookup, Nonce, State, schedule};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use std::collections::BTreeMap;

use super::paging;
use crate::{Error, Operation, Result, Service, Work};

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct CardList {
    pub cards: Vec<CardView>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

/// One card, with its evidence re-checked
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowCard {
    /// An ID, the start of one, or a key
    pub card: String,
}

impl Operation for ShowCard {
    type Response = CardView;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<CardView> {
        let view = service.view()?;
        Ok(CardView::live(&view.require(view.identify(&self.card)?)?, &view)?)
    }
}

/// List cards
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct ListCards {
    /// Default current
    pub state: Vec<State>,
    /// Cards in every state
    pub all: bool,
    pub kind: Option<Kind>,
    pub topic: Option<String>,
    /// Cards decided or changed since this day, YYYY-MM-DD, in every state
    pub since: Option<String>,
    /// Cards on this subject
    pub about: Option<String>,
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
    pub newest_first: bool,
    /// Cut a long text to the passage that matters
    pub brief: bool,
}

impl Operation for ListCards {
    type Response = CardList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<CardList> {
        let states = match (self.all, self.state.as_slice()) {
            (true, []) => State::ALL.to_vec(),
            (true, _) => return Err(Error::invalid("give either `all` or `state`")),
            // That a card has ended is a change too.
            (false, []) if self.since.is_some() => {
                State::ALL.iter().copied().filter(|state| *state != State::Forgotten).collect()
            }
            (false, []) => vec![State::Current],
            (false, states) => states.to_vec(),
        };
        // One more than the limit shows whether there is a next page.
        let wanted = self.limit.map_or(NO_LIMIT, |limit| limit.saturating_add(1));
        let view = match &self.about {
            Some(subject) => service.view_for(subject, None)?.0,
            None => service.view_with_pulled()?,
        };
        let since = self.since.as_deref().map(|since| view.first_day(since)).transpose()?;
        let on_subject = self.about.as_deref().map(|subject| view.about(subject)).transpose()?;
        let topic = self.topic.as_deref().map(|topic| view.known_topic(topic)).transpose()?;
        let is_filtered = (topic.is_some() && self.kind.is_some()) || since.is_some() || on_subject.is_some();
        let limit = if is_filtered { NO_LIMIT } else { wanted };
        let among = topic.or(self.kind.map(Lookup::Kind));
        let (mut ids, mut after) = (Vec::new(), paging::cursor(self.cursor.as_deref())?);
        for ledger in view.ledgers() {
            // A page that starts after a private card has left the shared ones behind.
            if after.map_or(Ok(true), |after| ledger.snapshot.card(after).map(|card| card.is_some()))?
                || view.ledgers().last().is_some_and(|last| std::ptr::eq(last, ledger))
            {
                let (among, states) = (among.as_ref(), &states);
                let also: Vec<CardId> = ledger.with_outgoing(Vec::new(), among, states)?;
                let found =
                    ledger.snapshot.listed(among, states, &also, after.take(), limit, self.newest_first)?;
                ids.extend(found);
            }
        }
        let mut listed = Vec::new();
        for id in ids.into_iter().filter(|id| on_subject.as_ref().is_none_or(|cards| cards.contains(id))) {
            let card = view.require(id)?;
            if listed.len() == wanted {
                break;
            }
            let is_recent = since.is_none_or(|day| view.has_changed_since(&card, day));
            if self.kind.is_none_or(|kind| kind == card.kind) && states.contains(&card.state) && is_recent {
                listed.push(if self.brief {
                    CardView::brief(&card, &view)?
                } else {
                    CardView::live(&card, &view)?
                });
            }
        }
        let is_more = self.limit.is_some() && listed.len() == wanted;
        listed.truncate(self.limit.unwrap_or(NO_LIMIT));
        Ok(CardList {
            next: listed.last().filter(|_| is_more).map(|last| last.id.to_string()),
            cards: listed,
        })
    }
}

/// What the memory holds
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowStatus {}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct MemoryStatus {
    /// In every state.
    pub cards: usize,
    pub states: BTreeMap<State, usize>,
    pub events: u64,
    pub ledger: Nonce,
    pub policy: String,
}

impl Operation for ShowStatus {
    type Response = MemoryStatus;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<MemoryStatus> {
        let snapshot = service.store.read()?;
        let (mut states, head) = (snapshot.counts()?, snapshot.head());
        for _ in schedule::still_in_force(&snapshot, service.today())? {
            states.entry(State::Superseded).and_modify(|count| *count -= 1);
            *states.entry(State::Current).or_default() += 1;
        }
        states.retain(|_, count| *count > 0);
        let policy = snapshot.policy()?.version().to_owned();
        Ok(MemoryStatus {
            cards: states.values().sum(),
            states,
            events: head.seq,
            ledger: head.ledger,
            policy,
        })
    }
}
