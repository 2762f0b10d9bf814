//! CSV, TSV and Excel files, as grids of cells.

use std::borrow::Cow;
use std::io::{self, BufReader, Read};

use calamine::{DataRef, Dimensions, Reader, SheetType, SheetVisible, Xlsx, XlsxError};

use memcourt_core::limits::{TABLE_BYTES, TABLE_COLUMNS, UNPACKED_WORKBOOK_BYTES, size};

use super::Rows;
use super::table::{self, Line, MAX_TITLE_ROWS};
use crate::markup::{MERGE_CONFLICT, has_conflict_marks};
use crate::pages::state_of_group;
use crate::walk::Source;
use crate::words::head;
use crate::{ReadOptions, Refusal, decode, too_large, unreadable};

const SEPARATORS: [u8; 4] = [b',', b';', b'\t', b'|'];

pub fn delimited(source: &Source, options: ReadOptions) -> Result<Vec<Rows>, Refusal> {
    check_size(source)?;
    let bytes = std::fs::read(&source.path).map_err(unreadable)?;
    if bytes.starts_with(b"PK\x03\x04") {
        return workbook(source, options);
    }
    let decoded = decode(&bytes).map_err(|error| error.to_string())?;
    drop(bytes);
    let text = decoded.text.as_str();
    let fit = |separator: &u8| {
        let opening = tightened(head(text, 1 << 20), *separator);
        let start: Vec<Line> = lines(&opening, *separator).take(MAX_TITLE_ROWS).collect();
        let width = |(_, cells): &Line| cells.len();
        match table::header(&start, options) {
            Some((at, known)) => (known, width(&start[at])),
            None => (0, start.iter().map(width).sum()),
        }
    };
    // Of equals the last is taken, and that should be the comma.
    let separator = SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(b',');
    let text = &*tightened(text, separator);
    let mut lines: Vec<Line> = lines(text, separator).collect();
    if has_conflict_marks(text)
        && lines.iter().any(|(_, cells)| has_conflict_marks(&cells[0]) && cells.len() == 1)
    {
        return Err(MERGE_CONFLICT.into());
    }
    if let Some(line) = unclosed_quote(text, separator) {
        return Err(format!("line {line}: a quotation mark is never closed; close it, or double it").into());
    }
    if let Some((line, _)) = lines.iter().find(|(_, cells)| cells.len() > TABLE_COLUMNS) {
        return Err(too_wide(format_args!("line {line}")).into());
    }
    // What a last row has lost may be its status.
    let is_cut =
        |[above, before, last]: &[Line; 3]| last.1.len() < before.1.len() && before.1.len() == above.1.len();
    let cut =
        (!text.ends_with('\n') && lines.last_chunk().is_some_and(is_cut)).then(|| lines.pop()).flatten();
    let mut rows = table::read(&source.key, source.named, &lines, "line", options)?;
    cut.into_iter().for_each(|(line, _)| {
        rows.refused.push(line, "the file ends within this row, so it seems to be cut short; complete it")
    });
    Ok(vec![Rows { guessed: decoded.guessed, ..rows }])
}

fn too_wide(place: std::fmt::Arguments) -> String {
    format!("{place} has a cell past the limit of {TABLE_COLUMNS} columns; delete those columns")
}

/// The rows that are not empty.
fn lines(text: &str, separator: u8) -> impl Iterator<Item = Line> {
    reader(separator).from_reader(text.as_bytes()).into_records().map_while(Result::ok).filter_map(|record| {
        // The reader places a record before the blank lines that it passed over.
        let start = record.position()?;
        let blank =
            text.as_bytes().get(start.byte() as usize..)?.iter().take_while(|byte| **byte == b'\n').count();
        let mut cells: Vec<String> = record.iter().take(TABLE_COLUMNS).map(tidy).collect();
        // One more cell stands for all that lie past the limit.
        cells.extend(record.iter().skip(TABLE_COLUMNS).map(tidy).find(|cell| !cell.is_empty()));
        cells.iter().any(|cell| !cell.is_empty()).then_some((start.line() as usize + blank, cells))
    })
}

