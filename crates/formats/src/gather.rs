//! Reads each file of an import, and brings what they state together.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use memcourt_core::{Digest, Message};
use rayon::prelude::*;

use crate::decision::{Identity, Page};
use crate::rows::{self, Rows};
use crate::walk::{Format, Root, Source};
use crate::{
    Decoded, PRIVATE_MARK, ReadError, ReadOptions, Reading, Refusal, Skipped, categories, decode,
    decode_record, pages, read_bounded, references, succession, vault,
};

/// Change this when the same file comes to give another record, so that it is parsed again.
const READER_VERSION: &[u8] = b"page 2\0";

/// What one file holds.
#[derive(Default)]
pub struct Content {
    pub pages: Vec<Page>,
    pub rows: Vec<Rows>,
    pub has_rules: bool,
    note: Option<Box<vault::Note>>,
    /// It was made from a private export, such as a copy of a note or a chart in a page.
    is_private: bool,
}

/// A page's text, and the digest by which it is known again.
type Loaded = Result<(Decoded, Digest), String>;

/// [`crate::read`], short of the files whose [`memcourt_core::record::Record::digest`] is `known`.
pub fn read_changed(
    root: &Path,
    paths: &[PathBuf],
    options: ReadOptions,
    known: &dyn Fn(Digest) -> bool,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Result<Reading, ReadError> {
    let (base, mut reading) = (Root::new(root), Reading::default());
    let sources = base.sources(paths, &mut reading.skipped)?;
    let loaded: Vec<_> = sources.par_iter().map(|source| (source, load(source, options))).collect();
    let (unread, changed): (Vec<_>, Vec<_>) =
        loaded.into_iter().partition(|(_, loaded)| matches!(loaded, Some(Ok((_, digest))) if known(*digest)));
    let unread: Vec<&Path> = unread.into_iter().map(|(source, _)| source.path.as_path()).collect();
    reading.unchanged = unread.len();

    let (done, all) = (Mutex::new(0), changed.len());
    let contents = changed.into_par_iter().map(|(source, loaded)| {
        let content = parse(source, loaded, options);
        // Held across the call, so that the count never appears to go backwards.
        if let Ok(mut done) = done.lock() {
            *done += 1;
            progress(*done, all);
        }
        (source, content)
    });
    let collected = collect(contents.collect(), &sources, &mut reading);
    let mut identities = collected.map_err(|cause| ReadError { path: std::env::temp_dir(), cause })?;

    // Neighbours take part in supersession but are not imported, so a record reads the same
    // whether it is named alone or with its folder.
    let wanted = reading.records.len();
    for page in neighbours(&base, &sources, &identities, options) {
        identities.push((reading.records.len(), page.identity));
        reading.records.push(page.record);
    }
    let stated: Vec<_> = reading.records.iter().map(|record| record.state).collect();
    if references::link(&mut reading.records, &identities, wanted, &unread) {
        drop((reading, identities));
        return read_changed(root, paths, options, &|_| false, progress);
    }
    succession::settle(&mut reading.records, wanted, &mut reading.warnings);
    categories::tell_from_topics(&mut reading.records);
    reading.records.truncate(wanted);
    for (record, stated) in reading.records.iter_mut().zip(stated) {
        record.digest.take_if(|_| record.state != stated || !record.links.is_empty());
    }
    vault::connect(&mut reading);
    Ok(reading)
}

/// Moves the files' contents into `reading`. Gives each page's identity, and its place in the records.
fn collect(
    contents: Vec<(&Source, Result<Content, Refusal>)>,
    sources: &[Source],
    reading: &mut Reading,
) -> std::io::Result<Vec<(usize, Identity)>> {
    // A row may not take the key of a file, whichever of the two is read first.
    let file_keys: HashSet<&str> = sources.iter().map(|source| source.key.as_str()).collect();
    let mut identities = Vec::new();
    for (Source { key, .. }, content) in contents {
        let content = content.unwrap_or_else(|Refusal { reason, columns }| {
            reading.skipped.push(Skipped { path: key.clone(), reason, columns });
            Content::default()
        });
        if content.has_rules {
            reading.rule_files.push(key.clone());
            // It may hold nothing but what an export wrote.
            reading.unchanged += usize::from(content.pages.is_empty());
        }
        reading.logs.extend(
            (!content.has_rules && content.pages.iter().any(|page| page.record.lines.is_some()))
                .then(|| key.clone()),
        );
        let first = reading.records.len();
        for page in content.pages {
            reading.without_status += usize::from(page.without_status);
            let key = page.record.key.as_ref().unwrap_or(key);
            reading.warnings.extend(page.warnings.into_iter().map(|warning| warning.at(key)));
            identities.push((reading.records.len(), page.identity));
            reading.records.push(page.record);
        }
        let mut keys = HashSet::new();
        content.rows.into_iter().try_for_each(|rows| rows.add_to(reading, key, &file_keys, &mut keys))?;
        let origin: Arc<str> = key.as_str().into();
        for record in &mut reading.records[first..] {
            record.origin = Some(origin.clone());
            record.is_private |= content.is_private;
        }
        reading.notes.extend(content.note.map(|note| (key.clone(), *note)));
    }
    recall_link_targets(reading).map(|()| identities)
}

fn recall_link_targets(reading: &mut Reading) -> std::io::Result<()> {
    let named =
        reading.records.iter().flat_map(|record| &record.links).map(|(_, key)| key.as_str()).collect();
    let recalled = reading
        .overflows
        .iter_mut()
        .map(|overflow| overflow.recall(&named))
        .collect::<Result<Vec<_>, _>>()?;
    reading.records.extend(recalled.into_iter().flatten().map(|(_, record)| record));
    Ok(())
}

fn neighbours(
    root: &Root,
    read: &[Source],
    identities: &[(usize, Identity)],
    options: ReadOptions,
) -> Vec<Page> {
    let decisions = identities.iter().map(|(_, identity)| identity).filter(|identity| identity.is_decision);
    let linked: Vec<PathBuf> = decisions.clone().flat_map(Identity::linked_files).collect();
    let folders: HashSet<&Path> = decisions.map(|identity| identity.folder.as_path()).collect();
    if folders.is_empty() {
        return Vec::new();
    }
    root.neighbours(read, &folders, linked)
        .par_iter()
        .filter_map(|source| parse(source, load(source, options), options).ok())
        .flat_map_iter(|content| content.pages)
        .collect()
}

/// `None` for a file of rows, which is streamed.
fn load(source: &Source, options: ReadOptions) -> Option<Loaded> {
    let page = || {
        let bytes = read_bounded(&source.path)?;
        let decoded = decode_record(&bytes)?;
        // The first bytes tell the encoding, which the card's evidence depends on.
        let start = bytes.get(..2).unwrap_or_default();
        let is_dated = options.dates.filter(|_| pages::has_short_date(&decoded.text));
        let order = [is_dated.map_or(0, |order| order as u8 + 1)];
        let digest = Digest::of(&[
            READER_VERSION,
            source.key.as_bytes(),
            &[0],
            &order,
            start,
            decoded.text.as_bytes(),
        ]);
        Ok((decoded, digest))
    };
    matches!(source.format, Format::Page(_)).then(page)
}

/// The error is the reason why the file is skipped.
fn parse(source: &Source, loaded: Option<Loaded>, options: ReadOptions) -> Result<Content, Refusal> {
    let of_rows = |rows| Content { rows, ..Content::default() };
    let (markup, (decoded, digest)) = match (source.format, loaded) {
        (Format::Page(markup), Some(loaded)) => (markup, loaded?),
        (Format::Delimited, _) => return rows::sheets::delimited(source, options).map(of_rows),
        (Format::Workbook, _) => return rows::sheets::workbook(source, options).map(of_rows),
        _ => {
            return rows::read(&source.path, source.named, options)
                .map(|rows| of_rows(vec![rows]))
                .map_err(Refusal::from);
        }
    };
    match vault::recognise(&decoded.text) {
        Some(vault::Written::Index) => return Ok(Content::default()),
        Some(vault::Written::Note) => {
            return Ok(Content { note: Some(Box::new(vault::parse(&decoded.text)?)), ..Content::default() });
        }
        None => {}
    }
    // Whatever form a private export has been saved in since, its mark is still among the words.
    let is_private = decoded.text.contains(PRIVATE_MARK);
    let mut content = Content { is_private, ..pages::read(source, markup, decoded.text, options)? };
    let is_whole = content.pages.len() == 1 && content.rows.is_empty() && !content.has_rules;
    if let Some(page) = content.pages.first_mut() {
        page.warnings.extend(decoded.guessed.map(decode::guess_warning).map(Message::new));
        page.record.digest = (is_whole && stands_alone(page)).then_some(digest);
    }
    Ok(content)
}

/// Whether leaving the page unread would change nothing else in an import, or in its report.
fn stands_alone(Page { record, identity, warnings, without_status, .. }: &Page) -> bool {
    let is_numbered = identity.is_decision && identity.id.is_some();
    // A record in a folder of its own may take its header from another file.
    let is_nested = identity.path.parent() != Some(&identity.folder);
    identity.claims.is_empty()
        && warnings.is_empty()
        && (record.topic.is_none() || !record.kind.competes())
        && !(*without_status || is_numbered || is_nested)
}
