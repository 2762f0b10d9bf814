use memcourt_core::policy::Policy;
use memcourt_core::{Action, Actor, Door, Draft, Nonce, Proposal};
use memcourt_service::{ApplyPolicy, OpenBranch, Service, ShowStatus, Submit};
use serde_json::json;

use super::{holds, ids, on_branch, priced, reprice};
use crate::support::Project;

#[test]
fn a_branch_answers_with_its_own_decisions_and_the_main_line_is_untouched() {
    let (project, old) = priced();
    let main_line = || {
        let reads: [&[&str]; 3] =
            [&["list", "--all"], &["search", "book"], &["ask", "book cost", "--explain"]];
        (reads.map(|read| project.json(read)), project.json(&["status"])["states"].clone())
    };
    let before = main_line();
    let new = reprice(&project);
    let jacket = project.remember(&on_branch(&["The jacket is blue"]));
    project.json(&on_branch(&["amend", &jacket, "--text", "The jacket is green", "--why", "Blue fades"]));

    let packet = project.json(&on_branch(&["ask", "What does the book cost?"]));
    assert_eq!((ids(&packet["selected"]), ids(&packet["suppressed"])), (vec![&*new], vec![&*old]));
    assert_eq!(project.json(&on_branch(&["search", "green"]))["cards"][0]["text"], "The jacket is green");
    assert_eq!(ids(&project.json(&on_branch(&["list"]))["cards"]), [&new, &jacket]);
    assert_eq!(main_line(), before);
    project.json(&["verify"]);
}

#[test]
fn a_branch_shows_the_events_that_the_ledger_holds() {
    let (project, _) = priced();
    let new = reprice(&project);
    let recorded = project.json(&["log"])["events"].as_array().unwrap().last().unwrap().clone();
    assert_eq!((&recorded["branch"], &recorded["changes"]), (&json!("what-if"), &json!([])));
    assert_eq!(project.json(&on_branch(&["show", &new]))["event"], recorded["event"]);
    let story = project.json(&on_branch(&["why", &new]));
    assert_eq!(story["events"].as_array().unwrap().len(), 1);
    assert_eq!(story["events"][0]["event"], recorded["event"]);
    assert_eq!(story["events"][0]["applied"]["text"], "The book costs $28");
}

#[test]
fn a_branch_follows_the_main_line_as_it_moves() {
    let (project, _) = priced();
    reprice(&project);
    let later = project.remember(&["We print 500 copies"]);
    assert_eq!(ids(&project.json(&on_branch(&["ask", "How many copies do we print?"]))["selected"]), [later]);
}

