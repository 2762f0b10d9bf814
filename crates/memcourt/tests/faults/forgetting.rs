use std::time::Duration;

use memcourt_core::{Action, Actor, Door, Nonce, Proposal};
use memcourt_service::{ErrorKind, Home, Service, Submit, Workspace};

use super::{assert_says, edit_payload, symptoms};
use crate::support::{Project, Run};
use crate::team::site::holds;

#[test]
fn a_repeated_forget_fails_for_as_long_as_the_words_remain_and_the_next_writer_removes_them() {
    let project = Project::new();
    let card = project.remember(&["Paper is bought from Quillfeathers."]).parse().unwrap();
    let workspace = Workspace::require(&Home::at(&project.data()), &project.folder).unwrap();
    let open = || Service::open_with_patience(&workspace, Duration::from_millis(50)).unwrap();
    let (reader, writer, person) = (open(), open(), Actor::person(Door::Library));
    let reading = reader.view().unwrap();
    let proposal = Proposal::new(Nonce([1; 16]), Action::forget(card), Some("They asked".into()));
    for _ in 0..2 {
        assert_eq!(writer.call(&person, Submit(proposal.clone())).unwrap_err().kind(), ErrorKind::Busy);
    }
    assert_eq!(symptoms(&project), ["unfinished_forget"]);
    drop(reading);
    drop((reader, writer));

    project.remember(&["Invoices are monthly"]);
    assert!(!holds(&project.data(), "uillfeath"));
    assert_eq!(symptoms(&project), [""; 0]);
    assert!(open().call(&person, Submit(proposal)).unwrap().is_accepted());
}

#[test]
fn a_forgotten_cards_globs_leave_the_record_of_sessions_and_other_cards_still_govern() {
    let project = Project::new();
    let id = project.remember(&["Halt before merging", "--scope", "Halberdiers/**"]);
    project.remember(&["Migrations are never edited", "--scope", "db/**"]);
    let edit = |file| Run::of(&mut project.command(&["hook", "claude"]), &edit_payload(&project, file));
    edit("README.md");
    let sessions = std::fs::read(project.database().with_file_name("sessions.db")).unwrap();
    assert!(String::from_utf8_lossy(&sessions).contains("Halberdiers"));
    project.json(&["forget", &id, "--why", "They asked", "--yes"]);
    assert!(!holds(&project.data(), "Halberdiers"));
    assert_says(&edit("db/1.sql"), "never edited");
}
