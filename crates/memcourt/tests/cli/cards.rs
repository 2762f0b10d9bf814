use serde_json::json;

use super::each;
use crate::support::Project;

#[test]
fn a_new_card_has_every_field_that_scripts_rely_on() {
    let project = Project::new();
    let ruling = project.json(&[
        "remember",
        "Ship on Tuesdays",
        "--field",
        "day=2",
        "--field",
        "team=web",
        "--field",
        "firm=true",
    ]);
    let expected = json!({
        "key": null, "kind": "decision", "topic": null, "title": null, "text": "Ship on Tuesdays", "rationale": null,
        "fields": {"day": 2, "team": "web", "firm": true}, "state": "current", "authority": "primary", "priority": 0,
        "links": [], "superseded_by": [], "evidence": [], "scope": [], "stale": false, "event": ruling["event"],
    });
    for (name, value) in expected.as_object().unwrap() {
        assert_eq!(ruling["card"].get(name), Some(value), "{name}");
    }
    assert_eq!(
        (&ruling["validation"]["ok"], &ruling["guard"]["verdict"], &ruling["applied"]["day"]),
        (&json!(true), &json!("COMMIT"), &json!(2))
    );
}

#[test]
fn saying_the_same_thing_twice_adds_no_card_but_a_changed_number_does() {
    let project = Project::new();
    let first = project.remember(&["The fee is 10 euros.", "--topic", "Fee"]);
    assert_eq!(project.remember(&["the fee is  10 euros", "--topic", "fee"]), first);
    assert_eq!(project.json(&["status"])["cards"], 1);
    assert_ne!(project.remember(&["The fee is 12 euros.", "--topic", "fee"]), first);
}

#[test]
fn a_conflict_is_reported_with_a_command_that_settles_it() {
    let project = Project::new();
    project.remember(&["Use tabs", "--topic", "indentation"]);
    let said = project.run(&["remember", "Use spaces", "--topic", "INDENTATION"]).exits(0).stdout;
    assert_eq!(project.ask("indentation")["status"], "conflict");
    let command = said.lines().find_map(|line| line.trim().strip_prefix("memcourt ")).unwrap();
    project.run(&command.split(' ').collect::<Vec<_>>()).exits(0);
    assert_eq!(each(&project.ask("indentation")["selected"], "text"), ["Use spaces"]);
}

#[test]
fn a_proposal_displaces_nothing_until_it_is_adopted() {
    let project = Project::new();
    let old = project.remember(&["Invoices are due in 30 days", "--topic", "terms"]);
    let lesson = project.remember(&["Late fees annoyed customers", "--topic", "terms", "--kind", "lesson"]);
    let new = project.remember(&["Invoices are due in 14 days", "--topic", "terms", "--state", "proposed"]);
    assert_eq!(project.json(&["show", &old])["state"], "current");
    let ruling = project.json(&["adopt", &new, "--why", "Cash is tight"]);
    assert_eq!(
        (&ruling["changes"][1]["before"]["state"], &ruling["changes"][1]["after"]["state"]),
        (&json!("current"), &json!("superseded"))
    );
    assert_eq!(project.json(&["show", &old])["superseded_by"], json!([new]));
    assert_eq!(project.json(&["show", &lesson])["state"], "current");
}

#[test]
fn a_superseded_card_returns_only_by_reopening_and_adopting() {
    let project = Project::new();
    let first = project.remember(&["The logo is green"]);
    let second = project.remember(&["The logo is blue", "--supersedes", &first]);
    let third = project.remember(&["The logo is red", "--supersedes", &second]);
    assert!(
        project.run(&["adopt", &first, "--why", "nostalgia"]).exits(2).stderr.contains("memcourt reopen")
    );
    project.json(&["reopen", &first, "--why", "customers ask"]);
    assert_eq!(each(&project.ask("logo")["selected"], "id"), [&third]);
    project.json(&["adopt", &first, "--why", "it tested best"]);
    assert_eq!(each(&project.json(&["list"])["cards"], "id"), [&first]);
    let history = project.json(&["why", &first]);
    assert_eq!(each(&history["events"], "act"), ["remember", "remember", "adopt", "reopen", "adopt"]);
    assert_eq!(
        (&history["events"][2]["guard"], &history["events"][4]["reason"]),
        (&json!(null), &json!("it tested best"))
    );
}

