//! Questions, searches and lists.

use axum::Json;
use axum::extract::{Path, Query};
use jiff::civil::Date;
use memcourt_core::resolve::Packet;
use memcourt_core::{CardView, Kind, State};
use memcourt_service::{Listing, Question, Traces};
use serde::Deserialize;
use serde_json::{Value, json};
use utoipa::{IntoParams, ToSchema};
use utoipa_axum::routes;

use super::{Paging, Routes, next_after, schema};
use crate::caller::{AsAdmin, AtLeast, Caller};
use crate::problem::{Problem, Reply};

pub fn routes() -> Routes {
    Routes::new()
        .routes(routes!(ask))
        .routes(routes!(search))
        .routes(routes!(list))
        .routes(routes!(show))
        .routes(routes!(history))
        .routes(routes!(traces))
        .routes(routes!(review))
        .routes(routes!(check))
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct Ask {
    #[schema(min_length = 1, example = "Which database do we use?")]
    question: String,
    /// Answer as the record stood at the end of this day.
    #[schema(value_type = Option<String>, format = Date)]
    as_of: Option<Date>,
    /// Add what each of the eight stages kept and dropped.
    #[serde(default)]
    explain: bool,
    /// About how many bytes of JSON the packet may take.
    budget: Option<usize>,
}

/// Answer with what is current, or stop
#[utoipa::path(post, path = "/ask", tag = "reading", security(("token" = ["reader"])),
    responses((status = OK, description = "An answer or a stop: see `status`", body = schema::Packet)))]
async fn ask(caller: Caller, Json(asked): Json<Ask>) -> Reply<Json<Packet>> {
    let mut question = Question::new(asked.question);
    (question.as_of, question.explain) = (asked.as_of, asked.explain);
    question.budget = asked.budget.unwrap_or(question.budget);
    caller.read(move |service| service.ask(&question)).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Search {
    #[param(min_length = 1)]
    q: String,
    #[param(minimum = 1, maximum = 500, default = 10)]
    limit: Option<usize>,
}

/// Find cards in any state, best match first
#[utoipa::path(get, path = "/search", tag = "reading", security(("token" = ["reader"])), params(Search),
    responses((status = OK, description = "The matches", body = schema::Cards)))]
async fn search(caller: Caller, Query(search): Query<Search>) -> Reply<Json<Value>> {
    let limit = super::limit(search.limit.unwrap_or(10))?;
    Ok(Json(json!({ "cards": caller.read(move |service| service.search(&search.q, limit)).await? })))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Filter {
    /// `current` unless given.
    #[param(value_type = Option<schema::State>)]
    state: Option<State>,
    /// Cards in every state.
    #[serde(default)]
    all: bool,
    #[param(value_type = Option<schema::Kind>)]
    kind: Option<Kind>,
    topic: Option<String>,
}

/// List cards, newest first
#[utoipa::path(get, path = "/cards", tag = "reading", security(("token" = ["reader"])), params(Filter, Paging),
    responses((status = OK, description = "A page of cards", body = schema::Cards)))]
async fn list(
    caller: Caller,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Value>> {
    let (mut listing, limit) = (Listing::default(), paging.limit()?);
    listing.states = match (filter.all, filter.state) {
        (true, Some(_)) => return Err(Problem::invalid("give either `all` or `state`")),
        (true, None) => State::ALL.to_vec(),
        (false, state) => vec![state.unwrap_or_default()],
    };
    (listing.kind, listing.topic) = (filter.kind, filter.topic);
    (listing.after, listing.limit, listing.newest_first) = (paging.cursor()?, limit + 1, true);
    let mut cards = caller.read(move |service| service.list(&listing)).await?;
    let next = (cards.len() > limit).then(|| cards[limit - 1].id);
    cards.truncate(limit);
    Ok(Json(json!({ "cards": cards, "next": next })))
}

/// One card, with its evidence re-checked
#[utoipa::path(get, path = "/cards/{card}", tag = "reading", security(("token" = ["reader"])), params(schema::CardName),
    responses((status = OK, description = "The card", body = schema::Card)))]
async fn show(caller: Caller, Path(card): Path<String>) -> Reply<Json<CardView>> {
    caller.read(move |service| service.show(&card)).await.map(Json)
}

/// Every event that changed a card or asked to, oldest first
#[utoipa::path(get, path = "/cards/{card}/history", tag = "reading", security(("token" = ["reader"])),
    params(schema::CardName, Paging),
    responses((status = OK, description = "A page of events", body = schema::Events)))]
async fn history(
    caller: Caller,
    Path(card): Path<String>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Value>> {
    let (events, next) = paging.cut(caller.read(move |service| service.why(&card)).await?.1)?;
    Ok(Json(json!({ "events": events, "next": next })))
}

/// What forgetting a card would erase, and what else holds its words
#[utoipa::path(get, path = "/cards/{card}/traces", tag = "reading", security(("token" = ["admin"])),
    params(schema::CardName), responses((status = OK, description = "Where its words are", body = schema::Traces)))]
async fn traces(AtLeast(caller): AsAdmin, Path(card): Path<String>) -> Reply<Json<Traces>> {
    caller.scan(move |service| service.traces(&card)).await.map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Breadth {
    /// Also handoffs, and agents' cards that nothing contests.
    #[serde(default)]
    all: bool,
}

/// What waits for a person
#[utoipa::path(get, path = "/review", tag = "reading", security(("token" = ["reader"])), params(Breadth, Paging),
    responses((status = OK, description = "A page of the queue", body = schema::Review)))]
async fn review(
    caller: Caller,
    Query(breadth): Query<Breadth>,
    Query(paging): Query<Paging>,
) -> Reply<Json<Value>> {
    let places = paging.places()?;
    let page = caller.scan_cached(move |view, cache| {
        let queue = view.queue(cache, breadth.all)?;
        let mut page = json!(view.review(&queue, places.clone())?);
        (page["waiting"], page["next"]) =
            (json!(queue.waiting()), json!(next_after(&places, queue.waiting())));
        Ok(page)
    });
    page.await.map(Json)
}

/// The current cards whose evidence has changed or gone
#[utoipa::path(get, path = "/check", tag = "reading", security(("token" = ["reader"])), params(Paging),
    responses((status = OK, description = "A page of cards", body = schema::Drifted)))]
async fn check(caller: Caller, Query(paging): Query<Paging>) -> Reply<Json<Value>> {
    let checked = caller.read(|service| Ok(service.root().is_some())).await?;
    let (ids, next) = paging.cut(caller.scan_cached(|view, cache| view.drifted(cache)).await?)?;
    let drifted = caller.read(move |service| service.view()?.briefs(&ids)).await?;
    Ok(Json(json!({ "drifted": drifted, "checked": checked, "next": next })))
}
