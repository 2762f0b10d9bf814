//! Adding and correcting a card. A form that is turned down comes back as it was typed.

use askama::Template;
use axum::extract::Path;
use axum::http::StatusCode;
use axum::response::IntoResponse;
use memcourt_core::{Authority, CardView, FieldValue, Fields, Kind};
use memcourt_service::{Amend, Remember, Ruling, ShowCard};

use super::form::{FormValues, Posted};
use super::frame::{Frame, render, show_ruling};
use super::words::{self, Recorded, Shown};
use crate::caller::AsAgent;
use crate::problem::{Problem, Reply};

#[derive(Template)]
#[template(path = "edit.html")]
struct Edit {
    frame: Frame,
    /// The card that is being corrected.
    card: Option<CardView>,
    values: FormValues,
    problem: Option<String>,
}

pub async fn blank(_: AsAgent, frame: Frame) -> Reply {
    let mut values = frame.query.clone();
    values.set("events", &frame.caller.read(|service| Ok(service.view()?.head().seq)).await?.to_string());
    render(&Edit { values, frame, card: None, problem: None })
}

pub async fn filled(_: AsAgent, frame: Frame, Path(name): Path<String>) -> Reply {
    let card = frame.caller.call(ShowCard { card: name }).await?;
    render(&Edit { frame, values: values_of(&card), card: Some(card), problem: None })
}

pub async fn remember(_: AsAgent, frame: Frame, form: Posted) -> Reply {
    let submitted = async { frame.caller.submit(form.key.as_deref(), new_card(&form)?).await };
    conclude(submitted.await, Edit { frame, card: None, values: form.values, problem: None })
}

pub async fn amend(_: AsAgent, frame: Frame, Path(name): Path<String>, form: Posted) -> Reply {
    let (saw, card) = (form.saw()?, frame.caller.call(ShowCard { card: name }).await?);
    let (id, seen) = (card.id, saw.get(&card.id).copied().filter(|event| *event != card.event));
    let earlier = frame
        .caller
        .read(move |service| seen.map_or(Ok(None), |event| service.view()?.version(id, event)))
        .await?;
    let shown = earlier.as_ref().unwrap_or(&card);
    let submitted = async {
        let request = Amend { card: id.to_string(), why: form.why(), saw, ..amendment(&form.values, shown)? };
        frame.caller.submit(form.key.as_deref(), request).await
    };
    let submitted = submitted.await;
    let mut values = form.values.clone();
    if submitted.as_ref().is_ok_and(|ruling| !ruling.record.outdated.is_empty()) {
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
    conclude(submitted, Edit { frame, card: Some(card), values, problem: None })
}

fn conclude(outcome: Reply<Ruling>, mut again: Edit) -> Reply {
    match outcome {
        Ok(ruling) => match &ruling.card {
            Some(card) if ruling.is_accepted() => {
                return Ok(show_ruling(&format!("/cards/{}", card.id), &ruling.record));
            }
            _ => {
                // The ruling shows these cards as they now are, and a later entry counts.
                let shown: String =
                    ruling.record.outdated.iter().map(|missed| format!(" {}", missed.after.seen())).collect();
                again.values.set("saw", format!("{}{shown}", again.values.get("saw")).trim());
                again.frame.ruling = Some(ruling.record);
            }
        },
        Err(problem) => again.problem = Some(problem.message.text),
    }
    Ok((StatusCode::BAD_REQUEST, render(&again)?).into_response())
}

pub fn new_card(posted: &Posted) -> Reply<Remember> {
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
    (new.evidence, new.scope) = (form.lines("evidence"), form.lines("scope"));
    (new.date, new.valid_from, new.valid_until) =
        (form.parsed("date")?, form.parsed("valid_from")?, form.parsed("valid_until")?);
    Ok(new)
}

/// Only what differs from the form as it was filled in, so that nothing untouched is rewritten.
fn amendment(form: &FormValues, card: &CardView) -> Reply<Amend> {
    let (shown, mut change) = (values_of(card), Amend::default());
    let differs = |name: &str| form.get(name) != shown.get(name);
    let text = |name: &str| differs(name).then(|| form.get(name).to_owned());
    let lines = |name: &str| differs(name).then(|| form.lines(name));
    let day = |name: &str| match (differs(name), form.parsed(name)?) {
        (true, None) => {
            Err(Problem::invalid("a date can be changed but not removed; record a replacement instead"))
        }
        (is_new, date) => Ok(date.filter(|_| is_new)),
    };
    (change.text, change.title, change.topic, change.rationale) =
        (text("text"), text("title"), text("topic"), text("rationale"));
    (change.evidence, change.scope) = (lines("evidence"), lines("scope"));
    (change.valid_from, change.valid_until) = (day("valid_from")?, day("valid_until")?);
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
        let problem =
            |what: &str| Problem::invalid(format!("the field “{}” {what}", words::clipped(line, 80)));
        let (name, value) = line.split_once('=').ok_or_else(|| problem("needs the form NAME = VALUE"))?;
        if fields.insert(name.trim().to_owned(), FieldValue::from_typed(value.trim())).is_some() {
            return Err(problem("is given twice; keep one"));
        }
    }
    Ok(fields)
}

impl Edit {
    /// Whether the less common controls hold anything, and so should be in view.
    fn has_details(&self) -> bool {
        let details = [
            "title",
            "fields",
            "evidence",
            "scope",
            "valid_from",
            "valid_until",
            "supersedes",
            "governed_by",
        ];
        self.problem.is_some() || details.iter().any(|name| self.values.has(name))
    }

    fn authorities(&self) -> Vec<&'static str> {
        let allowed = Authority::ALL
            .iter()
            .rev()
            .filter(|authority| **authority <= self.frame.caller.actor().authority());
        allowed.map(|authority| authority.as_str()).collect()
    }
}
