//! The list of cards, filtered, searched and paged.

use askama::Template;
use memcourt_core::{Kind, State};
use memcourt_service::{FindCards, FoundCards, MemoryStatus, Scope, ShowStatus};

use super::for_templates::*;
use super::frame::{Frame, render};
use crate::problem::Reply;

const PAGE: usize = 30;

#[derive(Template)]
#[template(path = "cards.html")]
struct CardsPage {
    frame: Frame,
    counts: MemoryStatus,
    found: FoundCards,
}

pub async fn page(frame: Frame) -> Reply {
    let query = &frame.query;
    let states = match chosen_state(&frame) {
        "all" => State::ALL.to_vec(),
        _ => vec![query.parsed("state")?.unwrap_or_default()],
    };
    let caller = frame.caller.on(match query.get("whose") {
        "private" if !frame.is_on_a_branch() => Scope::Private,
        "global" if !frame.is_on_a_branch() => Scope::Global,
        _ => frame.caller.scope.clone(),
    });
    let (words, kind, topic) = (query.text("q"), query.parsed("kind")?, query.text("topic"));
    let found = caller
        .call(FindCards { words, states, kind, topic, only_confirmed: false, places: frame.places(PAGE)? })
        .await?;
    let counts = caller.call(ShowStatus {}).await?;
    render(&CardsPage { frame, counts, found })
}

/// A search looks in every state unless told otherwise.
fn chosen_state(frame: &Frame) -> &str {
    match frame.query.get("state") {
        "" if frame.query.has("q") => "all",
        "" => State::Current.as_str(),
        state => state,
    }
}

impl CardsPage {
    /// Each state's name, count and address, and whether it is the one shown.
    fn tabs(&self) -> Vec<(&'static str, usize, String, bool)> {
        let states = self.counts.states.iter().map(|(state, count)| (state.as_str(), state.label(), *count));
        let tabs =
            [("all", t("All"), self.counts.cards)].into_iter().chain(states).map(|(state, label, count)| {
                (
                    label,
                    count,
                    self.frame.with(&[("state", state), ("page", "")]),
                    chosen_state(&self.frame) == state,
                )
            });
        tabs.collect()
    }

    fn is_narrowed(&self) -> bool {
        ["q", "kind", "topic"].iter().any(|name| self.frame.query.has(name))
    }
}
