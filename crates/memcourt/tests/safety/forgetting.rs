//! After `forget`, the words are in no file that Memcourt wrote, and nothing brings them back.

use std::fs;

use sha2::{Digest, Sha256};

use super::{assert_gone, current_texts, each, export, files_with, move_to_new_memory, read};
use crate::support::Project;

fn forget(project: &Project, id: &str) {
    project.json(&["forget", id, "--yes"]);
}

#[test]
fn a_refused_first_attempt_goes_however_short_or_reworded() {
    for (first, second, word) in [
        ("PIN 73914", "PIN 73914", "73914"),
        ("Wrenna has lupus, she told me", "The editor Wrenna is away with lupus", "lupus"),
        ("金庫の暗証番号は五九二七", "暗証番号は五九二七です（金庫）", "五九二七"),
    ] {
        let project = Project::new();
        project
            .run(&["remember", first, "--valid-from", "2030-02-01", "--valid-until", "2030-01-01"])
            .exits(2);
        assert!(!files_with(&project.data(), word).is_empty(), "the refusal is on record");
        forget(&project, &project.remember(&[second]));
        assert_gone(&project, word);
    }
}

#[test]
fn the_reason_keeps_nothing_of_any_version() {
    let project = Project::new();
    let id = project.remember(&["The spare key is with Oddvar"]);
    project.json(&["amend", &id, "--text", "The spare key is with a neighbour", "--why", "No names"]);
    let ruling = project.json(&["forget", &id, "--why", "Oddvar asked for this", "--yes"]);
    assert_eq!(ruling["reason"], "… asked for this");
    assert_gone(&project, "Oddvar");
}

#[test]
fn a_later_request_about_it_keeps_no_words() {
    let project = Project::new();
    let id = project.remember(&["The alarm word is tamarillo"]);
    forget(&project, &id);
    project.run(&["amend", &id, "--text", "The alarm word is tamarillo!", "--why", "tamarillo"]).exits(2);
    project.run(&["remember", "It is no longer tamarillo", "--supersedes", &id]).exits(2);
    let again = project.run_as_agent(&["remember", "The alarm word is tamarillo", "--json"]).exits(3);
    assert_eq!(again.json()["guard"]["rule"], "forgotten");
    assert_gone(&project, "tamarillo");
}

#[test]
fn an_inherited_topic_goes_and_one_that_another_writer_gave_stays() {
    let project = Project::new();
    let old = project.remember(&["Leave starts in May", "--topic", "leave/ysolde"]);
    let heir = project.remember(&["Leave starts in June", "--supersedes", &old]);
    let other = project.remember(&["Tea is free", "--topic", "drinks"]);
    let named = project.remember(&["Tea costs a coin", "--topic", "drinks", "--replace"]);
    export(&project, "markdown", "notes");
    export(&project, "csv", "cards.csv");
    assert_eq!(each(&project.json(&["forget", &old, "--dry-run"])["losing_topic"], "id"), [&heir]);
    forget(&project, &old);
    forget(&project, &other);
    assert_gone(&project, "ysolde");
    assert_eq!(project.json(&["show", &heir])["text"], "Leave starts in June");
    assert_eq!(project.json(&["show", &named])["topic"], "drinks");
}

#[test]
fn exports_and_backups_lose_the_words_and_gain_nothing() {
    let project = Project::new();
    let id = project.remember(&["The bidder is Quillfeather", "--topic", "bidder"]);
    project.remember(&["The bidder has withdrawn", "--topic", "bidder", "--replace"]);
    for (format, output) in [("ledger", "ledger.jsonl"), ("csv", "cards.csv"), ("markdown", "notes")] {
        export(&project, format, output);
    }
    project.json(&["export", "--format", "mermaid", "--topic", "bidder", "--output", "bidder.mmd"]);
    project.json(&["backup", "backup"]);
    project.remember(&["The launch is in Zagreb"]);
    forget(&project, &id);
    assert_gone(&project, "Quillfeather");
    assert!(files_with(&project.folder, "Zagreb").is_empty());
    for copy in ["ledger.jsonl", "backup/ledger.jsonl"] {
        assert_eq!(project.json(&["verify", copy])["events"], 3);
    }
    assert!(["cards.csv", "bidder.mmd"].iter().all(|file| read(&project, file).contains("has withdrawn")));

    let elsewhere = Project::new();
    elsewhere.json(&["restore", project.folder.join("backup").to_str().unwrap()]);
    assert_eq!(current_texts(&elsewhere), ["The bidder has withdrawn"]);
    assert_eq!(elsewhere.json(&["show", &id])["state"], "forgotten");
}

