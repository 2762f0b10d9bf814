//! Cards as CSV that is safe to open in a spreadsheet.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{self, Write};

use memcourt_core::{Card, FieldValue, LinkType};

/// Starts the name of a column or a property that holds one of a card's fields.
pub(crate) const FIELD_PREFIX: &str = "field.";

type Cell = fn(&Card) -> String;

const COLUMNS: [(&str, Cell); 15] = [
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
];

pub fn write(cards: &[Card], out: &mut dyn Write) -> io::Result<()> {
    // Without a byte order mark, Excel reads UTF-8 as the local code page.
    out.write_all("\u{feff}".as_bytes())?;
    // Where the list separator is a semicolon, an unquoted one would start a cell that has no guard.
    let mut table = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::Always)
        .terminator(csv::Terminator::CRLF)
        .from_writer(out);
    let fields: BTreeSet<&String> = cards.iter().flat_map(|card| card.body.fields.keys()).collect();
    let names = COLUMNS.iter().map(|(name, _)| name).chain(LinkType::WORDS).map(ToString::to_string);
    table.write_record(names.chain(fields.iter().map(|name| format!("{FIELD_PREFIX}{name}"))))?;
    for card in cards {
        let links = LinkType::ALL
            .iter()
            .map(|kind| card.linked(*kind).map(|id| id.to_string()).collect::<Vec<_>>().join(", "));
        let values = fields.iter().map(|name| match card.body.fields.get(*name) {
            Some(FieldValue::Text(text)) => guarded(text),
            value => value.map(ToString::to_string).unwrap_or_default(),
        });
        table.write_record(COLUMNS.iter().map(|(_, cell)| cell(card)).chain(links).chain(values))?;
    }
    table.flush()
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
