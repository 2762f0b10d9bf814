//! The ledger: whether it verifies, its events, and its policies.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::history::EventView;
use memcourt_service::{MemoryStatus, PolicyVersion, Result, Service, Verification};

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
    tally: MemoryStatus,
    verified: Option<Result<Verification>>,
    events: Vec<EventView>,
    policies: Vec<PolicyVersion>,
    /// The policy in force, or one that was just turned down, with why.
    toml: String,
    /// The version of the policy that the form replaces.
    seen: String,
    problem: Option<String>,
}

pub async fn page(frame: Frame) -> Reply {
    render(&load(frame).await?)
}

async fn load(frame: Frame) -> Reply<Ledger> {
    let (before, tally) = (frame.query.parsed("before")?, frame.caller.read(Service::tally).await?);
    let verified = match tally.events <= VERIFIED_UNASKED || frame.query.has("verify") {
        true => Some(frame.caller.scan(|service| Ok(service.verify())).await?),
        false => None,
    };
    let read = frame.caller.read(move |service| {
        let policy = service.policy()?;
        Ok((
            service.log(before, PAGE)?,
            service.policy_history()?,
            policy.to_toml(),
            policy.version().to_owned(),
        ))
    });
    let (mut events, mut policies, toml, seen) = match read.await {
        // The finding matters more than the events that it keeps from being read.
        Err(_) if matches!(verified, Some(Err(_))) => Default::default(),
        read => read?,
    };
    events.reverse();
    policies.reverse();
    Ok(Ledger { frame, tally, verified, events, policies, toml, seen, problem: None })
}

pub async fn apply_policy(_: AsAdmin, frame: Frame, form: Posted) -> Reply {
    let toml = form.values.get("toml").to_owned();
    let file =
        PolicyFile { toml: toml.clone(), why: form.values.text("reason"), saw: form.values.text("version") };
    match file.apply(&frame.caller).await {
        Ok(_) => Ok(Redirect::to("/ledger").into_response()),
        Err(problem) => {
            let (status, now) = (problem.status, load(frame).await?);
            // Only a stop has shown the policy that is now in force.
            let seen =
                form.values.text("version").filter(|_| !problem.is_outdated()).unwrap_or(now.seen.clone());
            Ok((status, render(&Ledger { toml, seen, problem: Some(problem.message), ..now })?)
                .into_response())
        }
    }
}
