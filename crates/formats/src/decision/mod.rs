//! What one document states: whether it is a decision, its state, and the passages that matter.

mod alternatives;
mod classify;
mod field;
pub mod name;
mod notice;
mod outline;
pub mod passage;
pub mod properties;
mod prose;
pub mod relation;
pub mod remark;
pub mod status;
mod truncation;

use std::path::{Path, PathBuf};

use jiff::civil::Date;
use memcourt_core::record::Record;
use memcourt_core::{Authority, FieldValue, Kind, Message, State};

use self::name::{FileName, Id};
use self::outline::Outline;
use self::relation::StatedRelation;
use self::status::Status;
use crate::markup::{self, Markup, front_matter, inline};
use crate::words::sections::Role;
use crate::words::statuses::SUPERSEDED_BY;
use crate::{DateOrder, date, words};

/// Files that hold the header of the `README` beside them.
const SIDECARS: &[&str] = &["kep.yaml"];

/// A document that gives one record.
pub struct Page {
    pub record: Record,
    pub identity: Identity,
    pub without_status: bool,
    pub warnings: Vec<Message>,
}

impl Page {
    /// For a row of a table in the page at `file`.
    pub fn of_row(record: Record, file: &Path, id: Option<Id>) -> Self {
        let stem =
            words::slug(record.key.as_deref().and_then(|key| key.rsplit('#').next()).unwrap_or_default());
        let (path, folder) = (file.join(format!("{stem}.md")), file.to_owned());
        let identity = Identity {
            path,
            folder,
            stem,
            id,
            is_decision: true,
            has_decision_section: true,
            claims: Vec::new(),
        };
        Self { record, identity, without_status: false, warnings: Vec::new() }
    }
}

/// How other records can name this one, and how it names them.
pub struct Identity {
    pub path: PathBuf,
    /// The folder within which its number is meant to be unique.
    pub folder: PathBuf,
    pub stem: String,
    pub id: Option<Id>,
    pub is_decision: bool,
    pub has_decision_section: bool,
    pub claims: Vec<StatedRelation>,
}

impl Identity {
    pub fn linked_files(&self) -> impl Iterator<Item = PathBuf> {
        self.claims.iter().filter_map(|claim| claim.reference.path_from(&self.path))
    }

    pub fn names_a_successor(&self) -> bool {
        self.claims.iter().any(|claim| claim.relation == SUPERSEDED_BY)
    }
}

/// What is known about a document before it is read.
#[derive(Clone, Copy, Default)]
pub struct Hints {
    pub dates: Option<DateOrder>,
    /// For a part of a file, whose place in the file settles its kind.
    pub kind: Option<Kind>,
}

