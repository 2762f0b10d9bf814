//! A fact changes, and both versions stay readable with their standing.

use serde_json::json;

use super::each;
use crate::support::Project;

#[test]
fn one_pattern_of_update_ends_alike_for_every_attribute() {
    let project = Project::new();
    for (attribute, old, new) in [
        ("address", "Elm Street", "Oak Road"),
        ("project", "Apollo", "Borealis"),
        ("team", "platform", "payments"),
        ("manager", "Lee", "Kim"),
        ("title", "engineer", "director"),
        ("employer", "Acme", "Globex"),
        ("timezone", "Lisbon", "Tokyo"),
        ("editor", "Vim", "Emacs"),
        ("salary", "$50,000", "$60,000"),
        ("office", "Berlin", "Madrid"),
    ] {
        for person in ["Dana", "Ravi"] {
            let first = project.remember(&[&format!("{person}'s {attribute} is {old}")]);
            let ruling = project.json(&["remember", &format!("{person}'s {attribute} is {new}")]);
            let second = ruling["card"]["id"].as_str().unwrap();
            assert_eq!(ruling["conflicts"].as_array().unwrap().len(), 1, "{attribute}");
            assert_eq!(each(&ruling["conflicts"][0], "id"), [second, &first], "{attribute}");
        }
    }
}

#[test]
fn an_opposite_removes_nothing_and_each_side_gets_its_command() {
    let project = Project::new();
    let (likes, hates) = (project.remember(&["Dana likes olives"]), project.remember(&["Dana hates olives"]));
    assert_eq!(project.json(&["list"])["cards"].as_array().unwrap().len(), 2);
    let said = project.run(&["ask", "Does Dana like olives?"]).exits(3).stdout;
    for (winner, loser) in [(&likes, &hates), (&hates, &likes)] {
        assert!(said.contains(&format!("link {winner} supersedes {loser}")), "{said}");
    }
}

#[test]
fn a_reused_title_replaces_nothing() {
    let project = Project::new();
    for text in ["We painted the fence", "We mended the gate"] {
        project.remember(&[text, "--title", "Monday", "--kind", "note"]);
    }
    assert_eq!(
        each(&project.json(&["list"])["cards"], "text"),
        ["We painted the fence", "We mended the gate"]
    );
}

#[test]
fn each_card_of_a_chain_shows_its_state_and_both_neighbours() {
    let project = Project::new();
    let a = project.remember(&["Meet at the mill"]);
    let b = project.remember(&["Meet at the quay", "--supersedes", &a]);
    let c = project.remember(&["Meet at the hall", "--supersedes", &b]);
    let links = |to: &str| json!([{ "type": "supersedes", "to": to }]);
    for (id, expected) in [
        (&a, json!(["superseded", [], [b]])),
        (&b, json!(["superseded", links(&a), [c]])),
        (&c, json!(["current", links(&b), []])),
    ] {
        let card = project.json(&["show", id]);
        assert_eq!(json!([card["state"], card["links"], card["superseded_by"]]), expected);
    }
}

#[test]
fn deciding_what_was_once_rejected_says_so_and_answers_for_both() {
    let project = Project::new();
    let rejected = project.remember(&["Use Kubernetes", "--state", "rejected", "--why", "Too few people"]);
    let ruling = project.json(&["remember", "Use Kubernetes"]);
    assert!(ruling["notices"].to_string().contains(&format!("memcourt why {rejected}")), "{ruling}");
    assert_eq!(project.ask(&rejected)["selected"][0]["id"], ruling["card"]["id"]);
}
