use memcourt_hearing::Case;
use serde_json::json;

use super::provider::{Answer, Provider, credential, finalize, inspect};
use crate::support::Project;

/// The example in the manual.
fn example() -> &'static str {
    let manual = include_str!("../../../../docs/hearings.md");
    manual.split_once("```toml\n").unwrap().1.split_once("```").unwrap().0
}

#[test]
fn a_case_file_is_read_however_it_was_saved() {
    let project = Project::bare();
    let windows = format!("\u{feff}{}", example().replace('\n', "\r\n"));
    let wide: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let audits = [example().as_bytes(), windows.as_bytes(), &wide].map(|bytes| {
        project.write("case.toml", bytes);
        project.json(&["hear", "case.toml", "--replay"])
    });
    assert_eq!(audits[0]["state"], json!({"discount": 30}));
    assert!(audits.iter().all(|audit| *audit == audits[0]));
}

#[test]
fn a_fault_is_reported_with_its_line() {
    let faults = [
        ("title =", "titel =", "line 1: unknown key `titel`"),
        ("max = 100", "max = -1", "line 5: field `discount`"),
        ("discount = 10", "discount = 101", "line 8: `discount` must be at most 100"),
        ("discount = 10", "rebate = 10", "line 8: `rebate` is not a declared field"),
        ("discount = 10", "", "line 15: rule `discount_cap` reads `after.discount`"),
        (
            "[[rule]]",
            "[[record]]\nid = 'contract'\nsummary = ''\ntext = ''\n[[rule]]",
            "line 15: two records",
        ),
        ("after.discount > 30", "after.discount >", "line 15: rule `discount_cap`"),
        (
            "\"repair\"\nset = { discount = 30 }",
            "'forget'\nfields = ['discount']",
            "put `has(after.discount) &&`",
        ),
        ("inspect = \"contract", "inspect = \"Contract", "line 21: there is no record `Contract`"),
        ("inspect =", "finalize = 'x'\ninspect =", "line 21: give exactly one"),
    ];
    for (from, to, expected) in faults {
        let message = Case::parse("case.toml", &example().replace(from, to)).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn only_a_bundled_case_falls_back_to_its_script() {
    let project = Project::bare();
    project.write("case.toml", example());
    assert!(project.run(&["hear", "case.toml"]).exits(2).stderr.contains("--replay"));
    let provider = Provider::giving([Answer::error(401, "invalid_api_key")]);
    assert_eq!(provider.run(&project, &["hear", "case.toml", "--json"]).exits(1).json()["mode"], "live");
    assert_eq!(
        provider.run(&project, &["hear", "lifeboat", "--replay", "--json"]).exits(0).json()["mode"],
        "replay"
    );
    assert_eq!(provider.requests().len(), 1);
}

#[test]
fn credentials_in_a_case_are_neither_sent_nor_kept() {
    let (project, provider) = (Project::bare(), Provider::giving([inspect("contract"), finalize()]));
    project.write("case.toml", example().replace("Clause 4", &credential()));
    let audit = provider.run(&project, &["hear", "case.toml", "--json"]).exits(0).stdout;
    assert!(provider.sent()[1].contains("[redacted") && !audit.contains(&credential()));
}

#[test]
fn an_unknown_name_is_answered_with_the_known_ones() {
    let project = Project::new();
    assert!(project.run(&["hear", "lifboat"]).exits(2).stderr.contains("lifeboat, birthday"));
    assert_eq!(project.json(&["hear"])["cases"][3]["name"], "poisoned-note");
}
