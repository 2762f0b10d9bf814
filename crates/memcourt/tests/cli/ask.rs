use super::each;
use crate::support::{Project, Run};

const EXAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples/adr");

#[test]
fn files_are_asked_directly_with_no_store() {
    let project = Project::bare();
    let packet = project.json(&["ask", "--from", EXAMPLES, "Which database do we use for orders?"]);
    assert_eq!(each(&packet["selected"], "title"), ["Move orders to PostgreSQL"]);
    assert_eq!(each(&packet["suppressed"], "title"), ["Store orders in MongoDB"]);
    assert_eq!(packet["selected"][0]["alternatives"].as_array().unwrap().len(), 2);
    assert!(!project.data().exists());

    let amended = project.json(&["ask", "--from", EXAMPLES, "When do we deploy to production?"]);
    assert_eq!(
        each(&amended["selected"], "title"),
        ["Deploy once a week", "Ship security fixes the same day"]
    );
    let rejected =
        project.run(&["ask", "--from", EXAMPLES, "Do we offer GraphQL?", "--json"]).exits(3).json();
    assert_eq!(
        (&rejected["status"], &rejected["suppressed"][0]["state"]),
        (&"not_current".into(), &"rejected".into())
    );
}

#[test]
fn as_of_answers_as_the_record_stood() {
    let project = Project::new();
    project.json(&["import", EXAMPLES]);
    let old = project.remember(&["The paperback costs $14", "--topic", "paperback", "--date", "2024-01-10"]);
    project.remember(&["The paperback costs $18", "--supersedes", &old, "--date", "2025-01-10"]);
    let then = |question, day| project.run(&["ask", question, "--as-of", day, "--json"]).json();
    assert_eq!(
        each(&then("Which database for orders?", "2024-05-20")["selected"], "title"),
        ["Store orders in MongoDB"]
    );
    assert_eq!(
        each(&then("Which database for orders?", "2024-05-21")["selected"], "title"),
        ["Move orders to PostgreSQL"]
    );
    assert_eq!(then("Which database for orders?", "2020-01-01")["status"], "unknown");
    assert_eq!(each(&then("paperback cost", "2024-12-31")["selected"], "text"), ["The paperback costs $14"]);
    project.run(&["ask", "paperback", "--as-of", "31/12/2024"]).exits(2);
}

#[test]
fn any_question_is_safe_to_type() {
    let project = Project::new();
    let cpp = project.remember(&["The engine is written in C++"]);
    project.remember(&["The bindings are written in C"]);
    assert_eq!(each(&project.ask("What is in C++?")["selected"], "id"), [cpp]);
    for question in [
        "\"",
        "what's \"foo-bar\" AND (x OR *",
        "NEAR(a b) NOT ^",
        "'; DROP TABLE cards; --",
        "--force or not?",
        "%_\\",
        "🙂",
    ] {
        assert_eq!(project.ask(question)["status"], "unknown", "{question}");
    }
    assert!(project.run(&["ask", "--expain", "why?"]).exits(2).stderr.contains("no option `--expain`"));
}

#[test]
fn a_batch_replies_once_a_line_whatever_the_line() {
    let project = Project::new();
    project.remember(&["Backups run at midnight"]);
    let run = Run::of(
        &mut project.command(&["ask", "--batch", "--json"]),
        "when do backups run\r\n\nwho won the cup",
    )
    .exits(0);
    let replies: Vec<serde_json::Value> =
        run.stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        [&replies[0]["status"], &replies[1]["error"]["code"], &replies[2]["status"]],
        ["answered", "invalid", "unknown"]
    );
}

#[test]
fn search_lifts_a_hits_neighbours_and_the_asked_month() {
    let project = Project::new();
    let row = |key, source, date, text| {
        serde_json::json!({"key": key, "source": source, "date": date, "text": text, "kind": "note"})
            .to_string()
    };
    let rows = [
        row("asked", "march", "2024-03-02", "Where did the offsite take place?"),
        row("told", "march", "2024-03-02", "Up at the old lighthouse."),
        row("other", "june", "2024-06-02", "Bring a raincoat."),
        row("later", "july", "2024-07-02", "Where did the offsite take place?"),
    ];
    project.write("talk.jsonl", rows.join("\n"));
    project.json(&["import", "talk.jsonl"]);
    assert_eq!(
        each(&project.json(&["search", "offsite in March 2024"])["cards"], "key"),
        ["asked", "told", "later"]
    );
}

#[test]
fn a_record_is_found_by_its_number() {
    let project = Project::new();
    project.json(&["import", EXAMPLES]);
    for question in ["ADR-0004", "What does ADR 4 say?", "What replaced adr #1?"] {
        assert_eq!(
            each(&project.ask(question)["selected"], "title"),
            ["Move orders to PostgreSQL"],
            "{question}"
        );
    }
    for name in ["3", "0003", "ADR-3"] {
        assert_eq!(project.json(&["show", name])["title"], "Offer a GraphQL API");
    }
    assert!(project.run(&["ask", "ADR 2"]).stdout.contains("Amended by"));
    assert!(project.run(&["ask", "ADR 5"]).exits(3).stdout.contains("memcourt adopt "));
}

#[test]
fn a_card_is_found_by_the_words_that_it_had_on_the_day() {
    let project = Project::new();
    let id = project.remember(&["Parcels travel by barge", "--topic", "freight", "--date", "2024-01-10"]);
    project.json(&["amend", &id, "--text", "Letters fly on Mondays", "--why", "Reworded"]);
    let then = |question| project.run(&["ask", question, "--as-of", "2024-06-01", "--json"]).json();
    assert_eq!(then("How do parcels travel?")["selected"][0]["text"], "Parcels travel by barge");
    assert_eq!(then("When do letters fly?")["selected"], serde_json::json!([]));
    assert_eq!(project.ask("How do parcels travel?")["selected"], serde_json::json!([]));
}

#[test]
fn an_earlier_day_has_the_links_of_that_day() {
    let project = Project::new();
    let orders = project.remember(&["Orders are stored in MongoDB", "--date", "2025-01-01"]);
    let cache = project.remember(&["The cache is Redis", "--date", "2025-02-01"]);
    let selected = |more: &[&str]| {
        project.json(&[&["ask", "Where are orders stored?"], more].concat())["selected"]
            .as_array()
            .unwrap()
            .len()
    };
    project.json(&["link", &cache, "amends", &orders, "--why", "A part of them is cached"]);
    assert_eq!((selected(&[]), selected(&["--as-of", "2025-06-01"])), (2, 1));

    let fee = project.remember(&["The fee is 10 euros", "--date", "2025-01-01"]);
    let new = project.remember(&["The fee is 12 euros", "--date", "2025-03-01", "--supersedes", &fee]);
    for step in ["reopen", "adopt"] {
        project.json(&[step, &fee, "--why", "Customers left"]);
    }
    assert_eq!(
        project.json(&["ask", "Is the fee 10 euros?", "--as-of", "2025-06-01"])["selected"][0]["id"],
        new
    );
}

#[test]
fn today_is_a_day_only_in_a_question_with_no_subject() {
    let project = Project::new();
    let old = project.remember(&["The fee is 10 euros", "--date", "2025-01-01"]);
    let new = project.remember(&["Parcels go by post"]);
    assert_eq!(project.ask("What did we decide today?")["selected"][0]["id"], new);
    assert_eq!(project.ask("What is the fee today?")["selected"][0]["id"], old);
}
