//! A card's text as HTML that can neither run nor fetch anything.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

use super::words::escaped;

const SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

/// Only a whole file is markup. Anything else was typed, or has been read out of its markup, and is shown as it is.
pub fn to_html(text: &str, key: Option<&str>) -> String {
    let extension =
        key.and_then(|key| key.rsplit_once('.')).map(|(_, extension)| extension.to_ascii_lowercase());
    match extension.as_deref() {
        Some("md" | "markdown" | "mdx") => from_markdown(text),
        Some("rst" | "adoc" | "asciidoc") => with_code_blocks(text),
        _ => as_typed("p", text),
    }
}

fn as_typed(tag: &str, text: &str) -> String {
    format!("<{tag} class=\"verbatim\">{}</{tag}>", escaped(text.trim_matches('\n')))
}

/// The text as it is, with what is indented, fenced or drawn as a table in letters of one width.
fn with_code_blocks(text: &str) -> String {
    let mut is_fenced = false;
    let blocks = Vec::from_iter(text.split("\n\n").filter(|block| !block.trim().is_empty()).map(|block| {
        let fences = block.lines().filter(|line| matches!(*line, "----" | "....")).count();
        let is_code =
            is_fenced || fences > 1 || block.trim_start_matches('\n').starts_with([' ', '\t', '+', '|', '[']);
        is_fenced ^= is_code && fences % 2 == 1;
        (is_code, block)
    }));
    let runs = blocks.chunk_by(|a, b| a.0 && b.0).map(|run| {
        as_typed(
            if run[0].0 { "pre" } else { "p" },
            &Vec::from_iter(run.iter().map(|(_, block)| *block)).join("\n\n"),
        )
    });
    runs.collect()
}

fn from_markdown(markdown: &str) -> String {
    let options = Options::ENABLE_TABLES | Options::ENABLE_STRIKETHROUGH;
    // For each open link or image: whether it was kept as a link.
    let mut kept = Vec::new();
    let events = Parser::new_ext(markdown, options).filter_map(|event| {
        Some(match event {
            Event::Html(markup) | Event::InlineHtml(markup) => Event::Text(markup),
            Event::Start(Tag::HtmlBlock) => Event::Start(Tag::Paragraph),
            Event::End(TagEnd::HtmlBlock) => Event::End(TagEnd::Paragraph),
            // An image becomes a link to it, so that reading a card tells no other site.
            Event::Start(
                Tag::Link { link_type, dest_url, title, id } | Tag::Image { link_type, dest_url, title, id },
            ) => {
                let address = dest_url.to_ascii_lowercase();
                let is_safe =
                    link_type == LinkType::Email || SCHEMES.iter().any(|scheme| address.starts_with(scheme));
                kept.push(is_safe);
                is_safe.then_some(Event::Start(Tag::Link { link_type, dest_url, title, id }))?
            }
            Event::End(TagEnd::Link | TagEnd::Image) => kept.pop()?.then_some(Event::End(TagEnd::Link))?,
            // Alignment would be written as an inline style, which the content security policy forbids.
            Event::Start(Tag::Table(_)) => Event::Start(Tag::Table(Vec::new())),
            Event::Start(Tag::Heading { level, .. }) => Event::Start(Tag::Heading {
                level: lower(level),
                id: None,
                classes: Vec::new(),
                attrs: Vec::new(),
            }),
            Event::End(TagEnd::Heading(level)) => Event::End(TagEnd::Heading(lower(level))),
            other => other,
        })
    });
    let mut page = String::new();
    html::push_html(&mut page, events);
    page
}

/// A card's headings sit under the page's own.
fn lower(level: HeadingLevel) -> HeadingLevel {
    HeadingLevel::try_from(level as usize + 2).unwrap_or(HeadingLevel::H6)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn keeps_formatting_and_nothing_that_acts() {
        for (markdown, expected) in [
            ("# A\n*b* `<c>`", "<h3>A</h3>\n<p><em>b</em> <code>&lt;c&gt;</code></p>"),
            ("<script>alert(1)</script>", "<p>&lt;script&gt;alert(1)&lt;/script&gt;</p>"),
            ("a <img src=x onerror=b>", "<p>a &lt;img src=x onerror=b&gt;</p>"),
            ("[a](JaVaScRiPt:b) [c](/sign-out) [d](//example.com)", "<p>a c d</p>"),
            ("![a](https://example.com/p.png)", "<p><a href=\"https://example.com/p.png\">a</a></p>"),
            ("[![a](data:b)](https://example.com)", "<p><a href=\"https://example.com\">a</a></p>"),
        ] {
            assert_eq!(from_markdown(markdown).trim_end(), expected);
        }
        assert!(!from_markdown("| a |\n|--:|\n| b |").contains("style"));
    }
}
