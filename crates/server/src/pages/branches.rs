//! What-if branches, and what merging one would do.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_memory::{Branch, BranchReport};

use super::form::Posted;
use super::frame::{Frame, address, render};
use super::words::{self, Recorded, Shown};
use crate::caller::{AsAgent, AtLeast};
use crate::problem::{Problem, Reply};

#[derive(Template)]
#[template(path = "branches.html")]
struct Branches {
    frame: Frame,
    all: Vec<Branch>,
    report: Option<BranchReport>,
}

pub async fn page(frame: Frame) -> Reply {
    let chosen = frame.query.text("branch");
    let read = frame
        .caller
        .scan(move |memory| Ok((memory.branches()?, chosen.map(|name| memory.diff(&name)).transpose()?)));
    let (all, report) = read.await?;
    render(&Branches { frame, all, report })
}

pub async fn close(AtLeast(caller): AsAgent, form: Posted) -> Reply {
    let [name, why] = ["branch", "reason"].map(|field| form.values.get(field).to_owned());
    let back = address("/branches", &[("branch", &name)]);
    match form.values.get("act") {
        "merge" => caller.write(move |memory, actor| memory.merge(actor, &name, &why).map(drop)).await?,
        "drop" => caller.write(move |memory, actor| memory.drop_branch(actor, &name, &why).map(drop)).await?,
        _ => return Err(Problem::invalid("choose whether to merge the branch or to drop it")),
    }
    Ok(Redirect::to(&back).into_response())
}
