//! Makes a record of one entry of a log, with what the headings above it say.

use std::ops::Range;

use memcourt_core::card::SHORT_TEXT_BYTES;
use memcourt_core::{FieldValue, Kind, Message, State};

use super::File;
use super::signs::{bold_lead, label_of, split_id, starts_with_date, unmarked};
use super::tree::{Above, Entry, Form};
use crate::decision::name::{self, Id};
use crate::decision::{Page, passage, relation, remark};
use crate::gather::Content;
use crate::markup::{inline, plain_words};
use crate::rows::table;
use crate::words::part;
use crate::words::sections::Role;
use crate::{date, pattern};

pub fn read(file: &mut File, Entry { form, span, above }: Entry, content: &mut Content) {
    match form {
        Form::Section(at) => content.pages.extend(section(file, at, span, &above)),
        Form::Statement => content.pages.extend(statement(file, span, &above)),
        Form::Table(at) => rows(file, at, span, &above, content),
    }
}

/// A heading or a line without the date and time that it starts or ends with.
pub fn undated(text: &str) -> String {
    let is_mark = |c: char| c.is_whitespace() || "-–—:：·|,、".contains(c);
    let Some(found) = date::find(text) else { return text.trim_matches(is_mark).to_owned() };
    let time = pattern!(r"^日?(?:[ T][0-9]{1,2}:[0-9]{2}(?::[0-9]{2})?Z?)?");
    let (before, after) = (part(text, ..found.span.start), time.replace(part(text, found.span.end..), ""));
    let is_bracketed = before.ends_with(['(', '[', '（']) && after.starts_with([')', ']', '）']);
    let (mut before, mut after) = (before.chars(), after.chars());
    if is_bracketed {
        before.next_back();
        after.next();
    }
    format!("{} {}", before.as_str().trim_end(), after.as_str().trim_start()).trim_matches(is_mark).to_owned()
}

fn section(file: &mut File, at: usize, span: Range<usize>, above: &Above) -> Option<Page> {
    let heading = file.layout.headings[at].text.clone();
    let remarked = remark::read(&heading);
    let undated = undated(&remarked.rest);
    let (id, title) =
        split_id(&undated).map_or_else(|| name::split_title(&undated, None), |(id, title)| (Some(id), title));
    let mut page = file.parse(&undated, file.layout.written(&span), Kind::Decision)?;
    let record = &mut page.record;
    if !title.is_empty() {
        record.title = Some(title.to_owned());
    }
    record.fields.extend(above.subject.clone().map(|subject| ("section".into(), FieldValue::Text(subject))));
    // A bare number may only be a place in the list.
    let name = key_name(id.as_ref()).or(Some(title.to_owned()).filter(|title| !title.is_empty()));
    complete(file, &mut page, &span, Own { id, remarked, dated: &heading }, above);
    let name = name.or(page.record.date.map(|day| day.to_string())).unwrap_or(heading);
    Some(file.place(page, &name, span))
}

fn statement(file: &mut File, span: Range<usize>, above: &Above) -> Option<Page> {
    let written = unmarked(file.layout.written(&span));
    let (is_unticked, written) = match pattern!(r"^\[([ xX])\] +").captures(written) {
        Some(found) => (&found[1] == " ", part(written, found[0].len()..)),
        None => (false, written),
    };
    let lines = Vec::from_iter(written.lines().map(|line| line.trim_start_matches([' ', '\t', '>'])));
    let continues = |line: &&&str| !line.is_empty() && unmarked(line) == **line && label_of(line).is_none();
    let opening = lines[..1 + lines.iter().skip(1).take_while(continues).count()].join("\n");
    let whole = lines.join("\n");

    let remarked = remark::read(&plain_words(&opening));
    let mut said = remarked.rest.clone();
    let (mut id, mut dated) = (None, String::new());
    for _ in 0..2 {
        if dated.is_empty() && starts_with_date(&said) {
            (dated, said) = (said.clone(), undated(&said));
        } else if let Some((found, rest)) = split_id(&said).filter(|_| id.is_none()) {
            (id, said) = (Some(found), rest.to_owned());
        }
    }
    let in_brackets = pattern!(r"[(\[（][^()\[\]]{6,24}[)\]）]")
        .find_iter(&said)
        .find(|found| starts_with_date(found.as_str()));
    dated = in_brackets.filter(|_| dated.is_empty()).map_or(dated, |found| found.as_str().to_owned());
    if label_of(&said) == Some(Role::Decision) {
        said = said.split_once([':', '：']).map_or(said.clone(), |(_, rest)| rest.trim().to_owned());
    }
    said.contains(char::is_alphanumeric).then_some(())?;

    let mut page = file.parse("entry", &whole, Kind::Decision)?;
    let record = &mut page.record;
    // A lead in bold that ends in a colon names the subject.
    let lead = bold_lead(&opening).map(|lead| plain_words(lead.trim_end_matches([':', '：'])));
    let named = lead.filter(|lead| said.strip_prefix(lead).is_some_and(|rest| rest.starts_with([':', '：'])));
    record.title = named.or_else(|| above.subject.clone());
    record.rationale = record.rationale.take().or_else(|| passage::reason_in(&said));
    let name = key_name(id.as_ref()).unwrap_or_else(|| said.clone());
    if opening == whole && said.len() <= SHORT_TEXT_BYTES {
        (record.text, record.passage) = (said, None);
    } else if opening == whole || said.len() > 40 || !page.identity.has_decision_section {
        record.passage = Some(passage::of_text(&plain_statement(&said, &lines)));
    } else {
        record.title = Some(said);
    }
    let above = Above { state: is_unticked.then_some(State::Proposed).or(above.state), ..above.clone() };
    complete(file, &mut page, &span, Own { id, remarked, dated: &dated }, &above);
    Some(file.place(page, &name, span))
}

