//! What agents have left behind, and what the next one will be told.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_agent::{Capsule, CloseDebt, ListDebt, SessionDebt, ShowCapsule};
use memcourt_core::{CardView, Kind};
use memcourt_service::{CheckEvidence, Drift, ListCards, Result};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::caller::{AsEditor, AtLeast};
use crate::problem::Reply;

const SHOWN: usize = 15;

#[derive(Template)]
#[template(path = "agents.html")]
struct Agents {
    frame: Frame,
    handoffs: Vec<CardView>,
    /// A damaged record of sessions must not read as "no debt", or hide the rest of the page.
    debts: Result<Vec<SessionDebt>, String>,
    /// `None` while the files are being checked.
    drift: Option<Drift>,
    capsule: Capsule,
}

pub async fn page(frame: Frame) -> Reply {
    let prompt = frame.query.text("prompt");
    let drift = frame.unless_slow(CheckEvidence { cursor: None, limit: Some(SHOWN) }).await?;
    let debts = frame
        .caller
        .call(ListDebt {})
        .await
        .map(|debt| debt.sessions)
        .map_err(|problem| problem.message.text);
    let latest = ListCards {
        kind: Some(Kind::Handoff),
        limit: Some(SHOWN),
        newest_first: true,
        brief: true,
        ..ListCards::default()
    };
    let (handoffs, capsule) =
        (frame.caller.call(latest).await?.cards, frame.caller.call(ShowCapsule { prompt }).await?);
    render(&Agents { frame, handoffs, debts, drift, capsule })
}

pub async fn close_debt(AtLeast(caller): AsEditor, form: Posted) -> Reply {
    let request =
        CloseDebt { session: form.values.get("session").to_owned(), saw: form.values.text("version") };
    caller.call(request).await?;
    Ok(Redirect::to("/agents").into_response())
}
