//! The index of a folder of notes. Each line stands alone, so that Git can merge two by keeping both.

use jiff::civil::Date;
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

/// Each of `notes` is a path from the index, what the note says, and the day from which it is superseded.
pub fn index<'a>(
    notes: impl Iterator<Item = (&'a str, &'a Content, Option<Date>)>,
    is_private: bool,
) -> String {
    let mut notes: Vec<_> = notes.filter(|(_, content, _)| content.state != State::Forgotten).collect();
    notes.sort_by_cached_key(|(path, content, _)| {
        (content.topic.is_none(), content.topic.as_deref().map(text::fold), content.date, *path)
    });
    let rows = notes.into_iter().map(|(path, content, superseded_from)| {
        let days = match content.state {
            State::Superseded => [superseded_from, None],
            _ => [content.valid_from, content.valid_until],
        };
        let days =
            ["from", "until"].iter().zip(days).filter_map(|(word, day)| Some(format!(" {word} {}", day?)));
        let (topic, name) = (escaped(content.topic.as_deref().unwrap_or_default()), escaped(content.name()));
        let date = content.date.map(|date| date.to_string()).unwrap_or_default();
        format!(
            "| {topic} | [{name}]({}) | {}{} | {} | {date} |\n",
            utf8_percent_encode(path, IN_LINK),
            content.state,
            days.collect::<String>(),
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