/// What an item says, with the list that it introduces.
fn plain_statement(said: &str, lines: &[&str]) -> String {
    let listed = lines
        .iter()
        .skip(1)
        .filter(|line| unmarked(line) != **line)
        .take_while(|line| label_of(line).is_none());
    let listed = Vec::from_iter(listed.map(|line| plain_words(unmarked(line)))).join("; ");
    inline::plain(&format!("{said} {listed}"))
}

fn rows(file: &mut File, at: usize, span: Range<usize>, above: &Above, content: &mut Content) {
    let (mut rows, relations) = table::read_in_page(&file.source.key, &file.layout.tables[at], file.options);
    let (mut relations, records) = (relations.into_iter().peekable(), rows.take_records());
    for (place, (line, mut record)) in records.into_iter().enumerate() {
        let given =
            record.key.as_deref().and_then(|key| key.strip_prefix(&file.source.key)?.strip_prefix('#'));
        let id = given
            .and_then(|id| split_id(id).map(|(id, _)| id).or_else(|| name::numbered(id).map(|(id, _)| id)));
        record.title = record.title.or_else(|| above.subject.clone().filter(|_| record.topic.is_none()));
        record.date = record.date.or_else(|| date_above(file, above)?.ok());
        record.state = above.state.filter(|_| record.state == State::Current).unwrap_or(record.state);
        record.key = record.key.map(|key| file.unique(key));
        (record.file, record.lines) = (Some(file.source.key.clone()), Some((line as u32, line as u32)));
        let mut page = Page::of_row(record, &file.source.path, id);
        while let Some(stated) = relations.next_if(|stated| stated.row == place) {
            page.identity.claims.extend(relation::in_cell(stated.is_passive, &stated.other, line));
        }
        content.pages.push(page);
    }
    file.taken.push(span);
    content.rows.push(rows);
}

/// What an entry's heading or opening says, beside its words.
struct Own<'a> {
    id: Option<Id>,
    remarked: remark::Remarked,
    dated: &'a str,
}

fn complete(file: &File, page: &mut Page, span: &Range<usize>, own: Own, above: &Above) {
    // The reader counts lines from the start of the entry.
    let first = file.layout.lines_of(span.clone()).0 as usize;
    page.identity.claims.extend(own.remarked.clauses.iter().flat_map(|clause| relation::in_remark(clause)));
    page.identity.claims.iter_mut().for_each(|claim| claim.line += first - 1);
    for Message { text: warning, .. } in &mut page.warnings {
        let numbered = warning.strip_prefix("line ").and_then(|rest| rest.split_once(':'));
        if let Some((line, rest)) =
            numbered.and_then(|(line, rest)| Some((line.parse::<usize>().ok()?, rest)))
        {
            *warning = format!("line {}:{rest}", line + first - 1);
        }
    }
    let record = &mut page.record;
    match date::find_in_order(own.dated, file.options.dates)
        .map(|found| found.date)
        .or_else(|| date_above(file, above))
    {
        Some(Ok(day)) => record.date = record.date.or(Some(day)),
        Some(Err(problem)) => page.warnings.push(problem.at(format_args!("line {first}"))),
        None => {}
    }
    let of_group = above.state.map(|state| (state, state.to_string()));
    for (state, wording) in own.remarked.status.into_iter().chain(of_group) {
        if page.without_status || (state.is_closed() && !record.state.is_closed()) {
            (record.state, page.without_status) = (state, false);
            record.fields.insert("status".into(), FieldValue::Text(wording));
        }
    }
    if let Some(id) = own.id {
        record.fields.insert("number".into(), FieldValue::Integer(id.number.into()));
        page.identity.id = Some(id);
    }
}

fn date_above(file: &File, above: &Above) -> Option<Result<jiff::civil::Date, Message>> {
    match above.dated {
        Some(at) => Some(date::find_in_order(&file.layout.headings[at].text, file.options.dates)?.date),
        None => name::FileName::of(&file.source.path).date.map(Ok),
    }
}

fn key_name(id: Option<&Id>) -> Option<String> {
    id.and_then(|id| Some(format!("{} {}", id.series.as_ref()?, id.number)))
}
