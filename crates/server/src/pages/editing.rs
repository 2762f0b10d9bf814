//! Adding and correcting a card. A form that is turned down comes back as it was typed.

use super::posting;
use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use memcourt_core::card::SHORT_TEXT_BYTES;
use memcourt_core::{Authority, CardPart, CardView, FieldValue, Fields, Kind, State};
use memcourt_service::{Amend, Remember, Ruling, Scope, ShowCard};

use super::for_templates::*;
use super::form::{FormValues, Posted};
use super::frame::{Frame, render};
use crate::caller::{AsAgent, Caller};
use crate::problem::{Problem, Reply};

#[derive(Template)]
#[template(path = "edit.html")]
struct Edit {
    frame: Frame,
    /// The card that is being corrected.
    card: Option<CardView>,
    /// The card that is being replaced.
    old: Option<CardView>,
    values: FormValues,
}

pub async fn blank(_: AsAgent, frame: Frame) -> Reply {
    let mut values = frame.query.clone();
    let old = replaced(&frame.caller, &values).await?;
    if let Some(old) = &old {
        // A record is not retyped, but most changes of mind alter a word or a number.
        values.set(
            "text",
            if old.key.is_none() && old.text.len() <= SHORT_TEXT_BYTES { &old.text } else { "" },
        );
        values.set(
            "whose",
            if old.private {
                "private"
            } else if old.global {
                "global"
            } else {
                ""
            },
        );
        values.set("kind", old.kind.as_str());
        values.set("saw", &old.seen());
    }
    values.set("events", &posting::events(&frame.caller).await?.to_string());
    render(&Edit { values: typed_or(&frame, values), frame, card: None, old })
}

pub async fn filled(_: AsAgent, frame: Frame, Path(name): Path<String>) -> Reply {
    let card = frame.caller.call(ShowCard { card: name }).await?;
    render(&Edit { values: typed_or(&frame, values_of(&card)), frame, card: Some(card), old: None })
}

fn typed_or(frame: &Frame, values: FormValues) -> FormValues {
    if frame.came_back("card") { frame.typed.clone() } else { values }
}

async fn replaced(caller: &Caller, values: &FormValues) -> Reply<Option<CardView>> {
    let Some(card) = values.text("supersedes") else { return Ok(None) };
    caller.call(ShowCard { card }).await.map(Some)
}

pub async fn remember(_: AsAgent, frame: Frame, form: Posted) -> Reply {
    let scope = match form.values.get("whose") {
        "private" | "global" if frame.is_on_a_branch() => {
            return Err(Problem::invalid(t("A branch holds only this memory’s shared cards.")));
        }
        "private" => Scope::Private,
        _ => frame.caller.scope.clone(),
    };
    let ruling = frame.caller.on(scope).submit(form.key.as_deref(), new_card(&form)?).await?;
    let old = replaced(&frame.caller, &form.values).await?;
    conclude(ruling, Edit { frame, card: None, old, values: form.values })
}

pub async fn amend(_: AsAgent, frame: Frame, Path(name): Path<String>, form: Posted) -> Reply {
    let (saw, card) = (form.saw()?, frame.caller.call(ShowCard { card: name }).await?);
    let (id, seen) = (card.id, saw.get(&card.id).copied().filter(|event| *event != card.event));
    let earlier = frame
        .caller
        .read(move |service| seen.map_or(Ok(None), |event| service.view()?.version(id, event)))
        .await?;
    let shown = earlier.as_ref().unwrap_or(&card);
    let request = Amend { card: id.to_string(), why: form.why(), saw, ..amendment(&form.values, shown)? };
    let (ruling, mut values) =
        (frame.caller.submit(form.key.as_deref(), request).await?, form.values.clone());
    if !ruling.record.outdated.is_empty() {
        // What was not typed follows the card, so that sending the form again undoes nobody's change.
        let (then, now) = (values_of(shown), values_of(&card));
        now.iter()
            .filter(|(name, _)| form.values.is(name, then.get(name)))
            .for_each(|(name, value)| values.set(name, value));
        if let Ok(change) = amendment(&form.values, shown) {
            let mut fields = card.fields.clone();
            fields.retain(|name, _| !change.unset.contains(name));
            fields.extend(change.fields);
            values.set("fields", &field_lines(&fields));
        }
    }
    conclude(ruling, Edit { frame, card: Some(card), old: None, values })
}

fn conclude(ruling: Ruling, mut again: Edit) -> Reply {
    if let Some(card) = ruling.card.as_ref().filter(|_| ruling.is_accepted()) {
        return Ok(posting::confirm(&format!("/cards/{}", card.id), &ruling.record));
    }
    // The ruling shows these cards as they now are, and a later entry counts.
    let shown: String =
        ruling.record.outdated.iter().map(|missed| format!(" {}", missed.after.seen())).collect();
    again.values.set("saw", format!("{}{shown}", again.values.get("saw")).trim());
    again.frame.ruling = Some(ruling.record);
    Ok((StatusCode::BAD_REQUEST, render(&again)?).into_response())
}

fn new_card(posted: &Posted) -> Reply<Remember> {
    let form = &posted.values;
    let mut new = Remember {
        saw: posted.saw()?,
        saw_events: form.parsed("events")?,
        ..Remember::new(form.get("text"))
    };
    (new.title, new.topic, new.why, new.source) =
        (form.text("title"), form.text("topic"), form.text("rationale"), form.text("source"));
    (new.kind, new.state) = (form.parsed("kind")?, form.parsed("state")?.unwrap_or_default());
    (new.authority, new.priority) = (form.parsed("authority")?, form.parsed("priority")?.unwrap_or_default());
    (new.replace, new.fields) = (form.has("replace"), fields(&form.lines("fields"))?);
    (new.supersedes, new.governed_by) = (form.lines("supersedes"), form.lines("governed_by"));
    (new.alternative_to, new.derived_from) = (form.lines("alternative_to"), form.lines("derived_from"));
    (new.forbid, new.forbid_command, new.global) =
        (form.lines("forbid"), form.lines("forbid_command"), form.is("whose", "global"));
    (new.evidence, new.scope) = (form.lines("evidence"), form.lines("scope"));
    (new.date, new.valid_from, new.valid_until) =
        (form.parsed("date")?, form.parsed("valid_from")?, form.parsed("valid_until")?);
    Ok(new)
}

