//! The pages: plain forms, rendered on the server. They work without the script.

mod acting;
mod agents;
mod ask;
mod branches;
mod card;
mod cards;
mod diff;
mod editing;
mod forgetting;
mod form;
mod frame;
mod graph;
mod hearing;
mod ledger;
mod links;
mod markdown;
mod page_key;
mod review;
mod sign_in;
mod tokens;
mod transfer;
mod words;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use axum::{Router, middleware};
use memcourt_core::limits::UPLOAD_BYTES;

use crate::app::App;
use crate::request_checks;

/// Path, type and content. The sign-in page needs these, so they are open to all.
const ASSETS: [(&str, &str, &str); 3] = [
    (
        "/assets/style.css",
        "text/css; charset=utf-8",
        concat!(
            include_str!("../../assets/base.css"),
            include_str!("../../assets/controls.css"),
            include_str!("../../assets/parts.css"),
            include_str!("../../assets/groups.css"),
            include_str!("../../assets/events.css"),
            include_str!("../../assets/ask.css"),
            include_str!("../../assets/card.css"),
            include_str!("../../assets/pages.css")
        ),
    ),
    ("/assets/app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("/assets/mark.svg", "image/svg+xml", include_str!("../../assets/mark.svg")),
];

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let mut pages = Router::new()
        .route("/", get(ask::page))
        .route("/cards", get(cards::page))
        .route("/cards/new", get(editing::blank).post(editing::remember))
        .route("/cards/{card}", get(card::page))
        .route("/cards/{card}/correct", get(editing::filled).post(editing::amend))
        .route("/cards/{card}/forget", get(forgetting::page))
        .route("/cards/{card}/links", post(acting::link))
        .route("/acts", post(acting::act))
        .route("/review", get(review::page).post(review::dismiss_refusal))
        .route("/hearings", get(hearing::choose).post(hearing::open))
        .route("/hearings/{id}", get(hearing::follow).post(hearing::advance))
        .route("/hearings/{id}/audit", get(hearing::audit))
        .route("/agents", get(agents::page).post(agents::close_debt))
        .route("/branches", get(branches::page).post(branches::change))
        .route("/ledger", get(ledger::page))
        .route("/policy", post(ledger::apply_policy))
        .route("/transfer", get(transfer::page))
        .route("/export", get(transfer::export))
        .route("/sign-out", post(sign_in::sign_out));
    if !app.is_public() {
        pages = pages
            .route("/import", post(transfer::import).layer(DefaultBodyLimit::max(UPLOAD_BYTES)))
            .route("/tokens", get(tokens::page).post(tokens::change));
    }
    let mut router = pages
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(middleware::map_response(request_checks::reshape))
        .layer(middleware::from_fn_with_state(app.clone(), sign_in::admit))
        .route("/sign-in", get(sign_in::by_link).post(sign_in::by_token));
    for (path, kind, content) in ASSETS {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=300")];
        router = router.route(path, get(async move || (headers, content)));
    }
    router
}
