//! What-if branches, and the `branch` parameter that takes a request to one.

use axum::Json;
use axum::extract::{Path, Query, Request};
use axum::middleware::Next;
use memcourt_service::{Branch, BranchReport, Service};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes, schema};
use crate::caller::{AsAgent, AtLeast, Caller};
use crate::problem::{Problem, Reply};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(list_branches, open_branch))
        .routes(routes!(diff_branch))
        .routes(routes!(merge_branch))
        .routes(routes!(drop_branch))
}

#[derive(Deserialize)]
pub struct Line {
    branch: Option<String>,
}

pub async fn enter(Query(line): Query<Line>, mut request: Request, next: Next) -> Reply {
    if let Some(caller) = request.extensions_mut().get_mut::<Caller>() {
        caller.branch = line.branch;
    }
    Ok(next.run(request).await)
}

/// Ignoring the parameter would make a hypothetical write a real one.
pub async fn refuse(Query(line): Query<Line>, request: Request, next: Next) -> Reply {
    match line.branch {
        Some(_) => Err(Problem::invalid("this cannot be done on a branch; leave `branch` out")),
        None => Ok(next.run(request).await),
    }
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Path)]
struct Named {
    /// A branch's ID or name.
    name: String,
}

/// Every branch, newest first
#[utoipa::path(get, path = "/branches", tag = "branches", security(("token" = ["reader"])), params(Paging),
    responses((status = OK, description = "A page of branches", body = schema::Branches)))]
async fn list_branches(caller: Caller, Query(paging): Query<Paging>) -> Reply<Json<Value>> {
    let (branches, next) = paging.cut(caller.read(Service::branches).await?.into_iter().rev().collect())?;
    Ok(Json(json!({ "branches": branches, "next": next })))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewBranch {
    #[schema(example = "hardback")]
    name: String,
    why: Option<String>,
}

/// Open a branch; a repeat is turned away, since the name is taken
#[utoipa::path(post, path = "/branches", tag = "branches", security(("token" = ["agent"])),
    responses((status = OK, description = "The branch", body = schema::Branch)))]
async fn open_branch(AtLeast(caller): AsAgent, Json(new): Json<NewBranch>) -> Reply<Json<Branch>> {
    caller
        .write(move |service, actor| service.open_branch(actor, &new.name, new.why.as_deref()))
        .await
        .map(Json)
}

/// What merging a branch would do now, or what it did
#[utoipa::path(get, path = "/branches/{name}", tag = "branches", security(("token" = ["reader"])), params(Named),
    responses((status = OK, description = "The differences from the main line", body = schema::BranchReport)))]
async fn diff_branch(caller: Caller, Path(Named { name }): Path<Named>) -> Reply<Json<BranchReport>> {
    caller.scan(move |service| service.diff(&name)).await.map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct BranchClosing {
    #[schema(min_length = 1)]
    why: String,
    /// The `version` of the branch's report as you read it. If that has changed, nothing is done.
    saw: Option<String>,
}

/// Rule on each of a branch's requests on the main line, and close it
#[utoipa::path(post, path = "/branches/{name}/merge", tag = "branches", security(("token" = ["agent"])), params(Named),
    responses((status = OK, description = "What it did: see `held`, `refused` and `conflicts`", body = schema::BranchReport)))]
async fn merge_branch(
    AtLeast(caller): AsAgent,
    Path(Named { name }): Path<Named>,
    Json(closing): Json<BranchClosing>,
) -> Reply<Json<BranchReport>> {
    caller
        .write(move |service, actor| service.merge(actor, &name, &closing.why, closing.saw.as_deref()))
        .await
        .map(Json)
}

/// Close a branch without merging it
#[utoipa::path(post, path = "/branches/{name}/drop", tag = "branches", security(("token" = ["agent"])), params(Named),
    responses((status = OK, description = "The branch", body = schema::Branch)))]
async fn drop_branch(
    AtLeast(caller): AsAgent,
    Path(Named { name }): Path<Named>,
    Json(closing): Json<BranchClosing>,
) -> Reply<Json<Branch>> {
    caller
        .write(move |service, actor| service.drop_branch(actor, &name, &closing.why, closing.saw.as_deref()))
        .await
        .map(Json)
}
