//! Agents on different machines.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::{Value, json};

use super::site;
use crate::support::{Project, Run};

#[test]
fn a_handoff_reaches_another_machines_capsule_and_is_checked_against_its_files() {
    let mut site = site();
    let (ana, ben) = (site.laptop("ana", "editor"), site.laptop("ben", "editor"));
    ana.write("src/retry.rs", "const TRIES: u32 = 3;\n");
    ben.write("src/retry.rs", "const TRIES: u32 = 3;\n");
    ana.run_as_agent(&["handoff", "Capped the retries.", "--evidence", "src/retry.rs"]).exits(0);
    ben.json(&["sync"]);
    site.stop();
    let capsule = |session: &str| {
        let payload = json!({ "hook_event_name": "SessionStart", "session_id": session, "source": "startup", "cwd": ben.folder });
        Run::of(&mut ben.command(&["hook", "claude"]), &payload.to_string()).exits(0).stdout
    };
    let same = capsule("first");
    assert!(
        same.contains("Capped the retries.") && same.contains("was synced") && !same.contains("STALE"),
        "{same}"
    );
    ben.write("src/retry.rs", "const TRIES: u32 = 9;\n");
    let drifted = capsule("second");
    assert!(drifted.contains("Capped the retries.") && drifted.contains("STALE"), "{drifted}");
}

#[test]
fn a_claim_names_its_holder_and_ends_with_a_handoff() {
    let site = site();
    let (ana, ben) = (site.laptop("ana", "agent"), site.laptop("ben", "agent"));
    assert_eq!(ana.json(&["claim", "Upgrade the ORM", "--session", "one"])["granted"], true);
    let told = ben.run(&["claim", "upgrade the orm", "--json"]).exits(3).json();
    assert_eq!((&told["claim"]["member"], &told["claim"]["session"]), (&json!("ana"), &json!("one")));
    ana.run(&["claim", "Upgrade the ORM", "--session", "two"]).exits(3);
    ben.run(&["claim", "Upgrade the ORM", "--release"]).exits(3);
    ben.run(&["claim", "Anything", "--for", "25h"]).exits(2);
    ben.remember(&["The ORM upgrade needs a new driver."]);

    ana.json(&["checkpoint", "Half done.", "--session", "one"]);
    ana.json(&["handoff", "Other work.", "--session", "two"]);
    assert_eq!(ben.json(&["claim"])["claims"][0]["task"], "Upgrade the ORM");
    ana.json(&["handoff", "Upgraded.", "--session", "one"]);
    assert_eq!(ben.json(&["claim", "Upgrade the ORM"])["claim"]["member"], "ben");
    ben.json(&["claim", "Upgrade the ORM", "--release"]);
    assert_eq!(ana.json(&["claim"])["claims"], json!([]));
}

/// The structured result of one call to the `handoff` tool.
fn handoff_over(mcp: impl FnOnce(Value) -> String, arguments: Value) -> Value {
    let params = json!({ "name": "handoff", "arguments": arguments });
    let reply = mcp(json!({ "jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params }));
    serde_json::from_str::<Value>(reply.lines().last().unwrap()).unwrap()["result"]["structuredContent"]
        .take()
}

fn handoff_on(laptop: &Project, arguments: Value) -> Value {
    let offer = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    let hello = json!({ "jsonrpc": "2.0", "id": 0, "method": "initialize", "params": offer });
    let ready = json!({ "jsonrpc": "2.0", "method": "notifications/initialized" });
    handoff_over(
        |call| Run::of(&mut laptop.command(&["mcp"]), &format!("{hello}\n{ready}\n{call}\n")).stdout,
        arguments,
    )
}

#[test]
fn agents_that_have_only_mcp_claim_tasks_from_a_laptop_and_over_http() {
    let site = site();
    let (ana, token) = (site.laptop("ana", "editor"), site.token("bot", "agent"));
    let by_bot = |arguments| handoff_over(|call| site.call(&token, "/mcp", Some(call)).1, arguments);
    let starting = json!({ "text": "Starting with the driver.", "claim": "Upgrade the ORM" });

    let taken = handoff_on(&ana, starting.clone());
    assert_eq!([&taken["granted"], &taken["card"]["handoff"]["checkpoint"]], [true, true], "{taken}");
    assert_eq!(by_bot(starting.clone())["claim"]["member"], "ana");
    assert_eq!(site.api(&token, "status", None)["cards"], 1, "a claim that is refused records nothing");

    handoff_on(&ana, json!({ "text": "The driver is in." }));
    assert_eq!(by_bot(starting.clone())["granted"], true);
    let told = handoff_on(&ana, starting.clone());
    assert_eq!((&told["granted"], &told["claim"]["member"]), (&json!(false), &json!("bot")));
    by_bot(json!({ "text": "The ORM is upgraded." }));
    assert_eq!(ana.json(&["claim"])["claims"], json!([]));

    assert_eq!(handoff_on(&Project::new(), starting)["error"]["code"], "invalid");
}

#[test]
fn waiting_for_a_silent_server_does_not_lock_the_replica() {
    let mut site = site();
    let ana = site.laptop("ana", "editor");
    site.stop();
    let silent = std::net::TcpListener::bind(site.url.trim_start_matches("http://")).unwrap();
    let mut sync = ana.command(&["sync"]).stderr(Stdio::null()).spawn().unwrap();
    let _waiting = silent.accept().unwrap();
    let db = rusqlite::Connection::open(ana.database()).unwrap();
    let locked = db.busy_timeout(Duration::ZERO).and_then(|()| db.execute_batch("BEGIN IMMEDIATE"));
    sync.kill().and_then(|()| sync.wait()).unwrap();
    assert_eq!(locked, Ok(()));
}

#[test]
fn the_mcp_server_keeps_the_replica_fresh() {
    let site = site();
    let (ana, ben) = (site.laptop("ana", "editor"), site.laptop("ben", "editor"));
    ana.remember(&["Tests run nightly."]);
    let mut mcp = ben.command(&["mcp"]).stdin(Stdio::piped()).stdout(Stdio::null()).spawn().unwrap();
    let began = Instant::now();
    while ben.json(&["status"])["cards"] == 0 && began.elapsed() < Duration::from_secs(60) {
        std::thread::sleep(Duration::from_millis(100));
    }
    mcp.kill().and_then(|()| mcp.wait()).unwrap();
    assert_eq!(ben.json(&["status"])["cards"], 1);
}
