use serde_json::json;

use super::{agent, each, text};
use crate::support::Project;

#[test]
fn the_queue_holds_what_needs_a_person_and_can_be_emptied() {
    let project = Project::new();
    project.write("limits.rs", "25");
    let stale = project.remember(&["Uploads are capped at 25 MB.", "--evidence", "limits.rs"]);
    project.write("limits.rs", "50");
    let first = project.remember(&["The paperback costs $15.", "--topic", "price"]);
    let second = project.remember(&["The paperback costs $18.", "--topic", "price"]);
    let decided = project.remember(&["Orders are stored in PostgreSQL."]);
    let request = agent(&project, &["retire", &decided, "--why", "Unused"], 0)["card"]["id"].take();
    agent(&project, &["remember", "Staging is reset on Sundays."], 0);
    agent(&project, &["remember", "The export is half done.", "--kind", "handoff"], 0);

    let queue = project.json(&["review"]);
    assert_eq!(each(&queue["proposed"], "id"), [text(&request)]);
    assert_eq!(each(&queue["proposed"][0]["against"], "id"), [&decided]);
    let sides = each(&queue["conflicts"][0], "id");
    assert!(sides.len() == 2 && sides.contains(&&*first) && sides.contains(&&*second), "{queue}");
    assert_eq!(each(&queue["stale"], "id"), [&stale]);
    assert_eq!((&queue["unconfirmed"], &queue["hidden"]), (&json!([]), &json!(2)));
    assert_eq!(each(&project.json(&["review", "--all"])["unconfirmed"], "kind"), ["decision", "handoff"]);
    let page = project.run(&["review"]).exits(0).stdout;
    assert!([text(&request), &decided, &first, &second, &stale].iter().all(|id| page.contains(id)), "{page}");

    project.json(&["reject", text(&request), "--why", "It is in use"]);
    project.json(&["link", &second, "supersedes", &first, "--why", "The later list"]);
    project.json(&["affirm", &stale, "--why", "Still so"]);
    assert!(project.run(&["review"]).exits(0).stdout.starts_with("Nothing waits for review."));
}

#[test]
fn a_whole_import_is_confirmed_at_once_but_not_its_own_disagreements() {
    let project = Project::new();
    let rows = [
        json!({ "text": "Staging is reset on Sundays." }),
        json!({ "text": "Prices include tax.", "kind": "principle" }),
        json!({ "text": "Offer gift wrapping.", "state": "proposed" }),
        json!({ "text": "The paperback costs $15.", "topic": "price" }),
        json!({ "text": "The paperback costs $18.", "topic": "price" }),
    ];
    project.write("rows.jsonl", rows.map(|row| format!("{row}\n")).concat());
    let import = agent(&project, &["import", "rows.jsonl"], 0)["import"].take();
    let adopt = ["adopt", "--import", text(&import), "--why", "I have read them", "--json"];
    project.run_as_agent(&adopt).exits(3);

    assert_eq!(project.run(&adopt).exits(3).json(), json!({ "adopted": 2, "refused": 2 }));
    assert_eq!(
        each(&project.json(&["list"])["cards"], "authority"),
        ["primary", "primary", "agent", "agent"]
    );
    let queue = project.json(&["review"]);
    assert_eq!(each(&queue["proposed"], "text"), ["Offer gift wrapping."]);
    assert_eq!(queue["conflicts"].as_array().unwrap().len(), 1);
    assert_eq!(project.run(&[&adopt[..], &["--with-proposed"]].concat()).json()["adopted"], 1);
}
