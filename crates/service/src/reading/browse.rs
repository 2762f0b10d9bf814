//! Cards for a person to page through: filtered first, and then searched.

use std::collections::HashSet;
use std::ops::{ControlFlow, Range};

use memcourt_core::{Actor, CardId, CardView, Cards, FastSet, Kind, State, text};
use memcourt_search::{Index, browse};
use memcourt_store::Filter;

use crate::{Operation, ReadView, Result, Service, Work};

/// Newest first, or with `words`, best match first.
#[derive(Debug, Clone, Default)]
pub struct FindCards {
    /// Words or the starts of words, a part of a topic, an ID, a key or a record's number.
    pub words: Option<String>,
    pub states: Vec<State>,
    pub kind: Option<Kind>,
    /// Any part of the topic.
    pub topic: Option<String>,
    /// Leave out what only agents vouch for, and requests about other cards.
    pub only_confirmed: bool,
    /// Which of the matches to give.
    pub places: Range<usize>,
}

#[derive(Debug, Clone)]
pub struct FoundCards {
    pub cards: Vec<CardView>,
    pub has_more: bool,
}

impl Operation for FindCards {
    type Response = FoundCards;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<FoundCards> {
        let mut view = service.view()?;
        let (wanted, mut found) = (self.places.end.saturating_add(1), Vec::new());
        if let Some(words) = &self.words {
            super::ask::check_question(words)?;
            view.embed_question(words)?;
            found = view.named(words, wanted)?;
            let named = view.briefs(&found)?;
            found.retain(|id| named.iter().any(|card| card.id == *id && self.passes(card)));
        }
        // A person's own few cards would otherwise come after all of the project's.
        for ledger in view.beside.iter().chain([&view]) {
            let filter = Filter {
                kinds: Vec::from_iter(self.kind),
                topic: self.topic.as_deref().map(text::fold),
                only_confirmed: self.only_confirmed,
                ..ledger.filter_by(&self.states)?
            };
            found.extend(match &self.words {
                Some(words) => ledger.matching(words, &filter, wanted.saturating_add(found.len()))?,
                None => ledger.snapshot.passing(&filter, wanted)?,
            });
        }
        let mut seen = HashSet::new();
        found.retain(|id| seen.insert(*id));
        let page = Vec::from_iter(found.iter().copied().take(self.places.end).skip(self.places.start));
        let mut cards = view.briefs(&page)?;
        // One whose replacement has yet to begin is stored as superseded, and read as current.
        cards.retain(|card| self.states.contains(&card.state));
        Ok(FoundCards { cards, has_more: found.len() > self.places.end })
    }
}

impl FindCards {
    fn passes(&self, card: &CardView) -> bool {
        let topic = text::fold(card.topic.as_deref().unwrap_or_default());
        self.states.contains(&card.state)
            && self.kind.is_none_or(|kind| kind == card.kind)
            && self.topic.as_deref().is_none_or(|part| topic.contains(&text::fold(part)))
    }
}

impl ReadView<'_> {
    /// Passes the cards of this ledger that are read as being in `states`.
    pub(super) fn filter_by(&self, states: &[State]) -> Result<Filter> {
        Ok(Filter {
            states: states.to_vec(),
            also: self.with_outgoing(Vec::new(), None, states)?,
            ..Filter::default()
        })
    }

    fn matching(&self, words: &str, filter: &Filter, limit: usize) -> Result<Vec<CardId>> {
        let (folded, mut passing, mut by_topic) = (text::fold(words), FastSet::default(), Vec::new());
        self.snapshot.each_passing(filter, |card| {
            passing.insert(card.doc);
            by_topic.extend((!folded.is_empty() && card.topic.contains(&folded)).then_some(card.doc));
            Ok(ControlFlow::Continue(()))
        })?;
        let by_words = browse(&self.snapshot, self.meaning.as_ref(), words, &|doc| passing.contains(&doc))?;
        let mut found = Vec::new();
        for doc in by_words.into_iter().chain(by_topic).filter(|doc| passing.remove(doc)).take(limit) {
            found.extend(self.snapshot.placement(doc)?.map(|place| place.id));
        }
        Ok(found)
    }

    /// The cards, with nothing re-checked. An ID that names no card is left out.
    pub fn stored(&self, ids: impl IntoIterator<Item = CardId>) -> Result<Vec<CardView>> {
        let cards = ids.into_iter().filter_map(|id| self.card(id).transpose());
        cards.map(|card| Ok(CardView::stored(&card?))).collect()
    }
}
