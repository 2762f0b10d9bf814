use serde_json::{Value, json};

use super::{POLICY, agent, each, text, under_policy};
use crate::support::{Project, Run};

#[test]
fn a_policy_is_the_same_however_its_file_was_saved() {
    let project = under_policy();
    let shown = project.json(&["policy", "show"]);
    assert_eq!(each(&shown["rules"], "name"), ["discount_cap", "never_free", "expired_offer"]);
    let marked = format!("\u{feff}{}", POLICY.replace('\n', "\r\n"));
    for bytes in [
        marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        marked.into_bytes(),
        project.run(&["policy", "show"]).stdout.into_bytes(),
    ] {
        project.write("saved.toml", bytes);
        let applied = project.json(&["policy", "apply", "saved.toml"]);
        assert_eq!((&applied["version"], &applied["event"]), (&shown["version"], &Value::Null));
    }
}

#[test]
fn a_faulty_policy_is_refused_at_its_line_and_column() {
    let project = under_policy();
    let before = project.json(&["policy", "history"]);
    for (good, bad, place) in [
        ("after.discount > 30", "aftr.discount > 30", "line 8, column 32"),
        ("after.price == 0", "after.price ==", "line 14, column"),
        ("has(after.expired)", "after.all(a, after.all(b, a == b))", "line 20, column"),
        ("then = \"reject\"", "then = \"refuse\"", "line 15, column 8"),
        ("max = 100", "max = ", "line 4, column 7"),
        ("verdict = \"REPAIR\"", "verdict = \"COMMIT\"", "line 26, column"),
    ] {
        for line_end in ["\n", "\r\n"] {
            project.write("policy.toml", POLICY.replace(good, bad).replace('\n', line_end));
            let error = project.run(&["policy", "apply", "policy.toml"]).exits(2).stderr;
            assert!(error.contains("policy.toml") && error.contains(place), "{bad}: {error}");
        }
    }
    assert!(project.run(&["policy", "apply", "strikt"]).exits(2).stderr.contains("strict"));
    assert_eq!(project.json(&["policy", "history"]), before);
}

#[test]
fn only_a_person_applying_it_changes_the_policy() {
    let project = under_policy();
    project.write("policy.toml", "");
    assert_eq!(agent(&project, &["policy", "apply", "policy.toml"], 3)["guard"]["rule"], "person_only");
    project.run(&["remember", "Posters are free.", "--field", "price=0"]).exits(3);

    project.json(&["policy", "apply", "default", "--why", "Start again"]);
    project.run(&["remember", "Posters are free.", "--field", "price=0"]).exits(0);
    assert_eq!(
        each(&project.json(&["policy", "history"])["policies"], "reason"),
        ["Margins are thin", "Start again"]
    );
}

#[test]
fn trying_rules_on_each_line_and_records_nothing() {
    let project = under_policy();
    let events = project.json(&["verify"])["events"].clone();
    let own = |when: &str| json!([{ "name": "own", "when": when, "then": "reject" }]);
    let trials = [
        (
            json!({ "before": {}, "requested": { "discount": 45 }, "id": 7 }),
            "REPAIR",
            json!({ "discount": 30 }),
        ),
        (json!({ "before": { "discount": 5 }, "requested": { "expired": true } }), "FORGET", json!({})),
        (
            json!({ "rules": own("after.n / 2 == 3"), "before": {}, "requested": { "n": 7 } }),
            "REJECT",
            json!({}),
        ),
        (json!({ "rules": own("after.n / 2.0 == 3"), "requested": { "n": 7 } }), "COMMIT", json!({ "n": 7 })),
        (json!({ "rules": own("after.gone > 1"), "requested": { "n": 7 } }), "REJECT", json!({})),
        (json!({ "rules": own("1 +"), "requested": { "n": 7 } }), "REJECT", json!({})),
    ];
    let input: String = trials.iter().map(|(line, ..)| format!("{line}\r\n")).collect();
    let output = Run::of(&mut project.command(&["policy", "try"]), &input).exits(0).stdout;
    let rulings: Vec<Value> = output.lines().map(|line| serde_json::from_str(line).unwrap()).collect();
    assert_eq!(
        rulings.iter().map(|ruling| (text(&ruling["verdict"]), &ruling["after"])).collect::<Vec<_>>(),
        trials.iter().map(|(_, verdict, after)| (*verdict, after)).collect::<Vec<_>>()
    );
    assert_eq!(project.json(&["verify"])["events"], events);
}

#[test]
fn a_diff_lists_the_past_rulings_that_would_change() {
    let project = under_policy();
    project.remember(&["Members get a discount.", "--field", "discount=10"]);
    let capped = project.remember(&["Schools get a discount.", "--field", "discount=45"]);
    project.run(&["remember", "Posters are free.", "--field", "price=0"]).exits(3);
    agent(&project, &["remember", "Staging is reset on Sundays."], 0);
    let changes = |candidate: &str| -> Vec<String> {
        let diff = project.json(&["policy", "diff", candidate]);
        assert_eq!(diff["proposals"], 4);
        let changed = diff["changed"].as_array().unwrap().iter();
        changed
            .map(|it| format!("{} {}", text(&it["was"]["verdict"]), text(&it["would_be"]["verdict"])))
            .collect()
    };
    assert_eq!(changes("policy.toml"), [""; 0]);
    assert_eq!(changes("strict"), ["REPAIR COMMIT", "REJECT COMMIT", "COMMIT REPAIR"]);
    assert_eq!(project.json(&["show", &capped])["fields"]["discount"], 30);
}

#[test]
fn under_strict_an_agents_card_answers_only_once_it_is_adopted() {
    let project = Project::new();
    project.json(&["policy", "apply", "strict"]);
    let ruling = agent(&project, &["remember", "Staging is reset on Sundays."], 0);
    assert_eq!(ruling["guard"]["rule"], "agents_wait_for_review");
    assert_eq!(project.ask("When is staging reset?")["status"], "not_current");
    project.json(&["adopt", text(&ruling["card"]["id"]), "--why", "True"]);
    assert_eq!(project.ask("When is staging reset?")["selected"][0]["authority"], "primary");
}

#[test]
fn the_manual_lists_every_door() {
    let manual = include_str!("../../../../docs/policy.md");
    let doors = manual.lines().find(|line| line.starts_with("| `actor.door`")).unwrap();
    assert_eq!(doors.split('`').skip(3).step_by(2).collect::<Vec<_>>(), memcourt_core::Door::WORDS);
}
