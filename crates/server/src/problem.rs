//! The one shape of every HTTP error.

use axum::Json;
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use memcourt_core::{Message, NextStep};
use memcourt_service::{Error, ErrorKind};
use schemars::JsonSchema;
use serde::Serialize;

use crate::api::wording::as_route;

pub type Reply<T = Response> = Result<T, Problem>;

#[derive(Debug, Clone)]
pub struct Problem {
    pub status: StatusCode,
    pub code: &'static str,
    pub message: Message,
    /// Seconds.
    retry_after: Option<i64>,
}

impl Problem {
    pub fn new(status: StatusCode, message: impl Into<Message>) -> Self {
        let code = match status {
            StatusCode::UNAUTHORIZED => "unauthorized",
            StatusCode::FORBIDDEN => "refused",
            StatusCode::NOT_FOUND => "not_found",
            StatusCode::PAYLOAD_TOO_LARGE => "too_large",
            StatusCode::TOO_MANY_REQUESTS => "rate_limited",
            StatusCode::CONFLICT | StatusCode::SERVICE_UNAVAILABLE => "busy",
            status if status.is_client_error() => "invalid",
            _ => "failed",
        };
        Self { status, code, message: message.into(), retry_after: None }
    }

    pub fn invalid(message: impl Into<Message>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn refused(message: impl Into<Message>) -> Self {
        Self::new(StatusCode::FORBIDDEN, message)
    }

    pub fn not_found(message: impl Into<Message>) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn too_many(what: &str, retry_after: i64) -> Self {
        let message = format!("too many {what}; try again in {retry_after} seconds");
        Self { retry_after: Some(retry_after), ..Self::new(StatusCode::TOO_MANY_REQUESTS, message) }
    }

    /// For what one of axum's extractors could not read.
    pub fn from_rejection(rejection: impl IntoResponse + std::fmt::Display) -> Self {
        let cause = rejection.to_string();
        crate::request_checks::unreadable(rejection.into_response().status(), &cause)
    }

    pub fn detail(&self) -> Detail {
        Detail { code: self.code, message: self.message.worded(&as_route), next: self.message.next.clone() }
    }
}

/// The body of every error.
#[derive(Serialize, JsonSchema)]
pub struct Failure {
    error: Detail,
}

#[derive(Serialize, JsonSchema)]
#[schemars(rename = "Error")]
pub struct Detail {
    code: &'static str,
    message: String,
    /// What can be done about it, as the message also says.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    next: Vec<NextStep>,
}

impl From<Error> for Problem {
    fn from(error: Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Invalid => StatusCode::BAD_REQUEST,
            ErrorKind::NotFound => StatusCode::NOT_FOUND,
            ErrorKind::Refused => StatusCode::FORBIDDEN,
            ErrorKind::Outdated => StatusCode::CONFLICT,
            ErrorKind::Pending => StatusCode::ACCEPTED,
            ErrorKind::Busy | ErrorKind::ReadOnly | ErrorKind::Unreachable => StatusCode::SERVICE_UNAVAILABLE,
            _ => StatusCode::INTERNAL_SERVER_ERROR,
        };
        Self { code: error.kind().as_str(), ..Self::new(status, error.message().clone()) }
    }
}

impl IntoResponse for Problem {
    fn into_response(self) -> Response {
        let mut response = (self.status, Json(Failure { error: self.detail() })).into_response();
        if let Some(seconds) = self.retry_after {
            response.headers_mut().insert(header::RETRY_AFTER, seconds.into());
        }
        if self.status == StatusCode::UNAUTHORIZED {
            response.headers_mut().insert(header::WWW_AUTHENTICATE, HeaderValue::from_static("Bearer"));
        }
        // So that a browser can be shown the same problem as a page.
        response.extensions_mut().insert(self);
        response
    }
}

/// Runs work that blocks. A panic in it fails this request alone.
pub async fn blocking<T: Send + 'static, E: Into<Problem> + Send + 'static>(
    work: impl FnOnce() -> Result<T, E> + Send + 'static,
) -> Reply<T> {
    match tokio::task::spawn_blocking(work).await {
        Ok(outcome) => outcome.map_err(Into::into),
        Err(_) => Err(Error::failed("the server met a fault of its own; please report it").into()),
    }
}
