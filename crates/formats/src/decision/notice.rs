//! A heading or a sentence, near the top of a record, which says that the record no longer holds.

use memcourt_core::State;

use super::{remark, status};
use crate::words::statuses::{FILLER, HEDGES, ITSELF, PARTLY, PREPOSITIONS, RELATIONS, STATUSES};
use crate::words::{head, table, words};

table!(
    /// What a section that tells of a record's end is called.
    ENDINGS: State = [
        (State::Rejected, "withdrawal, withdrawal notice, withdrawal amendment, notice of withdrawal, rejection notice,
            notice of rejection"),
        (State::Retired, "deprecation notice"),
    ]
);

table!(OF_A_WHOLE_RECORD = "withdrawn, reverted, revoked, superseded, zurückgezogen, aufgehoben, 撤回");
table!(CLAUSE_JOINS = "but, and, then, aber, und, mais, et, pero, y, mas");
table!(
    ADVERBS = "subsequently, eventually, ultimately, finally, officially, formally, effectively, considered, inzwischen, später"
);

pub fn in_heading(heading: &str) -> Option<State> {
    let bare = status::of_remark(heading).filter(|state| {
        state.is_closed() && remark::read(heading).rest == heading && !heading.contains([':', '：'])
    });
    ENDINGS.exact(&words(head(heading, 200))).or(bare).or_else(|| in_sentence(heading))
}

/// `This RFC was accepted at first, but later withdrawn`: the record is the subject, and the last status counts.
pub fn in_sentence(sentence: &str) -> Option<State> {
    let all = words(head(sentence, 400));
    let statuses = STATUSES.find(&all);
    let is_filler = |at: usize| FILLER.skip(&all[at..=at]).is_empty() || ADVERBS.occurs_in(&all[at..=at]);
    let subject_ends = all.len() - ADVERBS.skip(FILLER.skip(&all)).len();
    let statuses = Vec::from_iter(statuses.into_iter().filter(|(_, span)| span.start >= subject_ends));
    let is_of_the_record = |start: usize| {
        start == subject_ends
            || (0..start)
                .rev()
                .take_while(|at| is_filler(*at) || CLAUSE_JOINS.occurs_in(&all[*at..=*at]))
                .any(|at| CLAUSE_JOINS.occurs_in(&all[at..=at]))
    };
    statuses
        .first()
        .filter(|(_, span)| span.start == subject_ends && ITSELF.occurs_in(&all[..subject_ends]))?;
    let (state, span) = statuses.iter().rev().find(|(_, span)| is_of_the_record(span.start))?;
    let (before, after) = (&all[..span.start], &all[span.end..]);
    let is_bare = after
        .first()
        .is_none_or(|next| !next.joined || ["because", "and", "due", "for"].contains(&next.text.as_str()))
        || PREPOSITIONS.leading(after).is_some()
        || RELATIONS.leading(&all[span.start..]).is_some_and(|(relation, _)| relation.passive);
    (state.is_closed()
        && is_bare
        && !HEDGES.occurs_in(before)
        && !PARTLY.occurs_in(&all[..all.len().min(span.end + 2)]))
    .then_some(*state)
}

/// A line in brackets of its own, as in `(Since June superseded, see below.)`
pub fn in_aside(line: &str) -> Option<State> {
    let within = crate::pattern!(r"^[(（](.{4,200})[)）]\.?$").captures(line)?;
    let clause = words(within[1].split([',', ';', ':', '、']).next()?);
    let (state, _) = STATUSES.find(&clause).pop().filter(|(_, span)| span.end == clause.len())?;
    (state == State::Superseded && !HEDGES.occurs_in(&clause) && !PARTLY.occurs_in(&clause)).then_some(state)
}

/// A main section further down. There, `Rejected` and `Deprecated` as often head a list of other things.
pub fn in_later_heading(heading: &str) -> Option<State> {
    let undated = crate::pages::undated(heading);
    let said = undated
        .rsplit([':', '：'])
        .next()
        .filter(|said| FILLER.skip(&words(undated.strip_suffix(said).unwrap_or_default())).is_empty())?;
    let all = words(said);
    let (state, length) = STATUSES.leading(&all).filter(|(state, _)| state.is_closed()).unzip();
    let is_bare = PREPOSITIONS.skip(&all[length.unwrap_or(0)..]).is_empty();
    let is_of_the_record = said.len() < heading.len() || OF_A_WHOLE_RECORD.exact(&all).is_some();
    state.filter(|_| is_bare && is_of_the_record).or_else(|| in_sentence(heading))
}

/// The first line of a callout, as in `[!warning] Outdated`.
pub fn in_callout(text: &str) -> Option<State> {
    status::of_phrase(&crate::pattern!(r"^\[![\w-]+\][+-]? *(.+)").captures(text)?[1])
        .filter(|state| state.is_closed())
}
