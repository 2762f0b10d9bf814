//! The forms that act on one card.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::Method;
use memcourt_core::LinkType;

use super::forgetting;
use super::form::Posted;
use super::frame::{Frame, show_again, show_ruling};
use crate::acts::CardAct;
use crate::app::App;
use crate::caller::{AsAgent, AtLeast};
use crate::problem::{Problem, Reply};

/// In place of an act: this side of a conflict holds, and supersedes the others that were shown.
pub const HOLDS: &str = "holds";

/// `choice` is `ACT:CARD`.
pub async fn act(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    method: Method,
    form: Posted,
) -> Reply {
    let unchosen = || Problem::invalid("no act was chosen; go back and choose one");
    let (act, card) = form.values.get("choice").split_once(':').ok_or_else(unchosen)?;
    let (card, mut plea) = (card.to_owned(), form.plea()?);
    let ruling = if act == HOLDS {
        let others: Vec<String> =
            plea.saw.iter().map(|(id, _)| id.to_string()).filter(|id| *id != card).collect();
        caller
            .submit(plea, move |service| service.linking(&card, LinkType::Supersedes, &others, false))
            .await?
    } else {
        let act: CardAct = act.parse().map_err(|_| unchosen())?;
        if act == CardAct::Forget && !form.values.has("sure") {
            return Err(Problem::invalid(
                "forgetting cannot be undone; go back and tick the box to go ahead",
            ));
        }
        if act == CardAct::Forget {
            plea.also = forgetting::ticked(&form.values);
            // A card that was offered and left may change freely.
            plea.saw
                .retain(|(id, _)| id.as_str() == card || plea.also.iter().any(|also| id.as_str() == also));
        }
        match act.submit(&app, &caller, card.clone(), plea).await {
            Ok(ruling) => ruling,
            Err(problem) => {
                let frame = Frame::new(&app, caller, &method, &format!("/cards/{card}"))?;
                return show_again(problem, frame, async |frame| super::card::page(frame, Path(card)).await)
                    .await;
            }
        }
    };
    Ok(show_ruling(form.values.get("back"), &ruling.record))
}

pub async fn link(AtLeast(caller): AsAgent, Path(card): Path<String>, form: Posted) -> Reply {
    let kind = form.values.parsed("type")?.ok_or_else(|| Problem::invalid("choose how the cards relate"))?;
    let (others, remove) = (form.values.lines("to"), form.values.has("remove"));
    let ruling =
        caller.submit(form.plea()?, move |service| service.linking(&card, kind, &others, remove)).await?;
    Ok(show_ruling(form.values.get("back"), &ruling.record))
}
