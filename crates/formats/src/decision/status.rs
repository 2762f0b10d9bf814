//! The state that a status gives: one word, a sentence, or a history.

use jiff::civil::Date;
use memcourt_core::State;

use super::name::{FileName, Id};
use super::outline::Outline;
use super::{notice, prose, relation};
use crate::markup::{Block, Shape, inline};
use crate::words::sections::{Role, role};
use crate::words::statuses::{
    COMMON_VERBS, EMOJI, FILLER, HEDGES, PARTLY, PLAINLY_OPEN, PREPOSITIONS, RELATIONS, STATUSES,
    SUPERSEDED_BY,
};
use crate::words::{self, Word, part, words};
use crate::{date, pattern};

/// Words that mean something else within one series.
const SERIES_STATUSES: &[(&str, &str, State)] = &[("pep", "provisional", State::Current)];

pub struct Status {
    /// `None` for wording that is not known.
    pub state: Option<State>,
    /// The entry that gave the state, as written.
    pub wording: String,
    /// The whole status, with its links.
    pub text: String,
    pub line: usize,
    /// It is still the template's list of choices.
    pub is_unfilled: bool,
}

/// The first status that was filled in, unless a banner or a tag in the title has since closed the
/// record. Failing those, the folder that it is filed in may say.
pub fn stated(outline: &Outline, file: &FileName, id: Option<&Id>, tag: Option<&str>) -> Option<Status> {
    let fields = outline.fields(Role::Status).map(|field| (field, read(&field.value, field.line)));
    // A section called `State` is more often about a program's state than the record's.
    let fields = fields.filter(|(field, status)| {
        status.state.is_some() || field.value.len() < 60 || words::normal(&field.name) != "state"
    });
    let stated =
        fields.map(|(_, status)| status).min_by_key(|status| (status.state.is_none(), status.is_unfilled));
    let marked = tag
        .map(|tag| read(tag, 1))
        .or_else(|| in_notice(outline))
        .or_else(|| banner(outline, stated.is_some()));
    let is_closed = |status: &Status| status.state.is_some_and(State::is_closed);
    let mut status = match (stated, marked) {
        (Some(stated), Some(marked)) if is_closed(&marked) && !is_closed(&stated) => marked,
        (stated, marked) => stated.or(marked).or_else(|| {
            let is_filed = (id.is_some() || outline.has(Role::Decision)) && of_phrase(&file.folder).is_some();
            is_filed.then(|| read(&file.folder, 1))
        })?,
    };
    let (series, wording) = (id.and_then(|id| id.series.as_deref()), words::normal(&status.wording));
    if let Some(&(.., state)) = SERIES_STATUSES.iter().find(|row| Some(row.0) == series && row.1 == wording) {
        status.state = Some(state);
    }
    Some(status)
}

/// A heading, or a sentence at the start of the text or of its first section.
fn in_notice(outline: &Outline) -> Option<Status> {
    let opening = outline.lead.iter().take(4).chain(outline.body.iter().take(3));
    let in_prose = || {
        opening.filter(|block| matches!(block.shape, Shape::Paragraph | Shape::Aside)).find_map(|block| {
            let plain = block.plain();
            Some((
                notice::in_callout(&block.text())
                    .or_else(|| prose::sentences(&plain).take(2).find_map(notice::in_sentence))?,
                block,
            ))
        })
    };
    let (state, block) = outline
        .notice
        .as_ref()
        .map(|(state, block)| (*state, block))
        .or_else(in_prose)
        .or_else(|| {
            let top = outline
                .body
                .iter()
                .filter_map(Block::level)
                .min()
                .filter(|_| outline.has(Role::Decision) || outline.has(Role::Summary))?;
            let mut main = outline.body.iter().filter(|block| block.level() == Some(top));
            main.find_map(|heading| Some((notice::in_later_heading(&heading.plain())?, heading)))
        })
        .or_else(|| {
            let last = outline.body.last().or(outline.lead.last())?;
            Some((notice::in_aside(&last.plain())?, last))
        })?;
    Some(Status { state: Some(state), is_unfilled: false, ..read(&block.text(), block.line) })
}

