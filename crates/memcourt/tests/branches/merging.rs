use serde_json::{Value, json};

use super::{ids, on_branch, priced, reprice};
use crate::support::Project;

/// Merges, and checks that `diff` had foretold the outcome.
#[track_caller]
fn merge(project: &Project, status: i32) -> Value {
    let outline = |report: &Value| -> Vec<Value> {
        let changes = report["changes"].as_array().unwrap().iter().map(|change| &change["after"]);
        let cards = changes.map(|card| json!([card["id"], card["text"], card["state"], card["authority"]]));
        let left = ["held", "refused", "conflicts"].map(|list| json!(report[list].as_array().unwrap().len()));
        cards.chain(left).collect()
    };
    let foretold = project.json(&["diff", "what-if"]);
    let report = project.run(&["merge", "what-if", "--why", "Agreed", "--json"]).exits(status).json();
    assert_eq!(outline(&report), outline(&foretold));
    project.json(&["verify"]);
    report
}

#[test]
fn a_merge_gives_the_main_line_the_cards_that_the_branch_showed() {
    let (project, _) = priced();
    let first = reprice(&project);
    project.json(&on_branch(&["amend", &first, "--field", "price=28", "--why", "For scripts"]));
    let last =
        project.remember(&on_branch(&["The book costs $26", "--topic", "price", "--state", "proposed"]));
    project.json(&on_branch(&["adopt", &last, "--why", "A rounder discount"]));
    let without_events = |mut listed: Value| {
        listed["cards"].as_array_mut().unwrap().iter_mut().for_each(|card| card["event"] = Value::Null);
        listed
    };
    let shown = without_events(project.json(&on_branch(&["list", "--all"])));

    merge(&project, 0);
    assert_eq!(without_events(project.json(&["list", "--all"])), shown);
    assert_eq!(ids(&project.ask("price")["selected"]), [last]);
    project.run(&["merge", "what-if", "--why", "Again"]).exits(2);
    assert!(project.run(&on_branch(&["ask", "price"])).exits(2).stderr.contains("was merged"));
}

#[test]
fn what_the_main_line_changed_meanwhile_is_not_overwritten() {
    let meanwhile: [&[&str]; 2] = [
        &["The book costs $20", "--topic", "price", "--replace"],
        // This leaves the card that the branch replaced as it was.
        &["The book costs $20", "--topic", "price", "--priority", "1"],
    ];
    for change in meanwhile {
        let (project, _) = priced();
        let theirs = reprice(&project);
        let ours = project.remember(change);
        assert_eq!(ids(&merge(&project, 3)["held"]), [&theirs]);
        assert_eq!(ids(&project.ask("price")["selected"]), [&ours]);
        assert_eq!(ids(&project.json(&["review"])["proposed"]), [&theirs]);
    }
}

#[test]
fn a_held_change_can_be_settled_on_the_branch_before_merging() {
    let (project, price) = priced();
    let new = reprice(&project);
    project.json(&["amend", &price, "--text", "The book costs $19", "--why", "A typo"]);
    assert_eq!(ids(&project.json(&["diff", "what-if"])["held"]), [&new]);
    project.json(&on_branch(&["adopt", &new, "--why", "It holds all the same"]));
    merge(&project, 0);
    assert_eq!(ids(&project.ask("price")["selected"]), [new]);
}

#[test]
fn rival_answers_from_both_lines_are_a_conflict() {
    let (project, _) = priced();
    let theirs = project.remember(&on_branch(&["The jacket is blue", "--topic", "jacket"]));
    let ours = project.remember(&["The jacket is red", "--topic", "jacket"]);
    let report = merge(&project, 3);
    let sides = ids(&report["conflicts"][0]);
    assert!(sides.contains(&&*theirs) && sides.contains(&&*ours), "{sides:?}");
    assert_eq!(project.ask("jacket")["status"], "conflict");
}

#[test]
fn a_change_that_is_no_longer_possible_is_reported() {
    let (project, price) = priced();
    project.json(&on_branch(&["retire", &price, "--why", "Give it away"]));
    project.json(&["reject", &price, "--why", "It was never agreed"]);
    assert_eq!(merge(&project, 3)["refused"][0]["act"], "retire");
    assert_eq!(project.json(&["show", &price])["state"], "rejected");
}

#[test]
fn a_persons_merge_gives_an_agents_changes_no_authority() {
    let (project, price) = priced();
    let by_agent =
        |arguments: &[&str]| project.run_as_agent(&on_branch(&[arguments, &["--json"]].concat())).json();
    let rival = by_agent(&["remember", "The book costs $1", "--topic", "price", "--replace"]);
    let aside = by_agent(&["remember", "The spine is sewn", "--authority", "primary"]);
    let rival = rival["card"]["id"].as_str().unwrap();
    assert_eq!(by_agent(&["adopt", rival, "--why", "Trust me"])["guard"]["verdict"], "REJECT");

    assert_eq!(ids(&merge(&project, 3)["held"]), [rival]);
    assert_eq!(ids(&project.ask("price")["selected"]), [price]);
    assert_eq!(project.json(&["show", aside["card"]["id"].as_str().unwrap()])["authority"], "agent");
}

#[test]
fn an_agent_closes_only_a_branch_that_no_person_has_written() {
    let (project, _) = priced();
    project.run_as_agent(&["branch", "mine"]).exits(0);
    project.run_as_agent(&["branch", "ours"]).exits(0);
    project.remember(&["The spine is sewn", "--branch", "ours"]);
    for name in ["what-if", "ours"] {
        project.run_as_agent(&["merge", name, "--why", "Done"]).exits(3);
        project.run_as_agent(&["branch", name, "--drop", "--why", "Done"]).exits(3);
    }
    project.run_as_agent(&["merge", "mine", "--why", "Done"]).exits(0);
    assert_eq!(project.json(&["status"])["cards"], 1);
}

#[test]
fn the_policy_in_force_rules_on_a_merge() {
    let (project, price) = priced();
    reprice(&project);
    let rule = "[[rule]]\nname = \"frozen\"\nwhen = \"true\"\nthen = \"reject\"\nreason = \"The catalogue is at the printer.\"\n";
    project.write("policy.toml", rule);
    project.json(&["policy", "apply", "policy.toml"]);
    assert_eq!(merge(&project, 3)["refused"][0]["guard"]["rule"], "frozen");
    assert_eq!(ids(&project.ask("price")["selected"]), [price]);
}
