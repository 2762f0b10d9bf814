//! Markdown, with the GitHub extensions and as much HTML as people put in records.

use pulldown_cmark::{Event, Options, Parser, Tag, TagEnd};

use super::inline::{LINK_END, LINK_START, LINK_TARGET, STRUCK, link};
use super::{Block, Shape};
use crate::pattern;

const EXTENSIONS: Options = Options::ENABLE_TABLES
    .union(Options::ENABLE_STRIKETHROUGH)
    .union(Options::ENABLE_TASKLISTS)
    .union(Options::ENABLE_FOOTNOTES)
    .union(Options::ENABLE_WIKILINKS)
    .union(Options::ENABLE_GFM);

pub fn blocks(text: &str, first_line: usize) -> Vec<Block> {
    // People leave out the space in `## Status`, and mean a heading all the same.
    let text = pattern!(r"(?m)^(#{2,4})([^#\s])").replace_all(text, "$1 $2");

    // The parser would not see a closing fence with a tab after it, and read on as code.
    let text = pattern!(r"(?m)```[ \t]+$").replace_all(&text, "```");
    let mut reader = Reader { line: first_line, ..Reader::default() };
    let (mut counted, mut line) = (0, first_line);
    for (event, span) in Parser::new_ext(&text, EXTENSIONS).into_offset_iter() {
        if let Some(passed) = text.as_bytes().get(counted..span.start) {
            line += passed.iter().filter(|&&byte| byte == b'\n').count();
            counted = span.start;
        }
        if reader.text.is_empty() {
            reader.line = line;
        }
        reader.take(event);
    }
    reader.blocks
}

/// One value that may hold links or struck text.
pub fn inline(text: &str) -> String {
    blocks(text, 1).iter().map(Block::text).collect::<Vec<_>>().join("\n\n")
}

#[derive(Default)]
struct Reader {
    blocks: Vec<Block>,
    text: String,
    line: usize,
    lists: usize,
    quotes: usize,
    /// The shape of the list item whose first text is still to come.
    item: Option<Shape>,
    /// How many struck spans and images are open; their text is not read.
    hidden: usize,
    targets: Vec<String>,
}

impl Reader {
    fn take(&mut self, event: Event<'_>) {
        match event {
            Event::Start(tag) => self.start(tag),
            Event::End(tag) => self.end(tag),
            Event::Text(text) | Event::Code(text) | Event::Html(text) => self.push(&text),
            Event::SoftBreak | Event::HardBreak => self.push("\n"),
            Event::TaskListMarker(false) => self.item = Some(Shape::Unticked),
            Event::InlineHtml(tag) => match tag.to_ascii_lowercase().as_str() {
                "<s>" | "<del>" | "<strike>" => self.start(Tag::Strikethrough),
                "</s>" | "</del>" | "</strike>" => self.end(TagEnd::Strikethrough),
                "<br>" | "<br/>" | "<br />" => self.push("\n"),
                // `Vec<T>` and `<name>` are text, although they look like tags.
                other if !is_html(other) => self.push(&tag),
                _ => {}
            },
            _ => {}
        }
    }

    fn start(&mut self, tag: Tag<'_>) {
        match tag {
            Tag::List(_) => {
                self.finish_prose();
                self.lists += 1;
            }
            Tag::Item => self.item = Some(Shape::Item(self.lists)),
            Tag::BlockQuote(_) => {
                self.finish_prose();
                self.quotes += 1;
            }
            Tag::CodeBlock(_) | Tag::HtmlBlock | Tag::Table(_) | Tag::Heading { .. } => self.finish_prose(),
            // Two spaces let a bold label start a new field in the middle of a line.
            Tag::Strong if self.text.ends_with(' ') => self.push(" "),
            Tag::Strikethrough => {
                self.push(&STRUCK.to_string());
                self.hidden += 1;
            }
            Tag::Image { dest_url, .. } => {
                // A badge can be all that a status section holds.
                self.push(&link("", &dest_url));
                self.hidden += 1;
            }
            Tag::Link { dest_url, .. } => {
                self.push(&LINK_START.to_string());
                self.targets.push(dest_url.into_string());
            }
            _ => {}
        }
    }

