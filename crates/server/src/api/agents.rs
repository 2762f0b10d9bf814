//! What agents leave behind, and what they are given.

use std::sync::Arc;

use axum::Json;
use axum::extract::State;
use memcourt_agent::{Capsule, Notes};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::ToSchema;
use utoipa_axum::routes;

use super::writing::{Idempotency, deliver};
use super::{Routes, schema};
use crate::app::App;
use crate::caller::{AsAgent, AsEditor, AtLeast, Caller};
use crate::problem::{Reply, blocking};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(handoff))
        .routes(routes!(capsule))
        .routes(routes!(debt))
        .routes(routes!(close_debt))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewHandoff {
    /// What was done.
    text: String,
    #[serde(default)]
    next: Vec<String>,
    #[serde(default)]
    questions: Vec<String>,
    #[serde(default)]
    evidence: Vec<String>,
    topic: Option<String>,
    /// The work is still in progress.
    #[serde(default)]
    checkpoint: bool,
    /// Closes this session's debt, and supersedes its earlier handoff.
    session: Option<String>,
}

/// Leave notes for the next session
#[utoipa::path(post, path = "/handoffs", tag = "agents", security(("token" = ["agent"])), params(Idempotency),
    responses((status = OK, description = "The ruling, and the debt that it closed", body = schema::Receipt)))]
async fn handoff(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Idempotency { key }: Idempotency,
    Json(new): Json<NewHandoff>,
) -> Reply {
    let NewHandoff { text, next, questions, evidence, topic, checkpoint, session } = new;
    let notes = Notes { text, next, questions, evidence, topic, checkpoint };
    let id = caller.request_id(key.as_deref())?;
    // As a call's ID, it also keeps a repeat from closing work that came after the first.
    let sender = memcourt_agent::Caller { session, call_id: Some(id.to_string()) };
    let handed =
        caller.write(move |service, actor| memcourt_agent::hand_off_once(service, actor, notes, &sender, id));
    let receipt = handed.await?;
    if let Some(session) = receipt.ends().map(str::to_owned) {
        blocking(move || app.state.desk(&caller).release(None, &session)).await?;
    }
    deliver(&receipt.ruling, &receipt)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Occasion {
    /// Also what this first prompt would add.
    prompt: Option<String>,
}

/// Exactly what a new agent session is given; nothing is changed
#[utoipa::path(post, path = "/capsule", tag = "agents", security(("token" = ["reader"])),
    responses((status = OK, description = "The capsule", body = schema::Capsule)))]
async fn capsule(caller: Caller, Json(occasion): Json<Occasion>) -> Reply<Json<Capsule>> {
    caller.read(move |service| memcourt_agent::capsule(service, occasion.prompt.as_deref())).await.map(Json)
}

/// The agent sessions whose changes no handoff covers
#[utoipa::path(get, path = "/debt", tag = "agents", security(("token" = ["reader"])),
    responses((status = OK, description = "The sessions, latest first", body = schema::Debt)))]
async fn debt(caller: Caller) -> Reply<Json<Value>> {
    let debts =
        caller.read(|service| service.workspace().map_or(Ok(Vec::new()), memcourt_agent::open_debt)).await?;
    Ok(Json(json!({ "debt": debts.iter().map(|debt| debt.calls).sum::<usize>(), "sessions": debts })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Waiver {
    /// The session's ID, or the start of it.
    #[schema(min_length = 1)]
    pub session: String,
    /// The session's `version` as you read it. If it has done more since, nothing is closed.
    pub saw: Option<String>,
}

impl Waiver {
    /// Gives the number of tool calls that were closed.
    pub async fn apply(self, caller: &Caller) -> Reply<usize> {
        let close = caller.write(move |service, actor| {
            service.workspace().map_or(Ok(0), |workspace| {
                memcourt_agent::close_debt(workspace, actor, Some(&self.session), self.saw.as_deref())
            })
        });
        close.await
    }
}

/// Close a session's debt without a handoff
#[utoipa::path(post, path = "/debt/close", tag = "agents", security(("token" = ["editor"])),
    responses((status = OK, description = "How many tool calls were closed", body = schema::Closed)))]
async fn close_debt(AtLeast(caller): AsEditor, Json(waiver): Json<Waiver>) -> Reply<Json<Value>> {
    Ok(Json(json!({ "closed": waiver.apply(&caller).await? })))
}
