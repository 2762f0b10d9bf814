//! Requests about a card that is on record: its words, its state and its links.

use jiff::civil::Date;
use memcourt_core::{Action, Actor, CardPart, Fields, Kind, LinkType, Nonce, Patch, schema, words};
use schemars::JsonSchema;
use serde::Deserialize;

use super::submit::proposal;
use crate::{CardRequest, Result, Ruling, Seen, Service};

/// Correct a card, keeping its ID and state
///
/// What is left out stays as it is.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["card", "why"]))]
pub struct Amend {
    /// A card's ID
    pub card: String,
    pub why: String,
    /// The corrected text
    pub text: Option<String>,
    pub title: Option<String>,
    pub topic: Option<String>,
    pub rationale: Option<String>,
    pub priority: Option<i64>,
    pub fields: Fields,
    /// Fields to remove
    pub unset: Vec<String>,
    /// Replaces its evidence
    pub evidence: Option<Vec<String>>,
    /// Replaces its scope
    pub scope: Option<Vec<String>>,
    /// Replaces its patterns for lines
    pub forbid: Option<Vec<String>>,
    /// Replaces its patterns for commands
    pub forbid_command: Option<Vec<String>>,
    pub kind: Option<Kind>,
    pub source: Option<String>,
    /// When it was decided
    #[schemars(with = "Option<schema::Day>")]
    pub date: Option<Date>,
    /// Parts to empty
    pub clear: Vec<CardPart>,
    #[schemars(with = "Option<schema::Day>")]
    pub valid_from: Option<Date>,
    #[schemars(with = "Option<schema::Day>")]
    pub valid_until: Option<Date>,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    pub saw: Seen,
}

impl CardRequest for Amend {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        let Self { text, title, topic, rationale, priority, fields, unset, valid_from, valid_until, .. } =
            self;
        let evidence = self.evidence.map(|cited| service.cite(&cited)).transpose()?;
        let scope = self.scope.map(|scope| service.checked_scope(scope)).transpose()?;
        let Self { forbid, forbid_command, kind, mut source, date, mut clear, .. } = self;
        let given = [
            (CardPart::Title, title.is_some()),
            (CardPart::Topic, topic.is_some()),
            (CardPart::Rationale, rationale.is_some()),
            (CardPart::Source, source.is_some()),
            (CardPart::Date, date.is_some()),
            (CardPart::ValidFrom, valid_from.is_some()),
            (CardPart::ValidUntil, valid_until.is_some()),
            (CardPart::Evidence, evidence.is_some()),
            (CardPart::Scope, scope.is_some()),
            (CardPart::Forbid, forbid.is_some()),
            (CardPart::ForbidCommand, forbid_command.is_some()),
        ];
        if let Some((part, _)) = given.iter().find(|(part, is_given)| *is_given && clear.contains(part)) {
            return Err(crate::Error::invalid(format!(
                "`{part}` is both given and cleared; leave one of the two out"
            )));
        }
        clear.extend(source.take_if(|source| source.trim().is_empty()).map(|_| CardPart::Source));
        let patch = Patch {
            text,
            title,
            topic,
            rationale,
            priority,
            fields,
            unset,
            evidence,
            scope,
            valid_from,
            valid_until,
            kind,
            source,
            date,
            forbid,
            forbid_command,
            clear,
        };
        let card = service.view()?.identify_subject(&self.card)?;
        service.submit(actor, proposal(id, Action::Amend { card, patch }, Some(self.why), self.saw))
    }
}

words! {
    StateChange, "act" {
        Adopt = "adopt",
        Reject = "reject",
        Reopen = "reopen",
        Retire = "retire",
    }
}

/// Adopt, reject, reopen or retire a card
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeState {
    /// A card's ID
    pub card: String,
    pub act: StateChange,
    pub why: String,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    pub saw: Seen,
}

impl ChangeState {
    pub fn new(act: StateChange, card: impl Into<String>, why: impl Into<String>) -> Self {
        Self { card: card.into(), act, why: why.into(), saw: Seen::new() }
    }
}

impl CardRequest for ChangeState {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        let card = service.view()?.identify_subject(&self.card)?;
        let action = match self.act {
            StateChange::Adopt => Action::Adopt { card },
            StateChange::Reject => Action::Reject { card },
            StateChange::Reopen => Action::Reopen { card },
            StateChange::Retire => Action::Retire { card },
        };
        service.submit(actor, proposal(id, action, Some(self.why), self.saw))
    }
}

/// Relate a card to others; `supersedes` or `compatible` settles a conflict
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ChangeLinks {
    /// A card's ID
    pub card: String,
    #[serde(rename = "type")]
    pub kind: LinkType,
    /// The other cards' IDs
    pub to: Vec<String>,
    /// Take the links away
    #[serde(default)]
    pub remove: bool,
    pub why: String,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    pub saw: Seen,
}

impl ChangeLinks {
    pub fn new(card: impl Into<String>, kind: LinkType, to: Vec<String>, why: impl Into<String>) -> Self {
        Self { card: card.into(), kind, to, remove: false, why: why.into(), saw: Seen::new() }
    }
}

impl CardRequest for ChangeLinks {
    fn submit(self, service: &Service, actor: &Actor, id: Nonce) -> Result<Ruling> {
        let view = service.view()?;
        let (links, card) = (view.links(self.kind, &self.to)?, view.identify_subject(&self.card)?);
        drop(view);
        let action = if self.remove { Action::Unlink { card, links } } else { Action::Link { card, links } };
        service.submit(actor, proposal(id, action, Some(self.why), self.saw))
    }
}
