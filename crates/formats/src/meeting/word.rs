//! The words of a Word document, with its headings and lists marked as in Markdown.

use std::path::Path;

use memcourt_core::limits::NOTES_BYTES;
use quick_xml::Reader;
use quick_xml::escape::unescape;
use quick_xml::events::{BytesStart, Event};

use super::bounded_text;
use crate::archive;

/// The markup is many times the size of the words.
const MOST_XML_BYTES: usize = 32 * NOTES_BYTES;

#[derive(Default)]
struct Paragraph {
    marker: &'static str,
    words: String,
    has_plain_words: bool,
}

/// Text that is struck through, or deleted as a tracked change, is left out.
pub fn as_text(path: &Path) -> Result<String, String> {
    let damaged = |cause: &dyn std::fmt::Display| {
        format!("it cannot be read as a Word document ({cause}); save it again as .docx or text")
    };
    let mut archive = archive::open(path)?;
    let xml =
        bounded_text(archive.by_name("word/document.xml").map_err(|error| damaged(&error))?, MOST_XML_BYTES)?;
    let (mut reader, mut text, mut paragraph) = (Reader::from_str(&xml), String::new(), Paragraph::default());
    let (mut is_struck, mut is_bold, mut in_row, mut left_out) = (false, false, false, 0_usize);
    loop {
        let event = reader.read_event().map_err(|error| damaged(&error))?;
        match &event {
            Event::Start(tag) | Event::Empty(tag) => match tag.local_name().as_ref() {
                "r" => (is_struck, is_bold) = (false, false),
                "strike" | "dstrike" => is_struck = is_on(tag),
                "b" => is_bold = is_on(tag),
                "numPr" if paragraph.marker.is_empty() => paragraph.marker = "- ",
                "pStyle" if value(tag).is_some_and(|style| style.starts_with("List")) => {
                    paragraph.marker = "- "
                }
                // A heading's style is named in the document's language, and ends in its level.
                "pStyle"
                    if value(tag).is_some_and(|style| {
                        style == "Title" || style.ends_with(|c: char| c.is_ascii_digit())
                    }) =>
                {
                    paragraph.marker = "# "
                }
                "tr" => in_row = true,
                "tab" => paragraph.words.push(' '),
                "br" | "cr" => paragraph.words.push('\n'),
                "moveFrom" | "Fallback" if matches!(event, Event::Start(_)) => left_out += 1,
                "t" if matches!(event, Event::Start(_)) => {
                    let written = reader.read_text(tag.name()).map_err(|error| damaged(&error))?;
                    let words = unescape(&written).map_err(|error| damaged(&error))?;
                    if !is_struck && left_out == 0 {
                        paragraph.has_plain_words |= !is_bold && !words.trim().is_empty();
                        paragraph.words.push_str(&words);
                    }
                }
                _ => {}
            },
            Event::End(tag) => match tag.local_name().as_ref() {
                "moveFrom" | "Fallback" => left_out = left_out.saturating_sub(1),
                "tr" => in_row = false,
                "p" => {
                    let Paragraph { marker, words, has_plain_words } = std::mem::take(&mut paragraph);
                    let is_bold_title = marker.is_empty()
                        && !has_plain_words
                        && !in_row
                        && words.len() < 60
                        && !words.ends_with(['.', '。']);
                    if !words.trim().is_empty() {
                        text.extend([if is_bold_title { "# " } else { marker }, words.trim(), "\n\n"]);
                    }
                }
                _ => {}
            },
            Event::Eof => return Ok(text),
            _ => {}
        }
    }
}

fn value(tag: &BytesStart) -> Option<String> {
    let attribute =
        tag.attributes().flatten().find(|attribute| attribute.key.local_name().as_ref() == "val")?;
    Some(attribute.value.into_owned())
}

fn is_on(tag: &BytesStart) -> bool {
    value(tag).is_none_or(|value| !matches!(value.as_str(), "0" | "false" | "off"))
}