fn tidy(cell: &str) -> String {
    cell.trim().to_owned()
}

/// Spaces after the separator would keep the reader from seeing a cell's quotation marks.
fn tightened(text: &str, separator: u8) -> Cow<'_, str> {
    if !text.contains(" \"") {
        return text.into();
    }
    let (mut tight, mut cell_start, mut is_quoted, mut was_quoted) =
        (String::with_capacity(text.len()), 0, false, false);
    for c in text.chars() {
        if c == '"' && !was_quoted && tight.as_bytes()[cell_start..].iter().all(|byte| *byte == b' ') {
            tight.truncate(cell_start);
            was_quoted = true;
        }
        is_quoted ^= c == '"' && was_quoted;
        tight.push(c);
        if !is_quoted && (c == '\n' || c == char::from(separator)) {
            (cell_start, was_quoted) = (tight.len(), false);
        }
    }
    tight.into()
}

/// The row whose quotation mark would swallow the rest of the file, which the reader allows. It would swallow an
/// added last row too.
fn unclosed_quote(text: &str, separator: u8) -> Option<u64> {
    let last = reader(separator)
        .from_reader(text.as_bytes().chain(&b"\n\0"[..]))
        .into_byte_records()
        .last()?
        .ok()?;
    (last.as_slice() != b"\0").then_some(last.position()?.line())
}

fn reader(separator: u8) -> csv::ReaderBuilder {
    let mut builder = csv::ReaderBuilder::new();
    builder.has_headers(false).flexible(true).delimiter(separator);
    builder
}

/// A workbook's strings and styles are unpacked whole, so a small file could fill the memory.
/// They are counted as they unpack, because the sizes that an archive states can be false.
fn check_unpacked_size(source: &Source) -> Result<(), String> {
    let file = std::fs::File::open(&source.path).map_err(unreadable)?;
    // What is wrong with an archive that does not open is for the workbook's reader to say.
    let Ok(mut archive) = zip::ZipArchive::new(BufReader::new(file)) else { return Ok(()) };
    let mut room = UNPACKED_WORKBOOK_BYTES;
    for at in 0..archive.len() {
        let Ok(part) = archive.by_index(at) else { continue };
        let unpacked = io::copy(&mut part.take(room + 1), &mut io::sink()).map_err(unreadable)?;
        room = room.checked_sub(unpacked).ok_or_else(|| {
            format!(
                "it unpacks to more than the {} limit for a workbook; split it",
                size(UNPACKED_WORKBOOK_BYTES)
            )
        })?;
    }
    Ok(())
}

