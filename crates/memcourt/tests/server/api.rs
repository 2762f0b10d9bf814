//! The API's behaviour. The client also holds each reply to the OpenAPI document.

use serde_json::{Value, json};

use super::running::Running;
use crate::support::{Project, Run};

#[test]
fn a_card_lives_its_whole_life_over_the_api() {
    let project = Project::new();
    project.write("src/db.rs", "one\ntwo\n");
    let server = Running::serving(&project);
    let admin = server.client(&project, "admin");
    let old = admin.remember(json!({ "text": "Orders are kept in MySQL.", "topic": "database" }));
    let new = admin.remember(json!({
        "text": "Orders are kept in PostgreSQL.", "replace": true, "topic": "database", "why": "Transactions",
        "fields": { "version": 16 }, "evidence": ["src/db.rs:1-2"], "valid_from": "2020-01-01",
    }));
    let packet = admin.post("/ask", json!({ "question": "Where are orders kept?", "explain": true })).ok();
    assert_eq!((&packet["selected"][0]["id"], &packet["suppressed"][0]["id"]), (&json!(new), &json!(old)));
    assert_eq!(packet["stages"].as_array().unwrap().len(), 8);
    assert_eq!(admin.get("/search?q=mysql").ok()["cards"][0]["id"], old);

    project.write("src/db.rs", "three\nfour\n");
    assert_eq!(admin.get("/check").ok()["drifted"][0]["id"], new);
    assert_eq!(admin.get("/review").ok()["stale"][0]["id"], new);
    let steps = [
        (&new, "affirm", "current"),
        (&old, "reopen", "reconsidering"),
        (&old, "reject", "rejected"),
        (&new, "retire", "retired"),
    ];
    for (card, act, state) in steps {
        assert_eq!(
            admin.post(&format!("/cards/{card}/{act}"), json!({ "why": "So" })).ok()["card"]["state"],
            state
        );
    }
    let amended = admin.send(
        "PATCH",
        &format!("/cards/{old}"),
        &[],
        r#"{"text":"Orders sat in MariaDB.","why":"Exact"}"#,
    );
    assert_eq!(amended.ok()["changes"][0]["diff"][0]["name"], "text");
    assert_eq!(admin.get(&format!("/cards/{old}/history")).ok()["events"].as_array().unwrap().len(), 5);

    admin.post(&format!("/cards/{old}/forget"), json!({ "why": "Asked to" })).ok();
    assert_eq!(admin.get(&format!("/cards/{old}")).ok()["state"], "forgotten");
    for file in std::fs::read_dir(project.database().parent().unwrap()).unwrap() {
        let content = std::fs::read(file.unwrap().path()).unwrap_or_default();
        assert!(!String::from_utf8_lossy(&content).to_lowercase().contains("mariadb"));
    }
    admin.post("/rebuild", Value::Null).ok();
    assert_eq!(admin.get("/verify").ok(), project.json(&["verify"]));
}

