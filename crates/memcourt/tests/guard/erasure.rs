//! Words that must be in no file: what was forgotten, and credentials.

use std::io::{BufRead, BufReader, Write};
use std::path::Path;
use std::process::Stdio;

use serde_json::json;

use super::{agent, each, text};
use crate::support::{Project, Run};

/// Those of `words` that are in the raw bytes of some file under the data folder, in any case.
fn on_disk<'a>(project: &Project, words: &[&'a str]) -> Vec<&'a str> {
    fn contents(path: &Path) -> String {
        match std::fs::read_dir(path) {
            Ok(entries) => entries.map(|entry| contents(&entry.unwrap().path())).collect(),
            Err(_) => String::from_utf8_lossy(&std::fs::read(path).unwrap()).to_ascii_lowercase(),
        }
    }
    let all = contents(&project.data());
    words.iter().copied().filter(|word| all.contains(&word.to_ascii_lowercase())).collect()
}

#[test]
fn a_forgotten_cards_words_are_in_no_file_even_while_another_process_has_the_store_open() {
    let project = Project::new();
    // Enough neighbours that the database's pages split and move.
    let rows =
        (0..150).map(|n| format!("{}\n", json!({ "text": format!("Shelf {n} holds series number{n}.") })));
    project.write("rows.jsonl", rows.collect::<String>());
    let id = project.remember(&[
        "Paper is bought from Quillfeathers.",
        "--topic=marzipanned",
        "--title=Xylographing",
        "--why=Obsidianware undercuts",
        "--field=contact=Zephyrines",
        "--source=Vermilioned",
        "--scope=Halberdiers/**",
    ]);
    project.json(&["import", "rows.jsonl"]);
    let mut reader =
        project.command(&["ask", "--batch"]).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    let (mut questions, mut replies) =
        (reader.stdin.take().unwrap(), BufReader::new(reader.stdout.take().unwrap()));
    let mut ask_reader = || {
        let mut reply = String::new();
        writeln!(questions, "Who is paper bought from?").unwrap();
        replies.read_line(&mut reply).unwrap();
        reply
    };
    assert!(ask_reader().contains("Quillfeathers"));

    project.json(&["amend", &id, "--text", "Paper is bought from Jabberwockies.", "--why", "Kumquatting"]);
    project.run(&["amend", &id, "--text", "Nightjarring", "--priority", "9000000000", "--why", "x"]).exits(2);
    agent(&project, &["amend", &id, "--text", "Paper is bought from Wolframites.", "--why", "Tamarinds"], 0);
    agent(&project, &["forget", &id, "--why", "Pemmicanned"], 3);
    agent(&project, &["remember", "We buy paper from Jabberwockies."], 0);
    let derived = project.remember(&["Deliveries take a week.", "--derived-from", &id]);
    // Each is the start of its word, and so of the stem in the search index too.
    let stems = [
        "quillfeath",
        "marzipan",
        "xylograph",
        "obsidianwar",
        "zephyrin",
        "vermilion",
        "halberdi",
        "jabberwock",
        "kumquat",
        "nightjar",
        "wolframit",
        "tamarind",
        "pemmican",
    ];
    assert_eq!(on_disk(&project, &stems), stems);

    project.run(&["forget", &id, "--why", "They asked"]).exits(2);
    let ruling = project.json(&["forget", &id, "--why", "Jabberwockies asked us to", "--yes"]);
    assert_eq!(on_disk(&project, &stems), [""; 0]);
    assert!(!ask_reader().contains("Jabberwockies"));
    drop(questions);
    reader.wait().unwrap();

    assert!(ruling["notices"].to_string().contains(&derived));
    assert_eq!(each(&project.json(&["review"])["stale"], "id"), [&derived]);
    let tombstone = project.json(&["show", &id]);
    assert_eq!((text(&tombstone["state"]), text(&tombstone["text"])), ("forgotten", ""));
    let last = project.json(&["why", &id])["events"].as_array_mut().unwrap().pop().unwrap();
    assert_eq!((text(&last["act"]), text(&last["reason"])), ("forget", "… asked us to"));
    assert_eq!(last["actor"], json!({ "authority": "primary", "door": "cli" }));
    assert!(text(&last["recorded"]).parse::<jiff::Timestamp>().is_ok());
    project.json(&["export", "--format", "ledger", "--output", "ledger.jsonl"]);
    for command in [&["verify"][..], &["verify", "ledger.jsonl"], &["rebuild"]] {
        project.json(command);
    }
}

