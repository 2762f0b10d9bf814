//! The list of cards, searched, filtered and paged.

use askama::Template;
use memcourt_core::{CardView, Cards as _, Kind, Lookup, State, text};
use memcourt_service::{Listing, MemoryStatus, Result, Service};

use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::problem::Reply;

const PAGE: usize = 30;
/// A search's filters and pages draw on this many of its best matches.
const MATCHES: usize = 300;

#[derive(Template)]
#[template(path = "cards.html")]
struct Cards {
    frame: Frame,
    tally: MemoryStatus,
    cards: Vec<CardView>,
    next: Option<String>,
}

pub async fn page(frame: Frame) -> Reply {
    let (query, mut listing) = (&frame.query, Listing::default());
    listing.states = match chosen_state(&frame) {
        "all" => State::ALL.to_vec(),
        _ => vec![query.parsed("state")?.unwrap_or_default()],
    };
    (listing.kind, listing.topic, listing.after) =
        (query.parsed("kind")?, query.text("topic"), query.parsed("after")?);
    (listing.limit, listing.brief, listing.newest_first) = (PAGE + 1, true, true);
    let words = query.text("q");
    let (tally, mut cards) =
        frame.caller.read(move |service| Ok((service.tally()?, find(service, words, &listing)?))).await?;
    let next = (cards.len() > PAGE).then(|| frame.with(&[("after", cards[PAGE - 1].id.as_str())]));
    cards.truncate(PAGE);
    render(&Cards { frame, tally, cards, next })
}

/// A search looks in every state unless told otherwise.
fn chosen_state(frame: &Frame) -> &str {
    match frame.query.get("state") {
        "" if frame.query.has("q") => "all",
        "" => State::Current.as_str(),
        state => state,
    }
}

fn find(service: &Service, words: Option<String>, listing: &Listing) -> Result<Vec<CardView>> {
    let Some(words) = words else {
        // An unknown topic is an empty list here, and not an error that looks through all topics for a near one.
        return match listing.topic.as_deref().map(Lookup::topic) {
            Some(topic) if service.view()?.find(&topic, State::ALL, 1)?.is_empty() => Ok(Vec::new()),
            _ => service.list(listing),
        };
    };
    let (mut found, topic) = (service.search(&words, MATCHES)?, listing.topic.as_deref().map(text::fold));
    let shown = found.iter().position(|card| Some(card.id) == listing.after).map_or(0, |last| last + 1);
    found.drain(..shown);
    found.retain(|card| {
        listing.states.contains(&card.state)
            && listing.kind.is_none_or(|kind| kind == card.kind)
            && (topic.is_none() || card.topic.as_deref().map(text::fold) == topic)
    });
    Ok(found)
}

impl Cards {
    /// Each state's name, count and address, and whether it is the one shown.
    fn tabs(&self) -> Vec<(String, usize, String, bool)> {
        let states = self.tally.states.iter().map(|(state, count)| (state.as_str(), *count));
        let tabs = [("all", self.tally.cards)].into_iter().chain(states).map(|(state, count)| {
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
