//! The routes that need the server's own state, or do more than call one operation.

use axum::Json;
use axum::extract::{FromRequest, Multipart, Request};
use axum::response::IntoResponse;
use jiff::Timestamp;
use memcourt_agent::{HandOff, HandoffReceipt};
use memcourt_core::ledger::Act;
use memcourt_core::schema;
use memcourt_hearing::Hearing;
use memcourt_service::Undo;
use memcourt_service::team::{Claim, ClaimAnswer, ClaimRequest, DriftReport, ProposalBatch, WirePage};
use memcourt_service::{FetchEvents, Forget, ImportFiles, MemoryStatus, Remember, Ruling, ShowStatus};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::route::{Answer, Context};
use crate::app::Memories;
use crate::hearings::{self, Opening};
use crate::problem::{Problem, Reply, blocking};
use crate::transfer::{self, Format, Upload};
use crate::{Grant, Role, Token};

pub const METRICS_TYPE: &str = "text/plain; version=0.0.4; charset=utf-8";

pub type Object = serde_json::Map<String, serde_json::Value>;

#[derive(Deserialize, JsonSchema)]
pub struct Nothing {}

#[derive(Deserialize, JsonSchema)]
pub struct Named {
    id: String,
}

pub async fn remember(Context { caller, key, .. }: Context, new: Remember) -> Reply<Answer<Ruling>> {
    caller.remember(key.as_deref(), new).await.map(Answer::to::<Remember>)
}

pub async fn forget(Context { caller, key, .. }: Context, request: Forget) -> Reply<Answer<Ruling>> {
    caller.forget(key.as_deref(), request).await.map(Answer::to::<Forget>)
}

pub async fn undo(Context { caller, .. }: Context, request: Undo) -> Reply<Answer<Ruling>> {
    caller.undo(request).await.map(Answer::to::<Undo>)
}

#[derive(Serialize, JsonSchema)]
pub struct CallersStatus {
    #[serde(flatten)]
    memory: MemoryStatus,
    role: Role,
}

pub async fn status(Context { caller, .. }: Context, request: ShowStatus) -> Reply<Answer<CallersStatus>> {
    Ok(Answer::plain(CallersStatus { memory: caller.call(request).await?, role: caller.role }))
}

/// Download the signed ledger, or the cards as a zip of Markdown notes or as CSV
#[derive(Deserialize, JsonSchema)]
pub struct Download {
    /// `ledger` unless given
    #[serde(default)]
    format: Format,
}

pub async fn export(context: Context, Download { format }: Download, _: Request) -> Reply {
    transfer::export(&context.caller, format).await
}

/// Import uploaded files; a repeat changes nothing
#[derive(Deserialize, JsonSchema)]
pub struct UploadOptions {
    /// Report what would happen, and store nothing
    #[serde(default)]
    dry_run: bool,
}

pub async fn import(context: Context, options: UploadOptions, request: Request) -> Reply {
    let form = Multipart::from_request(request, &()).await.map_err(Problem::from_rejection)?;
    let report = Upload::receive(form).await?.import(&context.caller, options.dry_run).await?;
    report.failure().map_or(Ok(()), Err)?;
    Ok(Answer::to::<ImportFiles>(report).into_response())
}

pub async fn hand_off(Context { caller, key, .. }: Context, notes: HandOff) -> Reply<Answer<HandoffReceipt>> {
    let id = caller.request_id(key.as_deref())?;
    // As a call's ID, it also keeps a repeat from closing work that came after the first.
    let receipt = caller.call(HandOff { id: Some(id), call_id: Some(id.to_string()), ..notes }).await?;
    if let Some(session) = receipt.ends().map(str::to_owned) {
        blocking(move || caller.state.claims_of(&caller).release(None, &session)).await?;
    }
    Ok(Answer::to::<HandOff>(receipt))
}

#[derive(Serialize, JsonSchema)]
pub struct OpenHearing {
    id: String,
    /// The fields of an audit, unsigned: `mode`, `provenance`, `status`, `policy`, `events`, `state` and `case`.
    #[schemars(with = "Object")]
    hearing: Hearing,
}

pub async fn open_hearing(
    Context { app, caller, key }: Context,
    opening: Opening,
) -> Reply<Answer<OpenHearing>> {
    opening.open(&app, &caller, key).await.map(|(id, hearing)| Answer::plain(OpenHearing { id, hearing }))
}

pub async fn show_hearing(
    Context { caller, .. }: Context,
    Named { id }: Named,
) -> Reply<Answer<OpenHearing>> {
    Ok(Answer::plain(OpenHearing { hearing: hearings::find(&caller, &id).await?, id }))
}

