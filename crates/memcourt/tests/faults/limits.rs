//! Input past a limit is refused by name, within a cap on memory and processor time.

use std::fs::File;
use std::io::Write;

use memcourt_core::limits::*;
use serde_json::json;

use super::{assert_says, hook_payload};
use crate::support::{Project, Run};
use crate::team::site::Site;

/// `feed` is a shell command whose output is the standard input.
fn capped(project: &Project, feed: &str, arguments: &[&str]) -> Run {
    let script = format!(r#"ulimit -d 400000; ulimit -t 20; {feed} | "$0" "$@""#);
    let mut command = project.program("sh");
    // Each thread's stack counts against the cap.
    command.env("RAYON_NUM_THREADS", "2").args(["-c", &script, env!("CARGO_BIN_EXE_memcourt")]);
    Run::of(command.args(arguments), "")
}

/// A file that takes no room on the disk past its start.
fn sparse(project: &Project, name: &str, start: &str, bytes: u64) {
    let mut file = File::create(project.folder.join(name)).unwrap();
    file.write_all(start.as_bytes()).unwrap();
    file.set_len(bytes).unwrap();
}

#[test]
fn endless_input_is_refused_at_each_door() {
    let project = Project::new();
    for (arguments, status, limit) in [
        (&["remember", "-"][..], 2, TEXT_BYTES.to_string()),
        (&["hook", "claude"], 0, size(HOOK_PAYLOAD_BYTES)),
        (&["mcp"], 2, size(MCP_MESSAGE_BYTES)),
    ] {
        assert_says(
            &capped(&project, "{ echo '{' | tr -d '\\n'; cat /dev/zero; }", arguments).exits(status),
            &limit,
        );
    }
    let line = format!("head -c {} /dev/zero", 150 * BATCH_LINE_BYTES);
    assert_says(&capped(&project, &line, &["ask", "--batch"]).exits(0), &BATCH_LINE_BYTES.to_string());
    assert_eq!(project.json(&["verify"])["events"], 1);
}

#[test]
fn an_oversized_part_of_a_request_is_refused() {
    let project = Project::new();
    let long = |bytes: usize| "x".repeat(bytes + 1);
    let fields: Vec<String> = (0..=ITEMS).map(|n| format!("--field=f{n}=1")).collect();
    let many: Vec<&str> = ["remember", "Text"].into_iter().chain(fields.iter().map(String::as_str)).collect();
    for (arguments, limit) in [
        (&["remember", "Text", "--why", &long(PROSE_BYTES)][..], PROSE_BYTES),
        (&["remember", "Text", "--topic", &long(NAME_BYTES)], NAME_BYTES),
        (&["ask", &long(QUESTION_BYTES)], QUESTION_BYTES),
        (&many, ITEMS),
    ] {
        assert_says(&capped(&project, "true", arguments).exits(2), &limit.to_string());
    }
    assert_eq!(project.json(&["status"])["cards"], 0);
}

#[test]
fn a_huge_file_is_refused_without_being_held() {
    let project = Project::new();
    let (text, huge) = ("A line of text.\n".repeat(5_000), 2 * ROWS_FILE_BYTES);
    for (name, command, status, limit) in [
        ("a.md", &["import"][..], 2, size(RECORD_BYTES)),
        ("a.jsonl", &["import"], 2, size(ROWS_FILE_BYTES)),
        ("a.csv", &["import"], 2, size(TABLE_BYTES)),
        ("a.xlsx", &["import"], 2, size(TABLE_BYTES)),
        ("a.txt", &["remember", "Text", "--evidence"], 2, size(CITED_FILE_BYTES)),
        ("a.toml", &["policy", "apply"], 2, POLICY_BYTES.to_string()),
        ("b.toml", &["hear"], 2, CASE_BYTES.to_string()),
        ("b.txt", &["extract"], 2, size(NOTES_BYTES)),
    ] {
        sparse(&project, name, &text, huge);
        assert_says(&capped(&project, "true", &[command, &[name]].concat()).exits(status), &limit);
    }
    sparse(&project, "ledger.jsonl", r#"{"blobs":["#, huge);
    assert_says(&capped(&project, "true", &["verify", "ledger.jsonl"]).exits(4), &size(LEDGER_LINE_BYTES));

    let start = format!(r#"{{"text": "{}"#, "x".repeat(3 * RECORD_BYTES));
    sparse(&project, "line.jsonl", &start, ROWS_FILE_BYTES / 2);
    sparse(&project, "array.json", &format!("[{start}"), ROWS_FILE_BYTES / 2);
    for name in ["line.jsonl", "array.json"] {
        assert_says(&capped(&project, "true", &["import", name]).exits(2), "8 MiB limit for one row");
    }
}

#[test]
fn an_oversized_rule_is_refused() {
    let project = Project::new();
    let rule = |n: usize, when: &str| format!("[[rule]]\nname = 'r{n}'\nwhen = '{when}'\nthen = 'reject'\n");
    for (policy, limit) in [
        (
            rule(0, &format!("{}true", "true && ".repeat(CONDITION_CHARS))),
            format!("over {CONDITION_CHARS} characters"),
        ),
        (
            rule(0, &format!("{}true{}", "[".repeat(900), "]".repeat(900))),
            format!("over {CONDITION_DEPTH} deep"),
        ),
        ((0..=POLICY_RULES).map(|n| rule(n, "false")).collect(), format!("at most {POLICY_RULES} rules")),
    ] {
        project.write("policy.toml", policy);
        assert_says(&capped(&project, "true", &["policy", "apply", "policy.toml"]).exits(2), &limit);
    }
}

#[test]
fn deep_nesting_exhausts_no_stack() {
    let project = Project::new();
    let nested = |open: &str, close: &str| format!("{}{}", open.repeat(20_000), close.repeat(20_000));
    project.write("policy.toml", format!("rule = {}", nested("[", "]")));
    capped(&project, "true", &["policy", "apply", "policy.toml"]).exits(2);
    project
        .write("deep/rows.jsonl", format!(r#"{{"text": "Text", "fields": {{"a": {}}}}}"#, nested("[", "]")));
    project.write("deep/matter.md", format!("---\na: {}\n---\n# Title\n\nText.\n", nested("[", "]")));
    project.write("deep/quote.md", format!("# Title\n\n{} Text.\n\n{}", nested(">", ""), nested("*[", "]*")));
    assert_says(&capped(&project, "true", &["import", "deep"]).exits(0), "rows.jsonl");

    let call =
        json!({ "tool_name": "Bash", "tool_use_id": "1", "tool_input": { "command": nested("$(", ")") } });
    project.write("payload", hook_payload(&project, "PreToolUse", call));
    assert_says(&capped(&project, "cat payload", &["hook", "claude"]).exits(0), "can change files");
}

#[test]
fn an_oversized_request_body_is_refused_and_the_server_goes_on() {
    let site = Site::start(Project::new(), Vec::new());
    let token = site.token("ana", "editor");
    let (status, problem) =
        site.call(&token, "/api/v1/cards", Some(json!({ "text": "x".repeat(HTTP_BODY_BYTES) })));
    assert!(status == 413 && problem.contains(&size(HTTP_BODY_BYTES)), "{status} {problem}");
    site.api(&token, "cards", Some(json!({ "text": "Invoices are monthly" })));
}
