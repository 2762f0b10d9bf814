//! What a memory is given.

use crate::{FieldValue, Kind, State};

/// Something to [remember](crate::Memory::remember). Unless told otherwise, it is a current decision.
#[derive(Debug, Clone)]
#[must_use = "nothing is stored until it is given to `Memory::remember`"]
pub struct NewCard(pub(crate) memcourt_service::Remember);

impl NewCard {
    /// A card that says `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self(memcourt_service::Remember::new(text))
    }

    /// The question that it answers, which has one answer at a time.
    pub fn topic(mut self, topic: impl Into<String>) -> Self {
        self.0.topic = Some(topic.into());
        self
    }

    /// The reason for it.
    pub fn why(mut self, reason: impl Into<String>) -> Self {
        self.0.why = Some(reason.into());
        self
    }

    /// What sort of thing it is.
    pub fn kind(mut self, kind: Kind) -> Self {
        self.0.kind = Some(kind.inner());
        self
    }

    /// [`State::Current`], [`State::Proposed`] or [`State::Rejected`].
    pub fn state(mut self, state: State) -> Self {
        self.0.state = state.inner();
        self
    }

    /// Sets a typed value.
    pub fn field(mut self, name: impl Into<String>, value: FieldValue) -> Self {
        self.0.fields.insert(name.into(), value.inner());
        self
    }

    /// Supersedes whatever is current on the topic.
    pub fn replace(mut self) -> Self {
        self.0.replace = true;
        self
    }

    /// Adds a card that this replaces.
    pub fn supersedes(mut self, card: impl Into<String>) -> Self {
        self.0.supersedes.push(card.into());
        self
    }

    /// Adds a principle that this follows from.
    pub fn governed_by(mut self, card: impl Into<String>) -> Self {
        self.0.governed_by.push(card.into());
        self
    }

    /// Adds a file that bears it out, as `PATH` or `PATH:FROM-TO` from the top of the workspace.
    /// The card goes stale when that content changes.
    pub fn evidence(mut self, citation: impl Into<String>) -> Self {
        self.0.evidence.push(citation.into());
        self
    }
}

/// A correction for [`Memory::amend`](crate::Memory::amend). What it does not name stays as it is.
#[derive(Debug, Clone, Default)]
#[must_use = "nothing changes until it is given to `Memory::amend`"]
pub struct Amendment(pub(crate) memcourt_service::Amend);

impl Amendment {
    /// A correction that changes nothing yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// The corrected text.
    pub fn text(mut self, text: impl Into<String>) -> Self {
        self.0.text = Some(text.into());
        self
    }

    /// The new topic.
    pub fn topic(mut self, topic: impl Into<String>) -> Self {
        self.0.topic = Some(topic.into());
        self
    }

    /// The reason for the card itself.
    pub fn rationale(mut self, reason: impl Into<String>) -> Self {
        self.0.rationale = Some(reason.into());
        self
    }

    /// Sets a typed value.
    pub fn field(mut self, name: impl Into<String>, value: FieldValue) -> Self {
        self.0.fields.insert(name.into(), value.inner());
        self
    }

    /// Removes a typed value.
    pub fn unset(mut self, name: impl Into<String>) -> Self {
        self.0.unset.push(name.into());
        self
    }
}

/// Which cards to [list](crate::Memory::list).
#[derive(Debug, Clone)]
#[must_use]
pub struct Filter(pub(crate) memcourt_service::ListCards);

impl Filter {
    /// The cards that are in force.
    pub fn current() -> Self {
        Self::state(State::Current)
    }

    /// The cards in one state.
    pub fn state(state: State) -> Self {
        Self(memcourt_service::ListCards { state: vec![state.inner()], ..Default::default() })
    }

    /// The cards in every state.
    pub fn all() -> Self {
        Self(memcourt_service::ListCards { all: true, ..Default::default() })
    }

    /// Only those of one kind.
    pub fn kind(mut self, kind: Kind) -> Self {
        self.0.kind = Some(kind.inner());
        self
    }

    /// Only those on one topic. If no card is on it, listing fails with [`ErrorKind::NotFound`](crate::ErrorKind::NotFound).
    pub fn topic(mut self, topic: impl Into<String>) -> Self {
        self.0.topic = Some(topic.into());
        self
    }
}
