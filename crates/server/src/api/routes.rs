//! Every route, with the least role that may call it.

use std::sync::LazyLock;

use axum::Json;
use axum::extract::Request;
use axum::http::Method;
use axum::response::IntoResponse;
use memcourt_agent::{CloseDebt, ListDebt, ShowCapsule};
use memcourt_service::{
    AdoptImport, Affirm, Amend, ApplyPolicy, Ask, CardHistory, ChangeLinks, ChangeState, CheckEvidence,
    ComparePolicy, DropBranch, FindTraces, ListBranches, ListCards, ListEvents, MergeBranch, OpenBranch,
    PolicyHistory, RebuildIndex, Search, ShowBranch, ShowCard, ShowPolicy, ShowReview, StateChange,
    TryPolicy, UndoImport, VerifyLedger,
};
use serde_json::{Value, json};

use super::route::{Context, Route};
use super::{handlers, openapi};
use crate::Role::{Admin, Agent, Editor, Reader};
use crate::problem::Reply;

pub fn all() -> Vec<Route> {
    let get = |path, role| Route::at(Method::GET, path, role);
    let post = |path, role| Route::at(Method::POST, path, role);
    let state = |path, act: StateChange, summary| {
        post(path, Agent).write::<ChangeState>().fixing("act", json!(act)).summary(summary)
    };
    let links = |path, remove: bool| post(path, Agent).write::<ChangeLinks>().fixing("remove", json!(remove));

    let reading = vec![
        post("/ask", Reader).call::<Ask>(),
        get("/search", Reader).call::<Search>().renaming("query", "q").usual_limit(10),
        get("/cards", Reader).call::<ListCards>().fixing("newest_first", json!(true)),
        get("/cards/{card}", Reader).call::<ShowCard>(),
        get("/cards/{card}/history", Reader).call::<CardHistory>(),
        get("/cards/{card}/traces", Admin).call::<FindTraces>(),
        get("/review", Reader).call::<ShowReview>(),
        get("/check", Reader).call::<CheckEvidence>(),
    ];
    let writing = vec![
        post("/cards", Agent).handle(handlers::remember).repeatable(),
        Route::at(Method::PATCH, "/cards/{card}", Agent).write::<Amend>(),
        state(
            "/cards/{card}/adopt",
            StateChange::Adopt,
            "Put a proposal in force, or confirm an agent's card",
        ),
        state("/cards/{card}/reject", StateChange::Reject, "Rule a card out"),
        state(
            "/cards/{card}/reopen",
            StateChange::Reopen,
            "Reconsider a rejected, superseded or retired card",
        ),
        state("/cards/{card}/retire", StateChange::Retire, "End a current card, with nothing in its place"),
        post("/cards/{card}/affirm", Agent).write::<Affirm>(),
        post("/cards/{card}/forget", Admin).handle(handlers::forget).repeatable(),
        post("/undo", Editor).handle(handlers::undo),
        links("/cards/{card}/link", false),
        links("/cards/{card}/unlink", true).summary("Take links away"),
    ];
    let branches = vec![
        get("/branches", Reader).call::<ListBranches>(),
        post("/branches", Agent).call::<OpenBranch>(),
        get("/branches/{name}", Reader).call::<ShowBranch>(),
        post("/branches/{name}/merge", Agent).call::<MergeBranch>(),
        post("/branches/{name}/drop", Agent).call::<DropBranch>(),
    ];
    let ledger = vec![
        get("/status", Reader).handle(handlers::status),
        get("/events", Reader).call::<ListEvents>(),
        get("/verify", Reader).call::<VerifyLedger>(),
        post("/rebuild", Admin).call::<RebuildIndex>(),
        get("/export", Reader).raw::<handlers::Download, String, _>(handlers::export).producing(&[
            "application/x-ndjson",
            "application/zip",
            "text/csv; charset=utf-8",
        ]),
        post("/import", Agent)
            .raw::<handlers::UploadOptions, memcourt_service::ImportReport, _>(handlers::import)
            .taking_files()
            .in_query("dry_run"),
        post("/imports/{import}/adopt", Editor).call::<AdoptImport>(),
        post("/imports/{import}/undo", Editor).call::<UndoImport>().in_query("dry_run"),
    ];
    let policy = vec![
        get("/policy", Reader).call::<ShowPolicy>(),
        Route::at(Method::PUT, "/policy", Admin).call::<ApplyPolicy>(),
        get("/policy/history", Reader).call::<PolicyHistory>(),
        post("/policy/diff", Editor).call::<ComparePolicy>(),
        post("/policy/try", Editor).call::<TryPolicy>(),
    ];
    let agents = vec![
        post("/handoffs", Agent).handle(handlers::hand_off).repeatable(),
        post("/capsule", Reader).call::<ShowCapsule>(),
        get("/debt", Reader).call::<ListDebt>(),
        post("/debt/close", Editor).call::<CloseDebt>(),
    ];
    let hearings = vec![
        post("/hearings", Agent)
            .handle(handlers::open_hearing)
            .repeatable()
            .summary("Open a hearing; live ones are rate-limited"),
        get("/hearings/{id}", Reader).handle(handlers::show_hearing).summary("A hearing as it stands"),
        post("/hearings/{id}/step", Agent)
            .handle(handlers::step_hearing)
            .repeatable()
            .summary("Take one turn"),
        post("/hearings/{id}/run", Agent)
            .handle(handlers::run_hearing)
            .summary("Take every turn that is left"),
        get("/hearings/{id}/audit", Reader)
            .raw::<handlers::Named, handlers::Object, _>(handlers::audit)
            .summary("The signed audit"),
    ];
    let team = vec![
        get("/ledger", Reader).handle(handlers::fetch_events),
        post("/proposals", Agent)
            .raw::<handlers::Nothing, handlers::Object, _>(handlers::proposals)
            .taking_any_object()
            .summary("Rule on a laptop's proposals, each once"),
        get("/claims", Reader).handle(handlers::claims).summary("The tasks that are claimed now"),
        post("/claims", Agent).handle(handlers::claim),
        Route::at(Method::PUT, "/drift", Editor).handle(handlers::report_drift),
    ];
    let server = vec![
        get("/tokens", Admin).handle(handlers::tokens).summary("Every token, without its secret"),
        post("/tokens", Admin).handle(handlers::create_token).repeatable(),
        Route::at(Method::DELETE, "/tokens/{id}", Admin)
            .handle(handlers::revoke_token)
            .summary("Revoke a token, and end the sign-ins that it opened"),
        get("/metrics", Reader)
            .raw::<handlers::Nothing, String, _>(handlers::metrics)
            .producing(&[handlers::METRICS_TYPE])
            .summary("This server's request counts and times, for Prometheus"),
        get("/openapi.json", Reader)
            .raw::<handlers::Nothing, handlers::Object, _>(document)
            .summary("This document"),
    ];
    let on_any_line = [("reading", reading), ("writing", writing)].map(|(tag, routes)| (tag, true, routes));
    let others = [
        ("branches", branches),
        ("ledger", ledger),
        ("policy", policy),
        ("agents", agents),
        ("hearings", hearings),
        ("team", team),
        ("server", server),
    ];
    let groups = on_any_line.into_iter().chain(others.map(|(tag, routes)| (tag, false, routes)));
    groups
        .flat_map(|(tag, takes_branch, routes)| {
            routes.into_iter().map(move |route| route.grouped(tag, takes_branch))
        })
        .collect()
}

async fn document(_: Context, _: handlers::Nothing, _: Request) -> Reply {
    static DOCUMENT: LazyLock<Value> = LazyLock::new(|| openapi::document(&all()));
    Ok(Json(&*DOCUMENT).into_response())
}
