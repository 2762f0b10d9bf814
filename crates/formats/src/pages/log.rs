//! A decision log: one file with an entry under each heading, in each list item or in each table row.

use std::ops::Range;
use std::path::Path;

use memcourt_core::{Kind, Message};

use super::File;
use crate::decision::name::{self, FileName};
use crate::decision::{self, Hints, Page};
use crate::gather::Content;
use crate::markup::Markup;
use crate::rows::table;
use crate::words::sections::{Role, role};
use crate::words::{head, part, table, words};
use crate::{date, pattern};

table!(LOG_NAMES = "decisions, decision log, decisions log, decisionlog, decision register, decision journal,
    decision history, decision records, adrs, adr log, entscheidungen, entscheidungslog, beschlüsse, décisions,
    decisiones, decisões, decisioni, besluiten, 決定ログ, 決定記録, 意思決定ログ");

/// A cheap test that most files fail.
pub fn could_be(path: &Path, text: &str) -> bool {
    is_called_a_log(path, text) || status_lines(text).nth(1).is_some()
}

pub fn is_called_a_log(path: &Path, text: &str) -> bool {
    let title = head(text, 2_000).lines().find_map(|line| line.strip_prefix("# ")).unwrap_or_default();
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    // `Record architecture decisions` is one of them, and is told by its number or its sections.
    let ends_so = |name: &str| {
        let mut name = words(head(name, 120));
        name.retain(|word| !word.is_number());
        name.len() <= 8 && (0..name.len()).any(|at| LOG_NAMES.exact(&name[at..]).is_some())
    };
    ends_so(&stem) || ends_so(title)
}

fn status_lines(text: &str) -> impl Iterator<Item = regex::Match<'_>> {
    pattern!(r"(?m)^[-*_#> ]*(?i-u:status|statut|estado)[*_ ]*(?::|$)").find_iter(text)
}

/// Empty when the file is not a log.
pub fn read(file: &mut File) -> Content {
    let mut content = Content::default();
    let (path, text) = (&file.source.path, file.layout.text);
    let name = FileName::of(path);
    let is_named = is_called_a_log(path, text);
    if name.id.is_some() || name.has_own_folder || is_one_record(file) {
        return content;
    }
    let mut entries = under_headings(file, is_named);
    // A log's table is often only its table of contents, so entries of any other sort come first.
    if entries.is_empty() && is_named {
        content.rows = tables(file);
        if content.rows.is_empty() {
            entries = in_items(file);
        }
    }
    content.pages = entries.into_iter().filter_map(|entry| page(file, entry)).collect();
    let rest = file.rest();
    let prose = rest.lines().filter(|line| !line.starts_with('#')).flat_map(str::split_whitespace).count();
    if !file.taken.is_empty() && prose > 0 {
        // It has no anchor, since each new entry would make it stale.
        let hints = Hints { dates: file.options.dates, kind: Some(Kind::Note) };
        content.pages.extend(decision::read(path, Markup::Markdown, rest, hints).ok().map(|mut page| {
            page.record.key = Some(file.source.key.clone());
            page
        }));
    }
    content
}

/// A record has its own `Decision` or `Context` among its main sections.
fn is_one_record(file: &File) -> bool {
    let headings = &file.layout.headings;
    let is_title = |at: usize| at == 0 && headings[1..].iter().all(|other| other.level > headings[0].level);
    let sections =
        || headings.iter().enumerate().filter(|(at, _)| !is_title(*at)).map(|(_, heading)| heading);
    let top = sections().map(|heading| heading.level).min();
    let mut main = sections().filter(|heading| Some(heading.level) == top).map(|heading| &heading.text);
    main.any(|text| {
        // `Decision 3: …` is an entry, and `Decisions` holds them.
        !text.contains(|c: char| c.is_ascii_digit() || c == ':')
            && LOG_NAMES.exact(&words(text)).is_none()
            && matches!(role(text), Some(Role::Decision | Role::Status | Role::Consequences | Role::Options))
    })
}

struct LogEntry {
    heading: String,
    text: String,
    span: Range<usize>,
}

