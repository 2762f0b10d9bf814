//! Stored Markdown as HTML that can neither run nor fetch anything.

use pulldown_cmark::{Event, HeadingLevel, LinkType, Options, Parser, Tag, TagEnd, html};

const SCHEMES: [&str; 3] = ["https://", "http://", "mailto:"];

pub fn to_html(markdown: &str) -> String {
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
            assert_eq!(to_html(markdown).trim_end(), expected);
        }
        assert!(!to_html("| a |\n|--:|\n| b |").contains("style"));
    }
}
