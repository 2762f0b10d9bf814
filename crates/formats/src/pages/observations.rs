//! A basic-memory note: a card for each `- [category] observation`, and one for the rest.

use jiff::civil::Date;
use memcourt_core::record::Record;
use memcourt_core::{FieldValue, Kind};

use super::File;
use super::layout::{Piece, PieceKind};
use crate::decision::{self, Hints, Page};
use crate::markup::Markup;
use crate::words::part;
use crate::{DateOrder, date, pattern};

pub fn read(file: &mut File) -> Result<Vec<Page>, String> {
    let mut pages = Vec::new();
    for Piece { span, .. } in
        file.layout.pieces.clone().into_iter().filter(|piece| piece.kind == PieceKind::Item)
    {
        let item = part(file.layout.text, span.clone()).trim();
        // One letter in brackets is a check box, and a bracket after them makes a link.
        let Some(found) = pattern!(r"(?s)^[-*+] +\[([^\[\]:]{2,40})\] +(.+)").captures(item) else {
            continue;
        };
        let Some(mut page) = file.parse("observation", &found[2], Kind::Note) else { continue };
        page.record = observation(&found[1], &found[2], file.options.dates);
        (page.identity.claims, page.warnings) = Default::default();
        let name = page.record.text.clone();
        pages.push(file.place(page, &name, span));
    }
    let hints = Hints { dates: file.options.dates, kind: None };
    let read = |hints| decision::read(&file.source.path, Markup::Markdown, file.rest(), hints);
    // Without its observations a note may be little more than links, but it is no index.
    let mut note = read(hints).or_else(|_| read(Hints { kind: Some(Kind::Note), ..hints }))?;
    (note.record.key, note.record.file) = (Some(file.source.key.clone()), Some(file.source.key.clone()));
    for Page { record, .. } in &mut pages {
        (record.state, record.date) = (note.record.state, record.date.or(note.record.date));
        record.title.clone_from(&note.record.title);
        record.source = Some(file.source.key.clone());
    }
    pages.insert(0, note);
    Ok(pages)
}

/// basic-memory's qualifiers are `@KIND[FROM,UNTIL)`, `@KIND:POINT` and `@KIND:"POINT"`. With no kind, it is `valid`.
fn observation(category: &str, said: &str, order: Option<DateOrder>) -> Record {
    let mut record = Record {
        kind: category.parse().ok().filter(|kind| *kind != Kind::Handoff).unwrap_or(Kind::Note),
        fields: [("category".to_owned(), FieldValue::Text(category.to_owned()))].into(),
        ..Record::new(said)
    };
    let qualifier = pattern!(
        r#"(?x)^@(?<kind>effective|valid|occurred|mentioned)?
        (?: (?<open>[\[(]) (?<from>[^,\])]*) ,\ ? (?<until>[^\])]*) (?<close>[\])]) | :? (?:"(?<quoted>[^"]+)"|(?<point>[0-9]\S{3,})) )\s+"#
    );
    let Some(found) = qualifier.captures(said) else { return record };
    let written = |name| found.name(name).map_or("", |part| part.as_str().trim());
    let days = |name| days_of(written(name), order);
    let (from, until) = match days("quoted").or(days("point")) {
        // A day begins something, and a month or a year is all of it.
        Some((first, last)) => (Some(first), Some(last).filter(|last| *last != first)),
        None if found.name("open").is_none() => return record,
        None if ["from", "until"].iter().any(|end| !written(end).is_empty() && days(end).is_none()) => {
            return record;
        }
        None => {
            // A bound that is a moment lies within its day.
            let is_left_out =
                |end, bracket| matches!(written(bracket), "(" | ")") && !written(end).contains(':');
            (
                days("from").and_then(|(first, last)| {
                    if is_left_out("from", "open") { last.tomorrow().ok() } else { Some(first) }
                }),
                days("until").and_then(|(first, last)| {
                    if is_left_out("until", "close") { first.yesterday().ok() } else { Some(last) }
                }),
            )
        }
    };
    match written("kind") {
        "occurred" | "mentioned" => record.date = from,
        _ => (record.valid_from, record.valid_until) = (from, until),
    }
    Record { text: part(said, found[0].len()..).to_owned(), ..record }
}

/// The first and last day of a day, a month or a year.
fn days_of(written: &str, order: Option<DateOrder>) -> Option<(Date, Date)> {
    let day = date::find_in_order(written, order).and_then(|found| found.date.ok()).map(|day| (day, day));
    let month = || date::find_month(written).map(|(_, first)| (first, first.last_of_month()));
    let year = || Date::new(written.parse().ok()?, 1, 1).ok().map(|first| (first, first.last_of_year()));
    day.or_else(month).or_else(year)
}
