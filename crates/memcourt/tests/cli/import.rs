use serde_json::{Value, json};

use super::each;
use crate::support::Project;

fn record(title: &str, status: &str, decision: &str) -> String {
    format!(
        "# {title}\n\n## Status\n\n{status}\n\n## Context\n\nWe must choose.\n\n## Decision\n\n{decision}\n"
    )
}

fn counts(report: &Value) -> [u64; 3] {
    ["added", "updated", "unchanged"].map(|name| report[name].as_u64().unwrap())
}

fn with_two_records() -> Project {
    let project = Project::new();
    project
        .write("adr/0001-redis.md", record("1. Cache in Redis", "Accepted", "We cache sessions in Redis."));
    project.write(
        "adr/0002-logs.md",
        record("2. Log as JSON", "Accepted", "Services log one JSON object a line."),
    );
    project
}

#[test]
fn a_dry_run_and_a_repeat_store_nothing() {
    let project = with_two_records();
    assert_eq!(counts(&project.json(&["import", "adr", "--dry-run"])), [2, 0, 0]);
    assert_eq!(project.json(&["verify"])["events"], 1);
    assert_eq!(counts(&project.json(&["import", "adr"])), [2, 0, 0]);
    assert_eq!(counts(&project.json(&["import", "adr"])), [0, 0, 2]);
    assert_eq!(project.json(&["verify"])["events"], 3);
}

#[test]
fn a_changed_file_is_marked_until_it_is_imported_again() {
    let project = with_two_records();
    project.json(&["import", "adr"]);
    project
        .write("adr/0001-redis.md", record("1. Cache in Redis", "Deprecated", "We cache sessions in Redis."));
    let card = project.json(&["show", "adr/0001-redis.md"]);
    assert_eq!(
        (&card["state"], &card["stale"], &card["evidence"][0]["now_states"]),
        (&json!("current"), &json!(true), &json!("retired"))
    );
    let report = project.json(&["import", "adr"]);
    assert_eq!(counts(&report), [0, 1, 1]);
    assert!(report["changes"][0]["changed"].as_array().unwrap().contains(&json!("state: current → retired")));
    assert_eq!(project.json(&["show", "adr/0001-redis.md"])["id"], card["id"]);
}

#[test]
fn a_later_record_supersedes_one_that_was_imported_before() {
    let project = with_two_records();
    project.json(&["import", "adr"]);
    project.write(
        "adr/0003-valkey.md",
        record("3. Cache in Valkey", "Accepted. Supersedes ADR-0001.", "We cache sessions in Valkey."),
    );
    project.json(&["import", "adr/0003-valkey.md"]);
    assert_eq!(
        each(&project.ask("Do we cache sessions in Redis?")["selected"], "key"),
        ["adr/0003-valkey.md"]
    );
    project.json(&["import", "adr"]);
    assert_eq!(project.json(&["show", "adr/0001-redis.md"])["state"], "superseded");

    project.write(
        "adr/0003-valkey.md",
        record("3. Cache in Valkey", "Rejected", "We cache sessions in Valkey."),
    );
    project.json(&["import", "adr"]);
    assert_eq!(project.json(&["show", "adr/0001-redis.md"])["state"], "current");
}

#[test]
fn mending_a_file_does_not_undo_what_was_decided_here() {
    let project = with_two_records();
    project.json(&["import", "adr"]);
    project.json(&["retire", "adr/0002-logs.md", "--why", "No services are left"]);
    project.write(
        "adr/0002-logs.md",
        record("2. Log as JSON", "Accepted", "Services log one JSON object on each line."),
    );
    assert_eq!(counts(&project.json(&["import", "adr"])), [0, 1, 1]);
    assert_eq!(project.json(&["show", "adr/0002-logs.md"])["state"], "retired");
}

#[test]
fn a_renamed_file_keeps_its_card_and_a_missing_one_retires_nothing() {
    let project = with_two_records();
    project.json(&["import", "adr"]);
    std::fs::rename(project.folder.join("adr"), project.folder.join("decisions")).unwrap();
    std::fs::remove_file(project.folder.join("decisions/0002-logs.md")).unwrap();
    assert_eq!(counts(&project.json(&["import", "decisions"])), [0, 1, 0]);
    assert_eq!(
        each(&project.json(&["list"])["cards"], "key"),
        ["decisions/0001-redis.md", "adr/0002-logs.md"]
    );
}

#[test]
fn one_bad_file_or_row_does_not_stop_the_rest() {
    let project = with_two_records();
    project.write("adr/0003-binary.md", [0, 159, 146, 150, 0, 0, 1, 2, 3]);
    let rows = [
        r#"{"key": "b", "text": "The fee is 12", "supersedes": "a"}"#,
        "{oops",
        r#"{"key": "a", "text": "The fee is 10"}"#,
        r#"{"text": "No key here"}"#,
    ];
    project.write("rows.jsonl", rows.join("\n"));
    let report = project.json(&["import", "adr", "rows.jsonl"]);
    assert_eq!(
        (counts(&report), each(&report["skipped"], "path")),
        ([5, 0, 0], vec!["adr/0003-binary.md", "rows.jsonl"])
    );
    assert!(each(&report["skipped"], "reason")[1].starts_with("line 2"));
    assert_eq!(each(&project.ask("What is the fee?")["selected"], "key"), ["b"]);
    assert_eq!(counts(&project.json(&["import", "rows.jsonl"])), [0, 0, 3]);
    project.run(&["import", "nowhere"]).exits(2);
}

#[test]
fn review_suggests_a_reversal_that_no_record_states() {
    let project = with_two_records();
    project.write(
        "adr/0003-valkey.md",
        record("3. Adopt Valkey", "Accepted", "We will move sessions from Redis to Valkey."),
    );
    project.json(&["import", "adr"]);
    let suggested = &project.json(&["review"])["reversals"][0];
    assert_eq!(
        [&suggested["later"]["key"], &suggested["earlier"]["key"]],
        ["adr/0003-valkey.md", "adr/0001-redis.md"]
    );
    assert_eq!(suggested["earlier"]["state"], "current");
    project.json(&["link", "adr/0003-valkey.md", "supersedes", "adr/0001-redis.md", "--why", "It does"]);
    assert_eq!(project.json(&["review"])["reversals"], json!([]));
}
