//! A grid of cells as a decision log: finds its header, and makes a record of each row below.

use std::collections::{HashMap, HashSet};

use jiff::ToSpan;
use memcourt_core::record::Record;
use memcourt_core::secrets::redact;
use memcourt_core::{FieldValue, LinkType, Message, NextStep, State};

use super::Rows;
use super::columns::{self, Column};
use super::row::Row;
use crate::decision::properties::typed;
use crate::decision::{remark, status};
use crate::pages::state_of_group;
use crate::spreadsheet::{FIELD_PREFIX, unguarded};
use crate::words::statuses::RELATIONS;
use crate::words::{head, normal, part, words};
use crate::{ColumnPreview, DateOrder, PRIVATE_MARK, ReadOptions, Refusal, date, pattern};

/// How many rows that are not empty may stand above the header.
pub const MAX_TITLE_ROWS: usize = 30;
const PREVIEWED_ROWS: usize = 3;
const PREVIEWED_COLUMNS: usize = 30;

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

/// That a row supersedes `other`, or is superseded by it.
pub struct RowRelation {
    /// Its place among the records.
    pub row: usize,
    pub is_passive: bool,
    pub other: String,
}

/// Whether a table in a page lists decisions. In a log, less has to show it.
pub fn is_of_decisions(lines: &[Line], is_log: bool, options: ReadOptions) -> bool {
    lines
        .first()
        .is_some_and(|(_, headings)| columns::show_decisions_in_page(headings, is_log, options.columns))
}

/// For a table in a page, whose rows may name the page's other entries.
pub fn read_in_page(name: &str, lines: &[Line], options: ReadOptions) -> (Rows, Vec<RowRelation>) {
    let headings = lines.first().map(|(_, headings)| headings.as_slice()).unwrap_or_default();
    let mut columns = columns::in_header(headings, options.columns);
    // A column before the decision's says what each is about, as in `Hosting | Not yet`.
    let before = columns
        .iter()
        .position(|column| *column == Some(Column::Text))
        .filter(|_| !columns.contains(&Some(Column::Title)));
    if let Some(subject) = columns[..before.unwrap_or(0)].iter_mut().rev().find(|column| column.is_none()) {
        *subject = Some(Column::Title);
    }
    records(name, headings, columns, lines.get(1..).unwrap_or_default(), "line", options)
}

/// `name` starts the key of a row that has an ID. The error is the reason why the table gives nothing.
pub fn read(
    name: &str,
    is_named: bool,
    lines: &[Line],
    unit: &'static str,
    options: ReadOptions,
) -> Result<Rows, Refusal> {
    let Some((at, _)) = header(lines, options) else { return Err(no_header(lines)) };
    let (headings, body) = (&lines[at].1, &lines[at + 1..]);
    if !columns::show_a_log(headings, options.columns) {
        if !is_named {
            return Err("it does not look like a decision log; name it to import it".into());
        } else if columns::hold_only_names(headings, options.columns) {
            return Err(no_header(&lines[at..]));
        }
    }
    let is_missing = |mapping: &&super::Mapping| !headings.iter().any(|heading| mapping.names(heading));
    if let Some(mapping) = options.columns.iter().find(is_missing) {
        return Err(
            format!("it has no column `{}`; its columns are {}", mapping.heading, listed(headings)).into()
        );
    }
    let (mut rows, relations) =
        records(name, headings, columns::in_header(headings, options.columns), body, unit, options);
    link(name, &mut rows, relations);
    if rows.records.is_empty() && rows.refused.listed.is_empty() {
        return Err("it has no rows below its header".into());
    }
    Ok(rows)
}

