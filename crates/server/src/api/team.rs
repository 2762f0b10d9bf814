//! What laptops call: the ledger in pages, their proposals, and claims on tasks.

use std::sync::Arc;

use axum::Json;
use axum::extract::{DefaultBodyLimit, Query, State};
use axum::response::IntoResponse;
use jiff::Timestamp;
use memcourt_core::ledger::Act;
use memcourt_core::limits::UPLOAD_BYTES;
use memcourt_service::team::{ClaimAnswer, ClaimRequest, ProposalBatch, Receipt, WirePage};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::Routes;
use crate::Role;
use crate::app::App;
use crate::caller::{AsAgent, AtLeast, Caller};
use crate::problem::{Reply, blocking};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(proposals))
        .layer(DefaultBodyLimit::max(UPLOAD_BYTES))
        .routes(routes!(ledger))
        .routes(routes!(claims, claim))
        .routes(routes!(metrics))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct After {
    /// The last `seq` that you have.
    #[serde(default)]
    after: u64,
}

/// The next signed events, for a replica to verify and keep
#[utoipa::path(get, path = "/ledger", tag = "team", security(("token" = ["reader"])), params(After),
    responses((status = OK, description = "The ledger's `head`, and `lines` as in an export", body = Object)))]
async fn ledger(caller: Caller, Query(After { after }): Query<After>) -> Reply<Json<WirePage>> {
    let may_write = caller.role >= Role::Agent;
    caller.read(move |service| service.page(after, may_write)).await.map(Json)
}

/// Rule on a laptop's proposals, each once; `memcourt sync` calls this
#[utoipa::path(post, path = "/proposals", tag = "team", security(("token" = ["agent"])), request_body = Object,
    responses((status = OK, description = "They were ruled on, and the rulings are in the ledger", body = Object)))]
async fn proposals(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Json(batch): Json<ProposalBatch>,
) -> Reply<Json<Receipt>> {
    // An agent's attempt goes on to the guard, which refuses it on the record.
    let as_person = caller.actor().is_person() && batch.actor.is_person();
    let forgets = as_person && batch.proposals.iter().any(|proposal| proposal.action.act() == Act::Forget);
    if forgets {
        caller.require(Role::Admin)?;
    }
    let seat = batch.seat;
    let receipt = caller.write(move |service, bearer| service.receive(bearer, batch)).await?;
    let tidied = blocking(move || {
        forgets.then(|| app.state.within(&caller.workspace).drop_hearings_on_cards()).transpose()?;
        let desk = app.state.desk(&caller);
        receipt.handed_off.iter().try_for_each(|session| desk.release(Some(seat), session)).map(|()| receipt)
    });
    tidied.await.map(Json)
}

/// The tasks that are claimed now
#[utoipa::path(get, path = "/claims", tag = "team", security(("token" = ["reader"])),
    responses((status = OK, description = "`claims`, each with its `task`, `member`, `session` and `expires`", body = Object)))]
async fn claims(caller: Caller, State(app): State<Arc<App>>) -> Reply<Json<Value>> {
    Ok(Json(json!({ "claims": blocking(move || app.state.within(&caller.workspace).claims()).await? })))
}

#[derive(ToSchema)]
#[expect(dead_code, reason = "it describes a ClaimRequest")]
struct NewClaim {
    task: String,
    /// How long it is to last. 0 gives it up.
    #[schema(maximum = 86_400)]
    seconds: u32,
    /// Tells apart agents that share a token.
    session: Option<String>,
}

/// Take, renew or give up a claim on a task; it is information, never permission
#[utoipa::path(post, path = "/claims", tag = "team", security(("token" = ["agent"])), request_body = NewClaim,
    responses((status = OK, description = "`granted`, and the `claim` as it now stands, whoever holds it", body = Object)))]
async fn claim(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Json(request): Json<ClaimRequest>,
) -> Reply<Json<ClaimAnswer>> {
    blocking(move || app.state.desk(&caller).claim(&request, Timestamp::now())).await.map(Json)
}

/// This server's request counts and times, for Prometheus
#[utoipa::path(get, path = "/metrics", tag = "server", security(("token" = ["reader"])),
    responses((status = OK, description = "The text exposition format", body = String, content_type = "text/plain; version=0.0.4; charset=utf-8")))]
async fn metrics(_: Caller, State(app): State<Arc<App>>) -> impl IntoResponse {
    ([("content-type", "text/plain; version=0.0.4; charset=utf-8")], app.observer.metrics())
}
