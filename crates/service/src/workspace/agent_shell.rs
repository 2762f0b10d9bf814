//! Who is behind a process: a person, or an agent whose host started the shell.

use std::env;

use memcourt_core::{Actor, Door};

/// Variables that agents' hosts set in the shells that they run. They are hints, not authentication.
const AGENT_MARKERS: [&str; 12] = [
    "AI_AGENT",
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_CI",
    "CODEX_SANDBOX",
    "CODEX_SANDBOX_NETWORK_DISABLED",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_TOOL_CALL_ID",
    "COPILOT_AGENT_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
];

/// The variable that shows this to be an agent's shell.
pub fn agent_marker() -> Option<&'static str> {
    AGENT_MARKERS.into_iter().find(|name| env::var_os(name).is_some_and(|value| !value.is_empty()))
}

/// Whoever runs this process, coming in by `door`.
pub fn actor(door: Door) -> Actor {
    if agent_marker().is_some() { Actor::agent(door) } else { Actor::person(door) }
}
