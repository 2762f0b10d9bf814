//! The tools as a model sees them. Every word here is paid for in every conversation.

use memcourt_service::{Result, Service};
use rmcp::model::{JsonObject, Tool, ToolAnnotations};
use serde_json::{Value, json};

use super::tools::{self, Call};

pub(super) struct Definition {
    pub name: &'static str,
    description: &'static str,
    required: &'static [&'static str],
    parameters: &'static [(&'static str, Shape, &'static str)],
    pub job: Job,
}

#[derive(Clone, Copy)]
pub(super) enum Job {
    Read(fn(&Service, Call) -> Result<Value>),
    Write(fn(&Service, Call) -> Result<Value>),
    /// Puts a question to the person.
    Confirm,
}

enum Shape {
    Text,
    List,
    Count,
    Flag,
    Map,
    OneOf(&'static [&'static str]),
}

use Shape::{Count, Flag, List, Map, OneOf, Text};

const ID: (&str, Shape, &str) = ("id", Text, "A card's ID");
const EVIDENCE: (&str, Shape, &str) =
    ("evidence", List, "Project files, as PATH or PATH:FROM-TO; hashed now, re-checked at each recall");

pub(super) const TOOLS: [Definition; 8] = [
    Definition {
        name: "ask",
        description: "What is currently decided, on whose authority and why. Use before choosing or changing a \
            design, dependency or value. Only `selected` is current; `suppressed` was set aside. A status of \
            conflict, not_current or unknown is no answer: say so, do not guess.",
        required: &["question"],
        parameters: &[("question", Text, "One plain question"), ("as_of", Text, "A past date, YYYY-MM-DD")],
        job: Job::Read(tools::ask),
    },
    Definition {
        name: "search",
        description: "Find cards in any state, including rejected and superseded. Unlike `ask` it decides nothing.",
        required: &["query"],
        parameters: &[("query", Text, ""), ("limit", Count, "Default 10, at most 50")],
        job: Job::Read(tools::search),
    },
    Definition {
        name: "show",
        description: "One card with its history: who changed it, when and why.",
        required: &["id"],
        parameters: &[
            ("id", Text, "A card's or an event's ID"),
            ("offset", Count, "`next_offset`, to read on"),
        ],
        job: Job::Read(tools::show),
    },
    Definition {
        name: "capsule",
        description: "Where work stopped: the latest handoffs, principles, drift and unclosed work. Call at the \
            start of a task unless a capsule is already in the conversation.",
        required: &[],
        parameters: &[("task", Text, "Adds what bears on this")],
        job: Job::Read(tools::capsule),
    },
    Definition {
        name: "remember",
        description: "Record one decision, fact, lesson or rejected idea, as an agent's unconfirmed claim. What \
            contests a person's card waits as a proposal. Never record secrets, guesses or recalled text.",
        required: &["text"],
        parameters: &[
            ("text", Text, "One statement that stands alone"),
            ("topic", Text, "The question it settles, such as api/timeout"),
            ("why", Text, ""),
            ("kind", OneOf(&["decision", "fact", "lesson", "note", "principle"]), ""),
            ("state", OneOf(&["current", "proposed", "rejected"]), ""),
            ("supersedes", List, "IDs of the cards it replaces"),
            EVIDENCE,
            ("scope", List, "Globs of the files it governs"),
            ("fields", Map, "Named numbers, booleans or text"),
        ],
        job: Job::Write(tools::remember),
    },
    Definition {
        name: "revise",
        description: "Correct, reject, retire or reopen a card; history is kept. A change to a person's card \
            waits as a proposal. For a change of mind use `remember` with `supersedes`.",
        required: &["id", "why"],
        parameters: &[
            ID,
            ("why", Text, ""),
            ("action", OneOf(&["amend", "reject", "retire", "reopen"]), "Default amend"),
            ("text", Text, "The corrected text"),
            ("fields", Map, ""),
            ("evidence", List, "Replaces its evidence"),
        ],
        job: Job::Write(tools::revise),
    },
    Definition {
        name: "confirm",
        description: "Ask the user, in a form, to adopt or reject a proposal or an unconfirmed card. Use when \
            they have just decided it themselves.",
        required: &["id"],
        parameters: &[ID],
        job: Job::Confirm,
    },
    Definition {
        name: "handoff",
        description: "Leave notes for the next session, after your last change and before your final answer. \
            Replaces this session's earlier handoff and returns a receipt.",
        required: &["text"],
        parameters: &[
            ("text", Text, "What was done and how it was checked, with any task ID"),
            ("next", List, "What remains"),
            ("questions", List, "What is still open"),
            EVIDENCE,
            ("checkpoint", Flag, "The work is still in progress"),
            (
                "claim",
                Text,
                "In a team: a task you are starting. Makes this a checkpoint, or names who holds it",
            ),
        ],
        job: Job::Write(tools::handoff),
    },
];

impl Definition {
    pub fn describe(&self) -> Tool {
        let properties: JsonObject =
            self.parameters.iter().map(|(name, shape, help)| ((*name).into(), shape.schema(help))).collect();
        let mut schema = JsonObject::from_iter([
            ("type".into(), "object".into()),
            ("properties".into(), properties.into()),
        ]);
        if !self.required.is_empty() {
            schema.insert("required".into(), self.required.into());
        }
        // No tool destroys anything: each appends to the ledger, and none can `forget`.
        let hints = ToolAnnotations::new().read_only(matches!(self.job, Job::Read(_)));
        Tool::new(self.name, self.description, schema).annotate(hints.destructive(false).open_world(false))
    }
}

impl Shape {
    fn schema(&self, help: &str) -> Value {
        let mut schema = match self {
            Text => json!({ "type": "string" }),
            List => json!({ "type": "array", "items": { "type": "string" } }),
            Count => json!({ "type": "integer" }),
            Flag => json!({ "type": "boolean" }),
            Map => json!({ "type": "object" }),
            OneOf(words) => json!({ "type": "string", "enum": words }),
        };
        if !help.is_empty() {
            schema["description"] = help.into();
        }
        schema
    }
}
