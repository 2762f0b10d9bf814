//! Reads decision records, notes and rows into [`Record`]s, and spells cards as files.
//!
//! A file passes through `walk` (which files, under which keys), `decode` (bytes to text), `pages`
//! (one record, or one for each part), `markup` (text to blocks) and `decision` or `rows` (what it
//! states). `references` and `succession` then work across files. A new format is a variant of
//! `walk::Format` and a reader called from `gather`. Nothing here changes a file, and bad input is
//! reported beside whatever could be read.

pub mod archive;
mod categories;
mod decision;
mod decode;
mod gather;
mod markup;
pub mod meeting;
pub mod mermaid;
mod pages;
mod references;
mod rows;
pub mod rule_files;
pub mod spreadsheet;
mod succession;
pub mod vault;
mod walk;
mod words;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use memcourt_core::date;
pub use memcourt_core::date::DateOrder;
use memcourt_core::limits::{RECORD_BYTES, size};
use memcourt_core::record::Record;
use memcourt_core::{CardId, Message, State};

pub use crate::decode::{DecodeError, Decoded, decode, unicode_stream, without_mark};
pub use crate::gather::read_changed;
pub use crate::references::references_in;
pub use crate::rows::{Mapping, Overflow, is_ledger};
use crate::walk::Format;
pub use crate::walk::is_passed_over_by_name;

/// The property, column or comment that marks what a private export wrote.
const PRIVATE_MARK: &str = "memcourt_private";

/// All that some files state, and what could not be taken from them.
#[derive(Debug, Default)]
pub struct Reading {
    /// In the order of the paths, and within a folder by name. No two share a key.
    pub records: Vec<Record>,
    /// The further records of long files, which no other record names.
    pub overflows: Vec<Overflow>,
    pub skipped: Vec<Skipped>,
    /// Each begins with the file that it is about.
    pub warnings: Vec<Message>,
    /// How many decision records state no status, and so were read as current.
    pub without_status: usize,
    /// Notes that an export wrote, each with the key of its file.
    pub notes: Vec<(String, vault::Note)>,
    /// How many files were known already, and so gave no record.
    pub unchanged: usize,
    /// The keys of the files that were read as rules. Each states all the rules that it has.
    pub rule_files: Vec<String>,
    /// The keys of the files that were read as logs.
    pub logs: Vec<String>,
    /// The files were sent, so their names are not paths on this machine.
    pub is_uploaded: bool,
}

impl Reading {
    /// Adds what other files state. A record that has been read already is kept as it is.
    pub fn append(&mut self, mut other: Self) {
        let read: HashSet<_> = self.records.iter().filter_map(|record| record.origin.clone()).collect();
        other.records.retain(|record| record.origin.as_ref().is_none_or(|origin| !read.contains(origin)));
        self.records.append(&mut other.records);
        other
            .overflows
            .retain(|overflow| overflow.origin.as_ref().is_none_or(|origin| !read.contains(origin)));
        self.overflows.append(&mut other.overflows);
        self.skipped.append(&mut other.skipped);
        self.warnings.append(&mut other.warnings);
        self.notes.append(&mut other.notes);
        self.rule_files.append(&mut other.rule_files);
        self.logs.append(&mut other.logs);
        self.without_status += other.without_status;
        self.unchanged += other.unchanged;
    }
}

/// What has been erased from a memory, and so has to leave the files that were exported from it.
#[derive(Debug, Default)]
pub struct Erased {
    pub cards: HashSet<CardId>,
    /// The cards that lost a topic which they had taken from one of those.
    pub topics: HashSet<CardId>,
}

/// What the user has said about the files, where they do not say it themselves.
#[derive(Debug, Clone, Copy, Default)]
pub struct ReadOptions<'a> {
    pub dates: Option<DateOrder>,
    pub columns: &'a [Mapping],
}

/// A file, or a row of one, that gave no record.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct Skipped {
    pub path: String,
    /// For a row, this begins with its line.
    pub reason: Message,
    /// For a table whose columns could not be told: those to choose from.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub columns: Vec<ColumnPreview>,
}

impl Skipped {
    pub fn new(path: impl Into<String>, reason: impl Into<Message>) -> Self {
        Self { path: path.into(), reason: reason.into(), columns: Vec::new() }
    }
}

#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, schemars::JsonSchema)]
pub struct ColumnPreview {
    pub heading: String,
    /// The start of its first cells.
    pub cells: Vec<String>,
}

/// A [`Skipped`] that has yet to be given its path.
struct Refusal {
    reason: Message,
    columns: Vec<ColumnPreview>,
}

impl<T: Into<Message>> From<T> for Refusal {
    fn from(reason: T) -> Self {
        Self { reason: reason.into(), columns: Vec::new() }
    }
}

/// A named path that is not there.
#[derive(Debug, thiserror::Error)]
#[error("cannot find `{}`: {cause}; check the path", .path.display())]
pub struct ReadError {
    pub path: PathBuf,
    pub cause: std::io::Error,
}

/// Reads the files and folders in `paths`, which are absolute or relative to the current folder.
///
/// Keys are relative to `root` where they can be. `progress` is told how many files are done, and
/// how many there are.
pub fn read(
    root: &Path,
    paths: &[PathBuf],
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Reading, ReadError> {
    read_changed(root, paths, ReadOptions::default(), &|_| false, progress)
}

/// The state that a file's own status gives it, whatever other records say about it.
///
/// `None` when the file states no status, or is not a record.
pub fn stated_state(path: &Path, bytes: &[u8]) -> Option<State> {
    let Format::Page(markup) = Format::of(path)? else { return None };
    let text = markup::settled_text(markup, decode_record(bytes).ok()?.text).ok()?;
    let page = decision::read(path, markup, text, decision::Hints::default()).ok()?;
    let state = page.record.state;
    if state == State::Current && page.identity.names_a_successor() {
        return Some(State::Superseded);
    }
    page.record.fields.contains_key("status").then_some(state)
}

fn decode_record(bytes: &[u8]) -> Result<Decoded, String> {
    if bytes.len() > RECORD_BYTES {
        return Err(too_large(RECORD_BYTES, "one record"));
    }
    decode(bytes).map_err(|error| error.to_string())
}

/// Reads just far enough to tell that a file is over the limit.
fn read_bounded(path: &Path) -> Result<Vec<u8>, String> {
    // Room for an ordinary note saves several small reads.
    let mut bytes = Vec::with_capacity(8 << 10);
    std::fs::File::open(path)
        .and_then(|file| file.take(RECORD_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
}

fn too_large(limit: impl TryInto<u64>, what: &str) -> String {
    format!("it is larger than the {} limit for {what}; split it", size(limit))
}

fn unreadable(error: std::io::Error) -> String {
    format!("it cannot be read: {error}")
}

#[expect(clippy::expect_used, reason = "every pattern is a constant, and the tests run it")]
fn compile(source: &'static str) -> regex::Regex {
    regex::Regex::new(source).expect("a valid pattern")
}

/// Compiles a pattern that is written in this crate, on first use.
macro_rules! pattern {
    ($source:expr) => {{
        static PATTERN: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| $crate::compile($source));
        &*PATTERN
    }};
}
pub(crate) use pattern;

/// Whether the name of the file at `path` says that it is a log of decisions.
pub fn is_named_a_log(path: &Path) -> bool {
    Format::of(path).is_some() && pages::is_called_a_log(path, "")
}
