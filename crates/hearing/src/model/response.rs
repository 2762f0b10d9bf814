//! Reads what a provider sent back: a reply, or which of the ways to give none.

use std::time::Duration;

use serde_json::Value;
use ureq::http::HeaderMap;

use super::request::{Api, Prompt};
use super::{ModelError, Trouble};

/// Errors that come as a 429, but that no wait will cure.
const OUT_OF_QUOTA: [&str; 5] = [
    "insufficient_quota",
    "credit_balance_exhausted",
    "organization_spend_limit_exceeded",
    "organization_usage_limit_exceeded",
    "project_spend_limit_exceeded",
];

/// No model's context is smaller, so a lower count is not that of a prompt which was cut.
const SMALLEST_CONTEXT: usize = 1_000;
const ENLARGE_CONTEXT: &str = "choose a model with a larger context, or raise it on the server";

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

pub(super) fn read(
    api: Api,
    prompt: &Prompt,
    status: u16,
    headers: &HeaderMap,
    content: &[u8],
) -> Result<String, FailedCall> {
    let body: Value = serde_json::from_slice(content).unwrap_or_default();
    if (200..300).contains(&status) {
        check_all_was_read(&body, prompt)?;
        let text = if api == Api::Responses { final_answer(&body) } else { chat_message(&body, api) }?;
        return match text.trim() {
            "" => Ok(failed(Trouble::Incomplete, "the model's reply was empty".into())?),
            _ => Ok(text),
        };
    }
    let (trouble, what) = match status {
        _ if is_out_of_quota(&body) => (Trouble::Quota, "the key's quota is used up"),
        _ if body["error"]["code"] == "model_not_found" => {
            (Trouble::Provider, "the model does not exist, or this key may not use it; check OPENAI_MODEL")
        }
        _ if exceeds_context(&body) => (
            Trouble::Context,
            "the request does not fit the model's context; choose a model with a larger one, or raise it on the server",
        ),
        404 | 405 if api == Api::Responses => (
            Trouble::Provider,
            "the provider refused the request; check the model and OPENAI_BASE_URL, or set OPENAI_API=chat",
        ),
        401 | 403 => (Trouble::Key, "the provider refused OPENAI_API_KEY"),
        429 => (Trouble::RateLimited, "the provider is limiting requests; try again later"),
        300..500 => {
            (Trouble::Provider, "the provider refused the request; check the model and OPENAI_BASE_URL")
        }
        _ => (Trouble::Provider, "the provider failed; try again later"),
    };
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let may_pass = match header("x-should-retry") {
        _ if matches!(trouble, Trouble::Quota | Trouble::Key | Trouble::Context) => false,
        Some("true") => true,
        Some("false") => false,
        _ => matches!(status, 408 | 409 | 429 | 500..),
    };
    let retry_after = memcourt_http::retry_after(headers);
    // A provider quotes part of a key that it refuses.
    let said = if trouble == Trouble::Key { String::new() } else { said(&body) };
    let error = ModelError { trouble, message: format!("{what} (HTTP {status}{said})") };
    Err(FailedCall { error, status: Some(status), may_pass, retry_after })
}

fn failed<T>(trouble: Trouble, message: String) -> Result<T, ModelError> {
    Err(ModelError { trouble, message })
}

/// A server may cut a prompt down to its context, and say so only in its count.
fn check_all_was_read(body: &Value, prompt: &Prompt) -> Result<(), ModelError> {
    let counts = [&body["usage"]["input_tokens"], &body["usage"]["prompt_tokens"]];
    match counts.into_iter().find_map(Value::as_u64).map(|count| count as usize) {
        Some(read) if (SMALLEST_CONTEXT..prompt.fewest_tokens()).contains(&read) => failed(
            Trouble::Context,
            format!(
                "the server read only {read} tokens of the request, and dropped the rest; {ENLARGE_CONTEXT}"
            ),
        ),
        _ => Ok(()),
    }
}

/// OpenAI has a code for it, llama.cpp a type, and Ollama only words.
fn exceeds_context(body: &Value) -> bool {
    let error = &body["error"];
    error["code"] == "context_length_exceeded"
        || error["type"] == "exceed_context_size_error"
        || error.as_str().is_some_and(|words| words.contains("exceeds") && words.contains("context"))
}

fn chat_message(body: &Value, api: Api) -> Result<String, ModelError> {
    let (choice, ending) =
        if api == Api::Ollama { (body, "done_reason") } else { (&body["choices"][0], "finish_reason") };
    let message = &choice["message"];
    if let Some(words) = message["refusal"].as_str().filter(|words| !words.is_empty()) {
        return failed(Trouble::Refusal, format!("the model declined to answer: {words}"));
    }
    match choice[ending].as_str() {
        _ if !message.is_object() => failed(
            Trouble::Provider,
            format!("the server gave no chat completion{}; check OPENAI_BASE_URL", said(body)),
        ),
        Some(reason @ ("length" | "content_filter")) => {
            failed(Trouble::Incomplete, format!("the model's reply was cut short ({reason})"))
        }
        // Some vendors give a list of parts, with the model's thinking among them.
        _ => Ok(message["content"]
            .as_str()
            .map_or_else(|| texts(items(&message["content"]), "text"), str::to_owned)),
    }
}

fn final_answer(body: &Value) -> Result<String, ModelError> {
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
                "the server does not speak the Responses API; check OPENAI_BASE_URL, or set OPENAI_API=chat"
                    .into(),
            );
        }
    }
    let answers =
        items(&body["output"]).filter(|item| item["type"] == "message" && item["phase"] != "commentary");
    let parts = Vec::from_iter(answers.last().into_iter().flat_map(|message| items(&message["content"])));
    if let Some(refusal) = parts.iter().find(|part| part["type"] == "refusal") {
        let words = refusal["refusal"].as_str().unwrap_or_default();
        return failed(Trouble::Refusal, format!("the model declined to answer: {words}"));
    }
    Ok(texts(parts.into_iter(), "output_text"))
}

fn texts<'a>(parts: impl Iterator<Item = &'a Value>, kind: &str) -> String {
    parts.filter(|part| part["type"] == kind).filter_map(|part| part["text"].as_str()).collect()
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
