use serde_json::json;

use super::provider::{Answer, Provider};
use crate::support::Project;

fn opinion(relation: &str) -> Answer {
    Answer::says(json!({ "reason": "The cards show it.", "relation": relation }))
}

fn disagree(project: &Project, topic: &str, more: &[&str]) {
    for (value, date) in [("10", "2025-01-01"), ("20", "2025-02-01")] {
        project.remember(
            &[&[&*format!("The {topic} is {value}."), "--topic", topic, "--date", date], more].concat(),
        );
    }
}

fn conflicts(project: &Project) -> usize {
    project.json(&["review"])["conflicts"].as_array().unwrap().len()
}

#[test]
fn suggestions_change_nothing_until_they_are_accepted_and_one_undo_takes_them_back() {
    let project = Project::new();
    ["price", "width", "weight", "margin"].iter().for_each(|topic| disagree(&project, topic, &[]));
    disagree(&project, "salary", &["--private"]);
    let provider =
        Provider::giving(["newer_replaces", "older_replaces", "both_hold", "unsure", "unsure"].map(opinion));
    let first = provider.run(&project, &["review", "--suggest", "--json"]).exits(0).json();
    let links = Vec::from_iter(
        first["suggested"].as_array().unwrap().iter().map(|each| (&each["link"], &each["card"]["date"])),
    );
    assert_eq!(
        json!(links),
        json!([["supersedes", "2025-02-01"], ["supersedes", "2025-01-01"], ["compatible", "2025-02-01"]])
    );
    assert_eq!((&first["left"], conflicts(&project)), (&json!(1), 4));
    let second = provider.run(&project, &["review", "--suggest", "--accept", "--json"]).exits(0).json();
    assert_eq!((&second["accepted"], conflicts(&project), provider.sent().len()), (&json!(3), 1, 5));
    let private = provider.run(&project, &["review", "--suggest", "--private", "--json"]).exits(0).json();
    assert_eq!((&private["left"], provider.sent().len()), (&json!(1), 5));
    assert!(!provider.sent().concat().contains("salary"));
    project.json(&["undo"]);
    assert_eq!(conflicts(&project), 4);
}

#[test]
fn what_a_person_turned_down_is_not_suggested_again() {
    let project = Project::new();
    disagree(&project, "price", &[]);
    let provider = Provider::giving([opinion("same")]);
    let first = provider.run(&project, &["review", "--suggest", "--json"]).exits(0).json();
    project.json(&[
        "reject",
        first["suggested"][0]["request"]["id"].as_str().unwrap(),
        "--why",
        "They differ",
    ]);
    let second = provider.run(&project, &["review", "--suggest", "--json"]).exits(0).json();
    assert_eq!((&second["suggested"], &second["left"]), (&json!([]), &json!(1)));
    assert!(project.run(&["review", "--suggest"]).exits(2).stderr.contains("OPENAI_API_KEY"));
}
