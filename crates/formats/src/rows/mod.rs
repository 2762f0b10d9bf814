//! Files that hold a record in each row: JSON lines and arrays, and tables.

mod columns;
mod memories;
mod overflow;
mod row;
pub mod sheets;
pub mod table;

use std::cell::Cell;
use std::collections::{BTreeSet, HashSet};
use std::fmt;
use std::fs::File;
use std::io::{BufRead, Read};
use std::path::Path;

use memcourt_core::limits::{RECORD_BYTES, ROWS_FILE_BYTES};
use memcourt_core::record::Record;
use memcourt_core::{Authority, Message, State};
use rayon::prelude::*;
use serde::de::{Deserializer, IgnoredAny, SeqAccess, Visitor};
use serde_json::value::RawValue;

pub use self::columns::{Mapping, says_decided};
pub use self::overflow::Overflow;
use self::row::Row;
use crate::markup::MERGE_CONFLICT;
use crate::{ReadOptions, Reading, Skipped, decode, too_large, unreadable};

/// Rows are parsed on all cores, about this many bytes at a time.
const BATCH_BYTES: usize = 1 << 20;
/// An array's element is held whole before its size is known.
const MOST_HELD: usize = 2 * RECORD_BYTES;
/// Past this many rows of JSON, the rest are an [`Overflow`].
const MOST_IN_MEMORY: usize = 10_000;
/// Past this many problems of one sort in a file, the rest are only counted.
const MAX_LISTED: usize = 100;

/// Whether a file is an exported ledger, which is restored rather than imported.
pub fn is_ledger(path: &Path) -> bool {
    let mut line = Vec::new();
    let mut read = |file| decode::unicode_stream(file).take(64 << 10).read_until(b'\n', &mut line);
    path.is_file() && File::open(path).and_then(&mut read).is_ok() && is_event(&line)
}

fn is_event(line: &[u8]) -> bool {
    #[derive(serde::Deserialize)]
    struct Event {
        #[serde(rename = "envelope")]
        _envelope: IgnoredAny,
        #[serde(rename = "signature")]
        _signature: IgnoredAny,
    }
    line.trim_ascii_start().starts_with(b"{") && serde_json::from_slice::<Event>(line).is_ok()
}

#[derive(Default)]
pub struct Rows {
    /// `line` or `row`: what the numbers below count.
    unit: &'static str,
    records: Vec<(usize, Record)>,
    refused: Problems,
    warnings: Problems,
    unknown_names: BTreeSet<String>,
    guessed: Option<&'static str>,
    /// What should be said about the file as a whole.
    remarks: Vec<String>,
    overflow: Overflow,
    /// Why a row could not be added to that.
    failure: Option<std::io::Error>,
    /// Rows not yet parsed, and their size.
    batch: Vec<(usize, Vec<u8>)>,
    batch_bytes: usize,
    has_conflict: bool,
}

#[derive(Default)]
struct Problems {
    listed: Vec<(usize, Message)>,
    more: usize,
}

impl Problems {
    fn push(&mut self, number: usize, problem: impl Into<Message>) {
        if self.listed.len() < MAX_LISTED {
            self.listed.push((number, problem.into()));
        } else {
            self.more += 1;
        }
    }

    fn messages(mut self, unit: &str) -> impl Iterator<Item = Message> {
        self.listed.sort();
        let more = (self.more > 0)
            .then(|| format!("{} more rows have problems; mend those above to see them", self.more));
        self.listed
            .into_iter()
            .map(move |(number, problem)| problem.at(format_args!("{unit} {number}")))
            .chain(more.map(Message::new))
    }
}

