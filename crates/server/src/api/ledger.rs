//! The memory as a whole: its events, its policy, and moving it in and out.

use axum::Json;
use axum::extract::{DefaultBodyLimit, Multipart, Path, Query};
use memcourt_core::GroupId;
use memcourt_core::limits::UPLOAD_BYTES;
use memcourt_core::policy::{Policy, Trial};
use memcourt_service::{Error, ImportReport, PolicyDiff, Result, Service, UndoReport, Verification};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes, schema};
use crate::caller::{AsAdmin, AsAgent, AsEditor, AtLeast, Caller};
use crate::problem::Reply;
use crate::transfer::{self, Format, Upload};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(import))
        .layer(DefaultBodyLimit::max(UPLOAD_BYTES))
        .routes(routes!(adopt_import))
        .routes(routes!(undo_import))
        .routes(routes!(export))
        .routes(routes!(status))
        .routes(routes!(log))
        .routes(routes!(verify))
        .routes(routes!(rebuild))
        .routes(routes!(show_policy, apply_policy))
        .routes(routes!(policy_history))
        .routes(routes!(policy_diff))
        .routes(routes!(policy_try))
}

/// What the memory holds, and who you are to it
#[utoipa::path(get, path = "/status", tag = "ledger", security(("token" = ["reader"])),
    responses((status = OK, description = "The counts", body = schema::MemoryStatus)))]
async fn status(caller: Caller) -> Reply<Json<Value>> {
    let mut status = caller.read(|service| Ok(json!(service.tally()?))).await?;
    status["role"] = json!(caller.role);
    Ok(Json(status))
}

/// The ledger's events, newest first, refusals included
#[utoipa::path(get, path = "/events", tag = "ledger", security(("token" = ["reader"])), params(Paging),
    responses((status = OK, description = "A page of events", body = schema::Events)))]
async fn log(caller: Caller, Query(paging): Query<Paging>) -> Reply<Json<Value>> {
    let (before, limit) = (paging.cursor()?, paging.limit()? as u64);
    let mut events = caller.read(move |service| service.log(before, limit)).await?;
    let next = events.first().filter(|oldest| oldest.seq > 1).map(|oldest| oldest.seq.to_string());
    events.reverse();
    Ok(Json(json!({ "events": events, "next": next })))
}

/// Check every signature, link and card
#[utoipa::path(get, path = "/verify", tag = "ledger", security(("token" = ["reader"])),
    responses((status = OK, description = "All is as signed. Otherwise the error's code is `damaged`", body = schema::Verification)))]
async fn verify(caller: Caller) -> Reply<Json<Verification>> {
    caller.scan(Service::verify).await.map(Json)
}

/// Derive the cards and the index afresh from the ledger
#[utoipa::path(post, path = "/rebuild", tag = "ledger", security(("token" = ["admin"])),
    responses((status = OK, description = "The ledger that they were derived from", body = schema::Verification)))]
async fn rebuild(AtLeast(caller): AsAdmin) -> Reply<Json<Verification>> {
    caller.write(|service, _| service.rebuild()).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Export {
    /// `ledger` unless given.
    #[serde(default)]
    #[param(value_type = Option<schema::Format>)]
    format: Format,
}

/// Download the signed ledger, or the cards as Markdown notes or CSV
#[utoipa::path(get, path = "/export", tag = "ledger", security(("token" = ["reader"])), params(Export),
    responses((status = OK, description = "One event a line, a zip of notes, or one card a row", content(
        (String = "application/x-ndjson"), (String = "application/zip"), (String = "text/csv; charset=utf-8")))))]
async fn export(caller: Caller, Query(Export { format }): Query<Export>) -> Reply {
    transfer::export(&caller, format).await
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Rehearsal {
    /// Report what would happen, and store nothing.
    #[serde(default)]
    dry_run: bool,
}

/// Import uploaded files; a repeat changes nothing
#[utoipa::path(post, path = "/import", tag = "ledger", security(("token" = ["agent"])), params(Rehearsal),
    request_body(content = schema::Files, content_type = "multipart/form-data"),
    responses((status = OK, description = "What was taken and skipped", body = schema::ImportReport)))]
async fn import(
    AtLeast(caller): AsAgent,
    Query(asked): Query<Rehearsal>,
    form: Multipart,
) -> Reply<Json<ImportReport>> {
    Upload::receive(form).await?.import(&caller, asked.dry_run).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Adoption {
    why: String,
    /// Also the records whose own status is "proposed".
    #[serde(default)]
    with_proposed: bool,
}

/// Adopt all that an import left unconfirmed or held
#[utoipa::path(post, path = "/imports/{import}/adopt", tag = "ledger", security(("token" = ["editor"])),
    params(("import" = String, Path, description = "The `import` of an import's report")),
    responses((status = OK, description = "How many cards were adopted and refused", body = schema::Adopted)))]
