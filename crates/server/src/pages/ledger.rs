//! The ledger: whether it verifies, its events, and its policies.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::history::EventView;
use memcourt_core::policy::Policy;
use memcourt_service::{
    ApplyPolicy, ListEvents, MemoryStatus, PolicyHistory, PolicyVersion, Result, ShowPolicy, ShowStatus,
    Verification, VerifyLedger,
};

use super::form::Posted;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::caller::AsAdmin;
use crate::problem::{Problem, Reply};

const PAGE: usize = 20;
/// A longer ledger is verified only on request, since that reads all of it.
const VERIFIED_UNASKED: u64 = 2_000;

#[derive(Template)]
#[template(path = "ledger.html")]
struct LedgerPage {
    frame: Frame,
    counts: MemoryStatus,
    verified: Option<Result<Verification, String>>,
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

async fn load(frame: Frame) -> Reply<LedgerPage> {
    let (caller, cursor) = (&frame.caller, frame.query.text("before"));
    let counts = caller.call(ShowStatus {}).await?;
    let verified = match counts.events <= VERIFIED_UNASKED || frame.query.has("verify") {
        true => Some(caller.call(VerifyLedger {}).await.map_err(|problem| problem.message.text)),
        false => None,
    };
    let read = async {
        let events = caller.call(ListEvents { cursor, limit: Some(PAGE) }).await?.events;
        let (policies, policy) =
            (caller.call(PolicyHistory {}).await?.policies, caller.call(ShowPolicy {}).await?);
        Reply::Ok((events, policies, policy.toml, policy.version))
    };
    let (events, mut policies, toml, seen) = match read.await {
        // The finding matters more than the events that it keeps from being read.
        Err(_) if matches!(verified, Some(Err(_))) => Default::default(),
        read => read?,
    };
    policies.reverse();
    Ok(LedgerPage { frame, counts, verified, events, policies, toml, seen, problem: None })
}

pub async fn apply_policy(_: AsAdmin, frame: Frame, form: Posted) -> Reply {
    let toml = form.values.get("toml").to_owned();
    let applied = async {
        let policy = Policy::parse(&toml).map_err(|error| Problem::invalid(error.to_string()))?;
        frame
            .caller
            .call(ApplyPolicy { policy, why: form.values.text("reason"), saw: form.values.text("version") })
            .await
    };
    match applied.await {
        Ok(_) => Ok(Redirect::to("/ledger").into_response()),
        Err(problem) => {
            let (status, now) = (problem.status, load(frame).await?);
            // Only a stop has shown the policy that is now in force.
            let seen =
                form.values.text("version").filter(|_| !problem.is_outdated()).unwrap_or(now.seen.clone());
            Ok((status, render(&LedgerPage { toml, seen, problem: Some(problem.message.text), ..now })?)
                .into_response())
        }
    }
}
