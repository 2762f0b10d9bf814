//! Reads what a provider sent back: a reply, or which of the ways to give none.

use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use serde_json::Value;
use ureq::http::HeaderMap;

use super::{ModelError, Trouble};

/// Errors that come as a 429, but that no wait will cure.
const OUT_OF_QUOTA: [&str; 5] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
];

pub(super) struct FailedCall {
    pub error: ModelError,
    pub status: Option<u16>,
    /// Whether the same request might succeed later.
    pub may_pass: bool,
    pub retry_after: Option<Duration>,
}

impl From<ModelError> for FailedCall {
    fn from(error: ModelError) -> Self {
        Self { error, status: None, may_pass: false, retry_after: None }
    }
}

pub(super) fn read(status: u16, headers: &HeaderMap, content: &[u8]) -> Result<String, FailedCall> {
    let body: Value = serde_json::from_slice(content).unwrap_or_default();
    if (200..300).contains(&status) {
        return Ok(reply(&body)?);
    }
    let (trouble, what) = match status {
        _ if is_out_of_quota(&body) => (Trouble::Quota, "the key's quota is used up"),
        401 | 403 => (Trouble::Key, "the provider refused OPENAI_API_KEY"),
        429 => (Trouble::RateLimited, "the provider is limiting requests; try again later"),
        300..500 => {
            (Trouble::Provider, "the provider refused the request; check the model and OPENAI_BASE_URL")
        }
        _ => (Trouble::Provider, "the provider failed; try again later"),
    };
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let may_pass = match header("x-should-retry") {
        _ if matches!(trouble, Trouble::Quota | Trouble::Key) => false,
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status, 408 | 409 | 429 | 500..),
    };
    let seconds =
        |number: &str, scale: f64| Duration::try_from_secs_f64(number.parse::<f64>().ok()? * scale).ok();
    let until = |date: &str| {
        let then = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(Duration::try_from(then.duration_since(Timestamp::now())).unwrap_or_default())
    };
    let retry_after = header("retry-after-ms")
        .and_then(|millis| seconds(millis, 0.001))
        .or_else(|| header("retry-after").and_then(|after| seconds(after, 1.0).or_else(|| until(after))));
    // A provider quotes part of a key that it refuses.
    let said = if trouble == Trouble::Key { String::new() } else { said(&body) };
    let error = ModelError { trouble, message: format!("{what} (HTTP {status}{said})") };
    Err(FailedCall { error, status: Some(status), may_pass, retry_after })
}

fn reply(body: &Value) -> Result<String, ModelError> {
    let failed = |trouble, message| Err(ModelError { trouble, message });
    match body["status"].as_str() {
        Some("completed") => {}
        Some("incomplete") => {
            let reason = body["incomplete_details"]["reason"].as_str().unwrap_or("no reason was given");
            return failed(Trouble::Incomplete, format!("the model's reply was cut short ({reason})"));
        }
        Some(status) => {
            let trouble = if is_out_of_quota(body) { Trouble::Quota } else { Trouble::Provider };
            return failed(trouble, format!("the provider gave no reply ({status}{})", said(body)));
        }
        None => {
            return failed(
                Trouble::Provider,
                "the server does not speak the Responses API; check OPENAI_BASE_URL".into(),
            );
        }
    }
    let messages = items(&body["output"]).filter(|item| item["type"] == "message");
    let parts: Vec<&Value> = messages.flat_map(|message| items(&message["content"])).collect();
    if let Some(refusal) = parts.iter().find(|part| part["type"] == "refusal") {
        let words = refusal["refusal"].as_str().unwrap_or_default();
        return failed(Trouble::Refusal, format!("the model declined to answer: {words}"));
    }
    let texts = parts.iter().filter(|part| part["type"] == "output_text");
    match texts.filter_map(|part| part["text"].as_str()).collect::<String>() {
        reply if reply.trim().is_empty() => failed(Trouble::Incomplete, "the model's reply was empty".into()),
        reply => Ok(reply),
    }
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn is_out_of_quota(body: &Value) -> bool {
    ["type", "code"]
        .iter()
        .any(|key| body["error"][key].as_str().is_some_and(|code| OUT_OF_QUOTA.contains(&code)))
}

/// ": " and the provider's own explanation, if it gave one.
fn said(body: &Value) -> String {
    let error = &body["error"];
    error["message"].as_str().or(error.as_str()).map(|message| format!(": {message}")).unwrap_or_default()
}
