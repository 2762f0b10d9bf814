use crate::{FieldValue, Kind, State};

/// Something to [remember](crate::Memory::remember). Unless told otherwise, it is a current decision.
#[derive(Debug, Clone)]
#[must_use = "nothing is stored until it is given to `Memory::remember`"]
pub struct NewCard(pub(crate) memcourt_service::NewCard);

impl NewCard {
    /// A card that says `text`.
    pub fn new(text: impl Into<String>) -> Self {
        Self(memcourt_service::NewCard::new(text))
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
        self.0.kind = kind.inner();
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
