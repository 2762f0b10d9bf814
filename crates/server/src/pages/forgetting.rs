//! What forgetting a card would erase, and the offer to erase what else holds its words.

use askama::Template;
use axum::extract::Path;
use memcourt_core::history::EventView;
use memcourt_service::{FindTraces, Traces};

use super::for_templates::*;
use super::form::FormValues;
use super::frame::{Frame, render};
use crate::caller::AsAdmin;
use crate::problem::{Problem, Reply};

/// Starts the name of each checkbox, before the ID of a card or an event.
const ALSO: &str = "also:";

#[derive(Template)]
#[template(path = "forget.html")]
struct ForgetPage {
    frame: Frame,
    traces: Traces,
}

pub async fn page(_: AsAdmin, frame: Frame, Path(name): Path<String>) -> Reply {
    if frame.is_on_a_branch() {
        return Err(Problem::invalid("forgetting is never hypothetical; do it without a branch"));
    }
    let traces = frame.caller.call(FindTraces { card: name }).await?;
    render(&ForgetPage { frame, traces })
}

/// The IDs that are to be erased too.
pub fn ticked(form: &FormValues) -> Vec<String> {
    form.iter().filter_map(|(name, _)| Some(name.strip_prefix(ALSO)?.to_owned())).collect()
}

impl ForgetPage {
    fn saw(&self) -> String {
        self.traces.card.iter().chain(&self.traces.cards).map(Shown::seen).collect::<Vec<_>>().join(" ")
    }

    /// A refused request has no page of its own.
    fn back(&self) -> String {
        self.traces.card.as_ref().map_or_else(|| "/ledger".into(), |card| format!("/cards/{}", card.id))
    }

    /// What the event asked for and why, on one line.
    fn said(&self, event: &EventView) -> String {
        let asked =
            words::listed(&event.requested).into_iter().map(|pair| format!("{}: {}", pair.name, pair.value));
        let why = event.reason.iter().map(|why| format!("{}: {why}", t("Why")));
        words::clipped(why.chain(asked).collect::<Vec<_>>().join(" · "), 400)
    }
}