    fn end(&mut self, tag: TagEnd) {
        match tag {
            TagEnd::Paragraph | TagEnd::Item => self.finish_prose(),
            TagEnd::Heading(level) => self.finish(Shape::Heading(level as usize)),
            TagEnd::CodeBlock => self.finish(Shape::Code),
            TagEnd::TableCell => self.text.push('\t'),
            TagEnd::TableHead | TagEnd::TableRow => self.finish(Shape::Row),
            TagEnd::List(_) => self.lists = self.lists.saturating_sub(1),
            TagEnd::BlockQuote(_) => self.quotes = self.quotes.saturating_sub(1),
            TagEnd::Strikethrough | TagEnd::Image => self.hidden = self.hidden.saturating_sub(1),
            TagEnd::Link => {
                let target = self.targets.pop().unwrap_or_default();
                self.push(&format!("{LINK_TARGET}{target}{LINK_END}"));
            }
            TagEnd::HtmlBlock => self.finish_html(),
            _ => {}
        }
    }

    fn push(&mut self, text: &str) {
        if self.hidden == 0 {
            self.text.push_str(text);
        }
    }

    fn finish_prose(&mut self) {
        if self.text.is_empty() {
            return;
        }
        let shape = match self.item.take() {
            Some(item) => item,
            None if self.lists > 0 => Shape::Item(self.lists + 1),
            None if self.quotes > 0 => Shape::Aside,
            None => Shape::Paragraph,
        };
        // A table without its line of dashes, which Markdown reads as a paragraph.
        if self.text.lines().all(|line| line.starts_with('|')) {
            for row in std::mem::take(&mut self.text).lines() {
                self.text = row.trim_matches('|').replace('|', "\t");
                self.finish(Shape::Row);
                self.line += 1;
            }
        }
        self.finish(shape);
    }

    fn finish_html(&mut self) {
        let html = std::mem::take(&mut self.text);
        let unseen = pattern!(r"(?is)<!--.*?(?:-->|\z)|<(?:style|script|pre)[ >].*?</(?:style|script|pre)>");
        let html = unseen.replace_all(&html, "");
        for piece in pattern!(r"(?i)</(?:tr|p|h[1-6]|li|div|summary)>").split(&html) {
            let level = pattern!(r"(?i)<h([1-6])").captures(piece).and_then(|found| found[1].parse().ok());
            let cells: Vec<_> = pattern!(r"(?i)</t[dh]>")
                .split(piece)
                .map(|cell| pattern!(r"<[^<>]*>").replace_all(cell, "").trim().to_owned())
                .collect();
            self.text = cells.join("\t");
            self.finish(
                level.map_or(if cells.len() > 1 { Shape::Row } else { Shape::Paragraph }, Shape::Heading),
            );
        }
    }

    fn finish(&mut self, shape: Shape) {
        let text = std::mem::take(&mut self.text);
        self.hidden = 0;
        if !text.trim().is_empty() {
            self.blocks.push(Block::new(shape, self.line, text.trim_end()));
        }
    }
}

fn is_html(tag: &str) -> bool {
    let known = pattern!(
        r"^<(?:!--|/|(?:a|b|i|u|p|em|strong|span|div|font|img|code|kbd|mark|sub|sup|small|ul|ol|li|details|summary)[\s/>])"
    );
    known.is_match(tag)
}

/// A line or a paragraph without its markup, but for `~~` around struck text.
pub fn plain_words(text: &str) -> String {
    let mut words = String::new();
    // The letter keeps `3. March` and `# of seats` from being read as the start of a block.
    for event in Parser::new_ext(&format!("x {text}"), EXTENSIONS) {
        match event {
            Event::Text(text) | Event::Code(text) => words.push_str(&text),
            Event::InlineHtml(tag) if ["s", "del"].contains(&tag.trim_matches(['<', '/', '>'])) => {
                words.push_str("~~")
            }
            Event::InlineHtml(tag) if !is_html(&tag) && !tag.starts_with("<br") => words.push_str(&tag),
            Event::Start(Tag::Strikethrough) | Event::End(TagEnd::Strikethrough) => words.push_str("~~"),
            Event::SoftBreak | Event::HardBreak | Event::End(TagEnd::Paragraph) => words.push(' '),
            _ => {}
        }
    }
    super::inline::plain(words.strip_prefix('x').unwrap_or(&words))
}
