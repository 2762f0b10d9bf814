//! What-if branches, and what merging one would do.

use askama::Template;
use axum::response::IntoResponse;

use super::card_words::Standing;
use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::{diff, posting};
use crate::caller::{AsAgent, AtLeast};
use crate::carried;
use crate::problem::{Problem, Reply};
use axum::Extension;
use memcourt_core::CardView;
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_service::{
    Branch, BranchReport, BranchState, DropBranch, ListBranches, MergeBranch, OpenBranch, Scope, ShowBranch,
};

#[derive(Template)]
#[template(path = "branches.html")]
struct Branches {
    frame: Frame,
    /// Newest first.
    all: Vec<Branch>,
    /// Of the branch that was chosen, or else of the newest that is open.
    report: Option<BranchReport>,
}

pub async fn page(frame: Frame) -> Reply {
    let all = frame.caller.call(ListBranches::default()).await?.branches;
    let open =
        all.iter().find(|branch| branch.state == BranchState::Open).map(|branch| branch.id.to_string());
    let report = match frame.query.text("branch").or(open) {
        Some(name) => Some(frame.caller.call(ShowBranch { name }).await?),
        None => None,
    };
    let own_cards = report.as_ref().filter(|report| report.branch.state != BranchState::Merged);
    let scope = own_cards.map_or(Scope::Shared, |report| Scope::Branch(report.branch.id.to_string()));
    Ok((Extension(scope), render(&Branches { frame, all, report })?).into_response())
}

pub async fn change(AtLeast(caller): AsAgent, form: Posted) -> Reply {
    let [name, why] = ["branch", "reason"].map(|field| form.values.get(field).to_owned());
    let (saw, since) = (form.values.text("version"), posting::events(&caller).await?);
    let (branch, act) = match form.values.get("act") {
        "open" => {
            // A name has no spaces and little punctuation, since it also goes into commands.
            let parts =
                name.split(|c: char| c.is_whitespace() || (c.is_ascii_punctuation() && !"-_./".contains(c)));
            let name = Vec::from_iter(parts.filter(|part| !part.is_empty())).join("-");
            (caller.call(OpenBranch { name, why: Some(why) }).await?, Act::Branch)
        }
        "merge" => (caller.call(MergeBranch { name, why, saw }).await?.branch, Act::Merge),
        "drop" => (caller.call(DropBranch { name, why, saw }).await?, Act::Drop),
        _ => return Err(Problem::invalid(t("Choose what to do."))),
    };
    posting::confirm_latest(&caller, &address("/branches", &[("branch", &branch.id.to_string())]), act, since)
        .await
}

impl Branches {
    /// A page of the branch that is shown.
    fn on_it(&self, page: impl AsRef<str>) -> String {
        let id = self.report.as_ref().map(|report| report.branch.id.to_string()).unwrap_or_default();
        address(page.as_ref(), &[(carried::BRANCH, &id)])
    }

    /// No card is current for being so on a branch that has not been merged.
    fn standing(&self, card: &CardView) -> Standing {
        match (self.report.as_ref().map(|report| report.branch.state), card.standing(self.frame.day())) {
            (Some(BranchState::Dropped), _) => ("retired", t("Not taken")),
            (Some(BranchState::Open), ("current", _)) => ("upcoming", t("Would be current")),
            (_, standing) => standing,
        }
    }

    /// The request that added a card, which is what removing the card takes back.
    fn adding(&self, card: &CardView) -> Option<&EventView> {
        let adds_it = |request: &&EventView| {
            request.changes.iter().any(|change| change.before.is_none() && change.after.id == card.id)
        };
        self.report.as_ref()?.requests.iter().find(adds_it)
    }

    fn is_shown(&self, branch: &Branch) -> bool {
        self.report.as_ref().is_some_and(|report| report.branch.id == branch.id)
    }
}

/// The tone of a branch's badge.
fn tone(branch: &Branch) -> &'static str {
    match branch.state {
        BranchState::Open => "wait",
        BranchState::Merged => "good",
        BranchState::Dropped => "retired",
    }
}
