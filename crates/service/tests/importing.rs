//! A record keeps its card, however it moves and by whichever way it comes.

use std::fs;
use std::path::Path;

use memcourt_core::State;
use memcourt_service::{ChangeState, ExportTo, FileFormat, ImportFiles, ImportReport, Remember, Service};
use tempfile::TempDir;

use crate::support::{ask, cards, remember, run, show, texts};

fn record(title: &str, status: &str, decision: &str) -> String {
    format!("# {title}\n\n## Status\n\n{status}\n\n## Decision\n\n{decision}\n")
}

fn write(folder: &Path, files: &[(&str, &str)]) {
    for (name, text) in files {
        fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
        fs::write(folder.join(name), text).unwrap();
    }
}

fn project() -> (TempDir, Service) {
    let folder = tempfile::tempdir().unwrap();
    let service = Service::transient(Some(folder.path())).unwrap();
    (folder, service)
}

fn import(service: &Service, files: &[(&str, &str)]) -> ImportReport {
    write(service.root().unwrap(), files);
    run(service, ImportFiles::new(vec![service.root().unwrap().into()]))
}

fn upload(service: &Service, files: &[(&str, &str)]) -> ImportReport {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), files);
    run(
        service,
        ImportFiles {
            uploaded_to: Some(folder.path().into()),
            ..ImportFiles::new(vec![folder.path().into()])
        },
    )
}

fn counts(report: &ImportReport) -> [usize; 3] {
    [report.added, report.updated, report.unchanged]
}

#[test]
fn a_record_that_is_moved_and_edited_at_once_keeps_its_card_and_another_gets_its_own() {
    let (folder, service) = project();
    let first = import(
        &service,
        &[(
            "adr/0001-backups.md",
            &record("Keep backups a month", "Accepted", "We keep backups for 30 days."),
        )],
    );
    fs::remove_dir_all(folder.path().join("adr")).unwrap();
    let moved = import(
        &service,
        &[
            ("docs/0001-logs.md", &record("Rotate logs", "Accepted", "Logs are rotated weekly.")),
            (
                "docs/old/0001-retention.md",
                &record("Keep backups a month", "Deprecated", "We keep backups for 31 days."),
            ),
        ],
    );
    let change = &moved.changes[0];
    assert_eq!((counts(&moved), Some(change.card)), ([1, 1, 0], first.cards[0].card));
    assert!(change.before.contains("30 days") && change.after.contains("31 days"), "{change:?}");
    assert_eq!(show(&service, change.card).state, State::Retired);
}

#[test]
fn a_reworded_entry_keeps_its_card_and_a_dry_run_says_the_same() {
    let (folder, service) = project();
    let log = |fee| {
        format!(
            "# Decisions\n\n## Loans\n\n- The late fee is {fee} cents a day\n- Books go out for 14 days\n\n## Rooms\n\n| Matter | Decision |\n|---|---|\n| Food | No |\n| Phones | No |\n"
        )
    };
    assert_eq!(counts(&import(&service, &[("decisions.md", &log(20))])), [4, 0, 0]);
    write(folder.path(), &[("decisions.md", &log(30))]);
    let trial = run(
        &service,
        ImportFiles { dry_run: true, ..ImportFiles::new(vec![service.root().unwrap().into()]) },
    );
    let report = import(&service, &[]);
    assert_eq!((counts(&report), &trial.changes), ([0, 1, 3], &report.changes));
    assert_eq!(texts(&ask(&service, "What is the late fee?").selected), ["The late fee is 30 cents a day"]);
}

#[test]
fn a_card_that_held_a_whole_log_gives_way_to_the_entries() {
    let (_folder, service) = project();
    import(&service, &[("notes.md", "# Notes\n\n- Lend games\n- Lend tools\n")]);
    let report = import(&service, &[("notes.md", "# Decisions\n\n- Lend games\n- Lend tools\n")]);
    assert_eq!((counts(&report), show(&service, "notes.md").state), ([2, 1, 0], State::Retired));
}

