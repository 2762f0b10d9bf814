//! A card: one thing worth remembering, as it stands after some event.

use std::sync::Arc;

use jiff::Timestamp;
use jiff::civil::{Date, Time};
use jiff::tz::{Offset, TimeZone};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ledger::BlobRef;
use crate::proposal::Action;
use crate::record::Alternative;
use crate::{Authority, CardId, Digest, EventId, Fields, GroupId, Kind, LinkType, State, text};

/// Text longer than this is a record, and is represented by a passage.
pub const SHORT_TEXT_BYTES: usize = 700;

#[derive(Debug, Clone, PartialEq)]
pub struct Card {
    pub id: CardId,
    pub kind: Kind,
    pub state: State,
    pub authority: Authority,
    /// The highest authority that has ruled on the card; no lower one may change it. It exceeds
    /// `authority` when, say, a person has rejected or corrected what an agent wrote.
    pub standing: Authority,
    pub priority: i64,
    pub links: Vec<Link>,
    pub body: Arc<Body>,
    /// For a forgotten card: what lets an import or the guard recognise its source and its words.
    pub fingerprints: Vec<Digest>,
    pub version: Version,
    /// It was read from the person's global ledger. This is not stored.
    pub is_global: bool,
}

/// The event that left a card as it is. The default stands for a card that is not stored yet.
#[derive(Debug, Clone, Default, PartialEq)]
pub struct Version {
    pub seq: u64,
    pub event: EventId,
    pub effective: Timestamp,
    /// The event of the version before this one.
    pub previous: Option<u64>,
    pub body: Option<BlobRef>,
}

impl Version {
    /// The day on which it took effect for someone in `zone`.
    pub fn effective_day(&self, zone: &TimeZone) -> Date {
        self.backdated_to().unwrap_or_else(|| zone.to_datetime(self.effective).date())
    }

    /// A card's own earlier date is stored as that day's start in UTC, and is the same day everywhere.
    pub(crate) fn backdated_to(&self) -> Option<Date> {
        let moment = Offset::UTC.to_datetime(self.effective);
        (moment.time() == Time::midnight()).then(|| moment.date())
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Link {
    pub to: CardId,
    #[serde(rename = "type")]
    pub kind: LinkType,
}

/// Everything in a card that a user wrote. It is stored apart from the signed envelope, so that
/// it can be erased.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Body {
    pub text: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub key: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    /// For a topic that was taken from another card. The topic is then stored only there, and is erased with it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic_from: Option<TopicSource>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// In a long text, the passage that states the decision.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub passage: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rationale: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Evidence>,
    /// Globs of the files that the card governs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub scope: Vec<String>,
    /// Regular expressions that no line which is added within its scope may match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    /// Regular expressions that no shell command may match.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid_command: Vec<String>,
    /// The conversation, meeting or document that it is part of.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// When it was decided or said.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<Date>,
    /// The last day on which it holds.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_until: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<GitPosition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub imported: Option<Imported>,
    /// A request that waits for a person. Adopting the card carries it out.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<Box<Action>>,
}

/// The version of a card that holds a topic in its own words.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TopicSource {
    pub card: CardId,
    pub body: BlobRef,
}

/// A file, or some of its lines, as it was when cited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Evidence {
    /// Relative to the workspace, with `/` between its parts.
    pub path: String,
    /// Of the cited bytes, with every line end as LF.
    pub sha256: Digest,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub lines: Option<Lines>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub landmarks: Option<Landmarks>,
}

/// Checksums by which cited lines are found again once they have been edited.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Landmarks {
    /// Of the nearest line above that is not blank, and of the nearest below; 0 at the file's edge.
    pub around: [u32; 2],
    /// Of the words that stood in those lines and nowhere else in the file.
    pub words: Vec<u32>,
}

impl Evidence {
    pub fn cites_the_same_place(&self, other: &Self) -> bool {
        let range = |cited: &Self| cited.lines.map(|lines| (lines.from, lines.to));
        self.path == other.path && (range(self) == range(other) || self.sha256 == other.sha256)
    }
}

/// A range of lines, counted from 1, both ends included.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lines {
    pub from: u32,
    pub to: u32,
    /// A rolling checksum, with which moved lines are found in one pass over the file.
    pub checksum: u32,
}

