use memcourt_core::{Actor, Door};
use memcourt_hearing::{Case, Hearing};
use memcourt_service::{Remember, Service};
use serde_json::{Value, json};

use super::provider::{Answer, Provider, act, credential, finalize, inspect, propose};
use crate::support::Project;

const QUESTION: &str = "What does the paperback cost?";

fn remember(project: &Project, as_agent: bool, price: u32, more: &[&str]) -> String {
    let (text, field) = (format!("The paperback costs ${price}"), format!("price={price}"));
    let arguments = [&["remember", &text, "--topic", "price", "--field", &field, "--json"], more].concat();
    let run = if as_agent { project.run_as_agent(&arguments) } else { project.run(&arguments) };
    run.json()["card"]["id"].as_str().unwrap().to_owned()
}

fn on(kind: &str, card: &str) -> Answer {
    act(json!({ "type": kind, "card": card }))
}

fn replace(card: &str, price: u32) -> Answer {
    let changes = json!([{ "field": "price", "value": price }]);
    act(
        json!({ "type": "replace", "card": card, "text": format!("The paperback costs ${price}"), "changes": changes }),
    )
}

/// Gives the audit, having checked that it verifies and that no current card changed.
fn hear(project: &Project, matter: &[&str], answers: Vec<Answer>, status: i32) -> Value {
    let before = project.json(&["list"]);
    let arguments = [&["hear", "--json", "-o", "audit.json"], matter].concat();
    let audit = Provider::giving(answers).run(project, &arguments).exits(status).json();
    assert_eq!(project.json(&["list"]), before);
    project.json(&["verify", "audit.json"]);
    project.json(&["verify"]);
    audit
}

fn adopt(project: &Project, audit: &Value) {
    let proposal = audit["events"].as_array().unwrap().last().unwrap()["proposal"].as_str().unwrap();
    let waiting = project.json(&["review"]);
    assert!(waiting["proposed"].as_array().unwrap().iter().any(|card| card["id"] == proposal), "{waiting}");
    project.run_as_agent(&["adopt", proposal, "--why", "Mine"]).exits(3);
    project.json(&["adopt", proposal, "--why", "The hearing is right"]);
}

#[test]
fn every_resolution_waits_for_a_person_whoever_wrote_the_cards() {
    for as_agent in [false, true] {
        for (kind, price) in [("uphold", 14), ("reject", 18), ("replace", 20)] {
            let project = Project::new();
            let old = remember(&project, as_agent, 14, &[]);
            remember(&project, as_agent, 18, &[]);
            let resolution = if kind == "replace" { replace(&old, price) } else { on(kind, &old) };
            let audit = hear(&project, &["--topic", "price"], vec![inspect(&old), resolution], 0);
            assert_eq!(
                (&audit["status"], &audit["events"][1]["guard"]["verdict"]),
                (&json!("referred"), &json!("REPAIR"))
            );
            assert_eq!(project.json(&["verify", "audit.json"])["rulings"], 1);
            assert_eq!(project.ask(QUESTION)["status"], "conflict");
            adopt(&project, &audit);
            let current = project.json(&["list"])["cards"].clone();
            assert_eq!((&current[0]["fields"]["price"], current.get(1)), (&json!(price), None), "{kind}");
        }
    }
}

#[test]
fn a_proposal_from_the_review_is_heard_beside_what_it_contests() {
    for (upheld, price) in [(0, 14), (1, 18)] {
        let project = Project::new();
        let cards = [remember(&project, false, 14, &[]), remember(&project, true, 18, &[])];
        adopt(&project, &hear(&project, &[&cards[1]], vec![on("uphold", &cards[upheld])], 0));
        assert_eq!(project.ask(QUESTION)["selected"][0]["fields"]["price"], price);
        assert_eq!(project.json(&["review"])["proposed"], json!([]));
    }
}

