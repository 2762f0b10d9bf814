//! Plays a host: sends one session's events to the real hook.

use std::cell::Cell;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};

use crate::support::{Project, Run};

pub struct Session<'a> {
    project: &'a Project,
    id: &'a str,
    turn: Cell<u32>,
    calls: Cell<u32>,
}

/// Runs the hook, and checks what must hold of every reply.
#[track_caller]
pub fn deliver(project: &Project, arguments: &[&str], payload: &str) -> Run {
    let run = Run::of(&mut project.command(&[&["hook"], arguments].concat()), payload).exits(0);
    if !run.stdout.is_empty() {
        let reply = run.json();
        let known = ["hookSpecificOutput", "systemMessage", "decision", "reason"];
        assert!(reply.as_object().unwrap().keys().all(|key| known.contains(&key.as_str())), "{reply}");
        if let Some(specific) = reply.get("hookSpecificOutput") {
            let event = &specific["hookEventName"];
            assert!(specific.as_object().unwrap().len() == 2 && event != "Stop", "{reply}");
            assert!(payload.contains(&format!("\"hook_event_name\":{event}")), "{reply}");
        }
    }
    run
}

/// What the agent is told.
pub fn context(run: &Run) -> String {
    let reply: Value = serde_json::from_str(&run.stdout).unwrap_or_default();
    reply["hookSpecificOutput"]["additionalContext"].as_str().unwrap_or_default().to_owned()
}

#[track_caller]
pub fn assert_has(text: &str, parts: &[&str]) {
    parts.iter().for_each(|part| assert!(text.contains(part), "no `{part}` in: {text}"));
}

pub fn debt(project: &Project) -> u64 {
    project.json(&["status"])["debt"].as_u64().unwrap()
}

pub fn sessions_database(project: &Project) -> PathBuf {
    project.database().with_file_name("sessions.db")
}

/// The files under `folder` whose bytes hold `words`.
pub fn files_holding(folder: &Path, words: &str) -> Vec<PathBuf> {
    let holding = |path: PathBuf| match path.is_dir() {
        true => files_holding(&path, words),
        false => Vec::from_iter(
            String::from_utf8_lossy(&std::fs::read(&path).unwrap()).contains(words).then_some(path),
        ),
    };
    std::fs::read_dir(folder).unwrap().flat_map(|entry| holding(entry.unwrap().path())).collect()
}

/// Imports one card for each row, as a person.
pub fn import(project: &Project, rows: impl IntoIterator<Item = Value>) {
    let path = project.scratch().join("rows.jsonl");
    std::fs::write(&path, rows.into_iter().map(|row| format!("{row}\n")).collect::<String>()).unwrap();
    project.json(&["import", path.to_str().unwrap()]);
}

impl<'a> Session<'a> {
    pub fn new(project: &'a Project, id: &'a str) -> Self {
        Self { project, id, turn: Cell::new(0), calls: Cell::new(0) }
    }

    pub fn started(project: &'a Project, id: &'a str) -> Self {
        let session = Self::new(project, id);
        session.start("startup");
        session
    }

    #[track_caller]
    pub fn send(&self, event: &str, fields: Value) -> Run {
        let mut payload = json!({
            "session_id": self.id, "cwd": self.project.folder, "hook_event_name": event,
            "prompt_id": format!("turn-{}", self.turn.get()),
        });
        payload.as_object_mut().unwrap().extend(fields.as_object().unwrap().clone());
        deliver(self.project, &["claude"], &payload.to_string())
    }

    pub fn start(&self, source: &str) -> String {
        context(&self.send("SessionStart", json!({ "source": source })))
    }

    /// Begins a turn.
    pub fn prompt(&self, prompt: &str) -> String {
        self.turn.update(|turn| turn + 1);
        context(&self.send("UserPromptSubmit", json!({ "prompt": prompt })))
    }

    pub fn call(&self, id: &str, tool: &str, input: Value) -> String {
        context(
            &self.send("PreToolUse", json!({ "tool_name": tool, "tool_use_id": id, "tool_input": input })),
        )
    }

    pub fn tool(&self, tool: &str, input: Value) -> String {
        self.calls.update(|calls| calls + 1);
        self.call(&format!("call-{}", self.calls.get()), tool, input)
    }

    pub fn shell(&self, command: &str) -> String {
        self.tool("Bash", json!({ "command": command }))
    }

    pub fn touch(&self, tool: &str, file: &str) -> String {
        self.tool(tool, json!({ "file_path": self.project.folder.join(file) }))
    }

    /// Whether the stop was blocked.
    pub fn stop(&self, answer: &str, again: bool) -> bool {
        let run = self.send("Stop", json!({ "stop_hook_active": again, "last_assistant_message": answer }));
        !run.stdout.is_empty() && run.json()["decision"] == "block"
    }

    /// Hands off from the session's own shell.
    pub fn hand_off(&self, arguments: &[&str]) -> Run {
        let mut command = self.project.command(&[&["handoff", "--json"], arguments].concat());
        Run::of(command.env("CLAUDE_CODE_SESSION_ID", self.id), "")
    }
}
