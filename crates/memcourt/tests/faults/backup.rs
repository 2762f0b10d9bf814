use std::fs;

use serde_json::json;

use super::{assert_says, current, symptoms};
use crate::support::Project;
use crate::team::site::{Site, holds};

#[test]
fn a_backup_brings_cards_branches_and_private_cards_to_another_machine_without_the_key() {
    let (project, elsewhere) = (Project::new(), Project::new());
    project.remember(&["The fee is 10 euros"]);
    project.remember(&["My floor is 12 percent", "--private"]);
    project.json(&["branch", "idea"]);
    project.run_as_agent(&["backup", "saved"]).exits(3);
    assert_eq!(
        project.json(&["backup", "saved"]),
        json!({ "output": "saved", "events": 3, "private_events": 2, "global_events": null })
    );
    let saved = project.folder.join("saved");
    assert!(!holds(&saved, fs::read_to_string(project.data().join("signing.key")).unwrap().trim()));

    let path = saved.to_str().unwrap();
    elsewhere.run_as_agent(&["restore", path]).exits(3);
    elsewhere.run(&["restore", saved.join("private.jsonl").to_str().unwrap()]).exits(2);
    assert_eq!(elsewhere.json(&["restore", path])["shared"]["set_aside"], json!(null));
    for command in [&["log"][..], &["list", "--all"], &["branch"], &["verify"], &["verify", "--private"]] {
        assert_eq!(elsewhere.json(command), project.json(command));
    }
    assert_eq!(symptoms(&elsewhere), ["other_key", "other_key"]);
}

#[test]
fn a_backup_holds_all_that_was_acknowledged_while_others_go_on_writing() {
    let project = Project::new();
    std::thread::scope(|scope| {
        for writer in 0..2 {
            let project = &project;
            scope.spawn(move || {
                (0..12)
                    .for_each(|n| drop(project.remember(&[&format!("Entry {n} of {writer}"), "--kind=note"])))
            });
        }
        for n in 0..5 {
            let id = project.remember(&[&format!("Marker {n}"), "--kind=note"]);
            let events = project.json(&["backup", "saved"])["events"].take();
            assert_eq!(project.json(&["verify", "saved/ledger.jsonl"])["events"], events);
            assert!(holds(&project.folder.join("saved"), &id));
        }
    });
}

#[test]
fn neither_command_overwrites_another_memory_and_a_bad_backup_changes_nothing() {
    let (project, other) = (Project::new(), Project::new());
    project.remember(&["The fee is 10 euros"]);
    other.remember(&["The rent is 90 euros"]);
    let saved = project.folder.join("saved");
    project.json(&["backup", "saved"]);
    assert_says(&other.run(&["backup", saved.to_str().unwrap()]).exits(2), "name another folder");
    assert_says(&other.run(&["restore", saved.to_str().unwrap(), "--discard-later"]).exits(2), "init --new");
    assert!(current(&other).contains("The rent is 90 euros"));

    project.remember(&["Invoices are monthly"]);
    let before = project.json(&["verify"]);
    assert_says(&project.run(&["restore", "saved"]).exits(0), "--discard-later");
    let file = saved.join("ledger.jsonl");
    fs::write(&file, fs::read_to_string(&file).unwrap().replace("10 euros", "11 euros")).unwrap();
    project.run(&["restore", "saved", "--discard-later"]).exits(4);
    assert_eq!(project.json(&["verify"]), before);
}

#[test]
fn going_back_records_the_abandoned_head_and_forgets_again() {
    let project = Project::new();
    let secret = project.remember(&["Paper is bought from Quillfeathers."]);
    project.remember(&["The fee is 10 euros"]);
    project.json(&["backup", "saved"]);
    project.json(&["forget", &secret, "--why", "They asked", "--yes"]);
    project.remember(&["Invoices are monthly"]);
    project.json(&["backup", "later"]);
    let head = project.json(&["verify"])["head"].take();

    let restored = project.json(&["restore", "saved", "--discard-later"])["shared"].take();
    assert_eq!(restored["abandoned"], json!({ "seq": 5, "hash": head }));
    assert_eq!(restored["forgotten"], json!([secret]));
    assert_eq!(Vec::from_iter(current(&project)), ["The fee is 10 euros"]);
    assert!(!holds(&project.data(), "uillfeath"));
    assert!(holds(restored["set_aside"].as_str().unwrap().as_ref(), "Invoices are monthly"));
    project.json(&["export", "--output", "now.jsonl"]);
    project.json(&["verify", "now.jsonl"]);
    let exported = fs::read_to_string(project.folder.join("now.jsonl")).unwrap();
    assert!(exported.contains(&format!(r#"{{"abandons":{{"hash":{head},"seq":5}},"act":"restore""#)));
    assert_says(&project.run(&["log"]).exits(0), "had reached event 5");

    assert_says(&project.run(&["restore", "later"]).exits(2), "different courses");
    project.run(&["backup", "later"]).exits(2);
}

#[test]
fn what_was_forgotten_stays_so_when_the_database_is_lost_and_even_in_a_new_memory() {
    let project = Project::new();
    project.write("rows.jsonl", r#"{"text": "Ink is bought from Jabberwockies.", "key": "ink"}"#);
    let secret = project.remember(&["Paper is bought from Quillfeathers."]);
    project.json(&["backup", "saved"]);
    project.json(&["import", "rows.jsonl"]);
    for card in [&secret, "ink"] {
        project.json(&["forget", card, "--why", "They asked", "--yes"]);
    }
    fs::remove_file(project.database()).unwrap();
    assert_says(&project.run(&["list"]).exits(4), "memcourt restore");
    assert_says(&project.run(&["doctor", "--repair"]).exits(4), "memcourt restore");
    for _ in 0..2 {
        assert_eq!(project.json(&["restore", "saved"])["shared"]["forgotten"].as_array().unwrap().len(), 2);
        assert_eq!(project.json(&["import", "rows.jsonl"])["added"], 0);
        assert!(!holds(&project.data(), "uillfeath") && !holds(&project.data(), "abberwock"));
        project.json(&["init", "--new"]);
    }
}

#[test]
fn a_replica_is_repaired_from_its_server_and_never_from_a_backup() {
    let site = Site::start(Project::new(), Vec::new());
    let laptop = site.laptop("ana", "editor");
    laptop.remember(&["The fee is 10 euros"]);
    laptop.json(&["backup", "saved"]);
    site.project.json(&["backup", "saved"]);
    laptop.remember(&["Invoices are monthly"]);
    fs::write(laptop.database(), "not a database").unwrap();
    assert_says(&laptop.run(&["restore", "saved"]).exits(2), "doctor --repair");
    laptop.json(&["doctor", "--repair"]);
    laptop.remember(&["Receipts are kept for a year"]);
    assert_eq!(laptop.json(&["verify"]), site.project.json(&["verify"]));

    // The server goes on serving a database that was rewritten under it, and the laptop sees the rollback.
    site.project.json(&["restore", "saved", "--discard-later"]);
    assert_eq!(current(&site.laptop("ben", "reader")).len(), 1);
    laptop.run(&["sync"]).exits(4);
    fs::write(laptop.database(), "not a database").unwrap();
    assert_says(&laptop.run(&["doctor", "--repair"]).exits(4), "does not continue");
}
