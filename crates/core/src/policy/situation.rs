//! What a rule can see of a write.

use crate::{Authority, Fields, Kind, State};

pub(super) const ACTIONS: &[&str] =
    &["remember", "amend", "adopt", "reject", "reopen", "retire", "link", "unlink", "import", "affirm"];
pub(super) const DOORS: &[&str] = crate::Door::WORDS;

/// One write to one card.
#[derive(Debug, Clone, Copy)]
pub struct Situation<'a> {
    /// The card's fields now; empty for a new card.
    pub before: &'a Fields,
    /// The request applied to a copy of `before`.
    pub after: &'a Fields,
    pub card: CardFacts<'a>,
    pub action: &'a str,
    pub actor: ActorFacts<'a>,
}

/// The card as requested. Absent text is `""`. The default is a person's current decision.
#[derive(Debug, Clone, Copy)]
pub struct CardFacts<'a> {
    pub kind: Kind,
    pub state: State,
    pub authority: Authority,
    pub priority: i64,
    pub topic: &'a str,
    pub title: &'a str,
    pub text: &'a str,
    pub rationale: &'a str,
    /// How many pieces of evidence it cites.
    pub evidence: usize,
}

impl Default for CardFacts<'_> {
    fn default() -> Self {
        Self {
            kind: Kind::Decision,
            state: State::Current,
            authority: Authority::Primary,
            priority: 0,
            topic: "",
            title: "",
            text: "",
            rationale: "",
            evidence: 0,
        }
    }
}

/// Who is writing. The default is a person at the command line.
#[derive(Debug, Clone, Copy)]
pub struct ActorFacts<'a> {
    pub authority: Authority,
    pub door: &'a str,
    /// The team member's name, or `""`.
    pub member: &'a str,
}

impl Default for ActorFacts<'_> {
    fn default() -> Self {
        Self { authority: Authority::Primary, door: "cli", member: "" }
    }
}
