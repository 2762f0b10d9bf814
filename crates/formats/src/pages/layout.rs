//! Where a Markdown file's headings, paragraphs, list items and tables lie.

use std::ops::Range;

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use crate::markup::front_matter;
use crate::rows::table::Line;
use crate::words::part;

pub struct Heading {
    pub level: usize,
    pub text: String,
    pub span: Range<usize>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PieceKind {
    /// Or a quotation.
    Paragraph,
    /// An outermost list item.
    Item,
    /// With its place among the tables.
    Table(usize),
}

#[derive(Clone)]
pub struct Piece {
    pub kind: PieceKind,
    pub span: Range<usize>,
}

#[derive(Default)]
pub struct Layout<'a> {
    pub text: &'a str,
    /// Where the front matter ends.
    pub start: usize,
    pub headings: Vec<Heading>,
    /// In order.
    pub pieces: Vec<Piece>,
    pub tables: Vec<Vec<Line>>,
    line_ends: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str) -> Self {
        let (_, body, _) = front_matter::split(text, &mut Vec::new());
        let line_ends = memchr::memchr_iter(b'\n', text.as_bytes()).collect();
        let mut layout = Self { text, start: text.len() - body.len(), line_ends, ..Self::default() };
        let (mut depth, mut words, mut lines) = (0, String::new(), Vec::<Line>::new());
        for (event, span) in Parser::new_ext(
            body,
            Options::ENABLE_TABLES | Options::ENABLE_WIKILINKS | Options::ENABLE_STRIKETHROUGH,
        )
        .into_offset_iter()
        {
            let span = layout.start + span.start..layout.start + span.end;
            match event {
                Event::Start(Tag::Heading { .. } | Tag::TableCell) => words.clear(),
                Event::Text(text) | Event::Code(text) => words.push_str(&text),
                Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => words.push_str("~~"),
                Event::InlineHtml(tag) if ["s", "del"].contains(&tag.trim_matches(['<', '/', '>'])) => {
                    words.push_str("~~")
                }
                Event::Start(Tag::Paragraph) if depth == 0 => {
                    layout.pieces.push(Piece { kind: PieceKind::Paragraph, span })
                }
                Event::InlineHtml(tag) if tag.starts_with("<br") => words.push('\n'),
                Event::End(TagEnd::Heading(level)) if depth == 0 => {
                    layout.headings.push(Heading {
                        level: level as usize,
                        text: words.trim().to_owned(),
                        span,
                    });
                }
                Event::Start(tag @ (Tag::Item | Tag::BlockQuote(_))) => {
                    let kind = if tag == Tag::Item { PieceKind::Item } else { PieceKind::Paragraph };
                    layout.pieces.extend((depth == 0).then_some(Piece { kind, span }));
                    depth += 1;
                }
                Event::End(TagEnd::Item | TagEnd::BlockQuote(_)) => depth -= 1,
                Event::Start(Tag::TableHead | Tag::TableRow) => {
                    lines.push((layout.line_at(span.start) as usize, Vec::new()));
                }
                Event::End(TagEnd::TableCell) => {
                    lines.last_mut().into_iter().for_each(|(_, cells)| cells.push(words.trim().to_owned()));
                }
                Event::End(TagEnd::Table) => {
                    layout.pieces.extend(
                        (depth == 0).then_some(Piece { kind: PieceKind::Table(layout.tables.len()), span }),
                    );
                    layout.tables.push(std::mem::take(&mut lines));
                }
                _ => {}
            }
        }
        layout
    }

    pub fn pieces_in(&self, span: &Range<usize>) -> &[Piece] {
        let before = |offset| self.pieces.partition_point(|piece| piece.span.start < offset);
        &self.pieces[before(span.start)..before(span.end)]
    }

    pub fn written(&self, span: &Range<usize>) -> &'a str {
        part(self.text, span.clone()).trim()
    }

    /// Where the text directly under a heading ends.
    pub fn own_end(&self, at: usize) -> usize {
        self.headings.get(at + 1).map_or(self.text.len(), |next| next.span.start)
    }

    /// The first and last line of a span, without the blank ones around it.
    pub fn lines_of(&self, span: Range<usize>) -> (u32, u32) {
        let text = part(self.text, span.clone());
        let start = span.end - text.trim_start().len();
        (self.line_at(start), self.line_at(start + text.trim().len()))
    }

    fn line_at(&self, offset: usize) -> u32 {
        self.line_ends.partition_point(|end| *end < offset) as u32 + 1
    }
}
