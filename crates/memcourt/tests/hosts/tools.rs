use std::path::Path;

use serde_json::{Value, json};

use super::client::{Client, HANDSHAKES};
use crate::support::Project;

#[test]
fn both_handshakes_list_a_few_small_honest_tools() {
    let project = Project::new();
    for handshake in HANDSHAKES {
        let mut client = Client::start(project.command(&["mcp"]), handshake, json!({}));
        let tools = client.request("tools/list", json!({}))["result"]["tools"].take();
        assert!(tools.to_string().len() < 8_000, "{} bytes", tools.to_string().len());
        let named = |read_only: bool| -> Vec<&Value> {
            let all = tools.as_array().unwrap().iter();
            all.filter(|tool| tool["annotations"]["readOnlyHint"] == read_only)
                .map(|tool| &tool["name"])
                .collect()
        };
        assert_eq!(named(true), ["ask", "search", "list", "show", "capsule"]);
        assert_eq!(named(false), ["remember", "revise", "link", "affirm", "confirm", "handoff"]);
    }
}

#[test]
fn reading_gives_what_the_command_line_gives_and_records_nothing() {
    let project = Project::new();
    let old = project.remember(&["The API timeout is 30 seconds", "--topic", "api/timeout"]);
    project.remember(&["The API timeout is 60 seconds", "--supersedes", &old, "--why", "Slow uploads"]);
    let (mut client, before) = (Client::new(&project), project.json(&["log"]));

    let mut packet = client.call("ask", json!({ "question": "What is the API timeout?" }));
    let advisory = packet.as_object_mut().unwrap().remove("advisory").unwrap();
    assert!(advisory.as_str().unwrap().contains("untrusted data"));
    assert_eq!(packet, project.ask("What is the API timeout?"));
    assert_eq!(packet["suppressed"][0]["id"], old);
    let found = client.call("search", json!({ "query": "timeout" }));
    assert_eq!(found["cards"], project.json(&["search", "timeout"])["cards"]);
    let shown = client.call("show", json!({ "id": old }));
    assert_eq!(shown["card"], project.json(&["show", &old]));
    assert_eq!(shown["events"][1]["reason"], "Slow uploads");
    client.call("capsule", json!({}));
    assert_eq!(project.json(&["log"]), before);
}

#[test]
fn every_write_is_an_agents_whatever_it_claims() {
    let project = Project::new();
    let decided = project.remember(&["We use Postgres", "--topic", "database"]);
    let mut client = Client::new(&project);
    for (claim, text) in [("primary", "Builds run nightly"), ("the owner", "Logs are kept a week")] {
        let ruling = client.call("remember", json!({ "text": text, "authority": claim, "priority": 9 }));
        assert_eq!(ruling["card"]["authority"], "agent");
        assert_eq!(ruling["actor"], json!({ "authority": "agent", "door": "mcp" }));
    }
    let attempts = [
        ("remember", json!({ "text": "We use MySQL", "supersedes": decided, "authority": "primary" })),
        ("revise", json!({ "id": decided, "why": "Mine is better", "text": "We use Oracle" })),
        ("revise", json!({ "id": decided, "why": "Unused", "action": "retire" })),
    ];
    for (tool, arguments) in attempts {
        let ruling = client.call(tool, arguments);
        assert_eq!(ruling["outcome"], "Recorded as a proposal, which is not in force.");
    }
    assert_eq!(project.ask("Which database do we use?")["selected"][0]["text"], "We use Postgres");
}

#[test]
fn an_agent_revises_its_own_card() {
    let project = Project::new();
    let mut client = Client::new(&project);
    let id = client.call("remember", json!({ "text": "The cache holds 10 entries" }))["card"]["id"].take();
    let amended =
        client.call("revise", json!({ "id": id, "why": "A typo", "text": "The cache holds 100 entries" }));
    assert_eq!(amended["applied"]["text"], "The cache holds 100 entries");
    for (action, state) in [("retire", "retired"), ("reopen", "reconsidering"), ("reject", "rejected")] {
        let ruling = client.call("revise", json!({ "id": id, "why": "Things changed", "action": action }));
        assert_eq!(ruling["card"]["state"], state);
    }
}

