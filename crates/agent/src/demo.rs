//! Three sessions in a throwaway project, through the real hooks, with no host installed.

use std::fs;
use std::path::Path;

use memcourt_core::{Actor, Door};
use memcourt_service::{Error, Home, Result, Service, Workspace};
use serde::Serialize;
use serde_json::{Value, json};

use crate::{HandOff, HandoffReceipt, Host, hook};

pub const NAME: &str = "continuity";
pub const TITLE: &str = "Picking up where the last session stopped";
pub const SETTING: &str =
    "An empty project, and three sessions of coding agents. The agents are scripted; the hooks are real.";

const FILE: &str = "greeting.txt";

/// One step of the story, with what Memcourt really gave.
#[derive(Debug, Clone, Serialize)]
pub struct Scene {
    pub narration: &'static str,
    pub command: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// What the agent was told.
    Context(String),
    Handoff(Box<HandoffReceipt>),
}

/// Plays the story in `scratch`, an empty folder.
pub fn play(scratch: &Path) -> Result<Vec<Scene>> {
    let (home, project) = (Home::at(&scratch.join("data")), scratch.join("project"));
    // A repository of its own keeps the project apart from any that the scratch folder lies in.
    let write = |name: &str, content: &str| {
        fs::write(project.join(name), content).map_err(Error::io("write", &project))
    };
    for folder in [".git/objects", ".git/refs"] {
        fs::create_dir_all(project.join(folder)).map_err(Error::io("create", &project))?;
    }
    write(".git/HEAD", "ref: refs/heads/main\n")?;
    let (workspace, _) = Workspace::init(&home, &project, &Actor::person(Door::Library), false)?;

    let hook = |narration, host, session: &str, event: &str, mut payload: Value| {
        (payload["session_id"], payload["hook_event_name"]) = (json!(session), json!(event));
        let reply = hook::deliver(&home, &project, Some(host), payload.to_string().as_bytes());
        let outcome = Outcome::Context(reply.context().unwrap_or_default().to_owned());
        Scene { narration, command: format!("memcourt hook {host}  # {event}"), outcome }
    };
    let start = |narration, host, session| {
        hook(narration, host, session, "SessionStart", json!({ "source": "startup" }))
    };

    let prompt = json!({ "prompt": "Start on task DEMO-1: write the greeting." });
    let edit = json!({ "tool_name": "Bash", "tool_use_id": "1", "tool_input": { "command": format!("echo Hello > {FILE}") } });
    let mut scenes = vec![
        start(
            "Session 1 starts in Codex. There is nothing to carry over, and the agent is told so.",
            Host::Codex,
            "one",
        ),
        hook("The prompt names task DEMO-1.", Host::Codex, "one", "UserPromptSubmit", prompt),
        hook("The agent writes greeting.txt, which opens debt.", Host::Codex, "one", "PreToolUse", edit),
    ];
    write(FILE, "Hello\n")?;

    let (text, next) = ("DEMO-1: wrote the greeting", "Translate it");
    let notes = HandOff {
        text: text.into(),
        next: vec![next.into()],
        evidence: vec![FILE.into()],
        session: Some("one".into()),
        ..HandOff::default()
    };
    scenes.push(Scene {
        narration: "It hands off, citing the file by its hash. The receipt closes the debt.",
        command: format!("memcourt handoff \"{text}\" --next \"{next}\" --evidence {FILE}"),
        outcome: Outcome::Handoff(Service::open(&workspace)?.call(&Actor::agent(Door::Mcp), notes)?.into()),
    });
    scenes.push(start(
        "Session 2 starts in Claude Code. It gets that event, and the file is unchanged.",
        Host::Claude,
        "two",
    ));
    write(FILE, "Goodbye\n")?;
    scenes.push(start(
        "Someone edits the file. Session 3 still gets the event, and is told of the change.",
        Host::Codex,
        "three",
    ));
    Ok(scenes)
}
