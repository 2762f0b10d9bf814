use jiff::{Timestamp, ToSpan};
use memcourt_core::retention::RetentionRule;
use memcourt_core::{Actor, Door, Kind};
use memcourt_service::{
    ApplyRetention, ChangeState, Remember, Service, SetRetention, ShowRetention, StateChange,
};
use serde_json::json;

use super::{holds, ids};
use crate::support::Project;

fn dated(project: &Project, text: &str, kind: &str, days_ago: i64) -> String {
    let day = (Timestamp::now() - (24 * days_ago).hours()).strftime("%Y-%m-%d").to_string();
    project.remember(&[text, "--kind", kind, "--date", &day])
}

#[test]
fn old_cards_are_previewed_and_then_retired_or_forgotten_by_recorded_events() {
    let project = Project::new();
    let fresh = dated(&project, "Fixed the login", "handoff", 3);
    let stale = dated(&project, "Moved the queue", "handoff", 40);
    let ancient = [400, 500].map(|days| dated(&project, &format!("Met zanzibar {days}"), "handoff", days));
    let decision = dated(&project, "We use PostgreSQL", "decision", 900);

    let preview =
        project.json(&["retention", "set", "handoff", "--retire-after", "30d", "--forget-after", "1y"]);
    assert_eq!(preview["rules"], json!([{ "kind": "handoff", "retire_after": 30, "forget_after": 365 }]));
    let due: Vec<_> =
        preview["due"].as_array().unwrap().iter().map(|due| json!([due["act"], due["card"]["id"]])).collect();
    assert_eq!(due, [json!(["retire", stale]), json!(["forget", ancient[0]]), json!(["forget", ancient[1]])]);
    assert!(project.run(&["retention", "apply"]).exits(2).stderr.contains("--yes"));
    assert_eq!(project.json(&["status"])["states"], json!({ "current": 5 }));

    assert_eq!(
        project.json(&["retention", "apply", "--yes"]),
        json!({ "retired": 1, "forgotten": 2, "refused": 0 })
    );
    assert_eq!(ids(&project.json(&["list"])["cards"]), [&fresh, &decision]);
    assert_eq!(project.json(&["show", &stale])["state_reason"], "Retention rule: unchanged for 30 days.");
    assert!(!holds(&project.data(), "zanzibar"));
    project.json(&["verify"]);
    project.json(&["rebuild"]);
    assert_eq!(project.json(&["retention"]), json!({ "rules": preview["rules"], "due": [] }));
    assert_eq!(project.json(&["retention", "clear", "handoff"])["rules"], json!([]));

    project.json(&["export", "--format", "ledger", "--output", "ledger.jsonl"]);
    project.json(&["verify", "ledger.jsonl"]);
}

#[test]
fn a_sweep_erases_the_requests_about_its_cards() {
    let project = Project::new();
    let cards =
        ["We use PostgreSQL", "We deploy on Mondays"].map(|text| dated(&project, text, "decision", 40));
    let reworded = "Zanzibar says we deploy on Tuesdays";
    project.run_as_agent(&["amend", &cards[1], "--text", reworded, "--why", "Heard"]).exits(0);
    // Saying it again leaves no card, only a note.
    project.run_as_agent(&["amend", &cards[1], "--text", reworded, "--why", "Ask the ocelot"]).exits(0);
    project.run_as_agent(&["forget", &cards[1], "--why", "Ask the quetzal"]).exits(3);
    project.json(&["retention", "set", "decision", "--forget-after", "30d"]);
    assert_eq!(project.json(&["retention", "apply", "--yes"])["forgotten"], 2);
    assert!(!["Zanzibar", "ocelot", "quetzal", "Mondays"].iter().any(|word| holds(&project.data(), word)));
    project.json(&["verify"]);
}

#[test]
fn only_a_person_sets_or_applies_a_rule() {
    let project = Project::new();
    dated(&project, "An old note", "note", 40);
    project.run_as_agent(&["retention", "set", "note", "--forget-after", "1d"]).exits(3);
    project.json(&["retention", "set", "note", "--retire-after", "4 weeks"]);
    project.run_as_agent(&["retention", "apply", "--yes"]).exits(3);
    project.run_as_agent(&["retention", "clear", "note"]).exits(3);
    assert_eq!(project.json(&["retention", "apply", "--private"])["retired"], 0);
    assert_eq!(project.json(&["retention", "apply"])["retired"], 1);
}

#[test]
fn an_unusable_rule_is_refused() {
    let project = Project::new();
    let rules: [&[&str]; 6] = [
        &[],
        &["--retire-after", "0"],
        &["--retire-after", "6m"],
        &["--forget-after", "1.5y"],
        &["--forget-after", "99999999y"],
        &["--retire-after", "1y", "--forget-after", "30d"],
    ];
    for rule in rules {
        project.run(&[&["retention", "set", "note"], rule].concat()).exits(2);
    }
    assert_eq!(project.json(&["retention"])["rules"], json!([]));
}

#[test]
fn a_card_falls_due_on_the_day_and_is_spared_if_it_changes_after_the_preview() {
    let (person, start) = (Actor::person(Door::Library), Timestamp::now());
    let after = |service: Service, days: i64| service.with_clock(move || start + (24 * days).hours());
    let service = after(Service::transient(None).unwrap(), 0);
    let card = service.call(&person, Remember::new("We use PostgreSQL")).unwrap().card.unwrap().id;
    let rule = RetentionRule { kind: Kind::Decision, retire_after: None, forget_after: Some(30) };
    service.call(&person, SetRetention { rule, why: None }).unwrap();

    let service = after(service, 29);
    assert_eq!(service.call(&person, ShowRetention).unwrap().due, []);
    let service = after(service, 30);
    let preview = service.call(&person, ShowRetention).unwrap();
    assert_eq!(preview.due[0].age, 30);
    service.call(&person, ChangeState::new(StateChange::Retire, card.as_str(), "Moved on")).unwrap();
    assert_eq!(service.call(&person, ApplyRetention(preview)).unwrap().forgotten, 0);
}
