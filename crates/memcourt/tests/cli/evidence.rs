use serde_json::json;

use super::each;
use crate::support::Project;

const CODE: &str = "one\ntwo\nthree\nfour\n";

#[test]
fn every_recall_rechecks_the_cited_lines() {
    let project = Project::new();
    project.write("src/a.txt", CODE);
    let id = project.remember(&["Two comes before three", "--evidence", "src/a.txt:2-3"]);
    let cases = [
        (CODE, "unchanged", [2, 3]),
        ("one\r\ntwo\r\nthree\r\nfour\r\n", "unchanged", [2, 3]),
        ("ONE\ntwo\nthree", "unchanged", [2, 3]),
        ("zero\none\ntwo\ntwo\nthree\n", "moved", [4, 5]),
        ("two\nthree\n", "moved", [1, 2]),
        ("one\ntwo\n3\nfour\n", "changed", [2, 3]),
        ("", "changed", [2, 3]),
    ];
    for (content, status, lines) in cases {
        project.write("src/a.txt", content);
        let card = &project.ask("What comes before three?")["selected"][0];
        assert_eq!(
            (&card["evidence"][0]["status"], &card["evidence"][0]["lines"]),
            (&json!(status), &json!(lines)),
            "{content:?}"
        );
        assert_eq!(card["stale"], status == "changed");
    }
    let path = project.folder.join("src/a.txt");
    std::fs::remove_file(&path).unwrap();
    assert_eq!(project.json(&["show", &id])["evidence"][0]["status"], "missing");
    std::fs::create_dir(&path).unwrap();
    assert_eq!(project.json(&["show", &id])["evidence"][0]["status"], "unreadable");
}

#[test]
fn drift_spreads_to_derived_cards_until_it_is_affirmed() {
    let project = Project::new();
    project.write("a.txt", CODE);
    let source = project.remember(&["There are four numbers", "--evidence", "a.txt"]);
    let derived = project.remember(&["The list is short", "--derived-from", &source]);
    project.json(&["check"]);
    project.write("a.txt", "1\n2\n3\n4\n");
    assert_eq!(each(&project.run(&["check", "--json"]).exits(3).json()["drifted"], "id"), [&source]);
    assert_eq!(project.json(&["show", &derived])["stale"], true);
    project.json(&["affirm", &source, "--why", "Only the spelling changed"]);
    project.json(&["check"]);
    assert_eq!(project.json(&["show", &derived])["stale"], false);
}

#[test]
fn evidence_is_typed_from_the_current_folder_and_stays_inside_the_workspace() {
    let mut project = Project::new();
    project.write("src/a.txt", CODE);
    std::fs::write(project.scratch().join("outside.txt"), CODE).unwrap();
    project.folder.push("src");
    assert_eq!(
        project.json(&["remember", "It counts", "--evidence", "a.txt"])["card"]["evidence"][0]["path"],
        "src/a.txt"
    );
    let refusal =
        |citation| project.run(&["remember", "It is cited", "--evidence", citation]).exits(2).stderr;
    assert!(refusal("../../outside.txt").contains("outside the workspace"));
    assert!(refusal("a.txt:3-9").contains("has lines 1-4"));
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(project.scratch().join("outside.txt"), project.folder.join("link.txt"))
            .unwrap();
        assert!(refusal("link.txt").contains("outside the workspace"));
    }
}