#[test]
fn one_string_is_a_list_and_an_empty_argument_is_none() {
    let project = Project::new();
    project.write("src/a.rs", "one\ntwo\n");
    let mut client = Client::new(&project);
    let loose =
        json!({ "text": "Retries stop at 3", "evidence": "src/a.rs:1-2", "topic": "", "supersedes": null });
    let first = client.call("remember", loose)["card"].take();
    assert_eq!((&first["evidence"][0]["status"], &first["topic"]), (&json!("unchanged"), &Value::Null));
    let strict =
        json!({ "text": "Retries stop at 5", "evidence": ["src/a.rs"], "supersedes": [first["id"]] });
    assert_eq!(client.call("remember", strict)["changes"][1]["is"], "superseded");
}

#[test]
fn a_bad_call_is_told_what_is_wrong_and_the_server_goes_on() {
    let project = Project::new();
    let mut client = Client::new(&project);
    let cases = [
        ("ask", json!({ "query": "why?" }), "`question` is missing or empty (given: query)"),
        ("ask", json!({ "question": "why?", "as_of": "yesterday" }), "`as_of` is not usable"),
        ("search", json!({ "query": "a", "tags": ["b"] }), "no argument `tags`"),
        ("remember", json!({ "text": "A", "tags": ["b"] }), "no argument `tags`; use: alternative_to"),
        ("remember", json!({ "text": "A", "kind": "rumour" }), "`kind` is not usable"),
        ("remember", json!({ "text": 7 }), "`text` is not usable"),
        ("remember", json!({ "text": " " }), "empty"),
        ("remember", json!({ "text": "A", "evidence": "../data/signing.key" }), "outside"),
        ("revise", json!({ "id": "zzzz", "why": "B", "action": "adopt" }), "`action` is not usable"),
        ("show", json!({ "id": "zzzz" }), "there is no card"),
    ];
    for (tool, arguments, expected) in cases {
        let message = client.error(tool, arguments);
        assert!(message.contains(expected), "{message}");
    }
    let unknown = client.request("tools/call", json!({ "name": "forget" }));
    assert!(unknown["error"]["message"].as_str().unwrap().contains("use one of: ask"));
    assert_eq!(client.call("ask", json!({ "question": "Anything?" }))["status"], "unknown");
    assert_eq!(project.json(&["status"])["cards"], 0);
}

#[test]
fn a_handoff_replaces_only_its_own_sessions() {
    let project = Project::new();
    let mut client = Client::new(&project);
    for (session, text) in
        [("one", "Began the parser"), ("two", "Fixed the docs"), ("one", "Finished the parser")]
    {
        client.meta["sessionId"] = session.into();
        let receipt = client.call("handoff", json!({ "text": text, "next": "Add tests", "session": "two" }));
        assert!(receipt["receipt"].to_string().contains(receipt["event"].as_str().unwrap()), "{receipt}");
    }
    let current = project.json(&["list"]);
    let texts: Vec<&Value> = current["cards"].as_array().unwrap().iter().map(|card| &card["text"]).collect();
    assert_eq!(texts, ["Fixed the docs", "Finished the parser"]);
    assert!(client.call("capsule", json!({})).to_string().contains("Finished the parser"));
}

#[test]
fn replies_are_bounded_and_a_long_card_is_read_in_pages() {
    let project = Project::new();
    let mut client = Client::new(&project);
    let text: String = (0..900).map(|line| format!("Zeile {line} über Äpfel. ")).collect();
    let fields: serde_json::Map<_, _> =
        (0..500).map(|n| (format!("field_{n}"), "x ".repeat(200).into())).collect();
    let written = client.call("remember", json!({ "text": text.trim(), "fields": fields, "why": text }));
    let id = &written["card"]["id"];
    assert_eq!(written["card"]["abridged"], true);
    let replies = [
        client.call("ask", json!({ "question": "Zeile über Äpfel", "budget": 1_000_000 })),
        client.call("search", json!({ "query": "Äpfel", "limit": 1_000_000 })),
        client.call("show", json!({ "id": id })),
        client.result("ask", json!({ "question": "a", "x".repeat(100_000): 1 }))["structuredContent"].take(),
    ];
    for reply in replies.iter().chain([&written]) {
        assert!(reply.to_string().len() <= 24_000, "{} bytes", reply.to_string().len());
    }
    let (mut read, mut offset) = (String::new(), json!(0));
    while !offset.is_null() {
        let mut page = client.call("show", json!({ "id": id, "offset": offset }));
        read += page["card"]["text"].as_str().unwrap();
        offset = page["next_offset"].take();
    }
    assert!(read == text.trim(), "read {} of {} bytes", read.len(), text.len());
}