#[test]
fn a_copy_that_lost_words_without_a_signed_erasure_fails_verification() {
    let project = Project::new();
    let id = project.remember(&["The bidder is Quillfeather"]);
    export(&project, "ledger", "ledger.jsonl");
    forget(&project, &id);
    let scrubbed = read(&project, "ledger.jsonl");
    let (events, erasure) = scrubbed.trim_end().rsplit_once('\n').unwrap();
    project.write("cut.jsonl", format!("{events}\n"));
    project.write("altered.jsonl", format!("{events}\n{}\n", erasure.replace("\"cli\"", "\"mcp\"")));
    project.run(&["verify", "cut.jsonl"]).exits(4);
    project.run(&["verify", "altered.jsonl"]).exits(4);
}

#[test]
fn a_sync_tools_copy_of_a_note_goes() {
    let project = Project::new();
    let id = project.remember(&["The informant is called Brambleworth"]);
    export(&project, "markdown", "notes");
    let note = files_with(&project.folder.join("notes"), &format!("id: {id}")).remove(0);
    let stem = note.file_stem().unwrap().to_str().unwrap();
    for name in [
        format!("{stem} (conflicted copy 2026-03-04).md"),
        format!("{stem}.sync-conflict-20260304-101500-ABCDEFG.md"),
        format!(".stversions/{stem}~20260304-101500.md"),
        "old/renamed.md".to_owned(),
    ] {
        project.write(&format!("notes/{name}"), fs::read(&note).unwrap());
    }
    project.write("notes/mine.md", "My own note\n");
    forget(&project, &id);
    assert_gone(&project, "Brambleworth");
    assert_eq!(read(&project, "notes/mine.md"), "My own note\n");
}

#[cfg(unix)]
#[test]
fn what_an_interrupted_backup_or_export_left_goes() {
    let project = Project::new();
    let id = project.remember(&["The informant is called Brambleworth"]);
    project.write("tale.md", "A long tale. ".repeat(20_000));
    project.json(&["import", "tale.md"]);
    for command in ["backup backup", "export --format ledger --output ledger.jsonl"] {
        // The cap on a file's size kills the process in the middle of its write.
        let capped = format!("ulimit -f 128; exec \"$0\" {command}");
        let run = project.program("sh").args(["-c", &capped, env!("CARGO_BIN_EXE_memcourt")]).output();
        assert_eq!(run.unwrap().status.code(), None);
    }
    assert_eq!(files_with(&project.folder, "Brambleworth").len(), 2);
    forget(&project, &id);
    assert_gone(&project, "Brambleworth");
}

#[test]
fn an_older_ledger_or_note_that_is_imported_repeats_the_erasure() {
    for (format, name) in [("ledger", "ledger.jsonl"), ("markdown", "notes"), ("csv", "cards.csv")] {
        let (mut project, away) = (Project::new(), Project::bare());
        let id = project.remember(&["The informant is called Brambleworth"]);
        project.remember(&["Tea is free"]);
        export(&project, format, name);
        let carried_off = away.folder.join(name);
        fs::rename(project.folder.join(name), &carried_off).unwrap();
        forget(&project, &id);
        move_to_new_memory(&mut project);
        project.json(&["import", carried_off.to_str().unwrap()]);
        assert_eq!(current_texts(&project), ["Tea is free"], "{format}");
        assert_gone(&project, "Brambleworth");
    }
}

#[test]
fn what_else_holds_the_words_is_shown_first_and_goes_only_if_named() {
    let project = Project::new();
    let first = project.remember(&["The fee was set at lunch", "--topic", "fee"]);
    let id = project.remember(&["Thessaly is paid 91000", "--topic", "fee", "--replace"]);
    let other = project.remember(&["Ask Thessaly about the cover", "--kind", "note"]);
    let unrelated = project.remember(&["Tea is free"]);
    project.run(&["remember", "Thessaly gets 91000", "--supersedes", &id, "--kind", "nonsense"]).exits(2);
    let events = project.json(&["status"])["events"].take();
    let traces = project.json(&["forget", &id, "--dry-run"]);
    assert_eq!(each(&traces["cards"], "id"), [&first, &other]);
    assert!(project.run(&["forget", &id]).exits(2).stdout.contains("Ask Thessaly about the cover"));
    assert_eq!(project.json(&["status"])["events"], events);

    project.json(&["forget", &id, "--also", &other, "--yes"]);
    assert_gone(&project, "Thessaly");
    let states = [&first, &unrelated].map(|id| project.json(&["show", id])["state"].take());
    assert_eq!(states, ["superseded", "current"]);
}

