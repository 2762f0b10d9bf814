use std::time::{Duration, Instant};

use memcourt_hearing::{Case, Hearing, Mode, Model, Status, Trouble};
use serde_json::json;

use super::provider::{Answer, KEY, Provider, finalize, inspect};
use crate::support::Project;

#[test]
fn a_failure_midway_ends_the_hearing_and_never_becomes_a_replay() {
    let at_once = |answer: Answer| answer.header("retry-after: 0");
    let incomplete = json!({"status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}});
    let failures = [
        (Answer::error(401, "invalid_api_key"), Trouble::Key, 1),
        (at_once(Answer::error(429, "insufficient_quota")), Trouble::Quota, 1),
        (
            Answer::error(429, "project_spend_limit_exceeded").header("x-should-retry: true"),
            Trouble::Quota,
            1,
        ),
        (at_once(Answer::error(429, "rate_limit_exceeded")), Trouble::RateLimited, 3),
        (Answer::error(429, "slow_down").header("retry-after: 3600"), Trouble::RateLimited, 1),
        (
            Answer::error(429, "slow_down").header("retry-after: Fri, 01 Jan 2100 00:00:00 GMT"),
            Trouble::RateLimited,
            1,
        ),
        (at_once(Answer::http(503, "<html>")), Trouble::Provider, 3),
        (Answer::error(500, "server_error").header("x-should-retry: false"), Trouble::Provider, 1),
        (Answer::error(404, "model_not_found"), Trouble::Provider, 1),
        (Answer::error(403, "model_not_found"), Trouble::Provider, 1),
        (Answer::error(400, "context_length_exceeded"), Trouble::Context, 1),
        (Answer::dropped(), Trouble::Unreachable, 3),
        (Answer::http(307, "").header("location: /elsewhere"), Trouble::Provider, 1),
        (Answer::http(200, "<html>"), Trouble::Provider, 1),
        (Answer::http(200, " ".repeat(3 << 20)), Trouble::Provider, 1),
        (Answer::http(200, json!({"status": "failed", "error": {"message": "oops"}})), Trouble::Provider, 1),
        (Answer::http(200, incomplete), Trouble::Incomplete, 1),
        (Answer::says(""), Trouble::Incomplete, 1),
        (Answer::content(json!({"type": "refusal", "refusal": "No."})), Trouble::Refusal, 1),
    ];
    for (failure, trouble, requests) in failures {
        let provider = Provider::giving([inspect("intercom")].into_iter().chain(vec![failure; 5]));
        let hearing = provider.hear("lifeboat");
        let error = hearing.error.unwrap();
        assert_eq!((error.code, provider.requests().len() - 1), (trouble, requests), "{}", error.message);
        assert_eq!((hearing.mode, hearing.status, hearing.events.len()), (Mode::Live, Status::Failed, 1));
        assert!(!error.message.contains(KEY));
    }
}

#[test]
fn a_rate_limit_is_waited_out() {
    for (header, millis) in [("retry-after: 1", 1_000), ("retry-after-ms: 700\r\nretry-after: 3600", 700)] {
        let provider =
            Provider::giving([Answer::error(429, "rate_limit_exceeded").header(header), finalize()]);
        let began = Instant::now();
        assert_eq!(provider.hear("lifeboat").status, Status::Finalized);
        assert!(began.elapsed() >= Duration::from_millis(millis));
    }
}

#[test]
fn a_silent_provider_times_out() {
    let model = Provider::giving([Answer::silence()]).model().with_timeout(Duration::from_millis(300));
    let mut hearing = Hearing::open(Case::bundled("lifeboat").unwrap(), Some(&model)).unwrap();
    assert_eq!(hearing.step(Some(&model), None).unwrap(), None);
    assert_eq!((hearing.mode, hearing.error.unwrap().code), (Mode::Live, Trouble::Timeout));
}

#[test]
fn a_broken_connection_is_reported() {
    let hearing = Provider::giving([finalize().header("not a header")]).hear("lifeboat");
    assert_eq!((hearing.mode, hearing.error.unwrap().code), (Mode::Live, Trouble::Unreachable));
}

#[test]
fn an_unusable_key_on_the_first_call_falls_back_to_a_labelled_replay() {
    for refusal in [Answer::error(401, "invalid_api_key"), Answer::error(429, "insufficient_quota")] {
        let provider = Provider::giving([refusal]);
        let shown = provider.run(&Project::bare(), &["hear", "lifeboat"]).exits(0).stdout;
        assert!(shown.starts_with("REPLAY MODE") && !shown.contains("LIVE"), "{shown}");
        assert!(shown.contains("no model API's output") && shown.contains("HTTP 4"));
        assert_eq!(provider.requests()[0]["model"], "gpt-5.6");
        assert_eq!(provider.requests().len(), 1);
    }
}

#[test]
fn any_other_failure_exits_with_1_and_an_audit_that_says_so() {
    let project = Project::bare();
    let provider = Provider::giving([Answer::error(400, "bad_request")]);
    let run = provider.run(&project, &["hear", "lifeboat", "--json", "-o", "audit.json"]).exits(1);
    assert_eq!(
        (&run.json()["mode"], &run.json()["error"]["code"]),
        (&json!("live"), &json!("provider_error"))
    );
    assert_eq!(project.json(&["verify", "audit.json"])["status"], "failed");
}

#[test]
fn unusable_settings_are_refused_without_being_repeated() {
    for (url, key) in
        [("127.0.0.1:1", KEY), ("http://me:hunter2@127.0.0.1:1/v1", KEY), ("http://127.0.0.1:1", "a hunter2")]
    {
        let message = Model::new(url, key).unwrap_err().to_string();
        assert!(message.starts_with("OPENAI_") && !message.contains("hunter2"), "{message}");
    }
}