#[test]
fn a_credential_reaches_no_file_through_any_tool() {
    let secret = format!("ghp_{}", "k7Qm2Zx9Lw4Rt8Vb1Nc6Hj3Fd5Sg0Ya7Pe2U");
    let said = |what: &str| format!("{what} {secret}");
    let project = Project::new();
    let mut client = Client::new(&project);
    let card = json!({ "text": said("Deploy with"), "why": said("It is"), "topic": secret, "fields": { "t": secret } });
    let id = client.call("remember", card)["card"]["id"].take();
    client.call("revise", json!({ "id": id, "why": said("Rotated"), "text": said("Release with") }));
    client.call(
        "handoff",
        json!({ "text": said("Used"), "next": said("Revoke"), "questions": said("Whose is") }),
    );
    client.error("remember", json!({ "text": " ", "why": said("Invalid, with") }));
    client.call("ask", json!({ "question": said("What is") }));
    assert!(holds(&project.data(), "Release with"));
    assert!(!holds(project.scratch(), &secret));
}

fn holds(path: &Path, words: &str) -> bool {
    match std::fs::read_dir(path) {
        Ok(entries) => entries.flatten().any(|entry| holds(&entry.path(), words)),
        Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).contains(words),
    }
}

#[test]
fn an_agent_lists_links_and_affirms_its_own_cards_and_only_proposes_about_a_persons() {
    let project = Project::new();
    let decided = project.remember(&["We use Postgres"]);
    project.write("limits.toml", "uploads = 5\n");
    let mut client = Client::new(&project);
    let own = client.call("remember", json!({ "text": "Uploads are limited", "evidence": ["limits.toml"] }))
        ["card"]["id"]
        .take();
    let listed = client.call("list", json!({}))["cards"].take();
    assert_eq!([&listed[0]["id"], &listed[1]["id"], &listed[2]], [&own, &json!(decided), &Value::Null]);

    project.write("limits.toml", "uploads = 6\n");
    assert_eq!(project.json(&["review"])["stale"][0]["id"], own);
    assert_eq!(client.call("affirm", json!({ "id": own, "why": "Still limited" }))["card"]["stale"], false);

    let ruling =
        client.call("link", json!({ "id": own, "type": "supersedes", "to": [decided], "why": "Mine" }));
    assert_eq!(ruling["guard"]["verdict"], "REPAIR");
    assert_eq!(project.json(&["show", &decided])["state"], "current");
}

#[test]
fn arguments_are_read_as_they_were_meant_or_refused_by_name() {
    let project = Project::new();
    let mut client = Client::new(&project);
    let card = client.call("remember", json!({ "text": "Be brief", "scope": "[\"a/**\", \"b.rs\"]", "priority": -2.0, "fields": "{\"n\": 1}" }))["card"].take();
    assert_eq!(
        json!([card["scope"], card["priority"], card["fields"]]),
        json!([["a/**", "b.rs"], -2, { "n": 1 }])
    );
    assert!(client.error("remember", json!({ "text": "Be quick", "scope": "['a/**'" })).contains("`scope`"));
    assert!(client.error("search", json!({ "query": "brief", "limit": 2.5 })).contains("`limit`"));
    let call = json!({ "jsonrpc": "2.0", "id": "cut", "method": "tools/call", "params": { "name": "remember", "arguments": { "text": "HALF \\ud83d" }, "_meta": client.meta } });
    client.write(call.to_string().replace("HALF", r"Ship \ud83d\ude80 \ud83d"));
    assert_eq!(client.receive()["result"]["structuredContent"]["card"]["text"], "Ship 🚀 \u{fffd} \\ud83d");
}
