//! What every request passes: the Host and Origin checks, a credential, a deadline, and the headers
//! and error shape of the reply.

use std::net::{IpAddr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use axum::body::to_bytes;
use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderName, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cookie::Cookie;
use memcourt_core::limits::{HTTP_BODY_BYTES, UPLOAD_BYTES, VISITOR_BODY_BYTES, size};
use memcourt_core::{Message, NextStep};

use crate::app::{App, Memories};
use crate::caller::Caller;
use crate::problem::{Problem, Reply, blocking};
use crate::state::Token;
use crate::zone;

const DEADLINE: Duration = Duration::from_secs(30);
/// For requests that read the whole memory, take an upload or wait for a model.
const LONG_DEADLINE: Duration = Duration::from_secs(600);
const LONG_WORK: [&str; 15] = [
    "suggestions",
    "notes",
    "backup",
    "retention",
    "acts",
    "undo",
    "proposals",
    "import",
    "imports",
    "export",
    "verify",
    "rebuild",
    "diff",
    "merge",
    "hearings",
];

const HEADERS: [(&str, &str); 7] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; \
         form-action 'self'; base-uri 'none'; frame-ancestors 'none'",
    ),
    ("x-content-type-options", "nosniff"),
    ("x-frame-options", "DENY"),
    ("referrer-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
    // A cached page would keep words that were forgotten.
    ("cache-control", "no-store"),
];

/// The address that a request came from.
#[derive(Debug, Clone, Copy)]
pub struct Peer(pub SocketAddr);

impl Peer {
    /// One client holds a whole IPv6 /64.
    pub fn network(self) -> String {
        match self.0.ip().to_canonical() {
            IpAddr::V4(address) => address.to_string(),
            IpAddr::V6(address) => format!("{:x}", address.to_bits() >> 64),
        }
    }
}

/// The names that the server answers to. A page that points its own name at this machine has none of them.
pub struct Hosts {
    pub names: Vec<String>,
    /// No page can pass an address off as its own, so any will do once the server is not on loopback.
    pub any_address: bool,
    pub any_name: bool,
}

impl Hosts {
    fn check(&self, headers: &HeaderMap) -> Reply<()> {
        let host = text(headers, header::HOST).unwrap_or_default();
        if !host.parse().is_ok_and(|host: Authority| self.answers_to(host.host())) {
            return Err(Problem::refused(
                Message::new("this server does not answer to that host name").then(NextStep::AllowHost),
            ));
        }
        let is_own = |origin: &str| {
            let named = origin.strip_prefix("https://").or_else(|| origin.strip_prefix("http://"));
            named.is_some_and(|named| named.eq_ignore_ascii_case(host) || self.is_listed(named))
        };
        match headers.get(header::ORIGIN).is_none_or(|origin| origin.to_str().is_ok_and(is_own)) {
            true => Ok(()),
            false => {
                Err(Problem::refused("requests from other sites are refused; use this server's own pages"))
            }
        }
    }

    fn answers_to(&self, host: &str) -> bool {
        match host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) if self.any_address || address.is_loopback() => true,
            _ => self.any_name || host.eq_ignore_ascii_case("localhost") || self.is_listed(host),
        }
    }

    fn is_listed(&self, host: &str) -> bool {
        self.names.iter().any(|name| name.eq_ignore_ascii_case(host))
    }
}

pub async fn guard(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let deadline =
        if path.split('/').any(|part| LONG_WORK.contains(&part)) { LONG_DEADLINE } else { DEADLINE };
    let mut response = match app.hosts.check(request.headers()) {
        Err(problem) => problem.into_response(),
        Ok(()) => tokio::time::timeout(deadline, next.run(request)).await.unwrap_or_else(|_| {
            let message =
                "the request took too long. A write may still be applied; check before repeating it";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, message).into_response()
        }),
    };
    for (name, value) in HEADERS {
        response
            .headers_mut()
            .entry(HeaderName::from_static(name))
            .or_insert(HeaderValue::from_static(value));
    }
    response
}

/// Gives the framework's own refusals, such as of malformed JSON, the shape of every other error.
pub async fn reshape(response: Response) -> Response {
    let is_plain =
        text(response.headers(), header::CONTENT_TYPE).is_none_or(|kind| kind.starts_with("text/plain"));
    if !response.status().is_client_error() || !is_plain {
        return response;
    }
    let (parts, body) = response.into_parts();
    let said = to_bytes(body, 1 << 14).await.unwrap_or_default();
    let mut reshaped = unreadable(parts.status, &String::from_utf8_lossy(&said)).into_response();
    if let Some(allowed) = parts.headers.get(header::ALLOW) {
        reshaped.headers_mut().insert(header::ALLOW, allowed.clone());
    }
    reshaped
}

