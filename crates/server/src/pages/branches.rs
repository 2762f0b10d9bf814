//! What-if branches, and what merging one would do.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_service::{
    Branch, BranchReport, BranchState, DropBranch, ListBranches, MergeBranch, OpenBranch, ShowBranch,
};

use super::diff;
use super::editing::new_card;
use super::form::Posted;
use super::frame::{Frame, address, render, show_again, show_ruling};
use super::words::{self, Recorded, Shown};
use crate::caller::{AsAgent, AtLeast, Caller};
use crate::problem::{Problem, Reply};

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
    render(&Branches { frame, all, report })
}

pub async fn change(AtLeast(caller): AsAgent, mut frame: Frame, form: Posted) -> Reply {
    let [name, why] = ["branch", "reason"].map(|field| form.values.get(field).to_owned());
    let back = address("/branches", &[("branch", &name)]);
    match form.values.get("act") {
        "open" => drop(caller.call(OpenBranch { name, why: Some(why) }).await?),
        act @ ("merge" | "drop") => {
            frame.query.set("branch", &name);
            let saw = form.values.text("version");
            let closed = match act {
                "merge" => caller.call(MergeBranch { name, why, saw }).await.map(drop),
                _ => caller.call(DropBranch { name, why, saw }).await.map(drop),
            };
            if let Err(problem) = closed {
                return show_again(problem, frame, page).await;
            }
        }
        "remember" => {
            let caller = Caller { branch: Some(name), ..caller };
            let ruling = caller.submit(form.key.as_deref(), new_card(&form)?).await?;
            // One that went through shows among the branch's changes.
            if !ruling.is_accepted() {
                return Ok(show_ruling(&back, &ruling.record));
            }
        }
        _ => return Err(Problem::invalid("choose what to do with the branch")),
    }
    Ok(Redirect::to(&back).into_response())
}

impl Branches {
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
