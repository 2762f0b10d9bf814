//! What a reader is told, with the ways forward as data. Each entry point words those for its own reader.

use std::fmt;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

use crate::{CardId, EventId, GroupId, Nonce, words};

words! {
    /// What sort of thing went wrong.
    #[non_exhaustive]
    ErrorKind, "error code" {
        /// The request or a file that it names is not usable.
        Invalid = "invalid",
        NotFound = "not_found",
        /// This folder has no memory.
        NoMemory = "no_memory",
        /// Only a person may do this.
        Refused = "refused",
        /// What the act bears on has changed since it was shown, so nothing was done.
        Outdated = "outdated",
        /// A store, ledger or audit fails verification.
        Damaged = "damaged",
        /// Written by a later release.
        TooNew = "too_new",
        Busy = "busy",
        ReadOnly = "read_only",
        /// The team's server or its database cannot be reached.
        Unreachable = "unreachable",
        /// The write is safe in the outbox, and nothing has ruled on it yet.
        Pending = "pending",
        Failed = "failed",
    }
}

/// Something that the reader can do about a message.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "step", rename_all = "snake_case")]
pub enum NextStep {
    Adopt {
        card: CardId,
    },
    Reject {
        card: CardId,
    },
    Reopen {
        card: CardId,
    },
    Forget {
        card: CardId,
    },
    ShowCard {
        card: CardId,
    },
    ShowHistory {
        card: CardId,
    },
    /// Say which card holds. With no `losers`, the reader names them.
    Supersede {
        winner: CardId,
        losers: Vec<CardId>,
    },
    /// Say that they all hold.
    BothHold {
        card: CardId,
        others: Vec<CardId>,
    },
    AffirmWithEvidence {
        card: CardId,
    },
    RaisePriority,
    Review,
    Search,
    ListCards,
    /// The same step, on a what-if branch.
    OnBranch {
        branch: String,
        then: Box<NextStep>,
    },
    ListBranches,
    ShowBranch {
        branch: String,
    },
    Import {
        path: String,
    },
    ImportAgain,
    ImportAsPrivate,
    Undo {
        event: EventId,
    },
    IncludeForgotten,
    NameColumn,
    ChooseDateOrder,
    Overwrite,
    Init,
    InitNew,
    Attach {
        memory: GroupId,
    },
    ListMemories,
    OpenOnce,
    Serve,
    Verify,
    Diagnose,
    Restore,
    Repair,
    DiscardLater,
    UseMcpTools,
    Sync,
    ShowRemote,
    AddRemote,
    RemoveRemote,
    AllowHttp,
    DiscardWrite {
        proposal: Nonce,
    },
    CreateKey,
    GiveSigningKey,
    CreateTeam,
    MoveToTeam,
    ListTeams,
    CreateToken,
    ListTokens,
    AllowHost,
    ListDebt,
    CloseAllDebt,
    ResetSettings,
    Replay,
}

/// Words a step for one kind of reader, as a sentence with no full stop.
pub type Wording<'a> = &'a dyn Fn(&NextStep) -> String;

/// The cause of an error or a notice, and what can be done about it. Its text names no command, link or tool.
///
/// In JSON it is its text, so an entry point calls [`Message::spell_out`] first.
#[derive(Debug, Clone, Default, PartialEq, Eq, PartialOrd, Ord, JsonSchema)]
#[schemars(with = "String", inline, description = "")]
pub struct Message {
    pub text: String,
    pub next: Vec<NextStep>,
}

impl Message {
    pub fn new(text: impl Into<String>) -> Self {
        Self { text: text.into(), next: Vec::new() }
    }

    pub fn then(mut self, step: NextStep) -> Self {
        self.next.push(step);
        self
    }

    /// The same steps, under a text that is made from this one.
    pub fn reworded(self, reword: impl FnOnce(&str) -> String) -> Self {
        Self { text: reword(&self.text), ..self }
    }

    /// Under the name of the file or the line that it is about.
    pub fn at(self, place: impl fmt::Display) -> Self {
        self.reworded(|text| format!("{place}: {text}"))
    }

    /// The text, and then a sentence for each step.
    pub fn worded(&self, wording: Wording) -> String {
        self.next.iter().fold(self.text.clone(), |text, step| {
            format!("{}. {}", text.trim_end_matches('.'), wording(step))
        })
    }

    /// Moves the steps into the text.
    pub fn spell_out(&mut self, wording: Wording) {
        *self = Self::new(self.worded(wording));
    }
}

impl<T: Into<String>> From<T> for Message {
    fn from(text: T) -> Self {
        Self::new(text)
    }
}

impl fmt::Display for Message {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

impl Serialize for Message {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.text.serialize(serializer)
    }
}
