//! Creating and revoking tokens.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use jiff::{SignedDuration, Timestamp};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::caller::AsAdmin;
use crate::problem::{Reply, blocking};
use crate::{Grant, Role, Token};

#[derive(Template)]
#[template(path = "tokens.html")]
struct TokensPage {
    frame: Frame,
    tokens: Vec<Token>,
    created: Option<Grant>,
}

pub async fn page(_: AsAdmin, frame: Frame) -> Reply {
    show(frame, None).await
}

pub async fn change(_: AsAdmin, frame: Frame, form: Posted) -> Reply {
    let (state, actor, values) = (frame.caller.state.clone(), frame.caller.actor(), form.values);
    if let Some(id) = values.text("revoke") {
        blocking(move || state.revoke_token(&actor, &id)).await?;
        return Ok(Redirect::to("/tokens").into_response());
    }
    let (role, days) = (values.parsed("role")?.unwrap_or(Role::Reader), values.parsed::<u16>("days")?);
    let expires = days.map(|days| Timestamp::now() + SignedDuration::from_hours(24 * i64::from(days)));
    let request = frame.caller.request_id(form.key.as_deref())?;
    let created =
        blocking(move || state.create_token_once(&actor, role, values.text("name"), expires, request))
            .await?;
    show(frame, Some(created)).await
}

async fn show(frame: Frame, created: Option<Grant>) -> Reply {
    let state = frame.caller.state.clone();
    render(&TokensPage { frame, tokens: blocking(move || state.tokens()).await?, created })
}
