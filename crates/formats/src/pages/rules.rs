//! A file of instructions for agents, as a card for each rule.

use std::ops::Range;

use memcourt_core::record::Record;
use memcourt_core::{Authority, Kind};
use pulldown_cmark::{Event, Options, Parser, Tag};

use super::File;
use super::reach::Reach;
use crate::decision::Page;
use crate::markup::inline;
use crate::rule_files::{exported_block, governed_folder};
use crate::words::part;

#[derive(Default)]
struct Rule {
    heading: Option<String>,
    /// What it continues, such as "Never:" or a table's header.
    lead_in: String,
    span: Range<usize>,
}

pub fn read(file: &mut File) -> Vec<Page> {
    let (text, start) = (file.layout.text, file.layout.start);
    let scope = scope_of(&file.source.key, Reach::of(text).scope);
    let page = |Rule { heading, lead_in, span }: Rule| {
        let own = part(text, span.clone()).trim();
        let own = ["- ", "* ", "+ "].iter().find_map(|bullet| own.strip_prefix(bullet)).unwrap_or(own);
        let own = crate::pattern!(r"^(?:[0-9]+[.)] |\[[ x]\] )").replace(own.trim_start(), "");
        // `@AGENTS.md` only has the host read another file.
        if !own.contains(char::is_alphanumeric) || own.split_whitespace().all(|word| word.starts_with('@')) {
            return None;
        }
        let said = format!("{lead_in}{own}");
        let mut page = file.parse("rule", &said, Kind::Decision)?;
        // `Status: done` in instructions is about the project.
        (page.identity.claims, page.warnings, page.without_status) = Default::default();
        page.identity.is_decision = false;
        page.record = Record {
            title: heading,
            scope: scope.clone(),
            authority: Authority::Document,
            ..Record::new(said.as_str())
        };
        Some(file.place(page, &inline::plain(&said), span))
    };
    rules_in(text, start).into_iter().filter_map(page).collect()
}

/// Each paragraph, list item and table row. Code and numbered steps stay with the words that introduce them.
fn rules_in(text: &str, start: usize) -> Vec<Rule> {
    let exported = exported_block(text).unwrap_or_default();
    let (mut rules, mut heading, mut lead_in) = (Vec::<Rule>::new(), None, String::new());
    let (mut depth, mut is_after_paragraph, mut is_split) = (0, false, false);
    for (event, span) in Parser::new_ext(part(text, start..), Options::ENABLE_TABLES).into_offset_iter() {
        let span = start + span.start..start + span.end;
        let tag = match event {
            Event::Start(tag) => tag,
            Event::End(_) => {
                depth -= 1;
                continue;
            }
            _ => continue,
        };
        depth += 1;
        if exported.contains(&span.start) || depth > 2 || (depth == 2 && !is_split) {
            continue;
        }
        let written = part(text, span.clone()).trim();
        let introduction =
            rules.last().filter(|_| is_after_paragraph).map(|last| part(text, last.span.clone()).trim());
        let is_introduced =
            introduction.is_some_and(|words| words.trim_end_matches(['*', '_']).ends_with([':', '：']));
        if depth == 1 {
            (lead_in, is_split) = (String::new(), false);
        }
        match tag {
            Tag::Heading { .. } => {
                heading = Some(inline::plain(written.trim_matches(['#', '=', '-', ' ', '\n'])))
            }
            Tag::HtmlBlock if written.starts_with("<!--") => {}
            Tag::CodeBlock(_) if rules.last().is_some_and(|last| last.heading == heading) => {
                rules.last_mut().into_iter().for_each(|last| last.span.end = span.end)
            }
            Tag::List(Some(_)) if is_introduced => {
                rules.last_mut().into_iter().for_each(|last| last.span.end = span.end)
            }
            Tag::List(_) | Tag::Table(_) => {
                is_split = true;
                if let Some(words) = introduction.filter(|_| is_introduced) {
                    lead_in = format!("{words} ");
                    rules.pop();
                }
            }
            Tag::TableHead => lead_in = format!("{lead_in}{written}\n"),
            _ => rules.push(Rule { heading: heading.clone(), lead_in: lead_in.clone(), span }),
        }
        is_after_paragraph = matches!(tag, Tag::Paragraph);
    }
    rules
}

/// A package's rules, and the globs that they name, hold within its folder.
fn scope_of(key: &str, globs: Vec<String>) -> Vec<String> {
    let Some(folder) = governed_folder(key) else { return globs };
    let within = |glob: String| match glob.trim_start_matches("./").trim_start_matches('/') {
        glob if glob.contains('/') => format!("{folder}/{glob}"),
        glob => format!("{folder}/**/{glob}"),
    };
    if globs.is_empty() { vec![format!("{folder}/**")] } else { globs.into_iter().map(within).collect() }
}
