//! Signs that a record's file lost its end, and with it perhaps the status or the point.

use super::outline::Outline;
use crate::markup::{Block, Shape};
use crate::pattern;
use crate::words::sections::{Role, role};

pub fn ends_in_front_matter(text: &str) -> bool {
    let only_properties =
        pattern!(r"\A(?:---|\+\+\+)[ \t]*\n[\w-]+ ?[:=].*(?:\n(?:[\w-]+ ?[:=].*|[ \t]+.*|- .*|\w*|--?))*\z");
    only_properties.is_match(text)
}

pub fn sign(text: &str, outline: &Outline, has_status: bool) -> Option<&'static str> {
    let last = outline.body.last()?;
    let section = outline
        .body
        .iter()
        .rev()
        .find(|block| block.level().is_some())
        .and_then(|heading| role(&heading.plain()))?;
    let is_before_the_point =
        section == Role::Decision || (section == Role::Context && !outline.has(Role::Decision));
    if last.level().is_some() {
        let is_bare = !last.plain().contains([':', '：']);
        return (is_bare && (is_before_the_point || (section == Role::Status && !has_status)))
            .then_some("it ends with a heading");
    }
    // Many people end a file without a full stop or a line break, but then not only this paragraph.
    let is_sentence = |block: &&Block| block.shape == Shape::Paragraph && block.plain().len() > 15;
    let is_open = |block: &Block| block.text().ends_with(|c: char| c.is_alphanumeric() || c == ',');
    let mut others = outline
        .body
        .iter()
        .rev()
        .skip(1)
        .filter(is_sentence)
        .filter(|block| block.plain().len() > 30)
        .peekable();
    let stops_early =
        !text.ends_with('\n') && is_sentence(&last) && is_open(last) && !last.plain().contains("://");
    (is_before_the_point && stops_early && others.peek().is_some() && !others.any(is_open))
        .then_some("it stops within a sentence, with no line break")
}
