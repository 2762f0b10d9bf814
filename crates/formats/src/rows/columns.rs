//! What the columns of a table, and the names in a JSON row, stand for.

use std::str::FromStr;

use memcourt_core::LinkType;

use crate::words::logs::WHY_NOT;
use crate::words::sections::{Role, role};
use crate::words::statuses::RELATIONS;
use crate::words::tables::OPTION_LABELS;
use crate::words::{Word, normal, table, words};

memcourt_core::words! {
    /// The part of a card that a column holds.
    Column, "part of a card" {
        Text = "text",
        Title = "title",
        /// Names the row among all the rows of every import.
        Key = "key",
        /// Names the row within its table.
        Id = "id",
        Topic = "topic",
        Kind = "kind",
        State = "state",
        Why = "why",
        Date = "date",
        ValidFrom = "valid_from",
        ValidUntil = "valid_until",
        Supersedes = "supersedes",
        SupersededBy = "superseded_by",
        Source = "source",
        Authority = "authority",
        Fields = "fields",
        /// The card that an exported row was written from.
        Card = "card",
        /// Why the card is in its state, such as why it was rejected.
        StateReason = "state_reason",
        /// A handoff's next steps and open questions, one on each line.
        Next = "next_steps",
        Questions = "open_questions",
        Ignore = "ignore",
    }
}

/// A column that the user has named, as in `text=What we agreed`.
#[derive(Debug, Clone, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub struct Mapping {
    pub(super) column: Column,
    pub(super) heading: String,
}

impl FromStr for Mapping {
    type Err = String;

    fn from_str(given: &str) -> Result<Self, String> {
        let (left, right) = given.split_once('=').ok_or("write it as PART=COLUMN, such as text=Outcome")?;
        let (column, heading) = match (own_name(left), own_name(right)) {
            (Some(column), _) => (column, right),
            (None, Some(column)) => (column, left),
            (None, None) => (left.parse::<Column>().map_err(|error| error.to_string())?, right),
        };
        Ok(Self { column, heading: heading.trim().to_owned() })
    }
}

impl Mapping {
    /// The column with this heading holds the decision.
    pub fn text_in(heading: &str) -> Self {
        Self { column: Column::Text, heading: heading.trim().to_owned() }
    }

    pub(super) fn names(&self, heading: &str) -> bool {
        let own = normal(&self.heading);
        self.heading == heading.trim() || (!own.is_empty() && own == normal(heading))
    }
}