fn records(
    name: &str,
    headings: &[String],
    columns: Vec<Option<Column>>,
    body: &[Line],
    unit: &'static str,
    options: ReadOptions,
) -> (Rows, Vec<RowRelation>) {
    let is_date = |column| matches!(column, Some(Column::Date | Column::ValidFrom | Column::ValidUntil));
    let dates =
        body.iter().flat_map(|(_, cells)| cells.iter().zip(&columns)).filter(|(_, column)| is_date(**column));
    let order = options.dates.or_else(|| date::order_of(dates.map(|(cell, _)| cell.as_str())));
    // Whatever its heading, a column of statuses can say that a row no longer holds.
    let holds_statuses = |at: usize| {
        let filled =
            body.iter().take(200).filter_map(|(_, cells)| cells.get(at)).filter(|cell| !is_blank(cell));
        let (statuses, all) = filled.fold((0, 0), |(statuses, all), cell| {
            (statuses + usize::from(status::of_phrase(cell).is_some()), all + 1)
        });
        !columns.contains(&Some(Column::State)) && statuses * 2 > all
    };
    let remarks = (0..headings.len())
        .map(|at| columns[at].is_none() && (columns::holds_remarks(&headings[at]) || holds_statuses(at)))
        .collect();
    let table =
        Table { remarks, name, headings, columns, order, lists_losers: columns::list_losers(headings) };

    let mut rows = Rows { unit, ..Rows::default() };
    let (mut relations, mut band) = (Vec::new(), None);
    // A header is repeated where a log was printed by pages, or joined from several.
    for (number, cells) in body.iter().filter(|(_, cells)| cells != headings && !table.is_unused(cells)) {
        // A row of one cell that names a state heads the rows below it.
        let mut filled = cells.iter().filter(|cell| headings.len() > 1 && !is_blank(cell));
        if let Some(only) = filled.next().filter(|_| filled.next().is_none()) {
            band = state_of_group(only).filter(|_| cells[0] == *only && only.len() < 40);
            if band.is_some() {
                continue;
            }
        }
        let mut row = table.row(cells);
        if let Some((row, state)) =
            row.as_mut().ok().zip(band).filter(|(row, _)| row.record.state == State::Current)
        {
            row.record.state = state;
        }
        if row.is_ok() {
            relations.extend(table.relations(cells).into_iter().map(|(is_passive, other)| RowRelation {
                row: rows.records.len(),
                is_passive,
                other,
            }));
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
    (rows, relations)
}

fn no_header(lines: &[Line]) -> Refusal {
    let filled = |cells: &[String]| cells.iter().filter(|cell| !cell.is_empty()).count();
    let widest =
        lines.iter().take(MAX_TITLE_ROWS).enumerate().rev().max_by_key(|(_, (_, cells))| filled(cells));
    let Some((at, (_, headings))) = widest else { return "it has no rows".into() };
    let reason =
        Message::new(format!("none of its columns ({}) is known to hold the decision", listed(headings)));
    let column = |(place, heading): (usize, &String)| {
        let cells =
            lines[at + 1..].iter().filter_map(|(_, cells)| cells.get(place)).filter(|cell| !cell.is_empty());
        ColumnPreview {
            heading: heading.clone(),
            cells: cells
                .take(PREVIEWED_ROWS)
                .map(|cell| redact(cell).text.chars().take(80).collect())
                .collect(),
        }
    };
    let columns = headings
        .iter()
        .enumerate()
        .filter(|(_, heading)| !heading.is_empty())
        .take(PREVIEWED_COLUMNS)
        .map(column)
        .collect();
    Refusal { reason: reason.then(NextStep::NameColumn), columns }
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
    /// For each column, whether it is one of remarks.
    remarks: Vec<bool>,
    /// Its rows are options that were turned down.
    lists_losers: bool,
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
        if self.cell(cells, Column::State).is_none() {
            if self.cell(cells, Column::SupersededBy).is_some() {
                record.state = State::Superseded;
            } else if self.lists_losers {
                record.state = State::Rejected;
            }
        }
        if record.card.is_none() {
            let remarked = remark::read(&record.text);
            let others = self
                .remark_cells(cells)
                .filter_map(|(cell, is_for_remarks)| remark::of_cell(cell, is_for_remarks))
                .chain(self.lapsed(cells))
                .filter(|state| state.is_closed());
            let stated = remarked.status.as_ref().map(|(state, _)| *state).into_iter().chain(others).max();
            let is_open = record.state == State::Current && self.cell(cells, Column::State).is_none();
            record.state = stated
                .filter(|state| is_open || (state.is_closed() && !record.state.is_closed()))
                .unwrap_or(record.state);
            if record.text.contains("~~") {
                record.text = remarked.rest;
            }
        }
        row.finish()
    }

    /// Most logs count from 1, so an ID alone would not tell their rows apart.
    fn key(&self, cells: &[String]) -> Option<String> {
        let by_id =
            || self.cell(cells, Column::Id).map(|id| format!("{}#{}", self.name, id.replace("~~", "")));
        self.cell(cells, Column::Key).map(str::to_owned).or_else(by_id)
    }

    /// The cells in which people note that a row no longer holds.
    fn remark_cells<'a>(&self, cells: &'a [String]) -> impl Iterator<Item = (&'a str, bool)> {
        let all = cells.iter().zip(&self.columns).zip(&self.remarks);
        let remarks = all.filter(|((_, column), is_remark)| {
            **is_remark || matches!(column, Some(Column::Id | Column::Title | Column::Why))
        });
        remarks.map(|((cell, _), is_for_remarks)| (cell.as_str(), *is_for_remarks))
    }

    /// A `no` under a heading such as `Still valid?`.
    fn lapsed(&self, cells: &[String]) -> Option<State> {
        let mut unknown =
            cells.iter().zip(self.headings).zip(&self.columns).filter(|(_, column)| column.is_none());
        unknown.any(|((cell, heading), _)| columns::denies_validity(heading, cell)).then_some(State::Retired)
    }

    /// The rows that this one names, each with whether it is the successor.
    fn relations(&self, cells: &[String]) -> Vec<(bool, String)> {
        let in_clause = |clause: &str| {
            let all = words(head(clause, 200));
            let (relation, length) =
                RELATIONS.leading(&all).filter(|(found, _)| found.link == LinkType::Supersedes)?;
            Some((relation.passive, part(clause, all.get(length)?.span.start..).to_owned()))
        };
        let is_exported = self.cell(cells, Column::Card).is_some();
        let remarks = self
            .cell(cells, Column::Text)
            .into_iter()
            .chain(self.remark_cells(cells).map(|(cell, _)| cell))
            .filter(|cell| !is_exported && cell.contains(char::is_numeric));
        let remarks =
            remarks.flat_map(|cell| remark::read(cell).clauses.into_iter().chain([cell.to_owned()]));
        // In running text, only an ID names a row.
        let remarked = remarks.filter_map(|clause| {
            let (passive, named) = in_clause(&clause)?;
            Some((passive, pattern!(r"^(?:[A-Z]{1,6}-?|#)[0-9]+(?-u:\b)").find(&named)?.as_str().to_owned()))
        });
        let in_column = |column, passive| self.cell(cells, column).map(|names| (passive, names.to_owned()));
        let successors =
            in_column(Column::SupersededBy, true).or_else(|| in_clause(self.cell(cells, Column::State)?));
        let named = in_column(Column::Supersedes, false).into_iter().chain(successors).chain(remarked);
        let each = |(passive, names): (bool, String)| {
            let names = names.split([',', ';', '\n']).map(str::trim).filter(|name| !name.is_empty());
            Vec::from_iter(names.map(|name| (passive, name.to_owned())))
        };
        named.flat_map(each).collect()
    }
}

