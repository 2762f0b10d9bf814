use serde_json::{Value, json};

use super::provider::{Answer, Provider};
use crate::support::Project;

/// A project, its superseded card and its current one.
fn orders() -> (Project, String, String) {
    let project = Project::new();
    let old = project.remember(&["Orders are stored in MySQL 5", "--topic", "database"]);
    let new = project.remember(&["Orders are stored in PostgreSQL 16", "--topic", "database", "--replace"]);
    (project, old, new)
}

fn reply(status: &str, answer: &str, cards: &[&str]) -> Answer {
    Answer::says(json!({ "status": status, "answer": answer, "cards": cards }))
}

fn ask(project: &Project, provider: &Provider, question: &str) -> Value {
    provider.run(project, &["ask", question, "--polish", "--json"]).json()
}

#[test]
fn a_faithful_rewording_changes_the_answer_and_nothing_else() {
    let (project, _, new) = orders();
    let provider = Provider::giving([reply("answered", "You keep orders in PostgreSQL 16.", &[&new])]);
    let mut packet = ask(&project, &provider, "Where are orders stored?");
    assert_eq!(packet["answer"], format!("You keep orders in PostgreSQL 16. [{new}]"));
    assert!(!provider.sent()[0].contains("MySQL"));
    let polish = packet.as_object_mut().unwrap().remove("polish").unwrap();
    packet["answer"] = polish["original"].clone();
    assert_eq!((packet, &polish["used"]), (project.ask("Where are orders stored?"), &json!(true)));
}

#[test]
fn an_unfaithful_rewording_is_discarded_with_a_note() {
    let (project, old, new) = orders();
    let (question, right) = ("Where are orders stored?", "Orders are in PostgreSQL 16.");
    let replies = [
        (reply("unknown", right, &[&new]), "changed the status"),
        (reply("answered", right, &[&new, &old]), "not selected"),
        (reply("answered", &format!("{right} See {old}."), &[&new]), "not selected"),
        (reply("answered", &format!("{right} [abcdefghjk]"), &[&new]), "not selected"),
        (reply("answered", right, &[]), "did not cite"),
        (reply("answered", "Orders are in PostgreSQL 16, or in mysql.", &[&new]), "set aside"),
        (reply("answered", "Orders are in PostgreSQL 5.", &[&new]), "set aside"),
        (reply("answered", "Orders are in PostgreSQL 17.", &[&new]), "a number"),
        (reply("answered", "Orders are not stored in PostgreSQL 16.", &[&new]), "contradicted"),
        (Answer::says(right), "not in the form"),
        (Answer::error(401, "invalid_api_key"), "refused"),
    ];
    let plain = project.ask(question);
    for (reply, note) in replies {
        let packet = ask(&project, &Provider::giving([reply]), question);
        assert!(packet["polish"]["note"].as_str().unwrap().contains(note), "{note}: {}", packet["polish"]);
        assert_eq!((&packet["answer"], &packet["status"]), (&plain["answer"], &plain["status"]));
    }
}

#[test]
fn a_question_that_names_the_old_value_does_not_excuse_it() {
    let (project, _, new) = orders();
    let provider = Provider::giving([reply("answered", "Yes, MySQL.", &[&new])]);
    let packet = ask(&project, &provider, "Are orders stored in MySQL?");
    assert!(packet["polish"]["note"].as_str().unwrap().contains("set aside"), "{packet}");
}

#[test]
fn a_stop_is_never_sent_and_no_key_is_no_failure() {
    let ((project, ..), provider) = (orders(), Provider::giving([]));
    let shown = provider.run(&project, &["ask", "Who waters the plants?", "--polish"]).exits(3).stdout;
    assert!(shown.contains("Not polished") && provider.requests().is_empty());
    assert_eq!(project.json(&["ask", "Where are orders stored?", "--polish"])["polish"]["used"], false);
}
