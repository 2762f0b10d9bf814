use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::{Random, assert_says, current, setting, symptoms, write_rows};
use crate::support::Project;
use crate::team::site::holds;

fn filled(count: usize) -> (Project, BTreeSet<String>) {
    let project = Project::new();
    let texts = write_rows(&project, "rows.jsonl", count);
    project.json(&["import", "rows.jsonl"]);
    (project, texts)
}

fn alter(project: &Project, change: impl FnOnce(&mut Vec<u8>)) -> Vec<u8> {
    let mut bytes = fs::read(project.database()).unwrap();
    change(&mut bytes);
    fs::write(project.database(), &bytes).unwrap();
    bytes
}

/// Flips a bit wherever the database holds `words`.
fn flip_in(project: &Project, words: &str) -> Vec<u8> {
    alter(project, |bytes| {
        let places: Vec<usize> =
            (0..bytes.len()).filter(|at| bytes[*at..].starts_with(words.as_bytes())).collect();
        assert!(!places.is_empty());
        places.into_iter().for_each(|at| bytes[at + 2] ^= 1);
    })
}

/// Checks that the damage is reported with its way forward, and gives what the repair did.
#[track_caller]
fn repair(project: &Project) -> Value {
    assert_says(&project.run(&["verify"]).exits(4), "memcourt doctor");
    assert_eq!(symptoms(project), ["damaged"]);
    project.run_as_agent(&["doctor", "--repair"]).exits(3);
    let repaired = project.json(&["doctor", "--repair"])["repaired"]["shared"].take();
    project.json(&["verify"]);
    project.run(&["log"]).exits(0);
    repaired
}

#[test]
fn a_flipped_bit_in_a_cards_words_costs_that_card_alone_and_the_file_is_set_aside() {
    let (project, mut texts) = filled(20);
    let damaged = flip_in(&project, "Shelf 7 of");
    let repaired = repair(&project);
    texts.retain(|text| !text.starts_with("Shelf 7 of"));
    assert_eq!(current(&project), texts);
    assert_eq!((&repaired["kept"], repaired["lost"].as_array().unwrap().len()), (&json!(21), 1));
    let set_aside = Path::new(repaired["set_aside"].as_str().unwrap());
    assert_eq!(fs::read(set_aside.join("memory.db")).unwrap(), damaged);
    assert_eq!(symptoms(&project), ["set_aside"]);

    let id = project.ask("series number11")["selected"][0]["id"].take();
    let forget = ["forget", id.as_str().unwrap(), "--why", "They asked", "--yes"];
    assert_says(&project.run(&forget).exits(1), set_aside.to_str().unwrap());
    fs::remove_dir_all(set_aside).unwrap();
    project.json(&forget);
    assert!(!holds(&project.data(), "number11"));
}

