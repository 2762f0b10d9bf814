use memcourt_agent::{Host, deliveries};
use memcourt_service::{Home, Workspace};
use rusqlite::Connection;
use serde_json::{Value, json};

use super::host::{Session, assert_has, context, debt, deliver, sessions_database};
use crate::support::Project;

/// One session as each host really sent it, with made-up paths.
const CAPTURED: [(&str, &str); 2] =
    [("codex", include_str!("payloads/codex.jsonl")), ("claude", include_str!("payloads/claude.jsonl"))];

fn moved_to(project: &Project, payload: &str) -> String {
    payload.replace("/home/user/project", json!(project.folder).to_string().trim_matches('"'))
}

fn counts(project: &Project) -> Vec<memcourt_agent::DeliveryCount> {
    deliveries(&Workspace::require(&Home::at(&project.data()), &project.folder).unwrap()).unwrap()
}

/// A project that blocks, with a session that has debt.
fn in_debt() -> Project {
    let project = Project::new();
    project.remember(&["Never log personal data", "--kind", "principle"]);
    project.json(&["config", "set", "closure", "block"]);
    Session::started(&project, "a").shell("make");
    project
}

fn lock(path: &std::path::Path, how: &str) -> Connection {
    let db = Connection::open(path).unwrap();
    db.execute_batch(how).unwrap();
    db
}

#[test]
fn of_three_copies_that_run_at_once_one_takes_effect() {
    for (host, payloads) in CAPTURED {
        let project = Project::new();
        project.remember(&["Never log personal data", "--kind", "principle"]);
        let mut told = String::new();
        for payload in payloads.lines().map(|payload| moved_to(&project, payload)) {
            std::thread::scope(|scope| {
                let copies = [(); 3].map(|()| scope.spawn(|| deliver(&project, &[], &payload)));
                told.extend(copies.map(|copy| context(&copy.join().unwrap())));
            });
        }
        // The start, the subagent and the compaction; and one turn.
        assert_eq!(
            (told.matches("personal data").count(), told.matches("Before you finish").count()),
            (3, 1),
            "{told}"
        );
        let open = project.json(&["debt"]);
        assert_eq!((&open["debt"], &open["sessions"][0]["files"][0]), (&json!(2), &json!("a.txt")));
        let counts = counts(&project);
        assert_eq!(counts.len(), Host::Claude.hook_events().count());
        for count in counts {
            let sent = payloads.matches(&format!("\"hook_event_name\":\"{}\"", count.event)).count();
            assert_eq!(
                (count.host.as_str(), count.delivered, count.duplicates, count.faulty),
                (host, sent, 2 * sent, 0)
            );
        }
    }
}

#[test]
fn a_second_resume_is_not_taken_for_a_copy() {
    let project = in_debt();
    let session = Session::new(&project, "a");
    assert_has(&session.start("resume"), &["personal data"]);
    let copy = session.send("SessionStart", json!({ "source": "resume" }));
    assert!(copy.stdout.is_empty() && copy.stderr.contains("duplicate"), "{copy:?}");
    session.prompt("Go on");
    assert_has(&session.start("resume"), &["personal data"]);
}

#[test]
fn in_a_folder_with_no_memory_a_hook_does_nothing() {
    let project = Project::bare();
    for payload in CAPTURED.iter().flat_map(|(_, payloads)| payloads.lines()).chain(["", "{"]) {
        let run = deliver(&project, &["codex"], &moved_to(&project, payload));
        assert_eq!((run.stdout.as_str(), run.stderr.as_str()), ("", ""));
    }
    assert!(!project.data().exists() && project.folder.read_dir().unwrap().next().is_none());
}

