//! The ledger: whether it verifies, its events, and its policies.

use askama::Template;
use axum::http::StatusCode;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::history::EventView;
use memcourt_memory::{Memory, PolicyVersion, Result, Tally, Verification};

use super::form::Posted;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::api::ledger::PolicyFile;
use crate::caller::AsAdmin;
use crate::problem::Reply;

const PAGE: u64 = 20;
/// A longer ledger is verified only on request, since that reads all of it.
const VERIFIED_UNASKED: u64 = 2_000;

#[derive(Template)]
#[template(path = "ledger.html")]
struct Ledger {
    frame: Frame,
    tally: Tally,
    verified: Option<Result<Verification>>,
    events: Vec<EventView>,
    policies: Vec<PolicyVersion>,
    /// The policy in force, or one that was just turned down, with why.
    toml: String,
    problem: Option<String>,
}

pub async fn page(frame: Frame) -> Reply {
    render(&load(frame).await?)
}

async fn load(frame: Frame) -> Reply<Ledger> {
    let (before, tally) = (frame.query.parsed("before")?, frame.caller.read(Memory::tally).await?);
    let verified = match tally.events <= VERIFIED_UNASKED || frame.query.has("verify") {
        true => Some(frame.caller.scan(|memory| Ok(memory.verify())).await?),
        false => None,
    };
    let read = frame.caller.read(move |memory| {
        Ok((memory.log(before, PAGE)?, memory.policy_history()?, memory.policy()?.to_toml()))
    });
    let (mut events, mut policies, toml) = match read.await {
        // The finding matters more than the events that it keeps from being read.
        Err(_) if matches!(verified, Some(Err(_))) => Default::default(),
        read => read?,
    };
    events.reverse();
    policies.reverse();
    Ok(Ledger { frame, tally, verified, events, policies, toml, problem: None })
}

pub async fn apply_policy(_: AsAdmin, frame: Frame, form: Posted) -> Reply {
    let toml = form.values.get("toml").to_owned();
    match (PolicyFile { toml: toml.clone(), why: form.values.text("reason") }).apply(&frame.caller).await {
        Ok(_) => Ok(Redirect::to("/ledger").into_response()),
        Err(problem) => {
            let page = Ledger { toml, problem: Some(problem.message), ..load(frame).await? };
            Ok((StatusCode::BAD_REQUEST, render(&page)?).into_response())
        }
    }
}
