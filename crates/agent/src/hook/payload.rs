//! What a host sends to a hook. Fields that are not known are ignored.

use std::fmt;

use crate::host::Event;
use memcourt_core::limits::HOOK_PAYLOAD_BYTES;
use serde::de::Visitor;
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use crate::Host;

#[derive(Debug, Default, Deserialize)]
#[serde(default)]
pub(super) struct Payload<'a> {
    pub hook_event_name: Text,
    #[serde(alias = "sessionId")]
    pub session_id: Text,
    conversation_id: Text,
    cursor_version: Text,
    workspace_roots: Option<Vec<Text>>,
    generation_id: Text,
    #[serde(borrow)]
    timestamp: Option<&'a RawValue>,
    pub cwd: Text,
    transcript_path: Text,
    turn_id: Text,
    prompt_id: Text,
    #[serde(alias = "agentId")]
    pub agent_id: Text,
    #[serde(rename = "agentName")]
    agent_name: Text,
    #[serde(rename = "stopReason")]
    stop_reason: Text,
    loop_count: Option<u64>,
    pub source: Text,
    pub prompt: Text,
    #[serde(alias = "toolName")]
    pub tool_name: Text,
    pub tool_use_id: Text,
    #[serde(borrow, alias = "toolArgs")]
    pub tool_input: Option<&'a RawValue>,
    pub stop_hook_active: Option<bool>,
    pub last_assistant_message: Text,
}

impl<'a> Payload<'a> {
    /// The error never quotes the input.
    pub fn read(input: &'a [u8]) -> Result<Self, String> {
        let input = memcourt_formats::without_mark(input);
        match input.trim_ascii_start().first() {
            None => Err("the hook's payload is missing".to_owned()),
            _ if input.len() > HOOK_PAYLOAD_BYTES => {
                Err(format!("the hook's payload is larger than {} MiB", HOOK_PAYLOAD_BYTES >> 20))
            }
            Some(b'{') => serde_json::from_slice(input).map_err(|error| {
                // Its first value alone may be readable, where a field comes twice or a second payload follows.
                let first =
                    serde_json::Deserializer::from_slice(input).into_iter::<serde_json::Value>().next();
                let is_readable = first
                    .and_then(Result::ok)
                    .is_some_and(|first| serde_json::from_str::<Payload>(&first.to_string()).is_ok());
                let fault = if is_readable { "ambiguous" } else { "corrupt" };
                format!("the hook's payload is {fault} at line {}, column {}", error.line(), error.column())
            }),
            Some(_) => Err("the hook's payload is corrupt: it is not a JSON object".to_owned()),
        }
    }

    /// Fills in what `host` leaves out, or gives under other names.
    pub fn complete_for(&mut self, host: Host) {
        let fill = |field: &mut Text, other: Option<&str>| {
            *field = Text(field.given().or(other).unwrap_or_default().to_owned());
        };
        fill(&mut self.session_id, self.conversation_id.given());
        fill(&mut self.cwd, self.workspace_roots.iter().flatten().find_map(Text::given));
        self.stop_hook_active = self.stop_hook_active.or(self.loop_count.map(|count| count > 0));
        if matches!(host, Host::Gemini | Host::Copilot) {
            // They have no IDs for calls, and copies of one delivery bear the same time.
            fill(&mut self.tool_use_id, self.timestamp.map(RawValue::get));
        }
        if host == Host::Copilot {
            // One of its two forms of payload names no event.
            let signs = [
                (&self.tool_name, Event::PreToolUse),
                (&self.stop_reason, Event::Stop),
                (&self.agent_name, Event::SubagentStart),
                (&self.prompt, Event::UserPromptSubmit),
                (&self.source, Event::SessionStart),
            ];
            let event =
                signs.iter().find(|(field, _)| field.given().is_some()).map(|(_, event)| event.as_str());
            fill(&mut self.hook_event_name, event);
        }
    }

    /// The ID that the host also gives to an MCP server.
    pub fn call_id(&self) -> Option<&str> {
        self.tool_use_id.given().filter(|id| Some(*id) != self.timestamp.map(RawValue::get))
    }

    /// Cursor also runs the hooks that were installed for Claude Code.
    pub fn is_from_cursor(&self) -> bool {
        self.cursor_version.given().is_some()
    }

    pub fn turn(&self) -> Option<&str> {
        self.turn_id.given().or(self.prompt_id.given()).or(self.generation_id.given())
    }

    /// For a plugin whose one command serves both hosts. The payload counts before the
    /// environment, which one host inherits when the other starts it.
    pub fn host(&self) -> Host {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| !value.is_empty());
        let transcript = self.transcript_path.given().and_then(|path| path.rsplit(['/', '\\']).next());
        match (self.turn_id.given(), self.prompt_id.given(), transcript) {
            (Some(_), _, _) => Host::Codex,
            (_, Some(_), _) => Host::Claude,
            (_, _, Some(name)) if name.starts_with("rollout-") => Host::Codex,
            (_, _, Some(_)) => Host::Claude,
            _ if is_set("CLAUDE_PROJECT_DIR") && !is_set("PLUGIN_ROOT") => Host::Claude,
            _ => Host::Codex,
        }
    }
}

/// A string that may be null, or hold half of a surrogate pair, as one that JavaScript has cut may.
#[derive(Debug, Default)]
pub(super) struct Text(pub String);

impl Text {
    pub fn given(&self) -> Option<&str> {
        Some(self.0.as_str()).filter(|text| !text.trim().is_empty())
    }
}

impl<'de> Deserialize<'de> for Text {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_option(Self::default())
    }
}

impl<'de> Visitor<'de> for Text {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("a string")
    }

    fn visit_none<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_some<D: Deserializer<'de>>(self, deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_bytes(self)
    }

    fn visit_bytes<E>(self, bytes: &[u8]) -> Result<Self, E> {
        Ok(Self(String::from_utf8_lossy(bytes).into_owned()))
    }
}