table!(USUAL: Column = [
    (Column::Text, "what was decided, decided what, choice, 決めたこと, 合意事項, decision text, decision description, decision details, statement,
        agreement, entscheidungstext"),
    (Column::Title, "name, subject, decision title, decision name, short title, headline, betreff, sujet, asunto, 件名, 決策項目, 决策项目, 議題, 论点, 論点"),
    (Column::Id, "no, nr, ref, reference, decision id, decision no, decision number, decision ref, uid, 番号"),
    (Column::Why, "decision reason, reason for decision, because, grund, motivo, motif"),
    (Column::Date, "when, timestamp, date made, made on, date approved, approved on, approval date, meeting date"),
    (Column::ValidFrom, "valid from, effective from, effective date"),
    (Column::ValidUntil, "valid until, expires, expiry date"),
    (Column::State, "stand, verdict"),
    (Column::Source, "meeting, forum, quelle"),
]);

table!(LOOSE: Column = [
    (Column::Text, "description, details, content, resolution, beschreibung, descripción, descrição, 内容"),
    (Column::Kind, "type"),
]);

table!(
    PEOPLE = "name, full name, first name, last name, surname, employee, nom, nombre, nome, vorname, nachname, 氏名, 姓名"
);
table!(WHAT = "what, was, wat, que, ce qui, ce que, lo que, o que, cosa, что");
table!(DECIDED = "decided, decide, agreed, resolved, chose, chosen, settled, entschieden, beschlossen, vereinbart, besloten, décidé,
    decidimos, decidió, acordamos, decidido, deciso, решили");
table!(
    REMARKS =
        "note, notes, remark, remarks, comment, comments, update, anmerkung, bemerkung, notas, observaciones,
    remarques, примечание, 備考, 备注, 비고"
);

/// `What we decided`, `Was wurde beschlossen?`
fn asks_what_was_decided(name: &[Word]) -> bool {
    WHAT.leading(name).is_some() && DECIDED.occurs_in(name)
}

fn is_why_not(heading: &str) -> bool {
    let name = words(heading);
    WHY_NOT.exact(&name).is_some() || (role(heading) == Some(Role::Rejection) && LOOSE.exact(&name).is_none())
}

fn is_option(heading: &str) -> bool {
    OPTION_LABELS.exact(&words(heading)).is_some() || role(heading) == Some(Role::Alternatives)
}

table!(VALIDITY = "valid, still valid, active, still active, current, in force, applies, still applies, gültig, noch gültig,
    vigente, en vigueur, 有効, 有效");
table!(NO = "no, n, false, nein, non, não, нет, いいえ, 否");

pub fn denies_validity(heading: &str, cell: &str) -> bool {
    cell.len() < 12 && NO.exact(&words(cell)).is_some() && VALIDITY.exact(&words(heading)).is_some()
}

/// Whether a word is one by which notes label what was decided.
pub fn says_decided(label: &str) -> bool {
    DECIDED.exact(&words(label)).is_some()
}

pub fn holds_remarks(heading: &str) -> bool {
    REMARKS.exact(&words(heading)).is_some()
}

/// Whether the rows are options, each with why it lost.
pub fn list_losers(headings: &[String]) -> bool {
    let text = in_header(headings, &[]).iter().position(|column| *column == Some(Column::Text));
    text.is_some_and(|at| is_option(&headings[at])) && headings.iter().any(|heading| is_why_not(heading))
}

fn own_name(name: &str) -> Option<Column> {
    let name = name.trim();
    // Passing `status` over would make a rejected row current.
    let others = [("status", Column::State), ("rationale", Column::Why)];
    let own = Column::ALL.iter().map(|column| (column.as_str(), *column)).chain(others);
    own.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, column)| column)
}

/// JSON is written by programs, so only the documented names count.
pub fn in_json(name: &str, mapped: &[Mapping]) -> Option<Column> {
    let is_free = |column: &Column| {
        !matches!(column, Column::Id | Column::SupersededBy | Column::Card | Column::Ignore)
            && mapped.iter().all(|mapping| mapping.column != *column)
    };
    mapped
        .iter()
        .find(|mapping| mapping.names(name))
        .map(|mapping| mapping.column)
        .or(own_name(name).filter(is_free))
}

/// What a heading could stand for. Of two headings for one part, the lower rank is taken.
fn candidate(heading: &str, mapped: &[Mapping]) -> Option<(Column, u8)> {
    if let Some(mapping) = mapped.iter().find(|mapping| mapping.names(heading)) {
        return Some((mapping.column, 0));
    }
    if heading.len() > 80 || heading.starts_with(crate::spreadsheet::FIELD_PREFIX) {
        return None;
    }
    let name = words(heading);
    let by_role = || match role(heading)? {
        Role::Decision if heading.contains('#') => Some((Column::Id, 2)),
        Role::Decision => Some((Column::Text, 2)),
        Role::Summary | Role::Proposal => Some((Column::Text, 4)),
        Role::Title => Some((Column::Title, 2)),
        Role::Number => Some((Column::Id, 2)),
        Role::Status => Some((Column::State, 2)),
        Role::Date => Some((Column::Date, 2)),
        Role::OtherDate => Some((Column::Date, 4)),
        Role::Rationale | Role::Motivation => Some((Column::Why, 2)),
        _ => None,
    };
    let by_relation = || {
        let relation = RELATIONS.exact(&name).filter(|relation| relation.link == LinkType::Supersedes)?;
        Some((if relation.passive { Column::SupersededBy } else { Column::Supersedes }, 2))
    };
    let own = own_name(heading).filter(|column| !matches!(column, Column::Fields | Column::Ignore));
    own.map(|column| (column, 1))
        .or(matches!(heading, "#" | "№").then_some((Column::Id, 3)))
        .or_else(|| USUAL.exact(&name).map(|column| (column, 3)))
        .or_else(by_role)
        .or_else(by_relation)
        .or_else(|| asks_what_was_decided(&name).then_some((Column::Text, 3)))
        .or_else(|| is_why_not(heading).then_some((Column::Why, 2)))
        .or_else(|| LOOSE.exact(&name).map(|column| (column, 5)))
        .or_else(|| is_option(heading).then_some((Column::Text, 6)))
}

/// Whether the headings are those of a decision log, and not of just any table with names in it.
pub fn show_a_log(headings: &[String], mapped: &[Mapping]) -> bool {
    let found: Vec<_> = headings.iter().filter_map(|heading| candidate(heading, mapped)).collect();
    let has = |wanted, worst| found.iter().any(|(column, rank)| *column == wanted && *rank <= worst);
    // Beside a name, a title is that of a person's job.
    let is_of_people =
        headings.iter().any(|heading| PEOPLE.exact(&words(heading)).is_some()) && !has(Column::Why, 3);
    has(Column::Text, 3) || (has(Column::Title, 2) && has(Column::State, 2) && !is_of_people)
}

/// Whether there is nothing but a name to go by, as in a list of people.
pub fn hold_only_names(headings: &[String], mapped: &[Mapping]) -> bool {
    let found = || headings.iter().filter_map(|heading| candidate(heading, mapped));
    !found().any(|(column, rank)| {
        matches!((column, rank), (Column::Text, ..6) | (Column::Title, ..3) | (Column::Why, _))
    })
}

/// Any page may hold a table with a `Text` or a `Status`, so outside a log the decision's column must be called so.
pub fn show_decisions_in_page(headings: &[String], is_log: bool, mapped: &[Mapping]) -> bool {
    let columns = in_header(headings, mapped);
    let has = |wanted| columns.contains(&Some(wanted));
    let is_called_so =
        |heading: &String| role(heading) == Some(Role::Decision) || asks_what_was_decided(&words(heading));
    let is_argued = has(Column::Why) || has(Column::State) || has(Column::Date);
    let is_mapped = mapped.iter().any(|mapping| headings.iter().any(|heading| mapping.names(heading)));
    match is_log || is_mapped {
        true => {
            show_a_log(headings, mapped)
                || list_losers(headings)
                || (has(Column::Text) && has(Column::Why) && (has(Column::Date) || has(Column::Id)))
        }
        false => headings.iter().any(is_called_so) && (is_argued || has(Column::Id)),
    }
}

/// What each heading stands for. Those that stand for nothing become fields.
pub fn in_header(headings: &[String], mapped: &[Mapping]) -> Vec<Option<Column>> {
    let candidates: Vec<_> = headings.iter().map(|heading| candidate(heading, mapped)).collect();
    let mut columns = vec![None; headings.len()];
    for &column in Column::ALL {
        let places = candidates.iter().enumerate().filter_map(|(at, candidate)| {
            candidate.filter(|(found, _)| *found == column).map(|(_, rank)| (rank, at))
        });
        if column == Column::Ignore {
            places.for_each(|(_, at)| columns[at] = Some(column));
        } else if let Some((_, at)) = places.min() {
            columns[at] = Some(column);
        }
    }
    columns
}
