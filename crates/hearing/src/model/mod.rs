//! The boundary with a model: one structured reply for one request.

mod request;
mod response;

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;
use std::{env, fmt, thread};

use memcourt_core::{text, words};
use memcourt_service::{Error, Result};

use ureq::Agent;
use ureq::http::Uri;

use self::request::{Api, Extras};
pub(crate) use self::request::{Message, Prompt};
use self::response::FailedCall;
use crate::reply::redacted;

const DEFAULT_BASE_URL: &str = "https://api.openai.com/v1";
const DEFAULT_MODEL: &str = "gpt-5.6";
/// As long as OpenAI's own clients wait.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(600);
const CONNECT_TIMEOUT: Duration = Duration::from_secs(20);
const MOST_RESPONSE_BYTES: u64 = 2 << 20;
const RETRIES: u32 = 2;
const FIRST_BACKOFF: Duration = Duration::from_millis(500);
/// A provider that asks for a longer wait is not waited for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
/// Ollama's default context of 4,096 tokens holds this much, and a reply.
const TOKENS_THAT_SURELY_FIT: usize = 2_500;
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
/// The server read only a part of what it was sent.
Context = "context_too_small",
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
    api: Api,
    base_url: String,
    /// The scheme, host and port: all of the address that is ever shown.
    origin: String,
    timeout: Duration,
    is_hosted: bool,
    /// False once the server has refused [`Extras`].
    takes_extras: Arc<AtomicBool>,
    is_ollama: Arc<OnceLock<bool>>,
}

impl Model {
    pub const HOW_TO_SET_UP: &'static str =
        "Set OPENAI_API_KEY (for a local server, to any word, with its address in OPENAI_BASE_URL)";

    /// From `OPENAI_API_KEY`, `OPENAI_BASE_URL`, `OPENAI_API`, `OPENAI_MODEL` and `OPENAI_TIMEOUT`. `None` without a key.
    pub fn from_env() -> Result<Option<Self>> {
        let variable =
            |name| env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let Some(key) = variable("OPENAI_API_KEY") else { return Ok(None) };
        let mut model = Self::new(variable("OPENAI_BASE_URL").as_deref().unwrap_or(DEFAULT_BASE_URL), &key)?;
        model.api = match variable("OPENAI_API").map(|api| api.to_lowercase()).as_deref() {
            None | Some("responses") => Api::Responses,
            Some("chat") => Api::Chat,
            Some(_) => {
                return Err(Error::invalid("OPENAI_API is not known; set it to `responses` or `chat`"));
            }
        };
        if let Some(seconds) = variable("OPENAI_TIMEOUT") {
            let seconds = seconds.parse().ok().filter(|seconds| (1..=3_600).contains(seconds));
            let next = "OPENAI_TIMEOUT is not a number of seconds; give one from 1 to 3600";
            model = model.with_timeout(Duration::from_secs(seconds.ok_or_else(|| Error::invalid(next))?));
        }
        Ok(Some(model.named(variable("OPENAI_MODEL").as_deref())))
    }