#[test]
fn an_agents_change_waits_and_a_link_settles_a_conflict() {
    let project = Project::new();
    let server = Running::serving(&project);
    let (editor, agent) = (server.client(&project, "editor"), server.client(&project, "agent"));
    let [first, second] = ["The price is $14.", "The price is $18."]
        .map(|text| editor.remember(json!({ "text": text, "topic": "price" })));
    assert_eq!(agent.post("/ask", json!({ "question": "What is the price?" })).ok()["status"], "conflict");
    let link = json!({ "type": "supersedes", "to": [first], "why": "Later" });
    assert_eq!(editor.post(&format!("/cards/{second}/link"), link).ok()["guard"]["verdict"], "COMMIT");

    let held = agent
        .send("PATCH", &format!("/cards/{second}"), &[], r#"{"text":"The price is $1.","why":"Cheap"}"#)
        .ok();
    assert_eq!(held["card"]["state"], "proposed");
    assert_eq!(editor.get("/review").ok()["proposed"][0]["against"][0]["id"], second);
    assert_eq!(project.ask("What is the price?")["selected"][0]["text"], "The price is $18.");
}

#[test]
fn a_repeated_key_writes_once_for_each_token() {
    let project = Project::new();
    let server = Running::serving(&project);
    let [one, other] = ["editor", "admin"].map(|role| server.client(&project, role));
    let events = [&one, &one, &other].map(|client| {
        client.send("POST", "/cards", &[("idempotency-key", "k1")], r#"{"text":"Tabs are four wide."}"#).ok()
            ["event"]
            .clone()
    });
    assert!(events[0] == events[1] && events[0] != events[2], "{events:?}");
    assert_eq!(one.get("/status").ok()["events"], 3);
}

#[test]
fn a_repeated_key_makes_no_second_handoff_hearing_turn_or_token() {
    let project = Project::new();
    let server = Running::serving(&project);
    let admin = server.client(&project, "admin");
    let send = |path: &str, key: &str, body: Value| {
        admin.send("POST", path, &[("idempotency-key", key)], &body.to_string())
    };

    let handoffs = ["a", "a", "b"]
        .map(|key| send("/handoffs", key, json!({ "text": "Split the parser." })).ok()["seq"].take());
    assert_eq!(handoffs, [2, 2, 3]);

    let ids =
        ["a", "a", "b"].map(|key| send("/hearings", key, json!({ "case": "lifeboat" })).ok()["id"].take());
    assert!(ids[0] == ids[1] && ids[0] != ids[2], "{ids:?}");
    let step = format!("/hearings/{}/step", ids[0].as_str().unwrap());
    let turns = ["a", "a", "b", "a"]
        .map(|key| send(&step, key, Value::Null).ok()["hearing"]["events"].as_array().unwrap().len());
    assert_eq!(turns, [1, 1, 2, 2]);

    let grant = send("/tokens", "a", json!({ "role": "reader" })).ok();
    let repeat = send("/tokens", "a", json!({ "role": "reader" })).has(400).text;
    assert!(repeat.contains(grant["id"].as_str().unwrap()) && !repeat.contains("mct_"), "{repeat}");
    assert_eq!(admin.get("/tokens").ok()["tokens"].as_array().unwrap().len(), 2);
}

#[test]
fn a_branch_leaves_the_main_line_alone_until_it_is_merged() {
    let project = Project::new();
    let server = Running::serving(&project);
    let (editor, agent) = (server.client(&project, "editor"), server.client(&project, "agent"));
    let old = editor.remember(json!({ "text": "The book costs $18.", "topic": "price" }));
    for (name, status) in [("hardback", 200), ("hardback", 400), ("spare", 200)] {
        editor.post("/branches", json!({ "name": name })).has(status);
    }
    let card = json!({ "text": "The book costs $28.", "topic": "price", "replace": true });
    assert_eq!(editor.post("/cards?branch=hardback", card.clone()).ok()["branch"], "hardback");
    let price = |query: &str| {
        editor.post(&format!("/ask{query}"), json!({ "question": "What does the book cost?" })).ok()["selected"][0]["text"].take()
    };
    assert_eq!([price("?branch=hardback"), price("")], ["The book costs $28.", "The book costs $18."]);
    assert_eq!(editor.get("/review?branch=hardback").ok()["waiting"], 0);

    let events = editor.get("/status").ok()["events"].take();
    editor.post("/cards?branch=misspelt", card.clone()).has(404);
    editor.post("/cards?branch=", card).has(404);
    editor.post("/handoffs?branch=hardback", json!({ "text": "Only a thought." })).has(400);
    agent.post("/branches/hardback/merge", json!({ "why": "I like it" })).has(403);
    assert_eq!(editor.get("/status").ok()["events"], events);

    assert_eq!(editor.get("/branches/hardback").ok(), project.json(&["diff", "hardback"]));
    editor.post("/branches/hardback/merge", json!({ "why": "Agreed" })).ok();
    editor.post("/branches/spare/drop", json!({ "why": "Not needed" })).ok();
    assert_eq!(editor.get(&format!("/cards/{old}")).ok()["state"], "superseded");
    let listed = editor.get("/branches").ok();
    assert_eq!([&listed["branches"][0]["state"], &listed["branches"][1]["state"]], ["dropped", "merged"]);
}

#[test]
fn cards_are_listed_newest_first_and_by_kind() {
    let project = Project::new();
    let server = Running::serving(&project);
    let editor = server.client(&project, "editor");
    for (text, kind) in [("oak", "lesson"), ("elm", "note"), ("ash", "lesson"), ("yew", "decision")] {
        editor.remember(json!({ "text": text, "kind": kind }));
    }
    let texts = |query: &str| -> Vec<Value> {
        editor.get(&format!("/cards?{query}")).ok()["cards"]
            .as_array()
            .unwrap()
            .iter()
            .map(|card| card["text"].clone())
            .collect()
    };
    assert_eq!(texts(""), ["yew", "ash", "elm", "oak"]);
    let next = editor.get("/cards?kind=lesson&limit=1").ok()["next"].take();
    assert_eq!(texts("kind=lesson"), ["ash", "oak"]);
    assert_eq!(texts(&format!("kind=lesson&cursor={}", next.as_str().unwrap())), ["oak"]);
}

#[test]
fn the_review_queues_pages_run_on_from_one_sort_of_item_to_the_next() {
    let project = Project::new();
    project.write("a.txt", "one");
    let server = Running::serving(&project);
    let editor = server.client(&project, "editor");
    for card in [
        json!({ "text": "The price is $14.", "topic": "price", "evidence": ["a.txt"] }),
        json!({ "text": "The price is $18.", "topic": "price" }),
        json!({ "text": "oak", "state": "proposed" }),
        json!({ "text": "elm", "state": "proposed" }),
    ] {
        editor.remember(card);
    }
    project.write("a.txt", "two");
    let pages = [0, 2, 4].map(|cursor| {
        let page = editor.get(&format!("/review?limit=2&cursor={cursor}")).ok();
        assert_eq!((&page["waiting"], page["next"].is_null()), (&json!(4), cursor > 0));
        ["conflicts", "proposed", "stale"].map(|sort| page[sort].as_array().unwrap().len())
    });
    assert_eq!(pages, [[1, 1, 0], [0, 1, 1], [0, 0, 0]]);
}

#[test]
fn a_write_over_a_version_that_has_changed_is_not_applied() {
    let project = Project::new();
    let id = project.remember(&["The limit is 5."]);
    let seen = project.json(&["show", &id])["event"].clone();
    project.json(&["amend", &id, "--text", "The limit is 6.", "--why", "Raised"]);
    let server = Running::serving(&project);
    server
        .client(&project, "editor")
        .post(&format!("/cards/{id}/retire"), json!({ "why": "Old", "saw": { &id: seen } }))
        .ok();
    assert_eq!(project.json(&["show", &id])["state"], "current");
}

#[test]
fn cursors_give_every_item_once() {
    let project = Project::new();
    let server = Running::serving(&project);
    let editor = server.client(&project, "editor");
    for name in ["oak", "elm", "ash", "yew"] {
        editor.remember(json!({ "text": name, "state": "proposed" }));
    }
    for (path, list, key, count) in [
        ("/cards?all=true&", "cards", "id", 4),
        ("/events?", "events", "event", 5),
        ("/review?", "proposed", "id", 4),
    ] {
        let (mut seen, mut cursor) = (Vec::new(), String::new());
        loop {
            let page = editor.get(&format!("{path}limit=2{cursor}")).ok();
            seen.extend(page[list].as_array().unwrap().iter().map(|item| item[key].to_string()));
            let Some(next) = page["next"].as_str() else { break };
            cursor = format!("&cursor={next}");
        }
        assert_eq!(
            (seen.len(), std::collections::BTreeSet::from_iter(&seen).len()),
            (count, count),
            "{path}"
        );
    }
}

#[test]
fn every_error_has_one_shape_and_names_its_cause() {
    let project = Project::new();
    let server = Running::serving(&project);
    let editor = server.client(&project, "editor");
    let oversized = json!({ "text": "a".repeat(10 << 20) }).to_string();
    for (method, path, body, status, said) in [
        ("POST", "/cards", "{", 400, "parse"),
        ("POST", "/cards", r#"{"txet":"a"}"#, 400, "txet"),
        ("POST", "/cards", r#"{"text":" "}"#, 400, "empty"),
        ("POST", "/cards", r#"{"text":"a","evidence":["../x"]}"#, 400, "cannot cite"),
        ("POST", "/cards", &oversized, 413, "too large"),
        ("POST", "/ask", r#"{"question":"a","as_of":"2025-02-30"}"#, 400, "as_of"),
        ("GET", "/cards?limit=0", "", 400, "between"),
        ("GET", "/cards?cursor=x", "", 400, "cursor"),
        ("GET", "/cards/zzzz", "", 404, "no card"),
        ("GET", "/nowhere", "", 404, "nothing"),
        ("DELETE", "/cards", "", 405, "method"),
    ] {
        let error = editor.send(method, path, &[], body).has(status).json();
        assert!(error["error"]["message"].as_str().unwrap().contains(said), "{path}: {error}");
    }
}

#[test]
fn a_policy_is_applied_and_then_rules() {
    let project = Project::new();
    let server = Running::serving(&project);
    let admin = server.client(&project, "admin");
    admin.remember(json!({ "text": "Shops get a discount.", "fields": { "discount": 50 } }));
    let toml = "[[rule]]\nname = 'cap'\nwhen = 'has(after.discount) && after.discount > 30'\nthen = 'reject'";
    assert_eq!(
        admin.post("/policy/diff", json!({ "toml": toml })).ok()["changed"][0]["would_be"]["rule"],
        "cap"
    );
    admin.send("PUT", "/policy", &[], r#"{"toml":"[["}"#).has(400);
    let applied = admin.send("PUT", "/policy", &[], &json!({ "toml": toml }).to_string()).ok();
    assert_eq!(admin.get("/policy/history").ok()["policies"][0]["version"], applied["version"]);
    let ruling =
        admin.post("/cards", json!({ "text": "Schools pay less.", "fields": { "discount": 40 } })).ok();
    assert_eq!(ruling["guard"]["verdict"], "REJECT");
    for (discount, verdict) in [(20, "COMMIT"), (40, "REJECT")] {
        let trial = json!({ "before": { "discount": 10 }, "requested": { "discount": discount } });
        assert_eq!(admin.post("/policy/try", trial).ok()["verdict"], verdict);
    }
}

#[test]
fn uploads_are_imported_and_an_export_restores() {
    let (project, other) = (Project::new(), Project::new());
    let (server, other_server) = (Running::serving(&project), Running::serving(&other));
    let (agent, editor) = (server.client(&project, "agent"), server.client(&project, "editor"));
    let files = [
        ("adr/0001-queue.md", "# Use a queue\n\n## Status\n\nAccepted\n\n## Decision\n\nWe use NATS."),
        ("logo.png", "x"),
    ];
    let report = agent.upload(&files).ok();
    assert_eq!((&report["added"], &report["skipped"][0]["path"]), (&json!(1), &json!("logo.png")));
    assert_eq!(agent.upload(&files).ok()["unchanged"], 1);
    let adoption = format!("/imports/{}/adopt", report["import"].as_str().unwrap());
    assert_eq!(editor.post(&adoption, json!({ "why": "Read it" })).ok()["adopted"], 1);
    let card = editor.get("/cards/adr%2F0001-queue.md").ok();
    assert_eq!((&card["stale"], &card["evidence"]), (&json!(false), &json!([])));
    agent.upload(&[("../up.md", "# Up")]).has(400);

    let ledger = editor.get("/export").has(200).text;
    other_server.client(&other, "editor").upload(&[("ledger.jsonl", &ledger)]).has(403);
    let admin = other_server.client(&other, "admin");
    admin.upload(&[("ledger.jsonl", &ledger.replace("NATS", "SQS"))]).has(400);
    assert_eq!(admin.upload(&[("ledger.jsonl", &ledger)]).ok()["restored"]["ok"], true);
    assert_eq!(admin.get("/cards").ok()["cards"][0]["id"], card["id"]);

    assert!(editor.get("/export?format=csv").has(200).text.contains("NATS"));
    assert!(editor.get("/export?format=markdown").has(200).text.contains("decisions/"));
    editor.get("/export?format=pdf").has(400);
    let mistake = editor.upload(&[("stray.md", "# A stray note")]).ok()["import"].take();
    let undo = format!("/imports/{}/undo", mistake.as_str().unwrap());
    assert_eq!(editor.post(&undo, json!({})).ok()["retired"], 1);
}

#[test]
fn a_handoff_closes_its_sessions_debt_and_reaches_the_capsule() {
    let project = Project::new();
    for session in ["first", "second"] {
        let call = json!({
            "hook_event_name": "PreToolUse", "session_id": session, "cwd": project.folder, "tool_use_id": session,
            "tool_name": "Write", "tool_input": { "file_path": project.folder.join("a.rs"), "content": "" },
        });
        Run::of(&mut project.command(&["hook", "claude"]), &call.to_string()).exits(0);
    }
    let server = Running::serving(&project);
    let editor = server.client(&project, "editor");
    assert_eq!(editor.get("/debt").ok()["debt"], 2);
    let page = server.send("GET", "/agents", &[("authorization", &editor.authorization)], "").has(200);
    assert!(page.text.contains("1 tool call with no handoff"), "{}", page.text);
    let notes = json!({ "text": "Split the parser.", "next": ["Port the tests"], "session": "first" });
    assert_eq!(editor.post("/handoffs", notes).ok()["receipt"]["closed"], 1);
    assert_eq!(editor.post("/debt/close", json!({ "session": "second" })).ok()["closed"], 1);
    let capsule = editor.post("/capsule", json!({})).ok();
    assert!(capsule["text"].as_str().unwrap().contains("Port the tests"), "{capsule}");
}
