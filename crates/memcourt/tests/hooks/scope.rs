use serde_json::json;

use super::host::{Session, assert_has, context, files_holding};
use crate::support::Project;

fn repository() -> Project {
    let project = Project::bare();
    project.git(&["init", "-q"]);
    project.write("src/db/pool.rs", "pool\n");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Begin"]);
    project.json(&["init"]);
    project
}

#[test]
fn a_scoped_card_comes_once_by_whichever_tool_touches_its_file() {
    let project = repository();
    project.remember(&["Queries take a deadline", "--kind", "principle", "--scope", "src/db/**"]);
    let patch = "*** Begin Patch\n*** Add File: src/db/new.rs\n+x\n*** End Patch";
    for (id, tool, input) in [
        ("a", "Read", json!({ "file_path": project.folder.join("src/db/pool.rs") })),
        ("b", "apply_patch", json!({ "command": patch })),
        ("c", "Bash", json!({ "command": "cd src && sed -n 1,5p ../src/db/pool.rs" })),
    ] {
        let session = Session::new(&project, id);
        assert!(!session.start("startup").contains("deadline"));
        assert_eq!(session.touch("Read", "src/main.rs"), "");
        assert_has(&session.tool(tool, input.clone()), &["Queries take a deadline"]);
        assert_eq!(session.tool(tool, input.clone()), "");
        let of_subagent =
            json!({ "agent_id": "sub", "tool_name": tool, "tool_use_id": "x", "tool_input": input });
        assert_has(&context(&session.send("PreToolUse", of_subagent)), &["Queries take a deadline"]);
    }
}

#[test]
fn scopes_follow_the_ledger_and_keep_no_words() {
    let project = repository();
    let touched = |id| Session::started(&project, id).touch("Read", "src/db/pool.rs");
    let first = project.remember(&["Pools hold xylophones", "--scope", "*.rs"]);
    assert_has(&touched("a"), &["xylophones"]);
    let second = project.remember(&["Queries take a deadline", "--scope", "src/db"]);
    project.json(&["forget", &first, "--why", "A slip", "--yes"]);
    assert_eq!(files_holding(&project.data(), "xylophones"), [] as [std::path::PathBuf; 0]);
    let told = touched("b");
    assert!(told.contains(&second) && !told.contains(&first), "{told}");
    project.json(&["amend", &second, "--scope", "web", "--why", "It moved"]);
    assert_eq!(touched("c"), "");
}

#[test]
fn a_read_only_session_leaves_the_repository_as_it_was() {
    let project = repository();
    let files = || files_holding(&project.folder, "");
    let before = files();
    let session = Session::started(&project, "a");
    session.prompt("What is in here?");
    session.shell("git status && grep x src/db/pool.rs | head");
    session.touch("Read", "src/db/pool.rs");
    assert!(!session.stop("A pool.", false));
    assert_eq!(files(), before);
    assert_eq!(project.git(&["status", "--porcelain", "--ignored"]), "");
}

#[test]
fn a_handoff_outlives_the_linked_worktree_that_it_was_written_in() {
    let mut project = repository();
    let (main, linked) = (project.folder.clone(), project.scratch().join("linked"));
    project.git(&["worktree", "add", "-q", linked.to_str().unwrap()]);
    project.folder = linked.join("src");
    let session = Session::started(&project, "a");
    session.shell("make");
    assert_eq!(
        session.hand_off(&["Tuned the pool size", "--evidence", "db/pool.rs"]).json()["receipt"]["closed"],
        1
    );
    project.folder = main;
    project.git(&["worktree", "remove", linked.to_str().unwrap()]);
    assert_has(
        &Session::new(&project, "b").start("startup"),
        &["Tuned the pool size", "src/db/pool.rs unchanged"],
    );
    assert_eq!(project.ask("Who tuned the pool size?")["status"], "answered");
}

#[test]
fn a_handoff_from_another_branch_is_marked_as_not_applying() {
    let project = repository();
    project.git(&["checkout", "-qb", "cache"]);
    project.write("src/cache.rs", "cache\n");
    project.git(&["add", "."]);
    project.git(&["commit", "-qm", "Add a cache"]);
    project.json(&["handoff", "Reads go through the cache", "--evidence", "src/cache.rs"]);
    project.git(&["checkout", "-q", "main"]);
    let told = Session::new(&project, "a").start("startup");
    assert_has(&told, &["src/cache.rs missing", "written on branch cache", "does not apply here"]);
}

#[test]
fn each_project_sees_only_its_own_rules() {
    let mut project = Project::new();
    project.remember(&["Indent with tabs", "--kind", "principle"]);
    let first = project.folder.clone();
    project.folder = project.scratch().join("other");
    project.write("a.txt", "");
    project.json(&["init"]);
    project.remember(&["Indent with spaces", "--kind", "principle"]);
    let here = Session::new(&project, "a").start("startup");
    let there = context(
        &Session::new(&project, "a").send("SessionStart", json!({ "source": "startup", "cwd": first })),
    );
    assert!(here.contains("spaces") && !here.contains("tabs"), "{here}");
    assert!(there.contains("tabs") && !there.contains("spaces"), "{there}");
}
