//! Days are the user's, and one value holds on each.

use jiff::Timestamp;
use jiff::civil::Date;
use jiff::tz::Offset;
use serde_json::{Value, json};

use super::{each, export, files_with, read};
use crate::support::{Project, Run};

const QUESTION: &str = "What does the book cost?";

fn day_at(hours_east: i8) -> Date {
    Offset::constant(hours_east).to_datetime(Timestamp::now()).date()
}

fn answers_on(project: &Project, day: &str) -> Vec<String> {
    let packet = project.run(&["ask", QUESTION, "--as-of", day, "--json"]).json();
    each(&packet["selected"], "text").into_iter().map(str::to_owned).collect()
}

#[cfg(unix)]
#[test]
fn today_is_the_day_where_the_user_is() {
    // At any moment, it is another day than UTC's in at least one of these.
    for (zone, hours_east) in [("<+14>-14", 14), ("<-12>12", -12)] {
        let project = Project::new();
        let run = |arguments: &[&str]| -> Value {
            Run::of(project.command(arguments).arg("--json").env("TZ", zone), "").json()
        };
        let before = day_at(hours_east).to_string();
        let card = run(&["remember", "The book costs $18", "--valid-from", &before])["card"].take();
        let today: Date = card["date"].as_str().unwrap().parse().unwrap();
        assert!([before, day_at(hours_east).to_string()].contains(&today.to_string()), "{card}");
        assert_eq!(run(&["ask", QUESTION])["status"], "answered");
        assert_eq!(run(&["ask", QUESTION, "--as-of", &today.to_string()])["status"], "answered");
        assert_eq!(
            run(&["ask", QUESTION, "--as-of", &today.yesterday().unwrap().to_string()])["status"],
            "unknown"
        );
    }
}

#[test]
fn a_replacement_from_a_later_day_leaves_the_old_card_in_force() {
    let by_flag = Project::new();
    by_flag.remember(&["The book costs $18", "--topic", "price"]);
    by_flag.remember(&["The book costs $20", "--topic", "price", "--replace", "--valid-from", "2099-03-01"]);
    let by_import = Project::new();
    let rows = [
        json!({ "key": "a", "text": "The book costs $18", "date": "2020-01-01" }),
        json!({ "key": "b", "text": "The book costs $20", "date": "2099-03-01", "supersedes": "a" }),
    ];
    by_import.write("rows.json", json!(rows).to_string());
    by_import.json(&["import", "rows.json"]);
    for project in [by_flag, by_import] {
        assert_eq!(each(&project.ask(QUESTION)["selected"], "text"), ["The book costs $18"]);
        assert_eq!(answers_on(&project, "2099-02-28"), ["The book costs $18"]);
        assert_eq!(answers_on(&project, "2099-03-01"), ["The book costs $20"]);
    }
}

#[test]
fn a_replacement_that_is_called_off_replaces_nothing() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price"]);
    let planned = project.remember(&[
        "The book costs $20",
        "--topic",
        "price",
        "--replace",
        "--valid-from",
        "2099-03-01",
    ]);
    project.json(&["reject", &planned, "--why", "Paper got cheaper"]);
    assert_eq!(answers_on(&project, "2099-06-01"), ["The book costs $18"]);
}

#[test]
fn on_a_day_that_two_cards_share_the_one_that_begins_holds() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price", "--valid-until", "2099-03-01"]);
    project.remember(&["The book costs $20", "--topic", "price", "--valid-from", "2099-03-01"]);
    assert_eq!(answers_on(&project, "2099-02-28"), ["The book costs $18"]);
    assert_eq!(answers_on(&project, "2099-03-01"), ["The book costs $20"]);
}

#[test]
fn a_chain_of_replacements_survives_calling_any_of_them_off() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price"]);
    let [first, second] = [("$20", "2099-03-01"), ("$22", "2099-06-01")].map(|(price, day)| {
        project.remember(&[
            &format!("The book costs {price}"),
            "--topic",
            "price",
            "--replace",
            "--valid-from",
            day,
        ])
    });
    project.json(&["reject", &first, "--why", "Too soon"]);
    assert_eq!(each(&project.ask(QUESTION)["selected"], "text"), ["The book costs $18"]);
    assert_eq!(answers_on(&project, "2099-05-31"), ["The book costs $18"]);
    assert_eq!(answers_on(&project, "2099-06-01"), ["The book costs $22"]);
    project.json(&["retire", &second, "--why", "Paper got cheaper"]);
    assert_eq!(answers_on(&project, "2099-06-01"), ["The book costs $18"]);
    assert_eq!(project.json(&["status"])["states"], json!({ "current": 1, "rejected": 1, "retired": 1 }));
}

#[test]
fn lists_and_exports_say_when_a_replacement_begins() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price"]);
    project.remember(&["The book costs $20", "--topic", "price", "--replace", "--valid-from", "2099-03-01"]);
    project.json(&["export", "--format", "mermaid", "--topic", "price", "--output", "chart.mmd"]);
    for shown in [project.run(&["list"]).stdout, read(&project, "chart.mmd")] {
        assert!(shown.contains("until 2099-02-28") && shown.contains("from 2099-03-01"), "{shown}");
    }
    export(&project, "csv", "cards.csv");
    assert!(read(&project, "cards.csv").contains("2099-02-28"));
    export(&project, "markdown", "notes");
    assert!(read(&project, "notes/index-by-topic.md").contains("superseded from 2099-03-01"));
    assert_eq!(files_with(&project.folder, "superseded_from: 2099-03-01").len(), 1);
    assert_eq!(project.json(&["import", "notes", "cards.csv"])["unchanged"], 4);
}

#[test]
fn replacing_does_not_call_off_a_later_change_unasked() {
    let project = Project::new();
    project.remember(&["The book costs $18", "--topic", "price"]);
    let planned = project.remember(&[
        "The book costs $22",
        "--topic",
        "price",
        "--replace",
        "--valid-from",
        "2099-06-01",
    ]);
    let sooner = ["remember", "The book costs $20", "--topic", "price", "--valid-from", "2099-03-01"];
    assert!(project.run(&[&sooner[..], &["--replace"]].concat()).exits(2).stderr.contains(&planned));
    project.json(&[&sooner[..], &["--supersedes", &planned]].concat());
    assert_eq!(super::current_texts(&project), ["The book costs $18", "The book costs $20"]);
    assert_eq!(answers_on(&project, "2099-02-28"), ["The book costs $18"]);
    assert_eq!(answers_on(&project, "2099-06-01"), ["The book costs $20"]);
}
