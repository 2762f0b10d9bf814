//! AsciiDoc, including the Markdown forms that Asciidoctor accepts.

use std::borrow::Cow;

use regex::Captures;

use super::inline::{STRUCK, link};
use super::lines::{self, Gatherer, rule};
use super::{Block, Markup, Shape};
use crate::pattern;

pub fn blocks(text: &str, first_line: usize) -> Vec<Block> {
    let mut blocks = Gatherer::new(Markup::AsciiDoc);
    let mut attributes: Vec<(String, &str)> = Vec::new();
    let mut lines = (first_line..).zip(text.lines().map(str::trim)).peekable();
    while let Some((number, line)) = lines.next() {
        let fence = if line.starts_with("```") { "```" } else { line };
        if line.starts_with("|===") {
            let rows: Vec<_> = lines.by_ref().take_while(|(_, line)| !line.starts_with("|===")).collect();
            table(&rows, &mut blocks);
        } else if fence == "```" || (line.len() >= 4 && matches!(rule(line), Some(b'-' | b'.' | b'/' | b'+')))
        {
            blocks.close();
            for (number, inner) in lines.by_ref().take_while(|&(_, inner)| inner != fence) {
                if !fence.starts_with(['/', '+']) {
                    blocks.add(Shape::Code, number, inner);
                }
            }
            blocks.close();
        } else if line.starts_with("//") {
            continue;
        } else if rule(line).is_some()
            || pattern!(r"^(?:\+|--|\[.*\]|[a-z]+::\S*\[.*\]|\.[^\s.].*|)$").is_match(line)
        {
            blocks.close();
        } else if let Some(found) = pattern!(r"^(={1,6}|#{1,6})\s+(.+?)[\s=#]*$").captures(line) {
            blocks.start(Shape::Heading(found[1].len()), number, &found[2]);
        } else if let Some(field) = lines::field(line) {
            if let Some((name, value)) = line.trim_start_matches(':').split_once(':') {
                attributes.push((format!("{{{name}}}"), value.trim()));
            }
            blocks.start(Shape::Item(1), number, &field);
            blocks.close();
        } else if let Some((marker, text)) = lines::item(line) {
            let shape = if text.starts_with("[ ]") { Shape::Unticked } else { Shape::Item(marker.len()) };
            blocks.start(shape, number, text.trim_start_matches("[x]").trim_start());
        } else if let Some(found) = pattern!(r"^(.+?)::(?:\s+(.*))?$").captures(line) {
            let description = found.get(2).map_or("", |description| description.as_str());
            blocks.start(Shape::Item(1), number, &format!("{}: {description}", &found[1]));
        } else if let Some((_, under)) =
            lines.next_if(|(_, next)| !blocks.is_open() && underlines(next, line))
        {
            blocks.start(Shape::Heading(if under.starts_with('=') { 1 } else { 2 }), number, line);
        } else if let Some(label) = pattern!(r"^(?:NOTE|TIP|IMPORTANT|WARNING|CAUTION): ").find(line) {
            blocks.start(Shape::Aside, number, line.trim_start_matches(label.as_str()));
        } else {
            // A line that is only `{status}` stands for that attribute's value.
            let defined = attributes.iter().take(100).find(|(name, _)| name == line);
            blocks.add(Shape::Paragraph, number, defined.map_or(line, |(_, value)| value));
        }
    }
    blocks.finish()
}

/// A rule as long as the line above it makes a heading; any other opens a block.
fn underlines(next: &str, line: &str) -> bool {
    matches!(rule(next), Some(b'=' | b'-')) && next.len().abs_diff(line.chars().count()) <= 1
}

/// A row is one line of cells, or a run of lines with one cell each.
fn table(lines: &[(usize, &str)], blocks: &mut Gatherer) {
    for run in lines.split(|(_, line)| line.is_empty()) {
        let is_row_per_line = run.iter().all(|(_, line)| line.matches('|').count() > 1);
        for row in run.chunks(if is_row_per_line { 1 } else { run.len() }) {
            let text = row.iter().map(|&(_, line)| line).collect::<Vec<_>>().join(" ");
            let cells: Vec<_> = text.split('|').skip(1).map(str::trim).collect();
            blocks.start(Shape::Row, row.first().map_or(0, |&(number, _)| number), &cells.join("\t"));
        }
    }
}

pub fn inline(source: &str) -> Cow<'_, str> {
    let markup = pattern!(
        r"(?xm) `\+?(?<literal>[^`]+?)\+?`
        | (?<struck>\[\.?line-through\](?:\#+[^\#]*\#+|\*[^*]*\*))
        | (?:footnote|image):[^\s\[]*\[[^\]]*\]
        | (?:(?:link|xref):(?<path>[^\s\[]+) | (?<url>https?://[^\s\[]+)) \[(?<label>[^\]]*)\]
        | <<(?<anchor>[^,>]+)(?:,\s*(?<caption>[^>]*))?>>
        | \[(?<text>[^\]]+)\]\((?<target>[^)\s]+)\)
        | \[\.[a-z-]+\]\#(?<styled>[^\#]*)\#
        | \*{1,2}(?<strong>[^\s*][^*]*)\*{1,2}
        | (?-u:\b)_{1,2}(?<emphasis>[^\s_][^_]*)_{1,2}(?-u:\b)
        | \ \+$"
    );
    markup.replace_all(source, |found: &Captures<'_>| {
        let group =
            |names: &[&str]| names.iter().find_map(|name| found.name(name)).map(|group| group.as_str());
        if let Some(target) = group(&["path", "url", "anchor", "target"]) {
            let label = group(&["label", "caption", "text"]).filter(|label| !label.is_empty());
            link(label.unwrap_or(target).trim_end_matches('^'), target)
        } else if group(&["struck"]).is_some() {
            STRUCK.to_string()
        } else if let Some(inner) = group(&["strong", "emphasis", "styled"]) {
            // None of these can hold its own mark, which bounds the depth.
            inline(inner).into_owned()
        } else {
            group(&["literal"]).unwrap_or_default().to_owned()
        }
    })
}
