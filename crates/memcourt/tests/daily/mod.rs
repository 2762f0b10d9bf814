//! A developer's week: rule files, hard rules, Git, global cards, undoing and overviews.

mod git;
mod global;
mod hard_rules;
mod other_hosts;
mod rule_files;
mod sources;
mod undo;

use serde_json::Value;

use crate::support::{Project, Run};

/// A repository with one commit, and a memory.
fn repository() -> Project {
    let project = Project::bare();
    project.git(&["init", "-q"]);
    project.git(&["commit", "-q", "--allow-empty", "-m", "Start"]);
    project.json(&["init"]);
    project
}

fn commit(project: &Project) {
    project.git(&["add", "-A"]);
    project.git(&["commit", "-q", "-m", "Work"]);
}

fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

fn texts(cards: &Value) -> Vec<&str> {
    cards.as_array().unwrap().iter().map(|card| card["text"].as_str().unwrap()).collect()
}

fn run_in(project: &Project, folder: &str, arguments: &[&str]) -> Run {
    Run::of(project.command(arguments).arg("--json").current_dir(project.folder.join(folder)), "")
}
