//! The server's life: before there is a memory, under a burst of calls, and when its host goes.

use std::path::Path;
use std::time::Duration;

use serde_json::json;

use super::client::{Client, HANDSHAKES, Handshake};
use crate::support::{Project, Run};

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

#[test]
fn cards_are_embedded_in_the_background() {
    let models = Path::new(env!("CARGO_TARGET_TMPDIR")).join("models");
    memcourt_embed::download(&models, |_| {}).unwrap();
    let project = Project::new();
    let with_model = |arguments: &[&str]| {
        let mut command = project.command(arguments);
        command.env("MEMCOURT_MODELS", &models);
        command
    };
    let waiting = || Run::of(&mut with_model(&["status", "--json"]), "").json()["not_embedded"].take();
    project.remember(&["Lunch is served at noon"]);
    assert_eq!(waiting(), 1);

    let mut client = Client::start(with_model(&["mcp"]), Handshake::Discover, json!({}));
    for (tool, arguments) in
        [("capsule", json!({})), ("remember", json!({ "text": "Orders are kept in PostgreSQL" }))]
    {
        client.call(tool, arguments);
        let pause = |_: &u32| std::thread::sleep(Duration::from_millis(50));
        assert!((0..1_200).inspect(pause).any(|_| waiting() == 0), "still waiting after {tool}");
    }
    let found = client.call("search", json!({ "query": "which database?" }));
    assert_eq!(found["cards"][0]["text"], "Orders are kept in PostgreSQL");
    client.close();
}

#[test]
fn calls_that_wait_for_a_lock_are_answered_though_the_input_has_closed() {
    let project = Project::new();
    let other = rusqlite::Connection::open(project.database()).unwrap();
    other.execute_batch("BEGIN IMMEDIATE").unwrap();
    let hello = json!({ "protocolVersion": "2024-11-05", "capabilities": {}, "clientInfo": { "name": "a", "version": "1" } });
    let calls = (1..=20)
        .map(|n| ("tools/call", json!({ "name": "handoff", "arguments": { "text": format!("Step {n}") } })));
    let lines: Vec<String> = ([("initialize", hello)].into_iter().chain(calls).enumerate())
        .map(|(id, (method, params))| {
            json!({ "jsonrpc": "2.0", "id": id, "method": method, "params": params }).to_string()
        })
        .collect();
    // Longer than rmcp waits for replies once the input has closed.
    std::thread::spawn(move || {
        std::thread::sleep(Duration::from_secs(6));
        drop(other);
    });
    let replies = Run::of(&mut project.command(&["mcp"]), &lines.join("\n")).exits(0).stdout;
    assert_eq!(replies.matches(r#""outcome":"Recorded.""#).count(), 20);
}
