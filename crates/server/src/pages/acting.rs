//! The forms that act on one card.

use std::sync::Arc;

use axum::extract::{Path, State};
use axum::http::Method;
use memcourt_core::LinkType;
use memcourt_service::{Affirm, ChangeLinks, ChangeState, Forget};

use super::forgetting;
use super::form::Posted;
use super::frame::{Frame, show_again, show_ruling};
use crate::app::App;
use crate::caller::{AsAgent, AtLeast};
use crate::problem::{Problem, Reply};

/// In place of an act: this side of a conflict holds, and supersedes the others that were shown.
pub const HOLDS: &str = "holds";
/// This card holds together with the others that were shown.
pub const BOTH_HOLD: &str = "both";

/// `choice` is `ACT:CARD`.
pub async fn act(
    AtLeast(caller): AsAgent,
    State(app): State<Arc<App>>,
    method: Method,
    form: Posted,
) -> Reply {
    let unchosen = || Problem::invalid("no act was chosen; go back and choose one");
    let (act, card) = form.values.get("choice").split_once(':').ok_or_else(unchosen)?;
    let (card, why, mut saw, key) = (card.to_owned(), form.why(), form.saw()?, form.key.as_deref());
    let submitted = match act {
        HOLDS | BOTH_HOLD => {
            let kind = if act == HOLDS { LinkType::Supersedes } else { LinkType::Compatible };
            let others = saw.keys().map(ToString::to_string).filter(|id| *id != card).collect();
            caller.submit(key, ChangeLinks { saw, ..ChangeLinks::new(&card, kind, others, why) }).await
        }
        "affirm" => {
            let (evidence, drift) = (form.values.lines("cite"), form.values.text("drift"));
            caller.submit(key, Affirm { card: card.clone(), why, evidence, drift, saw }).await
        }
        "forget" if !form.values.has("sure") => {
            return Err(Problem::invalid(
                "forgetting cannot be undone; go back and tick the box to go ahead",
            ));
        }
        "forget" => {
            let also = forgetting::ticked(&form.values);
            // A card that was offered and left may change freely.
            saw.retain(|id, _| id.as_str() == card || also.iter().any(|also| id.as_str() == also));
            caller
                .forget(&app, key, Forget { card: card.clone(), why: form.values.text("reason"), also, saw })
                .await
        }
        act => {
            caller
                .submit(
                    key,
                    ChangeState { card: card.clone(), act: act.parse().map_err(|_| unchosen())?, why, saw },
                )
                .await
        }
    };
    match submitted {
        Ok(ruling) => Ok(show_ruling(form.values.get("back"), &ruling.record)),
        Err(problem) => {
            let frame = Frame::new(&app, caller, &method, &format!("/cards/{card}"))?;
            show_again(problem, frame, async |frame| super::card::page(frame, Path(card)).await).await
        }
    }
}

pub async fn link(AtLeast(caller): AsAgent, Path(card): Path<String>, form: Posted) -> Reply {
    let kind = form.values.parsed("type")?.ok_or_else(|| Problem::invalid("choose how the cards relate"))?;
    let (to, remove) = (form.values.lines("to"), form.values.has("remove"));
    let request = ChangeLinks { card, kind, to, remove, why: form.why(), saw: form.saw()? };
    let ruling = caller.submit(form.key.as_deref(), request).await?;
    Ok(show_ruling(form.values.get("back"), &ruling.record))
}
