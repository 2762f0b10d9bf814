//! Deliberate notes for the next session, and the receipt that closes this one's debt.

use memcourt_core::card::Handoff;
use memcourt_core::{Actor, EventId, Message, NextStep, Nonce, State};
use memcourt_service::{
    Error, ErrorKind, Once, Operation, RecordHandoff, Remember, Result, Ruling, Service, Work, keys,
};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::sessions::{Mark, PATIENCE, Sessions, session_name};

/// Leave notes for the next session
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
#[schemars(extend("required" = ["text"]))]
pub struct HandOff {
    /// What was done and how it was checked, with any task ID
    pub text: String,
    /// What remains
    pub next: Vec<String>,
    /// What is still open
    pub questions: Vec<String>,
    /// Project files, as PATH or PATH:FROM-TO; hashed now, re-checked at each recall
    pub evidence: Vec<String>,
    pub topic: Option<String>,
    /// The work is still in progress
    pub checkpoint: bool,
    /// Closes this session's debt, and supersedes its earlier handoff
    pub session: Option<String>,
    /// The host's ID for the tool call. The session that announced it counts before `session`.
    #[serde(skip)]
    pub call_id: Option<String>,
    /// The proposal's ID, so that a repeat gets the first ruling.
    #[serde(skip)]
    pub id: Option<Nonce>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct HandoffReceipt {
    #[serde(flatten)]
    pub ruling: Ruling,
    pub receipt: ClosedDebt,
}

impl HandoffReceipt {
    /// The session whose work this ends, and so its claims; empty if it has no name. A checkpoint ends none.
    pub fn ends(&self) -> Option<&str> {
        let handoff = self.ruling.card.as_ref().filter(|_| self.ruling.is_accepted())?.handoff.as_ref()?;
        (!handoff.checkpoint).then(|| handoff.session.as_deref().unwrap_or_default())
    }
}

/// What a handoff closed. It only reports: showing it to a hook closes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct ClosedDebt {
    pub event: EventId,
    pub session: Option<String>,
    /// How many write-capable tool calls it covers.
    pub closed: usize,
}

/// Records the notes, and closes the debt that the session had when it called.
impl Operation for HandOff {
    type Response = HandoffReceipt;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<HandoffReceipt> {
        let named = self.session.as_deref().and_then(session_name);
        // The mark is taken first, so that work which begins during the write stays open.
        let marked = mark(service, named.as_deref(), self.call_id.as_deref());
        let joined = marked.as_ref().ok().and_then(Option::as_ref).and_then(|(_, mark)| mark.as_ref());
        let session = joined.map(|mark| mark.session.clone()).or(named);

        let mut new = Remember::new(self.text);
        (new.topic, new.evidence) = (self.topic, self.evidence);
        let (next, questions) = (filled(self.next), filled(self.questions));
        let handoff = Handoff { session: session.clone(), checkpoint: self.checkpoint, next, questions };
        let request = Once(self.id.map_or_else(keys::nonce, Ok)?, RecordHandoff { card: new, handoff });
        let mut ruling = match (service.call(actor, request), &marked) {
            // The notes are safe in the outbox, and an agent that is offline can do no more.
            (Err(pending), Ok(Some((sessions, Some(mark))))) if pending.kind() == ErrorKind::Pending => {
                sessions.write(|transaction| transaction.close(mark)).ok();
                return Err(pending);
            }
            (ruling, _) => ruling?,
        };

        let stands =
            ruling.is_accepted() && ruling.card.as_ref().is_some_and(|card| card.state == State::Current);
        let closed = match marked {
            _ if !stands => Ok(0),
            Ok(Some((sessions, Some(mark)))) => sessions.write(|transaction| transaction.close(&mark)),
            Ok(Some((sessions, None))) if session.is_none() => sessions.debts().map(|debts| {
                if !debts.is_empty() {
                    ruling.notices.push(Message::new(NO_SESSION).then(NextStep::ListDebt));
                }
                0
            }),
            other => other.map(|_| 0),
        };
        let closed = closed.unwrap_or_else(|error| {
            ruling.notices.push(format!("The notes are recorded, but no debt was closed: {error}.").into());
            0
        });
        Ok(HandoffReceipt { receipt: ClosedDebt { event: ruling.record.event, session, closed }, ruling })
    }

    fn messages(receipt: &mut HandoffReceipt) -> Vec<&mut Message> {
        receipt.ruling.notices.iter_mut().collect()
    }

    fn failure(receipt: &HandoffReceipt) -> Option<Error> {
        receipt.ruling.failure()
    }
}

/// Where a host gives a call no ID, its hook and the server both know it by its notes.
pub(crate) fn call_named_by(notes: &str) -> String {
    format!("notes {notes}")
}

/// The session that a handoff from this caller would name.
pub(crate) fn session_of(service: &Service, caller: &HandOff) -> Option<String> {
    let named = caller.session.as_deref().and_then(session_name);
    let marked = mark(service, named.as_deref(), caller.call_id.as_deref()).ok().flatten();
    marked.and_then(|(_, mark)| mark).map(|mark| mark.session).or(named)
}

const NO_SESSION: &str = "No debt was closed, because it is not known which session this is: none was named, and no \
    single one announced this call.";

fn mark(
    service: &Service,
    session: Option<&str>,
    call: Option<&str>,
) -> Result<Option<(Sessions, Option<Mark>)>> {
    let opened = service.workspace().map(|workspace| Sessions::existing(workspace, PATIENCE)).transpose()?;
    let Some(sessions) = opened.flatten() else { return Ok(None) };
    let mark = sessions.write(|transaction| transaction.mark(session, call))?;
    Ok(Some((sessions, mark)))
}

fn filled(items: Vec<String>) -> Vec<String> {
    items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}
