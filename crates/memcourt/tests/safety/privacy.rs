//! A private export says so, and no import makes its cards shared.

use serde_json::json;

use super::{current_texts, each, files_with};
use crate::support::Project;
use crate::team::site::Site;

const FLOOR: &str = "My royalty floor is 12 percent";

fn with_private_card() -> Project {
    let project = Project::new();
    project.remember(&[FLOOR, "--topic", "floor", "--private"]);
    project
}

#[test]
fn a_private_export_is_taken_only_as_private_on_any_machine() {
    for (format, name) in [("ledger", "out.jsonl"), ("csv", "out.csv"), ("markdown", "out")] {
        let (project, elsewhere) = (with_private_card(), Project::new());
        project.json(&["export", "--private", "--format", format, "--output", name]);
        let path = project.folder.join(name);
        for importer in [&project, &elsewhere] {
            let refused = importer.run(&["import", path.to_str().unwrap()]).exits(2);
            assert!(refused.stderr.contains("--private"), "{format}: {refused:?}");
            assert_eq!(importer.run_as_agent(&["list", "--all", "--json"]).json()["cards"], json!([]));
        }
        elsewhere.json(&["import", path.to_str().unwrap(), "--private"]);
        assert_eq!(each(&elsewhere.json(&["list", "--private"])["cards"], "text"), [FLOOR]);
        assert_eq!(elsewhere.run_as_agent(&["list", "--all", "--json"]).json()["cards"], json!([]));
    }
}

#[test]
fn a_private_chart_says_that_it_is() {
    let project = with_private_card();
    project.json(&[
        "export",
        "--private",
        "--format",
        "mermaid",
        "--topic",
        "floor",
        "--output",
        "floor.mmd",
    ]);
    assert_eq!(files_with(&project.folder, "private").len(), 1);
}

#[test]
fn a_backups_private_file_stays_private_under_another_name() {
    let (project, elsewhere) = (with_private_card(), Project::new());
    project.json(&["backup", "backup"]);
    let private = std::fs::read(project.folder.join("backup/private.jsonl")).unwrap();
    elsewhere.write("cards.jsonl", &private);
    elsewhere.write("backup/ledger.jsonl", &private);
    elsewhere.run(&["import", "cards.jsonl"]).exits(2);
    elsewhere.run(&["restore", "backup"]).exits(2);
    assert_eq!(elsewhere.run_as_agent(&["list", "--all", "--json"]).json()["cards"], json!([]));
}

#[test]
fn a_private_note_among_shared_ones_is_passed_over() {
    let (project, elsewhere) = (with_private_card(), Project::new());
    project.remember(&["Tea is free"]);
    project.json(&["export", "--format", "markdown", "--output", "vault/shared"]);
    project.json(&["export", "--private", "--format", "markdown", "--output", "vault/mine"]);
    let report = elsewhere.json(&["import", project.folder.join("vault").to_str().unwrap()]);
    assert!(report["skipped"].to_string().contains("--private"), "{report}");
    assert_eq!(current_texts(&elsewhere), ["Tea is free"]);
}

#[test]
fn an_agents_token_reads_no_file_by_citing_it() {
    let site = Site::start(Project::new(), Vec::new());
    let (agent, editor) = (site.token("bot", "agent"), site.token("ana", "editor"));
    site.project.write("salaries.txt", "Staff\nThessaly 90000\nEnd\n");
    let card = json!({ "text": "Pay is on file", "evidence": ["salaries.txt:2"] });
    let id = site.api(&agent, "cards", Some(card))["card"]["id"].take();
    site.project.write("salaries.txt", "Staff\nThessaly 91000\nEnd\n");
    let shown_to = |token: &str| {
        let stale = json!({ "why": "Still so", "drift": "as it was" });
        let affirmed =
            site.call(token, &format!("/api/v1/cards/{}/affirm", id.as_str().unwrap()), Some(stale));
        let hearing = site.api(token, "hearings", Some(json!({ "card": id })))["id"].take();
        let audit = site.api(token, &format!("hearings/{}/audit", hearing.as_str().unwrap()), None);
        [affirmed.1, audit.to_string()].map(|reply| reply.contains("91000"))
    };
    assert_eq!([shown_to(&agent), shown_to(&editor)], [[false, false], [true, true]]);
}

#[test]
fn a_private_table_stays_private_as_text_or_as_json() {
    let project = with_private_card();
    project.json(&["export", "--private", "--format", "csv", "--output", "table.txt"]);
    project.write("rows.json", json!([{ "text": FLOOR, "memcourt_private": "true" }]).to_string());
    for name in ["table.txt", "rows.json"] {
        assert!(project.run(&["import", name]).exits(2).stderr.contains("--private"));
    }
}
