//! The shapes that real servers' replies take.

use memcourt_hearing::Status;
use serde_json::{Value, json};

use super::provider::{Answer, Provider};
use crate::support::Project;

fn finding() -> String {
    json!({ "rationale": "Enough.", "action": { "type": "finalize", "finding": "Done." } }).to_string()
}

fn completion(content: Value, ending: &str) -> Answer {
    Answer::http(200, json!({ "choices": [{ "message": { "content": content }, "finish_reason": ending }] }))
}

fn with_long_notes() -> Project {
    let project = Project::new();
    project.write("notes.md", "We talked of it. ".repeat(900));
    project
}

#[test]
fn commentary_is_not_part_of_the_answer() {
    let message = |phase: &str, text: &str| json!({ "type": "message", "phase": phase, "content": [{ "type": "output_text", "text": text }] });
    let (aside, answer) = (message("commentary", "I will look."), message("final_answer", &finding()));
    for (output, status) in [
        (json!([aside, answer]), Status::Finalized),
        (json!([answer, aside]), Status::Finalized),
        (json!([message("commentary", &finding())]), Status::Failed),
    ] {
        let provider =
            Provider::giving([Answer::http(200, json!({ "status": "completed", "output": output }))]);
        assert_eq!(provider.hear("lifeboat").status, status);
    }
}

#[test]
fn a_hearing_runs_over_chat_completions() {
    let look = json!({ "rationale": "First.", "action": { "type": "inspect", "record": "intercom" } });
    let in_parts = json!([{ "type": "thinking", "thinking": [] }, { "type": "text", "text": finding() }]);
    let provider = Provider::giving([
        Answer::error(422, "extra_forbidden"),
        completion(look.to_string().into(), "stop"),
        completion(in_parts, "stop"),
    ]);
    let (run, requests) = provider.run_with("chat", &Project::bare(), &["hear", "lifeboat", "--json"]);
    assert_eq!(run.exits(0).json()["status"], "finalized");
    let caps = Vec::from_iter(requests.iter().map(|(_, body)| body["max_completion_tokens"].as_u64()));
    assert_eq!(caps, [Some(25_000), None, None]);
    let (path, last) = &requests[2];
    let roles = Vec::from_iter(last["messages"].as_array().unwrap().iter().map(|each| &each["role"]));
    assert_eq!(
        (path.as_str(), json!(roles)),
        ("/v1/chat/completions", json!(["system", "user", "assistant", "user"]))
    );
    assert_eq!(last["response_format"]["json_schema"]["strict"], true);
}

#[test]
fn a_chat_that_gives_no_reply_names_the_cause() {
    let refusal = json!({ "choices": [{ "message": { "content": null, "refusal": "No." } }] });
    for (answer, code) in [
        (completion(finding().into(), "length"), "incomplete"),
        (Answer::http(200, refusal), "refusal"),
        (Answer::http(200, "<html>"), "provider_error"),
    ] {
        let (run, _) =
            Provider::giving([answer]).run_with("chat", &Project::bare(), &["hear", "lifeboat", "--json"]);
        assert_eq!(run.exits(1).json()["error"]["code"], code);
    }
    let (run, _) = Provider::giving([]).run_with("soap", &Project::bare(), &["hear", "lifeboat"]);
    assert!(run.exits(2).stderr.contains("OPENAI_API"));
}

#[test]
fn ollama_is_asked_for_a_context_that_fits_and_may_drop_nothing() {
    let reply = json!({ "message": { "content": "{\"cards\": []}" }, "done_reason": "stop" });
    let too_long = Answer::http(400, json!({ "error": "the input length exceeds the context length" }));
    let provider = Provider::greeting_with("Ollama is running", [Answer::http(200, reply), too_long]);
    let (run, requests) = provider.run_with("", &with_long_notes(), &["extract", "notes.md"]);
    run.exits(0);
    let (path, body) = &requests[0];
    assert_eq!(
        (path.as_str(), &body["truncate"], &body["options"]["num_ctx"]),
        ("/api/chat", &json!(false), &json!(16_384))
    );
    let (run, _) = provider.run_with("", &with_long_notes(), &["extract", "notes.md"]);
    assert!(run.exits(1).stderr.contains("does not fit the model's context"));
}

#[test]
fn a_reply_to_part_of_a_request_is_not_used() {
    let output =
        json!([{ "type": "message", "content": [{ "type": "output_text", "text": "{\"cards\": []}" }] }]);
    let reply = json!({ "status": "completed", "output": output, "usage": { "input_tokens": 2_048 } });
    let run = Provider::giving([Answer::http(200, reply)]).run(&with_long_notes(), &["extract", "notes.md"]);
    assert!(run.exits(1).stderr.contains("read only 2048 tokens"));
}
