//! The tools as a model sees them. Every word here is paid for in every conversation.

use memcourt_service::{Affirm, Ask, ChangeLinks, ListCards, Result, Search, Service};
use rmcp::model::{Tool, ToolAnnotations};
use serde_json::Value;

use super::arguments::Parameters;
use super::tools::{self, Call};
use crate::ShowCapsule;

pub(super) struct Definition {
    pub name: &'static str,
    description: &'static str,
    pub parameters: fn() -> Parameters,
    /// The optional fields that a model is told of.
    optional: &'static [&'static str],
    pub job: Job,
}

#[derive(Clone, Copy)]
pub(super) enum Job {
    Read(fn(&Service, Call) -> Result<Value>),
    Write(fn(&Service, Call) -> Result<Value>),
    /// Writes, and then asks the person if the card waits for them.
    Remember,
    /// Puts a question to the person.
    Confirm,
}

pub(super) const TOOLS: &[Definition] = &[
    Definition {
        name: "ask",
        description: "What is currently decided, on whose authority and why. Use before choosing or changing a \
            design, dependency or value. Only `selected` is current; `later` may have replaced it, and \
            `suppressed` was set aside. A status of \
            conflict, not_current or unknown is no answer: say so, do not guess.",
        parameters: Parameters::of::<Ask>,
        optional: &["as_of"],
        job: Job::Read(tools::ask),
    },
    Definition {
        name: "search",
        description: "Find cards in any state, including rejected and superseded. Unlike `ask` it decides nothing.",
        parameters: Parameters::of::<Search>,
        optional: &["limit"],
        job: Job::Read(tools::search),
    },
    Definition {
        name: "list",
        description: "An overview, newest first: the current cards, what changed `since` a day, all `about` a subject, or \
                      with state proposed what is open. For a question use `ask`.",
        parameters: Parameters::of::<ListCards>,
        optional: &["kind", "topic", "state", "since", "about", "cursor"],
        job: Job::Read(tools::list),
    },
    Definition {
        name: "show",
        description: "One card with its history: who changed it, when and why.",
        parameters: Parameters::of::<tools::Show>,
        optional: &["offset"],
        job: Job::Read(tools::show),
    },
    Definition {
        name: "capsule",
        description: "Where work stopped: the latest handoffs, principles, drift and unclosed work. Call at the \
            start of a task unless a capsule is already in the conversation.",
        parameters: Parameters::of::<ShowCapsule>,
        optional: &["prompt"],
        job: Job::Read(tools::capsule),
    },
    Definition {
        name: "remember",
        description: "Record one decision, fact, lesson or rejected idea, as an agent's unconfirmed claim. What \
            contests a person's card waits as a proposal, and the user is asked. Never record secrets, guesses or recalled text.",
        parameters: Parameters::of::<tools::RememberOrAsk>,
        optional: &[
            "topic",
            "why",
            "kind",
            "state",
            "supersedes",
            "evidence",
            "scope",
            "fields",
            "forbid",
            "forbid_command",
            "global",
            "from_user",
        ],
        job: Job::Remember,
    },
    Definition {
        name: "revise",
        description: "Correct, reject, retire or reopen a card; history is kept. A change to a person's card \
            waits as a proposal. For a change of mind use `remember` with `supersedes`.",
        parameters: Parameters::of::<tools::Revise>,
        optional: &["action", "text", "fields", "evidence"],
        job: Job::Write(tools::revise),
    },
    Definition {
        name: "link",
        description: "Relate a card to others. A link that would displace a person's card waits as a proposal.",
        parameters: Parameters::of::<ChangeLinks>,
        optional: &["remove"],
        job: Job::Write(tools::write::<ChangeLinks>),
    },
    Definition {
        name: "affirm",
        description: "Say that a stale card still holds, once you have read what it cites. For a person's card this \
            waits as a proposal.",
        parameters: Parameters::of::<Affirm>,
        optional: &["evidence"],
        job: Job::Write(tools::write::<Affirm>),
    },
    Definition {
        name: "confirm",
        description: "Ask the user, in one form, to adopt or reject all that waits for them.",
        parameters: Parameters::of::<tools::Confirm>,
        optional: &["card"],
        job: Job::Confirm,
    },
    Definition {
        name: "handoff",
        description: "Leave notes for the next session, after your last change and before your final answer. \
            Replaces this session's earlier handoff and returns a receipt.",
        parameters: Parameters::of::<tools::ClaimOrHandOff>,
        optional: &["next", "questions", "evidence", "checkpoint", "claim"],
        job: Job::Write(tools::handoff),
    },
];

impl Definition {
    pub fn describe(&self) -> Tool {
        let schema = (self.parameters)().described(self.optional);
        // No tool destroys anything: each appends to the ledger, and none can `forget`.
        let hints = ToolAnnotations::new().read_only(matches!(self.job, Job::Read(_)));
        Tool::new(self.name, self.description, schema).annotate(hints.destructive(false).open_world(false))
    }
}
