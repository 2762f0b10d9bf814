//! Answers a host's hook. Whatever goes wrong, the answer says so, and the session goes on.

mod edit;
mod events;
mod payload;
mod rules;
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
    /// Whose hook it answers, where that is known.
    host: Option<Host>,
    /// Why the tool may not run.
    denial: Option<String>,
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

    /// Adds a message for the person. Where the host shows them none, the agent is asked to pass it on.
    fn tell(&mut self, event: Event, host: Host, message: Option<String>) {
        let Some(message) = message else { return };
        if host.protocol().message.is_empty() {
            let said = Vec::from_iter(self.context().into_iter().chain(["Tell the user:", &message]));
            self.context = Some((event, said.join("\n")));
        }
        self.warning = Some(Vec::from_iter(self.warning.take().into_iter().chain([message])).join("\n"));
    }

    /// The text that the agent is given.
    pub fn context(&self) -> Option<&str> {
        self.context.as_ref().map(|(_, text)| text.as_str())
    }

    /// For standard output.
    pub fn output(&self) -> Option<Value> {
        let (protocol, mut output) = (self.host.unwrap_or(Host::Codex).protocol(), json!({}));
        let parts = [
            (protocol.context, self.context.as_ref().map(|(event, _)| *event), self.context()),
            (protocol.denial, Some(Event::PreToolUse), self.denial.as_deref()),
            (protocol.block, None, self.block.as_deref()),
            (protocol.message, None, self.warning.as_deref()),
        ];
        for (shape, event, text) in parts {
            text.into_iter().for_each(|text| protocol.fill(&mut output, shape, event, text));
        }
        // Given nothing, Gemini CLI shows standard error instead, and Cursor logs a failure.
        (output != json!({}) || matches!(self.host, Some(Host::Gemini | Host::Cursor))).then_some(output)
    }

    /// For standard error.
    pub fn log(&self) -> Option<&str> {
        self.warning.as_deref().or(self.remark.as_deref())
    }
}

/// Acts on one delivery. `folder` stands in if the payload names none. Without `host`, it is told from the payload.
pub fn deliver(home: &Home, folder: &Path, host: Option<Host>, input: &[u8]) -> HookReply {
    let (mut payload, fault) = Payload::read(input)
        .map_or_else(|fault| (Payload::default(), Some(fault)), |payload| (payload, None));
    let host = if payload.is_from_cursor() { Host::Cursor } else { host.unwrap_or_else(|| payload.host()) };
    payload.complete_for(host);
    let unnamed = || "the hook's payload is ambiguous: it names no event".to_owned();
    let fault = fault.or_else(|| payload.hook_event_name.given().is_none().then(unnamed));
    HookReply { host: Some(host), ..answer(home, folder, host, &payload, fault) }
}

fn answer(home: &Home, folder: &Path, host: Host, payload: &Payload, fault: Option<String>) -> HookReply {
    let event = host.protocol().event_called(&payload.hook_event_name.0);
    if event.is_none() && fault.is_none() {
        return HookReply::default();
    }
    let cwd = folder.join(&payload.cwd.0);
    // The agent may have removed the folder that it is in.
    let existing = cwd.ancestors().find(|folder| folder.is_dir()).unwrap_or(folder);
    let workspace = Workspace::require_or_global(home, existing);
    let has_none =
        workspace.as_ref().map_or_else(|error| error.kind() == ErrorKind::NoMemory, Workspace::is_global);
    let mut reply = match (workspace, event) {
        (Err(_), _) if has_none => HookReply::default(),
        (Ok(workspace), Some(event)) => Delivery::new(&workspace, host, event, payload, &cwd).answer(),
        (Ok(workspace), None) => {
            record(&workspace, |transaction| transaction.count(host, "unknown", DeliveryKind::Faulty)).ok();
            HookReply::failure(&format!(
                "{}, so no memory was restored and no work recorded",
                fault.unwrap_or_default()
            ))
        }
        (Err(error), Some(event)) => HookReply::unavailable(event, &with_commands(&error)),
        (Err(error), None) => HookReply::failure(&with_commands(&error)),
    };
    if has_none && event == Some(Event::SessionStart) {
        reply.tell(Event::SessionStart, host, offer_to_import(home, existing));
    }
    reply
}

/// It names no file, since a repository that nobody has taken up is to put no words of its own before anyone.
fn offer_to_import(home: &Home, folder: &Path) -> Option<String> {
    let found = Workspace::importable_once(home, folder).ok().filter(|found| !found.is_empty());
    found.map(|_| "Memcourt: this repository has decision records or rules, and no memory yet. `memcourt init` offers to import them.".into())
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