/// A line under the title such as `Superseded by …`, or a badge.
fn banner(outline: &Outline, has_status: bool) -> Option<Status> {
    let argues = outline.has(Role::Decision) || outline.has(Role::Context);
    let mut blocks =
        outline.lead.iter().take(3).filter(|block| matches!(block.shape, Shape::Paragraph | Shape::Aside));
    blocks.find_map(|block| {
        let text = block.text();
        let first = inline::plain(prose::sentences(&text).next()?);
        let state = match StatusLine::read(&first).filter(|entry| entry.is_bare) {
            Some(entry) => entry.state,
            None => return in_badge(&text).filter(|_| first.is_empty()).map(|_| read(&text, block.line)),
        };
        let is_meant = state == State::Superseded
            || (state.is_closed() && (block.shape == Shape::Aside || (argues && !has_status)))
            || (argues && first.len() < 40);
        is_meant.then(|| Status { state: Some(state), ..read(&text, block.line) })
    })
}

/// The state that a row's value gives.
pub fn of_value(value: &str) -> Option<State> {
    let value = words::head(value, 400);
    of_phrase(value).or_else(|| read(value, 0).state)
}

/// The state of a clause that is a status, perhaps with a date or the name of a successor.
pub fn of_remark(text: &str) -> Option<State> {
    let all = words(words::head(text, 400));
    if RELATIONS.leading(&all).is_some_and(|(relation, _)| relation == SUPERSEDED_BY)
        && STATUSES.leading(&all).is_none()
    {
        return Some(State::Superseded).filter(|_| text.contains(char::is_numeric));
    }
    let entry = StatusLine::read(words::head(text, 400)).filter(|entry| entry.is_bare)?;
    // `Moved in March` tells what was done.
    let is_common_verb = all.first().is_some_and(|first| COMMON_VERBS.occurs_in(std::slice::from_ref(first)));
    (!is_common_verb
        || (entry.state == State::Superseded && text.contains(char::is_numeric))
        || (all.len() == 1 && !text.contains(char::is_lowercase)))
    .then_some(entry.state)
}

/// Whether a word can only mean that something has yet to be decided.
pub fn is_plainly_open(wording: &str) -> bool {
    PLAINLY_OPEN.exact(&words(wording)).is_some()
}

/// The state of a text that is a status word and nothing more.
pub fn of_phrase(text: &str) -> Option<State> {
    STATUSES.exact(&words(text))
}

fn read(text: &str, line: usize) -> Status {
    let unlinked = inline::unlinked(text);
    let paragraphs: Vec<&str> =
        unlinked.split("\n\n").filter(|paragraph| !paragraph.trim().is_empty()).collect();
    let filled: Vec<&str> = paragraphs.iter().copied().filter(|paragraph| !is_menu(paragraph)).collect();
    let is_unfilled = filled.is_empty() && !paragraphs.is_empty() || is_menu_of_items(&filled);
    let first = filled.first().or(paragraphs.first()).copied().unwrap_or_default();
    let (state, wording) = match history(&filled) {
        _ if is_unfilled => (None, first),
        Some((state, entry)) => (Some(state), entry),
        None if filled.is_empty() => (in_badge(text), first),
        // `Supersedes ADR 3` alone is a record in force that names its predecessor.
        None if RELATIONS.leading(&words(first)).is_some_and(|(relation, _)| !relation.passive) => {
            (Some(State::Current), first)
        }
        None => (in_sentence(first).or_else(|| in_emoji(first)), first),
    };
    let wording = match prose::clip(&inline::plain(wording), 200) {
        wording if wording.is_empty() => state.map_or("(struck out or not ticked)", State::as_str).to_owned(),
        wording => wording,
    };
    Status { state, wording, text: text.to_owned(), line, is_unfilled }
}

pub fn unknown_warning(wording: &str) -> String {
    let wording = prose::clip(wording, 60);
    format!(
        "the status `{wording}` is not a known one, so it was read as proposed; write accepted, rejected or the like"
    )
}