fn link(table: &str, rows: &mut Rows, relations: Vec<RowRelation>) {
    let mut places: HashMap<String, usize> = HashMap::new();
    for (at, (_, record)) in rows.records.iter().enumerate().filter(|_| !relations.is_empty()) {
        let Some(key) = &record.key else { continue };
        places.entry(loose(key.strip_prefix(table).unwrap_or(key))).or_insert(at);
        places.insert(key.clone(), at);
        places.extend(record.card.map(|card| (card.to_string(), at)));
    }
    for RowRelation { row: own, is_passive: passive, other: name } in relations {
        let name = name.as_str();
        let other = places.get(name).or_else(|| places.get(&loose(name))).copied();
        let (newer, older) = if passive { (other, Some(own)) } else { (Some(own), other) };
        // A key that is not in this table may be from an earlier import.
        let key = older.map_or_else(|| Some(name.to_owned()), |at| rows.records[at].1.key.clone());
        if let Some((newer, key)) = newer.zip(key) {
            rows.records[newer].1.links.push((LinkType::Supersedes, key));
        } else {
            let problem = format!("`{}` is not the ID of a row here, so no link was made", head(name, 40));
            rows.warnings.push(rows.records[own].0, problem);
        }
        let record = &mut rows.records[own].1;
        if passive && other.is_none() && record.state == State::Current {
            record.state = State::Superseded;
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

/// A spreadsheet writes `12.50`, `1,200.50` or `1200,50` for a number, so here each is one. `1,200` could be either of two.
fn value_of(cell: &str) -> FieldValue {
    let with_point = pattern!(
        r"^-?(?:(?:0|[1-9][0-9]{0,11})\.[0-9]{2}|[1-9][0-9]{0,2}(?:(?:[,' ][0-9]{3}){1,3}\.[0-9]{1,4}|(?:,[0-9]{3}){2,3}))$"
    );
    let with_comma = pattern!(
        r"^-?(?:(?:0|[1-9][0-9]{0,11}),[0-9]{2}|[1-9][0-9]{0,2}(?:[. \u{a0}\u{202f}][0-9]{3}){1,3},[0-9]{1,4})$"
    );
    let mark = if with_point.is_match(cell) {
        '.'
    } else if with_comma.is_match(cell) {
        ','
    } else {
        return typed(cell);
    };
    let digits = cell.chars().filter(|c| c.is_ascii_digit() || *c == '-' || *c == mark);
    FieldValue::from_typed(&digits.map(|c| if c == mark { '.' } else { c }).collect::<String>())
}
