use serde_json::json;

use super::{repository, run_in, texts};
use crate::hooks::host::{Session, assert_has, files_holding};
use crate::support::Project;

const GLOBAL: &str = "Write commit messages in the imperative";

#[test]
fn a_global_card_holds_in_a_folder_with_no_memory_where_nothing_else_is_kept() {
    let project = Project::bare();
    project.remember(&[GLOBAL, "--kind", "principle", "--global"]);
    assert_eq!(project.ask("How do we write commit messages?")["selected"][0]["global"], true);
    let session = Session::new(&project, "s");
    assert_has(&session.start("startup"), &[GLOBAL, "global"]);
    assert_eq!(session.shell("touch file"), "");
    for write in [&["remember", "The logo is blue"][..], &["handoff", "Done"]] {
        assert!(project.run(write).exits(1).stderr.contains("memcourt init"));
    }
}

#[test]
fn a_projects_card_prevails_and_an_agents_does_not() {
    let project = repository();
    project.remember(&[GLOBAL, "--global"]);
    project.run_as_agent(&["remember", "Write commit messages in capitals"]).exits(0);
    assert_eq!(project.ask("How do we write commit messages?")["selected"][0]["text"], GLOBAL);
    project.write("AGENTS.md", "Write commit messages in the past tense\n");
    project.json(&["import", "AGENTS.md"]);
    assert_eq!(
        texts(&project.ask("How do we write commit messages?")["selected"]),
        ["Write commit messages in the past tense"]
    );
    std::fs::create_dir(project.scratch().join("other")).unwrap();
    assert_eq!(
        texts(&run_in(&project, "../other", &["ask", "How do we write commit messages?"]).json()["selected"]),
        [GLOBAL]
    );
}

#[test]
fn an_agent_only_proposes_one_and_review_shows_it() {
    let project = repository();
    let proposed = project.run_as_agent(&["remember", GLOBAL, "--global", "--json"]).json()["card"].take();
    assert_eq!((&proposed["state"], &proposed["global"]), (&json!("proposed"), &json!(true)));
    assert_eq!(texts(&project.json(&["review"])["proposed"]), [GLOBAL]);
    let id = proposed["id"].as_str().unwrap();
    project.json(&["adopt", id, "--why", "Yes"]);
    project.run_as_agent(&["retire", id, "--why", "No"]);
    project.run(&["remember", "Write them in French", "--supersedes", id]).exits(2);
    assert_eq!(
        (texts(&project.json(&["list"])["cards"]), &project.json(&["status"])["events"]),
        (vec![GLOBAL], &json!(1))
    );
}

#[test]
fn it_reaches_a_backup_and_no_export_and_is_forgotten_from_both() {
    let project = repository();
    let id = project.remember(&["Call me Zorblatt", "--global"]);
    for (format, output) in
        [("ledger", "a.jsonl"), ("csv", "a.csv"), ("markdown", "notes"), ("agents", "AGENTS.md")]
    {
        project.json(&["export", "--format", format, "--output", output]);
    }
    assert_eq!(files_holding(&project.folder, "Zorblatt"), Vec::<std::path::PathBuf>::new());
    project.json(&["backup", "../kept"]);
    let (elsewhere, kept) = (Project::new(), project.scratch().join("kept"));
    elsewhere.run(&["import", kept.join("global.jsonl").to_str().unwrap()]).exits(2);
    elsewhere.json(&["restore", kept.to_str().unwrap()]);
    assert_eq!(elsewhere.json(&["show", &id])["global"], true);
    project.json(&["forget", &id, "--yes"]);
    assert_eq!(files_holding(project.scratch(), "Zorblatt"), Vec::<std::path::PathBuf>::new());
}

#[test]
fn verify_finds_an_altered_global_card() {
    let project = repository();
    project.remember(&[GLOBAL, "--global"]);
    project.json(&["verify"]);
    let store = rusqlite::Connection::open(project.data().join("workspaces/0000000000/memory.db")).unwrap();
    store.execute("UPDATE blobs SET content = replace(content, 'imperative', 'passive')", []).unwrap();
    assert!(project.run(&["verify"]).exits(4).stderr.contains("global"));
}
