//! A card as it is shown: what is stored, plus what is worked out each time it is recalled.

use std::collections::BTreeSet;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::Serialize;

use crate::card::{GitPosition, Handoff};
use crate::history::{Values, requested_values};
use crate::ledger::Act;
use crate::record::Alternative;
use crate::{
    Authority, Card, CardId, Cards, Digest, EventId, Evidence, Fields, Kind, Link, LinkType, Read, State,
    rivalry, schema, words,
};

words! {
    /// How cited content compares with the working tree.
    EvidenceStatus, "evidence status" {
        Unchanged = "unchanged",
        /// The same lines are elsewhere in the file, or Git has renamed the file.
        Moved = "moved",
        Changed = "changed",
        Missing = "missing",
        Unreadable = "unreadable",
    }
}

impl EvidenceStatus {
    /// Whether the cited content can no longer be seen.
    pub fn is_drift(self) -> bool {
        !matches!(self, Self::Unchanged | Self::Moved)
    }
}

/// A piece of evidence, and what re-checking it found.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Evidence")]
#[non_exhaustive]
pub struct EvidenceView {
    pub path: String,
    pub sha256: Digest,
    /// The first and last cited line: where they are now, if they have moved.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub lines: Option<[u32; 2]>,
    /// Absent in history, which is not re-checked.
    pub status: Option<EvidenceStatus>,
    /// For what has changed: the hash of what stands in its place. Absent if the cited lines cannot be found.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now_sha256: Option<Digest>,
    /// For an imported record whose file has changed: the status that the file now states.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub now_states: Option<State>,
}

impl From<&Evidence> for EvidenceView {
    fn from(cited: &Evidence) -> Self {
        let lines = cited.lines.map(|lines| [lines.from, lines.to]);
        Self {
            path: cited.path.clone(),
            sha256: cited.sha256,
            lines,
            status: None,
            now_sha256: None,
            now_states: None,
        }
    }
}

impl EvidenceView {
    pub fn has_drifted(&self) -> bool {
        self.status.is_some_and(EvidenceStatus::is_drift)
    }

    /// The path with its line range, as it is typed.
    pub fn citation(&self) -> String {
        self.lines.map_or_else(|| self.path.clone(), |[from, to]| format!("{}:{from}-{to}", self.path))
    }
}

/// What adopting a proposal would do to another card.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Motion")]
#[non_exhaustive]
pub struct MotionView {
    pub act: Act,
    pub card: Option<CardId>,
    /// All that it asks for, so that nothing is adopted unseen.
    pub requested: Values,
}

/// A card as every door gives it out.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[schemars(rename = "Card")]
#[non_exhaustive]
pub struct CardView {
    pub id: CardId,
    pub key: Option<String>,
    pub kind: Kind,
    pub topic: Option<String>,
    pub title: Option<String>,
    pub text: String,
    /// `text` is only the passage that matters.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub abridged: bool,
    pub fields: Fields,
    pub rationale: Option<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub alternatives: Vec<Alternative>,
    pub state: State,
    /// The reason that was given when it entered its state.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub state_reason: Option<String>,
    pub authority: Authority,
    /// An agent wrote it, and no person has adopted it.
    pub unconfirmed: bool,
    /// It is in the person's own ledger, which is not shared.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub private: bool,
    /// It is in the person's global ledger, and holds in every project.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub global: bool,
    pub priority: i64,
    pub links: Vec<Link>,
    pub superseded_by: Vec<CardId>,
    pub evidence: Vec<EvidenceView>,
    pub scope: Vec<String>,
    /// Regular expressions that no added line within its scope may match, once a person has confirmed it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid: Vec<String>,
    /// The same, for shell commands.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub forbid_command: Vec<String>,
    /// Its evidence has drifted, or what it was derived from no longer stands.
    pub stale: bool,
    /// Stands for its drifted evidence as that now is, so that affirming can be held to what was shown.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub drift: Option<String>,
    /// Why it is stale, or may not apply here.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<String>,
    #[schemars(with = "Option<schema::Day>")]
    pub date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::Day>")]
    pub valid_from: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schemars(with = "Option<schema::Day>")]
    pub valid_until: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub git: Option<GitPosition>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub handoff: Option<Handoff>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub motion: Option<MotionView>,
    /// The last event that changed it.
    pub event: EventId,
    /// In a packet: why it was set aside.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Who put it in force. Only a person's terminal asks.
    #[serde(skip)]
    pub decider: Option<Decider>,
}

