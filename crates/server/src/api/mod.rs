//! The JSON API. Each route is declared together with its part of the OpenAPI document.

pub mod agents;
mod branches;
mod hearings;
pub mod ledger;
mod reading;
mod records;
pub mod schema;
mod team;
mod tokens;
mod writing;

use std::ops::Range;
use std::str::FromStr;
use std::sync::{Arc, LazyLock};

use axum::http::StatusCode;
use axum::{Json, Router, middleware};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, OpenApi};
use utoipa_axum::router::OpenApiRouter;
use utoipa_axum::routes;

use crate::app::App;
use crate::problem::{Problem, Reply};

pub const PREFIX: &str = "/api/v1";
const DEFAULT_LIMIT: usize = 50;
const MOST_ITEMS: usize = 500;

type Routes = OpenApiRouter<Arc<App>>;

#[derive(OpenApi)]
#[openapi(
    info(
        title = "Memcourt",
        description = "A memory that knows what was decided. Each operation's security requirement names the least role that may call it."
    ),
    components(schemas(schema::Failure, schema::Ruling, schema::State, schema::Kind, schema::Format))
)]
struct Document;

static DOCUMENT: LazyLock<Value> = LazyLock::new(|| {
    let mut document =
        json!(OpenApiRouter::with_openapi(Document::openapi()).nest(PREFIX, routes()).into_openapi());
    document["components"]["securitySchemes"] = json!({ "token": { "type": "http", "scheme": "bearer" } });
    let failure = json!({
        "description": "The request was not carried out",
        "content": { "application/json": { "schema": { "$ref": "#/components/schemas/Failure" } } },
    });
    let branch = json!({
        "name": "branch", "in": "query", "required": false, "schema": { "type": "string" },
        "description": "A what-if branch to work on, in place of the main line.",
    });
    let paths = document["paths"].as_object_mut().into_iter().flat_map(|paths| paths.values_mut());
    for operation in paths.filter_map(Value::as_object_mut).flat_map(|path| path.values_mut()) {
        operation["responses"]["default"] = failure.clone();
        if matches!(operation["tags"][0].as_str(), Some("reading" | "writing")) {
            let own = operation["parameters"].as_array().into_iter().flatten();
            operation["parameters"] = own.chain([&branch]).cloned().collect();
        }
    }
    document
});

pub fn router() -> Router<Arc<App>> {
    Router::from(routes()).fallback(async || StatusCode::NOT_FOUND)
}

fn routes() -> Routes {
    let on_any_line =
        reading::routes().merge(writing::routes()).route_layer(middleware::from_fn(branches::enter));
    Routes::new()
        .routes(routes!(openapi))
        .merge(branches::routes())
        .merge(ledger::routes())
        .merge(agents::routes())
        .merge(hearings::routes())
        .merge(team::routes())
        .merge(tokens::routes())
        .route_layer(middleware::from_fn(branches::refuse))
        .merge(on_any_line)
}

/// This document
#[utoipa::path(get, path = "/openapi.json", tag = "server", security(("token" = ["reader"])),
    responses((status = OK, description = "OpenAPI 3.1", body = Object)))]
async fn openapi() -> Json<&'static Value> {
    Json(&DOCUMENT)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Paging {
    /// The `next` of the page before.
    cursor: Option<String>,
    #[param(minimum = 1, maximum = 500, default = 50)]
    limit: Option<usize>,
}

impl Paging {
    fn limit(&self) -> Reply<usize> {
        limit(self.limit.unwrap_or(DEFAULT_LIMIT))
    }

    fn cursor<T: FromStr>(&self) -> Reply<Option<T>> {
        let cursor = self.cursor.as_deref().map(str::parse).transpose();
        cursor.map_err(|_| {
            Problem::invalid("the cursor is not one of this list's; pass the `next` of the page before")
        })
    }

    /// For a list whose cursor is a position.
    fn places(&self) -> Reply<Range<usize>> {
        let start = self.cursor::<usize>()?.unwrap_or(0);
        Ok(start..start.saturating_add(self.limit()?))
    }

    /// One page of a list that was worked out whole, and the cursor of the next.
    fn cut<T>(&self, items: Vec<T>) -> Reply<(Vec<T>, Option<String>)> {
        let places = self.places()?;
        let next = next_after(&places, items.len());
        Ok((items.into_iter().take(places.end).skip(places.start).collect(), next))
    }
}

fn next_after(places: &Range<usize>, length: usize) -> Option<String> {
    (places.end < length).then(|| places.end.to_string())
}

fn limit(asked: usize) -> Reply<usize> {
    let problem =
        || Problem::invalid(format!("a limit lies between 1 and {MOST_ITEMS}; follow `next` for more"));
    (1..=MOST_ITEMS).contains(&asked).then_some(asked).ok_or_else(problem)
}
