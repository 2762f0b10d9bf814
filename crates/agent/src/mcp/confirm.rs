//! Lets the person adopt or reject cards without leaving the conversation.
//!
//! The host shows the form and returns the answer, so the model sees neither.

use std::time::Duration;

use memcourt_core::CardId;
use memcourt_service::{ChangeState, Error, Operation, Result, Service};
use rmcp::RoleServer;
use rmcp::model::{
    CallToolResponse, ElicitRequest, InputRequest, InputRequiredResult, InputResponses, JsonObject,
    ProtocolVersion, RequestStateCodec, SealOptions,
};
use rmcp::service::RequestContext;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::form::Form;
use super::{Backend, reply};

const FORM: &str = "confirm";
const FORM_LASTS: Duration = Duration::from_secs(12 * 60 * 60);

pub(super) fn can_ask(context: &RequestContext<RoleServer>) -> bool {
    // A client that names no mode can show forms.
    let modes = context.client_capabilities().and_then(|capabilities| capabilities.elicitation);
    modes.is_some_and(|modes| modes.form.is_some() || modes.url.is_none())
}

/// One tool call that may put a form to the person.
pub(super) struct Asking<'a, B> {
    backend: &'a B,
    context: &'a RequestContext<RoleServer>,
    /// The tool and its arguments. An answer counts only for the call that asked.
    call: Vec<u8>,
}

/// What the client holds, signed, until it calls again with the answer.
#[derive(Serialize, Deserialize)]
struct Pending {
    form: Form,
    /// The reply to the write that led to the form.
    recorded: Option<Value>,
}

impl<'a, B: Backend> Asking<'a, B> {
    pub fn new(
        backend: &'a B,
        context: &'a RequestContext<RoleServer>,
        tool: &str,
        arguments: &JsonObject,
    ) -> Self {
        let call = memcourt_core::ledger::canonical(&json!([tool, arguments])).unwrap_or_default();
        Self { backend, context, call: call.into_bytes() }
    }

    pub async fn confirm(&self, card: Option<String>) -> Result<CallToolResponse> {
        let identify = move |service: &Service| card.map(|card| service.view()?.identify(&card)).transpose();
        let first = self.backend.with_service(false, identify).await?;
        if !can_ask(self.context) {
            return Ok(reply::of(unanswered(
                &Vec::from_iter(first),
                "This host cannot put a question to the user.",
                None,
            )));
        }
        self.ask(first, None).await
    }

    /// The card is on record, so the reply says so even if no form can be shown.
    pub async fn after_write(&self, card: CardId, recorded: Value) -> CallToolResponse {
        self.ask(Some(card), Some(recorded.clone())).await.unwrap_or_else(|error| {
            reply::of(unanswered(&[card], &format!("The user could not be asked: {error}."), Some(recorded)))
        })
    }

    pub async fn resume(&self, state: String, answers: Option<InputResponses>) -> Result<CallToolResponse> {
        let pending = self.backend.with_service(false, codec).await?.open_json_with(&state, &self.call);
        let pending = pending.map_err(|_| {
            Error::invalid("this answers another question, or has expired; call `confirm` again")
        })?;
        self.settle(pending, answers.and_then(|mut answers| answers.remove(FORM)).unwrap_or_default()).await
    }

    async fn ask(&self, first: Option<CardId>, recorded: Option<Value>) -> Result<CallToolResponse> {
        let Some(form) = self.backend.with_service(false, move |service| Form::of(service, first)).await?
        else {
            return Ok(reply::of(json!({ "outcome": "Nothing waits that a form can settle." })));
        };
        let (request, pending) = (form.request()?, Pending { form, recorded });
        // Since this revision a server sends no requests: the client calls again with the answer.
        if self
            .context
            .protocol_version()
            .is_some_and(|used| used.as_str() >= ProtocolVersion::V_2026_07_28.as_str())
        {
            let options = SealOptions::new().associated_data(&self.call).ttl(FORM_LASTS);
            let state = self.backend.with_service(false, codec).await?.seal_json_with(&pending, &options);
            let state =
                state.map_err(|error| Error::failed(format!("the form cannot be signed: {error}")))?;
            let forms = [(FORM.to_owned(), InputRequest::Elicitation(ElicitRequest::new(request)))];
            return Ok(InputRequiredResult::new(Some(forms.into()), Some(state)).into());
        }
        let answer = self.context.ct.run_until_cancelled(self.context.peer.create_elicitation(request)).await;
        self.settle(pending, json!(answer.and_then(Result::ok))).await
    }

    async fn settle(&self, Pending { form, recorded }: Pending, answer: Value) -> Result<CallToolResponse> {
        let (cards, left_out) = (form.cards(), form.left_out);
        let mut rulings =
            self.backend.with_service(true, move |service| form.settle(service, &answer)).await?;
        let outcomes = rulings.iter().map(|ruling| {
            let (record, card) = (&ruling.record, ruling.card.as_ref());
            json!({ "card": record.subject, "act": record.act, "verdict": record.verdict(), "state": card.map(|card| card.state) })
        });
        let settled = Vec::from_iter(outcomes);
        // A refusal must not be hidden behind a success.
        rulings.sort_by_key(|ruling| ruling.is_accepted());
        let accepted = rulings.iter().filter(|ruling| ruling.is_accepted()).count();
        let mut value = match rulings.first_mut() {
            Some(ruling) => {
                ChangeState::spell_out(ruling, &|step| super::wording::as_tool(step, true));
                reply::ruling(ruling, json!(ruling))
            }
            None => unanswered(&cards, "The user did not decide.", recorded),
        };
        if cards.len() + left_out > 1 {
            (value["still_waiting"], value["settled"]) =
                (json!(cards.len() + left_out - accepted), json!(settled));
        }
        Ok(reply::of(value))
    }
}

/// The key follows from the person's signing key and the memory, so a form outlasts a restart of the server.
fn codec(service: &Service) -> Result<RequestStateCodec> {
    let label = format!("memcourt form for {}", service.view()?.head().ledger);
    let key = service.signer()?.sign(label.as_bytes()).to_string();
    RequestStateCodec::try_new(key).map_err(|error| Error::failed(error.to_string()))
}

fn unanswered(cards: &[CardId], cause: &str, recorded: Option<Value>) -> Value {
    let which = cards.first().map_or("What waits".into(), |card| format!("Card {card}"));
    let mut value = recorded.unwrap_or_default();
    let said = value["outcome"].as_str().map(|said| format!("{said} ")).unwrap_or_default();
    value["outcome"] =
        format!("{said}{cause} {which} is unchanged; they can settle it with `memcourt review --all`.")
            .into();
    value
}
