//! The list of cards, searched, filtered and paged.

use askama::Template;
use memcourt_core::{CardView, Cards as _, Kind, Lookup, State, text};
use memcourt_service::{CardList, ListCards, MemoryStatus, Search, ShowStatus};

use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::caller::Caller;
use crate::problem::Reply;

const PAGE: usize = 30;
/// A search's filters and pages draw on this many of its best matches.
const MATCHES: usize = 300;

#[derive(Template)]
#[template(path = "cards.html")]
struct CardsPage {
    frame: Frame,
    counts: MemoryStatus,
    cards: Vec<CardView>,
    next: Option<String>,
}

pub async fn page(frame: Frame) -> Reply {
    let query = &frame.query;
    let state = match chosen_state(&frame) {
        "all" => State::ALL.to_vec(),
        _ => vec![query.parsed("state")?.unwrap_or_default()],
    };
    let (kind, topic, cursor) = (query.parsed("kind")?, query.text("topic"), query.text("after"));
    let list = ListCards {
        since: None,
        about: None,
        state,
        kind,
        topic,
        cursor,
        limit: Some(PAGE),
        newest_first: true,
        brief: true,
        ..ListCards::default()
    };
    let CardList { cards, next } = find(&frame.caller, query.text("q"), list).await?;
    let (counts, next) =
        (frame.caller.call(ShowStatus {}).await?, next.map(|next| frame.with(&[("after", &next)])));
    render(&CardsPage { frame, counts, cards, next })
}

/// A search looks in every state unless told otherwise.
fn chosen_state(frame: &Frame) -> &str {
    match frame.query.get("state") {
        "" if frame.query.has("q") => "all",
        "" => State::Current.as_str(),
        state => state,
    }
}

async fn find(caller: &Caller, words: Option<String>, list: ListCards) -> Reply<CardList> {
    let Some(query) = words else {
        // An unknown topic is an empty list here, and not an error that looks through all topics for a near one.
        if let Some(topic) = list.topic.as_deref().map(Lookup::topic)
            && caller.read(move |service| Ok(service.view()?.find(&topic, State::ALL, 1)?)).await?.is_empty()
        {
            return Ok(CardList { cards: Vec::new(), next: None });
        }
        return caller.call(list).await;
    };
    let mut cards = caller.call(Search { query, limit: Some(MATCHES) }).await?.cards;
    let shown = cards
        .iter()
        .position(|card| Some(card.id.as_str()) == list.cursor.as_deref())
        .map_or(0, |last| last + 1);
    let topic = list.topic.as_deref().map(text::fold);
    cards.drain(..shown);
    cards.retain(|card| {
        list.state.contains(&card.state)
            && list.kind.is_none_or(|kind| kind == card.kind)
            && (topic.is_none() || card.topic.as_deref().map(text::fold) == topic)
    });
    let next = (cards.len() > PAGE).then(|| cards[PAGE - 1].id.to_string());
    cards.truncate(PAGE);
    Ok(CardList { cards, next })
}

impl CardsPage {
    /// Each state's name, count and address, and whether it is the one shown.
    fn tabs(&self) -> Vec<(String, usize, String, bool)> {
        let states = self.counts.states.iter().map(|(state, count)| (state.as_str(), *count));
        let tabs = [("all", self.counts.cards)].into_iter().chain(states).map(|(state, count)| {
            let address = self.frame.with(&[("state", state), ("after", "")]);
            (words::sentence(state), count, address, chosen_state(&self.frame) == state)
        });
        tabs.collect()
    }

    fn is_narrowed(&self) -> bool {
        ["q", "kind", "topic"].iter().any(|name| self.frame.query.has(name))
    }

    fn first_page(&self) -> Option<String> {
        self.frame.query.has("after").then(|| self.frame.with(&[("after", "")]))
    }
}
