//! Agents on different machines.

use std::process::Stdio;
use std::time::{Duration, Instant};

use serde_json::json;

use crate::site;
use crate::support::Run;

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
