//! A memory that is large enough for rows to wait on disk, and for `forget` to pass over blocks of events.

use serde_json::json;

use crate::support::Project;

#[test]
fn the_end_of_a_long_file_is_imported_and_forgotten_like_its_start() {
    let project = Project::new();
    let mut rows = Vec::from_iter(
        (0..10_300).map(|n| json!({ "key": format!("k{n}"), "text": format!("Bin b{n}x is full") })),
    );
    rows[5]["supersedes"] = "k10200".into();
    rows[10_250]["supersedes"] = "k10100".into();
    rows[10_260]["key"] = "k10010".into();
    rows[700]["text"] = "The courier is Zanzibari Freight".into();
    rows[3_000]["source"] = "A call with Zanzibari".into();
    rows[10_290]["text"] = "They say the courier is Zanzibari Freight".into();
    project.write("rows.jsonl", Vec::from_iter(rows.iter().map(ToString::to_string)).join("\n"));
    let report = project.json(&["import", "rows.jsonl"]);
    assert_eq!(report["states"], json!({ "current": 10_297, "superseded": 2 }));
    assert!(report["skipped"][0]["reason"].as_str().unwrap().starts_with("line 10261: the key `k10010`"));
    assert_eq!(project.json(&["show", "k10200"])["state"], "superseded");

    let ids = ["k700", "k3000", "k10290"]
        .map(|key| project.json(&["show", key])["id"].as_str().unwrap().to_owned());
    let offered = project.run(&["forget", "k700", "--dry-run"]).exits(0).stdout;
    assert!(ids.iter().all(|id| offered.contains(id)), "{offered}");
    ids.iter().for_each(|id| drop(project.json(&["forget", id, "--yes"])));
    assert!(!crate::team::site::holds(&project.data(), "anzibari"));
}