/// A line or clause that begins with a status word.
struct StatusLine {
    state: State,
    date: Option<Date>,
    /// The word is a status in itself (`Accepted on …`), not the start of prose (`Accepted risks are …`).
    is_bare: bool,
}

impl StatusLine {
    fn read(text: &str) -> Option<Self> {
        let written = date::find(text);
        let span = written.as_ref().map_or(0..0, |written| written.span.clone());
        let undated = format!("{};{}", part(text, ..span.start), part(text, span.end..));
        let undated = pattern!(r":[a-z_]+:").replace_all(&undated, "");
        let all = words(&undated);
        let start = FILLER.skip(&all);
        let unqualified = PARTLY.skip(start);
        // `RFC` is a status on its own, and a filler in `This RFC is accepted`.
        let start_of_phrase = if unqualified.is_empty() { &all } else { unqualified };
        let (state, length) = STATUSES.leading(start_of_phrase)?;
        let rest = &start_of_phrase[length..];
        let is_bare = rest.first().is_none_or(|next| !next.joined || next.is_number())
            || PREPOSITIONS.leading(rest).is_some()
            || RELATIONS.leading(start_of_phrase).is_some();
        // One character is as often the start of another word.
        if length == 1 && start_of_phrase[0].text.starts_with(words::is_unspaced) && !is_bare {
            return None;
        }
        // `Ersetzt ADR 3` speaks of another record, and `Ersetzt` alone of this one.
        if RELATIONS.leading(start_of_phrase).is_some_and(|(relation, _)| !relation.passive)
            && !rest.is_empty()
        {
            return None;
        }
        let is_partial = unqualified.len() < start.len() || PARTLY.leading(rest).is_some();
        let state = if is_partial && matches!(state, State::Superseded | State::Retired) {
            State::Current
        } else {
            state
        };
        Some(Self { state, date: written.and_then(|written| written.date.ok()), is_bare })
    }
}

/// The last entry, or the latest when they are dated.
fn history<'a>(paragraphs: &[&'a str]) -> Option<(State, &'a str)> {
    let mut latest: Option<(StatusLine, &str)> = None;
    for (index, line) in paragraphs.iter().flat_map(|paragraph| logical_lines(paragraph)).enumerate() {
        // In a table or a log, the status need not be in the first cell.
        let steps = pattern!(r"→|->|=>|⇒|\t").split(line);
        let clauses =
            steps.flat_map(|step| pattern!(r"[;；]|[,.]\s|\s[-–—]\s|[(（]").split(step).enumerate());
        // `Superseded by: N/A` under the status is a field left blank.
        if index > 0
            && line
                .split_once(':')
                .is_some_and(|(name, value)| super::field::is_relation(name) && relation::is_nothing(value))
        {
            continue;
        }
        let line_date = date::find(line).and_then(|written| written.date.ok());
        for (position, clause) in clauses {
            let Some(mut entry) = StatusLine::read(clause) else { continue };
            entry.date = entry.date.or(line_date);
            if entry.state == State::Superseded && relation::has_partial_remark(line) {
                entry.state = State::Current;
            }
            let wins = match &latest {
                None => (index == 0 && position == 0) || entry.is_bare,
                Some((last, _)) => {
                    let is_earlier = entry.date.zip(last.date).is_some_and(|(date, last)| date < last);
                    // `Accepted, in progress` and `Rejected (implemented by a plug-in)` only remark.
                    let is_remark = position > 0
                        && (entry.state == State::Proposed
                            || last.state.is_closed() && entry.state != State::Superseded);
                    let is_same_end = position > 0 && last.state == State::Rejected;
                    // Only a dated entry or a plain status word brings a closed record back.
                    let is_afterword = last.state.is_closed()
                        && !entry.state.is_closed()
                        && entry.date.is_none()
                        && words(clause).len() > 1;
                    entry.is_bare
                        && entry.state != last.state
                        && !is_earlier
                        && !is_remark
                        && !is_same_end
                        && !is_afterword
                }
            };
            if wins {
                latest = Some((entry, line));
            }
        }
    }
    latest.map(|(entry, line)| (entry.state, line))
}

