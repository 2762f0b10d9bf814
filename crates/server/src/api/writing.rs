//! Writes. Each gives the court's ruling.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Json;
use axum::extract::{FromRequestParts, Path, State};
use axum::http::request::Parts;
use axum::response::IntoResponse;
use memcourt_core::{Action, CardId, EventId, LinkType};
use memcourt_service::{Amendment, NewCard, Ruling};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Routes, schema};
use crate::acts::CardAct;
use crate::app::App;
use crate::caller::{AsAdmin, AsAgent, AtLeast, Caller, Plea};
use crate::problem::{Problem, Reply};

const KEY_BYTES: usize = 255;

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(remember))
        .routes(routes!(amend))
        .routes(routes!(adopt))
        .routes(routes!(reject))
        .routes(routes!(reopen))
        .routes(routes!(retire))
        .routes(routes!(affirm))
        .routes(routes!(forget))
        .routes(routes!(link))
        .routes(routes!(unlink))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Header)]
pub struct Idempotency {
    /// A repeat with the same key, token and address changes nothing.
    #[serde(rename = "Idempotency-Key")]
    #[param(min_length = 1, max_length = 255, nullable = false)]
    pub key: Option<String>,
}

impl<S: Sync> FromRequestParts<S> for Idempotency {
    type Rejection = Problem;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Reply<Self> {
        let Some(given) = parts.headers.get("idempotency-key") else { return Ok(Self { key: None }) };
        match given.to_str() {
            // The query is part of the address, since it may name a branch.
            Ok(key) if (1..=KEY_BYTES).contains(&key.len()) => {
                Ok(Self { key: Some(format!("{} {key}", parts.uri)) })
            }
            _ => Err(Problem::invalid(format!(
                "an Idempotency-Key is 1 to {KEY_BYTES} ASCII characters; use a UUID"
            ))),
        }
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct Reason {
    /// Kept in the card's history.
    #[schema(min_length = 1)]
    why: String,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    saw: BTreeMap<CardId, EventId>,
}

impl Reason {
    fn plea(self, Idempotency { key }: Idempotency) -> Plea {
        Plea { why: Some(self.why), key, saw: self.saw.into_iter().collect(), ..Plea::default() }
    }

    /// Splits a body into its reason and the rest.
    fn beside<T: for<'a> Deserialize<'a>>(mut body: Map<String, Value>) -> Reply<(Self, T)> {
        let reason = ["why", "saw"].into_iter().filter_map(|name| body.remove_entry(name)).collect();
        let unreadable = |error| Problem::invalid(format!("the body cannot be read: {error}"));
        Ok((
            serde_json::from_value(Value::Object(reason)).map_err(unreadable)?,
            serde_json::from_value(Value::Object(body)).map_err(unreadable)?,
        ))
    }
}

/// Whatever the guard rules is an answer. A request that fails validation is an error, with its record.
pub fn deliver(ruling: &Ruling, body: &impl Serialize) -> Reply {
    if ruling.record.validation.ok {
        return Ok(Json(body).into_response());
    }
    let problem =
        Problem::invalid(ruling.record.validation.error.as_deref().unwrap_or("the request is not valid"));
    let mut body = json!(body);
    body["error"] = problem.detail();
    Ok((problem.status, Json(body)).into_response())
}

fn ruled(ruling: Ruling) -> Reply {
    deliver(&ruling, &ruling)
}

/// Remember something
#[utoipa::path(post, path = "/cards", tag = "writing", security(("token" = ["agent"])), params(Idempotency),
    request_body = schema::NewCard, responses(schema::Ruled))]
async fn remember(
    AtLeast(caller): AsAgent,
    Idempotency { key }: Idempotency,
    Json(new): Json<NewCard>,
) -> Reply {
    ruled(caller.remember(key, new).await?)
}

/// Correct a card, keeping its ID and state
#[utoipa::path(patch, path = "/cards/{card}", tag = "writing", security(("token" = ["agent"])),
    params(schema::CardName, Idempotency), request_body = schema::Amendment, responses(schema::Ruled))]
async fn amend(
    AtLeast(caller): AsAgent,
    Path(card): Path<String>,
    key: Idempotency,
    Json(body): Json<Map<String, Value>>,
) -> Reply {
    let (reason, amendment) = Reason::beside::<Amendment>(body)?;
    let ruling = caller.submit(reason.plea(key), move |service| {
        Ok(Action::Amend { card: service.identify(&card)?, patch: service.patch(amendment)? })
    });
    ruled(ruling.await?)
}

