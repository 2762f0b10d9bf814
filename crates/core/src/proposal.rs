//! What a door sends to the court: who asks, and for what.

use std::collections::BTreeMap;

use jiff::civil::Date;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::ledger::Act;
use crate::{
    Authority, Body, Card, CardId, EventId, Evidence, Fields, GroupId, Kind, Link, Nonce, State, words,
};

words! {
    /// The way by which a request came in.
    Door, "door" {
        Cli = "cli",
        Library = "library",
        Http = "http",
        Mcp = "mcp",
        /// A person's reply to a question that the host put to them.
        Elicitation = "elicitation",
        Hook = "hook",
        Hearing = "hearing",
    }
}

/// Who makes a request. Only a door creates one, and nothing in a request can raise it.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Actor {
    authority: Authority,
    door: Door,
    /// The team member on whose behalf the door acts.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub member: Option<String>,
}

impl Actor {
    /// An actor with the authority that the door vouches for. Models' doors vouch for no more than `agent`.
    pub fn new(door: Door, authority: Authority) -> Self {
        let only_models = matches!(door, Door::Mcp | Door::Hook | Door::Hearing);
        Self { authority: if only_models { Authority::Agent } else { authority }, door, member: None }
    }

    pub fn person(door: Door) -> Self {
        Self::new(door, Authority::Primary)
    }

    pub fn agent(door: Door) -> Self {
        Self::new(door, Authority::Agent)
    }

    pub fn authority(&self) -> Authority {
        self.authority
    }

    pub fn door(&self) -> Door {
        self.door
    }

    pub fn is_person(&self) -> bool {
        self.authority > Authority::Agent
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Proposal {
    /// Chosen by the sender. A repeat gets the first ruling again.
    pub id: Nonce,
    pub action: Action,
    pub reason: Option<String>,
    /// The card versions that the sender saw. If one has changed since, the proposal is not applied.
    pub saw: BTreeMap<CardId, EventId>,
    /// Whatever the guard lets through is to wait for a person, even a change to an agent's own card.
    #[serde(skip)]
    pub is_recommendation: bool,
    /// It is for the person's global ledger, where all that an agent asks waits for them.
    #[serde(skip)]
    pub is_global: bool,
    /// It was written earlier and is ruled on later, as from a branch, with nobody there to look again. So if it is
    /// outdated it waits as a proposal, where a person's act would stop.
    #[serde(skip)]
    pub is_deferred: bool,
    /// The import that it is part of.
    pub batch: Option<GroupId>,
}

impl Proposal {
    pub fn new(id: Nonce, action: Action, reason: Option<String>) -> Self {
        Self {
            id,
            action,
            reason,
            saw: BTreeMap::new(),
            is_deferred: false,
            is_recommendation: false,
            is_global: false,
            batch: None,
        }
    }
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "act", rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Remember {
        draft: Draft,
    },
    /// Sets a card to what its source states. Without `card` it is a new one.
    Import {
        card: Option<CardId>,
        draft: Draft,
    },
    Amend {
        card: CardId,
        patch: Patch,
    },
    Adopt {
        card: CardId,
    },
    Reject {
        card: CardId,
    },
    Reopen {
        card: CardId,
    },
    Retire {
        card: CardId,
    },
    Forget {
        card: CardId,
        /// Further cards to erase with it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        others: Vec<CardId>,
        /// Events whose reasons are erased with it.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        reasons: Vec<EventId>,
    },
    Link {
        card: CardId,
        links: Vec<Link>,
    },
    Unlink {
        card: CardId,
        links: Vec<Link>,
    },
    /// Says that the card still holds against its evidence as it now is.
    Affirm {
        card: CardId,
        evidence: Vec<Evidence>,
    },
}

/// A card as its writer would have it.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Draft {
    pub kind: Kind,
    pub state: State,
    /// A claim, which the door caps. Absent: the most that the door allows.
    pub authority: Option<Authority>,
    pub priority: i64,
    pub links: Vec<Link>,
    /// Supersede whatever is current on the topic.
    pub replace: bool,
    pub body: Body,
}

impl Draft {
    /// A current decision with nothing but its text.
    pub fn new(text: impl Into<String>) -> Self {
        Self { body: Body::new(text), ..Self::default() }
    }

    /// The draft that would give `card`.
    pub fn of(card: &Card) -> Self {
        Self {
            kind: card.kind,
            state: card.state,
            authority: Some(card.authority),
            priority: card.priority,
            links: card.links.clone(),
            replace: false,
            body: Body::clone(&card.body),
        }
    }
}

/// A correction. What it leaves out stays as it is.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Patch {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub text: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub topic: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub rationale: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub priority: Option<i64>,
    #[serde(skip_serializing_if = "Fields::is_empty")]
    pub fields: Fields,
    /// Fields to remove.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub unset: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub evidence: Option<Vec<Evidence>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scope: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_from: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub valid_until: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<Kind>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub date: Option<Date>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forbid: Option<Vec<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub forbid_command: Option<Vec<String>>,
    /// These are emptied before the rest is set.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub clear: Vec<CardPart>,
}

