//! What each release wrote, as `scripts/record_fixtures.py` keeps it: a data folder, a ledger, notes and an audit.

use std::fs;
use std::path::Path;

use serde_json::Value;

use super::snapshot;
use crate::support::Project;

/// Each release's files, laid out as it left them, and the cards that it listed.
fn releases() -> Vec<(Project, Vec<Value>)> {
    let lay_out = |release: &Path| {
        let project = Project::bare();
        unpack(release, project.scratch());
        let cards = fs::read_to_string(release.join("cards.jsonl")).unwrap();
        (project, cards.lines().map(|line| serde_json::from_str(line).unwrap()).collect())
    };
    let folders = fs::read_dir(snapshot::path("releases")).unwrap().map(|entry| entry.unwrap().path());
    let releases: Vec<_> = folders.filter(|path| path.is_dir()).map(|release| lay_out(&release)).collect();
    assert!(!releases.is_empty());
    releases
}

/// Copies a folder, making a database of each SQL dump.
fn unpack(from: &Path, to: &Path) {
    fs::create_dir_all(to).unwrap();
    for path in fs::read_dir(from).unwrap().map(|entry| entry.unwrap().path()) {
        let copy = to.join(path.file_name().unwrap());
        if path.is_dir() {
            unpack(&path, &copy);
        } else if path.extension().is_some_and(|extension| extension == "sql") {
            let database = rusqlite::Connection::open(copy.with_extension("db")).unwrap();
            database.execute_batch(&fs::read_to_string(&path).unwrap()).unwrap();
        } else {
            fs::copy(&path, &copy).unwrap();
        }
    }
}

/// Whether `now` says all that `then` did. It may say more.
fn keeps(now: &Value, then: &Value) -> bool {
    match (now, then) {
        (Value::Object(now), Value::Object(then)) => {
            then.iter().all(|(name, then)| now.get(name).is_some_and(|now| keeps(now, then)))
        }
        (Value::Array(now), Value::Array(then)) => {
            now.len() == then.len() && now.iter().zip(then).all(|(now, then)| keeps(now, then))
        }
        _ => now == then,
    }
}

fn reads_and_writes(project: &Project, cards: &[Value]) {
    let events = project.json(&["verify"])["events"].as_u64().unwrap();
    assert_eq!(
        events,
        fs::read_to_string(project.folder.join("ledger.jsonl")).unwrap().lines().count() as u64
    );
    for then in cards {
        let now = project.json(&["show", then["id"].as_str().unwrap()]);
        assert!(keeps(&now, then), "{now}\nwas\n{then}");
    }
    let answer = |more: &[&str]| {
        project.json(&[&["ask", "Where are orders stored?"], more].concat())["selected"][0]["text"].take()
    };
    assert_eq!(answer(&[]), "Orders are stored in PostgreSQL");
    assert_eq!(answer(&["--branch", "open"]), "Orders are stored in SQLite");
    assert_eq!(project.ask("What is the door code?")["status"], "unknown");
    assert_eq!(project.json(&["import", "adr"])["unchanged"], 1);

    let capped = project.json(&["remember", "Schools get a discount", "--field", "discount=60"]);
    assert_eq!(capped["card"]["fields"]["discount"], 30, "the stored policy still rules");
    project.json(&["merge", "open", "--why", "Agreed"]);
    assert_eq!(answer(&[]), "Orders are stored in SQLite");
    project.json(&["forget", cards[0]["id"].as_str().unwrap(), "--why", "Asked to", "--yes"]);
    assert!(project.json(&["verify"])["events"].as_u64().unwrap() > events);
}

#[test]
fn a_released_store_is_read_and_written() {
    for (project, cards) in releases() {
        assert_eq!(project.json(&["search", "desk"])["cards"][0]["private"], true);
        assert!(project.json(&["config"]).to_string().contains(r#""closure":"block""#));
        assert_eq!(project.json(&["token", "list"])["tokens"][0]["name"], "dashboard");
        let signers = project.json(&["verify"])["signers"].take();
        reads_and_writes(&project, &cards);
        assert_eq!(project.json(&["verify"])["signers"], signers, "the stored key still signs");
    }
}

#[test]
fn a_released_store_is_rebuilt() {
    for (project, cards) in releases() {
        project.json(&["rebuild"]);
        reads_and_writes(&project, &cards);
    }
}

#[test]
fn a_released_head_still_shows_a_lost_event() {
    for (project, _) in releases() {
        let database = rusqlite::Connection::open(project.database()).unwrap();
        database.execute("DELETE FROM events WHERE seq = (SELECT max(seq) FROM events)", []).unwrap();
        drop(database);
        project.run(&["verify"]).exits(4);
    }
}

#[test]
fn a_released_ledger_is_restored_on_another_machine() {
    for (project, cards) in releases() {
        fs::remove_dir_all(project.data()).unwrap();
        assert_eq!(project.json(&["verify", "ledger.jsonl"])["ok"], true);
        project.json(&["init"]);
        project.json(&["import", "ledger.jsonl"]);
        reads_and_writes(&project, &cards);
    }
}

#[test]
fn a_released_audit_verifies_and_is_heard_again() {
    for (project, _) in releases() {
        let saved: Value =
            serde_json::from_slice(&fs::read(project.folder.join("audit.json")).unwrap()).unwrap();
        assert_eq!(
            project.json(&["verify", "audit.json"])["events"],
            saved["events"].as_array().unwrap().len()
        );
        let again = project.json(&["hear", "audit.json", "--replay"]);
        assert!(saved["state"].is_object() && again["state"] == saved["state"], "{again}");
    }
}

#[test]
fn released_notes_are_unchanged_at_home_and_whole_elsewhere() {
    for (project, cards) in releases() {
        let at_home = project.json(&["import", "notes"]);
        assert_eq!((&at_home["added"], &at_home["updated"]), (&0.into(), &0.into()), "{at_home}");
        project.json(&["init", "--new"]);
        project.json(&["import", "notes"]);
        for then in cards.iter().filter(|card| card["state"] != "forgotten") {
            let now = project.json(&["show", then["id"].as_str().unwrap()]);
            let members = ["text", "state", "topic", "fields", "authority"];
            assert_eq!(members.map(|member| &now[member]), members.map(|member| &then[member]));
        }
    }
}
