use std::fs;

use serde_json::json;

use super::install::{install, run};
use crate::support::{Project, Run};

const SESSION: [&str; 3] = ["SessionStart", "UserPromptSubmit", "Stop"];

pub fn payload(project: &Project, event: &str, session: &str) -> String {
    let payload = json!({
        "hook_event_name": event, "session_id": session, "cwd": project.folder, "source": "startup",
        "turn_id": "1", "prompt_id": "1", "prompt": "Hello", "stop_hook_active": false, "agent_id": "a",
        "tool_name": "Bash", "tool_input": { "command": "ls" }, "tool_use_id": "1",
    });
    payload.to_string()
}

fn deliver(project: &Project, host: &str, events: &[&str]) {
    for event in events {
        Run::of(&mut project.command(&["hook", host]), &payload(project, event, host)).exits(0);
    }
}

/// The codes of the problems, after a check that the exit status agrees.
#[track_caller]
fn problems(project: &Project) -> Vec<String> {
    let ran = run(project, &["doctor", "--json"]);
    let report = ran.json();
    let found = report["findings"].as_array().unwrap().iter().filter(|finding| finding["level"] == "problem");
    let codes: Vec<String> = found.map(|finding| finding["code"].as_str().unwrap().into()).collect();
    ran.exits(if codes.is_empty() { 0 } else { 3 });
    codes
}

fn working_claude() -> Project {
    let project = Project::new();
    install(&project, "claude");
    deliver(&project, "claude", &SESSION);
    assert_eq!(problems(&project), [""; 0]);
    project
}

fn stop_hook(command: &str) -> String {
    json!({ "hooks": { "Stop": [{ "hooks": [{ "type": "command", "command": command }] }] } }).to_string()
}

#[test]
fn a_folder_with_no_memory_is_a_problem_and_an_unused_host_is_not() {
    assert_eq!(problems(&Project::bare()), ["no_memory"]);
    let project = Project::new();
    assert_eq!(problems(&project), [""; 0]);
    assert!(run(&project, &["doctor"]).stdout.contains("memcourt install codex"));
}

#[test]
fn hooks_that_never_arrived_are_named() {
    let project = Project::new();
    install(&project, "claude");
    deliver(&project, "codex", &SESSION);
    deliver(&project, "claude", &SESSION[..2]);
    assert_eq!(problems(&project), ["never_delivered"]);
    assert!(run(&project, &["doctor"]).stdout.contains("Never delivered in this project: Stop."));
}

#[test]
fn codex_hooks_are_untrusted_until_reviewed_and_again_after_a_change() {
    let project = Project::new();
    let plugin = install(&project, "codex");
    deliver(&project, "codex", &SESSION);
    assert_eq!(problems(&project), ["untrusted"]);

    let config = project.scratch().join(".codex/config.toml");
    let mut reviewed = fs::read_to_string(&config).unwrap();
    for event in ["session_start", "user_prompt_submit", "pre_tool_use", "stop", "subagent_start"] {
        let key = format!("memcourt@memcourt-local:hooks/hooks.json:{event}:0:0");
        reviewed += &format!("[hooks.state.\"{key}\"]\ntrusted_hash = \"sha256:0\"\n");
    }
    fs::write(config, reviewed).unwrap();
    install(&project, "codex");
    assert_eq!(problems(&project), [""; 0]);

    fs::write(plugin.join("skills/memcourt/SKILL.md"), "An earlier release's").unwrap();
    assert!(run(&project, &["doctor"]).stdout.contains("To update it"));
    install(&project, "codex");
    assert_eq!(problems(&project), ["untrusted"]);
}

#[test]
fn each_way_of_breaking_a_working_install_is_found() {
    let ours = stop_hook(&format!("'{}' hook claude", env!("CARGO_BIN_EXE_memcourt")));
    let cases: [(&str, &str, &[&str]); 7] = [
        (".claude/settings.json", &ours, &["duplicate"]),
        ("../.claude/settings.json", &stop_hook("memcourt hook claude"), &["duplicate", "missing_program"]),
        ("../.claude/settings.json", &stop_hook("another hook"), &[]),
        (".claude/settings.local.json", r#"{"disableAllHooks": true}"#, &["disabled"]),
        ("../.claude/settings.json", r#"{"enabledPlugins": {"memcourt@skills-dir": false}}"#, &["disabled"]),
        ("../.claude/skills/memcourt/hooks/hooks.json", &ours, &["incomplete"]),
        ("../.claude/settings.json", "{", &["unreadable"]),
    ];
    for (path, content, expected) in cases {
        let project = working_claude();
        project.write(path, content);
        assert_eq!(problems(&project), expected, "{path}: {content}");
    }
}

#[test]
fn a_duplicate_in_codexs_own_config_is_found() {
    let project = Project::new();
    install(&project, "codex");
    project.write(
        ".codex/config.toml",
        "[[hooks.Stop]]\n[[hooks.Stop.hooks]]\ncommand = \"./memcourt hook codex\"\n",
    );
    assert!(problems(&project).contains(&"duplicate".into()));
}
