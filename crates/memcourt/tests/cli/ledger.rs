use std::collections::HashSet;

use super::each;
use crate::support::Project;

fn edit(project: &Project, sql: &str) {
    let changed = rusqlite::Connection::open(project.database()).unwrap().execute(sql, []).unwrap();
    assert!(changed > 0, "{sql}");
}

/// Events 2 and 3: a price, and the one that replaces it.
fn with_a_history() -> Project {
    let project = Project::new();
    project.remember(&["The fee is 10 euros", "--topic", "fee"]);
    project.remember(&["The fee is 12 euros", "--topic", "fee", "--replace", "--why", "Costs rose"]);
    project
}

#[test]
fn eight_processes_writing_at_once_lose_nothing() {
    let project = Project::new();
    let acknowledged: HashSet<String> = std::thread::scope(|scope| {
        let project = &project;
        let write = move |writer| {
            (0..10)
                .map(|n| project.remember(&[&format!("Entry {n} of writer {writer}"), "--kind", "note"]))
                .collect::<Vec<_>>()
        };
        let writers: Vec<_> = (0..8).map(|writer| scope.spawn(move || write(writer))).collect();
        writers.into_iter().flat_map(|writer| writer.join().unwrap()).collect()
    });
    let stored: HashSet<String> =
        each(&project.json(&["list"])["cards"], "id").into_iter().map(String::from).collect();
    assert_eq!((stored.len(), &stored), (80, &acknowledged));
    assert_eq!(project.json(&["verify"])["events"], 81);
}

#[test]
fn an_edit_by_hand_fails_verify_and_is_not_served() {
    let edits = [
        "UPDATE blobs SET content = replace(content, '12 euros', '99 euros')",
        "UPDATE events SET envelope = replace(envelope, '\"superseded\"', '\"current\"')",
        "UPDATE cards SET state = 'current' WHERE state = 'superseded'",
        "UPDATE cards SET state = 'current', seq = 2 WHERE state = 'superseded'",
        "DELETE FROM blobs WHERE content LIKE '%12 euros%'",
        "DELETE FROM events WHERE seq = 3",
    ];
    for sql in edits {
        let project = with_a_history();
        edit(&project, sql);
        assert_eq!(project.run(&["verify", "--json"]).exits(4).json()["error"]["code"], "damaged", "{sql}");
        assert!(!project.run(&["ask", "What is the fee?"]).exits(4).stdout.contains("euros"), "{sql}");
    }
}

#[test]
fn rebuild_repairs_all_that_is_derived_and_nothing_that_is_signed() {
    let project = with_a_history();
    let before = project.ask("What is the fee?");
    let edits = [
        "DELETE FROM lookups",
        "DELETE FROM postings WHERE term = 'fee'",
        "UPDATE postings SET holders = 7",
        "UPDATE corpus SET cards = 9",
        "DELETE FROM mentions",
        "DELETE FROM cards WHERE doc = 1",
    ];
    for sql in edits {
        edit(&project, sql);
        project.run(&["verify"]).exits(4);
        project.json(&["rebuild"]);
        project.json(&["verify"]);
        assert_eq!(project.ask("What is the fee?"), before, "{sql}");
    }
    edit(&project, "UPDATE blobs SET content = replace(content, '12', '99')");
    project.run(&["rebuild"]).exits(4);
}

#[test]
fn an_old_copy_or_another_ledger_is_noticed() {
    let project = with_a_history();
    let old = std::fs::read(project.database()).unwrap();
    project.remember(&["The fee is 15 euros", "--topic", "fee", "--replace"]);
    std::fs::write(project.database(), old).unwrap();
    assert!(project.run(&["ask", "fee"]).exits(4).stderr.contains("old copy"));
    std::fs::copy(with_a_history().database(), project.database()).unwrap();
    assert!(project.run(&["ask", "fee"]).exits(4).stderr.contains("not this workspace's"));
}

#[test]
fn a_store_from_a_later_release_is_refused_untouched() {
    let project = with_a_history();
    rusqlite::Connection::open(project.database()).unwrap().pragma_update(None, "user_version", 99).unwrap();
    let before = std::fs::read(project.database()).unwrap();
    for command in [&["ask", "fee"][..], &["remember", "More"], &["init"], &["rebuild"]] {
        assert!(project.run(command).exits(1).stderr.contains("upgrade Memcourt"));
    }
    assert_eq!(std::fs::read(project.database()).unwrap(), before);
}

#[test]
fn an_export_restores_everything_and_a_new_key_is_a_takeover() {
    let (original, copy) = (with_a_history(), Project::new());
    let file = original.scratch().join("ledger.jsonl");
    let path = file.to_str().unwrap();
    original.json(&["export", "--format", "ledger", "--output", path]);
    let founder = original.json(&["verify", path])["signer"].as_str().unwrap().to_owned();

    copy.run_as_agent(&["import", path]).exits(3);
    assert_eq!(copy.json(&["import", path])["restored"]["signer"], founder);
    for command in [&["log"][..], &["list", "--all"], &["verify"]] {
        assert_eq!(copy.json(command), original.json(command));
    }
    copy.run(&["import", path]).exits(2);

    copy.remember(&["The fee is paid monthly"]);
    assert_eq!(copy.json(&["verify"])["takeovers"][0]["from"], founder);
    copy.run(&["verify", "--signer", &founder]).exits(4);
    original.json(&["verify", "--signer", &founder]);
}

#[test]
fn a_restore_does_not_overwrite_branches() {
    let (original, other) = (with_a_history(), Project::new());
    original.json(&["export", "--output", other.folder.join("ledger.jsonl").to_str().unwrap()]);
    other.json(&["branch", "idea"]);
    other.run(&["import", "ledger.jsonl"]).exits(2);
    assert_eq!(other.json(&["branch"])["branches"][0]["name"], "idea");
}

#[test]
fn an_export_survives_an_editor_but_not_a_cut() {
    let (project, empty) = (with_a_history(), Project::new());
    project.json(&["export", "--output", "ledger.jsonl"]);
    let whole = std::fs::read_to_string(project.folder.join("ledger.jsonl")).unwrap();
    project.write("saved.jsonl", format!("\u{feff}{}\r\n", whole.replace('\n', "\r\n")));
    assert_eq!(project.json(&["verify", "saved.jsonl"])["events"], 3);

    empty.write("cut.jsonl", whole.lines().take(2).collect::<Vec<_>>().join("\n"));
    assert!(empty.run(&["import", "cut.jsonl"]).exits(4).stderr.contains("ends before"));
    assert_eq!(
        (&empty.json(&["verify"])["events"], &empty.json(&["status"])["cards"]),
        (&1.into(), &0.into())
    );
}

#[test]
fn reading_needs_no_key_and_a_lost_key_has_a_way_forward() {
    let project = with_a_history();
    std::fs::remove_file(project.data().join("signing.key")).unwrap();
    assert_eq!(project.ask("fee")["status"], "answered");
    assert!(project.run(&["remember", "More"]).exits(1).stderr.contains("memcourt init"));
    project.json(&["init"]);
    project.remember(&["More"]);
    assert_eq!(project.json(&["verify"])["takeovers"].as_array().unwrap().len(), 1);
}
