use serde_json::json;

use super::{commit, record, repository, run_in, texts};
use crate::hooks::host::{Session, assert_has};
use crate::support::Project;

/// On main, with a decision that a branch has replaced.
fn with_spike() -> Project {
    let project = repository();
    let old = project.remember(&["Jobs run on Sidekiq", "--topic", "jobs"]);
    project.git(&["checkout", "-qb", "spike"]);
    project.write("queue.yml", "adapter: solid\n");
    project.remember(&["Jobs run on Solid Queue", "--supersedes", &old, "--evidence", "queue.yml"]);
    commit(&project);
    project.git(&["checkout", "-q", "main"]);
    project
}

fn answer(project: &Project) -> String {
    texts(&project.ask("jobs")["selected"]).join(" and ")
}

#[test]
fn a_card_of_a_branch_holds_there_and_on_main_once_it_is_merged_in_any_way() {
    for (merge, is_edited_first) in [
        (&["merge", "-q", "spike"][..], false),
        (&["merge", "-q", "--squash", "spike"], false),
        (&["merge", "-q", "--squash", "spike"], true),
    ] {
        let project = with_spike();
        assert_eq!(answer(&project), "Jobs run on Sidekiq");
        assert_eq!(texts(&project.json(&["list"])["cards"]), ["Jobs run on Sidekiq"]);
        assert_eq!(project.json(&["review"])["waiting"], 0);
        project.git(&["checkout", "-q", "spike"]);
        assert_eq!(answer(&project), "Jobs run on Solid Queue");
        if is_edited_first {
            project.write("queue.yml", "adapter: solid\nthreads: 3\n");
            commit(&project);
        }
        project.git(&["checkout", "-q", "main"]);
        project.git(merge);
        project.git(&["commit", "-q", "--allow-empty", "-m", "Merge"]);
        project.git(&["branch", "-qD", "spike"]);
        project.write("queue.yml", "adapter: solid\nthreads: 5\n");
        commit(&project);
        assert_eq!(answer(&project), "Jobs run on Solid Queue", "{merge:?}");
    }
}

#[test]
fn an_abandoned_branch_changes_nothing_and_its_card_is_replaced_with_the_one_that_holds() {
    let project = with_spike();
    project.git(&["branch", "-qD", "spike"]);
    let held = project.ask("jobs")["selected"][0].take();
    assert_eq!(held["text"], "Jobs run on Sidekiq");
    project.remember(&["Jobs run on cron", "--supersedes", held["id"].as_str().unwrap()]);
    assert_eq!(answer(&project), "Jobs run on cron");
}

#[test]
fn a_record_is_as_each_checkout_has_it_and_an_older_checkout_revives_nothing() {
    let project = repository();
    let write = |status| {
        project.write(
            "adr/0001-mail.md",
            record("1. Send mail by Postmark", status, "We send mail by Postmark."),
        );
        commit(&project);
        project.json(&["import", "adr"]);
    };
    let status_on = |branch| {
        project.git(&["checkout", "-q", branch]);
        project.ask("How do we send mail?")["status"].take()
    };
    write("Accepted");
    project.git(&["branch", "old"]);
    project.git(&["checkout", "-qb", "drop"]);
    write("Deprecated");
    assert_eq!([status_on("drop"), status_on("main")], ["not_current", "answered"]);
    project.git(&["merge", "-q", "drop"]);
    project.git(&["checkout", "-q", "old"]);
    assert_eq!(project.json(&["import", "adr"])["updated"], 0);
    assert_eq!(status_on("main"), "not_current");
}

#[test]
fn evidence_and_scopes_follow_renames() {
    let project = repository();
    project.write("billing/tax.py", "RATE = 19\n");
    commit(&project);
    let id = project.remember(&[
        "Tax is rounded per line",
        "--evidence",
        "billing/tax.py",
        "--scope",
        "billing/**",
        "--forbid",
        "float",
    ]);
    for (from, to) in [("billing", "money"), ("money", "finance")] {
        project.git(&["mv", from, to]);
        let cited = project.json(&["show", &id])["evidence"][0].take();
        assert_eq!((&cited["path"], &cited["status"]), (&json!(format!("{to}/tax.py")), &json!("moved")));
        commit(&project);
    }
    assert_has(&Session::started(&project, "s").touch("Read", "finance/tax.py"), &["Tax is rounded"]);
    project.write("finance/new.py", "float(x)\n");
    project.run(&["check", "--diff"]).exits(3);
}

#[test]
fn a_scope_holds_for_real_names_in_inner_work_trees_and_in_submodules() {
    let project = repository();
    ["pages/[id]/view.tsx", "pages/i/view.tsx"].iter().for_each(|file| project.write(file, ""));
    commit(&project);
    project.remember(&["Views are static", "--scope", "pages/[id]/*.tsx"]);
    project.git(&["worktree", "add", "-q", ".trees/one"]);
    for (file, is_given) in
        [("pages/[id]/view.tsx", true), ("pages/i/view.tsx", false), (".trees/one/pages/[id]/view.tsx", true)]
    {
        assert_eq!(
            Session::started(&project, &file.len().to_string()).touch("Read", file).contains("static"),
            is_given,
            "{file}"
        );
    }
    project.git(&["clone", "-q", ".", "../library"]);
    project.git(&["-c", "protocol.file.allow=always", "submodule", "add", "-q", "../library", "library"]);
    assert_eq!(texts(&run_in(&project, "library", &["list"]).json()["cards"]), ["Views are static"]);
    project.git(&["init", "-q", "unrelated"]);
    run_in(&project, "unrelated", &["list"]).exits(1);
}

#[test]
fn a_record_that_only_a_branch_supersedes_still_holds_on_main() {
    let project = repository();
    project.write(
        "adr/0001-queue.md",
        record("1. Queue jobs in RabbitMQ", "Accepted", "We queue jobs in RabbitMQ."),
    );
    commit(&project);
    project.json(&["import", "adr"]);
    project.git(&["checkout", "-qb", "spike"]);
    project.write(
        "adr/0002-queue.md",
        record("2. Queue jobs in NATS", "Accepted. Supersedes ADR 1", "We queue jobs in NATS."),
    );
    commit(&project);
    project.json(&["import"]);
    for (branch, title) in [("spike", "NATS"), ("main", "RabbitMQ")] {
        project.git(&["checkout", "-q", branch]);
        let cards = project.json(&["list"])["cards"].take();
        assert_eq!(cards.as_array().unwrap().len(), 1, "{branch}");
        assert_has(cards[0]["title"].as_str().unwrap(), &[title]);
    }
}

#[test]
fn exported_notes_say_what_holds_on_this_branch() {
    let project = with_spike();
    let export = || project.json(&["export", "--format", "markdown", "--output", "notes"]);
    let in_notes = || texts(&project.json(&["ask", "jobs", "--from", "notes"])["selected"]).join(" and ");
    export();
    assert_eq!(in_notes(), "Jobs run on Sidekiq");
    project.git(&["merge", "-q", "spike"]);
    export();
    assert_eq!(in_notes(), "Jobs run on Solid Queue");
}
