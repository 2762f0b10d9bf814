//! The pages: plain forms, rendered on the server. They work without the script.

mod acting;
mod admission;
mod agents;
mod ask;
mod backup;
mod branches;
mod card;
mod card_names;
mod card_words;
mod cards;
mod diff;
mod drift;
mod editing;
mod event_words;
mod filters;
mod for_templates;
mod forgetting;
mod form;
mod frame;
mod graph;
mod hearing;
mod home;
mod language;
mod ledger;
mod linking;
mod links;
mod memories;
mod messages;
mod notes;
mod posting;
mod prose;
mod retention;
mod review;
mod settings;
mod sign_in;
mod subjects;
mod suggestions;
mod tokens;
mod transfer;
mod words;

use std::sync::Arc;

use axum::extract::DefaultBodyLimit;
use axum::http::{StatusCode, header};
use axum::routing::{get, post};
use axum::{Router, middleware};
use memcourt_core::limits::UPLOAD_BYTES;

use self::posting::Posts;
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
            include_str!("../../assets/home.css"),
            include_str!("../../assets/pages.css")
        ),
    ),
    ("/assets/app.js", "text/javascript; charset=utf-8", include_str!("../../assets/app.js")),
    ("/assets/mark.svg", "image/svg+xml", crate::ICON_SVG),
];

pub fn router(app: &Arc<App>) -> Router<Arc<App>> {
    let mut pages = Router::new()
        .route("/", get(ask::page))
        .route("/subjects", get(subjects::page))
        .route("/subjects/timeline", get(subjects::timeline))
        .route("/cards", get(cards::page))
        .route("/cards/new", get(editing::blank).post(editing::remember))
        .route("/cards/{card}", get(card::page))
        .route("/cards/{card}/correct", get(editing::filled).post(editing::amend))
        .route("/cards/{card}/forget", get(forgetting::page))
        .route("/cards/{card}/links", get(linking::page).post(linking::change))
        .route("/acts", post(acting::act))
        .route("/undo", post(acting::undo))
        .route("/review", get(review::page).post(review::dismiss_refusal))
        .route("/suggestions", post(suggestions::ask))
        .route("/suggestions/accept", post(suggestions::accept))
        .route("/notes", get(notes::page).post(notes::find))
        .route("/notes/save", post(notes::save))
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
            .route(posting::UPLOAD, post(transfer::import).layer(DefaultBodyLimit::max(UPLOAD_BYTES)))
            .route("/import/again", post(transfer::import_again))
            .route("/import/undo", post(transfer::undo))
            .route("/settings", get(settings::page))
            .route("/settings/models", post(settings::download_models))
            .route("/settings/quit", post(settings::quit))
            .route("/memories", get(memories::page).post(memories::create))
            .route("/backup", get(backup::page).post(backup::act))
            .route("/retention", get(retention::page).post(retention::set))
            .route("/retention/apply", post(retention::apply))
            .route("/tokens", get(tokens::page).post(tokens::change));
    }
    let pages = pages
        .fallback(async || StatusCode::NOT_FOUND)
        .layer(middleware::map_response(request_checks::reshape));
    let posts = Posts::new(pages.clone().with_state(app.clone()));
    let mut router = pages
        .layer(middleware::from_fn_with_state(posts, posting::handle))
        .layer(middleware::from_fn_with_state(app.clone(), admission::admit))
        .route("/sign-in", get(sign_in::by_link).post(sign_in::by_token))
        .layer(middleware::from_fn(language::negotiate));
    for (path, kind, content) in ASSETS {
        let headers = [(header::CONTENT_TYPE, kind), (header::CACHE_CONTROL, "max-age=300")];
        router = router.route(path, get(async move || (headers, content)));
    }
    router
}