/// Every visible sheet that has a header.
pub fn workbook(source: &Source, options: ReadOptions) -> Result<Vec<Rows>, Refusal> {
    check_size(source)?;
    let damaged = |error: XlsxError| {
        format!("it cannot be read as a workbook ({error}); save it again as .xlsx or CSV")
    };
    check_unpacked_size(source)?;
    let mut book: Xlsx<BufReader<_>> = calamine::open_workbook(&source.path).map_err(damaged)?;
    let sheets = book.sheets_metadata().to_vec();
    let (mut tables, mut passed_over, mut room) = (Vec::<Rows>::new(), Vec::new(), TABLE_BYTES);
    for sheet in sheets.iter().filter(|sheet| sheet.typ == SheetType::WorkSheet) {
        if sheet.visible != SheetVisible::Visible {
            passed_over.push(Refusal::from(format!("sheet `{}`: it is hidden", sheet.name)));
            continue;
        }
        // Cell by cell, because one stray cell far away would make a full grid enormous.
        let mut reader = book.worksheet_cells_reader(&sheet.name).map_err(damaged)?;
        let mut lines: Vec<Line> = Vec::new();
        while let Some(cell) = reader.next_cell().map_err(damaged)? {
            let (row, column) = cell.get_position();
            let (number, column, text) = (row as usize + 1, column as usize, shown(cell.get_value()));
            if text.is_empty() {
                continue;
            }
            if column >= TABLE_COLUMNS {
                return Err(too_wide(format_args!("row {number} of sheet `{}`", sheet.name)).into());
            }
            if lines.last().is_none_or(|(last, _)| *last != number) {
                lines.push((number, Vec::new()));
            }
            let Some((_, cells)) = lines.last_mut() else { continue };
            let added = (column + 1).saturating_sub(cells.len());
            room = room
                .checked_sub(text.len() + added * size_of::<String>())
                .ok_or_else(|| too_large(TABLE_BYTES, "a table"))?;
            cells.resize(cells.len() + added, String::new());
            cells[column] = text;
        }
        drop(reader);
        let merged = book.merge_cells_by_sheet_name(&sheet.name).map_err(damaged)?;
        fill_merged(&mut lines, &merged, &mut room)?;
        // A cell beyond the last heading is no sign of a stray separator here.
        let width = lines.iter().map(|(_, cells)| cells.len()).max().unwrap_or_default();
        lines.iter_mut().take(MAX_TITLE_ROWS).for_each(|(_, cells)| cells.resize(width, String::new()));
        let name =
            if tables.is_empty() { source.key.clone() } else { format!("{}#{}", source.key, sheet.name) };
        match table::read(&name, source.named, &lines, "row", options) {
            Ok(mut rows) => {
                state_of_group(&sheet.name).into_iter().for_each(|state| rows.file_under(state));
                tables.push(rows);
            }
            Err(_) if lines.is_empty() => {}
            Err(refusal) => passed_over.push(Refusal {
                reason: refusal.reason.at(format_args!("sheet `{}`", sheet.name)),
                ..refusal
            }),
        }
    }
    match tables.first_mut() {
        Some(first) => {
            first.remarks =
                passed_over.iter().map(|refusal| format!("not imported: {}", refusal.reason)).collect()
        }
        None => return Err(passed_over.into_iter().next().unwrap_or_else(|| "it has no rows".into())),
    }
    Ok(tables)
}

/// A cell that is merged down over several rows speaks for each of them.
fn fill_merged(lines: &mut [Line], merged: &[Dimensions], room: &mut usize) -> Result<(), String> {
    for Dimensions { start: (top, column), end: (bottom, _) } in merged {
        let (first, column) =
            (lines.partition_point(|(number, _)| *number <= *top as usize), *column as usize);
        let value = lines
            .get(first)
            .filter(|(number, _)| *number == *top as usize + 1)
            .and_then(|(_, cells)| cells.get(column));
        let Some(value) = value.cloned() else { continue };
        for (_, cells) in
            lines[first + 1..].iter_mut().take_while(|(number, _)| *number <= *bottom as usize + 1)
        {
            let added = (column + 1).saturating_sub(cells.len());
            *room = room
                .checked_sub(value.len() + (added + 1) * size_of::<String>())
                .ok_or_else(|| too_large(TABLE_BYTES, "a table"))?;
            cells.resize(cells.len() + added, String::new());
            cells[column].clone_from(&value);
        }
    }
    Ok(())
}

fn shown(value: &DataRef) -> String {
    match value {
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => plain(text),
        DataRef::SharedString(text) => plain(text),
        DataRef::Int(number) => number.to_string(),
        DataRef::Float(number) => number.to_string(),
        DataRef::Bool(value) => value.to_string(),
        DataRef::DateTime(time) if time.is_datetime() && (1.0..3e6).contains(&time.as_f64()) => {
            let (year, month, day, ..) = time.to_ymd_hms_milli();
            format!("{year:04}-{month:02}-{day:02}")
        }
        DataRef::DateTime(time) => time.as_f64().to_string(),
        DataRef::Error(error) => error.to_string(),
        DataRef::Empty => String::new(),
    }
}

fn plain(text: &str) -> String {
    text.trim().replace("\r\n", "\n")
}

fn check_size(source: &Source) -> Result<(), String> {
    let size = source.path.metadata().map_err(unreadable)?.len();
    if size > TABLE_BYTES as u64 { Err(too_large(TABLE_BYTES, "a table")) } else { Ok(()) }
}