pub async fn step_hearing(
    Context { app, caller, key }: Context,
    Named { id }: Named,
) -> Reply<Answer<OpenHearing>> {
    Ok(Answer::plain(OpenHearing { hearing: hearings::step(&app, &caller, &id, key.as_deref()).await?, id }))
}

pub async fn run_hearing(
    Context { app, caller, .. }: Context,
    Named { id }: Named,
) -> Reply<Answer<OpenHearing>> {
    Ok(Answer::plain(OpenHearing { hearing: hearings::run(&app, &caller, &id).await?, id }))
}

pub async fn audit(Context { caller, .. }: Context, Named { id }: Named, _: Request) -> Reply {
    hearings::audit(&caller, &id).await
}

pub async fn fetch_events(Context { caller, .. }: Context, request: FetchEvents) -> Reply<Answer<WirePage>> {
    caller.call(FetchEvents { with_salts: caller.role >= Role::Agent, ..request }).await.map(Answer::plain)
}

pub async fn proposals(Context { caller, .. }: Context, _: Nothing, request: Request) -> Reply {
    let Json(batch): Json<ProposalBatch> =
        Json::from_request(request, &()).await.map_err(Problem::from_rejection)?;
    // An agent's attempt goes on to the guard, which refuses it on the record.
    let as_person = caller.actor().is_person() && batch.actor.is_person();
    let forgets = as_person && batch.proposals.iter().any(|proposal| proposal.action.act() == Act::Forget);
    if forgets {
        caller.require(Role::Admin)?;
    }
    let (seat, receipt) = (batch.seat, caller.call(batch).await?);
    let tidied = blocking(move || {
        forgets.then(|| caller.state.drop_hearings_on_cards()).transpose()?;
        let claims_of = caller.state.claims_of(&caller);
        receipt
            .handed_off
            .iter()
            .try_for_each(|session| claims_of.release(Some(seat), session))
            .map(|()| receipt)
    });
    Ok(Json(tidied.await?).into_response())
}

#[derive(Serialize, JsonSchema)]
pub struct ClaimList {
    claims: Vec<Claim>,
}

pub async fn claims(Context { caller, .. }: Context, _: Nothing) -> Reply<Answer<ClaimList>> {
    Ok(Answer::plain(ClaimList { claims: blocking(move || caller.state.claims()).await? }))
}

pub async fn claim(Context { caller, .. }: Context, request: ClaimRequest) -> Reply<Answer<ClaimAnswer>> {
    blocking(move || caller.state.claims_of(&caller).claim(&request, Timestamp::now()))
        .await
        .map(Answer::plain)
}

#[derive(Serialize, JsonSchema)]
pub struct DriftReceipt {
    /// False on a server that checks files of its own.
    kept: bool,
}

pub async fn report_drift(
    Context { app, caller, .. }: Context,
    report: DriftReport,
) -> Reply<Answer<DriftReceipt>> {
    let kept = blocking(move || match &app.memories {
        Memories::Team(team) => team.keep_drift(caller.state.workspace(), &caller.id, &report).map(|()| true),
        _ => report.checked().map(|_| false),
    });
    Ok(Answer::plain(DriftReceipt { kept: kept.await? }))
}

#[derive(Serialize, JsonSchema)]
pub struct TokenList {
    tokens: Vec<Token>,
}

pub async fn tokens(Context { caller, .. }: Context, _: Nothing) -> Reply<Answer<TokenList>> {
    Ok(Answer::plain(TokenList { tokens: blocking(move || caller.state.tokens()).await? }))
}

/// Create a token; a repeat is turned away, since a secret is shown only once
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct NewToken {
    role: Role,
    /// Letters, digits, spaces, dots and dashes
    #[schemars(length(min = 1, max = 40))]
    name: Option<String>,
    #[schemars(with = "Option<schema::Time>")]
    expires: Option<Timestamp>,
}

pub async fn create_token(Context { caller, key, .. }: Context, new: NewToken) -> Reply<Answer<Grant>> {
    let (state, request) = (caller.state.clone(), caller.request_id(key.as_deref())?);
    blocking(move || state.create_token_once(&caller.actor(), new.role, new.name, new.expires, request))
        .await
        .map(Answer::plain)
}

pub async fn revoke_token(Context { caller, .. }: Context, Named { id }: Named) -> Reply<Answer<Token>> {
    blocking(move || caller.state.revoke_token(&caller.actor(), &id)).await.map(Answer::plain)
}

pub async fn metrics(context: Context, _: Nothing, _: Request) -> Reply {
    Ok(([("content-type", METRICS_TYPE)], context.app.observer.metrics()).into_response())
}
