//! Opening and advancing hearings, for the API and the pages alike. The model's key stays here.

use std::sync::Arc;

use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use memcourt_core::Digest;
use memcourt_hearing::{Case, Hearing, Mode, Model};
use memcourt_service::{Error, Result, Service};
use schemars::JsonSchema;
use serde::Deserialize;

use crate::Role;
use crate::app::App;
use crate::caller::Caller;
use crate::memories::WorkQueue;
use crate::problem::{Reply, blocking};
use crate::state::{Limit, new_secret};

const WINDOW_SECONDS: i64 = 10 * 60;

/// What to hear. Give one of `case`, `card` and `topic`.
#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Opening {
    /// A bundled case.
    pub case: Option<String>,
    /// A card, such as one that waits in review.
    pub card: Option<String>,
    pub topic: Option<String>,
    /// Run the case's recorded actions, and call no model.
    #[serde(default)]
    pub replay: bool,
}

impl Opening {
    fn case(&self, service: &Service) -> Result<Case> {
        match (&self.case, &self.card, &self.topic) {
            (Some(name), None, None) => Case::bundled(name),
            (None, Some(card), None) => Case::of_card(service, card),
            (None, None, Some(topic)) => Case::of_topic(service, topic),
            _ => Err(Error::invalid("give exactly one of `case`, `card` and `topic`")),
        }
    }

    /// Gives the hearing and its ID. No turn is taken yet. A repeat under `key` gets the same hearing.
    pub async fn open(
        self,
        app: &Arc<App>,
        caller: &Caller,
        key: Option<String>,
    ) -> Reply<(String, Hearing)> {
        // Either way it cannot be guessed: `csrf` follows from the caller's secret.
        let id = match &key {
            Some(key) => Digest::of(&[&caller.csrf.0, key.as_bytes()]).to_string(),
            None => new_secret("")?,
        };
        match find(caller, &id).await {
            Err(problem) if problem.status == StatusCode::NOT_FOUND => {}
            found => return found.map(|hearing| (id, hearing)),
        }
        let replay = self.replay;
        let case = caller.read(move |service| self.case(service)).await?;
        let (app, caller) = (app.clone(), caller.clone());
        blocking(move || {
            let mut hearing =
                if replay { Hearing::replay(case) } else { Hearing::open(case, app.model.as_ref()) }?;
            hearing.member = caller.member;
            if hearing.mode == Mode::Live {
                app.state.spend(live_hearings(&app), &caller.id)?;
            }
            caller.state.keep_hearing(&caller.id, &id, &hearing).map(|()| (id, hearing))
        })
        .await
    }
}

fn live_hearings(app: &App) -> Limit {
    Limit {
        what: "live hearings and other uses of the model",
        most: app.hearing_limit,
        seconds: WINDOW_SECONDS,
    }
}

/// Other work that is sent to the model counts as a hearing does.
pub async fn spend_model_call(app: &Arc<App>, caller: &Caller) -> Reply<()> {
    let (app, id) = (app.clone(), caller.id.clone());
    blocking(move || app.state.spend(live_hearings(&app), &id)).await
}

pub async fn find(caller: &Caller, id: &str) -> Reply<Hearing> {
    let (state, owner, id) = (caller.state.clone(), caller.id.clone(), id.to_owned());
    blocking(move || state.hearing(&owner, &id)).await
}

/// Takes one turn. A repeat under `key` takes none.
pub async fn step(app: &Arc<App>, caller: &Caller, id: &str, key: Option<&str>) -> Reply<Hearing> {
    caller.require(Role::Agent)?;
    let (app, owner, id, request) = (app.clone(), caller.id.clone(), id.to_owned(), caller.request_id(key)?);
    let state = caller.state.clone();
    let turn = caller.service.run(WorkQueue::Hearing, move |service| {
        let timeout = app.model.as_ref().map(Model::timeout).unwrap_or_default();
        Ok(state.advance_hearing(&owner, &id, request, timeout, |hearing| {
            hearing.step(app.model.as_ref(), Some(service)).map(drop)
        }))
    });
    turn.await?
}

/// Takes all the turns that are left. Each is kept as it is taken.
pub async fn run(app: &Arc<App>, caller: &Caller, id: &str) -> Reply<Hearing> {
    loop {
        let hearing = step(app, caller, id, None).await?;
        if !hearing.is_open() {
            return Ok(hearing);
        }
    }
}

/// The hearing as it stands, signed, as a download.
pub async fn audit(caller: &Caller, id: &str) -> Reply {
    let hearing = find(caller, id).await?;
    let audit = caller.read(move |service| hearing.audit(service.signer()?)).await?;
    let headers = [
        (header::CONTENT_TYPE, "application/json"),
        (header::CONTENT_DISPOSITION, "attachment; filename=\"audit.json\""),
    ];
    Ok((headers, audit.to_json()).into_response())
}