fn under_headings(file: &File, is_named: bool) -> Vec<LogEntry> {
    let (text, headings) = (file.layout.text, &file.layout.headings);
    let is_section =
        |at: usize| role(&headings[at].text).is_some() && !headings[at].text.contains([':', '：']);
    let own = |at: usize| part(text, headings[at].span.end..file.layout.own_end(at));
    let end = |at: usize| {
        let next = headings[at + 1..].iter().find(|next| next.level <= headings[at].level);
        next.map_or(text.len(), |next| next.span.start)
    };
    let opens_sections = |at: usize| {
        headings.get(at + 1).is_some_and(|next| next.level > headings[at].level && is_section(at + 1))
    };
    let is_marked = |at: usize| {
        let heading = &headings[at].text;
        let is_numbered = name::split_title(heading, None).0.is_some()
            || pattern!(r"^[A-Za-z]+[- #]*[0-9]+ *[:.–—-]").is_match(heading);
        let is_labelled = is_numbered || date::find(heading).is_some();
        let body = if opens_sections(at) { part(text, headings[at].span.end..end(at)) } else { own(at) };
        let has_status = status_lines(body).next().is_some();
        // Any list of tasks has statuses, so a file that is not called a log must show more.
        let decides = pattern!(r"(?m)^[-*_#> ]*(?i-u:decision|entscheidung)[*_ ]*(?::|$)").is_match(body);
        if is_named {
            is_labelled || has_status || decides
        } else {
            has_status && (decides || heading.starts_with("ADR"))
        }
    };
    let at_level = |level: usize, marked: bool| -> Vec<usize> {
        let has_words = |at: usize| {
            opens_sections(at) || !own(at).trim().is_empty() || (marked && end(at) == file.layout.own_end(at))
        };
        let is_entry = |at: &usize| headings[*at].level == level && !is_section(*at) && has_words(*at);
        (0..headings.len()).filter(is_entry).filter(|at| !marked || is_marked(*at)).collect()
    };
    let most = |marked: bool| {
        (1..=4).rev().map(|level| at_level(level, marked)).max_by_key(Vec::len).unwrap_or_default()
    };
    let mut chosen = most(true);
    // One entry is a log only under the log's own title.
    if chosen.len() < 2 && (!is_named || chosen == [0]) {
        chosen.clear();
    }
    if chosen.is_empty() && is_named && file.layout.tables.is_empty() && in_items(file).is_empty() {
        chosen = Some(most(false)).filter(|found| found.len() > 1).unwrap_or_default();
    }
    let entry = |at: usize| {
        let span = headings[at].span.start..end(at);
        // The rule between two entries belongs to neither.
        let written = part(text, span.clone()).trim_end().trim_end_matches("\n---").trim_end();
        LogEntry {
            heading: headings[at].text.clone(),
            text: written.to_owned(),
            span: span.start..span.start + written.len(),
        }
    };
    chosen.into_iter().map(entry).collect()
}

/// List items that start with a date.
fn in_items(file: &File) -> Vec<LogEntry> {
    let entry = |span: &Range<usize>| {
        let (_, said) = part(file.layout.text, span.clone()).trim().split_once(' ')?;
        date::find(head(said, 40)).filter(|found| found.span.start <= 3)?;
        Some(LogEntry { heading: said.lines().next()?.to_owned(), text: said.to_owned(), span: span.clone() })
    };
    file.layout.items.iter().filter_map(entry).collect()
}

fn tables(file: &mut File) -> Vec<crate::rows::Rows> {
    let mut found = Vec::new();
    for (span, lines) in &file.layout.tables {
        // A table of links to records is their index.
        if pattern!(r"\.(?:md|adoc|rst)[)#]|\[\[").find_iter(part(file.layout.text, span.clone())).count() * 2
            >= lines.len()
        {
            continue;
        }
        if let Ok(mut rows) = table::read(&file.source.key, false, lines, "line", file.options) {
            rows.anchor_to(&file.source.key);
            file.taken.push(span.clone());
            found.push(rows);
        }
    }
    found
}

fn page(file: &mut File, LogEntry { heading, text, span }: LogEntry) -> Option<Page> {
    let dated = date::find_in_order(&heading, file.options.dates);
    let undated = dated.as_ref().map_or_else(
        || heading.clone(),
        |found| format!("{}{}", part(&heading, ..found.span.start), part(&heading, found.span.end..)),
    );
    let undated = undated.replace("()", "").replace("[]", "");
    let undated = undated.trim_matches(|c: char| c.is_whitespace() || "-–—:·|,*".contains(c));
    let (id, title) = name::split_title(undated, None);
    let mut page = file.parse(undated, &text, Kind::Decision)?;
    let record = &mut page.record;
    if !text.starts_with('#') && !text.contains('\n') {
        (record.text, record.title, record.passage) = (undated.to_owned(), None, None);
    } else if dated.is_some() && !title.is_empty() {
        record.title = Some(name::title(Some(undated), &FileName::of(&page.identity.path)).text);
    }
    // The reader counts lines from the start of the entry.
    let first = file.layout.lines_of(span.clone()).0 as usize;
    page.identity.claims.iter_mut().for_each(|claim| claim.line += first - 1);
    for Message { text: warning, .. } in &mut page.warnings {
        let numbered = warning.strip_prefix("line ").and_then(|rest| rest.split_once(':'));
        if let Some((line, rest)) =
            numbered.and_then(|(line, rest)| Some((line.parse::<usize>().ok()?, rest)))
        {
            *warning = format!("line {}:{rest}", line + first - 1);
        }
    }
    match dated.map(|found| found.date) {
        Some(Ok(day)) => record.date = record.date.or(Some(day)),
        Some(Err(problem)) => page.warnings.push(problem.at(format_args!("line {first}"))),
        None => {}
    }
    // A bare number may only be a place in the list, and a status in the heading will change.
    let name = match id.as_ref().and_then(|id| Some((id.series.as_ref()?, id.number))) {
        Some((series, number)) => format!("{series} {number}"),
        None if title.is_empty() => record.date.map_or(heading, |day| day.to_string()),
        None => record.title.clone().unwrap_or_else(|| title.to_owned()),
    };
    Some(file.place(page, &name, span))
}
