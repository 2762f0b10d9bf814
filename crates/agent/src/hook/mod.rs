//! Answers a host's hook. Whatever goes wrong, the answer says so, and the session goes on.

mod events;
mod payload;
mod tool;

use std::path::Path;
use std::time::Duration;

use memcourt_service::commands::with_commands;
use memcourt_service::{ErrorKind, Home, Result, Workspace};
use serde_json::{Value, json};

use crate::host::Event;
use crate::sessions::{DeliveryKind, Sessions, SessionsTransaction};
use crate::{Capsule, Host};
use events::Delivery;
use payload::Payload;

/// How long a hook waits for each of the two databases. Together they stay well within a second.
const STORE_PATIENCE: Duration = Duration::from_millis(150);
const SESSIONS_PATIENCE: Duration = Duration::from_millis(500);

const _: () = assert!(STORE_PATIENCE.as_millis() + SESSIONS_PATIENCE.as_millis() < 1_000);

/// What a hook has to say.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct HookReply {
    /// For the agent, with the event that it answers.
    context: Option<(Event, String)>,
    /// Why the agent may not stop yet.
    block: Option<String>,
    /// For the person.
    warning: Option<String>,
    /// For the host's log only.
    remark: Option<String>,
}

impl HookReply {
    /// Tells the person that the hook did not do its work.
    pub fn failure(cause: &str) -> Self {
        Self {
            warning: Some(format!("Memcourt: {cause}. `memcourt doctor` may say more.")),
            ..Self::default()
        }
    }

    fn saying(event: Event, text: String) -> Self {
        Self { context: (!text.is_empty()).then_some((event, text)), ..Self::default() }
    }

    /// Tells the agent too. A host takes context at `Stop` as a failure or as a block, so there it gets none.
    fn unavailable(event: Event, cause: &str) -> Self {
        let context = (event != Event::Stop).then(|| (event, Capsule::unavailable(cause).text));
        Self { context, ..Self::failure(cause) }
    }

    /// The text that the agent is given.
    pub fn context(&self) -> Option<&str> {
        self.context.as_ref().map(|(_, text)| text.as_str())
    }

    /// For standard output. Codex drops a whole reply for one key that it does not know.
    pub fn output(&self) -> Option<Value> {
        let mut output = serde_json::Map::new();
        if let Some((event, text)) = &self.context {
            output.insert(
                "hookSpecificOutput".into(),
                json!({ "hookEventName": event, "additionalContext": text }),
            );
        }
        if let Some(reason) = &self.block {
            output.extend([("decision".into(), json!("block")), ("reason".into(), json!(reason))]);
        }
        output.extend(self.warning.iter().map(|warning| ("systemMessage".into(), json!(warning))));
        (!output.is_empty()).then_some(Value::Object(output))
    }

    /// For standard error.
    pub fn log(&self) -> Option<&str> {
        self.warning.as_deref().or(self.remark.as_deref())
    }
}

/// Acts on one delivery. `folder` stands in if the payload names none. Without `host`, it is told from the payload.
pub fn deliver(home: &Home, folder: &Path, host: Option<Host>, input: &[u8]) -> HookReply {
    let (payload, fault) = match Payload::read(input) {
        Ok(payload) if payload.hook_event_name.given().is_none() => {
            (payload, Some("the hook's payload is ambiguous: it names no event".to_owned()))
        }
        Ok(payload) => (payload, None),
        Err(fault) => (Payload::default(), Some(fault)),
    };
    let event = payload.hook_event_name.0.parse().ok();
    if event.is_none() && fault.is_none() {
        return HookReply::default();
    }
    let (host, cwd) = (host.unwrap_or_else(|| payload.host()), folder.join(&payload.cwd.0));
    // The agent may have removed the folder that it is in.
    let existing = cwd.ancestors().find(|folder| folder.is_dir()).unwrap_or(folder);
    match (Workspace::find(home, existing), event) {
        (Ok(None), _) => HookReply::default(),
        (Ok(Some(workspace)), Some(event)) => Delivery::new(&workspace, host, event, &payload, &cwd).answer(),
        (Ok(Some(workspace)), None) => {
            record(&workspace, |transaction| transaction.count(host, "unknown", DeliveryKind::Faulty)).ok();
            HookReply::failure(&format!(
                "{}, so no memory was restored and no work recorded",
                fault.unwrap_or_default()
            ))
        }
        (Err(error), Some(event)) => HookReply::unavailable(event, &with_commands(&error)),
        (Err(error), None) => HookReply::failure(&with_commands(&error)),
    }
}

/// Opens the record of sessions and writes to it, starting it afresh if it is damaged.
fn record<T>(
    workspace: &Workspace,
    work: impl Fn(&SessionsTransaction) -> rusqlite::Result<T>,
) -> Result<(Sessions, T)> {
    let attempt = |sessions: Sessions| sessions.write(&work).map(|value| (sessions, value));
    match Sessions::open(workspace, SESSIONS_PATIENCE).and_then(attempt) {
        Err(error) if error.kind() == ErrorKind::Damaged => {
            Sessions::start_afresh(workspace, SESSIONS_PATIENCE).and_then(attempt)
        }
        outcome => outcome,
    }
}
