use serde_json::json;

use super::{holds, ids, on_branch, priced};
use crate::support::{Project, Run};

const SECRET: &str = "The book costs $9 for the zanzibar club";

fn confide(project: &Project) -> String {
    project.remember(&[SECRET, "--topic", "price", "--private"])
}

#[test]
fn a_private_card_changes_nothing_that_is_shared() {
    let (project, _) = priced();
    let call = json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/call",
        "params": { "name": "ask", "arguments": { "question": "What does the book cost?" } } });
    let greeting = json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": {
        "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } } });
    let shared = || {
        let by_agent: [&[&str]; 3] =
            [&["ask", "book cost", "--explain"], &["search", "book"], &["list", "--all"]];
        let by_person: [&[&str]; 5] =
            [&["status"], &["log"], &["review"], &["capsule"], &on_branch(&["list"])];
        let mut seen = Vec::from(
            by_agent.map(|read| project.run_as_agent(&[read, &["--json"]].concat()).exits(0).stdout),
        );
        seen.extend(by_person.map(|read| project.json(read).to_string()));
        seen.push(Run::of(&mut project.command(&["mcp"]), &format!("{greeting}\n{call}\n")).exits(0).stdout);
        assert!(seen.last().unwrap().contains("$18"));
        project.json(&["export", "--format", "ledger", "--output", "ledger.jsonl"]);
        seen.push(std::fs::read_to_string(project.folder.join("ledger.jsonl")).unwrap());
        seen
    };
    let before = shared();
    let card = confide(&project);
    assert_eq!(project.ask("price")["status"], "conflict");
    project.json(&["amend", &card, "--priority", "1", "--why", "It is what I pay"]);
    assert_eq!(ids(&project.ask("price")["selected"]), [card]);
    assert_eq!(shared(), before);
}

#[test]
fn a_person_finds_private_cards_among_the_others_marked_as_such() {
    let (project, price) = priced();
    let card = project.remember(&["My royalty floor is 12 percent", "--private"]);
    assert_eq!(project.ask("What is my royalty floor?")["selected"][0]["private"], true);
    assert_eq!(project.ask("What does the book cost?")["selected"][0]["private"], json!(null));
    assert_eq!(ids(&project.json(&["search", "royalty"])["cards"]), [&card]);
    assert_eq!(ids(&project.json(&["list"])["cards"]), [&price, &card]);
    assert_eq!(ids(&project.json(&["list", "--private"])["cards"]), [&card]);
    let start: String = card.chars().take(5).collect();
    assert!(project.run(&["show", &start]).exits(0).stdout.contains("private"));

    project.json(&["retire", &card, "--why", "I signed"]);
    assert_eq!(project.json(&["show", &card])["state_reason"], "I signed");
    assert_eq!(project.json(&["why", &card])["events"][1]["reason"], "I signed");
    project.json(&["forget", &card, "--why", "Over", "--yes"]);
    assert!(!holds(&project.data(), "royalt"));
}

#[test]
fn an_answer_that_goes_to_a_model_leaves_private_cards_out() {
    let project = Project::new();
    confide(&project);
    assert_eq!(project.ask("price")["status"], "answered");
    assert_eq!(project.run(&["ask", "price", "--polish", "--json"]).exits(3).json()["status"], "unknown");
    project.run(&["ask", "price", "--polish", "--private"]).exits(2);
}

#[test]
fn an_agent_cannot_tell_that_a_private_card_exists() {
    let (project, _) = priced();
    let asking = || project.run_as_agent(&["list", "--private"]).exits(3).stderr;
    let refusal = asking();
    let card = confide(&project);
    assert_eq!(asking(), refusal);
    project.run_as_agent(&["remember", "Mine", "--private"]).exits(3);
    let attempts: [&[&str]; 3] = [&["show", &card], &["why", &card], &["retire", &card, "--why", "Stale"]];
    for attempt in attempts {
        assert!(project.run_as_agent(attempt).exits(2).stderr.contains("there is no card"));
    }
}

#[test]
fn private_and_shared_cards_are_never_linked() {
    let (project, price) = priced();
    let card = confide(&project);
    let attempts: [&[&str]; 3] = [
        &["link", &price, "supersedes", &card, "--why", "Settled"],
        &["link", &card, "supersedes", &price, "--why", "Settled"],
        &["remember", "Clubs get a discount", "--derived-from", &card],
    ];
    for attempt in attempts {
        assert!(project.run(attempt).exits(2).stderr.contains("cannot be linked"));
    }
    assert!(!project.json(&["log"]).to_string().contains(&card));
}

#[test]
fn private_cards_are_verified_exported_and_restored_on_request() {
    let project = Project::new();
    let card = confide(&project);
    assert_eq!(project.json(&["verify", "--private"])["events"], 2);
    project.json(&["export", "--private", "--format", "ledger", "--output", "mine.jsonl"]);
    let other = Project::new();
    other.json(&["import", "--private", project.folder.join("mine.jsonl").to_str().unwrap()]);
    assert_eq!(other.json(&["show", &card])["private"], true);
    assert_eq!(other.json(&["status"])["cards"], 0);
}

#[test]
fn there_is_no_private_store_until_one_is_asked_for() {
    let (project, _) = priced();
    project.ask("price");
    let store = project.database().with_file_name("private.db");
    assert!(!store.exists());
    confide(&project);
    assert!(store.exists());
}
