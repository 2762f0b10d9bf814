//! Managing tokens.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::writing::Idempotency;
use super::{Routes, schema};
use crate::app::App;
use crate::caller::{AsAdmin, AtLeast};
use crate::problem::{Reply, blocking};
use crate::{Grant, Role, Token};

pub fn routes() -> Routes {
    Routes::new().routes(routes!(list_tokens, create_token)).routes(routes!(revoke_token))
}

#[derive(Serialize, ToSchema)]
struct Tokens {
    tokens: Vec<Token>,
}

/// Every token, without its secret
#[utoipa::path(get, path = "/tokens", tag = "server", security(("token" = ["admin"])),
    responses((status = OK, description = "The tokens, oldest first", body = Tokens)))]
async fn list_tokens(AtLeast(caller): AsAdmin, State(app): State<Arc<App>>) -> Reply<Json<Tokens>> {
    Ok(Json(Tokens { tokens: blocking(move || app.state.within(&caller.workspace).tokens()).await? }))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewToken {
    #[schema(value_type = schema::Role)]
    role: Role,
    #[schema(pattern = "^[A-Za-z0-9._-]{1,40}$")]
    name: Option<String>,
    #[schema(value_type = Option<String>, format = DateTime)]
    expires: Option<Timestamp>,
}

/// Create a token; a repeat is turned away, since a secret is shown only once
#[utoipa::path(post, path = "/tokens", tag = "server", security(("token" = ["admin"])), params(Idempotency),
    responses((status = OK, description = "The token, whose secret is shown only this once", body = Grant)))]
async fn create_token(
    AtLeast(caller): AsAdmin,
    State(app): State<Arc<App>>,
    Idempotency { key }: Idempotency,
    Json(NewToken { role, name, expires }): Json<NewToken>,
) -> Reply<Json<Grant>> {
    let (state, request) = (app.state.within(&caller.workspace), caller.request_id(key.as_deref())?);
    blocking(move || state.create_token_once(&caller.actor(), role, name, expires, request)).await.map(Json)
}

/// Revoke a token, and end the sign-ins that it opened
#[utoipa::path(delete, path = "/tokens/{id}", tag = "server", security(("token" = ["admin"])),
    params(("id" = String, Path, description = "The token's ID, not its secret")),
    responses((status = OK, description = "The revoked token", body = Token)))]
async fn revoke_token(
    AtLeast(caller): AsAdmin,
    State(app): State<Arc<App>>,
    Path(id): Path<String>,
) -> Reply<Json<Token>> {
    blocking(move || app.state.within(&caller.workspace).revoke_token(&caller.actor(), &id)).await.map(Json)
}
