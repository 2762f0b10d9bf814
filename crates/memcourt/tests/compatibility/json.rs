//! The fields that commands print with `--json`.

use serde_json::Value;

use super::snapshot::{self, Surface};
use crate::support::{Project, Run};

/// Objects whose members' names are data.
const MAPS: [&str; 5] = ["fields", "requested", "applied", "states", "state"];

/// Run in order, each with its exit status. `|` parts the arguments, and `ID` is the last card remembered.
const SCRIPT: &[(i32, &str)] = &[
    (2, "show"),
    (0, "init"),
    (0, "import|adr|photo.png"),
    (0, "remember|Prefer boring technology|--kind|principle|--source|The handbook"),
    (0, "remember|Orders are stored in MongoDB|--topic|database|--valid-from|2020-01-01"),
    (0, "remember|Orders are stored in PostgreSQL|--topic|database|--replace|--why|Joins|--scope|src/**"),
    (0, "ask|Where are orders stored?|--explain"),
    (0, "remember|Orders are stored in Redis|--topic|database"),
    (3, "ask|Where are orders stored?"),
    (0, "review"),
    (0, "reject|ID|--why|No joins"),
    (0, "reopen|ID|--why|A second look"),
    (0, "adopt|ID|--why|Agreed"),
    (0, "retire|ID|--why|No orders"),
    (0, "forget|ID|--why|Asked to|--yes"),
    (2, "remember| "),
    (0, "remember|Uploads are capped|--evidence|limits.txt:1-1|--field|mb=25|--valid-until|2999-01-01"),
    (0, "amend|ID|--field|mb=30|--why|Raised"),
    (0, "handoff|Refunds are retried|--next|Add the alert|--question|Who is paged?|--session|first"),
    (0, "remember|My desk is by the window|--private"),
    (0, "search|orders"),
    (0, "list|--all"),
    (0, "log"),
    (0, "why|adr/0001-deploy.md"),
    (0, "check"),
    (0, "status"),
    (0, "capsule"),
    (0, "debt"),
    (0, "config"),
    (0, "branch|later"),
    (0, "remember|Support answers in a day|--branch|later"),
    (0, "diff|later"),
    (0, "branch"),
    (0, "merge|later|--why|Agreed"),
    (0, "retention|set|note|--retire-after|1y"),
    (0, "retention|apply|--yes"),
    (0, "policy|diff|strict"),
    (0, "policy|apply|strict"),
    (0, "policy|show"),
    (0, "policy|history"),
    (0, "policy|try"),
    (0, "export|--format|ledger|--output|ledger.jsonl"),
    (0, "export|--format|markdown|--output|notes"),
    (0, "export|--format|csv|--output|cards.csv"),
    (0, "extract|meeting.txt|--no-model"),
    (0, "hear|lifeboat|--replay|--output|audit.json"),
    (0, "verify|audit.json"),
    (0, "verify"),
    (0, "rebuild"),
    (0, "workspaces"),
    (0, "token|create|--role|reader|--name|dashboard|--expires|90d"),
    (0, "token|list"),
    (0, "key|create|--output|team.key"),
    (0, "remember|Refunds take a week"),
    (0, "backup|saved"),
    (0, "forget|ID|--why|Asked to|--yes"),
    (0, "restore|saved|--discard-later"),
];

/// Adds each field's path and type. Cards and events are the same everywhere, so they are listed once.
fn add(surface: &mut Surface, at: &str, value: &Value) {
    let has = |names: [&str; 2]| names.iter().all(|name| value.get(name).is_some());
    let shared = [("card", ["superseded_by", "stale"]), ("event", ["seq", "changes"])];
    let shared = shared.into_iter().find(|(_, names)| has(*names)).map(|(name, _)| name);
    let sort = match value {
        Value::Null => "null",
        Value::Bool(_) => "boolean",
        Value::Number(_) => "number",
        Value::String(_) => "string",
        Value::Array(_) => "list",
        Value::Object(_) => shared.unwrap_or("object"),
    };
    surface.insert(format!("{at} {sort}"));
    value.as_array().into_iter().flatten().for_each(|item| add(surface, &format!("{at}[]"), item));
    if !MAPS.iter().any(|map| at.ends_with(&format!(".{map}"))) {
        let at = shared.map_or(at.to_owned(), |name| format!("({name})"));
        for (name, member) in value.as_object().into_iter().flatten() {
            add(surface, &format!("{at}.{name}"), member);
        }
    }
}

#[test]
fn no_field_is_removed_or_changes_its_type() {
    let project = Project::bare();
    project
        .write("adr/0001-deploy.md", "# Deploy weekly\n\nStatus: accepted\n\n## Decision\n\nOn Tuesdays.\n");
    project.write("photo.png", "");
    project.write("limits.txt", "uploads 25 MB\n");
    project.write("meeting.txt", "Decision: Print in June.\nLunch was late.\n");
    let (mut surface, mut card) = (Surface::new(), String::new());
    for (status, line) in SCRIPT {
        let words: Vec<&str> = line.split('|').map(|word| if word == "ID" { &card } else { word }).collect();
        let input = r#"{"before": {"discount": 10}, "requested": {"discount": 50}}"#;
        let printed = Run::of(project.command(&words).arg("--json"), input).exits(*status).json();
        let depth = match words[0] {
            "export" => 3,
            "key" | "policy" | "retention" | "token" | "verify" => words.len().min(2),
            _ => 1,
        };
        add(&mut surface, &words[..depth].join(" "), &printed);
        if let Some(id) = printed["card"]["id"].as_str().filter(|_| words[0] == "remember") {
            card = id.to_owned();
        }
    }
    snapshot::check("json", &surface);
}
