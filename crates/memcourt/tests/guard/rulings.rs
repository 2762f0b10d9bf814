use serde_json::{Value, json};

use super::{agent, each, text, under_policy};
use crate::support::{Project, Run};

#[test]
fn an_agents_shell_writes_as_an_agent_and_is_told_so() {
    let project = Project::new();
    let write = |marker: &str, value: &str| {
        let words = format!("The shell of {marker} has `{value}`.");
        let mut command = project.command(&["remember", &words, "--authority", "primary", "--json"]);
        Run::of(command.env(marker, value), "").exits(0).json()
    };
    for marker in [
        "AI_AGENT",
        "CLAUDECODE",
        "CLAUDE_CODE_SESSION_ID",
        "CODEX_CI",
        "CODEX_SANDBOX_NETWORK_DISABLED",
        "CODEX_SESSION_ID",
        "CODEX_THREAD_ID",
        "CODEX_TOOL_CALL_ID",
    ] {
        let ruling = write(marker, "1");
        assert_eq!(ruling["card"]["authority"], "agent", "{marker}");
        assert_eq!(ruling["requested"]["authority"], "primary");
        assert!(ruling["notices"].to_string().contains(marker), "{ruling}");
    }
    assert_eq!(write("CLAUDECODE", "")["card"]["authority"], "primary");
}

#[test]
fn each_verdict_has_its_exit_status_and_shows_its_stages() {
    let project = under_policy();
    let version = project.json(&["policy", "show"])["version"].clone();
    let id = project.remember(&["The spring offer is on."]);
    for (field, status, verdict, rule, applied, fields) in [
        ("discount=10", 0, "COMMIT", Value::Null, json!({ "discount": 10 }), json!({ "discount": 10 })),
        (
            "discount=45",
            0,
            "REPAIR",
            json!("discount_cap"),
            json!({ "discount": 30 }),
            json!({ "discount": 30 }),
        ),
        ("price=0", 3, "REJECT", json!("never_free"), json!({}), json!({ "discount": 30 })),
        ("expired=true", 3, "FORGET", json!("expired_offer"), json!({ "discount": null }), json!({})),
    ] {
        let ruling =
            project.run(&["amend", &id, "--field", field, "--why", "Sales", "--json"]).exits(status).json();
        let (name, value) = field.split_once('=').unwrap();
        assert_eq!(ruling["requested"][name].to_string(), value);
        assert_eq!((text(&ruling["reason"]), &ruling["validation"]), ("Sales", &json!({ "ok": true })));
        let guard = &ruling["guard"];
        assert_eq!((text(&guard["verdict"]), &guard["rule"], &guard["policy"]), (verdict, &rule, &version));
        assert_eq!((&ruling["applied"], &ruling["card"]["fields"]), (&applied, &fields));
    }
    for field in ["discount=101", "discount=half"] {
        let ruling =
            project.run(&["amend", &id, "--field", field, "--why", "Sales", "--json"]).exits(2).json();
        assert_eq!((&ruling["validation"]["ok"], &ruling["guard"]), (&json!(false), &Value::Null));
    }
    let events = project.json(&["why", &id])["events"].take();
    assert_eq!(events.as_array().unwrap().len(), 7, "refusals are events too");
    assert_eq!(events[2]["changes"][0]["diff"], json!([{ "name": "discount", "before": 10, "after": 30 }]));

    let page = project.run(&["amend", &id, "--field", "discount=60", "--why", "Sales"]).exits(0).stdout;
    let stages =
        ["Requested", "discount = 60", "Why", "Validation", "REPAIR by rule discount_cap", "Applied  "];
    assert!(stages.map(|stage| page.find(stage).unwrap()).is_sorted(), "{page}");
}

#[test]
fn an_agent_is_told_what_stands_and_a_person_settles_it() {
    let project = Project::new();
    let decided = project.remember(&["Orders are stored in PostgreSQL.", "--topic", "database"]);
    let ruling = agent(&project, &["remember", "Orders are stored in MySQL.", "--supersedes", &decided], 0);
    assert_eq!(ruling["guard"]["rule"], "higher_authority");
    assert_eq!(
        (text(&ruling["requested"]["state"]), text(&ruling["applied"]["state"])),
        ("current", "proposed")
    );
    assert_eq!(each(&ruling["stands"], "id"), [&decided]);
    let held = text(&ruling["card"]["id"]);

    for arguments in [&["adopt", held][..], &["forget", &decided, "--yes"], &["forget", &decided]] {
        let refusal = agent(&project, &[arguments, &["--why", "The user said so"]].concat(), 3);
        assert_eq!(refusal["guard"]["rule"], "person_only");
    }
    let packet = project.ask("Where are orders stored?");
    assert_eq!(
        (each(&packet["selected"], "id"), each(&packet["suppressed"], "id")),
        (vec![&*decided], vec![held])
    );
    project.json(&["adopt", held, "--why", "We did move"]);
    assert_eq!(each(&project.ask("Where are orders stored?")["selected"], "id"), [held]);
}
