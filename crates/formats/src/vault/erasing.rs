//! Takes forgotten words out of notes as they stand, so that edits to the rest are kept.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};

use memcourt_core::CardId;
use percent_encoding::percent_decode_str;
use regex::Captures;
use walkdir::WalkDir;

use super::read::{identity, split, target};
use super::{MARK, Written, id_in, recognise, stem_of};
use crate::{Erased, decode_record, pattern, read_bounded};

/// What lies in these is not a sync tool's or an editor's copy, and is not ours to change.
const PASSED_OVER: [&str; 3] = [".git", "node_modules", "target"];

/// A note or an index that an export wrote, or any copy of one.
pub struct WrittenFile {
    pub path: PathBuf,
    pub text: String,
    /// `None` for an index.
    pub card: Option<CardId>,
}

/// Sync tools and editors give copies any name, and keep some in hidden folders. So each file is known by its content.
pub fn written_under(folder: &Path) -> Vec<WrittenFile> {
    let written = |path: PathBuf| {
        let mut start = [0; 8];
        std::fs::File::open(&path).ok()?.read_exact(&mut start).ok().filter(|()| start.contains(&b'-'))?;
        let text = decode_record(&read_bounded(&path).ok()?).ok()?.text;
        let card = match recognise(&text)? {
            Written::Index => None,
            Written::Note => Some(card_of(&text)?),
        };
        Some(WrittenFile { path, text, card })
    };
    files_under(folder).filter_map(written).collect()
}

/// The Markdown files that people have written among the notes, with their text.
pub fn other_notes_under(folder: &Path) -> impl Iterator<Item = (PathBuf, String)> {
    let markdown =
        files_under(folder).filter(|path| path.extension().is_some_and(|extension| extension == "md"));
    markdown.filter_map(|path| {
        let text = String::from_utf8(read_bounded(&path).ok()?).ok()?;
        recognise(&text).is_none().then_some((path, text))
    })
}

fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> {
    let entries = WalkDir::new(folder).sort_by_file_name().into_iter().filter_entry(|entry| {
        entry.depth() == 0 || !PASSED_OVER.iter().any(|name| entry.file_name() == *name)
    });
    entries.flatten().filter(|entry| entry.file_type().is_file()).map(walkdir::DirEntry::into_path)
}

/// Read line by line, since a note with a merge conflict is not valid YAML.
fn card_of(text: &str) -> Option<CardId> {
    let by_mark = || Some(identity(property(text, MARK)?)?.0);
    by_mark().or_else(|| property(text, "id")?.parse().ok())
}

fn property<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let value = split(text)?.0.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(':'))?;
    Some(value.trim_matches([' ', '\t', '"', '\'']))
}

/// The note without one of the properties that an export writes on a single line.
pub fn without_property(text: &str, name: &str) -> String {
    let line = split(text).and_then(|(properties, _)| {
        properties
            .split_inclusive('\n')
            .find(|line| line.strip_prefix(name).is_some_and(|rest| rest.starts_with(':')))
    });
    line.map_or_else(|| text.to_owned(), |line| text.replacen(&format!("\n{line}"), "\n", 1))
}

/// A note's name holds its card's first words. `names` gives the card of each note, by its name.
pub fn without_names(text: &str, erased: &Erased, names: &HashMap<String, CardId>) -> String {
    let replace = |whole: &str, link: &str, by: fn(CardId) -> String| {
        card_named(link, names).filter(|id| erased.cards.contains(id)).map_or_else(|| whole.to_owned(), by)
    };
    let text = pattern!(r"\[\[([^\[\]\n]+)\]\]")
        .replace_all(text, |link: &Captures| replace(&link[0], &link[1], |id| format!("[[{id}]]")));
    let inline = pattern!(r"\[(?:\\.|[^\[\]\\\n])*\]\(([^()\n]+)\)");
    inline
        .replace_all(&text, |link: &Captures| replace(&link[0], &link[1], |id| format!("[{id}]({id}.md)")))
        .into_owned()
}

/// The index without the rows of forgotten cards, and without the topics that others took from them.
pub fn index_without(text: &str, erased: &Erased, names: &HashMap<String, CardId>) -> String {
    let row = pattern!(r"^\| (?:\\.|[^|\\])* (\| \[.*\]\(([^()]+)\) \|.*\n?)$");
    let line = |line: &str| match row.captures(line).and_then(|row| Some((card_named(&row[2], names)?, row)))
    {
        Some((id, _)) if erased.cards.contains(&id) => String::new(),
        Some((id, row)) if erased.topics.contains(&id) => format!("|  {}", &row[1]),
        _ => line.to_owned(),
    };
    text.split_inclusive('\n').map(line).collect()
}

fn card_named(link: &str, names: &HashMap<String, CardId>) -> Option<CardId> {
    let name = target(&percent_decode_str(link).decode_utf8_lossy());
    names.get(&name).copied().or_else(|| id_in(&name))
}

impl WrittenFile {
    /// The name by which other notes link to it.
    pub fn name(&self) -> String {
        stem_of(&self.path.file_name().unwrap_or_default().to_string_lossy()).to_owned()
    }
}
