//! What the program adds to the models: the question at a terminal, the hooks, and embedding in the background.

use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use serde_json::json;

use crate::support::{Project, Run};

fn with_models(mut command: Command) -> Command {
    static FOLDER: std::sync::LazyLock<PathBuf> = std::sync::LazyLock::new(|| {
        let folder = PathBuf::from(env!("CARGO_TARGET_TMPDIR")).join("models");
        memcourt_embed::download(&folder, |_| {}).unwrap();
        folder
    });
    command.env("MEMCOURT_MODELS", &*FOLDER);
    command
}

/// Runs the program on a pseudo-terminal, at which `keys` are pressed.
pub fn at_a_terminal(project: &Project, arguments: &[&str], keys: &str) -> String {
    let mut command = project.program("python3");
    command
        .args(["-c", "import pty, sys; pty.spawn(sys.argv[1:])", env!("CARGO_BIN_EXE_memcourt")])
        .args(arguments);
    Run::of(command.env("NO_COLOR", "1"), keys).exits(0).stdout
}

#[test]
fn one_key_settles_a_likely_pair() {
    for (key, status, current) in [("r", "answered", 1), ("b", "answered", 2), ("l", "conflict", 2)] {
        let project = Project::new();
        project.remember(&["The timeout is 30 s"]);
        let shown = at_a_terminal(&project, &["remember", "The timeout is 60 s"], key);
        assert!(shown.contains("Does it replace this?") && shown.contains("The timeout is 30 s"), "{shown}");
        assert_eq!(project.ask("What is the timeout?")["status"], status, "{key}");
        assert_eq!(project.json(&["list"])["cards"].as_array().unwrap().len(), current, "{key}");
    }
}

#[test]
fn init_offers_the_models_and_fetches_nothing_unasked() {
    let (asked, unattended) = (Project::bare(), Project::bare());
    let shown = at_a_terminal(&asked, &["init"], "n\n");
    assert!(shown.contains("710") && shown.contains("[Y/n]"), "{shown}");
    assert!(unattended.run(&["init"]).exits(0).stdout.contains("memcourt model get"));
    assert!(!asked.data().join("models").exists() && !unattended.data().join("models").exists());
}

#[test]
fn a_memory_embeds_and_compares_by_itself_and_the_prompt_hook_then_gives_both_sides() {
    let project = Project::new();
    let shelves = (0..40).map(|number| json!({ "text": format!("Shelf {number}"), "kind": "note" }));
    let rows = ["We host the shop on Fly.io", "The shop has moved to Hetzner's servers"]
        .map(|text| json!({ "text": text }));
    project.write("rows.jsonl", shelves.chain(rows).map(|row| format!("{row}\n")).collect::<String>());
    project.json(&["import", "rows.jsonl"]);
    let packet = Run::of(&mut with_models(project.command(&["ask", "Which shelf?", "--json"])), "").json();
    assert_eq!(packet["coverage"]["not_embedded"], 42);

    let pause = |_: &u32| std::thread::sleep(Duration::from_millis(200));
    assert!((0..600).inspect(pause).any(|_| project.json(&["review"])["conflicts"] != json!([])));
    let prompt = json!({ "session_id": "s", "cwd": project.folder, "hook_event_name": "UserPromptSubmit", "prompt": "Do we host the shop on Fly.io?" });
    let given = Run::of(&mut project.command(&["hook", "claude"]), &prompt.to_string()).stdout;
    assert!(["UNSETTLED", "Fly.io", "Hetzner"].iter().all(|part| given.contains(part)), "{given}");
}
