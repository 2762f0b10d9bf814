//! What each tool adds to the operation that it calls: bounds that suit a model, and the shape of the reply.

use std::ops::Range;

use memcourt_core::{Actor, Authority, CardId, CardView, State, words};
use memcourt_service::{
    Amend, Ask, CardHistory, CardRequest, ChangeState, EventList, ListCards, Operation, Remember, Result,
    Search, Service, ShowCard,
};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use super::arguments::request;
use super::wording::as_tool;
use super::{Claims, reply};
use crate::handoff::session_of;
use crate::{HandOff, ShowCapsule};

const LARGEST_BUDGET: usize = 20_000;
const USUAL_LISTED: usize = 20;
const MOST_CARDS: usize = 50;
const TEXT_PAGE_BYTES: usize = 8_000;
const LATEST_EVENTS: usize = 20;
/// Where hosts put the ID that their hooks know as `tool_use_id`.
const CALL_ID_KEYS: [&str; 2] = ["callId", "claudecode/toolUseId"];

pub(super) struct Call {
    pub actor: Actor,
    pub arguments: JsonObject,
    /// What the host says of the call. One server may outlive many sessions, so only this can say which it is of.
    pub meta: JsonObject,
    pub claims: Box<dyn Claims>,
    /// The `confirm` tool would reach a person.
    pub can_confirm: bool,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Show {
    /// A card's or an event's ID
    card: String,
    /// `next_offset`, to read on
    #[serde(default)]
    offset: usize,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct RememberOrAsk {
    /// The user has just said so; asks them to confirm it
    #[serde(default)]
    from_user: bool,
    #[serde(flatten)]
    #[schemars(with = "Remember")]
    rest: JsonObject,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Confirm {
    /// A card to put first, which may be an unconfirmed one
    pub card: Option<String>,
}

#[derive(Deserialize, JsonSchema)]
pub(super) struct Revise {
    /// Default amend
    #[serde(default)]
    action: Revision,
    #[serde(flatten)]
    #[schemars(with = "Amend")]
    rest: JsonObject,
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

#[derive(Deserialize, JsonSchema)]
pub(super) struct ClaimOrHandOff {
    /// In a team: a task you are starting. Makes this a checkpoint, or names who holds it
    claim: Option<String>,
    #[serde(flatten)]
    #[schemars(with = "HandOff")]
    rest: JsonObject,
}

pub(super) fn ask(service: &Service, call: Call) -> Result<Value> {
    let mut ask: Ask = request(call.arguments)?;
    ask.budget = ask.budget.map(|budget| budget.min(LARGEST_BUDGET));
    Ok(reply::recalled(json!(service.call(&call.actor, ask)?)))
}

pub(super) fn search(service: &Service, call: Call) -> Result<Value> {
    let mut search: Search = request(call.arguments)?;
    search.limit = search.limit.map(|limit| limit.min(MOST_CARDS));
    Ok(reply::recalled(json!(service.call(&call.actor, search)?)))
}

pub(super) fn list(service: &Service, call: Call) -> Result<Value> {
    let mut list = ListCards { brief: true, newest_first: true, ..request(call.arguments)? };
    list.limit = Some(list.limit.unwrap_or(USUAL_LISTED).clamp(1, MOST_CARDS));
    let mut listed = service.call(&call.actor, list)?;
    // A page that had to be cut to fit would skip cards, so a shorter one is given.
    while listed.cards.len() > 1 && !reply::fits(&json!(listed)) {
        listed.cards.truncate(listed.cards.len() / 2);
        listed.next = listed.cards.last().map(|last| last.id.to_string());
    }
    Ok(reply::recalled(json!(listed)))
}

pub(super) fn show(service: &Service, call: Call) -> Result<Value> {
    let Show { card, offset } = request(call.arguments)?;
    let EventList { card, events, .. } = service.call(&call.actor, CardHistory::of(card))?;
    let id = card.ok_or_else(|| memcourt_service::Error::failed("the history names no card"))?;
    // A request that was refused has a history, and no card.
    let exists = events.iter().flat_map(|event| &event.changes).any(|change| change.after.id == id);
    let mut card =
        exists.then(|| service.call(&call.actor, ShowCard { card: id.to_string() })).transpose()?;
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

pub(super) fn capsule(service: &Service, call: Call) -> Result<Value> {
    // Its own frame marks it as untrusted.
    Ok(json!(service.call(&call.actor, request::<ShowCapsule>(call.arguments)?)?))
}

/// The reply, and the card if it is one to put to the person now.
pub(super) fn remember(service: &Service, call: Call) -> Result<(Value, Option<CardId>)> {
    let RememberOrAsk { from_user, mut rest } = request(call.arguments)?;
    // A claim that names no authority raises nothing either.
    let claim = rest.remove("authority").and_then(|claim| claim.as_str()?.parse::<Authority>().ok());
    let mut new = Remember { authority: claim, ..request(rest)? };
    let is_only_proposed = new.state == State::Proposed;
    // It then waits, and is mentioned at every start, until the user has confirmed that they said it.
    if from_user && new.state == State::Current {
        new.state = State::Proposed;
    }
    let mut ruling = service.call(&call.actor, new)?;
    let contests_a_person = ruling.near.iter().any(|near| near.likely && !near.card.unconfirmed);
    let waits = |card: &&CardView| {
        card.state.is_pending()
            || (card.state == State::Current && card.unconfirmed && (from_user || contests_a_person))
    };
    let asked = ruling
        .card
        .as_ref()
        .filter(|_| ruling.is_accepted() && !is_only_proposed)
        .filter(waits)
        .map(|card| card.id);
    Remember::spell_out(&mut ruling, &|step| as_tool(step, call.can_confirm));
    Ok((reply::ruling(&ruling, json!(ruling)), asked))
}

pub(super) fn revise(service: &Service, mut call: Call) -> Result<Value> {
    let Revise { action, rest } = request(call.arguments)?;
    call.arguments = rest;
    if action == Revision::Amend {
        return write::<Amend>(service, call);
    }
    call.arguments.insert("act".into(), json!(action));
    write::<ChangeState>(service, call)
}

/// Any request that is answered with a ruling.
pub(super) fn write<R: CardRequest + DeserializeOwned>(service: &Service, call: Call) -> Result<Value> {
    let mut ruling = service.call(&call.actor, request::<R>(call.arguments)?)?;
    R::spell_out(&mut ruling, &|step| as_tool(step, call.can_confirm));
    Ok(reply::ruling(&ruling, json!(ruling)))
}

pub(super) fn handoff(service: &Service, call: Call) -> Result<Value> {
    let Call { arguments, actor, meta, claims, can_confirm } = call;
    let ClaimOrHandOff { claim, rest } = request(arguments)?;
    let mut notes: HandOff = request(rest)?;
    notes.checkpoint |= claim.is_some();
    // What the host says comes before what the model says.
    let text = |key: &str| meta.get(key)?.as_str().map(str::to_owned);
    notes.call_id = CALL_ID_KEYS.into_iter().find_map(text);
    notes.session = text("sessionId").or(notes.session.filter(|_| notes.call_id.is_none()));
    if notes.call_id.is_none() && notes.session.is_none() {
        notes.call_id = Some(crate::handoff::call_named_by(&notes.text));
    }

    let answer = claim.map(|task| claims.take(service, &task, session_of(service, &notes))).transpose()?;
    if let Some(taken) = answer.as_ref().filter(|answer| !answer.granted) {
        let outcome =
            "Someone else holds this task, so nothing was recorded. Tell the user, or choose other work.";
        return Ok(reply::recalled(json!({ "granted": false, "claim": taken.claim, "outcome": outcome })));
    }
    let mut receipt = service.call(&actor, notes)?;
    if let Some(Err(error)) = receipt.ends().map(|session| claims.end(session)) {
        let notice = format!("The notes are recorded, but claims last until they expire: {error}.");
        receipt.ruling.notices.push(notice.into());
    }
    HandOff::spell_out(&mut receipt, &|step| as_tool(step, can_confirm));
    let mut value = json!(receipt);
    if let Some(answer) = answer {
        (value["granted"], value["claim"]) = (true.into(), json!(answer.claim));
    }
    Ok(reply::ruling(&receipt.ruling, value))
}
