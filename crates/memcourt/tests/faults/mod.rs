//! What goes wrong around a memory: damage, lost files, killed writers, and input past the limits.

mod backup;
mod damage;
mod forgetting;
mod fuzzed;
mod kills;
#[cfg(unix)]
mod limits;
mod surroundings;

use std::collections::BTreeSet;

use crate::support::{Project, Run};
use serde_json::{Value, json};

/// The texts of the current cards.
fn current(project: &Project) -> BTreeSet<String> {
    let listed = project.json(&["list"]);
    listed["cards"].as_array().unwrap().iter().map(|card| card["text"].as_str().unwrap().to_owned()).collect()
}

/// Writes a file of `count` notes, and gives their texts.
fn write_rows(project: &Project, name: &str, count: usize) -> BTreeSet<String> {
    let texts: Vec<String> =
        (0..count).map(|n| format!("Shelf {n} of {name} holds series number{n}.")).collect();
    project.write(
        name,
        texts.iter().map(|text| format!("{}\n", json!({ "text": text, "kind": "note" }))).collect::<String>(),
    );
    texts.into_iter().collect()
}

/// The codes of what `doctor` finds in the memory.
fn symptoms(project: &Project) -> Vec<String> {
    let report = project.run(&["doctor", "--json"]).json();
    let findings = report["findings"].as_array().unwrap().iter();
    let found = findings.filter(|finding| finding["about"] == "Memory" && finding["level"] != "ok");
    found.map(|finding| finding["code"].as_str().unwrap().to_owned()).collect()
}

fn hook_payload(project: &Project, event: &str, more: Value) -> String {
    let mut payload =
        json!({ "hook_event_name": event, "session_id": "s", "cwd": project.folder, "prompt_id": "1" });
    payload.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    payload.to_string()
}

fn edit_payload(project: &Project, file: &str) -> String {
    let call = json!({ "tool_name": "Edit", "tool_use_id": file, "tool_input": { "file_path": project.folder.join(file) } });
    hook_payload(project, "PreToolUse", call)
}

#[track_caller]
fn assert_says(run: &Run, words: &str) {
    assert!(run.stdout.contains(words) || run.stderr.contains(words), "no `{words}` in {run:?}");
}

/// SplitMix64, so that a seed means the same everywhere.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ (mixed >> 31)) % bound as u64) as usize
    }
}

/// A number that a long run sets in the environment.
fn setting(name: &str, usual: u64) -> u64 {
    std::env::var(name).map_or(usual, |value| value.parse().unwrap())
}
