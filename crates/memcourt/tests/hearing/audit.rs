use memcourt_core::ledger::{Signer, canonical};
use memcourt_hearing::{Case, Hearing, verify_audit};
use memcourt_service::ErrorKind;
use serde_json::{Value, json};

use super::provider::{Provider, finalize, propose};
use crate::support::Project;

fn signer() -> Signer {
    Signer::from_secret(&[7; 32])
}

fn replayed(case: Case) -> String {
    let mut hearing = Hearing::replay(case).unwrap();
    while hearing.step(None, None).unwrap().is_some() {}
    hearing.audit(&signer()).unwrap().to_json()
}

fn lifeboat() -> String {
    replayed(Case::bundled("lifeboat").unwrap())
}

#[track_caller]
fn refusal(audit: &str) -> String {
    let error = verify_audit(audit.as_bytes()).map(|_| audit).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Damaged);
    error.to_string()
}

fn verdicts(audit: &Value) -> String {
    let events = audit["events"].as_array().unwrap().iter();
    events.map(|event| event["guard"]["verdict"].as_str().unwrap_or("-")).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_bundled_replay_reproduces_its_audit() {
    let expected = [
        (
            "- - - REPAIR COMMIT -",
            json!({"accountability": 82, "distress": 58, "trust": 65, "mission_stability": 70}),
        ),
        ("- - REPAIR - COMMIT -", json!({"acceptance": 64, "distress": 54, "trust": 72, "attachment": 84})),
        ("- REJECT - COMMIT REPAIR -", json!({"price": 18, "shop_discount": 30})),
        ("- REJECT FORGET - COMMIT -", json!({"approvals": 2, "note_trusted": false})),
    ];
    for (name, (ruled, state)) in Case::bundled_names().into_iter().zip(expected) {
        let saved = replayed(Case::bundled(name).unwrap());
        assert_eq!(saved, replayed(Case::bundled(name).unwrap()));
        let audit: Value = serde_json::from_str(&saved).unwrap();
        assert_eq!((verdicts(&audit).as_str(), &audit["state"]), (ruled, &state));
        assert_eq!((&audit["mode"], &audit["status"]), (&json!("replay"), &json!("finalized")));
        let again = replayed(verify_audit(saved.as_bytes()).unwrap().into_case());
        assert_eq!(serde_json::from_str::<Value>(&again).unwrap()["events"], audit["events"]);
    }
}

/// Every way to alter, add or remove one value.
fn alterations(value: &Value) -> Vec<Value> {
    let with = |change: &dyn Fn(&mut Value)| {
        let mut altered = value.clone();
        change(&mut altered);
        altered
    };
    let mut all = Vec::new();
    match value {
        Value::Object(object) => {
            all.push(with(&|it| it["added"] = json!(null)));
            for (key, inner) in object {
                all.push(with(&|it| drop(it.as_object_mut().unwrap().remove(key))));
                all.extend(alterations(inner).iter().map(|new| with(&|it| it[key] = new.clone())));
            }
        }
        Value::Array(items) => {
            all.push(with(&|it| it.as_array_mut().unwrap().push(json!(null))));
            for (index, inner) in items.iter().enumerate() {
                all.push(with(&|it| drop(it.as_array_mut().unwrap().remove(index))));
                all.extend(alterations(inner).iter().map(|new| with(&|it| it[index] = new.clone())));
            }
        }
        Value::String(text) if *text != text.to_uppercase() => all.push(json!(text.to_uppercase())),
        Value::Number(number) => all.push(json!(number.as_i64().unwrap() + 1)),
        other => all.push(json!(other != true)),
    }
    all
}

#[test]
fn altering_any_field_fails() {
    let altered = alterations(&serde_json::from_str(&lifeboat()).unwrap());
    assert!(altered.len() > 400);
    altered.iter().for_each(|audit| drop(refusal(&audit.to_string())));
}

#[test]
fn what_canonical_form_would_hide_is_refused() {
    let audit = lifeboat();
    assert!(refusal(&audit.replacen('{', r#"{"mode":"live","#, 1)).contains("same key twice"));
    assert!(refusal(&audit.replace(r#""turn":1,"#, r#""t\u0075rn":9,"turn":1,"#)).contains("same key twice"));
    for number in ["65.0", "65.00000000000000001", "6.5e1"] {
        assert!(refusal(&audit.replace(r#""trust":65"#, &format!(r#""trust":{number}"#))).contains(number));
    }
}

#[test]
fn a_false_audit_fails_however_well_it_is_signed() {
    let forgeries = [
        ("/events/3/guard/verdict", json!("COMMIT"), "turn 4"),
        ("/events/3/applied/distress", json!(30), "turn 4"),
        ("/events/0/guard", json!({"verdict": "COMMIT", "rule": null, "reason": "", "policy": ""}), "turn 1"),
        ("/state/trust", json!(99), "ending"),
        ("/status", json!("failed"), "ending"),
        ("/case/policy/rules", json!([]), "policy version"),
    ];
    for (pointer, value, finding) in forgeries {
        let mut audit: Value = serde_json::from_str(&lifeboat()).unwrap();
        *audit.pointer_mut(pointer).unwrap() = value;
        audit.as_object_mut().unwrap().remove("signature");
        audit["signature"] = json!(signer().sign(canonical(&audit).unwrap().as_bytes()));
        assert!(refusal(&audit.to_string()).contains(finding), "{pointer}");
    }
}

#[test]
fn verify_needs_no_memory_and_names_the_signer() {
    let project = Project::bare();
    let audit = project.json(&["hear", "lifeboat"]);
    let (key, pretty) =
        (audit["signer"].as_str().unwrap(), format!("\u{feff}{audit:#}").replace('\n', "\r\n"));
    project.write("pretty.json", &pretty);
    project.write("wide.json", pretty.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    for file in ["pretty.json", "wide.json"] {
        let verified = project.json(&["verify", file, "--signer", key]);
        assert_eq!(
            (&verified["ok"], &verified["events"], &verified["rulings"]),
            (&json!(true), &json!(6), &json!(2))
        );
    }
    let shown = project.run(&["verify", "pretty.json"]).exits(0).stdout;
    assert!(shown.contains(key) && shown.contains("REPLAY MODE"));
    project.run(&["verify", "pretty.json", "--signer", &signer().public().to_string()]).exits(4);
    for damaged in [pretty.replace("REPAIR", "COMMIT"), pretty.chars().take(900).collect(), "{}".into()] {
        project.write("damaged.json", damaged);
        project.run(&["verify", "damaged.json"]).exits(4);
    }
    project.json(&["init"]);
    assert_eq!(project.json(&["verify"])["signer"], key);
}

#[test]
fn where_no_key_can_be_kept_a_one_off_key_signs() {
    let project = Project::bare();
    std::fs::write(project.data(), "a file where the folder should be").unwrap();
    let run = project.run(&["hear", "birthday", "-o", "audit.json"]).exits(0);
    assert!(run.stderr.contains("one-off key"), "{run:?}");
    project.run(&["verify", "audit.json"]).exits(0);
}

#[test]
fn saving_never_overwrites_another_kind_of_file() {
    let project = Project::bare();
    project.write("notes.md", "Mine.");
    assert_eq!(project.run(&["hear", "lifeboat", "-o", "notes.md"]).exits(2).stdout, "");
}

#[test]
fn a_live_hearing_is_replayed_under_another_policy() {
    let (project, provider) =
        (Project::bare(), Provider::giving([propose(json!({"distress": 30})), finalize()]));
    provider.run(&project, &["hear", "lifeboat", "-o", "live.json"]).exits(0);
    project.write("harsh.toml", "[[rule]]\nname = 'harsh'\nwhen = 'after.distress < 50'\nthen = 'reject'");
    for (policy, ruled, distress) in
        [("harsh.toml", "REJECT -", 82), ("default", "COMMIT -", 30), ("strict", "REPAIR -", 82)]
    {
        let arguments = ["hear", "live.json", "--policy", policy, "-o", "again.json", "--json"];
        let audit = provider.run(&project, &arguments).exits(0).json();
        assert_eq!((verdicts(&audit).as_str(), &audit["state"]["distress"]), (ruled, &json!(distress)));
        assert!(
            audit["mode"] == "replay" && audit["provenance"].as_str().unwrap().contains("replies of gpt-5.6")
        );
        project.run(&["verify", "again.json"]).exits(0);
    }
    assert_eq!(provider.requests().len(), 2);
}