#[test]
fn a_ledger_alone_confirms_no_guess_and_the_source_stays_out() {
    let project = Project::new();
    project.write("rows.jsonl", r#"{"key": "pin", "text": "4471"}"#);
    project.json(&["import", "rows.jsonl"]);
    forget(&project, "pin");
    export(&project, "ledger", "ledger.jsonl");
    let ledger = read(&project, "ledger.jsonl");
    assert!(ledger.contains("\"fingerprints\""));
    // Every value in the ledger that could serve as a salt, and none at all.
    let values = ledger.split('"').filter_map(|value| hex::decode(value).ok());
    for salt in values {
        for guess in ["4471", "pin", "rows.jsonl#pin"] {
            let hash = Sha256::new().chain_update(&salt).chain_update(guess).finalize();
            assert!(!ledger.contains(&hex::encode(hash)), "{guess}");
        }
    }
    assert_eq!(project.json(&["import", "rows.jsonl"])["added"], 0);

    // With no salt, any new record could be the forgotten one.
    let elsewhere = Project::new();
    elsewhere.write("rows.jsonl", read(&project, "rows.jsonl"));
    elsewhere.json(&["import", project.folder.join("ledger.jsonl").to_str().unwrap()]);
    assert_eq!(elsewhere.json(&["import", "rows.jsonl"])["added"], 0);
    assert_eq!(elsewhere.json(&["import", "rows.jsonl", "--include-forgotten"])["added"], 1);
}

#[test]
fn another_cards_reason_that_only_shares_words_is_offered_and_kept() {
    for (text, reason) in
        [("test", "A test showed that it was slow"), ("Haverkamp moved to Lisbon", "We moved to Lisbon")]
    {
        let project = Project::new();
        let other = project.remember(&["We use Postgres"]);
        let retired = project.json(&["retire", &other, "--why", reason])["event"].take();
        let id = project.remember(&[text]);
        assert_eq!(each(&project.json(&["forget", &id, "--dry-run"])["reasons"], "event"), [&retired]);
        assert!(project.run(&["forget", &id, "--yes"]).exits(0).stdout.contains(retired.as_str().unwrap()));
        assert_eq!(project.json(&["show", &other])["state_reason"], reason);
    }
}

#[test]
fn an_offer_names_the_word_that_it_shares_wherever_that_is() {
    let project = Project::new();
    project.remember(&["Two people count the cash", "--why", "After the Oyelaran affair"]);
    let id = project.remember(&["We let Oyelaran go"]);
    assert_eq!(
        each(&project.json(&["forget", &id, "--dry-run"])["cards"], "reason"),
        ["holds “Oyelaran” in its reason, its details or an earlier version"]
    );
}

#[test]
fn copies_are_found_after_the_project_moves_and_beside_an_export() {
    let mut project = Project::new();
    let id = project.remember(&["Lindqvist is paid weekly"]);
    for (format, output) in [("ledger", "ledger.jsonl"), ("csv", "cards.csv"), ("markdown", "notes")] {
        export(&project, format, output);
    }
    let note = files_with(&project.folder.join("notes"), &format!("id: {id}")).remove(0);
    project
        .write("notes/mine.md", format!("See [[{}]] first.\n", note.file_stem().unwrap().to_str().unwrap()));
    project.write("cards (conflicted copy).csv", read(&project, "cards.csv"));
    project.write("ledger 2.jsonl", read(&project, "ledger.jsonl"));
    let moved = project.scratch().join("moved");
    fs::rename(std::mem::replace(&mut project.folder, moved.clone()), moved).unwrap();
    let listed = project.json(&["forget", &id, "--dry-run"])["copies"].to_string();
    assert!(listed.contains(note.file_name().unwrap().to_str().unwrap()), "{listed}");
    forget(&project, &id);
    assert_gone(&project, "Lindqvist");
    assert_eq!(read(&project, "notes/mine.md"), format!("See [[{id}]] first.\n"));
}

#[test]
fn forgetting_a_global_card_reaches_the_lines_that_a_project_cited() {
    let project = Project::new();
    project.write("door.txt", "The code is K7719204\n");
    project.remember(&["The door has a code", "--evidence", "door.txt"]);
    let cited = project.database().with_file_name("cited");
    let global = project.remember(&["The code is K7719204", "--global"]);
    let kept = || std::fs::read_dir(&cited).unwrap().count();
    assert_eq!(kept(), 1);
    project.json(&["forget", &global, "--yes"]);
    assert_eq!(kept(), 0);
}

#[test]
fn a_reason_that_quotes_a_card_is_found_among_many_events_and_damaged_hearings_are_no_obstacle() {
    let project = Project::new();
    let card = project.remember(&["The code is K7719204"]);
    let other = project.remember(&["Parcels go by post"]);
    project.json(&["retire", &other, "--why", "See K7719204"]);
    project.write(
        "rows.jsonl",
        String::from_iter((0..300).map(|n| format!("{{\"text\": \"Shelf {n} holds box {n}\"}}\n"))),
    );
    project.json(&["import", "rows.jsonl"]);
    std::fs::write(project.database().with_file_name("hearings.db"), "K7719204".repeat(100)).unwrap();
    project.json(&["forget", &card, "--yes"]);
    assert!(!project.run(&["why", &other]).exits(0).stdout.contains("K7719204"));
    assert!(!project.database().with_file_name("hearings.db").exists());
    project.json(&["verify"]);
    let db = rusqlite::Connection::open(project.database()).unwrap();
    assert_eq!(db.execute("UPDATE word_filters SET filter = zeroblob(length(filter))", []).unwrap(), 2);
    project.run(&["verify"]).exits(4);
}