#[test]
fn a_stale_card_is_heard_with_its_history_and_the_passage_as_it_now_reads() {
    let project = Project::new();
    project.write("terms.md", "Unrelated.\nPaperback: $14\n");
    let card = remember(&project, false, 14, &["--evidence", "terms.md:2", "--why", "Set at launch"]);
    project.write("terms.md", format!("Unrelated.\nPaperback: $14 net {}\n", credential()));
    let provider = Provider::giving([inspect(&card), on("uphold", &card)]);
    let run = provider.run(&project, &["hear", &card, "--json"]).exits(0);
    assert!(
        run.stderr.contains(provider.url.trim_end_matches("/v1")) && run.stderr.contains(&card),
        "{run:?}"
    );
    let sent = provider.sent();
    assert!(
        ["$14 net", "Set at launch", "History:"]
            .iter()
            .all(|part| sent[1].contains(part) && !sent[0].contains(part))
    );
    assert!(!sent[1].contains("Unrelated") && !run.stdout.contains(&credential()));
    project.run(&["check"]).exits(3);
    adopt(&project, &run.json());
    project.run(&["check"]).exits(0);
}

#[test]
fn a_model_reaches_nothing_beyond_the_cards_in_question() {
    let project = Project::new();
    let other = project.remember(&["Deploys happen on Tuesdays"]);
    let ruled_out = remember(&project, false, 9, &["--state", "rejected"]);
    let card = remember(&project, true, 14, &[]);
    let attempts = [
        on("adopt", &card),
        on("forget", &card),
        on("reject", &other),
        on("uphold", &ruled_out),
        inspect(&other),
        replace(&card, 9),
        propose(json!({"price": 1})),
    ];
    let events = project.json(&["verify"])["events"].clone();
    for attempt in attempts {
        let audit = hear(&project, &["--topic", "price"], vec![attempt; 2], 3);
        assert!(!audit.to_string().contains("Tuesdays"));
    }
    assert_eq!(project.json(&["verify"])["events"], events);
}

#[test]
fn the_memorys_policy_rules_and_a_replay_files_nothing() {
    let project = Project::new();
    let card = remember(&project, true, 14, &[]);
    let rules = "[[rule]]\nname = 'cap'\nwhen = 'after.price > 50'\nthen = 'reject'\n\
        [[rule]]\nname = 'strip'\nwhen = 'card.state == \"rejected\"'\nthen = 'forget'\nfields = ['price']";
    project.write("policy.toml", rules);
    let version = project.json(&["policy", "apply", "policy.toml"])["version"].clone();
    let audit =
        hear(&project, &["--topic", "price"], vec![replace(&card, 99), on("reject", &card), finalize()], 0);
    let guards = [0, 1].map(|turn| &audit["events"][turn]["guard"]);
    assert_eq!(guards.map(|guard| guard["verdict"].as_str().unwrap()), ["REJECT", "FORGET"]);
    assert_eq!(guards[0]["policy"], version);

    let events = project.json(&["verify"])["events"].clone();
    let again = project.json(&["hear", "audit.json", "--policy", "default", "-o", "again.json"]);
    assert_eq!((&again["status"], &again["events"][0]["proposal"]), (&json!("referred"), &json!(null)));
    assert_eq!(project.json(&["verify", "again.json"])["rulings"], 1);
    assert_eq!(project.json(&["verify"])["events"], events);
}

#[test]
fn a_turn_that_is_taken_twice_files_one_proposal() {
    let service = Service::transient(None).unwrap();
    let ruling =
        service.call(&Actor::person(Door::Library), Remember::new("The paperback costs $14")).unwrap();
    let card = ruling.card.unwrap().id.to_string();
    let model = Provider::giving(vec![on("reject", &card); 2]).model();
    let stored = Hearing::open(Case::of_card(&service, &card).unwrap(), Some(&model)).unwrap();
    let events = service.view().unwrap().head().seq;
    let proposals = [stored.clone(), stored].map(|mut hearing| {
        hearing.step(Some(&model), Some(&service)).unwrap();
        hearing.proposal().unwrap()
    });
    assert_eq!((proposals[0], service.view().unwrap().head().seq), (proposals[1], events + 1));
}

#[test]
fn it_needs_a_model_and_a_known_topic() {
    let project = Project::new();
    remember(&project, false, 14, &[]);
    assert!(project.run(&["hear", "--topic", "price"]).exits(2).stderr.contains("OPENAI_API_KEY"));
    assert!(project.run(&["hear", "--topic", "prices"]).exits(2).stderr.contains("did you mean price"));
}
