//! The programs that run agents, and the events that they tell Memcourt of.

use memcourt_core::words;

words! {
    /// A program that runs an agent.
    Host, "host" {
        Codex = "codex",
        Claude = "claude",
    }
}

words! {
    Event, "hook event" {
        SessionStart = "SessionStart",
        UserPromptSubmit = "UserPromptSubmit",
        PreToolUse = "PreToolUse",
        SubagentStart = "SubagentStart",
        Stop = "Stop",
    }
}

/// The events that a plugin must register, for every tool.
pub const HOOK_EVENTS: &[&str] = Event::WORDS;