#[test]
fn an_amendment_keeps_the_id_and_the_earlier_text() {
    let project = Project::new();
    let id = project.remember(&["Meet in the libary"]);
    project.run(&["amend", &id, "--text", "Meet in the library", "--why", " "]).exits(2);
    let ruling = project.json(&["amend", &id, "--text", "Meet in the library", "--why", "A typo"]);
    assert_eq!(
        (&ruling["card"]["id"], &ruling["changes"][0]["before"]["text"]),
        (&json!(id), &json!("Meet in the libary"))
    );
    assert_eq!(project.json(&["search", "libary"])["cards"], json!([]));
}

#[test]
fn a_lower_authority_displaces_no_higher_one() {
    let project = Project::new();
    let primary = project.remember(&["The limit is 5", "--topic", "limit"]);
    let held = project.json(&[
        "remember",
        "The limit is 9",
        "--topic",
        "limit",
        "--replace",
        "--authority",
        "summary",
    ]);
    assert_eq!((&held["guard"]["verdict"], &held["card"]["state"]), (&json!("REPAIR"), &json!("proposed")));
    project.remember(&["The limit is 7", "--topic", "limit", "--authority", "document", "--priority", "100"]);
    assert_eq!(each(&project.ask("What is the limit?")["selected"], "id"), [primary]);
}

#[test]
fn unsound_links_are_refused() {
    let project = Project::new();
    let (a, b) =
        (project.remember(&["Alpha", "--topic", "one"]), project.remember(&["Beta", "--topic", "two"]));
    project.json(&["link", &a, "derived_from", &b, "--why", "It is"]);
    for (link, problem) in [
        ([&b, "derived_from", &a], "cycle"),
        ([&a, "alternative_to", &b], "another topic"),
        ([&a, "amends", &a], "itself"),
        ([&a, "amends", "zzzzzzzzzz"], "no card"),
    ] {
        let run = project.run(&[&["link"], &link[..], &["--why", "test"]].concat()).exits(2);
        assert!(run.stderr.contains(problem), "{run:?}");
    }
}

#[test]
fn an_unknown_id_or_topic_suggests_near_ones() {
    let project = Project::new();
    let id = project.remember(&["The paperback costs $18", "--topic", "price/paperback"]);
    let slip: String = id.chars().take(9).chain(['u']).collect();
    assert!(project.run(&["show", &slip]).exits(2).stderr.contains(&format!("did you mean {id}")));
    assert!(
        project
            .run(&["list", "--topic", "price/paperbak"])
            .exits(2)
            .stderr
            .contains("did you mean price/paperback")
    );
    assert_eq!(project.json(&["show", &id.chars().take(5).collect::<String>()])["id"], json!(id));
}

#[test]
fn a_card_that_is_linked_as_a_replacement_takes_the_topic_until_that_is_undone() {
    let project = Project::new();
    let old = project.remember(&["The trial lasts two weeks", "--topic", "price/trial"]);
    let new = project.remember(&["People may try it for a month"]);
    assert_eq!(
        project.json(&["link", &new, "supersedes", &old, "--why", "Too short"])["card"]["topic"],
        "price/trial"
    );
    project.json(&["undo"]);
    assert!(project.json(&["show", &new])["topic"].is_null());
}

#[test]
fn a_card_that_is_linked_as_a_replacement_takes_the_scope_and_begins_on_its_date() {
    let project = Project::new();
    let old = project.remember(&["Invoices are due in 30 days", "--scope", "billing/**", "--topic", "terms"]);
    let new = project.remember(&["Customers pay within a fortnight", "--date", "2999-06-01"]);
    project.remember(&["Customers pay at once", "--alternative-to", &new, "--state", "rejected"]);
    let card = &project.json(&["link", &new, "supersedes", &old, "--why", "Cash is short"])["card"];
    assert!(card["scope"][0] == "billing/**" && card["valid_from"] == "2999-06-01", "{card}");
    assert_eq!(project.ask("When are invoices due?")["selected"][0]["id"], old);
}

#[test]
fn a_reason_that_only_begins_like_an_undoing_is_none() {
    let project = Project::new();
    let card = project.remember(&["Pages are cached"]);
    project.json(&["retire", &card, "--why", "Undid the cache work"]);
    assert_eq!(project.json(&["show", &card])["state_reason"], "Undid the cache work");
    project.json(&["undo"]);
    assert_eq!(project.json(&["show", &card])["state"], "current");
}
