//! What each tool does with the memory.

use std::ops::Range;

use memcourt_core::{Action, Actor, Authority, CardId, words};
use memcourt_service::{Amendment, NewCard, Question, Result, Ruling, Service};
use rmcp::model::JsonObject;
use serde_json::{Value, json};

use super::arguments::Arguments;
use super::{Claims, reply};
use crate::handoff::session_of;
use crate::{Caller, Notes};

const LARGEST_BUDGET: usize = 20_000;
const DEFAULT_MATCHES: usize = 10;
const MOST_MATCHES: usize = 50;
const TEXT_PAGE_BYTES: usize = 8_000;
const LATEST_EVENTS: usize = 20;
/// Where hosts put the ID that their hooks know as `tool_use_id`.
const CALL_ID_KEYS: [&str; 2] = ["callId", "claudecode/toolUseId"];

pub(super) struct Call {
    pub actor: Actor,
    pub arguments: Arguments,
    pub caller: Caller,
    pub claims: Box<dyn Claims>,
    /// The `confirm` tool would reach a person.
    pub can_confirm: bool,
}

words! {
    #[derive(Default)]
    Revision, "action" {
        #[default]
        Amend = "amend",
        Reject = "reject",
        Retire = "retire",
        Reopen = "reopen",
    }
}

/// One server may outlive many sessions, so only the call itself can say which it belongs to.
pub(super) fn caller(meta: &JsonObject) -> Caller {
    let text = |key: &str| meta.get(key)?.as_str().map(str::to_owned);
    Caller { session: text("sessionId"), call_id: CALL_ID_KEYS.into_iter().find_map(text) }
}

pub(super) fn ask(service: &Service, Call { mut arguments, .. }: Call) -> Result<Value> {
    let mut question = Question::new(arguments.required::<String>("question")?);
    question.as_of = arguments.optional("as_of")?;
    question.explain = arguments.optional("explain")?.unwrap_or_default();
    question.budget = arguments.optional("budget")?.unwrap_or(question.budget).min(LARGEST_BUDGET);
    arguments.finish()?;
    Ok(reply::recalled(json!(service.ask(&question)?)))
}

pub(super) fn search(service: &Service, Call { mut arguments, .. }: Call) -> Result<Value> {
    let query: String = arguments.required("query")?;
    let limit = arguments.optional("limit")?.unwrap_or(DEFAULT_MATCHES).min(MOST_MATCHES);
    arguments.finish()?;
    Ok(reply::recalled(json!({ "cards": service.search(&query, limit)? })))
}

pub(super) fn show(service: &Service, Call { mut arguments, .. }: Call) -> Result<Value> {
    let name: String = arguments.required("id")?;
    let offset: usize = arguments.optional("offset")?.unwrap_or_default();
    arguments.finish()?;
    let (id, events) = service.why(&name)?;
    // A request that was refused has a history, and no card.
    let exists = events.iter().flat_map(|event| &event.changes).any(|change| change.after.id == id);
    let mut card = exists.then(|| service.show(id.as_str())).transpose()?;
    let text = card.as_mut().map(|card| std::mem::take(&mut card.text));
    let earlier = events.len().saturating_sub(LATEST_EVENTS);
    let history: Vec<Value> = events.iter().skip(earlier).map(|event| reply::event(event, id)).collect();
    let mut shown = reply::recalled(json!({ "card": card, "events": history, "earlier_events": earlier }));
    if let Some(text) = text {
        // The page goes in after all else has been cut to fit, so that reading on skips nothing.
        reply::fit(&mut shown, TEXT_PAGE_BYTES + 100);
        let page = page(&text, offset);
        shown["next_offset"] = json!((page.end < text.len()).then_some(page.end));
        if page.len() < text.len() {
            shown["card"]["abridged"] = true.into();
        }
        shown["card"]["text"] = json!(text.get(page));
    }
    Ok(shown)
}