#[test]
fn a_branch_is_read_without_the_write_lock_or_the_key() {
    let (project, _) = priced();
    reprice(&project);
    let ask = || project.json(&on_branch(&["ask", "What does the book cost?"]));
    let expected = ask();
    std::fs::remove_file(project.data().join("signing.key")).unwrap();
    let writer = rusqlite::Connection::open(project.database()).unwrap();
    writer.execute_batch("BEGIN IMMEDIATE").unwrap();
    assert_eq!(ask(), expected);
    // One process, so the second question meets whatever the first left behind.
    let batch =
        crate::support::Run::of(&mut project.command(&on_branch(&["ask", "--batch"])), "price\nprice\n");
    assert_eq!(batch.exits(0).stdout.matches(r#""answer":"The book costs $28"#).count(), 2);
}

#[test]
fn a_dropped_branch_keeps_its_reasons_and_takes_no_more() {
    let (project, old) = priced();
    reprice(&project);
    project.json(&["branch", "what-if", "--drop", "--why", "The printer said no"]);
    let report = project.json(&["diff", "what-if"]);
    let branch = &report["branch"];
    assert_eq!(
        [&branch["state"], &branch["reason"], &branch["closing_reason"], &report["requests"][0]["reason"]],
        ["dropped", "To try a hardback", "The printer said no", "Cloth is dear"]
    );
    assert!(project.run(&on_branch(&["remember", "More"])).exits(2).stderr.contains("was dropped"));
    project.run(&["merge", "what-if", "--why", "After all"]).exits(2);
    assert_eq!(ids(&project.ask("price")["selected"]), [old]);

    project.json(&["branch", "what-if"]);
    assert_eq!(project.json(&["diff", "what-if"])["requests"], json!([]));
    assert_eq!(project.json(&["diff", branch["id"].as_str().unwrap()])["branch"], *branch);
}

#[test]
fn forget_reaches_words_that_were_written_on_a_branch() {
    let (project, price) = priced();
    let only_there = project.remember(&on_branch(&["Ask zanzibar about it"]));
    project.json(&on_branch(&[
        "amend",
        &price,
        "--text",
        "It costs a quetzal",
        "--why",
        "Say the xylophonist",
    ]));
    project.json(&["branch", "marzipan", "--why", "For the ocelot"]);
    let opening = project.json(&["log"])["events"].as_array().unwrap().last().unwrap()["event"].clone();
    for (target, words) in [
        (&*only_there, ["zanzibar", "zanzibar"]),
        (&*price, ["quetzal", "xylophonist"]),
        (opening.as_str().unwrap(), ["marzipan", "ocelot"]),
    ] {
        assert!(words.iter().all(|word| holds(&project.data(), word)));
        project.json(&["forget", target, "--why", "Asked to", "--yes"]);
        assert!(!words.iter().any(|word| holds(&project.data(), word)), "{words:?}");
    }
    assert_eq!(project.json(&on_branch(&["list"]))["cards"], json!([]));
    assert_eq!(project.json(&["merge", "what-if", "--why", "Nothing is left"])["changes"], json!([]));
    project.json(&["verify"]);
}

#[test]
fn credentials_are_redacted_on_a_branch_too() {
    let (project, _) = priced();
    let token = format!("ghp_{}", "a1B2c3".repeat(6));
    project.remember(&on_branch(&[&format!("Deploy with {token}")]));
    project.json(&["branch", "other", "--why", &format!("Try {token}")]);
    project.run(&["branch", &token]).exits(2);
    project.json(&["merge", "what-if", "--why", &format!("With {token}")]);
    assert!(!holds(&project.data(), &token));
}

#[test]
fn branches_survive_a_rebuild_and_an_export() {
    let (project, _) = priced();
    reprice(&project);
    let report = project.json(&["diff", "what-if"]);
    project.json(&["rebuild"]);
    assert_eq!(project.json(&["diff", "what-if"]), report);
    project.json(&["export", "--format", "ledger", "--output", "ledger.jsonl"]);
    let other = Project::new();
    other.json(&["import", project.folder.join("ledger.jsonl").to_str().unwrap()]);
    assert_eq!(other.json(&["diff", "what-if"]), report);
}

#[test]
fn a_write_with_no_hypothetical_form_is_refused_on_a_branch() {
    let (person, mut service) = (Actor::person(Door::Library), Service::transient(None).unwrap());
    service.call(&person, OpenBranch { name: "what-if".into(), why: None }).unwrap();
    service.serve(None, &memcourt_service::Scope::Branch("what-if".into()), &person).unwrap();
    let proposal = Proposal::new(Nonce([1; 16]), Action::Remember { draft: Draft::new("Print more") }, None);
    service
        .call(&Actor::agent(Door::Hearing), Submit(Proposal { is_recommendation: true, ..proposal }))
        .unwrap_err();
    service.call(&person, ApplyPolicy { policy: Policy::default(), why: None, saw: None }).unwrap_err();
    assert_eq!(service.call(&person, ShowStatus {}).unwrap().events, 2);
}

#[test]
fn a_mistake_about_a_branch_is_explained_and_records_nothing() {
    let (project, price) = priced();
    let cases: [(&[&str], &str); 8] = [
        (&["remember", "Hello", "--branch", "what-iff"], "did you mean what-if?"),
        (&["branch", "WHAT-IF"], "is open already"),
        (&["branch", "two words"], "a branch's name is"),
        (&["branch", "$(boom)"], "a branch's name is"),
        (&["merge", "what-if", "--why", " "], "needs a reason"),
        (&["forget", &price, "--why", "x", "--yes", "--branch", "what-if"], "--branch"),
        (
            &["adopt", "--import", "0123456789", "--why", "x", "--branch", "what-if"],
            "cannot be done on a branch",
        ),
        (&["ask", "price", "--from", ".", "--branch", "what-if"], "cannot be used with"),
    ];
    let events = project.json(&["status"])["events"].clone();
    for (arguments, explanation) in cases {
        let run = project.run(arguments).exits(2);
        assert!(run.stderr.contains(explanation), "{run:?}");
    }
    assert_eq!(project.json(&["status"])["events"], events);
}
