//! The JSON API. A route names an operation, and its part of the OpenAPI document follows from that.

mod handlers;
mod openapi;
mod request;
mod route;
mod routes;
pub mod wording;

use std::sync::Arc;

use axum::Router;
use axum::http::StatusCode;

use crate::app::App;

pub const PREFIX: &str = "/api/v1";

pub fn router() -> Router<Arc<App>> {
    let router = routes::all().into_iter().fold(Router::new(), |router, route| route.added_to(router));
    router.fallback(async || StatusCode::NOT_FOUND)
}
