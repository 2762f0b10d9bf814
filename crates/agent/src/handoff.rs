//! Deliberate notes for the next session, and the receipt that closes this one's debt.

use memcourt_core::card::Handoff;
use memcourt_core::{Actor, EventId, Nonce, Proposal, State};
use memcourt_service::{ErrorKind, NewCard, Result, Ruling, Service, keys};
use serde::Serialize;

use crate::sessions::{Mark, PATIENCE, Sessions, session_name};

/// What an agent leaves behind.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Notes {
    /// What was done.
    pub text: String,
    pub next: Vec<String>,
    pub questions: Vec<String>,
    /// `PATH` or `PATH:FROM-TO`, absolute or relative to the workspace.
    pub evidence: Vec<String>,
    pub topic: Option<String>,
    /// The work is still in progress.
    pub checkpoint: bool,
}

/// What a door knows of the session that calls it.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct Caller {
    pub session: Option<String>,
    /// The host's ID for the tool call. The session that announced it counts before `session`.
    pub call_id: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Receipt {
    #[serde(flatten)]
    pub ruling: Ruling,
    pub receipt: Closing,
}

impl Receipt {
    /// The session whose work this ends, and so its claims; empty if it has no name. A checkpoint ends none.
    pub fn ends(&self) -> Option<&str> {
        let handoff = self.ruling.card.as_ref().filter(|_| self.ruling.is_accepted())?.handoff.as_ref()?;
        (!handoff.checkpoint).then(|| handoff.session.as_deref().unwrap_or_default())
    }
}

/// What a handoff closed. It only reports: showing it to a hook closes nothing.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Closing {
    pub event: EventId,
    pub session: Option<String>,
    /// How many write-capable tool calls it covers.
    pub closed: usize,
}

/// Records the notes, and closes the debt that the caller's session had when it called.
pub fn hand_off(service: &Service, actor: &Actor, notes: Notes, caller: &Caller) -> Result<Receipt> {
    hand_off_once(service, actor, notes, caller, keys::nonce()?)
}

/// [`hand_off`] as the proposal `id`, so that a repeat gets the first ruling.
pub fn hand_off_once(
    service: &Service,
    actor: &Actor,
    notes: Notes,
    caller: &Caller,
    id: Nonce,
) -> Result<Receipt> {
    let named = caller.session.as_deref().and_then(session_name);
    // The mark is taken first, so that work which begins during the write stays open.
    let marked = mark(service, named.as_deref(), caller.call_id.as_deref());
    let joined = marked.as_ref().ok().and_then(Option::as_ref).and_then(|(_, mark)| mark.as_ref());
    let session = joined.map(|mark| mark.session.clone()).or(named);

    let mut new = NewCard::new(notes.text);
    (new.topic, new.evidence) = (notes.topic, notes.evidence);
    let (next, questions) = (filled(notes.next), filled(notes.questions));
    let handoff = Handoff { session: session.clone(), checkpoint: notes.checkpoint, next, questions };
    let proposal = Proposal::new(id, service.handing_off(actor, new, handoff)?, None);
    let mut ruling = match (service.submit(actor, proposal), &marked) {
        // The notes are safe in the outbox, and an agent that is offline can do no more.
        (Err(pending), Ok(Some((sessions, Some(mark))))) if pending.kind() == ErrorKind::Pending => {
            sessions.write(|book| book.close(mark)).ok();
            return Err(pending);
        }
        (ruling, _) => ruling?,
    };

    let stands =
        ruling.is_accepted() && ruling.card.as_ref().is_some_and(|card| card.state == State::Current);
    let closed = match marked {
        _ if !stands => Ok(0),
        Ok(Some((sessions, Some(mark)))) => sessions.write(|book| book.close(&mark)),
        Ok(Some((sessions, None))) if session.is_none() => sessions.debts().map(|debts| {
            if !debts.is_empty() {
                ruling.notices.push(NO_SESSION.to_owned());
            }
            0
        }),
        other => other.map(|_| 0),
    };
    let closed = closed.unwrap_or_else(|error| {
        ruling.notices.push(format!("The notes are recorded, but no debt was closed: {error}."));
        0
    });
    Ok(Receipt { receipt: Closing { event: ruling.record.event, session, closed }, ruling })
}

/// The session that a handoff from this caller would name.
pub(crate) fn session_of(service: &Service, caller: &Caller) -> Option<String> {
    let named = caller.session.as_deref().and_then(session_name);
    let marked = mark(service, named.as_deref(), caller.call_id.as_deref()).ok().flatten();
    marked.and_then(|(_, mark)| mark).map(|mark| mark.session).or(named)
}

const NO_SESSION: &str = "No debt was closed, because it is not known which session this is: none was named, and no \
    single one announced this call. To see the sessions with open work: memcourt debt";

fn mark(
    service: &Service,
    session: Option<&str>,
    call: Option<&str>,
) -> Result<Option<(Sessions, Option<Mark>)>> {
    let opened = service.workspace().map(|workspace| Sessions::existing(workspace, PATIENCE)).transpose()?;
    let Some(sessions) = opened.flatten() else { return Ok(None) };
    let mark = sessions.write(|book| book.mark(session, call))?;
    Ok(Some((sessions, mark)))
}

fn filled(items: Vec<String>) -> Vec<String> {
    items.iter().map(|item| item.trim().to_owned()).filter(|item| !item.is_empty()).collect()
}
