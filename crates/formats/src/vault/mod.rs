//! A card as a Markdown note that can be edited, merged in Git, and read back.
//!
//! A note carries the ID of the proposal that made its card, so the card has the same ID in every
//! memory. It also lists the versions that it has had, by which a memory tells whether the note or
//! the card is ahead.

pub mod erasing;
mod index;
mod read;
mod version;
mod write;

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use jiff::civil::Date;
use memcourt_core::card::{Handoff, Imported};
use memcourt_core::record::Alternative;
use memcourt_core::{
    Authority, Body, Card, CardId, Digest, Draft, Evidence, Fields, Kind, Link, LinkType, Nonce, State,
};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

pub use self::index::{ATTRIBUTES, INDEX, index};
pub use self::read::{Written, parse, recognise};
pub use self::version::Version;
pub use self::write::{Successors, render, tombstone};
use crate::decision::{self, Hints};
use crate::markup::Markup;
use crate::walk::{Format, Root};
use crate::{PRIVATE_MARK, ReadError, Reading, decode_record, read_bounded, words};

/// The property that marks a file as one that an export wrote.
const MARK: &str = "memcourt";
const WHY_HEADING: &str = "## Why";
/// The properties, beside the link types, that are not a card's fields.
const RESERVED: [&str; 25] = [
    "next_steps",
    "open_questions",
    "id",
    "title",
    "kind",
    "status",
    "topic",
    "authority",
    "priority",
    "date",
    "valid_from",
    "valid_until",
    "scope",
    "forbid",
    "forbid_command",
    "source",
    "superseded_by",
    "superseded_from",
    "text",
    "why",
    "reason",
    "last_change",
    MARK,
    "memcourt_details",
    PRIVATE_MARK,
];

#[derive(Debug, Clone, PartialEq)]
pub struct Note {
    pub id: CardId,
    /// The proposal that made the card. A forgotten card's note has none.
    pub seed: Option<Nonce>,
    /// The version that was exported, and then the earlier ones.
    pub versions: Vec<Version>,
    pub content: Content,
    pub details: Details,
    /// The reason for the card's last change, as exported.
    pub last_change: Option<String>,
    /// The reason that whoever edited the note gave.
    pub reason: Option<String>,
    /// Links that have not been matched with a card, by the name of the note that each leads to.
    pub loose_links: Vec<(LinkType, String)>,
    pub is_private: bool,
}

/// All of a card that can be edited in its note.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Content {
    pub kind: Kind,
    pub state: State,
    #[serde(skip)]
    pub authority: Authority,
    pub priority: i64,
    pub topic: Option<String>,
    pub title: Option<String>,
    /// Without the white space around it, which editors change.
    pub text: String,
    pub rationale: Option<String>,
    pub fields: Fields,
    pub scope: Vec<String>,
    /// Left out when empty, so that a note without them keeps its version.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid_command: Vec<String>,
    pub source: Option<String>,
    pub date: Option<Date>,
    pub valid_from: Option<Date>,
    pub valid_until: Option<Date>,
    /// In order, with no repeats.
    pub links: Vec<Link>,
}

/// The rest of a card, which a note only carries to a memory that lacks the card.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Details {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    /// What the record at `key` said when it was imported, so that importing it elsewhere undoes no correction.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// With the start of the hash of the text that it was chosen from.
    #[serde(skip_serializing_if = "Option::is_none")]
    passage: Option<(String, String)>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    alternatives: Vec<Alternative>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    evidence: Vec<Evidence>,
    #[serde(skip_serializing_if = "Option::is_none")]
    handoff: Option<Handoff>,
    /// The white space before and after the text.
    #[serde(skip_serializing_if = "Option::is_none")]
    margins: Option<(String, String)>,
}

impl Content {
    pub fn of(card: &Card, links: impl IntoIterator<Item = Link>) -> Self {
        let body = &card.body;
        Self {
            kind: card.kind,
            state: card.state,
            authority: card.authority,
            priority: card.priority,
            topic: body.topic.clone(),
            title: body.title.clone(),
            text: body.text.trim().to_owned(),
            rationale: body.rationale.clone(),
            fields: body.fields.clone(),
            scope: body.scope.clone(),
            forbid: body.forbid.clone(),
            forbid_command: body.forbid_command.clone(),
            source: body.source.clone(),
            date: body.date,
            valid_from: body.valid_from,
            valid_until: body.valid_until,
            links: Vec::new(),
        }
        .with_links(links)
    }

    pub fn with_links(mut self, links: impl IntoIterator<Item = Link>) -> Self {
        self.links = links.into_iter().collect();
        self.links.sort_unstable();
        self.links.dedup();
        self
    }

    /// Its title, or else the start of its text.
    pub fn name(&self) -> &str {
        self.title.as_deref().unwrap_or_else(|| memcourt_core::text::excerpt(&self.text, 120))
    }
}

impl Details {
    pub fn of(body: &Body) -> Self {
        let (before, after) = body.text.split_once(body.text.trim()).unwrap_or_default();
        Self {
            key: body.key.clone(),
            imported: body.imported.clone().filter(|_| body.key.is_some()),
            passage: body.passage.clone().map(|passage| (passage, mark_of(body.text.trim()))),
            alternatives: body.alternatives.clone(),
            evidence: body.evidence.clone(),
            handoff: body.handoff.clone(),
            margins: (before.len() + after.len() > 0).then(|| (before.into(), after.into())),
        }
    }
}