/// The person behind a card.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Decider {
    /// A team member's name.
    pub member: Option<String>,
    pub is_reader: bool,
    /// They wrote the card, and did not only adopt it.
    pub is_writer: bool,
}

/// The world in which a card is recalled.
pub trait ViewContext: Cards {
    fn today(&self) -> Date;

    /// Each piece of the card's evidence, re-checked.
    fn evidence(&self, card: &Card) -> Vec<EvidenceView>;

    /// The Git branch that is checked out.
    fn branch(&self) -> Option<&str>;

    /// The reason that was given when the card entered its state.
    fn state_reason(&self, card: &Card) -> Read<Option<String>>;

    /// Whether the card has gone between rejected and not rejected since its rationale was written, or lost it so.
    fn has_changed_sides(&self, _card: &Card) -> Read<bool> {
        Ok(false)
    }

    /// For a card that waits on Git or on an import, and not on a ruling: what it waits for.
    fn awaited(&self, _card: &Card) -> Read<Option<String>> {
        Ok(None)
    }

    fn decider(&self, _card: &Card) -> Read<Option<Decider>> {
        Ok(None)
    }

    fn is_private(&self, _card: CardId) -> Read<bool> {
        Ok(false)
    }
}

impl CardView {
    pub fn links_to(&self, kind: LinkType, other: CardId) -> bool {
        self.links.iter().any(|link| (link.kind, link.to) == (kind, other))
    }

    /// The card as stored, with nothing re-checked.
    pub fn stored(card: &Card) -> Self {
        Self::with_text(card, &card.body.text)
    }

    /// The whole card as it stands now.
    pub fn live(card: &Card, context: &dyn ViewContext) -> Read<Self> {
        Self::stored(card).rechecked(card, context)
    }

    /// The card as it stands now, with a long text cut to the passage that matters.
    pub fn brief(card: &Card, context: &dyn ViewContext) -> Read<Self> {
        Self::with_text(card, card.body.statement()).rechecked(card, context)
    }

    /// Whether it is stale only through what it was derived from, so that affirming removes that link.
    pub fn affirming_unlinks(&self) -> bool {
        self.stale && self.drift.is_none()
    }

    /// The reason for its state, unless that is its rationale too.
    pub fn further_reason(&self) -> Option<&str> {
        self.state_reason.as_deref().filter(|reason| self.rationale.as_deref() != Some(reason))
    }

    /// What it says, under its title if it has one.
    pub fn headline(&self) -> String {
        crate::card::headline(self.title.as_deref(), &self.text)
    }

    fn with_text(card: &Card, text: &str) -> Self {
        let body = &card.body;
        Self {
            id: card.id,
            key: body.key.clone(),
            kind: card.kind,
            topic: body.topic.clone(),
            title: body.title.clone(),
            text: text.to_owned(),
            abridged: text.trim() != body.text.trim(),
            fields: body.fields.clone(),
            rationale: body.rationale.clone(),
            alternatives: body.alternatives.clone(),
            state: card.state,
            state_reason: None,
            authority: card.authority,
            unconfirmed: card.authority == Authority::Agent,
            private: false,
            global: card.is_global,
            priority: card.priority,
            links: card.links.clone(),
            superseded_by: Vec::new(),
            evidence: body.evidence.iter().map(EvidenceView::from).collect(),
            scope: body.scope.clone(),
            forbid: body.forbid.clone(),
            forbid_command: body.forbid_command.clone(),
            stale: false,
            drift: None,
            cautions: Vec::new(),
            date: body.date,
            valid_from: body.valid_from,
            valid_until: body.valid_until,
            source: body.source.clone(),
            git: body.git.clone(),
            handoff: body.handoff.clone(),
            motion: body.motion.as_ref().map(|action| MotionView {
                act: action.act(),
                card: action.target(),
                requested: requested_values(action),
            }),
            event: card.version.event,
            reason: None,
            decider: None,
        }
    }

