//! Choosing a hearing, and following one turn by turn.

use askama::Template;
use axum::extract::Path;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::CardView;
use memcourt_hearing::{Case, Event, Hearing, Mode, Move, Record, Status};
use memcourt_service::{Result, ShowCard, ShowReview};

use super::diff::{self, DiffRow};
use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::review::ReviewItem;
use crate::caller::AsAgent;
use crate::hearings::{self, Opening};
use crate::problem::{Reply, blocking};

const ITEMS_OFFERED: usize = 6;

#[derive(Template)]
#[template(path = "hearings.html")]
struct Choose {
    frame: Frame,
    cases: Vec<Case>,
    /// The card that was asked for, or else the first of those that wait in review.
    cards: Vec<CardView>,
    /// The reader's own, each with its ID.
    held: Vec<(String, Hearing)>,
}

#[derive(Template)]
#[template(path = "hearing.html")]
struct Follow {
    frame: Frame,
    id: String,
    hearing: Hearing,
}

pub async fn choose(frame: Frame) -> Reply {
    let cards = match frame.query.text("card") {
        _ if frame.app.model.is_none() => Vec::new(),
        Some(card) => vec![frame.caller.call(ShowCard { card }).await?],
        None => {
            let first =
                frame.unless_slow(ShowReview { limit: Some(ITEMS_OFFERED), ..ShowReview::default() }).await?;
            ReviewItem::all_in(first.unwrap_or_default()).filter_map(|item| item.first().cloned()).collect()
        }
    };
    let (state, owner) = (frame.caller.state.clone(), frame.caller.id.clone());
    let held = blocking(move || state.hearings_of(&owner)).await?;
    let cases = Case::bundled_names().into_iter().map(Case::bundled).collect::<Result<_>>()?;
    render(&Choose { frame, cases, cards, held })
}

pub async fn open(_: AsAgent, frame: Frame, Posted { values, key }: Posted) -> Reply {
    let opening = Opening {
        case: values.text("case"),
        card: values.text("card"),
        topic: None,
        replay: values.has("replay"),
    };
    let (id, _) = opening.open(&frame.app, &frame.caller, key).await?;
    Ok(Redirect::to(&format!("/hearings/{id}")).into_response())
}

pub async fn follow(frame: Frame, Path(id): Path<String>) -> Reply {
    render(&Follow { hearing: hearings::find(&frame.caller, &id).await?, frame, id })
}

pub async fn advance(frame: Frame, Path(id): Path<String>, form: Posted) -> Reply {
    let hearing = match form.values.has("run") {
        true => hearings::run(&frame.app, &frame.caller, &id).await?,
        false => hearings::step(&frame.app, &frame.caller, &id, None).await?,
    };
    let turns = hearing.events.len();
    // The turn makes it a new address, which a browser loads where it would otherwise only scroll.
    Ok(Redirect::to(&format!("/hearings/{id}?turn={turns}#latest")).into_response())
}

pub async fn audit(frame: Frame, Path(id): Path<String>) -> Reply {
    hearings::audit(&frame.caller, &id).await
}

impl Follow {
    fn inspected(&self, event: &Event) -> Option<&Record> {
        self.hearing
            .case
            .records
            .iter()
            .find(|record| event.validation.ok && event.record.as_ref() == Some(&record.id))
    }

    fn was_inspected(&self, record: &Record) -> bool {
        self.hearing.events.iter().any(|event| self.inspected(event) == Some(record))
    }

    fn changes(&self, event: &Event) -> Vec<DiffRow> {
        event.changes.iter().map(|change| diff::row(&change.name, &change.before, &change.after)).collect()
    }

    /// Each field, its opening value if that has changed, and its value now.
    fn gauges(&self) -> Vec<(&str, Option<String>, String)> {
        let (opening, state) = (&self.hearing.case.opening, &self.hearing.state);
        let names = opening.keys().chain(state.keys().filter(|name| !opening.contains_key(*name)));
        let gauges = names.map(|name| {
            let [was, is] = [opening, state]
                .map(|fields| fields.get(name).map_or(t("(none)").into(), ToString::to_string));
            (name.as_str(), (was != is).then_some(was), is)
        });
        gauges.collect()
    }

    /// The ending is the model's own, so it never takes the colour of a ruling.
    fn ending_tone(&self) -> &'static str {
        match self.hearing.status {
            Status::Finalized => "plain",
            Status::Referred => "wait",
            _ => "bad",
        }
    }
}
