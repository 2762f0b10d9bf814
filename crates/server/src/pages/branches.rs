//! What-if branches, and what merging one would do.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::Action;
use memcourt_service::{Branch, BranchReport, BranchState};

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
    let chosen = frame.query.text("branch");
    let read = frame.caller.scan(move |service| {
        let all: Vec<Branch> = service.branches()?.into_iter().rev().collect();
        let open =
            all.iter().find(|branch| branch.state == BranchState::Open).map(|branch| branch.id.to_string());
        Ok((all, chosen.or(open).map(|name| service.diff(&name)).transpose()?))
    });
    let (all, report) = read.await?;
    render(&Branches { frame, all, report })
}

pub async fn change(AtLeast(caller): AsAgent, mut frame: Frame, form: Posted) -> Reply {
    let [name, why] = ["branch", "reason"].map(|field| form.values.get(field).to_owned());
    let back = address("/branches", &[("branch", &name)]);
    match form.values.get("act") {
        "open" => {
            caller
                .write(move |service, actor| service.open_branch(actor, &name, Some(&why)).map(drop))
                .await?
        }
        act @ ("merge" | "drop") => {
            frame.query.set("branch", &name);
            let (merges, saw) = (act == "merge", form.values.text("version"));
            let closed = caller.write(move |service, actor| match merges {
                true => service.merge(actor, &name, &why, saw.as_deref()).map(drop),
                false => service.drop_branch(actor, &name, &why, saw.as_deref()).map(drop),
            });
            if let Err(problem) = closed.await {
                return show_again(problem, frame, page).await;
            }
        }
        "remember" => {
            let (new, caller) = (new_card(&form.values)?, Caller { branch: Some(name), ..caller });
            let ruling = caller
                .submit(form.plea()?, |service| Ok(Action::Remember { draft: service.draft(new)? }))
                .await?;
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