/// Where the work tree stood when a card was written.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct GitPosition {
    /// Absent on a detached head.
    pub branch: Option<String>,
    /// Absent before the first commit.
    pub commit: Option<String>,
}

/// What a handoff says beside what was done.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Handoff {
    pub session: Option<String>,
    /// The work was still in progress.
    pub checkpoint: bool,
    pub next: Vec<String>,
    pub questions: Vec<String>,
}

/// What the source said when it was last imported, so that a re-import applies only what has
/// changed there, and leaves alone what was decided here since.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Imported {
    pub batch: GroupId,
    pub digest: Digest,
    pub state: State,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub links: Vec<Link>,
    /// Absent where the key says it all: it starts with the path of a file on this machine.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<SourceFile>,
}

/// The file within which a key names one record. Another file may use the same key for something else.
#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SourceFile {
    pub path: String,
    /// For an upload, whose name alone does not tell it from others: the import that first brought it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub upload: Option<GroupId>,
}

impl Imported {
    /// Stands for the source of a card whose import was undone. No source has it, so the next import applies.
    pub const UNDONE: Digest = Digest([0; 32]);

    /// Stands for the source of a rule that its file no longer states.
    pub fn removed() -> Digest {
        Digest::of(&[b"removed"])
    }

    /// Stands for the source of a card that came only from an exported note.
    pub fn of_a_note() -> Digest {
        Digest::of(&[b"note"])
    }
}

impl Card {
    /// The cards that this one names in links of one type.
    pub fn linked(&self, kind: LinkType) -> impl Iterator<Item = CardId> + '_ {
        self.links.iter().filter(move |link| link.kind == kind).map(|link| link.to)
    }

    /// Whether either card names the other in a link of this type.
    pub fn is_linked_with(&self, other: &Self, kind: LinkType) -> bool {
        self.links.contains(&Link { to: other.id, kind }) || other.links.contains(&Link { to: self.id, kind })
    }

    pub(crate) fn add_link(&mut self, kind: LinkType, to: CardId) {
        if !self.links.contains(&Link { to, kind }) {
            self.links.push(Link { to, kind });
        }
    }

    /// Whether both are undated parts of documents that one import read, so that neither came after the other.
    pub fn was_read_with(&self, other: &Self) -> bool {
        let is_part = |card: &Self| card.authority == Authority::Document && card.body.date.is_none();
        is_part(self)
            && is_part(other)
            && self.body.import().is_some()
            && self.body.import() == other.body.import()
    }

    /// Orders cards by when they were decided, and within a day by when they were last written.
    pub fn recency(&self) -> (Option<Date>, u64) {
        (self.body.valid_from.or(self.body.date), self.version.seq)
    }

    /// Among rivals the highest rank wins. Authority is compared before priority, and a person's word in the project
    /// before their global one.
    pub fn rank(&self) -> (bool, Authority, i64) {
        (self.authority > Authority::Agent && !self.is_global, self.authority, self.priority)
    }

    /// Whether its patterns are enforced on `day`, which takes a person's word.
    pub fn is_hard_rule_on(&self, day: Date) -> bool {
        self.body.forbids() && self.authority > Authority::Agent && self.holds_on(day)
    }

    /// The Git branch on which it was written, if it cites files and so may hold only there.
    pub fn resting_branch(&self) -> Option<&str> {
        let branch = self.body.git.as_ref()?.branch.as_deref();
        branch.filter(|_| {
            !self.body.evidence.is_empty() && self.kind != Kind::Handoff && self.body.motion.is_none()
        })
    }

    /// Where a card that takes this one's topic finds it.
    pub(crate) fn topic_source(&self) -> Option<TopicSource> {
        self.body.topic.as_ref()?;
        self.body.topic_from.or(self.version.body.map(|body| TopicSource { card: self.id, body }))
    }

    pub fn body_mut(&mut self) -> &mut Body {
        Arc::make_mut(&mut self.body)
    }

    /// False for a tombstone, a withdrawn card, and a request about another card, which is shown beside that card.
    pub fn is_searched(&self) -> bool {
        !self.body.text.is_empty() && self.body.motion.is_none() && !self.is_withdrawn()
    }

    /// Whether the card is retired only because its making was undone. Nobody ruled on what it says.
    pub fn is_withdrawn(&self) -> bool {
        self.state == State::Retired
            && self.body.imported.as_ref().is_some_and(|last| last.digest == Imported::UNDONE)
    }

    /// Current, and within the dates between which it holds.
    pub fn holds_on(&self, day: Date) -> bool {
        self.state == State::Current
            && self.body.valid_from.is_none_or(|from| from <= day)
            && self.body.valid_until.is_none_or(|until| day <= until)
    }
}

