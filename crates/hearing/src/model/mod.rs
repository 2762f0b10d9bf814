//! The boundary with a model: one structured reply for one request, over the Responses API.

mod response;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;
use std::{env, fmt, thread};

use memcourt_core::{text, words};
use memcourt_service::{Error, Result};
use serde::Serialize;
use serde_json::Value;
use ureq::Agent;
use ureq::http::Uri;

use crate::reply::redacted;
use crate::schema::Schema;

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
const DEFAULT_MODEL: &str = "gpt-5.6";
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
/// A reasoning model's thinking counts towards this.
const MOST_OUTPUT_TOKENS: u32 = 4_000;
const MOST_RESPONSE_BYTES: u64 = 2 << 20;
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Small local models repeat themselves until they are stopped.
const LOCAL_TEXT_CHARS: usize = 600;
/// A shorter key is a placeholder for a local server, and may well occur in ordinary words.
const SHORTEST_REAL_KEY: usize = 7;

words! {
    /// Why a model gave no reply.
    Trouble, "model error" {
        Key = "key_refused",
        Quota = "quota_exhausted",
        RateLimited = "rate_limited",
        Timeout = "timeout",
        Unreachable = "unreachable",
        /// The model declined to answer.
        Refusal = "refusal",
        Incomplete = "incomplete",
        Provider = "provider_error",
    }
}

/// Its message holds no key.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct ModelError {
    pub trouble: Trouble,
    pub message: String,
}

impl From<ModelError> for Error {
    fn from(error: ModelError) -> Self {
        Self::failed(error.message)
    }
}

/// A model and how to reach it. It connects only when asked something, and can be shared between threads.
#[derive(Clone)]
pub struct Model {
    name: String,
    key: String,
    url: String,
    /// The scheme, host and port: all of the address that is ever shown.
    origin: String,
    timeout: Duration,
    /// Whether the schema is also sent as `response_format`. llama.cpp obeys only that, and the hosted
    /// API, even behind a proxy, refuses it.
    repeats_schema: Arc<AtomicBool>,
}

pub(crate) struct Prompt {
    pub name: &'static str,
    pub instructions: String,
    pub messages: Vec<Message>,
    pub schema: Schema,
}

/// llama.cpp refuses an assistant's message without its `type`.
#[derive(Serialize)]
#[serde(tag = "type", rename = "message")]
pub(crate) struct Message {
    role: &'static str,
    content: String,
}

impl Message {
    pub fn user(content: &Value) -> Self {
        Self { role: "user", content: content.to_string() }
    }

    pub fn assistant(content: &str) -> Self {
        Self { role: "assistant", content: content.to_owned() }
    }
}

#[derive(Serialize)]
struct RequestBody<'a> {
    model: &'a str,
    instructions: &'a str,
    input: &'a [Message],
    text: TextOptions<'a>,
    max_output_tokens: u32,
    store: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    response_format: Option<ChatFormat<'a>>,
}

#[derive(Serialize)]
struct TextOptions<'a> {
    format: SchemaFormat<'a>,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct SchemaFormat<'a> {
    name: &'a str,
    strict: bool,
    schema: Schema,
}

#[derive(Serialize)]
#[serde(tag = "type", rename = "json_schema")]
struct ChatFormat<'a> {
    json_schema: SchemaFormat<'a>,
}

impl Model {
    pub const HOW_TO_SET_UP: &'static str =
        "Set OPENAI_API_KEY (for a local server, to any word, with its address in OPENAI_BASE_URL)";

    /// From `OPENAI_API_KEY`, `OPENAI_BASE_URL`, `OPENAI_MODEL` and `OPENAI_TIMEOUT`. `None` without a key.
    pub fn from_env() -> Result<Option<Self>> {
        let variable =
            |name| env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let Some(key) = variable("OPENAI_API_KEY") else { return Ok(None) };
        let mut model = Self::new(variable("OPENAI_BASE_URL").as_deref().unwrap_or(DEFAULT_BASE_URL), &key)?;
        if let Some(seconds) = variable("OPENAI_TIMEOUT") {
            let seconds = seconds.parse().ok().filter(|seconds| (1..=3_600).contains(seconds));
            let next = "OPENAI_TIMEOUT is not a number of seconds; give one from 1 to 3600";
            model = model.with_timeout(Duration::from_secs(seconds.ok_or_else(|| Error::invalid(next))?));
        }
        Ok(Some(model.named(variable("OPENAI_MODEL").as_deref())))
    }

