//! What a question is answered with.

use schemars::JsonSchema;
use serde::Serialize;

use crate::{CardId, CardView, schema, words};

words! {
    /// Whether there is an answer, or why there is none.
    Status, "status" {
        Answered = "answered",
        /// It is on record, but rejected, retired, expired or only proposed.
        NotCurrent = "not_current",
        /// Equals disagree.
        Conflict = "conflict",
        Unknown = "unknown",
    }
}

/// The answer to a question, with all that bears on it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Packet {
    pub status: Status,
    pub answer: String,
    /// The cards that `answer` states.
    #[serde(skip)]
    pub stated: Vec<CardId>,
    /// Current cards, best first.
    pub selected: Vec<CardView>,
    /// Newer current cards that may have replaced the first of them, newest first. Nobody has settled that.
    pub later: Vec<CardView>,
    /// The principles that govern them, or that bear on the question.
    pub principles: Vec<CardView>,
    /// What was set aside, best match first, each with its `reason`.
    pub suppressed: Vec<CardView>,
    pub conflicts: Vec<Vec<CardView>>,
    /// Cards that come near the question without answering it, each with its `reason`. With `unknown`, the
    /// closest three.
    pub related: Vec<CardView>,
    pub coverage: Coverage,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stages: Option<Vec<Stage>>,
}

/// What the packet could not take in.
#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Coverage {
    pub complete: bool,
    /// Cards that bear on the question and were left out.
    pub omitted: usize,
    /// Cards that could be searched by their words only, because they are not embedded yet.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub not_embedded: Option<usize>,
    /// Present when the answer comes from a copy of a team's memory.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replica: Option<Replica>,
}

/// How far a copy of a team's memory may be behind it.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Replica {
    /// When it last caught up.
    #[schemars(with = "schema::Time")]
    pub synced: jiff::Timestamp,
    pub age_seconds: u64,
    /// Writes made here that the server has not ruled on. No answer reflects them.
    pub pending: usize,
    /// Writes made here that did not go as asked, and that no person has seen yet.
    pub refused: usize,
    /// Why the last attempt to catch up failed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub problem: Option<String>,
}

impl Replica {
    /// Its age and what is pending, in a sentence or two.
    pub fn described(&self) -> String {
        let age = match self.age_seconds {
            ..60 => "less than a minute".to_owned(),
            seconds @ ..7_200 => format!("{} min", seconds / 60),
            seconds @ ..172_800 => format!("{} hours", seconds / 3_600),
            seconds => format!("{} days", seconds / 86_400),
        };
        let pending = match self.pending {
            0 => String::new(),
            1 => " 1 write made here is pending, and not in force.".into(),
            count => format!(" {count} writes made here are pending, and not in force."),
        };
        let refused = match self.refused {
            0 => String::new(),
            1 => " 1 write made here was refused, and no person has seen why.".into(),
            count => {
                format!(" {count} writes made here were refused, and no person has seen why.")
            }
        };
        format!("This copy of the team's memory was synced {age} ago.{pending}{refused}")
    }
}

words! {
    StageName, "stage" {
        Validate = "validate",
        Retrieve = "retrieve",
        Expand = "expand",
        ApplyState = "apply_state",
        Suppress = "suppress",
        Resolve = "resolve",
        Bound = "bound",
        Answer = "answer",
    }
}

/// What one stage did.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Stage {
    pub name: StageName,
    pub kept: Vec<Step>,
    pub dropped: Vec<Step>,
}

/// What became of one card in a stage.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Step {
    pub id: CardId,
    /// The start of its title or text.
    pub label: String,
    pub reason: String,
}
