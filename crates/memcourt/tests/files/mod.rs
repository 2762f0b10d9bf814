//! Other people's files in, and the user's own files out.

mod editing;
mod importers;
mod long;
mod sharing;
mod sheets;
mod undo;

use crate::support::Project;
use serde_json::Value;

const EXPORT: [&str; 5] = ["export", "--format", "markdown", "--output", "notes"];

/// Added, updated, unchanged and held.
fn counts(report: &Value) -> [u64; 4] {
    ["added", "updated", "unchanged", "held"].map(|name| report[name].as_u64().unwrap())
}

/// A line for each card, with the members that `pointers` name.
fn cards(project: &Project, pointers: &[&str]) -> Vec<String> {
    let shown = |card: &Value, pointer: &str| match card.pointer(&format!("/{pointer}")) {
        None | Some(Value::Null) => "-".to_owned(),
        Some(value) => value.as_str().map_or_else(|| value.to_string(), str::to_owned),
    };
    let line = |card| pointers.iter().map(|pointer| shown(card, pointer)).collect::<Vec<_>>().join(" | ");
    let mut lines: Vec<_> =
        project.json(&["list", "--all"])["cards"].as_array().unwrap().iter().map(line).collect();
    lines.sort();
    lines
}

fn sample(name: &str) -> Vec<u8> {
    std::fs::read(format!("{}/tests/files/samples/{name}", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn read(project: &Project, path: &str) -> String {
    std::fs::read_to_string(project.folder.join(path)).unwrap()
}

/// The path of a card's exported note.
fn note_of(project: &Project, id: &str) -> String {
    let names = std::fs::read_dir(project.folder.join("notes")).unwrap();
    let mut names = names.map(|entry| entry.unwrap().file_name().into_string().unwrap());
    format!("notes/{}", names.find(|name| name.ends_with(&format!("{id}.md"))).unwrap())
}

#[track_caller]
fn edit(project: &Project, path: &str, from: &str, to: &str) {
    let text = read(project, path);
    assert!(text.contains(from), "{text}");
    project.write(path, text.replacen(from, to, 1));
}

#[track_caller]
fn mentions(value: &Value, words: &str) {
    assert!(value.to_string().contains(words), "no `{words}` in {value}");
}
