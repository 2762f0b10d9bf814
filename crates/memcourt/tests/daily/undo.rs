use serde_json::{Value, json};

use super::texts;
use crate::support::Project;

/// All that a reader can tell of the cards that are in force or wait.
fn standing(project: &Project) -> Value {
    let mut cards = project.json(&[
        "list",
        "--state",
        "current",
        "--state",
        "proposed",
        "--state",
        "reconsidering",
    ])["cards"]
        .take();
    for card in cards.as_array_mut().unwrap() {
        let is_request = card.get("motion").is_some();
        card.as_object_mut().unwrap().retain(|name, _| {
            !["event", "state_reason"].contains(&name.as_str())
                && !(is_request && (name == "state" || name == "links"))
        });
    }
    json!([cards, project.json(&["policy", "show"])["version"], project.json(&["retention"])["rules"]])
}

#[test]
fn every_kind_of_change_is_taken_back_in_turn() {
    let project = Project::new();
    let (rent, logo) = (
        project.remember(&["The rent is 900", "--topic", "rent", "--source", "Lease"]),
        project.remember(&["The logo is blue"]),
    );
    let by_agent = |arguments: &[&str]| {
        project.run_as_agent(&[arguments, &["--json"]].concat()).json()["card"]["id"]
            .as_str()
            .unwrap()
            .to_owned()
    };
    let (proposal, request) = (
        by_agent(&["remember", "The rent is 950", "--topic", "rent"]),
        by_agent(&["retire", &logo, "--why", "Dull"]),
    );
    project.write("rows.csv", "text\nWe open at nine\nWe close at five\n");
    project.write("policy.toml", "[[rule]]\nname = \"cap\"\nwhen = \"has(after.x)\"\nthen = \"reject\"\n");
    project.json(&["branch", "trial"]);
    project.remember(&["We sell tea", "--branch", "trial"]);
    project.remember(&["We sell cake", "--branch", "trial"]);
    let changes: [&[&str]; 9] = [
        &["amend", &rent, "--kind", "fact", "--date", "2024-01-01", "--clear", "source", "--why", "Slip"],
        &["adopt", &proposal, "--why", "Agreed"],
        &["remember", "The sign is red", "--supersedes", &proposal],
        &["adopt", &request, "--why", "Agreed"],
        &["import", "rows.csv"],
        &["merge", "trial", "--why", "Agreed"],
        &["policy", "apply", "policy.toml"],
        &["retention", "set", "note", "--retire-after", "30d"],
        &["remember", "Tabs, not spaces", "--global"],
    ];
    let mut before = Vec::new();
    for change in changes {
        before.push(standing(&project));
        project.json(change);
        assert_ne!(Some(&standing(&project)), before.last(), "{change:?}");
    }
    for change in changes.iter().rev() {
        project.json(&["undo"]);
        assert_eq!(Some(standing(&project)), before.pop(), "{change:?}");
    }
    project.json(&["verify"]);
}

#[test]
fn it_refuses_what_later_changes_rest_on_and_what_was_forgotten() {
    let project = Project::new();
    let first = project.json(&["remember", "Be kind", "--kind", "principle"]);
    let (event, id) = (first["event"].as_str().unwrap(), first["card"]["id"].as_str().unwrap());
    let later = project.json(&["remember", "Greet every guest", "--governed-by", id]);
    assert!(project.run(&["undo", event]).exits(3).stderr.contains(later["event"].as_str().unwrap()));
    project.run_as_agent(&["undo", later["event"].as_str().unwrap()]).exits(3);
    assert_eq!(project.json(&["undo", "--dry-run"])["undoes"], later["event"]);
    assert_eq!(texts(&project.json(&["list"])["cards"]).len(), 2);
    project.json(&["forget", id, "--yes"]);
    assert!(project.run(&["undo"]).exits(2).stderr.contains("cannot be undone"));
}

#[test]
fn review_takes_back_its_last_choice() {
    let project = Project::new();
    for text in ["Paint the door", "Sell umbrellas"] {
        project.remember(&[text, "--state", "proposed"]);
    }
    let shown = crate::meaning::at_a_terminal(&project, &["review"], "aurs");
    assert!(shown.contains("Took back"), "{shown}");
    assert_eq!(texts(&project.json(&["list", "--state", "rejected"])["cards"]), ["Paint the door"]);
}
