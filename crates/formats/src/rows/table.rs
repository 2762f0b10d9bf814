//! A grid of cells as a decision log: finds its header, and makes a record of each row below.

use std::collections::{HashMap, HashSet};

use jiff::ToSpan;
use memcourt_core::record::Record;
use memcourt_core::{FieldValue, LinkType, Message, NextStep, State};

use super::Rows;
use super::columns::{self, Column};
use super::row::Row;
use crate::decision::properties::typed;
use crate::spreadsheet::{FIELD_PREFIX, unguarded};
use crate::words::statuses::{RELATIONS, SUPERSEDED_BY};
use crate::words::{head, normal, part, words};
use crate::{DateOrder, PRIVATE_MARK, ReadOptions, date, pattern};

/// How many rows that are not empty may stand above the header.
pub const MAX_TITLE_ROWS: usize = 30;

/// A row's number in its file, and its cells.
pub type Line = (usize, Vec<String>);

/// The header's place among `lines`, and how many of its columns are understood.
pub fn header(lines: &[Line], options: ReadOptions) -> Option<(usize, usize)> {
    let found = lines.iter().take(MAX_TITLE_ROWS).enumerate().filter_map(|(at, (_, cells))| {
        let columns = columns::in_header(cells, options.columns);
        let says_something = columns.contains(&Some(Column::Text)) || columns.contains(&Some(Column::Title));
        says_something.then(|| (at, columns.iter().flatten().count()))
    });
    found.min_by_key(|(at, known)| (std::cmp::Reverse(*known), *at))
}

/// `name` starts the key of a row that has an ID. The error is the reason why the table gives nothing.
pub fn read(
    name: &str,
    is_named: bool,
    lines: &[Line],
    unit: &'static str,
    options: ReadOptions,
) -> Result<Rows, Message> {
    let Some((at, _)) = header(lines, options) else { return Err(no_header(lines)) };
    let (headings, body) = (&lines[at].1, &lines[at + 1..]);
    if !is_named && !columns::show_a_log(headings, options.columns) {
        return Err("it does not look like a decision log; name it to import it".into());
    }
    let is_missing = |mapping: &&super::Mapping| !headings.iter().any(|heading| mapping.names(heading));
    if let Some(mapping) = options.columns.iter().find(is_missing) {
        return Err(
            format!("it has no column `{}`; its columns are {}", mapping.heading, listed(headings)).into()
        );
    }
    let columns = columns::in_header(headings, options.columns);
    let is_date = |column| matches!(column, Some(Column::Date | Column::ValidFrom | Column::ValidUntil));
    let dates =
        body.iter().flat_map(|(_, cells)| cells.iter().zip(&columns)).filter(|(_, column)| is_date(**column));
    let order = options.dates.or_else(|| date::order_of(dates.map(|(cell, _)| cell.as_str())));
    let table = Table { name, headings, columns, order };

    let mut rows = Rows { unit, ..Rows::default() };
    let mut relations = Vec::new();
    // A header is repeated where a log was printed by pages, or joined from several.
    for (number, cells) in body.iter().filter(|(_, cells)| cells != headings && !table.is_unused(cells)) {
        let row = table.row(cells);
        if row.is_ok() {
            relations
                .extend(table.relations(cells).map(|(passive, other)| (rows.records.len(), passive, other)));
        }
        rows.take(*number, row);
    }
    // An export may hold the rows of several files that use the same keys.
    let mut keys = HashSet::new();
    for (_, record) in rows.records.iter_mut().filter(|(_, record)| record.card.is_some()) {
        if !keys.insert(record.key.clone()) {
            record.key = record.card.map(|card| card.to_string());
        }
    }
    table.link(&mut rows, relations);
    if rows.records.is_empty() && rows.refused.listed.is_empty() {
        return Err("it has no rows below its header".into());
    }
    Ok(rows)
}

fn no_header(lines: &[Line]) -> Message {
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    match lines.iter().take(MAX_TITLE_ROWS).rev().max_by_key(|(_, cells)| filled(cells)) {
        None => "it has no rows".into(),
        Some((_, cells)) => {
            Message::new(format!("none of its columns ({}) is known to hold the decision", listed(cells)))
                .then(NextStep::NameColumn)
        }
    }
}

fn listed(headings: &[String]) -> String {
    let shown = headings.iter().filter(|heading| !heading.is_empty()).take(12);
    shown.map(|heading| format!("`{}`", head(heading, 40))).collect::<Vec<_>>().join(", ")
}

struct Table<'a> {
    name: &'a str,
    headings: &'a [String],
    columns: Vec<Option<Column>>,
    order: Option<DateOrder>,
}

