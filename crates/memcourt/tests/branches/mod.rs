//! Branches, private cards and retention, as a script or a person meets them.

mod merging;
mod private;
mod retention;
mod writing;

use std::path::Path;

use crate::support::Project;
use serde_json::Value;

const ON_BRANCH: [&str; 2] = ["--branch", "what-if"];

/// A memory with a price, and an empty branch. Gives the price's ID.
fn priced() -> (Project, String) {
    let project = Project::new();
    let price = project.remember(&["The book costs $18", "--topic", "price"]);
    project.json(&["branch", "what-if", "--why", "To try a hardback"]);
    (project, price)
}

fn on_branch<'a>(arguments: &[&'a str]) -> Vec<&'a str> {
    [arguments, &ON_BRANCH].concat()
}

/// Replaces the price on the branch.
fn reprice(project: &Project) -> String {
    let arguments = ["The book costs $28", "--topic", "price", "--replace", "--why", "Cloth is dear"];
    project.remember(&on_branch(&arguments))
}

fn ids(cards: &Value) -> Vec<&str> {
    cards.as_array().unwrap().iter().map(|card| card["id"].as_str().unwrap()).collect()
}

/// Whether any file under `folder` holds `words`.
fn holds(folder: &Path, words: &str) -> bool {
    std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()).any(|path| match path.is_dir() {
        true => holds(&path, words),
        false => std::fs::read(path).unwrap().windows(words.len()).any(|bytes| bytes == words.as_bytes()),
    })
}
