//! Runs each fuzz target once on a sound input, and on each input that fuzzing found.

mod targets;

use crate::faults::{edit_payload, write_rows};
use crate::support::Project;

#[test]
fn every_target_takes_a_sound_input() {
    let project = Project::new();
    write_rows(&project, "rows.jsonl", 2);
    project.json(&["import", "rows.jsonl"]);
    project.json(&["export", "--output", "ledger.jsonl"]);
    let ledger = std::fs::read_to_string(project.folder.join("ledger.jsonl")).unwrap();
    // Otherwise the fuzzer would never get past a signature.
    project.write("altered.jsonl", targets::signed_afresh(&ledger.replace("Shelf", "Drawer")).unwrap());
    assert_eq!(project.json(&["verify", "altered.jsonl"])["events"], 3);

    targets::ledger(ledger.as_bytes());
    targets::records(b"md\n# Deploy weekly\n\nStatus: accepted\n");
    targets::shell("ls | head");
    targets::hook(edit_payload(&project, "a.rs").as_bytes());
    targets::policy("after.discount > 30");
    targets::statements("The fee is 10 euros\tThe fee is 12 euros");
}

#[test]
fn a_signed_ledger_whose_changes_do_not_fit_together_is_not_restored() {
    let (project, other) = (Project::new(), Project::new());
    let card = project.remember(&["Shelf one holds maps"]);
    project.json(&["retire", &card, "--why", "They have moved"]);
    project.json(&["export", "--output", "ledger.jsonl"]);
    let ledger = std::fs::read_to_string(project.folder.join("ledger.jsonl")).unwrap();
    // The second event still names the first words by their hash.
    other.write("altered.jsonl", targets::signed_afresh(&ledger.replace("Shelf", "Drawer")).unwrap());
    other.run(&["import", "altered.jsonl"]).exits(4);
    assert_eq!(other.json(&["verify"])["events"], 1);
}
