//! Turns blocks into a few readable sentences.

use super::name::is_placeholder;
use crate::markup::{Block, Shape, inline};
use crate::pattern;
use crate::words::sections::{Role, role};
use crate::words::statuses::NOTHING;
use crate::words::{is_unspaced, part, words};

const ABBREVIATIONS: &[&str] =
    &["e.g", "i.e", "vs", "cf", "etc", "no", "nr", "dr", "mr", "approx", "z.b", "bzw", "ca", "al"];
const SENTENCE_ENDS: [char; 6] = ['.', '!', '?', '。', '！', '？'];

/// Code longer than this does not read as part of a sentence.
const MAX_QUOTED_CODE: usize = 100;

/// The sentences of `text`, each with the space after it.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let ends = pattern!(r#"[.!?]["”')]*\s+|[。！？]"#).find_iter(text).filter(|end| {
        let word = part(text, ..end.start()).rsplit([' ', '(', '\n']).next().unwrap_or_default();
        let is_short_form = word.len() == 1 && word.starts_with(char::is_uppercase)
            || ABBREVIATIONS.iter().any(|short| short.eq_ignore_ascii_case(word));
        !(is_short_form && end.as_str().starts_with('.'))
    });
    let mut start = 0;
    let pieces = ends.map(|end| end.end()).chain([text.len()]);
    pieces
        .map(move |end| part(text, std::mem::replace(&mut start, end)..end))
        .filter(|piece| !piece.is_empty())
}

/// At most `limit` characters, cut at the end of a sentence where that keeps enough.
pub fn clip(text: &str, limit: usize) -> String {
    let Some((cut, _)) = text.char_indices().nth(limit) else { return text.trim().to_owned() };
    let fitting = part(text, ..cut);
    let whole = fitting.len() - sentences(fitting).last().map_or(0, str::len);
    if whole > cut / 4 {
        return part(text, ..whole).trim().to_owned();
    }
    let end = fitting.rfind("; ").or_else(|| fitting.rfind(' ')).filter(|&end| end > cut / 2);
    let end = end.unwrap_or_else(|| fitting.floor_char_boundary(cut.saturating_sub(1)));
    format!("{}…", part(text, ..end).trim_end_matches([',', ';', ':', ' ']))
}

/// The running text of `blocks`, with lists folded into sentences. `None` if they say nothing.
pub fn prose(blocks: &[Block], limit: usize) -> Option<String> {
    let has_own_words = blocks.iter().any(|block| matches!(block.shape, Shape::Paragraph | Shape::Item(_)));
    let (mut text, mut previous) = (String::new(), Shape::Paragraph);
    for block in blocks {
        if text.chars().count() > limit {
            break;
        }
        let shape = block.shape;
        let piece = match shape {
            Shape::Heading(_) if !text.is_empty() && ends_the_point(&block.plain()) => break,
            Shape::Heading(_) | Shape::Unticked => continue,
            // Beside the author's own words, a quotation is most often the template's guidance.
            Shape::Aside if has_own_words && !text.ends_with(':') => continue,
            Shape::Code if !text.ends_with(':') || block.text().len() > MAX_QUOTED_CODE => {
                close_sentence(&mut text);
                continue;
            }
            Shape::Row if has_own_words && !text.ends_with(':') && previous != Shape::Row => continue,
            Shape::Row => inline::plain(&block.text().trim().replace('\t', ", ")),
            _ => block.plain(),
        };
        if !says_something(block, &piece) {
            continue;
        }
        let is_listed = |shape| matches!(shape, Shape::Item(_) | Shape::Row);
        let continues = is_listed(shape) || matches!(shape, Shape::Code | Shape::Aside);
        if is_listed(previous)
            && is_listed(shape)
            && !text.ends_with(SENTENCE_ENDS)
            && !text.ends_with([':', ';', ','])
        {
            text.push(';');
        } else if !continues && !piece.starts_with(char::is_lowercase) {
            close_sentence(&mut text);
        }
        if !text.is_empty() && !text.ends_with('。') {
            text.push(' ');
        }
        text.push_str(piece.strip_suffix(":.").unwrap_or(&piece));
        previous = shape;
    }
    close_sentence(&mut text);
    (!text.is_empty()).then(|| clip(&text, limit))
}

fn ends_the_point(heading: &str) -> bool {
    matches!(
        role(heading),
        Some(
            Role::Consequences
                | Role::Alternatives
                | Role::Options
                | Role::ProsAndCons
                | Role::Links
                | Role::Status
        )
    )
}

/// Not `TBD`, a placeholder, a bare link or a tool's directive.
fn says_something(block: &Block, plain: &str) -> bool {
    let is_blank = plain.len() < 20 && NOTHING.exact(&words(plain)).is_some();
    let is_directive =
        pattern!(r"^(?::::|!!!|\{[{%:]|\[\[?_?TOC|import .* from |https?://\S+$)").is_match(plain);
    let has_text = inline::masked(&block.text()).contains(char::is_alphanumeric)
        || matches!(block.shape, Shape::Item(_));
    let is_prompt = plain.starts_with(['{', '[', '<']) && block.shape != Shape::Code && is_placeholder(plain);
    has_text && !plain.is_empty() && !is_blank && !is_directive && !is_prompt
}

fn close_sentence(text: &mut String) {
    text.truncate(text.trim_end_matches([':', ';', ',', '：', ' ']).len());
    if !text.is_empty() && !text.trim_end_matches(['"', '”', ')', '\'']).ends_with(SENTENCE_ENDS) {
        text.push(if text.ends_with(is_unspaced) { '。' } else { '.' });
    }
}
