use crate::support::{Project, Run};

#[test]
fn control_characters_in_stored_text_never_reach_the_terminal() {
    let project = Project::new();
    let hostile = "Gate \u{1b}[2J\u{1b}]0;title\u{7} code \u{9b}31m \u{202e}\r is 42";
    let id = project.remember(&[
        hostile,
        "--topic",
        hostile,
        "--why",
        hostile,
        "--field",
        &format!("note={hostile}"),
    ]);
    for command in [
        &["ask", "gate code"][..],
        &["show", &id],
        &["list"],
        &["why", &id],
        &["log"],
        &["search", "gate"],
        &["show", hostile],
        &["show", &id, "--json"],
    ] {
        let run = project.run(command);
        let printed = run.stdout + &run.stderr;
        assert!(
            printed.contains("Gate") && !printed.contains(['\u{1b}', '\u{7}', '\u{9b}', '\u{202e}', '\r']),
            "{command:?}: {printed:?}"
        );
    }
    assert_eq!(project.json(&["show", &id])["text"], hostile);
}

#[test]
fn the_answer_comes_first_then_its_reason_then_what_was_set_aside() {
    let project = Project::new();
    let old = project.remember(&["The fee is 10 euros", "--topic", "fee", "--date", "2024-01-01"]);
    let new = project.remember(&[
        "The fee is 12 euros",
        "--supersedes",
        &old,
        "--why",
        "Costs rose",
        "--date",
        "2025-01-01",
    ]);
    let page = project
        .run(&["ask", "What", "is", "the", "fee?"])
        .exits(0)
        .stdout
        .replace(&old, "OLD-------")
        .replace(&new, "NEW-------");
    let expected = "\
The fee is 12 euros
  Why         Costs rose
  Source      NEW------- · Decided by you · fee · 2025-01-01

Set aside
  OLD-------  The fee is 10 euros
              superseded by NEW-------: Costs rose
              Decided by you · fee · 2024-01-01
";
    assert_eq!(page, expected);
}

#[test]
fn errors_are_json_too_and_set_the_exit_status() {
    let (project, bare) = (Project::new(), Project::bare());
    let code = |run: Run| {
        assert!(!run.stderr.is_empty());
        (run.status, run.json()["error"]["code"].as_str().unwrap().to_owned())
    };
    assert_eq!(code(bare.run(&["list", "--json"])), (1, "no_memory".into()));
    assert_eq!(code(project.run(&["remember", "--json"])), (2, "usage".into()));
    assert_eq!(code(project.run(&["remember", " ", "--json"])), (2, "invalid".into()));
    assert_eq!(
        code(project.run(&["remember", "Big", "--field", "n=9007199254740993", "--json"])),
        (2, "invalid".into())
    );
    assert_eq!(code(project.run(&["show", "nothing", "--json"])), (2, "not_found".into()));
    assert_eq!(
        code(Run::of(&mut project.command(&["remember", "-", "--json"]), &"x".repeat(9 << 20))),
        (2, "invalid".into())
    );
    assert_eq!(project.json(&["status"])["cards"], 0);
}

#[test]
fn a_command_from_another_tool_is_answered_with_the_one_that_does_its_job() {
    let said = Project::bare().run(&["delete", "k3x9"]).exits(2).stderr;
    assert!(said.contains("memcourt retire ID") && !said.contains("debt"), "{said}");
}

#[test]
fn the_guard_is_heard_from_only_when_it_changes_or_refuses_something() {
    let project = Project::new();
    let first = project.remember(&["The fee is 10 euros", "--topic", "fee"]);
    let saved = project.run(&["remember", "The fee is 12 euros", "--supersedes", &first]).exits(0).stdout;
    assert!(saved.starts_with("Saved\n") && saved.contains(&format!("Replaces    {first}")), "{saved}");
    let proposed = project.run(&["remember", "Doors open at nine", "--state", "proposed"]).exits(0).stdout;
    assert!(proposed.contains("Waiting for you") && proposed.contains("memcourt adopt"), "{proposed}");
    let guess = project.run_as_agent(&["remember", "Parcels go by post", "--json"]).json();
    let adopted =
        project.run(&["adopt", guess["card"]["id"].as_str().unwrap(), "--why", "So they do"]).exits(0).stdout;
    assert!(adopted.contains("Decided by you"), "{adopted}");
    let fact =
        project.run_as_agent(&["remember", "The shop has two doors", "--kind", "fact", "--json"]).json();
    let confirmed =
        project.run(&["adopt", fact["card"]["id"].as_str().unwrap(), "--why", "It has"]).exits(0).stdout;
    assert!(confirmed.contains("Adopted by you"), "{confirmed}");
    let others = [&["status"][..], &["list"], &["review"], &["ask", "fee"], &["show", &first]];
    for page in others
        .map(|command| project.run(command).exits(0).stdout)
        .into_iter()
        .chain([saved, proposed, adopted])
    {
        assert!(
            ["commit", "policy", "primary", "authority"]
                .iter()
                .all(|word| !page.to_lowercase().contains(word)),
            "{page}"
        );
    }
    let held =
        project.run_as_agent(&["remember", "The fee is 9 euros", "--topic", "fee", "--replace"]).stdout;
    assert!(held.starts_with("Waiting for a person") && held.contains("REPAIR"), "{held}");
    assert!(project.run_as_agent(&["ask", "fee"]).stdout.contains("Decided by a person"));
}
