//! The server's life: before there is a memory, under a burst of calls, and when its host goes.

use serde_json::json;

use crate::client::{Client, HANDSHAKES, Handshake};
use crate::support::Project;

#[test]
fn twenty_unawaited_calls_all_land_though_the_input_closes() {
    for handshake in HANDSHAKES {
        let project = Project::new();
        let mut client = Client::start(project.command(&["mcp"]), handshake, json!({}));
        for n in 0..20 {
            let card = json!({ "text": format!("Service s{n} listens on port {}", 8000 + n), "topic": format!("s{n}") });
            client.send("tools/call", json!({ "name": "remember", "arguments": card }));
        }
        let (replies, listed) = (client.close(), project.json(&["list"]));
        let stored = listed["cards"].as_array().unwrap();
        assert_eq!((replies.len(), stored.len()), (20, 20));
        for reply in replies {
            assert!(
                stored.iter().any(|card| card["id"] == reply["result"]["structuredContent"]["card"]["id"])
            );
        }
        assert_eq!(project.json(&["verify"])["ok"], true);
    }
}

#[test]
fn fifty_sessions_that_end_abruptly_leave_no_server() {
    let project = Project::new();
    for n in 0..50 {
        let mut client = Client::start(project.command(&["mcp"]), HANDSHAKES[n % 2], json!({}));
        if n % 3 == 0 {
            client.send("tools/call", json!({ "name": "ask", "arguments": { "question": "Anything?" } }));
        }
        client.close();
    }
    assert_eq!(project.run(&["mcp"]).exits(0).stdout, "");
}

#[test]
fn a_line_that_is_not_json_does_not_end_the_server() {
    let project = Project::new();
    let mut client = Client::new(&project);
    client.call("capsule", json!({}));
    client.write("{\"jsonrpc\": ");
    client.send("tools/call", json!({ "name": "remember", "arguments": { "text": "Tabs are four wide" } }));
    assert!(
        client.close().iter().any(|reply| reply["result"]["structuredContent"]["outcome"] == "Recorded.")
    );
}

#[test]
fn the_server_waits_for_a_memory_and_follows_the_folders() {
    let project = Project::bare();
    let mut client = Client::new(&project);
    let card = json!({ "text": "Tabs are four wide" });
    assert!(client.error("remember", card.clone()).contains("memcourt init"));
    for _ in 0..2 {
        std::fs::remove_file(project.folder.join(".memcourt-id")).ok();
        project.json(&["init"]);
        client.call("remember", card.clone());
        assert_eq!(project.json(&["status"])["cards"], 1);
    }
}

#[test]
fn a_server_started_elsewhere_is_told_its_project() {
    let project = Project::new();
    let mut command = project.command(&["mcp", "--folder", project.folder.to_str().unwrap()]);
    command.current_dir(project.scratch());
    let mut client = Client::start(command, Handshake::Initialize, json!({}));
    assert_eq!(client.call("search", json!({ "query": "tabs" }))["cards"], json!([]));
    let id = project.remember(&["Tabs are four wide"]);
    assert_eq!(client.call("search", json!({ "query": "tabs" }))["cards"][0]["id"], id);
}
