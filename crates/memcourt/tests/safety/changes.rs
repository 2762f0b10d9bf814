//! A change is never dropped or half made.

use serde_json::json;

use super::current_texts;
use crate::support::Project;

#[test]
fn a_change_of_letter_case_is_a_change() {
    for (old, new) in [("The cap is 10 Mb", "The cap is 10 MB"), ("Run git branch -d", "Run git branch -D")] {
        let project = Project::new();
        project.remember(&[old, "--topic", "it"]);
        project.remember(&[new, "--topic", "it", "--replace"]);
        assert_eq!(current_texts(&project), [new]);
        let (first, second) =
            (project.remember(&[old, "--kind", "note"]), project.remember(&[new, "--kind", "note"]));
        assert_ne!(first, second);
    }
}

#[test]
fn a_repetition_still_adds_no_card() {
    let project = Project::new();
    assert_eq!(project.remember(&["Tea is free."]), project.remember(&["tea is  free"]));
}

#[test]
fn replace_replaces_its_own_kind_or_says_that_nothing_was_there() {
    let project = Project::new();
    project.remember(&["The gate code is on the fridge", "--topic", "gate", "--kind", "note"]);
    project.remember(&["The gate code is in the drawer", "--topic", "gate", "--kind", "note", "--replace"]);
    assert_eq!(current_texts(&project), ["The gate code is in the drawer"]);
    project.run(&["remember", "The gate stays open", "--topic", "gate", "--replace"]).exits(2);

    project.remember(&["The book costs $18", "--topic", "price/paperback"]);
    let mistyped = project.run(&["remember", "It is now $20", "--topic", "price/paperbak", "--replace"]);
    assert!(
        mistyped.stdout.contains("price/paperback") || mistyped.stderr.contains("price/paperback"),
        "{mistyped:?}"
    );
}

#[test]
fn an_undone_import_leaves_questions_as_they_were() {
    let project = Project::new();
    project.remember(&["Parcels are sent by post"]);
    let before = ["How are parcels sent?", "Who prints the posters?"].map(|question| project.ask(question));
    project.write(
        "log.csv",
        "Decision,Status\nParcels are sent by drone,accepted\nAcme prints the posters,rejected\n",
    );
    let import = project.json(&["import", "log.csv"]);
    project.json(&["import", "--undo", import["import"].as_str().unwrap()]);
    assert_eq!(
        ["How are parcels sent?", "Who prints the posters?"].map(|question| project.ask(question)),
        before
    );
    assert_eq!(project.json(&["import", "log.csv"])["added"], 2);
}

#[test]
fn affirm_follows_a_line_that_moved_and_changed_or_asks_where_it_is() {
    let project = Project::new();
    project.write("app.toml", "name = \"shop\"\nretries = 3\ncolour = \"red\"\n");
    let id = project.remember(&["Payments are retried", "--evidence", "app.toml:2"]);
    project.write("app.toml", "# Settings\nowner = \"us\"\nname = \"shop\"\nretries = 5\ncolour = \"red\"\n");
    let cited = project.json(&["affirm", &id, "--why", "Still so"])["card"]["evidence"][0]["lines"].take();
    assert_eq!(cited, json!([4, 4]));

    project.write("app.toml", "a = 1\nb = 2\nc = 3\nd = 4\nattempts = 5\n");
    assert!(project.run(&["affirm", &id, "--why", "Still so"]).exits(2).stderr.contains("--evidence"));
    assert_eq!(
        project.json(&["affirm", &id, "--evidence", "app.toml:5", "--why", "Renamed"])["card"]["stale"],
        false
    );
}

#[test]
fn affirm_does_not_pass_a_records_old_words_off_as_its_new_ones() {
    let project = Project::new();
    let record = |decision: &str| format!("# Hosting\n\nStatus: accepted\n\n## Decision\n\n{decision}\n");
    project.write("adr/0001-hosting.md", record("We host in Oslo."));
    project.json(&["import", "adr"]);
    project.write("adr/0001-hosting.md", record("We host in Turin."));
    let refused = project.run(&["affirm", "adr/0001-hosting.md", "--why", "Fine"]).exits(2);
    assert!(refused.stderr.contains("memcourt import adr/0001-hosting.md"), "{refused:?}");
    assert_eq!(project.json(&["show", "adr/0001-hosting.md"])["stale"], true);
}

#[test]
fn affirm_says_when_it_parts_a_card_from_its_source() {
    let project = Project::new();
    let source = project.remember(&["The survey ran in May"]);
    let id = project.remember(&["Readers prefer short chapters", "--derived-from", &source]);
    project.json(&["retire", &source, "--why", "Old"]);
    let affirmed = project.run(&["affirm", &id, "--why", "Still true"]).exits(0).stdout;
    assert!(affirmed.contains("`derived_from` link") && affirmed.contains(&source), "{affirmed}");
}

#[test]
fn a_card_never_gives_the_reason_for_its_opposite_outcome() {
    let project = Project::new();
    let idea =
        project.remember(&["We sell an audiobook", "--state", "rejected", "--why", "Narrators are dear"]);
    project.json(&["reopen", &idea, "--why", "Prices fell"]);
    project.json(&["adopt", &idea, "--why", "A narrator volunteered"]);
    let answer = project.run(&["ask", "Do we sell an audiobook?"]).exits(0).stdout;
    assert!(answer.contains("A narrator volunteered") && !answer.contains("Narrators are dear"), "{answer}");

    let plan = project.remember(&["We open a stall", "--why", "Footfall is high"]);
    project.json(&["reject", &plan, "--why", "The permit was refused"]);
    let card = project.run(&["show", &plan]).exits(0).stdout;
    assert!(card.contains("The permit was refused") && !card.contains("Footfall is high"), "{card}");
    assert!(project.json(&["why", &plan]).to_string().contains("Footfall is high"));
}

#[test]
fn a_table_is_not_read_without_some_of_its_columns() {
    let project = Project::new();
    let row = |start: &str, end: &str| format!("{start}{}{end}\n", ",".repeat(1_000));
    project.write("wide.csv", row("Decision", "Status") + &row("Tea is free", "rejected"));
    assert!(project.run(&["import", "wide.csv"]).exits(2).stderr.contains("1000 columns"));
    project.write("padded.csv", row("Decision", "") + &row("Tea is free", ""));
    assert_eq!(project.json(&["import", "padded.csv"])["added"], 1);
}

#[test]
fn a_card_that_an_undo_put_back_answers_with_its_own_reason_alone() {
    let project = Project::new();
    let id = project.remember(&["The book costs 12 euros", "--why", "Paper is cheap"]);
    project.write(
        "rows.jsonl",
        json!({ "key": "a", "text": "The book costs 14 euros", "supersedes": id }).to_string(),
    );
    project.json(&["import", "--undo", project.json(&["import", "rows.jsonl"])["import"].as_str().unwrap()]);
    let card = project.json(&["show", &id]);
    assert_eq!((&card["rationale"], &card["state_reason"]), (&json!("Paper is cheap"), &json!(null)));
}
