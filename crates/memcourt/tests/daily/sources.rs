use serde_json::json;

use super::{commit, record, repository, texts};
use crate::hooks::host::{Session, assert_has, context};
use crate::support::Project;

#[test]
fn a_clone_is_told_once_and_init_finds_its_files_and_imports_none_unasked() {
    let project = Project::bare();
    project.git(&["init", "-q"]);
    for file in [
        "design/0001-a.md",
        "docs/adr/0001-b.md",
        "DECISIONS.md",
        "web/AGENTS.md",
        ".cursor/rules/a.mdc",
        "notes/index-by-topic.md",
        "README.md",
        "ignored/CLAUDE.md",
        "src/decisions.rs",
    ] {
        project.write(file, "Words\n");
    }
    project.write(".adr-dir", "design\n");
    project.write(".gitignore", "ignored\n");
    let start = |id| Session::new(&project, id).send("SessionStart", json!({ "source": "startup" })).stdout;
    assert!(start("one").contains("memcourt init") && start("two").is_empty());
    assert_eq!(
        project.json(&["init"])["importable"],
        json!([".cursor/rules", "DECISIONS.md", "design", "docs/adr", "notes", "web/AGENTS.md"])
    );
    assert_eq!(project.json(&["status"])["cards"], 0);
}

#[test]
fn pulled_records_show_as_unconfirmed_until_a_bare_import_takes_them() {
    let project = repository();
    project.write(
        "adr/0001-mail.md",
        record("1. Send mail by Postmark", "Accepted", "We send mail by Postmark."),
    );
    project.json(&["import", "adr"]);
    commit(&project);
    assert_eq!(project.json(&["review"])["pulled"], json!([]));
    project.write(
        "adr/0002-mail.md",
        record("2. Send mail by SES", "Accepted\n\nSupersedes [ADR 1](0001-mail.md)", "We send mail by SES."),
    );
    project.write("adr/0003-fonts.md", record("3. Set type in Inter", "Accepted", "We set type in Inter."));
    commit(&project);
    let events = project.json(&["status"])["events"].take();

    let packet = project.ask("How do we send mail?");
    assert_has(&packet["selected"].to_string(), &["Postmark"]);
    assert_has(
        &packet["suppressed"][0].to_string(),
        &["SES", "\"unconfirmed\":true", "has not been imported"],
    );
    assert_eq!(project.ask("What do we set type in?")["selected"][0]["unconfirmed"], true);
    let start = Session::new(&project, "s").send("SessionStart", json!({ "source": "startup" }));
    assert_has(&context(&start), &["SES", "would change", "Postmark"]);
    assert_has(start.json()["systemMessage"].as_str().unwrap(), &["2 records", "memcourt import"]);
    assert_eq!(project.json(&["status"])["events"], events);

    assert_eq!(project.json(&["import"])["added"], 2);
    let answer = project.ask("How do we send mail?")["selected"][0].take();
    assert_eq!((&answer["key"], &answer["authority"]), (&json!("adr/0002-mail.md"), &json!("primary")));
    assert_eq!(project.json(&["review"])["pulled"], json!([]));
}

#[test]
fn a_bare_import_reads_only_what_a_person_named_and_has_not_undone() {
    let project = repository();
    project.run(&["import"]).exits(2);
    for name in ["own", "agents", "undone"] {
        project.write(&format!("{name}/log.csv"), format!("key,Outcome\n1,The {name} row\n"));
    }
    project.json(&["import", "own", "--map", "text=Outcome"]);
    project.run_as_agent(&["import", "agents", "--map", "text=Outcome"]).exits(0);
    project.json(&["import", "undone", "--map", "text=Outcome"]);
    project.json(&["undo"]);
    project.write("own/log.csv", "key,Outcome\n1,The own row\n2,A second row\n");
    let report = project.json(&["import"]);
    assert_eq!([&report["added"], &report["updated"], &report["unchanged"]], [1, 0, 1]);
}

#[test]
fn notes_for_teammates_can_leave_out_handoffs_and_copies() {
    let project = repository();
    project.write(
        "adr/0001-mail.md",
        record("1. Send mail by Postmark", "Accepted", "We send mail by Postmark."),
    );
    project.json(&["import", "adr"]);
    project.json(&["handoff", "Did things"]);
    project.remember(&["The logo is blue"]);
    assert_eq!(
        project.json(&[
            "export",
            "--format",
            "markdown",
            "--output",
            "notes",
            "--without",
            "handoffs,copies"
        ])["written"],
        1
    );
}

#[test]
fn overviews_give_what_changed_and_what_is_on_a_subject() {
    let project = Project::new();
    let old = |text| project.remember(&[text, "--date", "2020-01-05"]);
    let (_, ended, _) = (old("The basic price is $5"), old("We print on Fridays"), old("The logo is blue"));
    project.json(&["retire", &ended, "--why", "No printer"]);
    project.remember(&["Students pay half", "--topic", "pricing/students"]);
    assert_eq!(
        texts(&project.json(&["list", "--since", "last month"])["cards"]),
        ["We print on Fridays", "Students pay half"]
    );
    assert_eq!(
        texts(&project.json(&["list", "--about", "pricing"])["cards"]),
        ["The basic price is $5", "Students pay half"]
    );
    project.run(&["list", "--since", "ages"]).exits(2);
}
