use serde_json::{Value, json};

use super::provider::{Answer, Provider, credential};
use crate::support::Project;

const NOTES: &str = "# Monday\n\nShould we print in colour?\nDecision: We will price the paperback\nat $18 because printing costs rose.\n";

fn cards(cards: &[(&str, &str)]) -> Answer {
    let card = |(quote, text): &(&str, &str)| json!({ "quote": quote, "text": text, "kind": "decision", "topic": "price", "why": "" });
    Answer::says(json!({ "cards": cards.iter().map(card).collect::<Vec<_>>() }))
}

fn assert_anchored_proposal(project: &Project, extraction: &Value) {
    let [card] = extraction["proposed"].as_array().unwrap().as_slice() else { panic!("{extraction}") };
    assert_eq!((&card["state"], &card["authority"]), (&json!("proposed"), &json!("agent")));
    assert_eq!(
        (&card["evidence"][0]["path"], &card["evidence"][0]["lines"]),
        (&json!("notes.md"), &json!([4, 5]))
    );
    assert_eq!(project.json(&["list"])["cards"], json!([]));
    assert_eq!(project.json(&["review"])["proposed"][0]["id"], card["id"]);
}

#[test]
fn labelled_decisions_are_found_however_the_file_was_saved() {
    let wide = format!("\u{feff}{NOTES}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in
        [NOTES.into(), NOTES.replace('\n', "\r\n").into_bytes(), NOTES.replace('\n', "\r").into_bytes(), wide]
    {
        let project = Project::new();
        project.write("notes.md", bytes);
        let extraction = project.json(&["extract", "notes.md"]);
        assert_anchored_proposal(&project, &extraction);
        assert_eq!(
            extraction["proposed"][0]["text"],
            "We will price the paperback at $18 because printing costs rose."
        );
    }
}

#[test]
fn what_was_rejected_is_not_proposed_again() {
    let project = Project::new();
    project.write("notes.md", NOTES);
    let first = project.json(&["extract", "notes.md"]);
    project.json(&["reject", first["proposed"][0]["id"].as_str().unwrap(), "--why", "Misheard"]);
    let again = project.json(&["extract", "notes.md"]);
    assert_eq!((&again["proposed"], &again["known"]), (&json!([]), &json!(1)));
}

#[test]
fn a_models_card_is_kept_only_if_its_quote_is_in_the_file() {
    let project = Project::new();
    project.write("notes.md", format!("{NOTES}\nThe token is {}\n", credential()));
    let provider = Provider::giving([cards(&[
        ("We will price the paperback at $18", "The paperback costs $18."),
        ("We decided to print in colour.", "Books are printed in colour."),
        ("price the paperback at $1", "The paperback costs $1."),
        ("We", "Everything is free."),
    ])]);
    let run = provider.run(&project, &["extract", "notes.md", "--json"]).exits(0);
    assert!(run.stderr.contains("all of notes.md, in 1 request"));
    assert_anchored_proposal(&project, &run.json());
    assert_eq!(run.json()["dropped"].as_array().unwrap().len(), 3);
}

#[test]
fn a_dropped_connection_is_retried_and_a_failure_keeps_the_parts_before_it() {
    let project = Project::new();
    project.write("notes.md", format!("{NOTES}{}", "Small talk about the weather.\n".repeat(700)));
    let refused = Provider::giving([Answer::says("Sorry")]).run(&project, &["extract", "notes.md"]).exits(1);
    assert!(refused.stderr.contains("Nothing was proposed"));
    let provider = Provider::giving([
        Answer::dropped(),
        cards(&[("price the paperback", "It has a price.")]),
        Answer::says("Sorry"),
    ]);
    let run = provider.run(&project, &["extract", "notes.md", "--json"]).exits(1);
    assert!(run.stderr.contains("Only 1 of the 2 parts"), "{run:?}");
    assert_eq!(run.json()["proposed"][0]["text"], "It has a price.");
    provider.run(&project, &["extract", "notes.md", "--no-model", "--dry-run"]).exits(0);
    assert_eq!(provider.requests().len(), 3);
}

#[test]
fn a_file_outside_the_workspace_is_named_but_not_cited() {
    let project = Project::new();
    project.write("../chat.txt", NOTES);
    let extraction = project.json(&["extract", "../chat.txt"]);
    assert_eq!(extraction["proposed"][0]["source"], "chat.txt:4-5");
    assert_eq!(extraction["warnings"].as_array().unwrap().len(), 1);
    project.write("photo.png", b"\x89PNG\0\0\0\x01\x02");
    project.run(&["extract", "photo.png"]).exits(2);
}

#[test]
fn without_a_model_the_other_sentences_are_offered_and_can_be_picked() {
    let project = Project::new();
    project.remember(&["The timeout is 30 seconds", "--date", "2025-01-01"]);
    project.write("2025-03-04 weekly.md", "Lunch was late.\n\nThe timeout is 60 seconds.\n");
    project.json(&["import", "2025-03-04 weekly.md"]);
    let offered = project.json(&["extract", "2025-03-04 weekly.md"]);
    assert_eq!((&offered["proposed"], &offered["ranked"]), (&json!([]), &json!(false)));
    assert_eq!(offered["others"][1]["replaces"]["text"], "The timeout is 30 seconds");
    let picked = &project.json(&["extract", "2025-03-04 weekly.md", "--pick", "2"])["proposed"][0];
    assert_eq!(
        (&picked["text"], &picked["date"]),
        (&json!("The timeout is 60 seconds."), &json!("2025-03-04"))
    );
    project.run(&["extract", "2025-03-04 weekly.md", "--pick", "9"]).exits(2);
}