macro_rules! card_acts {
    ($(#[doc = $doc:literal] $name:ident: $act:ident, $path:literal, $caller:ident, $role:literal;)+) => {$(
        #[doc = $doc]
        #[utoipa::path(post, path = $path, tag = "writing", security(("token" = [$role])),
            params(schema::CardName, Idempotency), request_body = Reason, responses(schema::Ruled))]
        async fn $name(caller: $caller, app: State<Arc<App>>, card: Path<String>, key: Idempotency, reason: Json<Reason>) -> Reply {
            ruled(CardAct::$act.submit(&app, &caller.0, card.0, reason.0.plea(key)).await?)
        }
    )+};
}

card_acts! {
    /// Put a proposal in force, or confirm an agent's card
    adopt: Adopt, "/cards/{card}/adopt", AsAgent, "agent";
    /// Rule a card out
    reject: Reject, "/cards/{card}/reject", AsAgent, "agent";
    /// Reconsider a rejected, superseded or retired card
    reopen: Reopen, "/cards/{card}/reopen", AsAgent, "agent";
    /// End a current card, with nothing in its place
    retire: Retire, "/cards/{card}/retire", AsAgent, "agent";
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Forgetting {
    /// Kept in the card's history, without what it quotes from the card.
    why: Option<String>,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    saw: BTreeMap<CardId, EventId>,
    /// Other cards to erase with it, and events whose reasons to erase. Its `traces` offer them.
    #[serde(default)]
    also: Vec<String>,
}

/// Erase a card's words for good
#[utoipa::path(post, path = "/cards/{card}/forget", tag = "writing", security(("token" = ["admin"])),
    params(schema::CardName, Idempotency), responses(schema::Ruled))]
async fn forget(
    AtLeast(caller): AsAdmin,
    State(app): State<Arc<App>>,
    Path(card): Path<String>,
    Idempotency { key }: Idempotency,
    Json(Forgetting { why, saw, also }): Json<Forgetting>,
) -> Reply {
    let plea = Plea { why, key, saw: saw.into_iter().collect(), also, ..Plea::default() };
    ruled(CardAct::Forget.submit(&app, &caller, card, plea).await?)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Affirmation {
    /// Kept in the card's history.
    #[schema(min_length = 1)]
    why: String,
    /// The `event` of each card as you read it, by ID. If one has changed since, the write is not applied.
    #[serde(default)]
    #[schema(value_type = BTreeMap<String, String>)]
    saw: BTreeMap<CardId, EventId>,
    /// The card's `drift` as you read it. If its files have changed again, the write is not applied.
    drift: Option<String>,
    /// What to cite in place of its evidence.
    #[serde(default)]
    evidence: Vec<String>,
}

/// Say that a stale card still holds
#[utoipa::path(post, path = "/cards/{card}/affirm", tag = "writing", security(("token" = ["agent"])),
    params(schema::CardName, Idempotency), responses(schema::Ruled))]
async fn affirm(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    Path(card): Path<String>,
    key: Idempotency,
    Json(Affirmation { why, saw, drift, evidence }): Json<Affirmation>,
) -> Reply {
    let plea = Plea { drift, evidence, ..Reason { why, saw }.plea(key) };
    ruled(CardAct::Affirm.submit(&app, &caller, card, plea).await?)
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Links {
    #[serde(rename = "type")]
    kind: LinkType,
    to: Vec<String>,
}

macro_rules! link_acts {
    ($(#[doc = $doc:literal] $name:ident: $path:literal, remove = $remove:literal;)+) => {$(
        #[doc = $doc]
        #[utoipa::path(post, path = $path, tag = "writing", security(("token" = ["agent"])),
            params(schema::CardName, Idempotency), request_body = schema::Links, responses(schema::Ruled))]
        async fn $name(caller: AsAgent, card: Path<String>, key: Idempotency, body: Json<Map<String, Value>>) -> Reply {
            change_links(&caller.0, card.0, key, body.0, $remove).await
        }
    )+};
}

link_acts! {
    /// Relate a card to others; `supersedes` settles a conflict
    link: "/cards/{card}/link", remove = false;
    /// Take links away
    unlink: "/cards/{card}/unlink", remove = true;
}

async fn change_links(
    caller: &Caller,
    card: String,
    key: Idempotency,
    body: Map<String, Value>,
    remove: bool,
) -> Reply {
    let (reason, Links { kind, to }) = Reason::beside(body)?;
    ruled(caller.submit(reason.plea(key), move |service| service.linking(&card, kind, &to, remove)).await?)
}
