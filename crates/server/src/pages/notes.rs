//! Pasted notes: the decisions that are found in them are ticked, and saved together.

use std::collections::BTreeMap;
use std::path::Path;

use askama::Template;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use memcourt_core::history::EventView;
use memcourt_core::{CardId, CardView, EventId, State};
use memcourt_formats::meeting;
use memcourt_hearing::{Extraction, Found, Notes};
use memcourt_service::{Error, Remember, RememberAll};

use super::for_templates::*;
use super::form::{FormValues, Posted};
use super::frame::{Frame, render};
use crate::caller::AsAgent;
use crate::hearings;
use crate::memories::WorkQueue;
use crate::problem::{Problem, Reply};
use crate::transfer::date_order;

const MOST_OFFERED: usize = 300;

#[derive(Template)]
#[template(path = "notes.html")]
struct NotesPage {
    frame: Frame,
    /// What the form held.
    values: FormValues,
    /// Without its sentences, which are `items`.
    reading: Option<Extraction>,
    items: Vec<Item>,
    saved: Vec<EventView>,
}

/// A sentence on offer. Its controls are named `NAME.NUMBER`.
#[derive(Default)]
struct Item {
    number: usize,
    is_ticked: bool,
    values: FormValues,
    replaces: Option<CardView>,
    /// Why it was not saved.
    objection: Option<String>,
}

impl NotesPage {
    fn new(frame: Frame, values: FormValues) -> Self {
        Self { frame, values, reading: None, items: Vec::new(), saved: Vec::new() }
    }

    /// One undo takes back all that was saved together.
    fn to_undo(&self) -> Option<&EventView> {
        self.saved.iter().find(|event| event.can_be_undone())
    }

    fn offered(&self, is_ticked: bool) -> Vec<&Item> {
        self.items.iter().filter(|item| item.is_ticked == is_ticked).collect()
    }
}

pub async fn page(_: AsAgent, frame: Frame) -> Reply {
    let typed = frame.typed.clone();
    render(&NotesPage::new(frame, typed))
}

pub async fn find(_: AsAgent, frame: Frame, Posted { values, .. }: Posted) -> Reply {
    let (text, day) = (values.get("notes").to_owned(), values.parsed("date")?);
    let dates = values.text("dates").as_deref().map(date_order).transpose()?;
    let (app, uses_model) = (frame.app.clone(), values.has("model") && frame.app.model.is_some());
    if uses_model {
        hearings::spend_model_call(&frame.app, &frame.caller).await?;
    }
    let reading = frame.caller.run(WorkQueue::Hearing, move |service, actor| {
        let meeting = meeting::pasted(&text, day, dates)
            .map_err(|cause| Error::invalid(format!("cannot read the notes: {cause}")))?;
        let notes = Notes { path: Path::new(""), meeting: &meeting };
        let mut reading = notes.read(app.model.as_ref().filter(|_| uses_model), service.models())?;
        reading.compare(service, actor).map(|()| reading)
    });
    let mut reading = reading.await?;
    reading.warnings.extend(reading.unread.take());
    let found = reading.found.drain(..).map(|found| Item::of(found, true));
    let mut items = Vec::from_iter(found.chain(reading.others.drain(..).map(|found| Item::of(found, false))));
    if items.len() > MOST_OFFERED {
        items.truncate(MOST_OFFERED);
        let warning = t("Only the first {n} sentences are offered. Paste the rest by itself.");
        reading.warnings.push(warning.replace("{n}", &MOST_OFFERED.to_string()));
    }
    render(&NotesPage { reading: Some(reading), items, ..NotesPage::new(frame, values) })
}

/// What is not saved stays on offer, as it was typed.
pub async fn save(_: AsAgent, frame: Frame, Posted { values, .. }: Posted) -> Reply {
    let mut frame = frame.shown_as("/notes");
    let (mut items, mut saved, mut status) = (Item::all_in(&values), Vec::new(), StatusCode::OK);
    let rulings = async {
        let ticked = items.iter().filter(|item| item.is_ticked).map(|item| item.card(values.text("source")));
        match ticked.collect::<Reply<Vec<_>>>()? {
            cards if cards.is_empty() => Err(Problem::invalid(t("Tick at least one sentence."))),
            cards => frame.caller.call(RememberAll(cards)).await,
        }
    };
    match rulings.await {
        Ok(rulings) => {
            for (item, ruling) in items.iter_mut().filter(|item| item.is_ticked).zip(rulings) {
                match ruling.is_accepted() {
                    true => saved.push(ruling.record),
                    false => item.objection = Some(ruling.record.objection().unwrap_or_default().to_owned()),
                }
            }
            items.retain(|item| item.objection.is_some());
        }
        Err(problem) => (status, frame.problem) = (problem.status, Some(problem.message)),
    }
    let ids = Vec::from_iter(items.iter().filter_map(|item| item.old().map(|(id, _)| id)));
    let old = frame.caller.read(|service| service.view()?.stored(ids)).await?;
    for item in &mut items {
        let id = item.old().map(|(id, _)| id);
        item.replaces = old.iter().find(|card| Some(card.id) == id && card.state == State::Current).cloned();
    }
    Ok((status, render(&NotesPage { items, saved, ..NotesPage::new(frame, values) })?).into_response())
}

impl Item {
    fn of(found: Found, is_ticked: bool) -> Self {
        // A replacement that is ticked for the reader is easily saved unread, so it must be nearly certain.
        let is_certain =
            is_ticked && found.replaces.is_some() && found.contests.as_ref().is_some_and(|near| near.likely);
        let parts = [
            ("text", Some(found.text)),
            ("title", found.title),
            ("topic", found.topic),
            ("why", found.why),
            ("quote", Some(found.quote)),
            ("kind", Some(found.kind.to_string())),
            ("date", found.date.map(|date| date.to_string())),
            ("replace", is_certain.then(|| "on".into())),
        ];
        let values = parts.into_iter().filter_map(|(name, value)| Some((name, value?))).collect();
        Self {
            number: found.number,
            is_ticked,
            values,
            replaces: found.contests.map(|near| near.card),
            objection: None,
        }
    }

    fn all_in(form: &FormValues) -> Vec<Self> {
        let mut items = BTreeMap::<usize, Self>::new();
        for (name, value) in form.iter() {
            if let Some((part, Ok(number))) =
                name.split_once('.').map(|(part, number)| (part, number.parse()))
            {
                let item = items.entry(number).or_insert_with(|| Self { number, ..Self::default() });
                item.is_ticked |= part == "keep";
                item.values.set(part, value);
            }
        }
        items.into_values().take(MOST_OFFERED).collect()
    }

    /// The card that it was shown to replace, and that card's version then.
    fn old(&self) -> Option<(CardId, EventId)> {
        super::form::version(self.values.get("old"))
    }

    fn card(&self, source: Option<String>) -> Reply<Remember> {
        let (values, old) = (&self.values, self.old().filter(|_| self.values.has("replace")));
        Ok(Remember {
            title: values.text("title"),
            topic: values.text("topic"),
            why: values.text("why"),
            kind: values.parsed("kind")?,
            date: values.parsed("date")?,
            source,
            supersedes: Vec::from_iter(old.map(|(id, _)| id.to_string())),
            saw: old.into_iter().collect(),
            ..Remember::new(values.get("text"))
        })
    }
}
