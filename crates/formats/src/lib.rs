//! Reads decision records, notes and rows into [`Record`]s.
//!
//! A file passes through `walk` (which files, under which keys), `decode` (bytes to text), `markup`
//! (text to blocks) and `decision` or `rows` (what it states). `references` and `succession` then
//! work across files. A new format is a variant of `walk::Format` and a reader called from
//! `read_source`. Nothing here writes, and bad input is reported beside whatever could be read.

mod date;
mod decision;
mod decode;
mod markup;
mod references;
mod rows;
mod succession;
mod walk;
mod words;

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use memcourt_core::State;
use memcourt_core::record::Record;
use rayon::prelude::*;

use crate::decision::Page;
pub use crate::decode::{DecodeError, Decoded, decode};
use crate::markup::Markup;
use crate::rows::Rows;
pub use crate::rows::is_ledger;
use crate::walk::{Format, Source};

/// The most that one record can hold, be it a file or a row.
const MAX_RECORD_BYTES: usize = 8 << 20;

/// All that some files state, and what could not be taken from them.
#[derive(Debug, Default)]
pub struct Reading {
    /// In the order of the paths, and within a folder by name. No two share a key.
    pub records: Vec<Record>,
    pub skipped: Vec<Skipped>,
    /// Each begins with the file that it is about.
    pub warnings: Vec<String>,
    /// How many decision records state no status, and so were read as current.
    pub without_status: usize,
}

/// A file, or a row of one, that gave no record.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize)]
pub struct Skipped {
    pub path: String,
    /// For a row, this begins with its line.
    pub reason: String,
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
    let root = walk::Root::new(root);
    let mut reading = Reading::default();
    let sources = root.sources(paths, &mut reading.skipped)?;
    let done = Mutex::new(0);
    let contents: Vec<_> = sources
        .par_iter()
        .map(|source| {
            let content = read_source(source);
            // Held across the call, so that the count never appears to go backwards.
            if let Ok(mut done) = done.lock() {
                *done += 1;
                progress(*done, sources.len());
            }
            content
        })
        .collect();

    // A row may not take the key of a file, whichever of the two is read first.
    let mut keys: HashSet<String> = sources.iter().map(|source| source.key.clone()).collect();
    let mut identities = Vec::new();
    for (source, content) in sources.iter().zip(contents) {
        match content {
            Ok(Content::Page(page)) => {
                reading.without_status += usize::from(page.without_status);
                reading.warnings.extend(page.warnings.iter().map(|text| format!("{}: {text}", source.key)));
                identities.push((reading.records.len(), page.identity));
                reading.records.push(page.record);
            }
            Ok(Content::Rows(rows)) => rows.add_to(&mut reading, &source.key, &mut keys),
            Err(reason) => reading.skipped.push(Skipped { path: source.key.clone(), reason }),
        }
    }

    // Neighbours take part in supersession but are not imported, so a record reads the same
    // whether it is named alone or with its folder.
    let wanted = reading.records.len();
    let decisions = identities.iter().filter(|(_, identity)| identity.is_decision);
    let linked: Vec<PathBuf> = decisions.clone().flat_map(|(_, identity)| identity.linked_files()).collect();
    let folders: HashSet<&Path> = decisions.map(|(_, identity)| identity.folder.as_path()).collect();
    let neighbours: Vec<Content> = root
        .neighbours(&sources, &folders, linked)
        .par_iter()
        .filter_map(|source| read_source(source).ok())
        .collect();
    for content in neighbours {
        if let Content::Page(page) = content {
            identities.push((reading.records.len(), page.identity));
            reading.records.push(page.record);
        }
    }
    references::link(&mut reading.records, &identities, wanted, &mut reading.warnings);
    succession::settle(&mut reading.records, wanted, &mut reading.warnings);
    reading.records.truncate(wanted);
    Ok(reading)
}

/// The state that a file's own status gives it, whatever other records say about it.
///
/// `None` when the file states no status, or is not a record.
pub fn stated_state(path: &Path, bytes: &[u8]) -> Option<State> {
    let Format::Page(markup) = Format::of(path)? else { return None };
    let page = read_page(path, markup, bytes).ok()?;
    let state = page.record.state;
    if state == State::Current && page.identity.names_a_successor() {
        return Some(State::Superseded);
    }
    page.record.fields.contains_key("status").then_some(state)
}

enum Content {
    Page(Box<Page>),
    Rows(Rows),
}

/// The error is the reason why the file is skipped.
fn read_source(source: &Source) -> Result<Content, String> {
    match source.format {
        Format::Rows => rows::read(&source.path, source.named).map(Content::Rows),
        Format::Page(markup) => {
            let mut page = read_page(&source.path, markup, &read_bounded(&source.path)?)?;
            page.record.key = Some(source.key.clone());
            page.record.file = Some(source.key.clone());
            Ok(Content::Page(Box::new(page)))
        }
    }
}

fn read_page(path: &Path, markup: Markup, bytes: &[u8]) -> Result<Page, String> {
    if bytes.len() > MAX_RECORD_BYTES {
        return Err("it is larger than the 8 MiB limit for one record; split it".into());
    }
    let decoded = decode(bytes).map_err(|error| error.to_string())?;
    let mut page = decision::read(path, markup, decoded.text)?;
    page.warnings.extend(decoded.guessed.map(decode::guess_warning));
    Ok(page)
}

/// Reads just far enough to tell that a file is over the limit.
fn read_bounded(path: &Path) -> Result<Vec<u8>, String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)
        .and_then(|file| file.take(MAX_RECORD_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(unreadable)?;
    Ok(bytes)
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