/// The error is the reason why the whole file is skipped.
pub fn read(path: &Path, named: bool, options: ReadOptions) -> Result<Rows, String> {
    let file = File::open(path).map_err(unreadable)?;
    if file.metadata().map_err(unreadable)?.len() > ROWS_FILE_BYTES {
        return Err(too_large(ROWS_FILE_BYTES, "a file of rows"));
    }
    if is_ledger(path) {
        return Err("it is an exported ledger; import it on its own to restore it".into());
    }
    let (mut reader, guessed) = decode::stream(file).map_err(unreadable)?;
    let mut rows = Rows { guessed, unit: "row", ..Rows::default() };
    (rows.overflow.dates, rows.overflow.columns) = (options.dates, options.columns.to_vec());
    // A BOM is read on its own, so the start of the text may take more than one read.
    let mut start = Vec::new();
    (&mut reader).take(4096).read_to_end(&mut start).map_err(unreadable)?;
    let is_json = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("json"));
    let text = start.trim_ascii_start();
    let is_array =
        text.strip_prefix(b"[").is_some_and(|rest| is_json || rest.trim_ascii_start().starts_with(b"{"));
    let is_indented = text.starts_with(b"{\n") || text.starts_with(b"{\r");
    let reader = start.as_slice().chain(reader);
    if is_array || is_indented {
        rows.read_values(reader, is_array);
    } else {
        rows.unit = "line";
        rows.read_lines(reader).map_err(unreadable)?;
    }
    rows.parse_batch();
    rows.failure.take().map_or_else(|| rows.overflow.finish(), Err).map_err(|error| {
        format!(
            "its rows cannot be set aside in the temporary folder ({error}); free some space, or set TMPDIR"
        )
    })?;
    if rows.has_conflict {
        return Err(MERGE_CONFLICT.into());
    }
    match rows.refused.listed.first() {
        _ if !rows.records.is_empty() => Ok(rows),
        // A folder is full of JSON that was never meant as rows.
        _ if is_json && !named => Ok(Rows::default()),
        Some((number, problem)) => {
            Err(format!("{} {number}: {problem}; no row in the file could be read", rows.unit))
        }
        None => Err("it has no rows".into()),
    }
}

impl Rows {
    /// Adds the rows of `file`, short of those whose key is a file's, or is among the `keys` that this file has used.
    pub fn add_to(
        mut self,
        reading: &mut Reading,
        file: &str,
        file_keys: &HashSet<&str>,
        keys: &mut HashSet<String>,
    ) -> std::io::Result<()> {
        self.records.extend(self.overflow.recall(file_keys)?);
        reading.records.reserve(self.records.len());
        keys.reserve(self.records.len());
        for (number, record) in self.records {
            match &record.key {
                Some(key) if file_keys.contains(key.as_str()) || !keys.insert(key.clone()) => {
                    self.refused.push(number, key_is_taken(key));
                }
                _ => reading.records.push(record),
            }
        }
        reading.skipped.extend(self.refused.messages(self.unit).map(|reason| Skipped::new(file, reason)));
        let names = Vec::from_iter(self.unknown_names).join("`, `");
        let unknown = (!names.is_empty())
            .then(|| format!("`{names}` was not imported; put other values under `fields`"));
        let warnings = self.guessed.map(decode::guess_warning).into_iter().chain(unknown).chain(self.remarks);
        let warnings = warnings.map(Message::new).chain(self.warnings.messages(self.unit));
        reading.warnings.extend(warnings.map(|warning| warning.at(file)));
        self.overflow.origin = Some(file.into());
        reading.overflows.extend(Some(self.overflow).filter(|overflow| overflow.count() > 0));
        Ok(())
    }

    /// For the rows of a sheet that is called `Rejected` or the like.
    fn file_under(&mut self, state: State) {
        let current = self.records.iter_mut().filter(|(_, record)| record.state == State::Current);
        current.for_each(|(_, record)| record.state = state);
    }

    pub fn lower_to(&mut self, authority: Authority) {
        self.records.iter_mut().for_each(|(_, record)| record.authority = record.authority.min(authority));
    }

    /// Each record with its line. What is left has only the problems to report.
    pub fn take_records(&mut self) -> Vec<(usize, Record)> {
        std::mem::take(&mut self.records)
    }

    /// Lines end in LF, CRLF or CR. An overlong one is passed over without being held.
    fn read_lines(&mut self, mut reader: impl BufRead) -> std::io::Result<()> {
        let (mut line, mut number, mut after_return) = (Vec::new(), 1, false);
        loop {
            let buffer = reader.fill_buf()?;
            if buffer.is_empty() {
                self.push(number, line);
                return Ok(());
            }
            let end = memchr::memchr2(b'\n', b'\r', buffer);
            if line.len() <= RECORD_BYTES {
                line.extend_from_slice(&buffer[..end.unwrap_or(buffer.len())]);
            }
            if end.is_some() && !(after_return && buffer[0] == b'\n') {
                self.push(number, std::mem::take(&mut line));
                number += 1;
            }
            after_return = end.is_some_and(|end| buffer[end] == b'\r');
            let used = end.map_or(buffer.len(), |end| end + 1);
            reader.consume(used);
        }
    }

