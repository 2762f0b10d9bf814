//! Who gets in, and to what.

use serde_json::json;

use super::running::Running;
use crate::support::Project;

const ROLES: [&str; 4] = ["reader", "agent", "editor", "admin"];

/// Stated here apart from the server, so that a route cannot lower its own bar.
fn least_role(method: &str, path: &str) -> &'static str {
    match (method, path.trim_start_matches("/api/v1")) {
        (_, path)
            if path.starts_with("/tokens") || path.ends_with("/forget") || path.ends_with("/traces") =>
        {
            "admin"
        }
        ("PUT", "/policy") | ("POST", "/rebuild") => "admin",
        ("POST", "/policy/diff" | "/policy/try" | "/debt/close" | "/undo") | ("PUT", "/drift") => "editor",
        (_, path) if path.starts_with("/imports/") => "editor",
        ("GET", _) | ("POST", "/ask" | "/capsule") => "reader",
        _ => "agent",
    }
}

#[test]
fn every_route_in_the_document_needs_a_token_and_its_role() {
    let project = Project::new();
    let server = Running::serving(&project);
    let clients = ROLES.map(|role| server.client(&project, role));
    let mut walked = 0;
    for (template, item) in clients[0].document["paths"].as_object().unwrap() {
        let parts = template.split('/').map(|part| if part.starts_with('{') { "0000000000" } else { part });
        let path = parts.collect::<Vec<_>>().join("/");
        for (method, operation) in item.as_object().unwrap() {
            let method = method.to_uppercase();
            let least = least_role(&method, template);
            assert_eq!(operation["security"], json!([{ "token": [least] }]), "{method} {template}");
            for headers in [&[][..], &[("authorization", "Bearer mct_wrong")]] {
                let reply = server.send(&method, &path, headers, "").has(401);
                assert_eq!(reply.json()["error"]["code"], "unauthorized");
            }
            for (rank, client) in clients.iter().enumerate() {
                let status = client.send(&method, path.trim_start_matches("/api/v1"), &[], "").status;
                let is_allowed = ROLES[..=rank].contains(&least);
                assert_eq!(status != 403, is_allowed, "{method} {template} as {}: {status}", ROLES[rank]);
                assert!(status != 401 && status < 500, "{method} {template}: {status}");
            }
            walked += 1;
        }
    }
    assert!(walked >= 50, "{walked}");
}

#[test]
fn a_role_fixes_the_authority_whatever_is_claimed() {
    let project = Project::new();
    let server = Running::serving(&project);
    for (role, authority) in [("agent", "agent"), ("editor", "primary")] {
        let card =
            json!({ "text": format!("Written by the {role}."), "kind": "note", "authority": "primary" });
        let ruling = server.client(&project, role).post("/cards", card).ok();
        assert_eq!(ruling["card"]["authority"], authority);
        assert_eq!(ruling["actor"], json!({ "authority": authority, "door": "http", "member": role }));
    }
}

#[test]
fn tokens_are_stored_hashed_and_end_when_revoked() {
    let project = Project::new();
    let server = Running::serving(&project);
    let admin = server.client(&project, "admin");
    let grant = admin.post("/tokens", json!({ "role": "reader", "expires": "2999-01-01T00:00:00Z" })).ok();
    let (token, id) = (grant["token"].as_str().unwrap(), grant["id"].as_str().unwrap());
    assert!(token.starts_with("mct_") && token.len() == 47, "{token}");
    let stored = std::fs::read(project.database().with_file_name("server.db")).unwrap();
    assert!(!String::from_utf8_lossy(&stored).contains(token.trim_start_matches("mct_")));
    assert!(!admin.get("/tokens").has(200).text.contains(token));

    let status =
        || server.send("GET", "/api/v1/status", &[("authorization", &format!("Bearer {token}"))], "").status;
    assert_eq!(status(), 200);
    project.json(&["token", "revoke", id]);
    assert_eq!(status(), 401);
    assert!(admin.send("DELETE", &format!("/tokens/{id}"), &[], "").ok()["revoked"].is_string());
}

#[test]
fn token_commands_refuse_agents_and_bad_input() {
    let project = Project::new();
    project.run_as_agent(&["token", "create", "--role", "reader"]).exits(3);
    for bad in [["--name", "two\nlines"], ["--expires", "2001-01-01"], ["--expires", "soon"]] {
        project.run(&[&["token", "create", "--role", "reader"], &bad[..]].concat()).exits(2);
    }
    project.run(&["token", "revoke", "nothing"]).exits(2);
    assert_eq!(project.json(&["token", "list"])["tokens"], json!([]));
    let grant = project.json(&["token", "create", "--role", "reader", "--expires", "90d"]);
    assert!(grant["expires"].as_str() > grant["created"].as_str());
    project.run_as_agent(&["token", "revoke", grant["id"].as_str().unwrap()]).exits(3);
}

#[test]
fn other_hosts_and_origins_are_refused() {
    let project = Project::new();
    let server = Running::start(&mut project.command(&["serve", "--allow-host", "memory.example.com"]));
    let reader = server.client(&project, "reader");
    for (header, status) in [
        (("host", "other.example.com"), 403),
        (("origin", "https://other.example.com"), 403),
        (("host", "memory.example.com"), 200),
        (("origin", server.url.as_str()), 200),
    ] {
        let reply = reader.send("GET", "/status", &[header], "").has(status);
        assert!(reply.header("content-security-policy").starts_with("default-src 'none'"));
    }
    for path in ["/healthz", "/readyz"] {
        assert_eq!(server.send("GET", path, &[], "").ok(), json!({ "ok": true }));
    }
    server.send("GET", "/api/v1/unknown", &[], "").has(401);
}

#[cfg(unix)]
#[test]
fn a_request_in_progress_is_finished_before_the_server_stops() {
    use std::io::{Read, Write};

    let project = Project::new();
    let mut server = Running::serving(&project);
    let (authorization, body) =
        (server.client(&project, "editor").authorization, r#"{"text":"Ship on Fridays."}"#);
    let address = server.url.trim_start_matches("http://").to_owned();
    let mut stream = std::net::TcpStream::connect(&address).unwrap();
    let head = format!(
        "Authorization: {authorization}\r\nContent-Type: application/json\r\nContent-Length: {}",
        body.len()
    );
    write!(
        stream,
        "POST /api/v1/cards HTTP/1.1\r\nHost: {address}\r\nExpect: 100-continue\r\n{head}\r\n\r\n"
    )
    .unwrap();
    stream.read_exact(&mut [0; "HTTP/1.1 100 Continue\r\n\r\n".len()]).unwrap();

    assert!(project.program("kill").arg(server.child.id().to_string()).status().unwrap().success());
    while std::net::TcpStream::connect(&address).is_ok() {
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    let mut reply = String::new();
    stream.write_all(body.as_bytes()).and_then(|()| stream.read_to_string(&mut reply)).unwrap();
    assert!(reply.starts_with("HTTP/1.1 200"), "{reply}");
    assert!(server.child.wait().unwrap().success());
    assert_eq!(project.json(&["status"])["cards"], 1);
}

#[test]
fn only_an_admin_undoes_a_change_of_policy() {
    let project = Project::new();
    project.json(&["policy", "apply", "strict", "--why", "Agents are new here"]);
    let log = project.json(&["log"]);
    let body = json!({ "event": log["events"].as_array().unwrap().last().unwrap()["event"] }).to_string();
    let server = Running::serving(&project);
    for (role, status) in [("editor", 403), ("admin", 200)] {
        server
            .client(&project, role)
            .send("POST", "/undo", &[("content-type", "application/json")], &body)
            .has(status);
    }
}
