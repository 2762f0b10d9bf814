//! The ledger: whether it verifies, its events, and its policies.

use super::posting;
use askama::Template;
use memcourt_core::Message;
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_core::policy::Policy;
use memcourt_service::{
    ApplyPolicy, ListEvents, MemoryStatus, PolicyHistory, PolicyVersion, Result, ShowPolicy, ShowStatus,
    Verification, VerifyLedger,
};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::caller::{AsAdmin, AtLeast};
use crate::problem::{Problem, Reply};

const PAGE: usize = 20;
/// A longer ledger is verified only on request, since that reads all of it.
const VERIFIED_UNASKED: u64 = 2_000;

#[derive(Template)]
#[template(path = "ledger.html")]
struct LedgerPage {
    frame: Frame,
    counts: MemoryStatus,
    verified: Option<Result<Verification, Message>>,
    events: Vec<EventView>,
    policies: Vec<PolicyVersion>,
    toml: String,
    /// The version of the policy that the form replaces.
    seen: String,
}

pub async fn page(frame: Frame) -> Reply {
    let (caller, cursor) = (&frame.caller, frame.query.text("before"));
    let counts = caller.call(ShowStatus {}).await?;
    let verified = match counts.events <= VERIFIED_UNASKED || frame.query.has("verify") {
        true => Some(caller.call(VerifyLedger {}).await.map_err(|problem| problem.message)),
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
    render(&LedgerPage { frame, counts, verified, events, policies, toml, seen })
}

pub async fn apply_policy(AtLeast(caller): AsAdmin, form: Posted) -> Reply {
    let policy =
        Policy::parse(form.values.get("toml")).map_err(|error| Problem::invalid(error.to_string()))?;
    let since = posting::events(&caller).await?;
    caller
        .call(ApplyPolicy { policy, why: form.values.text("reason"), saw: form.values.text("version") })
        .await?;
    posting::confirm_latest(&caller, "/ledger", Act::Policy, since).await
}