async fn adopt_import(
    AtLeast(caller): AsEditor,
    Path(import): Path<GroupId>,
    Json(asked): Json<Adoption>,
) -> Reply<Json<Value>> {
    let (adopted, refused) = caller
        .write(move |service, actor| service.adopt_import(actor, import, asked.with_proposed, &asked.why))
        .await?;
    Ok(Json(json!({ "adopted": adopted, "refused": refused })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Undoing {
    why: Option<String>,
}

/// Retire what an import added, and put back what it changed
#[utoipa::path(post, path = "/imports/{import}/undo", tag = "ledger", security(("token" = ["editor"])),
    params(("import" = String, Path, description = "The `import` of an import's report"), Rehearsal),
    responses((status = OK, description = "What was undone, and what was left", body = schema::Undone)))]
async fn undo_import(
    AtLeast(caller): AsEditor,
    Path(import): Path<GroupId>,
    Query(Rehearsal { dry_run }): Query<Rehearsal>,
    Json(Undoing { why }): Json<Undoing>,
) -> Reply<Json<UndoReport>> {
    caller
        .write(move |service, actor| service.undo_import(actor, import, why.as_deref(), dry_run))
        .await
        .map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
pub struct PolicyFile {
    #[schema(
        example = "[[rule]]\nname = \"cap\"\nwhen = \"has(after.discount) && after.discount > 30\"\nthen = \"reject\"\n"
    )]
    pub toml: String,
    pub why: Option<String>,
    /// The `version` of the policy as you read it. If another is in force, this one is not applied.
    pub saw: Option<String>,
}

impl PolicyFile {
    fn parse(&self) -> Result<Policy> {
        Policy::parse(&self.toml).map_err(|error| Error::invalid(error.to_string()))
    }

    pub async fn apply(self, caller: &Caller) -> Reply<Policy> {
        caller.require(crate::Role::Admin)?;
        let applied = caller.write(move |service, actor| {
            let policy = self.parse()?;
            service.apply_policy(actor, &policy, self.why.as_deref(), self.saw.as_deref()).map(|_| policy)
        });
        applied.await
    }
}

fn described(policy: Policy) -> Json<Value> {
    Json(json!({ "version": policy.version(), "rules": policy.definition().rules, "toml": policy.to_toml() }))
}

/// The policy in force
#[utoipa::path(get, path = "/policy", tag = "policy", security(("token" = ["reader"])),
    responses((status = OK, description = "The policy", body = schema::Policy)))]
async fn show_policy(caller: Caller) -> Reply<Json<Value>> {
    caller.read(Service::policy).await.map(described)
}

/// Check a policy and put it in force; a repeat changes nothing
#[utoipa::path(put, path = "/policy", tag = "policy", security(("token" = ["admin"])),
    responses((status = OK, description = "The policy, now in force", body = schema::Policy)))]
async fn apply_policy(AtLeast(caller): AsAdmin, Json(file): Json<PolicyFile>) -> Reply<Json<Value>> {
    file.apply(&caller).await.map(described)
}

/// Every policy that has been in force, oldest first
#[utoipa::path(get, path = "/policy/history", tag = "policy", security(("token" = ["reader"])),
    responses((status = OK, description = "The versions", body = schema::Policies)))]
async fn policy_history(caller: Caller) -> Reply<Json<Value>> {
    Ok(Json(json!({ "policies": caller.read(Service::policy_history).await? })))
}

/// Which past proposals another policy would have ruled differently
#[utoipa::path(post, path = "/policy/diff", tag = "policy", security(("token" = ["editor"])),
    responses((status = OK, description = "The differences; nothing is changed", body = schema::PolicyDiff)))]
async fn policy_diff(AtLeast(caller): AsEditor, Json(file): Json<PolicyFile>) -> Reply<Json<PolicyDiff>> {
    caller.scan(move |service| service.policy_diff(&file.parse()?)).await.map(Json)
}

/// What the policy would rule on a write of these fields
#[utoipa::path(post, path = "/policy/try", tag = "policy", security(("token" = ["editor"])), request_body = schema::Trial,
    responses((status = OK, description = "The ruling; nothing is changed", body = schema::Tried)))]
async fn policy_try(AtLeast(caller): AsEditor, Json(trial): Json<Trial>) -> Reply<Json<Value>> {
    caller.read(move |service| trial.rule(|| service.policy())).await.map(Json)
}