    fn rechecked(mut self, card: &Card, context: &dyn ViewContext) -> Read<Self> {
        self.superseded_by = rivalry::successors(context, card)?;
        self.state_reason = context.state_reason(card)?;
        if context.has_changed_sides(card)? {
            let has_ended = matches!(card.state, State::Superseded | State::Retired);
            self.rationale = self.state_reason.clone().filter(|_| !has_ended);
        }
        self.private = context.is_private(card.id)?;
        self.decider = context.decider(card)?;
        self.evidence = context.evidence(card);
        self.cautions =
            self.evidence.iter().filter_map(drift_caution).chain(stale_source(card, context)?).collect();
        self.stale = !self.cautions.is_empty();
        let drifted = self.evidence.iter().filter(|cited| cited.has_drifted());
        let found: String = drifted
            .map(|cited| format!("{} {:?} {:?}\n", cited.path, cited.status, cited.now_sha256))
            .collect();
        self.drift = (!found.is_empty()).then(|| format!("{:.12}", Digest::of(&[found.as_bytes()])));
        if self.evidence.iter().any(|cited| cited.status.is_none()) {
            self.cautions.push("its evidence was not checked, because the files are not here".into());
        }
        if let Some(awaited) = context.awaited(card)? {
            (self.cautions, self.stale, self.drift) = (vec![awaited], false, None);
            return Ok(self);
        }
        // A card whose files are the same on this branch applies here just as well.
        let position = card.body.git.as_ref().filter(|_| card.kind == Kind::Handoff || self.stale);
        let written_on = position.and_then(|git| git.branch.as_deref());
        if let Some((there, here)) = written_on.zip(context.branch()).filter(|(there, here)| there != here) {
            let lacks_files = card.kind == Kind::Handoff
                && self.evidence.iter().any(|cited| cited.status == Some(EvidenceStatus::Missing));
            let verdict =
                if lacks_files { ", where what it cites is missing: it does not apply here" } else { "" };
            self.cautions.push(format!("written on branch {there}; this is {here}{verdict}"));
        }
        Ok(self)
    }
}

fn drift_caution(cited: &EvidenceView) -> Option<String> {
    let happened = match cited.status? {
        EvidenceStatus::Unchanged | EvidenceStatus::Moved => return None,
        EvidenceStatus::Changed => "has changed",
        EvidenceStatus::Missing => "is missing",
        EvidenceStatus::Unreadable => "cannot be read",
    };
    let now = cited.now_states.map(|state| format!(", and its status reads as {state}")).unwrap_or_default();
    Some(format!("{} {happened}{now}", cited.citation()))
}

/// Why `card` can no longer lean on what it was derived from, however far back that lies.
fn stale_source(card: &Card, context: &dyn ViewContext) -> Read<Option<String>> {
    stale_among(card.linked(LinkType::DerivedFrom).collect(), context)
}

/// Why one of these sources, or one of theirs, no longer stands.
pub fn stale_among(mut queue: Vec<CardId>, context: &dyn ViewContext) -> Read<Option<String>> {
    let mut seen: BTreeSet<CardId> = queue.iter().copied().collect();
    while let Some(id) = queue.pop() {
        let Some(source) = context.card(id)? else { continue };
        let trouble = if source.state != State::Current {
            format!("is {}", source.state)
        } else if source.body.valid_until.is_some_and(|until| until < context.today()) {
            "has expired".to_owned()
        } else if context.evidence(&source).iter().any(EvidenceView::has_drifted) {
            "has drifted from its evidence".to_owned()
        } else {
            queue.extend(source.linked(LinkType::DerivedFrom).filter(|id| seen.insert(*id)));
            continue;
        };
        return Ok(Some(format!("derived from card {id}, which {trouble}")));
    }
    Ok(None)
}
