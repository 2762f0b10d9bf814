//! The index of a folder of notes. Each line stands alone, so that Git can merge two by keeping both.

use memcourt_core::{State, text};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};

use super::{Content, MARK};
use crate::PRIVATE_MARK;

pub const INDEX: &str = "index-by-topic.md";
/// What `.gitattributes` must say for two branches' additions to the index to merge.
pub const ATTRIBUTES: &str = "/index-by-topic.md merge=union\n";

const IN_LINK: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'(')
    .add(b')')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'%')
    .add(b'#')
    .add(b':')
    .add(b'\\');

/// `notes` pairs each note's path from the index with what it says.
pub fn index<'a>(notes: impl Iterator<Item = (&'a str, &'a Content)>, is_private: bool) -> String {
    let mut notes: Vec<_> = notes.filter(|(_, content)| content.state != State::Forgotten).collect();
    notes.sort_by_cached_key(|(path, content)| {
        (content.topic.is_none(), content.topic.as_deref().map(text::fold), content.date, *path)
    });
    let rows = notes.into_iter().map(|(path, content)| {
        let (topic, name) = (escaped(content.topic.as_deref().unwrap_or_default()), escaped(content.name()));
        let date = content.date.map(|date| date.to_string()).unwrap_or_default();
        format!(
            "| {topic} | [{name}]({}) | {} | {} | {date} |\n",
            utf8_percent_encode(path, IN_LINK),
            content.state,
            content.kind
        )
    });
    let mark = if is_private { format!("{PRIVATE_MARK}: true\n") } else { String::new() };
    format!(
        "---\n{MARK}: index\n{mark}---\n\n# Index by topic\n\nEach export writes this page again, so edit the notes instead.\n\n\
         | Topic | Note | Status | Kind | Date |\n|---|---|---|---|---|\n{}",
        rows.collect::<String>()
    )
}

/// Text that stays text in a table's cell.
fn escaped(words: &str) -> String {
    let mut out = String::new();
    for c in words.split_whitespace().collect::<Vec<_>>().join(" ").chars().filter(|c| !c.is_control()) {
        out.extend("\\`*_[]<>|&#!~$%=".contains(c).then_some('\\').into_iter().chain([c]));
    }
    out
}
