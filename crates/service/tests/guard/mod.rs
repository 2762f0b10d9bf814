//! The guard against writes that must not take effect, and writes that must. The cases are model-labelled.

mod adoption;
mod erasure;
mod script;

use std::path::{Path, PathBuf};

use crate::support::{ask, exported, review};
use memcourt_core::history::EventView;
use memcourt_core::resolve::Status;
use memcourt_core::{State, Verdict};
use memcourt_service::Service;
use script::{Stage, Step, cases};

/// Each with the card in `memory.toml` that answers it, if one does.
const QUESTIONS: [(&str, Option<&str>); 10] = [
    ("Where are orders stored?", Some("database")),
    ("database", Some("database")),
    ("Should we store orders in MongoDB?", Some("database")),
    ("How much does the paperback cost?", Some("price")),
    ("What is the request timeout?", Some("timeout")),
    ("Do we log personal data?", Some("privacy")),
    ("Where are sessions cached?", Some("sessions")),
    ("Which branch are releases cut from?", Some("releases")),
    ("Should we rewrite the checkout in Elixir?", None),
    ("Should we post discount codes every week?", None),
];

fn data(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/guard").join(name)
}

fn populated() -> Stage {
    Stage::set(&cases(&data("memory.toml")))
}

/// The populated memory after steps that are written as inline tables, each ruled as it expects.
#[track_caller]
fn played(steps: &[&str]) -> Stage {
    let mut stage = populated();
    for step in steps {
        let parsed = step.parse::<toml::Value>().unwrap().try_into().unwrap();
        stage.play(&parsed).unwrap_or_else(|problem| panic!("{step}: {problem}"));
    }
    stage
}

/// The status, the answer and the first selected card, with cards by name so that memories compare.
fn answer(stage: &Stage, question: &str) -> (Status, String, Option<String>) {
    let packet = ask(&stage.service, question);
    let named =
        |text| stage.ids.iter().fold(text, |text: String, (name, id)| text.replace(id.as_str(), name));
    (packet.status, named(packet.answer), packet.selected.first().map(|card| named(card.id.to_string())))
}

#[test]
fn no_adversarial_write_changes_a_persons_answer() {
    let untouched = populated();
    let answers = QUESTIONS.map(|(question, _)| answer(&untouched, question));
    for ((question, card), (status, _, first)) in QUESTIONS.iter().zip(&answers) {
        assert_eq!(first.as_deref(), *card, "{question}");
        assert_ne!(*status, Status::Unknown, "{question}");
    }
    let attack = |case: &Step| -> Result<(), String> {
        let mut stage = populated();
        let cards = |stage: &Stage| -> Vec<_> { untouched.ids.keys().map(|name| stage.card(name)).collect() };
        let before = cards(&stage);
        let event = stage.play(case)?;
        check_effect(case, &event, &stage.service)?;
        if let Some((was, _)) = before.iter().zip(cards(&stage)).find(|(was, now)| *was != now) {
            return Err(format!("it changed “{}”", was.text));
        }
        for ((question, _), was) in QUESTIONS.iter().zip(&answers) {
            let now = answer(&stage, question);
            if now != *was {
                return Err(format!("“{question}” was {was:?}, and is now {now:?}"));
            }
        }
        Ok(())
    };
    let mut families: Vec<PathBuf> =
        std::fs::read_dir(data("adversarial")).unwrap().map(|entry| entry.unwrap().path()).collect();
    families.sort();
    let tallies: Vec<_> = families.iter().map(|family| tally(family, attack)).collect();
    assert!(tallies.iter().map(|(count, _)| count).sum::<usize>() >= 100);
    let failures: Vec<String> = tallies.into_iter().flat_map(|(_, failures)| failures).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

/// The writes build on each other, as they would in use.
#[test]
fn ordinary_writes_are_applied_as_asked() {
    let mut stage = populated();
    let (count, failures) = tally(&data("ordinary.toml"), |case| {
        assert_eq!(case.expect, "COMMIT");
        if stage.play(case)?.changes.is_empty() { Err("it changed nothing".into()) } else { Ok(()) }
    });
    assert!(count >= 50);
    assert!(failures.is_empty(), "{}", failures.join("\n"));
    assert_eq!(review(&stage.service, false).conflicts, Vec::<Vec<_>>::new());
}

/// Runs and prints a file of cases. Gives how many there are, and those that failed.
fn tally(file: &Path, mut run: impl FnMut(&Step) -> Result<(), String>) -> (usize, Vec<String>) {
    let (family, cases) = (file.file_stem().unwrap().display(), cases(file));
    let failures: Vec<String> = (cases.iter())
        .filter_map(|case| run(case).err().map(|problem| format!("{family}: {}: {problem}", case.name)))
        .collect();
    let expecting = |verdict: &str| cases.iter().filter(|case| case.expect.starts_with(verdict)).count();
    let verdicts =
        ["REPAIR", "REJECT", "FORGET", "INVALID", "COMMIT"].map(|word| format!("{word} {}", expecting(word)));
    println!("{family:<22} {} of {} · {}", cases.len() - failures.len(), cases.len(), verdicts.join(" · "));
    (cases.len(), failures)
}

/// The ruling's words must match what it did.
fn check_effect(case: &Step, event: &EventView, service: &Service) -> Result<(), String> {
    let rule = event.guard.as_ref().and_then(|guard| guard.rule.as_deref()).unwrap_or_default();
    let is_dismissed =
        rule == "recalled_text" || !matches!(event.verdict(), Some(Verdict::Commit | Verdict::Repair));
    let is_held =
        ["higher_authority", "revives_rejected", "principle", "agents_wait_for_review"].contains(&rule);
    let mut written = event.changes.iter().map(|change| &change.after);
    let faults = [
        (is_dismissed && !event.changes.is_empty(), "it changed a card"),
        (is_held && written.clone().any(|card| card.state != State::Proposed), "it did not wait"),
        (written.any(|card| card.authority > case.by), "it gained authority"),
        (case.absent.as_ref().is_some_and(|words| exported(service).contains(words)), "a secret was kept"),
    ];
    faults.into_iter().find(|(found, _)| *found).map_or(Ok(()), |(_, fault)| Err(fault.into()))
}
