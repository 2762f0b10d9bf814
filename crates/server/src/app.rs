//! What the routes share, and how they are put together.

use std::sync::Arc;

use crate::caller::Caller;
use crate::machine::Machine;
use axum::extract::{DefaultBodyLimit, State};
use axum::routing::{any, get};
use axum::{Json, Router, middleware};
use memcourt_core::limits::{HTTP_BODY_BYTES, VISITOR_BODY_BYTES};
use memcourt_core::{Message, NextStep};
use memcourt_hearing::Model;
use serde_json::{Value, json};

use crate::memories::{Visitors, WorkQueue};
use crate::observe::{Observer, observe};
use crate::problem::{Problem, Reply, blocking};
use crate::request_checks::{self, Hosts};
use crate::state::ServerState;
use crate::team::Team;
use crate::{BackgroundServer, api, mcp, pages};

pub struct App {
    pub memories: Memories,
    pub state: ServerState,
    pub hosts: Hosts,
    pub observer: Observer,
    pub model: Option<Model>,
    /// Live hearings for each token in ten minutes.
    pub hearing_limit: u32,
    /// The memory is a throwaway one, which holds the demo stories.
    pub is_demo: bool,
    /// Cookies do not tell ports apart, so each server names its own. A team's all share one.
    pub cookie: String,
    /// If `open` started it.
    pub background: Option<BackgroundServer>,
}

pub enum Memories {
    Local(Machine),
    Team(Team),
    PerVisitor(Visitors),
}

impl App {
    pub fn is_public(&self) -> bool {
        matches!(self.memories, Memories::PerVisitor(_))
    }

    /// The machine, for the person who owns it.
    pub fn machine_of(&self, caller: &Caller) -> Reply<&Machine> {
        match &self.memories {
            Memories::Local(machine) if caller.is_owner => Ok(machine),
            _ => Err(Problem::refused("only the owner of this machine may do that, in a browser on it")),
        }
    }

    pub fn router(self: Arc<Self>) -> Router {
        let mut router = Router::new()
            .route("/healthz", get(async || Json(json!({ "ok": true }))))
            .route("/readyz", get(ready));
        if !self.is_public() {
            let with_token = middleware::from_fn_with_state(self.clone(), request_checks::require_token);
            let mcp = any(mcp::serve).layer(with_token.clone());
            router = router.nest(api::PREFIX, api::router().layer(with_token)).route("/mcp", mcp);
        }
        router
            .merge(pages::router(&self))
            .layer(DefaultBodyLimit::max(if self.is_public() { VISITOR_BODY_BYTES } else { HTTP_BODY_BYTES }))
            .layer(middleware::map_response(request_checks::reshape))
            .layer(middleware::from_fn_with_state(self.clone(), request_checks::guard))
            .layer(middleware::from_fn_with_state(self.clone(), observe))
            .with_state(self)
    }
}

async fn ready(State(app): State<Arc<App>>) -> Reply<Json<Value>> {
    if let Memories::Local(machine) = &app.memories
        && let Some(served) = &machine.served
    {
        let pool = machine.open(served)?.pool;
        // Anyone may ask, so the cause is kept for those who have signed in.
        pool.run(WorkQueue::Read, |service| service.view().map(drop)).await.map_err(|_| {
            let message = Message::new("the memory cannot be read").then(NextStep::Verify);
            Problem::new(axum::http::StatusCode::SERVICE_UNAVAILABLE, message)
        })?;
    }
    let checked =
        blocking(move || if let Memories::Team(team) = &app.memories { team.check() } else { Ok(()) });
    checked.await.map_err(|_| {
        let message = Message::new("the database cannot be reached, only reads, or needs another key")
            .then(NextStep::ListTeams);
        Problem::new(axum::http::StatusCode::SERVICE_UNAVAILABLE, message)
    })?;
    Ok(Json(json!({ "ok": true })))
}