    /// The default model, at an address such as `http://127.0.0.1:8080/v1`.
    pub fn new(base_url: &str, key: &str) -> Result<Self> {
        let url = base_url.trim_end_matches('/');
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
            api: Api::Responses,
            base_url: url.to_owned(),
            timeout: DEFAULT_TIMEOUT,
            is_hosted: DEFAULT_BASE_URL.starts_with(&format!("{scheme}://{host}/")),
            takes_extras: Arc::new(true.into()),
            is_ollama: Arc::default(),
        })
    }

    /// Another model at the same address, if a name is given.
    pub fn named(self, name: Option<&str>) -> Self {
        Self { name: name.map_or(self.name, str::to_owned), ..self }
    }

    pub fn with_timeout(self, timeout: Duration) -> Self {
        Self { timeout, ..self }
    }

    /// How long one request may take.
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// "gpt-5.6 at https://api.openai.com": where things are sent.
    pub fn describe(&self) -> String {
        self.without_key(&redacted(&format!("{} at {}", self.name, self.origin)))
    }

    /// The reply's text, which nothing has validated yet.
    pub(crate) fn ask(&self, prompt: &Prompt) -> Result<String, ModelError> {
        let mut reply = self.ask_with_retries(prompt);
        let may_object_to_extras = reply.as_ref().is_err_and(|failure| {
            matches!(failure.status, Some(400 | 422)) && failure.error.trouble == Trouble::Provider
        }) && (!self.is_hosted || self.api == Api::Chat);
        if may_object_to_extras && self.takes_extras.swap(false, Ordering::Relaxed) {
            reply = self.ask_with_retries(prompt);
            // If that was not what it objected to, the next request may still need it.
            self.takes_extras.store(reply.is_err(), Ordering::Relaxed);
        }
        let reply = reply.map_err(|failure| failure.error);
        reply.map(|reply| self.without_key(&reply)).map_err(|ModelError { trouble, message }| {
            let message = redacted(&self.without_key(&message));
            ModelError { trouble, message: text::excerpt(&message, 600).to_owned() }
        })
    }

    fn ask_with_retries(&self, prompt: &Prompt) -> Result<String, FailedCall> {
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

    fn call(&self, agent: &Agent, prompt: &Prompt) -> Result<String, FailedCall> {
        let ollama = self.ollama_url(agent, prompt);
        let (api, url) = match (ollama, self.api) {
            (Some(url), _) => (Api::Ollama, url),
            (None, Api::Responses) => (self.api, format!("{}/responses", self.base_url)),
            (None, _) => (self.api, format!("{}/chat/completions", self.base_url)),
        };
        let optional_fields = self.takes_extras.load(Ordering::Relaxed);
        let extras = Extras { bounds: optional_fields && !self.is_hosted, optional_fields };
        let lost = |error| self.lost(&error);
        let mut answer = agent
            .post(url)
            .header("authorization", format!("Bearer {}", self.key))
            .content_type("application/json")
            .send(prompt.body(api, &self.name, extras))
            .map_err(lost)?;
        let content =
            answer.body_mut().with_config().limit(MOST_RESPONSE_BYTES).read_to_vec().map_err(lost)?;
        response::read(api, prompt, answer.status().as_u16(), answer.headers(), &content)
    }

    /// Where to send a prompt whose start Ollama would otherwise drop without a word.
    fn ollama_url(&self, agent: &Agent, prompt: &Prompt) -> Option<String> {
        let root = self.base_url.strip_suffix("/v1")?;
        let introduces_itself = || {
            let answer =
                agent.get(format!("{root}/")).config().timeout_global(Some(CONNECT_TIMEOUT)).build().call();
            let greeting =
                answer.and_then(|mut answer| answer.body_mut().with_config().limit(100).read_to_string());
            greeting.is_ok_and(|greeting| greeting.starts_with("Ollama is running"))
        };
        let may_not_fit = !self.is_hosted && prompt.most_tokens() > TOKENS_THAT_SURELY_FIT;
        (may_not_fit && *self.is_ollama.get_or_init(introduces_itself)).then(|| format!("{root}/api/chat"))
    }

    fn lost(&self, error: &ureq::Error) -> FailedCall {
        let origin = &self.origin;
        let (trouble, message) = match error {
            ureq::Error::Timeout(phase) if *phase != ureq::Timeout::Connect => (
                Trouble::Timeout,
                format!("{origin} gave no reply in {:?}; try again, or raise OPENAI_TIMEOUT", self.timeout),
            ),
            ureq::Error::BodyExceedsLimit(_) => {
                (Trouble::Provider, format!("{origin} sent more than {} MiB", MOST_RESPONSE_BYTES >> 20))
            }
            _ if memcourt_http::was_dropped(error) => {
                (Trouble::Unreachable, format!("{origin} dropped the connection"))
            }
            _ => (
                Trouble::Unreachable,
                format!(
                    "cannot reach {origin}: {}; check OPENAI_BASE_URL",
                    memcourt_http::explain(&self.base_url, error)
                ),
            ),
        };
        FailedCall { may_pass: memcourt_http::was_dropped(error), ..ModelError { trouble, message }.into() }
    }

    fn agent(&self) -> Agent {
        let config = memcourt_http::client(&self.base_url).timeout_connect(Some(CONNECT_TIMEOUT));
        config.timeout_global(Some(self.timeout)).build().into()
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