words! {
    /// A part that a card can do without.
    CardPart, "part" {
        Title = "title",
        Topic = "topic",
        Rationale = "rationale",
        Source = "source",
        Date = "date",
        ValidFrom = "valid_from",
        ValidUntil = "valid_until",
        Evidence = "evidence",
        Scope = "scope",
        Forbid = "forbid",
        ForbidCommand = "forbid_command",
    }
}

impl CardPart {
    fn clear(self, body: &mut Body) {
        match self {
            Self::Title => body.title = None,
            Self::Topic => (body.topic, body.topic_from) = (None, None),
            Self::Rationale => body.rationale = None,
            Self::Source => body.source = None,
            Self::Date => body.date = None,
            Self::ValidFrom => body.valid_from = None,
            Self::ValidUntil => body.valid_until = None,
            Self::Evidence => body.evidence.clear(),
            Self::Scope => body.scope.clear(),
            Self::Forbid => body.forbid.clear(),
            Self::ForbidCommand => body.forbid_command.clear(),
        }
    }
}

impl Patch {
    pub fn apply_to(&self, card: &mut Card) {
        card.priority = self.priority.unwrap_or(card.priority);
        card.kind = self.kind.unwrap_or(card.kind);
        let patch = self.clone();
        let body = card.body_mut();
        patch.clear.iter().for_each(|part| part.clear(body));
        body.source = patch.source.or(body.source.take());
        body.date = patch.date.or(body.date);
        body.forbid = patch.forbid.unwrap_or(std::mem::take(&mut body.forbid));
        body.forbid_command = patch.forbid_command.unwrap_or(std::mem::take(&mut body.forbid_command));
        if let Some(text) = patch.text.filter(|text| *text != body.text) {
            // The passage was chosen from the old text.
            (body.text, body.passage) = (text, None);
        }
        body.title = patch.title.or(body.title.take());
        if let Some(topic) = patch.topic.filter(|topic| body.topic.as_ref() != Some(topic)) {
            (body.topic, body.topic_from) = (Some(topic), None);
        }
        body.rationale = patch.rationale.or(body.rationale.take());
        body.fields.retain(|name, _| !patch.unset.contains(name));
        body.fields.extend(patch.fields);
        body.evidence = patch.evidence.unwrap_or(std::mem::take(&mut body.evidence));
        body.scope = patch.scope.unwrap_or(std::mem::take(&mut body.scope));
        body.valid_from = patch.valid_from.or(body.valid_from);
        body.valid_until = patch.valid_until.or(body.valid_until);
    }
}

impl Action {
    pub fn forget(card: CardId) -> Self {
        Self::Forget { card, others: Vec::new(), reasons: Vec::new() }
    }

    pub fn act(&self) -> Act {
        match self {
            Self::Remember { .. } => Act::Remember,
            Self::Import { .. } => Act::Import,
            Self::Amend { .. } => Act::Amend,
            Self::Adopt { .. } => Act::Adopt,
            Self::Reject { .. } => Act::Reject,
            Self::Reopen { .. } => Act::Reopen,
            Self::Retire { .. } => Act::Retire,
            Self::Forget { .. } => Act::Forget,
            Self::Link { .. } => Act::Link,
            Self::Unlink { .. } => Act::Unlink,
            Self::Affirm { .. } => Act::Affirm,
        }
    }

    /// The existing card that it acts on.
    pub fn target(&self) -> Option<CardId> {
        match self {
            Self::Remember { .. } => None,
            Self::Import { card, .. } => *card,
            Self::Amend { card, .. }
            | Self::Adopt { card }
            | Self::Reject { card }
            | Self::Reopen { card }
            | Self::Retire { card }
            | Self::Forget { card, .. }
            | Self::Link { card, .. }
            | Self::Unlink { card, .. }
            | Self::Affirm { card, .. } => Some(*card),
        }
    }

    pub fn draft(&self) -> Option<&Draft> {
        match self {
            Self::Remember { draft } | Self::Import { draft, .. } => Some(draft),
            _ => None,
        }
    }

    /// The links that it names.
    pub fn links(&self) -> &[Link] {
        match self {
            Self::Link { links, .. } | Self::Unlink { links, .. } => links,
            _ => self.draft().map_or(&[], |draft| &draft.links),
        }
    }

    /// The state that it asks for.
    pub fn requested_state(&self) -> Option<State> {
        match self {
            Self::Remember { draft } | Self::Import { draft, .. } => Some(draft.state),
            Self::Adopt { .. } => Some(State::Current),
            Self::Reject { .. } => Some(State::Rejected),
            Self::Reopen { .. } => Some(State::Reconsidering),
            Self::Retire { .. } => Some(State::Retired),
            Self::Forget { .. } => Some(State::Forgotten),
            Self::Amend { .. } | Self::Link { .. } | Self::Unlink { .. } | Self::Affirm { .. } => None,
        }
    }

    /// The fields that it asks to set.
    pub fn requested_fields(&self) -> Option<&Fields> {
        match self {
            Self::Amend { patch, .. } => Some(&patch.fields),
            _ => self.draft().map(|draft| &draft.body.fields),
        }
    }
}
