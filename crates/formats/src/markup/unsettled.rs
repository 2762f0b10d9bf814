//! Text in a file that is not what the file says: both sides of a merge, and Obsidian's comments.

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::Markup;
use crate::words::part;

pub const MERGE_CONFLICT: &str = "it has a merge conflict; settle that first";

/// `text` without its comments, and with every line in its place. The error is the reason why it says nothing yet.
pub fn settled_text(markup: Markup, text: String) -> Result<String, String> {
    if !text.contains("%%") && !has_conflict_marks(&text) {
        return Ok(text);
    }
    let code: Vec<Range<usize>> = Parser::new(&text)
        .into_offset_iter()
        .filter(|(event, _)| {
            markup == Markup::Markdown && matches!(event, Event::Code(_) | Event::Start(Tag::CodeBlock(_)))
        })
        .map(|(_, span)| span)
        .collect();
    let is_prose = |at: &usize| {
        !code.get(code.partition_point(|span| span.end <= *at)).is_some_and(|span| span.contains(at))
    };
    // In a block of code, the marks are an example.
    if conflict_marks(&text).any(|at| is_prose(&at)) {
        return Err(MERGE_CONFLICT.into());
    }
    let marks: Vec<usize> = text
        .match_indices("%%")
        .map(|(at, _)| at)
        .filter(|at| markup == Markup::Markdown && is_prose(at))
        .collect();
    let (mut kept, mut from) = (String::new(), 0);
    for pair in marks.chunks_exact(2) {
        kept.push_str(part(&text, from..pair[0]));
        kept.extend(part(&text, pair[0]..pair[1]).matches('\n'));
        from = pair[1] + 2;
    }
    Ok(kept + part(&text, from..))
}

pub fn has_conflict_marks(text: &str) -> bool {
    conflict_marks(text).next().is_some()
}

fn conflict_marks(text: &str) -> impl Iterator<Item = usize> {
    crate::pattern!(r"(?m)^(?:<{7}|>{7}) ").find_iter(text).map(|mark| mark.start())
}
