//! A decision log: one file that holds many decisions.

use std::path::Path;

use memcourt_core::{Kind, State};

use super::signs::{self, is_called_a_log};
use super::tree::{self, Above, Entry, Form};
use super::{File, entry};
use crate::decision::name::FileName;
use crate::decision::{self, Hints};
use crate::gather::Content;
use crate::markup::Markup;
use crate::words::part;
use crate::words::sections::{Role, role};
use crate::{date, pattern};

/// A cheap test that most files fail.
pub fn could_be(path: &Path, text: &str) -> bool {
    let signs = pattern!(r"(?m)^ *\|? *:?-+:? *\||(?i-u:in the context of)");
    let mut headings = text
        .lines()
        .filter_map(|line| line.strip_prefix("##"))
        .map(|line| line.trim_start_matches(['#', ' ']));
    let statuses = pattern!(r"(?m)^[-*_#> ]*(?i-u:status|statut|estado)[*_ ]*(?::|$)");
    is_called_a_log(path, text)
        || signs.is_match(text)
        || statuses.find_iter(text).nth(1).is_some()
        || headings.any(|heading| signs::names_a_log(heading) || signs::split_id(heading).is_some())
}

/// Empty when the file is not a log.
pub fn read(file: &mut File) -> Content {
    let mut content = Content::default();
    let (path, text) = (&file.source.path, file.layout.text);
    let name = FileName::of(path);
    if name.id.is_some() || name.has_own_folder || is_one_record(file) {
        return content;
    }
    let (is_log, hints) =
        (is_called_a_log(path, text), Hints { dates: file.options.dates, kind: Some(Kind::Note) });
    let stated = |end: usize| {
        let page = decision::read(path, Markup::Markdown, part(text, ..end).to_owned(), hints).ok()?;
        page.record.fields.contains_key("status").then_some(page.record.state)
    };
    let first_section = file.layout.headings.iter().find(|heading| heading.level > 1);
    // A page that has a status of its own stands or falls as a whole.
    if !is_log && stated(first_section.map_or(text.len(), |heading| heading.span.start)).is_some() {
        return content;
    }
    let above = Above {
        is_log,
        state: stated(file.layout.start).filter(|state| *state != State::Current),
        ..Above::default()
    };
    let mut entries = tree::entries(&file.layout, above, file.options);
    // The front page of a folder of records is called as a log is, and mostly tells how to write one.
    entries.retain(|entry| !(is_log && name.is_index) || is_marked(file, entry));
    if let [only] = entries.as_slice()
        && !matches!(only.form, Form::Table(_))
        && !only.above.is_log
    {
        return content;
    }
    let starts = entries.iter().map(|entry| signs::unmarked(file.layout.written(&entry.span)));
    let starts = starts.chain(file.layout.headings.iter().map(|heading| heading.text.as_str()));
    let order = date::order_of(starts.map(|start| start.trim_start_matches(|c: char| !c.is_alphanumeric())));
    file.options.dates = file.options.dates.or(order);
    entries.into_iter().for_each(|found| entry::read(file, found, &mut content));

    let rest = file.rest();
    let has_prose =
        rest.lines().filter(|line| !line.starts_with('#')).any(|line| line.contains(char::is_alphanumeric));
    if !file.taken.is_empty() && has_prose {
        // It has no anchor, since each new entry would make it stale.
        content.pages.extend(decision::read(path, Markup::Markdown, rest, hints).ok().map(|mut page| {
            page.record.key = Some(file.source.key.clone());
            page
        }));
    }
    content
}

/// Whether an entry has an ID, a date or a status.
fn is_marked(file: &File, entry: &Entry) -> bool {
    let written = file.layout.written(&entry.span);
    let opening = signs::unmarked(written.trim_start_matches('#'));
    matches!(entry.form, Form::Table(_))
        || entry.above.dated.is_some()
        || signs::split_id(opening).is_some()
        || opening
            .lines()
            .next()
            .and_then(date::find)
            .is_some_and(|found| entry.form != Form::Statement || found.span.start <= 3)
        || written.lines().any(|line| signs::label_of(line) == Some(Role::Status))
}

/// A record has its own `Decision` or `Consequences` among its main sections.
fn is_one_record(file: &File) -> bool {
    let headings = &file.layout.headings;
    let is_title = |at: usize| at == 0 && headings[1..].iter().all(|other| other.level > headings[0].level);
    let sections =
        || headings.iter().enumerate().filter(|(at, _)| !is_title(*at)).map(|(_, heading)| heading);
    let top = sections().map(|heading| heading.level).min();
    let main =
        Vec::from_iter(sections().filter(|heading| Some(heading.level) == top).map(|heading| &heading.text));
    // `Decision 3: …` is an entry, and `Decisions` holds them.
    let named = main
        .iter()
        .filter(|text| !text.contains(|c: char| c.is_ascii_digit() || c == ':') && !signs::names_a_log(text));
    let roles = Vec::from_iter(named.filter_map(|text| role(text)));
    let has_entries = main.iter().filter(|text| signs::split_id(text).is_some()).count() > 1;
    let argues = |role: &Role| matches!(role, Role::Context | Role::Motivation | Role::Rationale);
    !has_entries
        && (roles
            .iter()
            .any(|role| matches!(role, Role::Decision | Role::Status | Role::Consequences | Role::Options))
            || (roles.iter().any(argues) && !is_called_a_log(&file.source.path, file.layout.text)))
}
