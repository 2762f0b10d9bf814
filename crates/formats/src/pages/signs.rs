//! What the start of a heading, a list item or a paragraph says about its part in a log.

use std::path::Path;

use memcourt_core::State;

use crate::decision::name::{self, Id};
use crate::decision::status;
use crate::words::logs::{ABOUT_DECIDING, ASIDES, GROUPS, LOG_NAMES};
use crate::words::sections::{ROLES, Role, role};
use crate::words::tables::{SERIES, TEMPLATE};
use crate::words::{Word, head, normal, part, words};
use crate::{date, pattern};

pub fn is_called_a_log(path: &Path, text: &str) -> bool {
    let title = head(text, 2_000).lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default();
    names_a_log(&path.file_stem().unwrap_or_default().to_string_lossy()) || names_a_log(title)
}

/// `Record architecture decisions` does too, and is told by its number or its sections.
pub fn names_a_log(name: &str) -> bool {
    let mut name = words(head(name, 120));
    name.retain(|word| !word.is_number());
    let spaced = name.iter().filter(|word| !word.text.starts_with(crate::words::is_unspaced)).count();
    let is_at_an_end = |at: usize, length: usize| {
        at == 0 || spaced <= 5 || !name[at].joined || name.get(at + length).is_none_or(|next| !next.joined)
    };
    // German and its relatives join the subject to the word.
    let ends_a_compound =
        |word: &str| ["entscheidungen", "beschlusse", "besluiten"].iter().any(|end| word.ends_with(end));
    spaced <= 8
        && !ABOUT_DECIDING.occurs_in(&name)
        && (LOG_NAMES.find(&name).iter().any(|(_, span)| is_at_an_end(span.start, span.len()))
            || name.last().is_some_and(|word| ends_a_compound(&word.text)))
}

/// Whether a heading opens a part of a log that is about the log.
pub fn is_aside(heading: &str) -> bool {
    let name = words(head(heading, 120));
    (ASIDES.occurs_in(&name) && ASIDES.skip(&name).is_empty())
        || (TEMPLATE.occurs_in(&name)
            && ASIDES.skip(TEMPLATE.skip(ASIDES.skip(GROUPS.skip(&name)))).len() <= 1)
        || name::is_placeholder(heading)
        || heading.contains("YYYY")
        || matches!(ROLES.exact(&name), Some(Role::Links | Role::Metadata | Role::Context | Role::Summary))
}

/// The state that a heading such as `Rejected ideas` gives to all that is under it.
pub fn state_of_group(heading: &str) -> Option<State> {
    let heading = pattern!(r"\s*[(（].*").replace(head(heading, 120), "");
    if role(&heading) == Some(Role::Alternatives) {
        return Some(State::Rejected);
    }
    let mut name = words(&heading);
    name.retain(|word| !word.is_number());
    // `Open questions for the next release` goes on about them.
    let opening = name.get(..2).filter(|opening| {
        opening.iter().any(|word| word.text.len() > 3 && GROUPS.occurs_in(std::slice::from_ref(word)))
    });
    let of_opening = opening.and_then(|opening| state_beside_group_words(opening.to_vec()));
    state_beside_group_words(name).or(of_opening)
}

fn state_beside_group_words(mut name: Vec<Word>) -> Option<State> {
    for (_, span) in GROUPS.find(&name).into_iter().rev() {
        name.drain(span);
    }
    let rest = Vec::from_iter(name.iter().map(|word| word.text.as_str())).join(" ");
    // An adjective takes an ending before a noun, or in the plural.
    let stated = |phrase: &str| {
        let stems = ["", "s", "e", "es", "en"].into_iter().filter_map(|ending| phrase.strip_suffix(ending));
        stems.into_iter().find_map(status::of_phrase)
    };
    let each: Option<Vec<State>> = rest.split(' ').map(stated).collect();
    stated(&rest).or_else(|| each?.into_iter().max())
}

/// Splits `D-12: Use a queue` or `ADR 7 – Use a queue` into the ID and the rest.
pub fn split_id(text: &str) -> Option<(Id, &str)> {
    let found = pattern!(
        r"^[\[*`_]*([A-Za-zÀ-ž]{1,12}(?:-[A-Z]{1,12})*)([-_ ]?#?)([0-9]{1,6})(?:[\]*`_]*\s*(?:[:：·|–—)]|[-.]\s|$)|[\]*`_]+|\s)[*_]*\s*"
    )
    .captures(text)?;
    let (prefix, is_marked) =
        (&found[1], !found[0].ends_with(' ') || found[0].trim_end().len() > found.get(3)?.end());
    let is_series = SERIES.occurs_in(&words(prefix));
    // `S3 holds the files` and `ISO 8601: everywhere` name things.
    let is_code = !prefix.contains(char::is_lowercase)
        && !found[2].contains(' ')
        && (found[3].starts_with('0') || (is_marked && (!found[2].is_empty() || prefix == "D")));
    let id = Id { series: Some(normal(prefix)), number: found[3].parse().ok()? };
    (is_series || is_code).then(|| (id, part(text, found[0].len()..)))
}

/// A list item or a quotation without its marker.
pub fn unmarked(written: &str) -> &str {
    part(
        written,
        pattern!(r"^\s*(?:>\s*|[-*+]\s+|[0-9]{1,9}[.)]\s+)*")
            .find(written)
            .map_or(0, |marker| marker.end())..,
    )
}

/// The words in bold that a line starts with.
pub fn bold_lead(line: &str) -> Option<&str> {
    Some(pattern!(r"^(?:~~)?(?:\*\*|__)((?s:.+?))(?:\*\*|__)").captures(line)?.get(1)?.as_str())
}

/// The role of the label that a line starts with, as in `**Why.** …` or `- Status: …`.
pub fn label_of(line: &str) -> Option<Role> {
    let line = head(unmarked(line), 80);
    let name = bold_lead(line).unwrap_or(line).split([':', '：']).next()?;
    (name.len() < line.len()).then(|| ROLES.exact(&words(name)))?
}

pub fn starts_with_date(said: &str) -> bool {
    let said = said.trim_start_matches(['*', '_', '[', '(', '`', '~']);
    said.contains(|c: char| c.is_ascii_digit())
        && date::find(head(said, 40)).is_some_and(|found| found.span.start == 0)
}

/// `In the context of …, facing …, we decided …`, with its blanks filled in.
pub fn is_y_statement(said: &str) -> bool {
    let form = pattern!(
        r"(?is)^.{0,120}?(?-u:\b)in the context of(?-u:\b).+?(?-u:\b)we (?:have )?(?:decided|chose)(?-u:\b)"
    );
    form.is_match(head(said, 2_000)) && !pattern!(r"(?i)context of\W* [\[<{]").is_match(said)
}