#[test]
fn a_broken_event_costs_its_own_change_and_later_cards_erasures_and_policy_are_carried() {
    let project = Project::new();
    let secret = project.remember(&["Paper is bought from Quillfeathers."]);
    project.remember(&["The fee is 10 euros", "--topic", "fee"]);
    let broken = project.remember(&["The rent is 90 euros", "--priority", "7777"]);
    project.remember(&["The fee is 12 euros", "--topic", "fee", "--replace"]);
    project.remember(&["Rent is paid in advance", "--derived-from", &broken]);
    project.json(&["forget", &secret, "--why", "They asked", "--yes"]);
    project.json(&["policy", "apply", "strict"]);
    let policy = project.json(&["policy", "show"]);
    flip_in(&project, r#""priority":7777"#);
    let repaired = repair(&project);
    assert_eq!((&repaired["kept"], &repaired["abandoned"]["seq"]), (&json!(3), &json!(8)));
    assert_eq!(Vec::from_iter(current(&project)), ["Rent is paid in advance", "The fee is 12 euros"]);
    assert_eq!(project.ask("What is the fee?")["suppressed"][0]["text"], "The fee is 10 euros");
    assert_eq!(project.json(&["show", &secret])["state"], "forgotten");
    assert_eq!(project.json(&["policy", "show"]), policy);
}

#[test]
fn cards_outlive_the_first_event_and_the_files_header() {
    let (project, texts) = filled(20);
    let before = project.json(&["verify"]);
    alter(&project, |bytes| bytes[..4096].fill(0xff));
    repair(&project);
    assert_eq!(project.json(&["verify"]), before);

    fs::remove_dir_all(project.database().with_extension("set-aside")).unwrap();
    flip_in(&project, "genesis");
    assert_eq!(repair(&project)["carried"], 20);
    assert_eq!(current(&project), texts);
}

#[test]
fn a_backup_fills_the_gaps_and_the_later_events_are_kept() {
    let (project, _) = filled(20);
    project.json(&["backup", "saved"]);
    project.remember(&["Invoices are monthly"]);
    let before = project.json(&["verify"]);
    flip_in(&project, "Shelf 7 of");
    flip_in(&project, r#""seq":12,"#);
    assert_eq!(project.json(&["restore", "saved"])["shared"]["abandoned"], json!(null));
    assert_eq!(project.json(&["verify"]), before);
}

#[test]
fn a_database_that_was_cut_short_gives_up_what_its_remaining_pages_hold() {
    let (project, texts) = filled(120);
    project.json(&["backup", "saved"]);
    alter(&project, |bytes| bytes.truncate(bytes.len() / 2 + 100));
    assert_says(&project.run(&["ask", "series"]).exits(4), "doctor --repair");
    repair(&project);
    let left = current(&project);
    assert!(left.is_subset(&texts) && left.len() > 30, "{}", left.len());
    project.remember(&["Invoices are monthly"]);

    alter(&project, Vec::clear);
    project.run_as_agent(&["init"]).exits(3);
    project.json(&["restore", "saved"]);
    assert_eq!(current(&project), texts);
}

#[test]
fn an_old_copy_is_refused_until_a_person_goes_on_from_it_and_then_forgets_again() {
    let project = Project::new();
    let secret = project.remember(&["Paper is bought from Quillfeathers."]);
    let old = fs::read(project.database()).unwrap();
    project.json(&["forget", &secret, "--why", "They asked", "--yes"]);
    fs::write(project.database(), old).unwrap();
    assert_says(&project.run(&["remember", "More"]).exits(4), "old copy");
    let repaired = repair(&project);
    assert_eq!((&repaired["abandoned"]["seq"], &repaired["forgotten"]), (&json!(3), &json!([secret])));
    assert!(!holds(&project.data(), "uillfeath"));
    assert_eq!(symptoms(&project), [""; 0]);
}

#[test]
fn a_damaged_index_head_or_pin_is_repaired_with_no_new_event() {
    let (project, _) = filled(3);
    let before = project.json(&["verify"]);
    let trust = project.data().join("trust").join(project.database().parent().unwrap().file_name().unwrap());
    let harms: [&dyn Fn(); 3] = [
        &|| {
            rusqlite::Connection::open(project.database())
                .unwrap()
                .execute_batch("DROP TABLE postings")
                .unwrap()
        },
        &|| fs::write(trust.join("head"), "x".repeat(600)).unwrap(),
        &|| fs::remove_dir_all(&trust).unwrap(),
    ];
    for harm in harms {
        harm();
        assert_eq!(repair(&project)["set_aside"], json!(null));
        assert_eq!(project.json(&["verify"]), before);
    }
}

#[test]
fn a_repair_does_not_adopt_another_workspaces_database() {
    let ((project, _), (other, _)) = (filled(1), filled(2));
    fs::copy(other.database(), project.database()).unwrap();
    project.run(&["doctor", "--repair"]).exits(4);
    assert_eq!(fs::read(project.database()).unwrap(), fs::read(other.database()).unwrap());
}

/// `MEMCOURT_TEST_FLIPS` sets how many.
#[test]
fn after_any_flipped_bit_a_backup_restores_the_very_same_ledger() {
    let (project, texts) = filled(12);
    project.json(&["backup", "saved"]);
    let (before, mut random) = (project.json(&["verify"]), Random(setting("MEMCOURT_TEST_SEED", 1)));
    let whole = fs::read(project.database()).unwrap();
    // The store format, a higher one of which is refused untouched.
    let is_version = |at: &usize| (60..64).contains(at);
    let used: Vec<usize> = (0..whole.len())
        .filter(|at| (whole[*at] != 0 || at % 4096 < 12 || *at < 100) && !is_version(at))
        .collect();
    let structural: Vec<usize> = used.iter().copied().filter(|at| at % 4096 < 32 || *at < 4096).collect();
    let drawn = (0..setting("MEMCOURT_TEST_FLIPS", 6)).map(|flip| {
        let places = if flip % 2 == 0 { &used } else { &structural };
        (places[random.below(places.len())], random.below(8))
    });
    // In the header's write version, which makes the file read-only.
    for (at, bit) in [(18, 2)].into_iter().chain(drawn) {
        println!("byte {at}, bit {bit}");
        alter(&project, |bytes| {
            bytes.clone_from(&whole);
            bytes[at] ^= 1 << bit;
        });
        let listed = project.run(&["list", "--json"]);
        match listed.status {
            0 => assert!(
                listed.json()["cards"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .all(|card| texts.contains(card["text"].as_str().unwrap()))
            ),
            _ => assert_says(&listed.exits(4), "memcourt doctor"),
        }
        project.json(&["restore", "saved"]);
        assert_eq!(project.json(&["verify"]), before);
        project.json(&["rebuild"]);
    }
}