impl Note {
    /// Whether it has been changed by hand since it was exported.
    pub fn is_edited(&self) -> bool {
        self.versions.first() != Some(&Version::of(&self.content)) || !self.loose_links.is_empty()
    }

    /// The name for its file, without the extension.
    pub fn stem(&self) -> String {
        let slug = words::slug(self.content.name());
        if slug.is_empty() { self.id.to_string() } else { format!("{slug}-{}", self.id) }
    }

    /// What the note makes of `before`, or of nothing. Links and authority are left to the caller.
    pub fn draft(&self, before: Option<&Body>) -> Draft {
        let (content, details) = (self.content.clone(), self.details.clone());
        let mut body = before.cloned().unwrap_or_else(|| {
            let (start, end) = details
                .margins
                .filter(|(a, b)| a.trim().is_empty() && b.trim().is_empty())
                .unwrap_or_default();
            let is_own = details.passage.as_ref().is_none_or(|(_, mark)| *mark == mark_of(&content.text));
            Body {
                key: details.key,
                passage: details.passage.map(|(passage, _)| passage),
                alternatives: details.alternatives,
                evidence: details.evidence,
                handoff: details.handoff,
                ..Body::new(if is_own { format!("{start}{}{end}", content.text) } else { String::new() })
            }
        });
        if body.text.trim() != content.text {
            // The passage and the options were drawn from the old text.
            let read = |_| {
                decision::read(
                    Path::new("note.md"),
                    Markup::Markdown,
                    content.text.clone(),
                    Hints { dates: None, kind: Some(content.kind) },
                )
                .ok()
            };
            let record = body.passage.take().and_then(read).map(|page| page.record);
            (body.passage, body.alternatives) =
                record.map(|record| (record.passage, record.alternatives)).unwrap_or_default();
            body.text = content.text;
        }
        let Content { topic, title, rationale, fields, scope, source, date, valid_from, valid_until, .. } =
            content;
        let (forbid, forbid_command) = (content.forbid, content.forbid_command);
        let body = Body {
            forbid,
            forbid_command,
            topic,
            title,
            rationale,
            fields,
            scope,
            source,
            date,
            valid_from,
            valid_until,
            ..body
        };
        Draft {
            kind: content.kind,
            state: content.state,
            priority: content.priority,
            body,
            ..Draft::default()
        }
    }

    /// Matches links with cards: by the name of a note in `stems`, or by the ID that ends a name.
    fn connect(&mut self, stems: &HashMap<String, CardId>) {
        let mut links = std::mem::take(&mut self.content.links);
        self.loose_links.retain(|(kind, name)| {
            let to = stems.get(name).copied().or_else(|| id_in(name));
            links.extend(to.map(|to| Link { to, kind: *kind }));
            to.is_none()
        });
        links.sort_unstable();
        links.dedup();
        self.content.links = links;
    }
}

fn mark_of(text: &str) -> String {
    format!("{:.8}", Digest::of(&[text.as_bytes()]))
}

/// The card's ID at the end of a note's name.
pub fn id_in(stem: &str) -> Option<CardId> {
    stem.rsplit('-').next()?.parse().ok()
}

/// The name by which other notes link to the file at `path`.
pub fn stem_of(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.strip_suffix(".md").unwrap_or(name)
}

/// Matches the notes' links with cards, and sets aside the copies of a note.
pub(crate) fn connect(reading: &mut Reading) {
    let notes = &mut reading.notes;
    let stems = notes.iter().map(|(path, note)| (stem_of(path).to_owned(), note.id)).collect();
    notes.iter_mut().for_each(|(_, note)| note.connect(&stems));
    // Whoever copies a note to start another edits the copy.
    notes.sort_by_cached_key(|(path, note)| (note.is_edited(), id_in(stem_of(path)) != Some(note.id)));
    let mut first = HashMap::new();
    notes.retain(|(path, note)| {
        let original = first.entry(note.id).or_insert_with(|| path.clone());
        if original != path {
            let reason =
                format!("it is a copy of {original}; to make it a new card, remove its `{MARK}` property");
            reading.skipped.push(crate::Skipped::new(path.clone(), reason));
        }
        original == path
    });
}

/// The notes that exports wrote under `folder`, by their paths from there. Copies and notes that
/// cannot be read are given as skipped.
pub fn scan(folder: &Path) -> Result<Reading, ReadError> {
    let sources = Root::new(folder).sources(&[PathBuf::from(folder)], &mut Vec::new())?;
    let markdown = sources.par_iter().filter(|source| source.format == Format::Page(Markup::Markdown));
    let found = markdown.filter_map(|source| {
        let text = decode_record(&read_bounded(&source.path).ok()?).ok()?.text;
        (recognise(&text) == Some(Written::Note)).then(|| (source.key.clone(), parse(&text)))
    });
    let mut reading = Reading::default();
    for (path, note) in found.collect::<Vec<_>>() {
        match note {
            Ok(note) => reading.notes.push((path, note)),
            Err(reason) => reading.skipped.push(crate::Skipped::new(path, reason)),
        }
    }
    connect(&mut reading);
    Ok(reading)
}