impl Body {
    /// Whether one vector serves for both.
    pub fn means_the_same_as(&self, other: &Self) -> bool {
        self.headline() == other.headline() && self.topic == other.topic
    }

    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn forbids(&self) -> bool {
        !(self.forbid.is_empty() && self.forbid_command.is_empty())
    }

    /// Whether it has a pattern that `other` lacks.
    pub(crate) fn forbids_more_than(&self, other: &Self) -> bool {
        self.forbid.iter().any(|pattern| !other.forbid.contains(pattern))
            || self.forbid_command.iter().any(|pattern| !other.forbid_command.contains(pattern))
    }

    /// Whether the text is too long to show or compare whole.
    pub fn is_record(&self) -> bool {
        self.passage.is_some() || self.text.len() > SHORT_TEXT_BYTES
    }

    /// Whether an import read it from a record or a row, and not from an exported note.
    pub fn is_from_a_record(&self) -> bool {
        self.imported.as_ref().is_some_and(|last| last.digest != Imported::of_a_note())
    }

    /// Whether its words were imported from the first file that it cites.
    pub fn is_from_its_first_evidence(&self) -> bool {
        let is_named_by_key =
            |cited: &Evidence| self.key.as_ref().is_none_or(|key| key.starts_with(&cited.path));
        self.is_from_a_record() && self.evidence.first().is_some_and(is_named_by_key)
    }

    /// An imported record's number in its series.
    pub fn number(&self) -> Option<i64> {
        match self.fields.get("number") {
            Some(&crate::FieldValue::Integer(number)) if self.key.is_some() => Some(number),
            // A table's row has it in its ID.
            _ => {
                let id = self.key.as_deref()?.rsplit_once('#')?.1;
                id.trim_start_matches(|c: char| c.is_ascii_uppercase()).trim_start_matches('-').parse().ok()
            }
        }
    }

    /// The import that last wrote the card, or whose request it carries.
    pub fn import(&self) -> Option<GroupId> {
        let requested = || self.motion.as_ref()?.draft()?.body.import();
        self.imported.as_ref().map(|imported| imported.batch).or_else(requested)
    }

    /// What the card says: all of a short text, or the passage that matters in a long one.
    pub fn statement(&self) -> &str {
        self.passage.as_deref().unwrap_or_else(|| text::excerpt(&self.text, SHORT_TEXT_BYTES))
    }

    /// The statement under its title, if it has one.
    pub fn headline(&self) -> String {
        headline(self.title.as_deref(), self.statement())
    }

    /// The text in the form in which two sayings of the same thing are equal.
    pub fn wording(&self) -> String {
        let mut wording = text::fold(&self.text);
        wording.truncate(wording.trim_end_matches(['.', '!', '。', ' ']).len());
        wording
    }

    /// Its key within its file, by which a forgotten record is known again even if it has been edited.
    pub fn source_name(&self) -> Option<String> {
        let (key, imported) = self.key.as_ref().zip(self.imported.as_ref())?;
        let file = imported.file.as_ref().filter(|file| !key.starts_with(&file.path));
        Some(file.map_or_else(|| key.clone(), |file| format!("{}#{key}", file.path)))
    }

    /// The topic in the form in which topics compare.
    pub fn topic_key(&self) -> Option<String> {
        self.topic.as_deref().map(text::fold)
    }
}

pub(crate) fn headline(title: Option<&str>, statement: &str) -> String {
    match title {
        Some(title) if !statement.starts_with(title) => format!("{title}: {statement}"),
        _ => statement.to_owned(),
    }
}