/// Only what differs from the form as it was filled in, so that nothing untouched is rewritten.
fn amendment(form: &FormValues, card: &CardView) -> Reply<Amend> {
    let (shown, mut change) = (values_of(card), Amend::default());
    let differs = |name: &str| form.get(name) != shown.get(name);
    let text = |name: &str| form.text(name).filter(|_| differs(name));
    let lines = |name: &str| differs(name).then(|| form.lines(name));
    let day = |name: &str| Reply::Ok(form.parsed(name)?.filter(|_| differs(name)));
    change.text = differs("text").then(|| form.get("text").to_owned());
    (change.title, change.topic) = (text("title"), text("topic"));
    (change.rationale, change.source) = (text("rationale"), text("source"));
    (change.evidence, change.scope) = (lines("evidence"), lines("scope"));
    (change.forbid, change.forbid_command) = (lines("forbid"), lines("forbid_command"));
    (change.date, change.valid_from, change.valid_until) =
        (day("date")?, day("valid_from")?, day("valid_until")?);
    change.kind = form.parsed("kind")?.filter(|kind| *kind != card.kind);
    let can_be_emptied = [
        CardPart::Title,
        CardPart::Topic,
        CardPart::Rationale,
        CardPart::Source,
        CardPart::Date,
        CardPart::ValidFrom,
        CardPart::ValidUntil,
    ];
    change.clear = can_be_emptied
        .into_iter()
        .filter(|part| differs(part.as_str()) && !form.has(part.as_str()))
        .collect();
    change.priority =
        Some(form.parsed("priority")?.unwrap_or_default()).filter(|priority| *priority != card.priority);
    let (mut typed, mut removed) = (form.lines("fields"), Vec::new());
    for (name, value) in &card.fields {
        match typed.iter().position(|line| *line == field_line(name, value)) {
            Some(untouched) => drop(typed.remove(untouched)),
            None => removed.push(name.clone()),
        }
    }
    change.fields = fields(&typed)?;
    change.unset = removed.into_iter().filter(|name| !change.fields.contains_key(name)).collect();
    Ok(change)
}

fn values_of(card: &CardView) -> FormValues {
    // A one-line control drops line breaks, and must not be taken to have been edited for that.
    let line = |text: &Option<String>| text.clone().unwrap_or_default().replace(['\r', '\n'], "");
    let day = |date: Option<jiff::civil::Date>| date.map(|date| date.to_string()).unwrap_or_default();
    FormValues::from_iter([
        ("text", card.text.clone()),
        ("title", line(&card.title)),
        ("topic", line(&card.topic)),
        ("rationale", card.rationale.clone().unwrap_or_default()),
        ("priority", card.priority.to_string()),
        ("fields", field_lines(&card.fields)),
        ("evidence", card.evidence.iter().map(|cited| cited.citation()).collect::<Vec<_>>().join("\n")),
        ("scope", card.scope.join("\n")),
        ("valid_from", day(card.valid_from)),
        ("valid_until", day(card.valid_until)),
        ("kind", card.kind.to_string()),
        ("source", line(&card.source)),
        ("date", day(card.date)),
        ("forbid", card.forbid.join("\n")),
        ("forbid_command", card.forbid_command.join("\n")),
        ("saw", card.seen()),
    ])
}

fn field_lines(fields: &Fields) -> String {
    fields.iter().map(|(name, value)| field_line(name, value)).collect::<Vec<_>>().join("\n")
}

fn field_line(name: &str, value: &FieldValue) -> String {
    format!("{name} = {value}").replace(['\r', '\n'], " ").trim().to_owned()
}

fn fields(lines: &[String]) -> Reply<Fields> {
    let mut fields = Fields::new();
    for line in lines {
        let problem = |what: &str| Problem::invalid(what.replace("{field}", &words::clipped(line, 80)));
        let (name, value) = line
            .split_once('=')
            .ok_or_else(|| problem(t("The field “{field}” needs the form NAME = VALUE.")))?;
        if fields.insert(name.trim().to_owned(), FieldValue::from_typed(value.trim())).is_some() {
            return Err(problem(t("The field “{field}” is given twice. Keep one.")));
        }
    }
    Ok(fields)
}

impl Edit {
    /// Whether the less common controls hold anything, and so should be in view.
    fn has_details(&self) -> bool {
        let details =
            ["title", "fields", "evidence", "scope", "valid_from", "valid_until", "forbid", "forbid_command"];
        self.frame.problem.is_some() || details.iter().any(|name| self.values.has(name))
    }

    fn heading(&self) -> &'static str {
        match (&self.card, &self.old) {
            (Some(_), _) => t("Correct a card"),
            (None, Some(_)) => t("Replace a card"),
            (None, None) => t("Add a card"),
        }
    }

    /// A replacement that is given no topic takes the old card's.
    fn inherited_topic(&self) -> Option<&str> {
        self.old.as_ref()?.topic.as_deref()
    }

    fn authorities(&self) -> Vec<Authority> {
        Authority::ALL
            .iter()
            .rev()
            .copied()
            .filter(|authority| *authority <= self.frame.caller.actor().authority())
            .collect()
    }
}
