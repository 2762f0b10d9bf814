use serde_json::{Value, json};

use super::{commit, repository, texts};
use crate::hooks::host::assert_has;
use crate::support::{Project, Run};

fn denial(project: &Project, tool: &str, input: Value) -> Option<String> {
    let payload = json!({ "session_id": "s", "cwd": project.folder, "hook_event_name": "PreToolUse", "tool_name": tool, "tool_use_id": "1", "tool_input": input });
    let reply: Value = serde_json::from_str(
        &Run::of(&mut project.command(&["hook", "claude"]), &payload.to_string()).exits(0).stdout,
    )
    .unwrap_or_default();
    let reply = &reply["hookSpecificOutput"];
    (reply["permissionDecision"] == "deny")
        .then(|| reply["permissionDecisionReason"].as_str().unwrap().to_owned())
}

fn with_rule() -> Project {
    let project = repository();
    project.write("src/old.js", "import moment from 'moment';\nlet a = 1;\n");
    commit(&project);
    project.remember(&[
        "Dates use Temporal, not moment",
        "--why",
        "Bundle size",
        "--forbid",
        r"\bmoment\b",
        "--scope",
        "src/**",
    ]);
    project
}

#[test]
fn a_command_is_denied_every_time_with_the_reason() {
    let project = repository();
    project.remember(&["Use uv", "--why", "One lock file", "--forbid-command", "^pip "]);
    for command in ["pip install x", "pip install x", "cd api && pip install x", "(pip \\\n list)"] {
        assert_has(
            &denial(&project, "Bash", json!({ "command": command })).unwrap(),
            &["Use uv", "One lock file"],
        );
    }
    assert_eq!(project.json(&["status"])["debt"], 0);
    assert_eq!(denial(&project, "Bash", json!({ "command": "uv pip list" })), None);
}

#[test]
fn only_lines_that_are_added_within_the_scope_are_denied() {
    let project = with_rule();
    let patch = |file: &str, line: &str| json!({ "command": format!("*** Begin Patch\n*** Update File: {file}\n@@\n{line}\n*** End Patch") });
    let edit =
        |old: &str, new: &str| json!({ "file_path": "src/old.js", "old_string": old, "new_string": new });
    for (tool, input, is_denied) in [
        ("Write", json!({ "file_path": "src/new.js", "content": "moment()" }), true),
        ("Write", json!({ "file_path": "docs/new.md", "content": "moment()" }), false),
        (
            "Write",
            json!({ "file_path": "src/old.js", "content": "import moment from 'moment';\nlet a = 2;\n" }),
            false,
        ),
        ("Edit", edit("= 1", "= moment()"), true),
        ("Edit", edit("'moment';\nlet a = 1", "'moment';\nlet a = 2"), false),
        (
            "MultiEdit",
            json!({ "file_path": "src/old.js", "edits": [edit("= 1", "= mo"), edit("= mo", "= moment")] }),
            true,
        ),
        ("apply_patch", patch("src/old.js", "+moment()"), true),
        ("apply_patch", patch("src/old.js", "-import moment from 'moment';"), false),
    ] {
        assert_eq!(denial(&project, tool, input.clone()).is_some(), is_denied, "{input}");
    }
}

#[test]
fn an_agent_can_propose_a_rule_and_can_neither_enforce_nor_lift_one() {
    let project = repository();
    let is_enforced = || denial(&project, "Bash", json!({ "command": "curl x" })).is_some();
    let proposed =
        project.run_as_agent(&["remember", "No downloads", "--forbid-command", "curl", "--json"]).json();
    let id = proposed["card"]["id"].as_str().unwrap();
    assert!(proposed["card"]["state"] == "proposed" && !is_enforced());
    project.json(&["adopt", id, "--why", "Agreed"]);
    for lifting in [
        &["retire", id][..],
        &["amend", id, "--clear", "forbid_command"],
        &["amend", id, "--valid-until", "2020-01-01"],
        &["remember", "Download freely", "--supersedes", id],
        &["undo"],
    ] {
        project.run_as_agent(&[lifting, &["--why", "It is in the way"]].concat());
        assert!(is_enforced(), "{lifting:?}");
    }
    project.json(&["retire", id, "--why", "Done"]);
    assert!(!is_enforced());
    assert!(
        project
            .run(&["remember", "No calls", "--forbid", "call("])
            .exits(2)
            .stderr
            .contains("unclosed group")
    );
}

#[test]
fn check_finds_new_lines_on_disk_and_in_the_index() {
    let project = with_rule();
    let found = |more: &[&str]| {
        let report = project.run(&[&["check", "--json", "--diff"], more].concat()).json();
        Vec::from_iter(
            report["violations"]
                .as_array()
                .unwrap()
                .iter()
                .map(|found| format!("{}:{}", found["path"].as_str().unwrap(), found["line"])),
        )
    };
    project.run(&["check", "--diff"]).exits(0);
    project.write("src/staged.js", "moment()\n");
    project.git(&["add", "."]);
    project.write("src/staged.js", "now()\n");
    project.write("src/a b,ü.js", "\r\nmoment()\r\n");
    project.git(&["mv", "src/old.js", "src/moved.js"]);
    assert_eq!(found(&[]), ["src/a b,ü.js:2", "src/staged.js:1"]);
    assert_eq!(found(&["--staged"]), ["src/staged.js:1"]);
    commit(&project);
    assert_eq!((found(&[]), found(&["HEAD~1"])), (vec![], vec!["src/a b,ü.js:2".to_owned()]));
    assert!(project.run(&["check", "--diff", "nowhere"]).exits(2).stderr.contains("cannot find the commit"));
}

