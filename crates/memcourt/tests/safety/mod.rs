//! What holds under default settings: nothing forgotten survives, nothing is overwritten or dropped, and nobody
//! acts on what they did not see.

mod changes;
mod days;
mod forgetting;
mod marker;
mod overwriting;
mod privacy;
mod queued;
mod unseen;

use std::path::{Path, PathBuf};

use crate::support::Project;
use serde_json::Value;

/// Every file under `folder` whose name or content holds `word`, in any letter case.
fn files_with(folder: &Path, word: &str) -> Vec<PathBuf> {
    let has = |bytes: &[u8]| String::from_utf8_lossy(bytes).to_lowercase().contains(&word.to_lowercase());
    let mut found = Vec::new();
    for path in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if path.is_dir() {
            found.extend(files_with(&path, word));
        } else if has(path.file_name().unwrap().as_encoded_bytes()) || has(&std::fs::read(&path).unwrap()) {
            found.push(path);
        }
    }
    found
}

#[track_caller]
fn assert_gone(project: &Project, word: &str) {
    assert_eq!(files_with(project.scratch(), word), [] as [PathBuf; 0], "they hold `{word}`");
    project.json(&["verify"]);
}

/// One member of each item of a list.
fn each<'a>(list: &'a Value, member: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[member].as_str().unwrap()).collect()
}

fn current_texts(project: &Project) -> Vec<String> {
    let mut texts: Vec<String> =
        each(&project.json(&["list"])["cards"], "text").into_iter().map(str::to_owned).collect();
    texts.sort();
    texts
}

/// Gives the new card's ID.
fn remember_as_agent(project: &Project, arguments: &[&str]) -> String {
    let ruling = project.run_as_agent(&[&["remember", "--json"], arguments].concat()).exits(0).json();
    ruling["card"]["id"].as_str().unwrap().to_owned()
}

fn export(project: &Project, format: &str, output: &str) {
    project.json(&["export", "--format", format, "--output", output]);
}

fn read(project: &Project, path: &str) -> String {
    std::fs::read_to_string(project.folder.join(path)).unwrap()
}

/// Another folder with a memory of its own, on the same machine. Commands run there from now on.
fn move_to_new_memory(project: &mut Project) {
    project.folder = project.scratch().join("second");
    std::fs::create_dir(&project.folder).unwrap();
    project.json(&["init"]);
}
