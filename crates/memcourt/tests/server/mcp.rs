//! MCP over HTTP, behind the same tokens.

use serde_json::{Value, json};

use super::running::{Reply, Running};
use crate::support::Project;

fn call(server: &Running, authorization: &str, method: &str, params: Value) -> Reply {
    let headers = [
        ("authorization", authorization),
        ("content-type", "application/json"),
        ("accept", "application/json, text/event-stream"),
    ];
    let request = json!({ "jsonrpc": "2.0", "id": 1, "method": method, "params": params });
    server.send("POST", "/mcp", &headers, &request.to_string())
}

#[test]
fn tools_need_a_token_and_write_only_as_an_agent() {
    let project = Project::new();
    let server = Running::serving(&project);
    let [reader, admin] = ["reader", "admin"].map(|role| server.client(&project, role).authorization);
    let hello = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": { "name": "test", "version": "1" } });
    call(&server, "Bearer nothing", "initialize", hello.clone()).has(401);
    assert_eq!(call(&server, &reader, "initialize", hello).ok()["result"]["serverInfo"]["name"], "memcourt");

    let remember = json!({ "name": "remember", "arguments": { "text": "Logs are kept for 30 days." } });
    assert_eq!(call(&server, &reader, "tools/call", remember.clone()).ok()["result"]["isError"], true);
    assert_eq!(project.json(&["status"])["cards"], 0);
    let ruling = &call(&server, &admin, "tools/call", remember).ok()["result"]["structuredContent"];
    assert_eq!(ruling["actor"], json!({ "authority": "agent", "door": "mcp", "member": "admin" }));
    let ask = json!({ "name": "ask", "arguments": { "question": "How long are logs kept?" } });
    assert_eq!(
        call(&server, &reader, "tools/call", ask).ok()["result"]["structuredContent"]["status"],
        "answered"
    );
}