/// As much of `text` from `offset` on as makes a page once it is escaped.
fn page(text: &str, offset: usize) -> Range<usize> {
    let (start, mut length) = (text.floor_char_boundary(offset), TEXT_PAGE_BYTES);
    loop {
        let page = start..text.floor_char_boundary(start + length);
        if json!(text.get(page.clone())).to_string().len() <= TEXT_PAGE_BYTES {
            return page;
        }
        length = length * 7 / 8;
    }
}

pub(super) fn capsule(service: &Service, Call { mut arguments, .. }: Call) -> Result<Value> {
    let task: Option<String> = arguments.optional("task")?;
    arguments.finish()?;
    // Its own frame marks it as untrusted.
    Ok(json!(crate::capsule(service, task.as_deref())?))
}

pub(super) fn remember(service: &Service, mut call: Call) -> Result<Value> {
    let text = call.arguments.required("text")?;
    // A claim that names no authority raises nothing either.
    let claim: Option<Value> = call.arguments.optional("authority")?;
    let mut new: NewCard = call.arguments.rest()?;
    (new.text, new.authority) = (text, claim.and_then(|claim| claim.as_str()?.parse::<Authority>().ok()));
    Ok(ruled(service.remember(&call.actor, new)?, call.can_confirm))
}

pub(super) fn revise(service: &Service, mut call: Call) -> Result<Value> {
    let (id, why): (String, String) = (call.arguments.required("id")?, call.arguments.required("why")?);
    let action: fn(CardId) -> Action = match call.arguments.optional("action")?.unwrap_or_default() {
        Revision::Amend => {
            let amendment: Amendment = call.arguments.rest()?;
            return Ok(ruled(service.amend(&call.actor, &id, amendment, &why)?, call.can_confirm));
        }
        Revision::Reject => |card| Action::Reject { card },
        Revision::Retire => |card| Action::Retire { card },
        Revision::Reopen => |card| Action::Reopen { card },
    };
    call.arguments.finish()?;
    Ok(ruled(service.act(&call.actor, &id, action, &why)?, call.can_confirm))
}

pub(super) fn handoff(service: &Service, call: Call) -> Result<Value> {
    let Call { mut arguments, actor, mut caller, claims, .. } = call;
    let task: Option<String> = arguments.optional("claim")?;
    let notes = Notes {
        text: arguments.required("text")?,
        next: arguments.optional("next")?.unwrap_or_default(),
        questions: arguments.optional("questions")?.unwrap_or_default(),
        evidence: arguments.optional("evidence")?.unwrap_or_default(),
        topic: arguments.optional("topic")?,
        checkpoint: arguments.optional("checkpoint")?.unwrap_or(false) || task.is_some(),
    };
    // What the host says comes before what the model says.
    let named = arguments.optional("session")?;
    if caller.session.is_none() && caller.call_id.is_none() {
        caller.session = named;
    }
    arguments.finish()?;
    let answer = task.map(|task| claims.take(service, &task, session_of(service, &caller))).transpose()?;
    if let Some(taken) = answer.as_ref().filter(|answer| !answer.granted) {
        let outcome =
            "Someone else holds this task, so nothing was recorded. Tell the user, or choose other work.";
        return Ok(reply::recalled(json!({ "granted": false, "claim": taken.claim, "outcome": outcome })));
    }
    let mut receipt = crate::hand_off(service, &actor, notes, &caller)?;
    if let Some(Err(error)) = receipt.ends().map(|session| claims.end(session)) {
        receipt
            .ruling
            .notices
            .push(format!("The notes are recorded, but claims last until they expire: {error}."));
    }
    let mut value = json!(receipt);
    if let Some(answer) = answer {
        (value["granted"], value["claim"]) = (true.into(), json!(answer.claim));
    }
    Ok(reply::ruling(&receipt.ruling, value))
}

fn ruled(mut ruling: Ruling, can_confirm: bool) -> Value {
    let waiting = ruling.card.as_ref().filter(|card| card.state.is_pending() && ruling.is_accepted());
    if let Some(id) = waiting.map(|card| card.id).filter(|_| can_confirm) {
        ruling
            .notices
            .push(format!("If the user has decided this, call `confirm` with id {id} to ask them now."));
    }
    reply::ruling(&ruling, json!(ruling))
}
