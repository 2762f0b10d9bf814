//! What agents have left behind, and what the next one will be told.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_agent::{Capsule, SessionDebt};
use memcourt_core::{CardView, Cards, Kind, Lookup, State};
use memcourt_service::{Result, Service};

use super::form::Posted;
use super::frame::{Frame, render, show_again};
use super::words::{self, Recorded, Shown};
use crate::api::agents::Waiver;
use crate::caller::{AsEditor, AtLeast};
use crate::problem::Reply;

const SHOWN: usize = 15;

#[derive(Template)]
#[template(path = "agents.html")]
struct Agents {
    frame: Frame,
    handoffs: Vec<CardView>,
    /// A damaged record of sessions must not read as "no debt", or hide the rest of the page.
    debts: Result<Vec<SessionDebt>>,
    /// The first few, and how many there are.
    drifted: Vec<CardView>,
    drifted_in_all: usize,
    has_files: bool,
    capsule: Capsule,
}

pub async fn page(frame: Frame) -> Reply {
    let prompt = frame.query.text("prompt");
    let drift = frame.caller.scan_cached(|view, cache| {
        let all = view.drifted(cache)?;
        Ok((view.briefs(&all[..all.len().min(SHOWN)])?, all.len()))
    });
    let (drifted, drifted_in_all) = drift.await?;
    let read = frame.caller.read(move |service| {
        let debts = service.workspace().map_or(Ok(Vec::new()), memcourt_agent::open_debt);
        Ok((
            handoffs(service)?,
            debts,
            service.root().is_some(),
            memcourt_agent::capsule(service, prompt.as_deref())?,
        ))
    });
    let (handoffs, debts, has_files, capsule) = read.await?;
    render(&Agents { frame, handoffs, debts, drifted, drifted_in_all, has_files, capsule })
}

fn handoffs(service: &Service) -> Result<Vec<CardView>> {
    let view = service.view()?;
    view.briefs(&view.find(&Lookup::Kind(Kind::Handoff), &[State::Current], SHOWN)?)
}

pub async fn close_debt(AtLeast(caller): AsEditor, frame: Frame, form: Posted) -> Reply {
    let waiver = Waiver { session: form.values.get("session").to_owned(), saw: form.values.text("version") };
    match waiver.apply(&caller).await {
        Ok(_) => Ok(Redirect::to("/agents").into_response()),
        Err(problem) => show_again(problem, frame, page).await,
    }
}
