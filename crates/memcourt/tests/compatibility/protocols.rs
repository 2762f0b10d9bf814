//! The MCP tools and the HTTP API, as their own descriptions give them.

use serde_json::{Value, json};

use super::snapshot::{self, Surface};
use crate::server::running::Running;
use crate::support::{Project, Run};

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn items(value: &Value) -> impl Iterator<Item = &Value> {
    value.as_array().into_iter().flatten()
}

/// Adds the properties of a JSON Schema, and the words that each allows. What schemas are called is not promised.
fn add_schema(surface: &mut Surface, at: &str, schema: &Value, document: &Value) {
    for part in parts(schema, document) {
        for (name, property) in members(&part["properties"]) {
            surface.insert(format!("{at}.{name}"));
            let words = parts(property, document).into_iter().flat_map(|part| items(&part["enum"]));
            surface.extend(words.filter_map(Value::as_str).map(|word| format!("{at}.{name} = {word}")));
        }
    }
}

/// A schema, with all that it refers to or is made of.
fn parts<'a>(schema: &'a Value, document: &'a Value) -> Vec<&'a Value> {
    let named = schema["$ref"].as_str().and_then(|to| document.pointer(to.trim_start_matches('#')));
    let inner = ["allOf", "anyOf", "oneOf"].into_iter().flat_map(|choice| items(&schema[choice]));
    let inner = inner.chain(named).chain(schema.get("items")).flat_map(|part| parts(part, document));
    [schema].into_iter().chain(inner).collect()
}

#[test]
fn no_mcp_tool_or_argument_is_removed() {
    let client = json!({ "name": "test", "version": "1" });
    let offer = json!({ "protocolVersion": "2025-06-18", "capabilities": {}, "clientInfo": client });
    let session = [
        json!({ "jsonrpc": "2.0", "id": 1, "method": "initialize", "params": offer }),
        json!({ "jsonrpc": "2.0", "method": "notifications/initialized" }),
        json!({ "jsonrpc": "2.0", "id": 2, "method": "tools/list" }),
    ];
    let project = Project::new();
    let run = Run::of(&mut project.command(&["mcp"]), &session.map(|line| format!("{line}\n")).concat());
    let listed: Value = serde_json::from_str(run.exits(0).stdout.lines().last().unwrap()).unwrap();
    let mut surface = Surface::new();
    for tool in items(&listed["result"]["tools"]) {
        let name = tool["name"].as_str().unwrap();
        surface.insert(name.to_owned());
        add_schema(&mut surface, name, &tool["inputSchema"], &Value::Null);
    }
    snapshot::check("mcp", &surface);
}

#[test]
fn no_route_parameter_or_property_is_removed() {
    let project = Project::new();
    let server = Running::serving(&project);
    let document = server.client(&project, "reader").document;
    let mut surface = Surface::new();
    for (path, methods) in members(&document["paths"]) {
        for (method, operation) in members(methods) {
            let route = format!("{path} {}", method.to_uppercase());
            for parameter in items(&operation["parameters"]).filter(|parameter| parameter["in"] != "path") {
                surface.insert(format!("{route} {} {}", parameter["in"], parameter["name"]).replace('"', ""));
            }
            let replies = members(&operation["responses"]).filter(|(status, _)| status.starts_with('2'));
            let replies = replies.map(|(status, reply)| (status.as_str(), reply));
            for (part, body) in replies.chain([("body", &operation["requestBody"])]) {
                for (_, content) in members(&body["content"]) {
                    add_schema(&mut surface, &format!("{route} {part}"), &content["schema"], &document);
                }
            }
            surface.insert(route);
        }
    }
    snapshot::check("openapi", &surface);
}
