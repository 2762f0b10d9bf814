//! Markdown, AsciiDoc, reStructuredText and plain text, reduced to one flat list of blocks.

mod asciidoc;
pub mod front_matter;
pub mod inline;
mod lines;
mod markdown;
mod rst;
mod unsettled;

use std::borrow::Cow;

pub use self::markdown::plain_words;
pub use self::unsettled::{MERGE_CONFLICT, has_conflict_marks, settled_text};
use crate::pattern;
use memcourt_core::Message;

/// Nothing that is taken from a block lies further in than this.
const MAX_BLOCK_BYTES: usize = 16 << 10;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Markup {
    Markdown,
    AsciiDoc,
    ReStructuredText,
    Plain,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    /// A lower level is nearer the top.
    Heading(usize),
    Paragraph,
    /// A quotation, note or banner.
    Aside,
    /// A list item; a greater depth is nested further.
    Item(usize),
    /// An item of a check list that is not ticked.
    Unticked,
    /// A table row, with tabs between its cells.
    Row,
    Code,
}

#[derive(Debug, Clone)]
pub struct Block {
    pub shape: Shape,
    pub line: usize,
    source: String,
    /// The inline markup that `source` still holds. Most blocks are never looked at, so it is
    /// removed on demand.
    markup: Markup,
}

impl Block {
    /// A block whose text is already free of markup.
    pub fn new(shape: Shape, line: usize, text: impl Into<String>) -> Self {
        Self { shape, line, source: text.into(), markup: Markup::Markdown }
    }

    /// The text with its line breaks, and with links in the form that [`inline`] describes.
    pub fn text(&self) -> Cow<'_, str> {
        let source = crate::words::head(&self.source, MAX_BLOCK_BYTES);
        match self.markup {
            _ if self.shape == Shape::Code => Cow::Borrowed(source),
            Markup::ReStructuredText => rst::inline(source),
            Markup::AsciiDoc => asciidoc::inline(source),
            Markup::Markdown | Markup::Plain => Cow::Borrowed(source),
        }
    }

    /// The text as it would be read aloud, on one line.
    pub fn plain(&self) -> String {
        inline::plain(&self.text())
    }

    /// The first line as written: a cheap way to rule a block out.
    pub fn opening(&self) -> &str {
        self.source.lines().next().unwrap_or_default()
    }

    pub fn mentions(&self, mark: char) -> bool {
        self.source.contains(mark)
    }

    pub fn level(&self) -> Option<usize> {
        if let Shape::Heading(level) = self.shape { Some(level) } else { None }
    }
}

pub struct Document {
    pub front_matter: Vec<front_matter::Entry>,
    pub blocks: Vec<Block>,
    pub warnings: Vec<Message>,
}

pub fn parse(markup: Markup, text: &str) -> Document {
    let text = inline::evened(text);
    let mut warnings = Vec::new();
    let (front_matter, body, first_line) = front_matter::split(&text, &mut warnings);
    let blocks = match markup {
        Markup::Markdown => markdown::blocks(body, first_line),
        Markup::AsciiDoc => asciidoc::blocks(body, first_line),
        Markup::Plain if pattern!(r"(?m)^#{1,3} ").is_match(body) => markdown::blocks(body, first_line),
        Markup::ReStructuredText | Markup::Plain => rst::blocks(body, first_line),
    };
    Document { front_matter, blocks, warnings }
}