/// The error is the reason why the document gives no record.
pub fn read(path: &Path, markup: Markup, text: String, hints: Hints) -> Result<Page, String> {
    if text.trim().is_empty() {
        return Err("it is empty".into());
    }
    let file = FileName::of(path);
    let mut document = markup::parse(markup, &text);
    let mut warnings = std::mem::take(&mut document.warnings);
    if file.has_own_folder {
        document.front_matter.extend(sidecar(path, &mut warnings));
    }
    let outline = Outline::new(document);
    let title = name::title(outline.title.as_deref(), &file);
    let header_id =
        outline.fields(Role::Number).find_map(|field| name::header_id(&field.name, &field.plain()));
    let id = header_id.or(file.id.clone()).or(title.id);
    let status = status::stated(&outline, &file, id.as_ref(), title.tag.as_deref());
    let default_kind =
        hints.kind.map_or_else(|| classify::kind(&outline, &file, id.as_ref(), status.as_ref()), Ok)?;
    let is_decision = default_kind == Kind::Decision;
    if truncation::ends_in_front_matter(&text) {
        return Err("it is cut short within its front matter; complete it".into());
    }
    // In a guide, a sentence under `Status` tells how a project is doing.
    let status = status
        .filter(|status| is_decision || status.state.is_some() || status.wording.split(' ').count() <= 3);

    let mut record = Record::new(text);
    record.kind =
        outline.front_matter(Role::Kind).and_then(|kind| kind.plain().parse().ok()).unwrap_or(default_kind);
    record.authority = authority(&outline, record.kind, &mut warnings).min(ceiling(default_kind));
    record.topic =
        outline.front_matter(Role::Topic).and_then(|topic| topic.value.lines().next().map(inline::plain));
    record.title = Some(title.text);
    record.date = own_date(&outline, &file, status.as_ref(), hints.dates, &mut warnings);
    record.fields = properties::fields(&outline);
    if let Some(status) = &status {
        record.state = status.state.unwrap_or(State::Proposed);
        record.fields.insert("status".into(), FieldValue::Text(status.wording.clone()));
        if status.state.is_none() {
            warnings
                .push(format!("line {}: {}", status.line, status::unknown_warning(&status.wording)).into());
        }
    }
    record.passage = passage::passage(&outline);
    if is_decision {
        record.fields.extend(id.as_ref().map(|id| ("number".into(), FieldValue::Integer(id.number.into()))));
        record.rationale =
            passage::rationale(&outline, record.state, record.passage.as_deref(), hints.kind.is_some());
        record.alternatives = alternatives::alternatives(&outline, record.title.as_deref());
    }
    let claims = relation::claims(&outline, status.as_ref());
    let folder = name::record_folder(path).to_owned();
    let identity = Identity {
        path: path.to_owned(),
        folder,
        stem: file.stem,
        id,
        is_decision,
        has_decision_section: outline.has(Role::Decision),
        claims,
    };

    let may_be_cut = is_decision && hints.kind.is_none() && record.state == State::Current;
    if let Some(sign) =
        may_be_cut.then(|| truncation::sign(&record.text, &outline, status.is_some())).flatten()
    {
        record.state = State::Proposed;
        warnings.push(
            format!("it seems to be cut short, since {sign}, so it was read as proposed; complete it").into(),
        );
    }
    Ok(Page {
        without_status: is_decision && status.is_none() && record.state == State::Current,
        record,
        identity,
        warnings,
    })
}

/// The most that a person's import gives a record of this kind.
pub fn ceiling(kind: Kind) -> Authority {
    if kind == Kind::Note { Authority::Document } else { Authority::Primary }
}

fn authority(outline: &Outline, kind: Kind, warnings: &mut Vec<Message>) -> Authority {
    let Some(field) = outline.front_matter(Role::Authority) else { return ceiling(kind) };
    let claimed = field.plain().parse::<Authority>();
    warnings.extend(claimed.as_ref().err().map(|error| format!("line {}: {error}", field.line).into()));
    claimed.map_or(ceiling(kind), |claimed| claimed.min(ceiling(kind)))
}

fn sidecar(path: &Path, warnings: &mut Vec<Message>) -> Vec<front_matter::Entry> {
    let file = SIDECARS.iter().map(|name| path.with_file_name(name)).find(|file| file.is_file());
    let decoded = file.and_then(|file| crate::decode(&crate::read_bounded(&file).ok()?).ok());
    decoded.map_or_else(Vec::new, |yaml| {
        front_matter::entries(words::head(&yaml.text, 64 << 10), false, 1, warnings)
    })
}

fn own_date(
    outline: &Outline,
    file: &FileName,
    status: Option<&Status>,
    order: Option<DateOrder>,
    warnings: &mut Vec<Message>,
) -> Option<Date> {
    let find = |text: &str| date::find_in_order(text, order);
    let dated = |role| outline.fields(role).find_map(|field| Some((field.line, find(&field.plain())?.date)));
    // Only a date of coming into force counts: the day on which a record was superseded is its end.
    let in_status = || {
        let status = status.filter(|status| status.state.is_some_and(|state| !state.is_closed()))?;
        Some((status.line, find(&status.wording)?.date))
    };
    let in_history = || {
        let entries = outline.section(Role::History)?.blocks;
        let dates =
            entries.iter().filter_map(|entry| Some((entry.line, find(&inline::plain(&entry.text()))?.date)));
        // The earliest is the record's own, and it is unknown if any entry is ambiguous.
        dates.min_by_key(|(_, date)| date.as_ref().ok().copied()).filter(|(_, date)| date.is_ok())
    };
    let written = dated(Role::Date)
        .or_else(|| file.date.map(|date| (0, Ok(date))))
        .or_else(in_status)
        .or_else(|| dated(Role::OtherDate))
        .or_else(in_history);
    let (line, date) = written?;
    if let (Err(problem), None) = (&date, file.date) {
        warnings.push(problem.clone().at(format_args!("line {line}")));
    }
    date.ok().or(file.date)
}
