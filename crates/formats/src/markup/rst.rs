//! reStructuredText, and plain text, which it is a tidy form of.

use std::borrow::Cow;

use regex::Captures;

use super::inline::link;
use super::lines::{self, Gatherer, rule};
use super::{Block, Markup, Shape};
use crate::pattern;

/// Directives whose content is prose.
const ASIDES: &[&str] =
    &["note", "warning", "attention", "important", "caution", "admonition", "tip", "hint"];
/// Directives that are a banner about the document's own fate.
const BANNERS: &[&str] = &["rejected", "withdrawn", "superseded"];
const CODE: &[&str] = &["code", "code-block", "sourcecode", "parsed-literal"];

pub fn blocks(text: &str, first_line: usize) -> Vec<Block> {
    let lines: Vec<&str> = text.lines().collect();
    let mut blocks = Gatherer::new(Markup::ReStructuredText);
    let mut styles = Vec::new();
    // Lines indented beyond this belong to a directive, comment or literal block, of this shape.
    let mut nested: Option<(usize, Option<Shape>)> = None;
    let mut item_indent = None;
    let mut in_table = false;
    for (index, &line) in lines.iter().enumerate() {
        let (number, content) = (first_line + index, line.trim());
        let indent = line.len() - line.trim_start().len();
        let next = lines.get(index + 1).copied().unwrap_or_default();
        if content.is_empty() {
            in_table = false;
            blocks.close();
            continue;
        }
        match nested {
            Some((outer, shape)) if indent > outer => {
                match (shape, lines::field(content)) {
                    (Some(Shape::Code | Shape::Row), Some(_)) | (None, None) => {}
                    (Some(Shape::Row), None) => match content.strip_prefix("* -") {
                        Some(cell) => blocks.start(Shape::Row, number, cell.trim()),
                        None => content
                            .strip_prefix('-')
                            .into_iter()
                            .for_each(|cell| blocks.add_cell(cell.trim())),
                    },
                    (Some(Shape::Aside), None) if content.starts_with(".. ") => blocks.close(),
                    (Some(shape), None) => blocks.add(shape, number, content),
                    // A custom directive near the top can hold the header fields as its options.
                    (_, Some(field)) if index < 30 => blocks.start(Shape::Item(1), number, &field),
                    (_, Some(_)) => {}
                }
                continue;
            }
            Some(_) => blocks.close(),
            None => {}
        }
        nested = None;
        if let Some(directive) =
            content.strip_prefix("..").filter(|rest| rest.is_empty() || rest.starts_with(' '))
        {
            blocks.close();
            let (name, argument) = directive.trim().split_once("::").unwrap_or_default();
            let shape = if BANNERS.contains(&name) || ASIDES.contains(&name) {
                if !argument.trim().is_empty() {
                    let by = if name == "superseded" { "Superseded by " } else { "" };
                    blocks.start(Shape::Aside, number, &format!("{by}{}", argument.trim()));
                }
                Some(Shape::Aside)
            } else if name == "list-table" {
                Some(Shape::Row)
            } else {
                CODE.contains(&name).then_some(Shape::Code)
            };
            nested = Some((indent, shape));
        } else if rule(content).is_some() || is_table_border(content) {
            in_table = content.starts_with("==") && content.contains(' ');
            blocks.close();
        } else if let Some(under) = rule(next).filter(|_| !blocks.is_open() && !in_table) {
            let style = (under, index > 0 && rule(lines[index - 1]).is_some());
            let level = styles.iter().position(|&known| known == style).unwrap_or_else(|| {
                styles.push(style);
                styles.len() - 1
            });
            blocks.start(Shape::Heading(level + 1), number, content);
            item_indent = None;
        } else if in_table || (content.starts_with('|') && content.ends_with('|')) {
            let cells = pattern!(r"\s*\|\s*|\s{2,}").replace_all(content.trim_matches('|').trim(), "\t");
            blocks.start(Shape::Row, number, &cells);
        } else {
            let item = lines::item(content).filter(|_| !blocks.is_open() || item_indent.is_some());
            if let Some(text) = item.map(|(_, text)| text.to_owned()).or_else(|| lines::field(content)) {
                item_indent = Some(item_indent.map_or(indent, |outer: usize| outer.min(indent)));
                blocks.start(Shape::Item(indent + 1), number, &text);
            } else {
                item_indent = item_indent.filter(|&outer| blocks.is_open() || indent > outer);
                let shape = if item_indent.is_some() { Shape::Item(indent + 1) } else { Shape::Paragraph };
                blocks.add(shape, number, content);
            }
            if content.ends_with("::") && next.trim().is_empty() {
                nested = Some((indent + item.map_or(0, |(marker, _)| marker.len() + 1), Some(Shape::Code)));
            }
        }
    }
    blocks.finish()
}

fn is_table_border(line: &str) -> bool {
    line.len() > 4 && line.bytes().all(|byte| b"+-= ".contains(&byte))
}

pub fn inline(source: &str) -> Cow<'_, str> {
    let markup = pattern!(
        r"(?sx) ``(?<literal>.+?)``
        | (?::(?<role>[A-Za-z:+-]+):)? `(?<text>[^`]+)` _{0,2}
        | \*\*(?<strong>[^\s*][^*]*)\*\* | \*(?<emphasis>[A-Za-z](?:[^*`]*[^\s*`])?)\*
        | \s?\[[\#*0-9A-Za-z_.-]+\]_
        | (?<colon>\s?::)$
        | \\(?<escaped>.)
        | (?<word>(?-u:\b)[A-Za-z][A-Za-z0-9-]*)_(?<after>[\s.,;)]|$)"
    );
    markup.replace_all(source, |found: &Captures<'_>| {
        let group = |name| found.name(name).map(|group| group.as_str());
        if let Some(text) = group("text") {
            return interpreted(group("role"), text);
        }
        if group("colon").is_some() {
            return ":".to_owned();
        }
        let kept = ["literal", "escaped", "word", "after"].into_iter().filter_map(group).map(Cow::Borrowed);
        // Emphasis cannot hold more emphasis, so this goes one level deep at most.
        kept.chain(["strong", "emphasis"].into_iter().filter_map(group).map(inline)).collect()
    })
}

/// A role such as `` :pep:`8` `` or a link such as `` `label <target>`_ ``.
fn interpreted(role: Option<&str>, text: &str) -> String {
    let labelled = text.strip_suffix('>').and_then(|text| text.rsplit_once('<'));
    let (label, target) = labelled.map_or((None, text), |(label, target)| (Some(label.trim()), target));
    let label = label.filter(|label| !label.is_empty());
    match role {
        Some(series @ ("pep" | "rfc")) => {
            let name = format!("{} {}", series.to_uppercase(), target.split('#').next().unwrap_or_default());
            label.map_or(name, str::to_owned)
        }
        Some("doc" | "ref") => link(label.unwrap_or(target), target),
        None if labelled.is_some() => link(label.unwrap_or(target), target),
        _ => label.unwrap_or(target).trim_start_matches(['~', '!']).to_owned(),
    }
}
