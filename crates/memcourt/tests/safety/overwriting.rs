//! No file or card is overwritten unasked.

use std::fs;

use super::{current_texts, export, read};
use crate::support::Project;

fn with_card() -> Project {
    let project = Project::new();
    project.remember(&["Tea is free", "--topic", "drinks"]);
    project
}

fn exporting<'a>(format: &'a str, output: &'a str, more: &[&'a str]) -> Vec<&'a str> {
    let topic: &[&str] = if format == "mermaid" { &["--topic", "drinks"] } else { &[] };
    [&["export", "--format", format, "--output", output], topic, more].concat()
}

#[test]
fn an_export_replaces_only_its_own_or_what_force_names() {
    for format in ["ledger", "csv", "mermaid"] {
        let (project, stranger) = (with_card(), with_card());
        project.write("thesis.txt", "Years of work\n");
        assert!(project.run(&exporting(format, "thesis.txt", &[])).exits(2).stderr.contains("--force"));
        assert_eq!(read(&project, "thesis.txt"), "Years of work\n");

        let theirs = project.folder.join("theirs");
        stranger.json(&exporting(format, theirs.to_str().unwrap(), &[]));
        project.run(&exporting(format, "theirs", &[])).exits(2);

        project.json(&exporting(format, "thesis.txt", &["--force"]));
        project.remember(&["Tea costs a coin", "--topic", "drinks", "--replace"]);
        project.json(&exporting(format, "thesis.txt", &[]));
        assert!(read(&project, "thesis.txt").contains("Tea costs a coin"));
    }
}

#[test]
fn an_export_that_was_edited_is_kept() {
    let project = with_card();
    export(&project, "csv", "cards.csv");
    project.write("cards.csv", read(&project, "cards.csv") + "My own row\n");
    project.run(&exporting("csv", "cards.csv", &[])).exits(2);
    assert!(read(&project, "cards.csv").ends_with("My own row\n"));
}

#[test]
fn nothing_is_written_into_the_data_folder_even_by_force() {
    let project = with_card();
    let key = project.data().join("signing.key");
    let mut targets = vec![key.clone(), project.database(), project.folder.join("../data/new")];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink(&key, project.folder.join("link")).unwrap();
        targets.push(project.folder.join("link"));
    }
    let before = fs::read(&key).unwrap();
    for target in targets.iter().map(|target| target.to_str().unwrap()) {
        for format in ["ledger", "csv", "markdown"] {
            project.run(&exporting(format, target, &["--force"])).exits(2);
        }
        project.run(&["backup", target]).exits(2);
        project.run(&["hear", "lifeboat", "--replay", "--output", target]).exits(2);
    }
    assert_eq!(fs::read(&key).unwrap(), before);
    assert_eq!(project.json(&["verify"])["events"], 2);
}

#[test]
fn two_files_may_use_one_key_and_each_updates_its_own_card() {
    let row = r#"{"key": "D1", "text": "TEXT"}"#;
    let table = "ID,Decision\nD1,TEXT\n";
    for (first, second, form) in
        [("shop.jsonl", "novel.jsonl", row), ("shop/decisions.csv", "novel/decisions.csv", table)]
    {
        let content = |text| form.replace("TEXT", text);
        let project = Project::new();
        project.write(first, content("Refunds take 30 days"));
        project.write(second, content("The narrator is unreliable"));
        project.json(&["import", first]);
        assert_eq!(project.json(&["import", second])["added"], 1);
        project.write(first, content("Nothing is refunded"));
        assert_eq!(project.json(&["import", first])["updated"], 1);
        assert_eq!(current_texts(&project), ["Nothing is refunded", "The narrator is unreliable"]);
    }
}

#[test]
fn an_import_that_reads_nothing_exits_with_2() {
    let project = Project::new();
    project.write("empty/picture.png", "x");
    project.write("broken.jsonl", "{not json\n");
    project.write("good.jsonl", r#"{"text": "Tea is free"}"#);
    for paths in [&["empty"][..], &["broken.jsonl"], &["empty/picture.png", "broken.jsonl"]] {
        assert!(project.run(&[&["import"], paths].concat()).exits(2).stderr.contains("nothing was imported"));
    }
    assert_eq!(project.json(&["import", "broken.jsonl", "good.jsonl"])["added"], 1);
    assert_eq!(project.json(&["import", "good.jsonl"])["unchanged"], 1);
}

#[test]
fn a_file_that_is_gone_is_succeeded_only_by_one_with_its_rows() {
    let project = Project::new();
    let row = |key: &str, text: &str| format!("{}\n", serde_json::json!({ "key": key, "text": text }));
    let paperback = row("k1", "The paperback costs 12 euros");
    project.write("a.jsonl", paperback.clone() + &row("k2", "Tea is free"));
    project.json(&["import", "a.jsonl"]);
    fs::remove_file(project.folder.join("a.jsonl")).unwrap();
    project.write("b.jsonl", row("k1", "The hardback costs 22 euros"));
    assert_eq!(project.json(&["import", "b.jsonl"])["added"], 1);
    project.write("renamed.jsonl", paperback + &row("k2", "Tea costs a coin"));
    assert_eq!(project.json(&["import", "renamed.jsonl"])["added"], 0);
    assert_eq!(
        current_texts(&project),
        ["Tea costs a coin", "The hardback costs 22 euros", "The paperback costs 12 euros"]
    );
}

#[test]
fn an_import_does_not_undo_a_persons_correction() {
    let project = Project::new();
    let import = |text: &str, why: &str| {
        project.write("log.csv", format!("ID,Decision,Why\n1,{text},{why}\n"));
        project.json(&["import", "log.csv"])
    };
    import("We open at 7", "Bakers");
    project.json(&["amend", "log.csv#1", "--text", "We open at 9", "--why", "A slip"]);
    assert_eq!(import("We open at 7", "Commuters")["held"], 0);
    assert_eq!(current_texts(&project), ["We open at 9"]);
    project.json(&["amend", "log.csv#1", "--text", "We open at 10", "--why", "Another slip"]);
    assert_eq!(import("We open at 8", "Commuters")["held"], 1);
    assert_eq!(current_texts(&project), ["We open at 10"]);
    project.json(&[
        "adopt",
        project.json(&["review"])["proposed"][0]["id"].as_str().unwrap(),
        "--why",
        "So it is",
    ]);
    assert_eq!(import("We open at 6", "Commuters")["updated"], 1);
}
