//! Cards as CSV that is safe to open in a spreadsheet.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Display;
use std::io::{self, Write};

use memcourt_core::{Card, CardId, FieldValue, LinkType, State};

use crate::{Erased, PRIVATE_MARK};

/// Starts the name of a column or a property that holds one of a card's fields.
pub(crate) const FIELD_PREFIX: &str = "field.";

type ExportedCell = fn(&Card) -> String;

const COLUMNS: [(&str, ExportedCell); 17] = [
    ("card", |card| card.id.to_string()),
    ("date", |card| words(card.body.date)),
    ("topic", |card| words(card.body.topic.as_ref())),
    ("state", |card| card.state.to_string()),
    ("title", |card| words(card.body.title.as_ref())),
    ("text", |card| guarded(&card.body.text)),
    ("why", |card| words(card.body.rationale.as_ref())),
    ("kind", |card| card.kind.to_string()),
    ("authority", |card| card.authority.to_string()),
    ("priority", |card| card.priority.to_string()),
    ("valid_from", |card| words(card.body.valid_from)),
    ("valid_until", |card| words(card.body.valid_until)),
    ("scope", |card| guarded(&card.body.scope.join("\n"))),
    ("source", |card| words(card.body.source.as_ref())),
    ("key", |card| words(card.body.key.as_ref())),
    ("next_steps", |card| words(card.body.handoff.as_ref().map(|handoff| handoff.next.join("\n")))),
    ("open_questions", |card| words(card.body.handoff.as_ref().map(|handoff| handoff.questions.join("\n")))),
];

/// `reasons` says why each rejected card was.
pub fn write(
    cards: &[Card],
    reasons: &HashMap<CardId, String>,
    is_private: bool,
    out: &mut dyn Write,
) -> io::Result<()> {
    let mut table = writer(out)?;
    let fields: BTreeSet<&String> = cards.iter().flat_map(|card| card.body.fields.keys()).collect();
    let mark = is_private.then_some(&PRIVATE_MARK);
    let names = COLUMNS
        .iter()
        .map(|(name, _)| name)
        .chain(LinkType::WORDS)
        .chain(&["state_reason"])
        .chain(mark)
        .map(ToString::to_string);
    table.write_record(names.chain(fields.iter().map(|name| format!("{FIELD_PREFIX}{name}"))))?;
    for card in cards {
        let links = LinkType::ALL
            .iter()
            .map(|kind| card.linked(*kind).map(|id| id.to_string()).collect::<Vec<_>>().join(", "));
        let values = fields.iter().map(|name| match card.body.fields.get(*name) {
            Some(FieldValue::Text(text)) => guarded(text),
            value => value.map(ToString::to_string).unwrap_or_default(),
        });
        let own = COLUMNS.iter().map(|(_, cell)| cell(card));
        table.write_record(
            own.chain(links)
                .chain([words(reasons.get(&card.id))])
                .chain(mark.map(|_| "true".to_owned()))
                .chain(values),
        )?;
    }
    table.flush()
}

/// What [`write`] wrote, without the words that have been `erased` since, and with nothing added.
pub fn without(written: &[u8], erased: &Erased) -> io::Result<Vec<u8>> {
    let mut reader = csv::Reader::from_reader(written);
    let names = reader.headers()?.clone();
    let mut rows: Vec<Vec<String>> = Vec::new();
    for row in reader.records() {
        let row = row?;
        let id = row.get(0).and_then(|id| id.parse().ok());
        let cell = |(name, cell): (&str, &str)| match name {
            "card" | PRIVATE_MARK => cell.to_owned(),
            "state" if id.is_some_and(|id| erased.cards.contains(&id)) => State::Forgotten.to_string(),
            _ if id.is_some_and(|id| erased.cards.contains(&id)) => String::new(),
            "topic" if id.is_some_and(|id| erased.topics.contains(&id)) => String::new(),
            _ => cell.to_owned(),
        };
        rows.push(names.iter().zip(&row).map(cell).collect());
    }
    // A field's name is one of its card's words.
    let is_kept =
        |at: usize| !names[at].starts_with(FIELD_PREFIX) || rows.iter().any(|row| !row[at].is_empty());
    let kept: Vec<usize> = (0..names.len()).filter(|at| is_kept(*at)).collect();
    let mut out = Vec::new();
    let mut table = writer(&mut out)?;
    table.write_record(kept.iter().map(|at| &names[*at]))?;
    rows.iter().try_for_each(|row| table.write_record(kept.iter().map(|at| &row[*at])))?;
    table.flush()?;
    drop(table);
    Ok(out)
}

fn writer(out: &mut dyn Write) -> io::Result<csv::Writer<&mut dyn Write>> {
    // Without a byte order mark, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    // Where the list separator is a semicolon, an unquoted one would start a cell that has no guard.
    Ok(csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .terminator(csv::Terminator::CRLF)
        .from_writer(out))
}

fn words(value: Option<impl Display>) -> String {
    value.map(|value| guarded(&value.to_string())).unwrap_or_default()
}

/// An apostrophe keeps a spreadsheet from running the text as a formula.
fn guarded(text: &str) -> String {
    if could_run(text) { format!("'{text}") } else { text.to_owned() }
}

/// The text without the apostrophe that [`guarded`] gave it.
pub(crate) fn unguarded(cell: &str) -> &str {
    cell.strip_prefix('\'').filter(|text| could_run(text)).unwrap_or(cell)
}

fn could_run(text: &str) -> bool {
    let text = text.trim_start_matches('\'');
    text.starts_with(['\t', '\r', '\n'])
        || text.trim_start().starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠'])
}