    /// The default model, at an address such as `http://127.0.0.1:8080/v1`.
    pub fn new(base_url: &str, key: &str) -> Result<Self> {
        let url = format!("{}/responses", base_url.trim_end_matches('/'));
        let parts = url.parse::<Uri>().ok().filter(|uri| uri.query().is_none() && !url.contains(['@', '#']));
        let parts = parts.as_ref().and_then(|uri| Some((uri.scheme_str()?, uri.authority()?)));
        let (scheme, authority) =
            parts.filter(|(scheme, _)| matches!(*scheme, "http" | "https")).ok_or_else(|| {
                Error::invalid(
                    "OPENAI_BASE_URL is not a plain web address; give one like http://127.0.0.1:8080/v1",
                )
            })?;
        if !key.bytes().all(|byte| byte.is_ascii_graphic()) {
            return Err(Error::invalid("OPENAI_API_KEY holds a space or a stray character; copy it again"));
        }
        let host = authority.host().trim_matches(['[', ']']);
        Ok(Self {
            name: DEFAULT_MODEL.into(),
            key: key.to_owned(),
            origin: format!("{scheme}://{authority}"),
            url,
            timeout: DEFAULT_TIMEOUT,
            repeats_schema: Arc::new((!DEFAULT_BASE_URL.starts_with(&format!("{scheme}://{host}/"))).into()),
        })
    }

    /// Another model at the same address, if a name is given.
    pub fn named(self, name: Option<&str>) -> Self {
        Self { name: name.map_or(self.name, str::to_owned), ..self }
    }

    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// "gpt-5.6 at https://api.openai.com": where things are sent.
    pub fn describe(&self) -> String {
        self.without_key(&redacted(&format!("{} at {}", self.name, self.origin)))
    }

    /// The reply's text, which nothing has validated yet.
    pub(crate) fn ask(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let mut reply = self.ask_with_retries(prompt);
        let is_bad_request = reply.as_ref().is_err_and(|failure| matches!(failure.status, Some(400 | 422)));
        if is_bad_request && self.repeats_schema.swap(false, Ordering::Relaxed) {
            reply = self.ask_with_retries(prompt);
            // If that was not what it objected to, the next request may still need it.
            self.repeats_schema.store(reply.is_err(), Ordering::Relaxed);
        }
        let reply = reply.map_err(|failure| failure.error);
        reply.map(|reply| self.without_key(&reply)).map_err(|ModelError { trouble, message }| {
            let message = redacted(&self.without_key(&message));
            ModelError { trouble, message: text::excerpt(&message, 600).to_owned() }
        })
    }

    fn ask_with_retries(&self, prompt: &Prompt) -> Result<String, response::FailedCall> {
        let (agent, mut attempt) = (self.agent(), 0);
        loop {
            let mut failure = match self.call(&agent, prompt) {
                Ok(reply) => return Ok(reply),
                Err(failure) => failure,
            };
            let wait = failure.retry_after.unwrap_or(FIRST_BACKOFF * (1 << attempt));
            if failure.may_pass && wait > LONGEST_WAIT {
                failure.error.message += &format!(". It asks to wait {} s", wait.as_secs());
            }
            if !failure.may_pass || wait > LONGEST_WAIT || attempt == RETRIES {
                return Err(failure);
            }
            thread::sleep(wait);
            attempt += 1;
        }
    }

    fn call(&self, agent: &Agent, prompt: &Prompt) -> Result<String, response::FailedCall> {
        let format = |schema| SchemaFormat { name: prompt.name, strict: true, schema };
        let response_format = self
            .repeats_schema
            .load(Ordering::Relaxed)
            .then(|| ChatFormat { json_schema: format(prompt.schema.with_short_texts(LOCAL_TEXT_CHARS)) });
        let body = RequestBody {
            model: &self.name,
            instructions: &prompt.instructions,
            input: &prompt.messages,
            text: TextOptions { format: format(prompt.schema.clone()) },
            max_output_tokens: MOST_OUTPUT_TOKENS,
            store: false,
            response_format,
        };
        let lost = |error| self.lost(&error);
        let mut answer = agent
            .post(&self.url)
            .header("authorization", format!("Bearer {}", self.key))
            .content_type("application/json")
            .send(serde_json::to_vec(&body).unwrap_or_default())
            .map_err(lost)?;
        let content =
            answer.body_mut().with_config().limit(MOST_RESPONSE_BYTES).read_to_vec().map_err(lost)?;
        response::read(answer.status().as_u16(), answer.headers(), &content)
    }

    fn lost(&self, error: &ureq::Error) -> ModelError {
        let origin = &self.origin;
        let (trouble, message) = match error {
            ureq::Error::Timeout(_) => (
                Trouble::Timeout,
                format!("{origin} gave no reply in {:?}; try again, or raise OPENAI_TIMEOUT", self.timeout),
            ),
            ureq::Error::BodyExceedsLimit(_) => {
                (Trouble::Provider, format!("{origin} sent more than {} MiB", MOST_RESPONSE_BYTES >> 20))
            }
            _ => (Trouble::Unreachable, format!("cannot reach {origin}: {error}; check OPENAI_BASE_URL")),
        };
        ModelError { trouble, message }
    }

    fn agent(&self) -> Agent {
        memcourt_http::client(&self.url).timeout_global(Some(self.timeout)).build().into()
    }

    fn without_key(&self, words: &str) -> String {
        if self.key.len() < SHORTEST_REAL_KEY {
            words.to_owned()
        } else {
            words.replace(&self.key, "[redacted key]")
        }
    }
}

impl fmt::Debug for Model {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.describe())
    }
}