/// The lines of a paragraph, with those that only continue a wrapped sentence left joined.
fn logical_lines(paragraph: &str) -> Vec<&str> {
    let (mut lines, mut start, mut previous) = (Vec::new(), 0, 0);
    for (at, _) in paragraph.match_indices('\n') {
        if at - previous < 40 || !part(paragraph, at + 1..).starts_with(char::is_lowercase) {
            lines.push(part(paragraph, start..at));
            start = at + 1;
        }
        previous = at;
    }
    lines.push(part(paragraph, start..));
    lines
}

/// A sentence that holds just one status and nothing that puts it in doubt.
fn in_sentence(text: &str) -> Option<State> {
    let sentence = words(prose::sentences(text).next()?);
    if HEDGES.occurs_in(&sentence) {
        return None;
    }
    let relations = RELATIONS.find(&sentence);
    let is_its_own = |at: usize, length: usize| {
        let is_about_another = relations
            .iter()
            .any(|(relation, span)| !relation.passive && span.contains(&at) && span.len() > 1);
        // `has been implemented` or a final participle, but not the adjective in `final wording unclear`.
        let follows_verb = at > 0 && FILLER.skip(&sentence[at - 1..at]).is_empty();
        let is_unspaced = sentence[at].text.starts_with(words::is_unspaced) && length > 1;
        !is_about_another
            && (follows_verb
                || is_unspaced
                || (at + 1 == sentence.len() && sentence.iter().any(Word::is_number)))
    };
    let mut states = STATUSES
        .find(&sentence)
        .into_iter()
        .filter(|(_, span)| is_its_own(span.start, span.len()))
        .map(|(state, _)| state);
    let first = states.next()?;
    let is_partial = first == State::Superseded && PARTLY.occurs_in(&sentence);
    states.all(|state| state == first).then_some(if is_partial { State::Current } else { first })
}

fn in_emoji(text: &str) -> Option<State> {
    let has_words = text.contains(char::is_alphabetic);
    EMOJI
        .iter()
        .find(|(_, emoji)| !has_words && text.contains(|c| emoji.contains(c)))
        .map(|&(state, _)| state)
}

fn in_badge(text: &str) -> Option<State> {
    let badge = inline::links(text)
        .find(|link| link.target.contains("badge") && pattern!("(?i)status|adr").is_match(link.target))?;
    STATUSES.find(&words(badge.target)).first().map(|&(state, _)| state)
}

/// A template's `proposed | accepted | rejected`, or its sentence that explains them.
fn is_menu(text: &str) -> bool {
    let all = words(text);
    let mut states: Vec<State> = STATUSES.find(&all).into_iter().map(|(state, _)| state).collect();
    states.sort();
    states.dedup();
    let is_history = pattern!(r"→|->|=>|⇒|(?:19|20)[0-9]{2}").is_match(text);
    let offers_both = states.starts_with(&[State::Current, State::Proposed]);
    let choices = pattern!(r"[|/]").split(text).filter(|choice| of_phrase(choice).is_some()).count();
    let is_one_line_each = text.lines().count() >= states.len() && text.lines().all(|line| line.len() < 40);
    let is_prompt = text.trim().starts_with(['{', '<']) || role(text) == Some(Role::Status);
    let opens_with_status = text.split(['.', '(', ';', '—', '\n']).next().and_then(of_phrase).is_some();
    let explains = states.len() > 2 && !is_history && !is_one_line_each && !opens_with_status;
    is_prompt || (offers_both && (choices > 1 || explains))
}

/// The same choices as a list. No record is both rejected and accepted, without a date for either.
fn is_menu_of_items(items: &[&str]) -> bool {
    let entries = items.iter().flat_map(|item| item.lines()).filter_map(StatusLine::read);
    let states: Vec<State> =
        entries.filter(|entry| entry.is_bare && entry.date.is_none()).map(|entry| entry.state).collect();
    [State::Proposed, State::Current, State::Rejected].iter().all(|state| states.contains(state))
}
