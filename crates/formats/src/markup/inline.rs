//! The little that is left of inline markup once a block is read: links, and a trace of deleted text.
//!
//! Both are written into the text with Unicode's noncharacters, so that they survive when a line is
//! cut into fields and clauses.

use std::borrow::Cow;
use std::ops::Range;

use crate::pattern;
use crate::words::is_unspaced;

pub const LINK_START: char = '\u{fdd0}';
pub const LINK_TARGET: char = '\u{fdd1}';
pub const LINK_END: char = '\u{fdd2}';
/// Stands where text was struck through.
pub const STRUCK: char = '\u{fdd3}';

pub struct Link<'a> {
    pub span: Range<usize>,
    pub label: &'a str,
    pub target: &'a str,
}

pub fn link(label: &str, target: &str) -> String {
    format!("{LINK_START}{label}{LINK_TARGET}{target}{LINK_END}")
}

pub fn links(text: &str) -> impl Iterator<Item = Link<'_>> {
    let whole = pattern!("\u{fdd0}([^\u{fdd0}-\u{fdd2}]*)\u{fdd1}([^\u{fdd0}-\u{fdd2}]*)\u{fdd2}");
    whole.captures_iter(text).filter_map(|found| {
        Some(Link {
            span: found.get(0)?.range(),
            label: found.get(1)?.as_str(),
            target: found.get(2)?.as_str(),
        })
    })
}

/// `text` with every link blanked out by `_`, so that offsets hold but a link's words are not seen.
pub fn masked(text: &str) -> String {
    let mut masked = text.to_owned();
    for link in links(text) {
        masked.replace_range(link.span.clone(), &"_".repeat(link.span.len()));
    }
    masked
}

/// `text` with links reduced to their labels, and its line breaks kept.
pub fn unlinked(text: &str) -> Cow<'_, str> {
    pattern!("\u{fdd1}[^\u{fdd2}]*|[\u{fdd0}-\u{fdd3}]").replace_all(text, "")
}

/// `text` with links reduced to their labels, on one line.
pub fn plain(text: &str) -> String {
    let mut plain = String::new();
    for word in unlinked(text).split_whitespace() {
        let is_unspaced_break =
            plain.ends_with(|c| is_unspaced(c) || "。、".contains(c)) && word.starts_with(is_unspaced);
        // A removed footnote or image leaves a space before the punctuation.
        if !plain.is_empty() && !is_unspaced_break && ![".", ","].contains(&word) {
            plain.push(' ');
        }
        plain.push_str(word);
    }
    plain
}

/// Evens out what pasting leaves behind and no one sees (no-break spaces, colour codes), and keeps
/// a file's own text from passing for a marker.
pub fn evened(text: &str) -> Cow<'_, str> {
    let unseen = pattern!("(\u{a0}|\u{202f})|\u{1b}\\[[0-9;]*m|\u{200b}|\u{feff}|[\u{fdd0}-\u{fdd3}]");
    unseen.replace_all(text, |found: &regex::Captures<'_>| if found.get(1).is_some() { " " } else { "" })
}
