//! The programs that run agents, and how each speaks to its hooks. A new host is a row here and one in `install`.

use memcourt_core::words;
use serde_json::Value;

use self::Event::*;

words! {
    /// A program that runs an agent.
    Host, "host" {
        Codex = "codex",
        Claude = "claude",
        Gemini = "gemini",
        Cursor = "cursor",
        Copilot = "copilot",
    }
}

words! {
    Event, "hook event" {
        SessionStart = "SessionStart",
        UserPromptSubmit = "UserPromptSubmit",
        PreToolUse = "PreToolUse",
        /// Only for a host that takes no context before a tool has run.
        PostToolUse = "PostToolUse",
        SubagentStart = "SubagentStart",
        Stop = "Stop",
    }
}

/// The members of a reply, each by its path. `TEXT` and `EVENT` stand for what is said and for the event's name.
pub(crate) type Shape = &'static [(&'static str, &'static str)];

pub(crate) struct Protocol {
    /// The host's names for the events that a hook is registered for.
    pub events: &'static [(&'static str, Event)],
    pub context: Shape,
    pub denial: Shape,
    /// Keeps the agent from stopping.
    pub block: Shape,
    /// For the person.
    pub message: Shape,
    /// Whether context that is given at a prompt is documented to reach the model.
    pub takes_context_at_prompt: bool,
}

const TEXT: &str = "{text}";
const EVENT: &str = "{event}";

/// Codex drops a whole reply for one key that it does not know.
const CODEX_AND_CLAUDE: Protocol = Protocol {
    events: &[
        ("SessionStart", SessionStart),
        ("UserPromptSubmit", UserPromptSubmit),
        ("PreToolUse", PreToolUse),
        ("SubagentStart", SubagentStart),
        ("Stop", Stop),
    ],
    context: &[("hookSpecificOutput/hookEventName", EVENT), ("hookSpecificOutput/additionalContext", TEXT)],
    denial: &[
        ("hookSpecificOutput/hookEventName", EVENT),
        ("hookSpecificOutput/permissionDecision", "deny"),
        ("hookSpecificOutput/permissionDecisionReason", TEXT),
    ],
    block: &[("decision", "block"), ("reason", TEXT)],
    message: &[("systemMessage", TEXT)],
    takes_context_at_prompt: true,
};

const GEMINI: Protocol = Protocol {
    events: &[
        ("SessionStart", SessionStart),
        ("BeforeAgent", UserPromptSubmit),
        ("BeforeTool", PreToolUse),
        ("AfterTool", PostToolUse),
        ("AfterAgent", Stop),
    ],
    denial: &[("decision", "deny"), ("reason", TEXT)],
    ..CODEX_AND_CLAUDE
};

const CURSOR: Protocol = Protocol {
    events: &[
        ("sessionStart", SessionStart),
        ("beforeSubmitPrompt", UserPromptSubmit),
        ("preToolUse", PreToolUse),
        ("postToolUse", PostToolUse),
        ("stop", Stop),
    ],
    context: &[("additional_context", TEXT)],
    denial: &[("permission", "deny"), ("user_message", TEXT), ("agent_message", TEXT)],
    block: &[("followup_message", TEXT)],
    message: &[],
    takes_context_at_prompt: false,
};

const COPILOT: Protocol = Protocol {
    context: &[("additionalContext", TEXT)],
    denial: &[("permissionDecision", "deny"), ("permissionDecisionReason", TEXT)],
    message: &[],
    takes_context_at_prompt: false,
    ..CODEX_AND_CLAUDE
};

impl Host {
    pub(crate) fn protocol(self) -> &'static Protocol {
        match self {
            Self::Codex | Self::Claude => &CODEX_AND_CLAUDE,
            Self::Gemini => &GEMINI,
            Self::Cursor => &CURSOR,
            Self::Copilot => &COPILOT,
        }
    }

    /// The events that its hooks must be registered for, by its own names.
    pub fn hook_events(self) -> impl Iterator<Item = &'static str> {
        self.protocol().events.iter().map(|(name, _)| *name)
    }
}

impl Protocol {
    pub fn event_called(&self, name: &str) -> Option<Event> {
        self.events.iter().find(|(known, _)| known.eq_ignore_ascii_case(name)).map(|(_, event)| *event)
    }

    pub fn name_of(&self, event: Event) -> Option<&'static str> {
        self.events.iter().find(|(_, known)| *known == event).map(|(name, _)| *name)
    }

    /// Adds the members of `shape` to `reply`.
    pub fn fill(&self, reply: &mut Value, shape: Shape, event: Option<Event>, text: &str) {
        for (path, value) in shape {
            *path.split('/').fold(&mut *reply, |object, key| &mut object[key]) = match *value {
                TEXT => text.into(),
                EVENT => event.and_then(|event| self.name_of(event)).into(),
                fixed => fixed.into(),
            };
        }
    }
}