#[test]
fn a_refused_request_and_a_held_proposal_are_forgotten_by_their_own_ids() {
    let project = Project::new();
    let decided = project.remember(&["Paper is bought from a mill.", "--topic", "paper"]);
    let held = agent(&project, &["remember", "Quillfeathers from now on.", "--topic", "paper"], 0);
    let refused = project.run(&["remember", "Jabberwockies", "--replace", "--json"]).exits(2).json();
    let stems = ["quillfeath", "jabberwock"];
    assert_eq!(on_disk(&project, &stems), stems);
    for name in [&held["card"]["id"], &refused["event"]] {
        project.json(&["forget", text(name), "--why", "Private", "--yes"]);
    }
    assert_eq!(on_disk(&project, &stems), [""; 0]);
    assert_eq!(each(&project.ask("paper")["selected"], "id"), [&decided]);
    project.json(&["verify"]);
}

#[test]
fn importing_again_does_not_bring_back_what_was_forgotten() {
    let project = Project::new();
    let record =
        "# Buy paper from Quillfeathers\n\n## Status\n\nAccepted\n\n## Decision\n\nWe will buy it there.\n";
    project.write("adr/0001-paper.md", record);
    project.json(&["import", "adr"]);
    project.json(&["forget", "adr/0001-paper.md", "--why", "Confidential", "--yes"]);
    // The same file edited, and the same words under another name.
    project.write("adr/0001-paper.md", format!("{record}\nA later remark.\n"));
    project.write("adr/0002-copy.md", record);
    let report = project.json(&["import", "adr"]);
    assert_eq!(report["added"], 0);
    assert_eq!(
        each(&report["skipped"], "reason").iter().filter(|reason| reason.contains("forgotten")).count(),
        2
    );
    project.run_as_agent(&["import", "adr", "--include-forgotten"]).exits(3);
    assert_eq!(on_disk(&project, &["quillfeath"]), [""; 0]);
    assert_eq!(project.json(&["import", "adr", "--include-forgotten"])["added"], 2);
}

#[test]
fn a_credential_reaches_no_file_by_any_command() {
    const SECRET: &str = "q7Lm2Xv9Rt4Kp8Wn3Zc6Hb1Jd5Fs0GyA2eU4";
    let token = format!("{}_{SECRET}", "ghp");
    let project = Project::new();
    let (id, other) =
        (project.remember(&["Deploys run nightly."]), project.remember(&["Backups run hourly."]));
    project.write(&format!("keys/{token}.txt"), "x");
    let row = json!({ "key": token, "text": token, "why": token, "source": token, "fields": { "x": token } });
    project.write("rows.jsonl", row.to_string());
    project.write(
        &format!("adr/0001-{token}.md"),
        format!("# Use {token}\n\n## Status\n\nAccepted\n\n## Decision\n\n{token}\n"),
    );
    project.write(
        "policy.toml",
        format!("rule = [{{ name = 'x', when = 'true', then = 'reject', reason = '{token}' }}]"),
    );
    for (line, status) in [
        ("remember @ --title @ --topic @ --why @ --source @ --scope @ --field @=@ --evidence keys/@.txt", 0),
        ("remember @ --replace", 2),
        ("amend ID --text @-2 --title @ --field x=@ --why @", 0),
        ("link ID governed_by OTHER --why @", 0),
        ("reject ID --why @", 0),
        ("reopen ID --why @", 0),
        ("adopt ID --why @", 0),
        ("retire ID --why @", 0),
        ("retire ID --why @", 2),
        ("forget OTHER --yes --why @", 0),
        ("import rows.jsonl adr", 0),
        ("policy apply strict --why @", 0),
        ("policy apply policy.toml", 2),
    ] {
        let line = line.replace("OTHER", &other).replace("ID", &id).replace('@', &token);
        let arguments: Vec<&str> = line.split(' ').chain(["--json"]).collect();
        for run in [project.run_as_agent(&arguments), project.run(&arguments).exits(status)] {
            assert!(!run.stdout.contains(SECRET), "{line}: {}", run.stdout);
        }
    }
    let piped = Run::of(&mut project.command(&["remember", "-", "--json"]), &format!("Log in with {token}."));
    assert_eq!(piped.exits(0).json()["guard"]["rule"], "secrets");
    // The index splits a word where its case changes, so a part is looked for as well.
    assert_eq!(on_disk(&project, &[SECRET, "Lm2Xv9", "Log in with [redacted"]), ["Log in with [redacted"]);
}
