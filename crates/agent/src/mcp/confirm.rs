//! Lets the person adopt or reject a card without leaving the conversation.
//!
//! The host shows the form and returns the answer, so the model sees neither. Some hosts accept a
//! form unseen, so only an explicit choice in a required field counts.

use std::fmt::Write;

use memcourt_core::history::differences;
use memcourt_core::{Action, Actor, Card, CardId, CardView, Cards, Door};
use memcourt_service::{ChangeState, DryRun, Error, Operation, Result, Seen, Service, ShowCard, StateChange};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, ElicitRequest, ElicitRequestParams, InputRequest,
    InputRequiredResult, ProtocolVersion,
};
use rmcp::service::RequestContext;
use serde_json::{Value, json};

use super::{Backend, reply};

const FORM: &str = "confirm";
/// More would scroll out of a host's dialog, and be adopted unseen.
const LONGEST_QUESTION: usize = 4_000;
/// All of a card that its writer chose, and that has an effect.
const SHOWN: [&str; 14] = [
    "title",
    "text",
    "kind",
    "topic",
    "rationale",
    "fields",
    "scope",
    "evidence",
    "links",
    "handoff",
    "source",
    "date",
    "valid_from",
    "valid_until",
];

pub(super) fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    // A client that names no mode can show forms.
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

pub(super) async fn run(
    backend: &impl Backend,
    asked: ShowCard,
    request: CallToolRequestParams,
    context: &RequestContext<RoleServer>,
) -> Result<CallToolResponse> {
    let id = backend.with_service(false, move |service| service.view()?.identify(&asked.card)).await?;
    if !can_ask(context) {
        return Ok(unanswered(id, "This host cannot put a question to the user."));
    }
    let (seen, answer) = if let Some(state) = request.request_state {
        let seen = serde_json::from_str::<Seen>(&state).ok().filter(|seen| seen.contains_key(&id));
        let seen =
            seen.ok_or_else(|| Error::invalid("this answers another question; call `confirm` again"))?;
        (seen, request.input_responses.and_then(|mut answers| answers.remove(FORM)).unwrap_or_default())
    } else {
        let (question, seen) = backend.with_service(false, move |service| question(service, id)).await?;
        let form = form(&question)?;
        // Since this revision a server sends no requests: the client calls again with the answer.
        if context
            .protocol_version()
            .is_some_and(|used| used.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
        {
            let forms = [(FORM.to_owned(), InputRequest::Elicitation(ElicitRequest::new(form)))];
            return Ok(InputRequiredResult::new(Some(forms.into()), Some(json!(seen).to_string())).into());
        }
        let answer = context.ct.run_until_cancelled(context.peer.create_elicitation(form)).await;
        (seen, json!(answer.and_then(Result::ok)))
    };
    let act = match (answer["action"].as_str(), answer["content"]["decision"].as_str()) {
        (Some("accept"), Some("adopt")) => StateChange::Adopt,
        (Some("accept"), Some("reject")) => StateChange::Reject,
        _ => return Ok(unanswered(id, "The user did not decide.")),
    };
    let why = answer["content"]["why"].as_str().map(str::trim).filter(|why| !why.is_empty());
    let why = why.unwrap_or("Decided in a conversation with an agent").to_owned();
    let decision = ChangeState { card: id.to_string(), act, why, saw: seen };
    let ruling =
        backend.with_service(true, |service| service.call(&Actor::person(Door::Elicitation), decision));
    let mut ruling = ruling.await?;
    ChangeState::spell_out(&mut ruling, &|step| super::wording::as_tool(step, true));
    Ok(reply::of(reply::ruling(&ruling, json!(ruling))))
}

fn unanswered(id: CardId, cause: &str) -> CallToolResponse {
    let outcome = format!("{cause} Card {id} is unchanged; they can settle it with `memcourt review --all`.");
    reply::of(json!({ "outcome": outcome }))
}

fn form(question: &str) -> Result<ElicitRequestParams> {
    // The first choice is harmless, for a host that fills it in and a hand that presses Enter.
    let properties = json!({
        "decision": { "type": "string", "title": "Decision", "enum": ["not now", "adopt", "reject"] },
        "why": { "type": "string", "title": "Reason (optional)" },
    });
    let schema = json!({ "type": "object", "properties": properties, "required": ["decision"] });
    serde_json::from_value(json!({ "mode": "form", "message": question, "requestedSchema": schema }))
        .map_err(|error| Error::failed(format!("the form cannot be built: {error}")))
}

/// Says all that adopting the card would do.
fn question(service: &Service, id: CardId) -> Result<(String, Seen)> {
    let changed = service.call(&Actor::person(Door::Elicitation), DryRun(Action::Adopt { card: id }))?;
    let view = service.view()?;
    let asked = view.require(id)?;
    if changed.is_empty() {
        let (state, authority) = (asked.state, asked.authority);
        return Err(Error::invalid(format!(
            "card {id} is {state} on `{authority}` authority, and cannot be adopted as it stands; `show` gives its history"
        )));
    }
    let mut question = format!("Memcourt: adopt card {id} on your own authority?\n");
    let mut seen = Seen::from([(id, asked.version.event)]);
    for after in changed.iter().filter(|card| card.body.motion.is_none()) {
        let before = view.card(after.id)?;
        seen.extend(before.iter().map(|card| (card.id, card.version.event)));
        describe(&mut question, before.as_ref().filter(|card| card.id != id), after).ok();
    }
    if question.len() > LONGEST_QUESTION {
        return Err(Error::invalid(format!(
            "card {id} is too long to show in a form; the user can read and adopt it with `memcourt review --all`"
        )));
    }
    Ok((question.chars().map(|c| if is_deceptive(c) { '�' } else { c }).collect(), seen))
}

/// Values are written as JSON, so that no card can pass its words off as the question's own.
fn describe(out: &mut String, before: Option<&Card>, after: &Card) -> std::fmt::Result {
    if let Some(before) = before {
        let headline = json!(memcourt_core::text::excerpt(&before.body.headline(), 200));
        writeln!(out, "\nThis changes card {} ({}), {headline}", before.id, before.authority)?;
        return differences(before, after).iter().try_for_each(|change| {
            writeln!(out, "  {}: {} -> {}", json!(change.name), change.before, change.after)
        });
    }
    let mut card = CardView::stored(after);
    let citations: Vec<String> = card.evidence.drain(..).map(|cited| cited.citation()).collect();
    let mut values = json!(card);
    values["evidence"] = citations.into();
    let is_set = |value: &Value| ![json!(null), json!([]), json!({})].contains(value);
    writeln!(out)?;
    SHOWN
        .iter()
        .filter(|name| is_set(&values[name]))
        .try_for_each(|name| writeln!(out, "  {name}: {}", values[name]))
}

/// Characters that JSON lets through, and that hide or reorder text on a screen.
fn is_deceptive(c: char) -> bool {
    (c.is_control() && c != '\n')
        || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{e0000}'..='\u{e007f}')
}