#[test]
fn an_upload_finds_the_card_of_a_file_and_takes_nothing_from_it() {
    let (_folder, service) = project();
    let (old, new) = (
        record("Use cron", "Superseded by ADR 2", "Cron runs the jobs."),
        record("Use a queue", "Accepted", "A queue runs the jobs."),
    );
    import(&service, &[("docs/adr/0001-cron.md", &old), ("docs/adr/0002-queue.md", &new)]);
    assert_eq!(counts(&upload(&service, &[("0002-queue.md", &new)])), [0, 0, 1]);
    assert_eq!(
        counts(&upload(&service, &[("adr/0001-cron.md", &old), ("adr/0002-queue.md", &new)])),
        [0, 0, 2]
    );
    assert_eq!(
        counts(&upload(&service, &[("0002-queue.md", &new.replace("the jobs", "all jobs"))])),
        [0, 1, 0]
    );
    let card = show(&service, "docs/adr/0002-queue.md");
    assert_eq!((card.links.len(), card.evidence.len()), (1, 1));
}

#[test]
fn records_that_are_uploaded_one_by_one_are_linked_whichever_says_so_and_comes_first() {
    for (old, new) in
        [("Superseded by ADR 2", "Accepted"), ("Accepted", "Accepted. Supersedes [the first](0001-cron.md)")]
    {
        let (old, new) =
            (record("Use cron", old, "Cron runs the jobs."), record("Use a queue", new, "A queue does."));
        let files = [("0001-cron.md", old.as_str()), ("0002-queue.md", new.as_str())];
        for order in [[0, 1], [1, 0]] {
            let (_folder, service) = project();
            order.iter().for_each(|at| _ = upload(&service, &files[*at..=*at]));
            let older = show(&service, "0001-cron.md");
            assert_eq!(
                (older.state, older.superseded_by),
                (State::Superseded, vec![show(&service, "0002-queue.md").id]),
                "{files:?} {order:?}"
            );
        }
    }
}

#[test]
fn a_spreadsheet_keeps_why_a_card_was_rejected() {
    let ((_folder, service), (_other, fresh)) = (project(), project());
    let idea = remember(&service, Remember { state: State::Proposed, ..Remember::new("Sell ads") });
    run(
        &service,
        ChangeState::new(memcourt_service::StateChange::Reject, idea.id.to_string(), "Readers hate them"),
    );
    let mut csv = Vec::new();
    run(&service, ExportTo(&FileFormat::Csv { topic: None }, &mut csv));
    upload(&fresh, &[("cards.csv", std::str::from_utf8(&csv).unwrap())]);
    assert_eq!(show(&fresh, cards(&fresh)[0].id).state_reason.as_deref(), Some("Readers hate them"));
}

#[test]
fn a_long_note_answers_fact_by_fact() {
    let (_folder, service) = project();
    let person = |name, eyes| {
        format!(
            "## {name}\n\n{}\n\n### Looks\n\n- Eyes: {eyes}\n- Hair: short\n\n",
            "A sailor of many voyages. ".repeat(20)
        )
    };
    import(
        &service,
        &[("bible.md", &format!("# Cast\n\n{}{}", person("Mara", "green"), person("Ivo", "brown")))],
    );
    assert_eq!(texts(&ask(&service, "Ivo's eyes?").selected), ["Ivo, Looks: Eyes: brown"]);
    assert_eq!(texts(&ask(&service, "Ivo's looks?").selected), ["Ivo, Looks: Eyes: brown\nHair: short"]);
}

#[test]
fn the_same_words_about_another_subject_overwrite_nothing() {
    let (_folder, service) = project();
    for book in ["paperback", "hardback"] {
        let text =
            record(&format!("Price of the {book}"), "Accepted", &format!("The {book} costs 12 euros."));
        assert_eq!(counts(&upload(&service, &[("decision.md", &text)])), [1, 0, 0]);
        let log = format!("# Decisions\n\n- {book}s are sent monthly by post\n");
        assert_eq!(counts(&import(&service, &[("decisions.md", &log)])), [1, 0, 0]);
    }
}

#[test]
fn rows_that_gain_ids_keep_their_cards() {
    let (_folder, service) = project();
    import(&service, &[("log.csv", "Decision\nLend games\n")]);
    assert_eq!(counts(&import(&service, &[("log.csv", "ID,Decision\nD-4,Lend games\n")])), [0, 1, 0]);
    assert_eq!(texts(&ask(&service, "What does D-4 say?").selected), ["Lend games"]);
}
