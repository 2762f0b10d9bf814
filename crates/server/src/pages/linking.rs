//! Relating a card to another, which is found by its words.

use askama::Template;
use axum::extract::Path;
use memcourt_core::{CardView, LinkType, State};
use memcourt_service::{ChangeLinks, FindCards, ShowCard};

use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use super::posting::conclude;
use crate::caller::{AsAgent, AtLeast};
use crate::problem::{Problem, Reply};

const OFFERED: usize = 10;

#[derive(Template)]
#[template(path = "linking.html")]
struct LinkingPage {
    frame: Frame,
    card: CardView,
    /// Those that match the search, or else the newest.
    others: Vec<CardView>,
}

pub async fn page(_: AsAgent, frame: Frame, Path(name): Path<String>) -> Reply {
    let card = frame.caller.call(ShowCard { card: name }).await?;
    let states = State::ALL.iter().copied().filter(|state| *state != State::Forgotten).collect();
    let find = FindCards { words: frame.query.text("q"), states, places: 0..OFFERED, ..FindCards::default() };
    let mut others = frame.caller.call(find).await?.cards;
    // Cards of different ledgers cannot be linked.
    others.retain(|other| {
        other.id != card.id
            && other.motion.is_none()
            && (other.private, other.global) == (card.private, card.global)
    });
    render(&LinkingPage { frame, card, others })
}

/// `unlink` is `TYPE:CARD`.
pub async fn change(AtLeast(caller): AsAgent, Path(card): Path<String>, form: Posted) -> Reply {
    let unlink = form.values.get("unlink").split_once(':');
    let (kind, other) = unlink.unwrap_or((form.values.get("type"), form.values.get("to")));
    let kind = kind.parse().map_err(|_| Problem::invalid(t("Choose what to do.")))?;
    let (back, links) =
        (format!("/cards/{card}"), ChangeLinks::new(card, kind, vec![other.to_owned()], form.why()));
    let request = ChangeLinks { remove: unlink.is_some(), saw: form.saw()?, ..links };
    Ok(conclude(&back, caller.submit(form.key.as_deref(), request).await?))
}
