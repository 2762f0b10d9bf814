//! Laptops that follow a server whose ledger is in SQLite. `on_postgres.rs` runs the same suite on PostgreSQL.

mod agents;
mod laptops;
pub mod site;

use crate::support::{Project, Run};
use site::Site;

fn site() -> Site {
    Site::start(Project::new(), Vec::new())
}

#[test]
fn a_ledger_that_another_key_has_taken_over_is_refused() {
    let first = site();
    let laptop = first.laptop("ana", "editor");
    laptop.remember(&["Orders are stored in PostgreSQL."]);
    let (file, stranger) = (first.project.scratch().join("ledger.jsonl"), Project::new());
    first.project.json(&["export", "--format", "ledger", "--output", file.to_str().unwrap()]);
    stranger.json(&["import", file.to_str().unwrap()]);
    stranger.remember(&["Invoices are sent on paper."]);

    let second = Site::start(stranger, Vec::new());
    let refused = second.join(&laptop, &second.token("ana", "editor")).exits(4);
    assert!(refused.stderr.contains("taken over"), "{refused:?}");
    assert_eq!(laptop.json(&["status"])["cards"], 1);
}

#[test]
fn a_key_is_never_overwritten() {
    let project = Project::bare();
    assert_eq!(
        project.json(&["key", "create", "--output", "team.key"])["public_key"].as_str().unwrap().len(),
        64
    );
    let key = std::fs::read(project.folder.join("team.key")).unwrap();
    project.run(&["key", "create", "--output", "team.key"]).exits(2);
    assert_eq!(std::fs::read(project.folder.join("team.key")).unwrap(), key);
}

#[test]
fn a_database_in_the_environment_is_never_passed_over_for_the_folders_memory() {
    let project = Project::new();
    let mut create = project.command(&["token", "create", "--role", "reader"]);
    let refused = Run::of(create.env("MEMCOURT_DATABASE", "postgres://never-dialled.invalid/m"), "").exits(2);
    assert!(refused.stderr.contains("--signing-key"), "{refused:?}");
    assert_eq!(project.json(&["token", "list"])["tokens"], serde_json::json!([]));
}
