//! Calls a team's server.

use std::time::Duration;

use jiff::ZonedDateTime;
use memcourt_core::NextStep;
use serde::de::DeserializeOwned;
use serde_json::Value;
use ureq::Agent;
use ureq::http::{Method, Request, StatusCode};

use super::ZONE_HEADER;
use crate::{Error, ErrorKind, Result};

/// Short, since a write made offline waits this long before it is left in the outbox.
const CONNECT: Duration = Duration::from_secs(3);
pub const BRIEF: Duration = Duration::from_secs(20);
/// For a whole import.
pub const LONG: Duration = Duration::from_secs(600);
/// A page may end in the largest card, with every character escaped.
const MOST_REPLY_BYTES: u64 = 256 << 20;

pub struct Client {
    agent: Agent,
    url: String,
    token: String,
}

impl Client {
    pub fn new(url: &str, token: &str) -> Self {
        let config = memcourt_http::client(url).timeout_resolve(Some(CONNECT)).timeout_connect(Some(CONNECT));
        Self { agent: config.build().into(), url: url.to_owned(), token: token.to_owned() }
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.call(Method::GET, path, &[], BRIEF)
    }

    pub fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &impl serde::Serialize,
        patience: Duration,
    ) -> Result<T> {
        self.call(method, path, &super::json_file::encode(body)?, patience)
    }

    fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: &[u8],
        patience: Duration,
    ) -> Result<T> {
        let request = Request::builder()
            .method(method)
            .uri(format!("{}/api/v1/{path}", self.url))
            .header("authorization", format!("Bearer {}", self.token))
            .header("content-type", "application/json")
            .header(ZONE_HEADER, ZonedDateTime::now().strftime("%:z").to_string())
            .body(body)
            .map_err(|_| {
                Error::invalid(
                    "the server's address or the token has characters that cannot be sent; check both",
                )
            })?;
        let request = self
            .agent
            .configure_request(request)
            .timeout_per_read(Some(patience))
            .timeout_per_write(Some(patience));
        let mut response = self.agent.run(request.build()).map_err(|error| self.unreachable(error))?;
        let reply = response.body_mut().with_config().limit(MOST_REPLY_BYTES).read_to_vec();
        let (status, reply) = (response.status(), reply.map_err(|error| self.unreachable(error))?);
        if status.is_success() {
            // A hotel's sign-in page answers every address.
            return serde_json::from_slice(&reply)
                .map_err(|_| self.unreachable("what answers is not a Memcourt server"));
        }
        let reply: Value = serde_json::from_slice(&reply).unwrap_or_default();
        let (Some(code), Some(message)) =
            (reply["error"]["code"].as_str(), reply["error"]["message"].as_str())
        else {
            return Err(self.unreachable(format_args!("something other than Memcourt answered {status}")));
        };
        Err(match status {
            StatusCode::UNAUTHORIZED => {
                Error::failed(format!("{0} does not accept the token, which may have expired", self.url))
                    .then(NextStep::AddRemote)
            }
            StatusCode::FORBIDDEN => Error::new(ErrorKind::Refused, format!("the server refused: {message}")),
            StatusCode::BAD_REQUEST | StatusCode::PAYLOAD_TOO_LARGE => Error::invalid(message),
            _ if code == ErrorKind::Outdated.as_str() => Error::new(ErrorKind::Outdated, message),
            _ if code == ErrorKind::Damaged.as_str() => {
                Error::new(ErrorKind::Damaged, format!("on the server, {message}"))
            }
            _ => self.unreachable(message),
        })
    }

    fn unreachable(&self, cause: impl std::fmt::Display) -> Error {
        Error::new(
            ErrorKind::Unreachable,
            format!("cannot reach {}: {cause}. Check the address and the network", self.url),
        )
    }
}
