use serde_json::json;

use super::host::{Session, assert_has, context, debt, files_holding, sessions_database};
use crate::support::Project;

#[test]
fn only_calls_that_could_write_are_debt() {
    let project = Project::new();
    let session = Session::started(&project, "a");
    session.shell("git status && grep x | head");
    session.shell("memcourt remember 'A fact'");
    for free in
        ["Read", "Grep", "update_plan", "mcp__memcourt__remember", "mcp__plugin_memcourt_memcourt__handoff"]
    {
        assert_eq!(session.tool(free, json!({})), "");
    }
    assert_eq!(debt(&project), 0);
    session.shell("make");
    session.tool("Bash", json!({ "command": ["ls"] }));
    for writer in ["Edit", "apply_patch", "mcp__other__read", "mcp__memcourt_x__ask", "NewTool"] {
        session.tool(writer, json!("anything"));
    }
    assert_eq!(debt(&project), 7);
}

#[test]
fn the_reminder_comes_once_a_turn_and_stop_is_not_blocked() {
    let project = Project::new();
    let session = Session::started(&project, "a");
    for _ in 0..2 {
        session.prompt("Go on");
        assert_eq!(session.shell("ls"), "");
        let of_subagent = json!({ "agent_id": "sub", "tool_name": "Write", "tool_use_id": "x" });
        assert_eq!(context(&session.send("PreToolUse", of_subagent)), "");
        assert_has(&session.shell("make"), &["Before you finish", "`handoff`", "--session a"]);
        assert_eq!(session.shell("make test"), "");
        assert!(!session.stop("Done", false));
    }
}

#[test]
fn with_block_open_debt_blocks_stop_once_a_turn() {
    let project = Project::new();
    project.json(&["config", "set", "closure", "block"]);
    let session = Session::started(&project, "a");
    assert!(!session.stop("Nothing changed", false));
    session.shell("make");
    assert!(!Session::started(&project, "b").stop("Not my work", false));
    assert!(!session.stop("Another hook blocked", true));
    let blocked = session.send("Stop", json!({ "stop_hook_active": false })).json();
    assert_has(blocked["reason"].as_str().unwrap(), &["`handoff`", "final answer again"]);
    assert!(!session.stop("Still no handoff", false));
    session.prompt("Go on");
    assert!(session.stop("Done", false));
    session.prompt("Go on");
    session.hand_off(&["Built it"]).exits(0);
    assert!(!session.stop("Done", false));
}

#[test]
fn open_work_shows_in_later_capsules_until_a_person_closes_it() {
    let project = Project::new();
    project.write("old.rs", "");
    let session = Session::started(&project, "abc-1");
    session.touch("Write", "src/new.rs");
    session.shell("cat old.rs > copy.rs; python3 tool.py --key value; touch /elsewhere");
    Session::started(&project, "abc-2").shell("make");
    let told = Session::new(&project, "c").start("startup");
    assert_has(
        &told,
        &["session abc-1", "2 tool calls that could write. Files: copy.rs, src/new.rs.", "session abc-2"],
    );
    assert_has(&project.run(&["debt"]).stdout, &["abc-1", "src/new.rs", "memcourt debt --close abc-2"]);

    project.run_as_agent(&["debt", "--close-all"]).exits(3);
    assert_has(&project.run(&["debt", "--close", "abc"]).exits(2).stderr, &["more than one"]);
    assert_eq!(project.json(&["debt", "--close", "abc-1"])["closed"], 2);
    assert_eq!(project.json(&["debt", "--close-all"])["closed"], 1);
    assert_has(&Session::new(&project, "d").start("startup"), &["coverage=\"empty\""]);
}

#[test]
fn only_a_person_changes_settings_and_only_to_known_values() {
    let project = Project::new();
    assert_eq!(project.json(&["config"]), json!({ "closure": "remind", "budget": 4000 }));
    project.run_as_agent(&["config", "set", "closure", "off"]).exits(3);
    for (name, value, hint) in
        [("closure", "maybe", "remind, block, off"), ("budget", "10", "1000"), ("x", "1", "closure")]
    {
        assert_has(&project.run(&["config", "set", name, value]).exits(2).stderr, &[hint]);
    }
    project.json(&["config", "set", "closure", "off"]);
    assert_eq!((Session::started(&project, "a").shell("make"), debt(&project)), (String::new(), 0));

    std::fs::write(project.database().with_file_name("settings.json"), "{").unwrap();
    assert_has(
        &Session::new(&project, "b").start("startup"),
        &["coverage=\"partial\"", "settings are damaged"],
    );
    assert_eq!(project.json(&["config", "set", "closure", "block"])["closure"], "block");
}

#[test]
fn old_bookkeeping_is_pruned_and_open_debt_is_not() {
    let project = Project::new();
    project.remember(&["Never log personal data", "--kind", "principle"]);
    Session::started(&project, "closed").tool("mcp__memcourt__handoff", json!({}));
    Session::started(&project, "open").touch("Write", "a.txt");
    let db = rusqlite::Connection::open(sessions_database(&project)).unwrap();
    let tables = ["sessions", "seen", "given", "calls"];
    let old_rows = || {
        tables.map(|table| {
            db.query_row(&format!("SELECT count(*) FROM {table} WHERE at = 0"), [], |row| {
                row.get::<_, i64>(0)
            })
            .unwrap()
        })
    };
    tables
        .iter()
        .for_each(|table| assert!(db.execute(&format!("UPDATE {table} SET at = 0"), []).unwrap() > 0));
    assert_has(&Session::new(&project, "new").start("startup"), &["session open", "a.txt"]);
    assert_eq!(old_rows(), [1, 0, 0, 0]);
}

#[test]
fn no_secret_prompt_or_command_reaches_a_file() {
    let project = Project::new();
    let token = ["ghp", "Zq7Lm2Xv9Kd4Rt6Yb1Nc8Wf3Hj5Pg0Sa2Ue7"].join("_");
    let session = Session::started(&project, &token);
    session.prompt(&format!("Use the marmalade key {token} for PRIVATE-7"));
    session.shell(&format!("deploy marmalade --token {token} > {token}.log"));
    session.tool("Write", json!({ "file_path": "a.txt", "content": format!("marmalade {token}") }));
    session.stop("marmalade", false);
    let said = format!("Deployed with {token}");
    let handed = session.hand_off(&[&said, "--next", &said, "--question", &said]).exits(0).json();
    assert_eq!(handed["receipt"]["closed"], 2);
    session.shell(&format!("touch {token}"));
    project.json(&["checkpoint", &said, "--topic", &said]);
    for words in [token.as_str(), "marmalade", "PRIVATE-7"] {
        assert_eq!(files_holding(&project.data(), words), [] as [std::path::PathBuf; 0], "{words}");
    }
    assert!(!files_holding(&project.data(), "Deployed with").is_empty());
}
