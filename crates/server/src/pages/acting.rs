//! The forms that act on cards, and the one that takes an act back.

use memcourt_core::{CardId, LinkType};
use memcourt_service::{
    Affirm, AllHold, CardHistory, ChangeLinks, ChangeState, Forget, ImportRecordAgain, ShowCard, Undo,
};

use super::forgetting;
use super::form::Posted;
use super::language::t;
use super::posting::{conclude, confirm};
use crate::Role;
use crate::caller::{AsAgent, AsEditor, AtLeast, Caller};
use crate::problem::{Problem, Reply};

/// `choice` is `ACT:CARD`. Beside the changes of state, the act may be `holds`, by which the card replaces the others
/// that were shown, or `both`, by which they all hold.
pub async fn act(AtLeast(caller): AsAgent, form: Posted) -> Reply {
    let unchosen = || Problem::invalid(t("Choose what to do."));
    let (act, card) = form.values.get("choice").split_once(':').ok_or_else(unchosen)?;
    let (card, why, mut saw, key) = (card.to_owned(), form.why(), form.saw()?, form.key.as_deref());
    let ruling = match act {
        "holds" => {
            let others = saw.keys().map(ToString::to_string).filter(|id| *id != card).collect();
            caller
                .submit(
                    key,
                    ChangeLinks { saw, ..ChangeLinks::new(&card, LinkType::Supersedes, others, why) },
                )
                .await?
        }
        "both" => caller.call(AllHold { saw, why }).await?,
        "import" => {
            return import_again(&caller, card.parse().map_err(|_| unchosen())?, form.values.get("back"))
                .await;
        }
        "affirm" => {
            let (evidence, drift) = (form.values.lines("cite"), form.values.text("drift"));
            caller.submit(key, Affirm { card, why, evidence, drift, saw }).await?
        }
        "forget" if !form.values.has("sure") => {
            return Err(Problem::invalid(t("This cannot be undone. Tick the box to go ahead.")));
        }
        "forget" => {
            let also = forgetting::ticked(&form.values);
            // A card that was offered and left may change freely.
            saw.retain(|id, _| id.as_str() == card || also.iter().any(|also| id.as_str() == also));
            caller.forget(key, Forget { card, why: form.values.text("reason"), also, saw }).await?
        }
        act => {
            caller
                .submit(key, ChangeState { card, act: act.parse().map_err(|_| unchosen())?, why, saw })
                .await?
        }
    };
    Ok(conclude(form.values.get("back"), ruling))
}

async fn import_again(caller: &Caller, card: CardId, back: &str) -> Reply {
    caller.require(Role::Editor)?;
    let report = caller.call(ImportRecordAgain(card)).await?;
    report.failure().map_or(Ok(()), Err)?;
    let now = caller.call(ShowCard { card: card.to_string() }).await?;
    let events = caller.call(CardHistory::of(card.as_str())).await?.events;
    match events.iter().rfind(|event| event.batch.is_some() && event.batch == report.import) {
        Some(event) => Ok(confirm(back, event)),
        None if now.stale => Err(Problem::invalid(t(
            "The file no longer has this record. Retire the card if it does not hold.",
        ))),
        None => Err(Problem::invalid(t("The card is up to date already."))),
    }
}

pub async fn undo(AtLeast(caller): AsEditor, form: Posted) -> Reply {
    let event = Some(form.values.get("event").to_owned());
    Ok(confirm(form.values.get("back"), &caller.undo(Undo { event, ..Undo::default() }).await?.record))
}
