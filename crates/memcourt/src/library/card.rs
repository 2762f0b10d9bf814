use std::collections::BTreeMap;

use memcourt_core::CardView;

use crate::{Authority, Kind, LinkType, State};

/// One thing that is remembered, as it stands now.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Card {
    /// A short, opaque name.
    pub id: String,
    /// Where an imported card came from: its file's path, or its row's key.
    pub key: Option<String>,
    /// What sort of thing it remembers.
    pub kind: Kind,
    /// The question that it answers.
    pub topic: Option<String>,
    /// A heading, for a long text.
    pub title: Option<String>,
    /// What it says. Only [`Memory::card`](crate::Memory::card) is sure to give a long text whole.
    pub text: String,
    /// Its typed values, by name.
    pub fields: BTreeMap<String, FieldValue>,
    /// The reason for it.
    pub rationale: Option<String>,
    /// Where it stands.
    pub state: State,
    /// On whose word it stands.
    pub authority: Authority,
    /// Its links, each with the other card's ID.
    pub links: Vec<(LinkType, String)>,
    /// The IDs of the cards that replaced it.
    pub superseded_by: Vec<String>,
    /// Its evidence has changed, or what it was derived from no longer stands.
    pub stale: bool,
    /// Why it is stale, or may not apply here.
    pub cautions: Vec<String>,
    /// In [`Packet::suppressed`](crate::Packet::suppressed): why it was set aside.
    pub reason: Option<String>,
}

impl Card {
    pub(crate) fn of(view: CardView) -> Self {
        Self {
            id: view.id.to_string(),
            key: view.key,
            kind: Kind::of(view.kind),
            topic: view.topic,
            title: view.title,
            text: view.text,
            fields: view.fields.into_iter().map(|(name, value)| (name, FieldValue::of(value))).collect(),
            rationale: view.rationale,
            state: State::of(view.state),
            authority: Authority::of(view.authority),
            links: view.links.iter().map(|link| (LinkType::of(link.kind), link.to.to_string())).collect(),
            superseded_by: view.superseded_by.iter().map(ToString::to_string).collect(),
            stale: view.stale,
            cautions: view.cautions,
            reason: view.reason,
        }
    }

    pub(crate) fn all(views: Vec<CardView>) -> Vec<Self> {
        views.into_iter().map(Self::of).collect()
    }
}

/// A typed value on a card, which policies can test.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub enum FieldValue {
    /// True or false.
    Bool(bool),
    /// A whole number, of at most 53 bits.
    Integer(i64),
    /// A finite number. One with no fraction is stored as an integer.
    Number(f64),
    /// Any text.
    Text(String),
}

impl FieldValue {
    fn of(inner: memcourt_core::FieldValue) -> Self {
        match inner {
            memcourt_core::FieldValue::Bool(value) => Self::Bool(value),
            memcourt_core::FieldValue::Integer(value) => Self::Integer(value),
            memcourt_core::FieldValue::Number(value) => Self::Number(value),
            memcourt_core::FieldValue::Text(value) => Self::Text(value),
        }
    }

    pub(crate) fn inner(self) -> memcourt_core::FieldValue {
        match self {
            Self::Bool(value) => memcourt_core::FieldValue::Bool(value),
            Self::Integer(value) => memcourt_core::FieldValue::Integer(value),
            Self::Number(value) => memcourt_core::FieldValue::Number(value).normalized(),
            Self::Text(value) => memcourt_core::FieldValue::Text(value),
        }
    }
}
