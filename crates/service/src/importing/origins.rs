//! Tells a record's own card from another file's card that has the same key.
//!
//! A key names one record within a file. Two files are versions of each other if they are the same file on this
//! machine, and otherwise only if half of the records that share a key say the same, or under one name much the same.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use memcourt_core::card::SourceFile;
use memcourt_core::record::Record;
use memcourt_core::{Body, Card, Cards, GroupId, Lookup, State, text};
use memcourt_store::Snapshot;

use crate::Result;

/// How many files may share one key.
const MOST_NAMESAKES: usize = 1_000;
/// Enough rows to tell whether two files are versions of each other.
const ROWS_COMPARED: usize = 200;
const BYTES_COMPARED: usize = 4_000;

pub struct Origins<'a> {
    /// Each file's records.
    files: HashMap<&'a str, &'a [Record]>,
    /// The import's ID, if its files were uploaded.
    upload: Option<GroupId>,
    /// For each file that has been compared: the earlier file that it is a version of, if any.
    earlier: HashMap<Arc<str>, Option<Option<SourceFile>>>,
}

/// What a key leads to.
#[derive(Default)]
pub struct Keyed {
    pub own: Option<Card>,
    /// Other files' cards.
    pub others: Vec<Card>,
}

impl<'a> Origins<'a> {
    pub fn new(records: &'a [Record], upload: Option<GroupId>) -> Self {
        // Rows that came back from an overflow follow all the others, and the first of a file's runs is the one to keep.
        let parts = records.chunk_by(|a, b| a.origin == b.origin).rev();
        let files = parts.filter_map(|part| Some((part.first()?.origin.as_deref()?, part))).collect();
        Self { files, upload, earlier: HashMap::new() }
    }

    /// What `key` names in the file that `record` is from.
    pub fn find(&mut self, record: &Record, key: &str, snapshot: &Snapshot) -> Result<Keyed> {
        let mut others = with_same_file_name(key, snapshot)?;
        let mut own = others.iter().position(|card| self.is_from_this_file(card, record));
        if own.is_none()
            && !others.is_empty()
            && let Some(earlier) = self.earlier_version(record, snapshot)?
        {
            own = others.iter().position(|card| file_of(card) == earlier.as_ref());
        }
        Ok(Keyed { own: own.map(|at| others.remove(at)), others })
    }

    /// What the record's card keeps of its file.
    pub fn source_file(&mut self, record: &Record, snapshot: &Snapshot) -> Result<Option<SourceFile>> {
        let Some((key, origin)) = record.key.as_ref().zip(record.origin.as_deref()) else { return Ok(None) };
        if self.upload.is_none() {
            return Ok(
                (!is_named_after(key, origin)).then(|| SourceFile { path: origin.to_owned(), upload: None })
            );
        }
        let first = self.earlier_version(record, snapshot)?.flatten().and_then(|file| file.upload);
        Ok(Some(SourceFile { path: origin.to_owned(), upload: first.or(self.upload) }))
    }

    fn is_from_this_file(&self, card: &Card, record: &Record) -> bool {
        let Some(origin) = record.origin.as_deref().map(stored_form) else { return true };
        match file_of(card) {
            Some(file) => file.path == origin && file.upload == self.upload,
            None => {
                self.upload.is_none()
                    && card.body.key.as_ref().is_some_and(|key| is_named_after(key, &origin))
            }
        }
    }