impl Table<'_> {
    fn cell<'a>(&self, cells: &'a [String], column: Column) -> Option<&'a str> {
        let at = self.columns.iter().position(|found| *found == Some(column))?;
        cells.get(at).map(|cell| unguarded(cell)).filter(|cell| !is_blank(cell))
    }

    /// A template numbers its rows before they are used.
    fn is_unused(&self, cells: &[String]) -> bool {
        let mut columns = self.columns.iter().chain(std::iter::repeat(&None));
        cells
            .iter()
            .all(|cell| columns.next() == Some(&Some(Column::Id)) && cell.len() < 12 || is_blank(cell))
    }

    fn row(&self, cells: &[String]) -> Result<Row, String> {
        if cells.iter().skip(self.headings.len()).any(|cell| !cell.is_empty()) {
            return Err(
                "it has more cells than the header; put quotes around text that holds the separator".into()
            );
        }
        let mut row = Row::new(Record::new(""));
        row.record.card = self.cell(cells, Column::Card).and_then(|id| id.parse().ok());
        row.record.is_private =
            self.headings.iter().any(|heading| heading.eq_ignore_ascii_case(PRIVATE_MARK));
        for (at, ((cell, column), heading)) in cells.iter().zip(&self.columns).zip(self.headings).enumerate()
        {
            let cell = unguarded(cell);
            let is_taken = match *column {
                _ if is_blank(cell) => true,
                Some(Column::Supersedes | Column::SupersededBy) => true,
                Some(column @ (Column::Date | Column::ValidFrom | Column::ValidUntil)) => row
                    .set(column, serial_day(cell).unwrap_or_else(|| cell.into()).into(), self.order)
                    .is_ok(),
                // `Type: technical` and `Authority: the board` are worth keeping, but are not ours.
                Some(Column::Card) => row.record.card.is_some(),
                Some(column) => row.set(column, cell.into(), None).is_ok(),
                None => row.record.card.is_some() && !heading.starts_with(FIELD_PREFIX),
            };
            if !is_taken {
                row.record.fields.insert(field_name(heading, at), value_of(cell));
            }
        }
        let record = &mut row.record;
        record.key = self.key(cells).or(record.card.map(|card| card.to_string()));
        if record.text.is_empty() {
            record.text = record.title.take().unwrap_or_default();
        }
        if self.cell(cells, Column::State).is_none() && self.cell(cells, Column::SupersededBy).is_some() {
            record.state = State::Superseded;
        }
        row.finish()
    }

    /// Most logs count from 1, so an ID alone would not tell their rows apart.
    fn key(&self, cells: &[String]) -> Option<String> {
        let by_id = || self.cell(cells, Column::Id).map(|id| format!("{}#{id}", self.name));
        self.cell(cells, Column::Key).map(str::to_owned).or_else(by_id)
    }

    /// The rows that this one names, each with whether it is the successor.
    fn relations<'a>(&self, cells: &'a [String]) -> impl Iterator<Item = (bool, &'a str)> {
        let in_status = self.cell(cells, Column::State).and_then(|status| {
            let status_words = words(head(status, 200));
            let (_, length) =
                RELATIONS.leading(&status_words).filter(|(found, _)| *found == SUPERSEDED_BY)?;
            Some(part(status, status_words.get(length)?.span.start..))
        });
        let successors = self.cell(cells, Column::SupersededBy).or(in_status).map(|names| (true, names));
        let named =
            self.cell(cells, Column::Supersedes).map(|names| (false, names)).into_iter().chain(successors);
        named.flat_map(|(passive, names)| {
            let names = names.split([',', ';', '\n']).map(str::trim).filter(|name| !name.is_empty());
            names.map(move |name| (passive, name))
        })
    }

    fn link(&self, rows: &mut Rows, relations: Vec<(usize, bool, &str)>) {
        let mut places: HashMap<String, usize> = HashMap::new();
        for (at, (_, record)) in rows.records.iter().enumerate().filter(|_| !relations.is_empty()) {
            let Some(key) = &record.key else { continue };
            places.entry(loose(key.strip_prefix(self.name).unwrap_or(key))).or_insert(at);
            places.insert(key.clone(), at);
            places.extend(record.card.map(|card| (card.to_string(), at)));
        }
        for (own, passive, name) in relations {
            let other = places.get(name).or_else(|| places.get(&loose(name))).copied();
            let (newer, older) = if passive { (other, Some(own)) } else { (Some(own), other) };
            // A key that is not in this table may be from an earlier import.
            let key = older.map_or_else(|| Some(name.to_owned()), |at| rows.records[at].1.key.clone());
            if let Some((newer, key)) = newer.zip(key) {
                rows.records[newer].1.links.push((LinkType::Supersedes, key));
            } else {
                let problem =
                    format!("`{}` is not the ID of a row here, so no link was made", head(name, 40));
                rows.warnings.push(rows.records[own].0, problem);
            }
            let record = &mut rows.records[own].1;
            if passive && other.is_none() && record.state == State::Current {
                record.state = State::Superseded;
            }
        }
    }
}

/// An ID in the form in which `D-007`, `d7` and `#D 7` are equal.
fn loose(id: &str) -> String {
    normal(id).split(' ').map(|word| word.trim_start_matches('0')).collect::<Vec<_>>().join(" ")
}

fn is_blank(cell: &str) -> bool {
    ["", "-", "–", "—", "n/a", "#n/a"].iter().any(|blank| blank.eq_ignore_ascii_case(cell))
}

/// A date cell that lost its format holds the days since the spreadsheet's epoch.
fn serial_day(cell: &str) -> Option<String> {
    let days: i32 = pattern!(r"^([2-6][0-9]{4})(?:[.,][0-9]+)?$").captures(cell)?[1].parse().ok()?;
    Some(jiff::civil::date(1899, 12, 30).checked_add(days.days()).ok()?.to_string())
}

fn field_name(heading: &str, at: usize) -> String {
    let spelled = || {
        heading
            .to_lowercase()
            .split(|c: char| !c.is_alphanumeric())
            .filter(|word| !word.is_empty())
            .collect::<Vec<_>>()
            .join("_")
    };
    let name = heading.strip_prefix(FIELD_PREFIX).map_or_else(spelled, str::to_owned);
    if name.is_empty() { format!("column_{}", at + 1) } else { name }
}

/// A spreadsheet writes `12.50` for a number, so here it is one.
fn value_of(cell: &str) -> FieldValue {
    let is_decimal = pattern!(r"^-?(?:0|[1-9][0-9]{0,11})\.[0-9]{2}$").is_match(cell);
    if is_decimal { FieldValue::from_typed(cell) } else { typed(cell) }
}