    /// An array, or objects that each span several lines. Nothing after a syntax error can be read.
    fn read_values(&mut self, reader: impl BufRead, is_array: bool) {
        let held = &Cell::new(0);
        let mut json =
            serde_json::Deserializer::from_reader(std::io::BufReader::new(Metered { reader, held }));
        let mut elements = Elements { rows: self, count: 0, held };
        let result = if is_array {
            json.deserialize_seq(&mut elements).and_then(|()| json.end())
        } else {
            json.into_iter().try_for_each(|value| value.map(|value: Box<RawValue>| elements.push(&value)))
        };
        if let Err(error) = result {
            let number = elements.count + 1;
            let problem = match held.get() > MOST_HELD {
                true => format!("{}. The rest of the file was not read", too_large(RECORD_BYTES, "one row")),
                false => format!("it is not valid JSON ({error}), so the rest of the file was not read"),
            };
            self.refused.push(number, problem);
        }
    }

    fn push(&mut self, number: usize, row: Vec<u8>) {
        self.has_conflict |= row.starts_with(b"<<<<<<< ");
        if row.len() > RECORD_BYTES {
            self.refused.push(number, too_large(RECORD_BYTES, "one row"));
        } else if !row.trim_ascii().is_empty() {
            self.batch_bytes += row.len();
            self.batch.push((number, row));
        }
        if self.batch_bytes > BATCH_BYTES {
            self.parse_batch();
        }
    }

    fn parse_batch(&mut self) {
        let options = ReadOptions { dates: self.overflow.dates, columns: &self.overflow.columns };
        let read = |(number, json): (usize, Vec<u8>)| (number, row::read(&json, options), json);
        let parsed: Vec<_> = self.batch.par_drain(..).map(read).collect();
        self.batch_bytes = 0;
        for (number, rows, json) in parsed {
            let is_alone = rows.len() == 1;
            for row in rows {
                let Some(record) = self.note(number, row) else { continue };
                let stands_apart = is_alone && record.links.is_empty() && !record.is_private;
                if let Some(key) = record.key.as_ref().filter(|key| !self.overflow.claim_key(key)) {
                    self.refused.push(number, key_is_taken(key));
                } else if !stands_apart || self.records.len() < MOST_IN_MEMORY {
                    self.records.push((number, record));
                } else if self.failure.is_none() {
                    self.failure = self.overflow.push(number, &json).err();
                }
            }
        }
    }

    fn take(&mut self, number: usize, row: Result<Row, String>) {
        let record = self.note(number, row);
        self.records.extend(record.map(|record| (number, record)));
    }

    /// Keeps what there is to say about the row.
    fn note(&mut self, number: usize, row: Result<Row, String>) -> Option<Record> {
        let row = row.map_err(|problem| self.refused.push(number, problem)).ok()?;
        row.warnings.into_iter().for_each(|warning| self.warnings.push(number, warning));
        let room = 20_usize.saturating_sub(self.unknown_names.len());
        self.unknown_names.extend(row.unknown_names.into_iter().take(room));
        Some(row.record)
    }
}

fn key_is_taken(key: &str) -> String {
    format!("the key `{key}` is already taken; give each row its own")
}

/// Ends the input once an element has grown too large to pass over.
struct Metered<'a, R> {
    reader: R,
    held: &'a Cell<usize>,
}

impl<R: Read> Read for Metered<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let read = if self.held.get() > MOST_HELD { 0 } else { self.reader.read(buffer)? };
        self.held.set(self.held.get() + read);
        Ok(read)
    }
}

/// Hands over an array's elements one at a time, so that the array is never held whole.
struct Elements<'a> {
    rows: &'a mut Rows,
    count: usize,
    /// The bytes that were read since the last element.
    held: &'a Cell<usize>,
}

impl Elements<'_> {
    fn push(&mut self, value: &RawValue) {
        self.count += 1;
        self.held.set(0);
        self.rows.push(self.count, value.get().into());
    }
}

impl<'de> Visitor<'de> for &mut Elements<'_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of rows")
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut elements: A) -> Result<(), A::Error> {
        while let Some(value) = elements.next_element::<Box<RawValue>>()? {
            self.push(&value);
        }
        Ok(())
    }
}