/// The problem for a request that the framework could not read or route.
pub fn unreadable(status: StatusCode, cause: &str) -> Problem {
    match status {
        StatusCode::NOT_FOUND => Problem::not_found("there is nothing at this address; check it for a typo"),
        StatusCode::METHOD_NOT_ALLOWED => Problem::new(status, "this address does not take that method"),
        StatusCode::PAYLOAD_TOO_LARGE => {
            let [body, upload, visitor] = [HTTP_BODY_BYTES, UPLOAD_BYTES, VISITOR_BODY_BYTES].map(size);
            let limit = format!("the limit is {body} ({upload} for an upload, {visitor} on a public demo)");
            Problem::new(status, format!("the request is too large: {limit}; shorten or split it"))
        }
        StatusCode::UNSUPPORTED_MEDIA_TYPE => Problem::new(status, cause),
        _ if cause.is_empty() => {
            Problem::invalid("the request cannot be read; check it against the OpenAPI document")
        }
        _ => Problem::invalid(cause),
    }
}

/// For the API and MCP. A cookie counts for nothing here, so no other page can borrow a sign-in.
pub async fn require_token(State(app): State<Arc<App>>, mut request: Request, next: Next) -> Reply {
    let mut caller = bearer(&app, request.headers()).await?.ok_or_else(|| {
        let message = Message::new("this needs a valid token, sent as `Authorization: Bearer TOKEN`")
            .then(NextStep::CreateToken);
        Problem::new(StatusCode::UNAUTHORIZED, message)
    })?;
    caller.zone = zone::of_request(request.headers())?;
    request.extensions_mut().insert(caller);
    Ok(next.run(request).await)
}

pub async fn bearer(app: &Arc<App>, headers: &HeaderMap) -> Reply<Option<Caller>> {
    let given = text(headers, header::AUTHORIZATION).and_then(|value| value.split_once(' '));
    let Some((_, secret)) = given.filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer")) else {
        return Ok(None);
    };
    let (app, secret) = (app.clone(), secret.trim().to_owned());
    blocking(move || app.state.bearer(&secret)?.map_or(Ok(None), |token| holder(&app, token, &secret))).await
}

/// The caller who has shown `secret` for `token`. It may block.
pub fn holder(app: &App, token: Token, secret: &str) -> memcourt_service::Result<Option<Caller>> {
    let (state, member) = (app.state.within(&token.workspace), token.name);
    let with = |pool| Caller { member, ..Caller::new(token.role, token.id, secret, state, pool) };
    Ok(match &app.memories {
        Memories::Local(machine) => Some(match &machine.served {
            Some(served) => machine.open(served).map(|memory| with(memory.pool.clone()).in_memory(memory))?,
            None => with(machine.no_memory()?),
        }),
        Memories::Team(team) => Some(with(team.pool(&token.workspace)?)),
        Memories::PerVisitor(_) => None,
    })
}

pub fn cookie(headers: &HeaderMap, name: &str) -> Option<String> {
    let lines =
        headers.get_all(header::COOKIE).into_iter().map(|line| String::from_utf8_lossy(line.as_bytes()));
    let mut cookies = lines.flat_map(Cookie::split_parse).flatten();
    cookies.find(|cookie| cookie.name() == name).map(|cookie| cookie.value().to_owned())
}

pub fn text(headers: &HeaderMap, name: impl header::AsHeaderName) -> Option<&str> {
    headers.get(name)?.to_str().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_servers_own_names_and_origins_pass() {
        let hosts = Hosts { names: vec!["memory.example.com".into()], any_address: false, any_name: false };
        for (host, origin, passes) in [
            ("127.0.0.1:7450", None, true),
            ("[::1]:7450", None, true),
            ("LOCALHOST:7450", Some("http://localhost:7450"), true),
            ("memory.example.com", Some("https://memory.example.com"), true),
            ("127.0.0.1:7450", Some("https://memory.example.com"), true),
            ("127.0.0.1:7450", Some("http://127.0.0.1:8000"), false),
            ("127.0.0.1:7450", Some("null"), false),
            ("127.0.0.1:7450", Some("https://memory.example.com.example.org"), false),
            ("localhost.example.org:7450", None, false),
            ("192.0.2.7:7450", None, false),
            ("", None, false),
        ] {
            let mut headers = HeaderMap::new();
            headers.insert(header::HOST, HeaderValue::from_static(host));
            headers.extend(origin.map(|origin| (header::ORIGIN, HeaderValue::from_static(origin))));
            assert_eq!(hosts.check(&headers).is_ok(), passes, "{host} from {origin:?}");
        }
    }
}