#[test]
fn check_lists_what_a_change_bears_on() {
    let project = with_rule();
    project.write("limits.toml", "upload = 25\n");
    commit(&project);
    project.remember(&["Uploads are capped", "--evidence", "limits.toml"]);
    project.remember(&["Cache sessions in Memcached", "--state", "rejected"]);
    project.remember(&["The logo is blue"]);
    project.write("limits.toml", "upload = 50\n");
    project.write("src/cache.js", "// Cache the sessions in Memcached.\n");
    assert_eq!(
        texts(&project.json(&["check", "--diff"])["relevant"]),
        ["Dates use Temporal, not moment", "Uploads are capped", "Cache sessions in Memcached"]
    );
}

#[test]
fn a_fresh_clone_is_checked_from_its_committed_records_with_annotations() {
    let project = with_rule();
    project.json(&["export", "--format", "markdown", "--output", "src/decisions"]);
    project.write(
        "adr/0001-logs.md",
        "---\nforbid: console\\.log\\(\n---\n# Use the logger\n\n## Decision\n\nNo console.log(x).\n",
    );
    project.write("src/a,b.js", "moment()\nconsole.log(1)\n");
    let mut check = project.command(&["check", "--diff", "--from", "src/decisions", "--from", "adr"]);
    let printed =
        Run::of(check.env("MEMCOURT_HOME", project.scratch().join("none")).env("GITHUB_ACTIONS", "true"), "")
            .exits(3)
            .stdout;
    let errors = Vec::from_iter(printed.lines().filter(|line| line.starts_with("::error")));
    assert_eq!(errors.len(), 2, "{printed}");
    assert_has(errors[0], &["file=src/a%2Cb.js,line=1,", "%0AWhy: Bundle size"]);
}

#[test]
fn a_rule_is_held_against_what_a_command_runs_and_not_against_what_it_quotes() {
    let project = repository();
    project.remember(&["Use uv", "--forbid-command", "^pip "]);
    for (command, is_denied) in [
        ("CI=1 pip list", true),
        ("sudo -u app /usr/bin/pip install x", true),
        ("for d in a b; do pip list; done", true),
        ("echo $(pip list)", true),
        ("bash -c 'cd a; pip list'", true),
        ("sh <<EOF\npip list\nEOF", true),
        ("case a in a) true; pip list;; esac", true),
        ("git commit -m \"drop tox; pip is gone too\"", false),
        ("grep -E 'tox|pip ' README.md", false),
        ("cat > a.txt <<'EOF'\npip is banned\nEOF", false),
    ] {
        assert_eq!(denial(&project, "Bash", json!({ "command": command })).is_some(), is_denied, "{command}");
    }
}

#[test]
fn a_replacement_says_that_it_ends_the_enforcement() {
    let project = repository();
    let old = project.remember(&["Use uv", "--forbid-command", "^pip "]);
    let ruling = project.json(&["remember", "Use Poetry", "--supersedes", &old]);
    assert_has(&ruling["notices"].to_string(), &[&old, "no longer enforced"]);
}

#[test]
fn a_scope_may_be_typed_as_a_whole_path_or_from_the_current_folder() {
    let project = with_rule();
    let whole = format!("{}/src/*.js", project.folder.display());
    for (at, (folder, typed, stored)) in [
        ("", whole.as_str(), "src/*.js"),
        ("src", "old.js", "src/old.js"),
        ("src", ".", "src"),
        ("src", "src/**", "src/**"),
        ("src", "*.sql", "*.sql"),
        ("src", "/docs", "/docs"),
    ]
    .into_iter()
    .enumerate()
    {
        let ruling =
            super::run_in(&project, folder, &["remember", &format!("Rule {at}"), "--scope", typed]).json();
        assert_eq!(ruling["card"]["scope"], json!([stored]), "{typed}");
    }
}

#[test]
fn a_check_from_notes_follows_a_renamed_folder() {
    let project = with_rule();
    project.json(&["export", "--format", "markdown", "--output", "notes"]);
    commit(&project);
    project.git(&["mv", "src", "app"]);
    commit(&project);
    project.write("app/new.js", "moment()\n");
    project.run(&["check", "--diff", "--from", "notes"]).exits(3);
}

#[test]
fn a_check_in_a_submodule_reads_the_submodules_changes() {
    let (project, library) = (with_rule(), repository());
    let origin = library.folder.to_str().unwrap();
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", origin, "src/lib"]);
    commit(&project);
    project.write("src/lib/a.js", "moment()\n");
    project.git(&["-C", "src/lib", "add", "a.js"]);
    let mut check = project.command(&["check", "--diff", "--staged", "--json"]);
    check
        .current_dir(project.folder.join("src/lib"))
        .env("GIT_INDEX_FILE", project.folder.join(".git/modules/src/lib/index"));
    assert_eq!(Run::of(&mut check, "").exits(3).json()["violations"][0]["path"], "src/lib/a.js");
}
