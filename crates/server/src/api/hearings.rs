//! Hearings, a turn at a time.

use std::sync::Arc;

use axum::Json;
use axum::extract::{Path, State};
use memcourt_hearing::Hearing;
use serde::{Deserialize, Serialize};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use super::writing::Idempotency;
use crate::app::App;
use crate::caller::{AsAgent, AtLeast, Caller};
use crate::hearings::{self, Opening};
use crate::problem::Reply;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(open_hearing))
        .routes(routes!(show_hearing))
        .routes(routes!(step_hearing))
        .routes(routes!(run_hearing))
        .routes(routes!(audit))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Named {
    /// A hearing that this token opened within the last hour.
    id: String,
}

#[derive(Serialize, ToSchema)]
struct WriteTransaction {
    id: String,
    /// The fields of an audit, unsigned: `mode`, `provenance`, `status`, `policy`, `events`, `state` and `case`.
    #[schema(value_type = Object)]
    hearing: Hearing,
}

/// Open a hearing; live ones are rate-limited
#[utoipa::path(post, path = "/hearings", tag = "hearings", security(("token" = ["agent"])), params(Idempotency),
    responses((status = OK, description = "The hearing, before its first turn", body = WriteTransaction)))]
async fn open_hearing(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Idempotency { key }: Idempotency,
    Json(opening): Json<Opening>,
) -> Reply<Json<WriteTransaction>> {
    opening.open(&app, &caller, key).await.map(|(id, hearing)| Json(WriteTransaction { id, hearing }))
}

/// A hearing as it stands
#[utoipa::path(get, path = "/hearings/{id}", tag = "hearings", security(("token" = ["reader"])), params(Named),
    responses((status = OK, description = "The hearing", body = WriteTransaction)))]
async fn show_hearing(
    caller: Caller,
    State(app): State<Arc<App>>,
    Path(Named { id }): Path<Named>,
) -> Reply<Json<WriteTransaction>> {
    Ok(Json(WriteTransaction { hearing: hearings::find(&app, &caller, &id).await?, id }))
}

/// Take one turn
#[utoipa::path(post, path = "/hearings/{id}/step", tag = "hearings", security(("token" = ["agent"])), params(Named, Idempotency),
    responses((status = OK, description = "The hearing after the turn. It may have failed: see its `status`", body = WriteTransaction)))]
async fn step_hearing(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Path(Named { id }): Path<Named>,
    Idempotency { key }: Idempotency,
) -> Reply<Json<WriteTransaction>> {
    Ok(Json(WriteTransaction { hearing: hearings::step(&app, &caller, &id, key.as_deref()).await?, id }))
}

/// Take every turn that is left
#[utoipa::path(post, path = "/hearings/{id}/run", tag = "hearings", security(("token" = ["agent"])), params(Named),
    responses((status = OK, description = "The hearing as it ended: see its `status`", body = WriteTransaction)))]
async fn run_hearing(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Path(Named { id }): Path<Named>,
) -> Reply<Json<WriteTransaction>> {
    Ok(Json(WriteTransaction { hearing: hearings::run(&app, &caller, &id).await?, id }))
}

/// The signed audit, which `memcourt verify` checks
#[utoipa::path(get, path = "/hearings/{id}/audit", tag = "hearings", security(("token" = ["reader"])), params(Named),
    responses((status = OK, description = "The audit", body = Object)))]
async fn audit(caller: Caller, State(app): State<Arc<App>>, Path(Named { id }): Path<Named>) -> Reply {
    hearings::audit(&app, &caller, &id).await
}
