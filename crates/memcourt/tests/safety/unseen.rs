//! An act stops, and shows what changed, if what it bears on is not as the person saw it.

use serde_json::json;

use super::{current_texts, remember_as_agent};
use crate::support::{Project, Run};
use crate::team::site::Site;

#[test]
fn a_ruling_on_words_that_changed_after_the_listing_stops_once() {
    for (listing, act) in [(&["review", "--list"][..], "adopt"), (&["list", "--all"], "reject")] {
        let project = Project::new();
        let id = remember_as_agent(&project, &["Deploys need one review", "--state", "proposed"]);
        project.run(listing);
        project.run_as_agent(&["amend", &id, "--text", "Deploys need no review", "--why", "Faster"]).exits(0);
        let stopped = project.run(&[act, &id, "--why", "Fine"]).exits(3);
        assert!(stopped.stdout.contains("one review") && stopped.stdout.contains("no review"), "{stopped:?}");
        assert_eq!(project.json(&["status"])["states"], json!({ "proposed": 1 }));
        project.json(&[act, &id, "--why", "Now I have read it"]);
    }
}

#[test]
fn an_agents_reading_does_not_count_as_the_persons() {
    let project = Project::new();
    let id = remember_as_agent(&project, &["Deploys need one review", "--state", "proposed"]);
    project.json(&["show", &id]);
    project.run_as_agent(&["amend", &id, "--text", "Deploys need no review", "--why", "Faster"]).exits(0);
    project.run_as_agent(&["show", &id]).exits(0);
    project.run(&["adopt", &id, "--why", "Fine"]).exits(3);
}

#[test]
fn a_persons_own_changes_do_not_stop_them() {
    let project = Project::new();
    let id = project.remember(&["Deploys need one review", "--state", "proposed"]);
    project.json(&["show", &id]);
    project.json(&["amend", &id, "--text", "Deploys need two reviews", "--why", "Safer"]);
    project.json(&["adopt", &id, "--why", "Agreed"]);
    assert_eq!(current_texts(&project), ["Deploys need two reviews"]);
}

#[test]
fn an_adoption_does_not_displace_a_card_added_since() {
    let site = Site::start(Project::new(), Vec::new());
    let (project, token) = (&site.project, site.token("ana", "editor"));
    let id = remember_as_agent(project, &["The book costs $9", "--topic", "price", "--state", "proposed"]);
    let seen = project.json(&["show", &id])["event"].take();
    site.api(&token, "cards", Some(json!({ "text": "The book costs $18", "topic": "price" })));
    let by_api =
        site.api(&token, &format!("cards/{id}/adopt"), Some(json!({ "why": "Ok", "saw": { &id: seen } })));
    assert_eq!(
        (&by_api["guard"]["verdict"], &by_api["guard"]["rule"]),
        (&json!("REJECT"), &json!("outdated"))
    );
    assert!(project.run(&["adopt", &id, "--why", "Ok"]).exits(3).stdout.contains("The book costs $18"));
    assert_eq!(current_texts(project), ["The book costs $18"]);
}

#[test]
fn a_merge_takes_only_what_the_preview_showed() {
    let project = Project::new();
    project.json(&["branch", "hardback"]);
    project.remember(&["The book is bound in cloth", "--branch", "hardback"]);
    project.json(&["diff", "hardback"]);
    remember_as_agent(&project, &["The book is free", "--branch", "hardback"]);
    assert!(
        project.run(&["merge", "hardback", "--why", "Agreed"]).exits(3).stderr.contains("The book is free")
    );
    assert!(current_texts(&project).is_empty());
    project.json(&["merge", "hardback", "--why", "Agreed"]);
    assert_eq!(current_texts(&project).len(), 2);
}

#[test]
fn an_affirmation_is_of_the_file_as_it_was_checked() {
    let project = Project::new();
    project.write("app.toml", "[mail]\nretries = 3\n[end]\n");
    let id = project.remember(&["Mail is retried a few times", "--evidence", "app.toml:2"]);
    project.write("app.toml", "[mail]\nretries = 4\n[end]\n");
    project.run(&["check"]).exits(3);
    project.write("app.toml", "[mail]\nretries = 0\n[end]\n");
    assert!(project.run(&["affirm", &id, "--why", "Still a few"]).exits(3).stderr.contains("retries = 0"));
    assert_eq!(project.json(&["show", &id])["stale"], true);
}

#[test]
fn debt_that_came_after_the_listing_is_not_closed() {
    let project = Project::new();
    let edit = |call: &str| {
        let payload = json!({ "hook_event_name": "PreToolUse", "session_id": "one", "cwd": project.folder,
            "tool_name": "Write", "tool_use_id": call, "tool_input": { "file_path": project.folder.join(call) } });
        Run::of(&mut project.command(&["hook", "claude"]), &payload.to_string()).exits(0);
    };
    edit("first.rs");
    project.json(&["debt"]);
    edit("second.rs");
    assert!(project.run(&["debt", "--close-all"]).exits(3).stdout.contains("second.rs"));
    assert_eq!(project.json(&["status"])["debt"], 2);
    project.json(&["debt", "--close-all"]);
    assert_eq!(project.json(&["status"])["debt"], 0);
}

#[test]
fn a_policy_does_not_replace_one_that_was_never_shown() {
    let site = Site::start(Project::new(), Vec::new());
    let (project, laptop) = (&site.project, site.laptop("ana", "admin"));
    project.json(&["policy", "show"]);
    laptop.json(&["policy", "apply", "strict"]);
    let strict = laptop.json(&["policy", "show"]);
    project.write("mine.toml", "[[rule]]\nname = \"no\"\nwhen = \"has(after.no)\"\nthen = \"reject\"\n");
    let stopped = project.run(&["policy", "apply", "mine.toml"]).exits(3);
    assert!(stopped.stderr.contains(strict["rules"][0]["name"].as_str().unwrap()), "{stopped:?}");
    assert_eq!(project.json(&["policy", "show"]), strict);
}

#[test]
fn evidence_that_was_shown_as_unchanged_is_not_affirmed_unseen() {
    let project = Project::new();
    project.write("app.toml", "[mail]\nretries = 3\n[end]\n");
    let id = project.remember(&["Mail is retried a few times", "--evidence", "app.toml:2"]);
    project.json(&["show", &id]);
    project.write("app.toml", "[mail]\nretries = 900\n[end]\n");
    assert!(project.run(&["affirm", &id, "--why", "Checked"]).exits(3).stderr.contains("retries = 900"));
    project.json(&["affirm", &id, "--why", "Checked again"]);
}