    /// The inner `None` stands for the cards that keep no file.
    fn earlier_version(
        &mut self,
        record: &Record,
        snapshot: &Snapshot,
    ) -> Result<Option<Option<SourceFile>>> {
        let Some(origin) = &record.origin else { return Ok(None) };
        if let Some(known) = self.earlier.get(origin) {
            return Ok(known.clone());
        }
        // For each earlier file: how many keys it shares, and how many of those records match.
        let mut tallies: Vec<(Option<SourceFile>, usize, usize)> = Vec::new();
        let mut compared = 0;
        for row in self.files.get(&**origin).copied().unwrap_or_default() {
            let cards = row
                .key
                .as_deref()
                .map(|key| with_same_file_name(key, snapshot))
                .transpose()?
                .unwrap_or_default();
            for card in cards.iter().filter(|card| !self.is_from_this_file(card, row)) {
                let file = file_of(card);
                let matches = if file.is_none_or(|file| file.path == **origin) {
                    is_alike(row, &card.body)
                } else {
                    is_the_same(row, &card.body)
                };
                match tallies.iter_mut().find(|(known, ..)| known.as_ref() == file) {
                    Some((_, shared, matching)) => {
                        (*shared, *matching) = (*shared + 1, *matching + usize::from(matches))
                    }
                    None => tallies.push((file.cloned(), 1, usize::from(matches))),
                }
                compared += 1;
            }
            if compared >= ROWS_COMPARED {
                break;
            }
        }
        let best = tallies
            .into_iter()
            .filter(|(_, shared, matching)| matching * 2 >= *shared)
            .max_by_key(|(.., matching)| *matching);
        Ok(self.earlier.entry(origin.clone()).or_insert(best.map(|(file, ..)| file)).clone())
    }
}

pub fn is_the_same(record: &Record, body: &Body) -> bool {
    text::is_spelled_the_same(&stored_form(&record.text), &body.text)
}

/// Records of one template share their headings, so only what they are about is compared.
fn is_alike(record: &Record, body: &Body) -> bool {
    let read = Body {
        title: record.title.clone(),
        passage: record.passage.clone(),
        ..Body::new(record.text.as_str())
    };
    let words = |text: &str| BTreeSet::from_iter(telling_words(text));
    let (ours, theirs) = (words(&read.headline()), words(&body.headline()));
    let is_equal = |a: &Option<String>, b: &Option<String>| {
        a.as_deref().zip(b.as_deref()).is_some_and(|(a, b)| text::fold(a) == text::fold(b))
    };
    let has_a_telling_title = record.title.as_deref().is_some_and(|title| words(title).len() > 1);
    is_the_same(record, body)
        || (ours.intersection(&theirs).count() * 2 > ours.len().max(theirs.len())
            && !is_on_another_subject(&read, body))
        || is_equal(&record.topic, &body.topic)
        || (has_a_telling_title && record.passage.is_some() && is_equal(&record.title, &body.title))
}

/// In order, and without the numbers, which are what an edit changes.
pub fn telling_words(text: &str) -> Vec<String> {
    let terms = memcourt_search::terms::terms(text::excerpt(text, BYTES_COMPARED)).into_iter();
    terms.filter(|term| !term.starts_with(char::is_numeric)).collect()
}

/// The price of the paperback and that of the hardback share most of their words, but not those that name the subject:
/// a record's title, or the start of a statement.
pub fn is_on_another_subject(a: &Body, b: &Body) -> bool {
    let titles = a.title.as_deref().zip(b.title.as_deref()).filter(|_| a.is_record() && b.is_record());
    let Some((ours, theirs)) = titles else {
        return telling_words(a.statement()).first() != telling_words(b.statement()).first();
    };
    let [ours, theirs] = [ours, theirs].map(|title| BTreeSet::from_iter(telling_words(title)));
    !(ours.is_subset(&theirs) || theirs.is_subset(&ours) || (a.passage.is_some() && a.passage == b.passage))
}

fn with_same_file_name(key: &str, snapshot: &Snapshot) -> Result<Vec<Card>> {
    Ok(snapshot.load(&Lookup::Key(stored_form(key)), State::ALL, MOST_NAMESAKES)?)
}

pub fn file_of(card: &Card) -> Option<&SourceFile> {
    card.body.imported.as_ref()?.file.as_ref()
}

/// Whether `key` names the file or a part of it.
pub fn is_named_after(key: &str, file: &str) -> bool {
    key.strip_prefix(file).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

/// Credentials are redacted on the way in, so that is the form in which a card is found again.
pub fn stored_form(words: &str) -> String {
    memcourt_core::secrets::redact(words).text.into_owned()
}