#[test]
fn a_faulty_delivery_is_reported_as_that() {
    let project = in_debt();
    let start = r#"{"session_id":"b","hook_event_name":"SessionStart"}"#;
    let faults = [
        (String::new(), "missing"),
        (start.replace('}', ""), "corrupt"),
        ("[]".into(), "corrupt"),
        (start.replace("\"b\"", "7"), "corrupt"),
        (format!("{{\"x\":{}", "[".repeat(100_000)), "corrupt"),
        (start.repeat(2), "ambiguous"),
        (start.replace('{', "{\"session_id\":\"c\","), "ambiguous"),
        (start.replace("\"b\"", "null"), "ambiguous"),
        ("{}".into(), "ambiguous"),
    ];
    for (payload, fault) in &faults {
        let run = deliver(&project, &["codex"], payload);
        assert_has(run.json()["systemMessage"].as_str().unwrap(), &[fault]);
        assert!(!run.stdout.contains("personal data"), "{run:?}");
    }
    assert_eq!(counts(&project).iter().map(|count| count.faulty).sum::<usize>(), faults.len());
    for arguments in [&["emacs"][..], &["codex", "--verbose"], &["--nonsense"]] {
        assert_has(&deliver(&project, arguments, start).stdout, &["did not run", "codex, claude"]);
    }
    let nameless = deliver(&project, &["codex"], r#"{"hook_event_name":"PreToolUse","tool_name":"Write"}"#);
    assert_has(&context(&nameless), &["coverage=\"unavailable\"", "names no session"]);
    assert_eq!(debt(&project), 2);
}

#[test]
fn a_session_whose_start_was_missed_is_told_so_once() {
    let project = in_debt();
    let session = Session::new(&project, "late");
    assert_has(&session.prompt("Hello"), &["coverage=\"unavailable\"", "start was never delivered"]);
    assert_eq!(session.prompt("Hello"), "");
}

#[test]
fn a_byte_order_mark_half_a_character_or_a_removed_folder_is_no_fault() {
    let project = in_debt();
    let payload = "\u{feff}{\"session_id\":\"a\",\"cwd\":\"gone\",\"hook_event_name\":\"UserPromptSubmit\",\"prompt\":\"PAY-1 \\ud83d\"}\r\n";
    assert_has(&context(&deliver(&project, &["claude"], payload)), &["no memory of task PAY-1"]);
}

/// The lock is held until the hooks have returned, so each gave up by itself.
#[test]
fn a_missing_damaged_or_locked_store_is_reported_loses_no_debt_and_never_blocks() {
    for cause in ["missing", "fails verification", "holding the memory"] {
        let project = in_debt();
        let _held = match cause {
            "missing" => std::fs::remove_file(project.database()).map(|()| None).unwrap(),
            "fails verification" => std::fs::write(project.database(), [7; 8_192]).map(|()| None).unwrap(),
            _ => Some(lock(&project.database(), "PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")),
        };
        let session = Session::new(&project, "a");
        let subagent = context(&session.send("SubagentStart", json!({ "agent_id": "sub" })));
        for told in
            [subagent, session.start("resume"), session.touch("Write", "a.txt"), session.prompt("Go on")]
        {
            assert_has(&told, &["coverage=\"unavailable\"", cause]);
        }
        let stop: Value = session.send("Stop", json!({})).json();
        assert!(
            stop.get("decision").is_none() && stop["systemMessage"].to_string().contains(cause),
            "{stop}"
        );
        assert!(!session.stop("Done", true));
        assert_eq!(project.json(&["debt"])["debt"], 2);
    }
}

#[test]
fn while_another_process_writes_memory_is_restored_and_stop_is_not_blocked() {
    let project = in_debt();
    let (session, writer) = (Session::new(&project, "a"), lock(&project.database(), "BEGIN IMMEDIATE"));
    assert_has(&session.start("resume"), &["personal data"]);
    assert!(!session.stop("Done", false));
    drop(writer);
    session.prompt("Go on");
    assert!(session.stop("Done", false));
}

#[test]
fn a_locked_record_of_sessions_is_reported_and_loses_no_debt() {
    let project = in_debt();
    let (session, held) =
        (Session::new(&project, "a"), lock(&sessions_database(&project), "BEGIN EXCLUSIVE"));
    assert_has(&session.start("resume"), &["personal data", "coverage=\"partial\"", "locked"]);
    for _ in 0..2 {
        assert_has(&session.call("w", "Write", json!({ "file_path": "a.txt" })), &["locked"]);
    }
    assert!(!session.stop("Done", false));
    drop(held);
    assert_eq!(debt(&project), 2);
    assert_eq!(
        (session.hand_off(&["Built it"]).json()["receipt"]["closed"].as_u64(), debt(&project)),
        (Some(2), 0)
    );
}

#[test]
fn a_damaged_record_of_sessions_is_never_read_as_closed_work() {
    let project = in_debt();
    std::fs::write(sessions_database(&project), [7; 8_192]).unwrap();
    assert_eq!(project.json(&["status"])["debt"], Value::Null);
    assert_has(&Session::new(&project, "a").hand_off(&["Built it"]).exits(0).stdout, &["no debt was closed"]);
    assert_has(
        &Session::new(&project, "b").start("startup"),
        &["Built it", "earlier work may lack a handoff"],
    );
    project.json(&["debt", "--close-all"]);
    assert_eq!(debt(&project), 0);
}
