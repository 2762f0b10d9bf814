//! Questions, searches and listings.

use std::collections::BTreeMap;

use jiff::civil::Date;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::resolve::{DEFAULT_BUDGET, Packet, Query, resolve};
use memcourt_core::{CardId, CardView, Cards, Kind, Lookup, Nonce, State, Tier, limits, schedule};
use serde::Serialize;

use crate::{Error, ReadView, Result, Service};

/// A question, and how it is to be answered.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Question {
    pub text: String,
    /// Answer as the record stood at the end of this day.
    pub as_of: Option<Date>,
    /// About how many bytes of JSON the packet may take.
    pub budget: usize,
    /// Add what each stage kept and dropped.
    pub explain: bool,
}

impl Question {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), as_of: None, budget: DEFAULT_BUDGET, explain: false }
    }
}

/// Which cards to list. The shared come before the private.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Listing {
    pub states: Vec<State>,
    pub kind: Option<Kind>,
    pub topic: Option<String>,
    /// Start after this card.
    pub after: Option<CardId>,
    pub limit: usize,
    pub newest_first: bool,
    /// Cut a long text to the passage that matters.
    pub brief: bool,
}

impl Default for Listing {
    /// Every current card, whole, oldest first.
    fn default() -> Self {
        Self {
            states: vec![State::Current],
            kind: None,
            topic: None,
            after: None,
            limit: NO_LIMIT,
            newest_first: false,
            brief: false,
        }
    }
}

/// What a memory holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct MemoryStatus {
    /// In every state.
    pub cards: usize,
    pub states: BTreeMap<State, usize>,
    pub events: u64,
    pub ledger: Nonce,
    pub policy: String,
}

impl Service {
    pub fn ask(&self, question: &Question) -> Result<Packet> {
        let (view, not_embedded) = self.view_for(&question.text, question.as_of)?;
        let mut packet = resolve(
            &Query { question: &question.text, budget: question.budget, explain: question.explain },
            &view,
        )?;
        packet.coverage.not_embedded = not_embedded;
        packet.coverage.replica = self.replica()?;
        packet.coverage.complete &= not_embedded.is_none();
        Ok(packet)
    }

    /// Ranked matches in any state. Unlike [`Service::ask`], it decides nothing.
    pub fn search(&self, query: &str, limit: usize) -> Result<Vec<CardView>> {
        let (view, _) = self.view_for(query, None)?;
        let matches = view.matches(query, &Tier::ALL, limit)?;
        view.briefs(&matches.iter().map(|found| found.card).collect::<Vec<_>>())
    }

    fn view_for(&self, question: &str, as_of: Option<Date>) -> Result<(ReadView<'_>, Option<usize>)> {
        if question.trim().is_empty() {
            return Err(Error::invalid(
                "the question is empty; ask something, such as \"which database do we use?\"",
            ));
        }
        if question.len() > limits::QUESTION_BYTES {
            return Err(Error::invalid(format!(
                "the question is longer than {} bytes; shorten it",
                limits::QUESTION_BYTES
            )));
        }
        let (meaning, not_embedded) = self.meaning_of(question)?;
        let (private_meaning, private_not_embedded) =
            self.private().map(|private| private.meaning_of(question)).transpose()?.unwrap_or_default();
        let mut view = ReadView::new(self, as_of)?;
        view.meaning = meaning;
        if let Some(private) = &mut view.private {
            private.meaning = private_meaning;
        }
        Ok((view, not_embedded.into_iter().chain(private_not_embedded).reduce(|a, b| a + b)))
    }

    /// One card, by its ID, the start of its ID, or its key.
    pub fn show(&self, card: &str) -> Result<CardView> {
        let view = self.view()?;
        Ok(CardView::live(&view.require(view.identify(card)?)?, &view)?)
    }

    pub fn list(&self, listing: &Listing) -> Result<Vec<CardView>> {
        let view = self.view()?;
        let topic = listing.topic.as_deref().map(|topic| view.known_topic(topic)).transpose()?;
        let limit = if topic.is_some() && listing.kind.is_some() { NO_LIMIT } else { listing.limit };
        let among = topic.or(listing.kind.map(Lookup::Kind));
        let (mut ids, mut after) = (Vec::new(), listing.after);
        for ledger in view.ledgers() {
            // A page that starts after a private card has left the shared ones behind.
            if after.map_or(Ok(true), |after| ledger.snapshot.card(after).map(|card| card.is_some()))?
                || ledger.private.is_none()
            {
                let (among, states) = (among.as_ref(), &listing.states);
                let also: Vec<CardId> = ledger.with_outgoing(Vec::new(), among, states)?;
                let found = ledger.snapshot.listed(
                    among,
                    states,
                    &also,
                    after.take(),
                    limit,
                    listing.newest_first,
                )?;
                ids.extend(found);
            }
        }
        let mut listed = Vec::new();
        for id in ids {
            let card = view.require(id)?;
            if listed.len() == listing.limit {
                break;
            }
            if listing.kind.is_none_or(|kind| kind == card.kind) && listing.states.contains(&card.state) {
                listed.push(if listing.brief {
                    CardView::brief(&card, &view)?
                } else {
                    CardView::live(&card, &view)?
                });
            }
        }
        Ok(listed)
    }

    pub fn tally(&self) -> Result<MemoryStatus> {
        let snapshot = self.store.read()?;
        let (mut states, head) = (snapshot.counts()?, snapshot.head());
        for _ in schedule::still_in_force(&snapshot, self.today())? {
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
