//! Whether a document is one record or several, and whose words it holds.

mod entry;
mod layout;
mod log;
mod observations;
mod origin;
mod reach;
mod rules;
mod signs;
mod tree;

use std::collections::HashMap;
use std::ops::Range;

use memcourt_core::card::SHORT_TEXT_BYTES;
use memcourt_core::{Authority, Kind, Message};

pub use self::entry::undated;
use self::layout::Layout;
use self::origin::Origin;
use self::reach::Reach;
pub use self::signs::{is_called_a_log, names_a_log, state_of_group};
use crate::decision::{self, Hints, Page};
use crate::gather::Content;
use crate::markup::{Markup, inline, settled_text};
use crate::walk::Source;
use crate::words::{part, slug};
use crate::{ReadOptions, pattern};

/// The error is the reason why the file is skipped.
pub fn read(source: &Source, markup: Markup, text: String, options: ReadOptions) -> Result<Content, Message> {
    let text = settled_text(markup, text)?;
    let origin = Origin::of(&source.path, &text);
    let mut content = Content::default();
    let could_split = origin.has_rules
        || origin.has_sections
        || origin.has_observations
        || log::could_be(&source.path, &text);
    let is_plain_log = markup == Markup::Plain && is_called_a_log(&source.path, &text);
    if (markup == Markup::Markdown || is_plain_log) && could_split {
        let text = inline::evened(&text);
        let mut file =
            File { source, options, layout: Layout::of(&text), taken: Vec::new(), names: HashMap::new() };
        if origin.has_rules {
            (content.pages, content.has_rules) = (rules::read(&mut file), true);
            return Ok(content);
        } else if origin.has_sections {
            content.pages = file.sections();
        } else if origin.has_observations {
            content.pages = observations::read(&mut file)?;
        } else {
            content = log::read(&mut file);
        }
    }
    if content.pages.is_empty() && content.rows.is_empty() {
        let reach = if text.contains("forbid") { Reach::of(&text) } else { Reach::default() };
        let mut page =
            decision::read(&source.path, markup, text, Hints { dates: options.dates, kind: None })?;
        reach.make_hard_rule(&mut page.record);
        (page.record.key, page.record.file) = (Some(source.key.clone()), Some(source.key.clone()));
        content.pages.push(page);
    }
    if origin.is_by_a_model {
        content.pages.iter_mut().for_each(|page| page.record.authority = Authority::Agent);
        content.rows.iter_mut().for_each(|rows| rows.lower_to(Authority::Agent));
    }
    Ok(content)
}

/// Whether the order of day and month could matter to the text.
pub fn has_short_date(text: &str) -> bool {
    pattern!(r"(?:^|[^0-9])[0-9]{1,2}[-/][0-9]{1,2}[-/.]").is_match(text)
}

/// A file that is being taken apart.
struct File<'a> {
    source: &'a Source,
    options: ReadOptions<'a>,
    layout: Layout<'a>,
    /// The spans that have become cards, in order.
    taken: Vec<Range<usize>>,
    /// How many parts have each key.
    names: HashMap<String, usize>,
}

impl File<'_> {
    /// Reads `text` as if it were a file called `heading`, in a folder that holds the other parts.
    fn parse(&self, heading: &str, text: &str, kind: Kind) -> Option<Page> {
        let path = self.source.path.join(format!("{}.md", slug(heading)));
        let hints = Hints { dates: self.options.dates, kind: Some(kind) };
        decision::read(&path, Markup::Markdown, text.to_owned(), hints).ok()
    }

    /// Gives a part its key, which outlasts changes above it, and anchors it to its lines.
    fn place(&mut self, mut page: Page, name: &str, span: Range<usize>) -> Page {
        page.record.key = Some(self.unique(format!("{}#{}", self.source.key, slug(name))));
        page.record.file = Some(self.source.key.clone());
        page.record.lines = Some(self.layout.lines_of(span.clone()));
        self.taken.push(span);
        page
    }

    fn unique(&mut self, key: String) -> String {
        match *self.names.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => key,
            count => format!("{key}~{count}"),
        }
    }

    /// The text that no part has taken.
    fn rest(&self) -> String {
        let starts = [0].into_iter().chain(self.taken.iter().map(|span| span.end));
        let ends = self.taken.iter().map(|span| span.start).chain([self.layout.text.len()]);
        // The gaps between parts are left out, so that a new part changes nothing here.
        starts
            .zip(ends)
            .map(|(start, end)| part(self.layout.text, start..end))
            .filter(|between| !matches!(between.trim(), "" | "---"))
            .collect()
    }

    /// A note for each heading that has text of its own.
    fn sections(&mut self) -> Vec<Page> {
        let (text, headings) = (self.layout.text, &self.layout.headings);
        let first = headings.first().map_or(text.len(), |heading| heading.span.start);
        let name = self.source.path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let lead = (name, self.layout.start, self.layout.start..first);
        let under = headings.iter().enumerate().map(|(at, heading)| {
            (heading.text.clone(), heading.span.end, heading.span.start..self.layout.own_end(at))
        });
        let sections: Vec<_> = [lead].into_iter().chain(under).collect();
        let pages = sections.into_iter().filter_map(|(title, body, span)| {
            let body = part(text, body..span.end).trim();
            body.contains(char::is_alphanumeric).then_some(())?;
            let mut page = self.parse("section", body, Kind::Note)?;
            // Every rule in a short section matters, not only the first.
            page.record.passage.take_if(|_| body.len() <= SHORT_TEXT_BYTES);
            page.record.title = Some(title.clone());
            // `Status: done` in instructions is about the project.
            (page.record.state, page.identity.claims, page.warnings) = Default::default();
            Some(self.place(page, &title, span))
        });
        pages.collect()
    }
}
