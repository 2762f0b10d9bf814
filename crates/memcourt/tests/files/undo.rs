use super::{EXPORT, cards, counts, edit, note_of, sample};
use crate::support::Project;

fn import(project: &Project, path: &str) -> String {
    project.json(&["import", path])["import"].as_str().unwrap().to_owned()
}

/// Retired, restored and kept.
fn undo(project: &Project, import: &str) -> [usize; 3] {
    let report = project.json(&["import", "--undo", import]);
    let count = |name: &str| report[name].as_u64().unwrap() as usize;
    [count("retired"), count("restored"), report["kept"].as_array().unwrap().len()]
}

#[test]
fn imports_are_undone_in_turn_and_can_be_made_again() {
    let project = Project::new();
    project.write("log.csv", sample("log.csv"));
    let first = import(&project, "log.csv");
    let shown = ["text", "state", "links"];
    let after_first = cards(&project, &shown);
    edit(&project, "log.csv", "5 €", "6 €");
    project.write("more.csv", "Decision,Supersedes\nMeet online,log.csv#D-2\n");
    let second = import(&project, ".");
    project.run_as_agent(&["import", "--undo", &second]).exits(3);
    project.json(&["import", "--undo", &second, "--dry-run"]);
    assert_eq!(undo(&project, &second), [1, 2, 0]);
    assert!(after_first.iter().all(|card| cards(&project, &shown).contains(card)));
    assert_eq!(undo(&project, &second), [0, 0, 0]);
    assert_eq!(undo(&project, &first), [3, 0, 0]);
    assert_eq!(cards(&project, &["state"]), ["retired"; 4]);

    assert_eq!(counts(&project.json(&["import", "."]))[0], 4);
    assert_eq!(cards(&project, &["state"]), ["current", "rejected", "superseded", "superseded"]);
    project.json(&["verify"]);
    project.run(&["import", "--undo", "0000000000"]).exits(2);
}

#[test]
fn what_was_decided_since_stays() {
    let project = Project::new();
    let old = project.remember(&["Meet at the café"]);
    project.write("a.csv", format!("key,text,supersedes\na,Meet online,{old}\nb,Bring cake,\n"));
    let batch = import(&project, "a.csv");
    project.json(&["amend", "a", "--text", "Meet online at six", "--why", "Agreed"]);
    assert_eq!(undo(&project, &batch), [1, 0, 2]);
    assert_eq!(
        cards(&project, &["text", "state"]),
        ["Bring cake | retired", "Meet at the café | superseded", "Meet online at six | current"]
    );
}

#[test]
fn an_imported_edit_is_undone_and_can_be_imported_again() {
    let project = Project::new();
    let id = project.remember(&["Meet on Mondays"]);
    project.json(&EXPORT);
    edit(&project, &note_of(&project, &id), "Mondays", "Fridays");
    assert_eq!(undo(&project, &import(&project, "notes")), [0, 1, 0]);
    assert_eq!(cards(&project, &["text"]), ["Meet on Mondays"]);
    assert_eq!(counts(&project.json(&["import", "notes"])), [0, 1, 0, 0]);
}
