use memcourt_agent::{HandOff, HandoffReceipt};
use memcourt_core::{Actor, Door};
use memcourt_service::{Home, Service, Workspace};
use serde_json::json;

use super::host::{Session, assert_has, debt};
use crate::support::{Project, Run};

/// As the MCP server does it.
fn hand_off_by_call(project: &Project, call: &str, session: Option<&str>) -> HandoffReceipt {
    let service =
        Service::open(&Workspace::require(&Home::at(&project.data()), &project.folder).unwrap()).unwrap();
    let (session, call_id) = (session.map(str::to_owned), Some(call.to_owned()));
    service
        .call(
            &Actor::agent(Door::Mcp),
            HandOff { text: "Built it".into(), session, call_id, ..HandOff::default() },
        )
        .unwrap()
}

#[test]
fn a_receipt_closes_its_own_session_and_replaces_its_earlier_notes() {
    let project = Project::new();
    let (mine, other) = (Session::started(&project, "mine"), Session::started(&project, "other"));
    mine.shell("make");
    other.shell("make");
    other.hand_off(&["The other's notes"]).exits(0);
    other.shell("make again");
    let checkpoint = project.run_as_agent(&["checkpoint", "Halfway", "--session", "mine", "--json"]).json();
    assert_eq!(
        checkpoint["receipt"],
        json!({ "event": checkpoint["event"], "session": "mine", "closed": 1 })
    );
    assert_has(&Session::new(&project, "c").start("startup"), &["checkpoint", "Halfway"]);
    mine.shell("make all");
    assert_eq!(mine.hand_off(&["Finished"]).json()["receipt"]["closed"], 1);
    let told = Session::new(&project, "d").start("startup");
    assert_has(&told, &["Finished", "The other's notes", "session other"]);
    assert!(!told.contains("Halfway") && debt(&project) == 1, "{told}");
}

#[test]
fn a_call_is_joined_to_the_session_that_announced_it_and_a_replay_closes_nothing_newer() {
    let project = Project::new();
    let (mine, stale) = (Session::started(&project, "mine"), Session::started(&project, "stale"));
    mine.shell("make");
    stale.shell("make");
    mine.call("h1", "mcp__plugin_memcourt_memcourt__handoff", json!({}));
    let first = hand_off_by_call(&project, "h1", Some("stale")).receipt;
    assert_eq!((first.session.as_deref(), first.closed), (Some("mine"), 1));
    mine.shell("make more");
    mine.call("h1", "mcp__plugin_memcourt_memcourt__handoff", json!({}));
    assert_eq!((hand_off_by_call(&project, "h1", Some("mine")).receipt.closed, debt(&project)), (0, 2));
}

#[test]
fn a_call_that_no_session_or_two_announced_closes_nothing_and_says_so() {
    let project = Project::new();
    for id in ["a", "b"] {
        let session = Session::started(&project, id);
        session.shell("make");
        session.call("same", "mcp__memcourt__handoff", json!({}));
    }
    for call in ["unheard", "same"] {
        let handed = hand_off_by_call(&project, call, None);
        assert_eq!((handed.receipt.session, handed.receipt.closed), (None, 0));
        assert_has(&handed.ruling.notices[0].text, &["No debt was closed"]);
    }
    let mut in_both_hosts = project.command(&["handoff", "Built it"]);
    Run::of(in_both_hosts.env("CLAUDE_CODE_SESSION_ID", "a").env("CODEX_SESSION_ID", "b"), "").exits(0);
    assert_eq!(debt(&project), 2);
    assert_eq!(hand_off_by_call(&project, "same", Some("b")).receipt.closed, 1);
}

#[test]
fn neither_a_refused_handoff_nor_a_claimed_receipt_closes_anything() {
    let project = Project::new();
    let session = Session::started(&project, "a");
    let receipt = session.hand_off(&["Nothing yet"]).json();
    session.shell("make");
    session.send("PostToolUse", json!({ "tool_name": "mcp__memcourt__handoff", "tool_response": receipt }));
    session.tool("mcp__memcourt__handoff", receipt.clone());
    session.stop(&receipt.to_string(), false);
    session.hand_off(&[" "]).exits(2);
    session.hand_off(&["Built it", "--evidence", "absent.txt"]).exits(2);
    project.write("policy.toml", "[[rule]]\nname = \"closed\"\nwhen = \"true\"\nthen = \"reject\"\n");
    project.json(&["policy", "apply", "policy.toml"]);
    session.hand_off(&["Built it"]).exits(3);
    assert_eq!(debt(&project), 1);
}
