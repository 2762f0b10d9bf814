//! The loop: one action a turn, each validated and ruled on before the next is asked for.

use jiff::Timestamp;
use memcourt_core::{
    Action, Actor, CardId, Digest, Door, Fields, Message, NextStep, Nonce, Proposal, Verdict, words,
};
use memcourt_service::{Error, Result, Service, keys};
use serde::{Deserialize, Serialize};

use crate::event::{Event, Move, Validation};
use crate::reply::{Reply, Request, unknown};
use crate::ruling::{self, Resolution, TurnError};
use crate::{Case, Model, ModelError, Trouble, prompt};

pub const MOST_CALLS: usize = 8;
/// Proposals that reach the guard.
pub const MOST_PROPOSALS: usize = 3;
const MOST_INVALID_IN_A_ROW: usize = 2;

words! {
    /// Where the actions come from.
    Mode, "mode" {
        Live = "live",
        /// Recorded actions, ruled on afresh.
        Replay = "replay",
    }
}

words! {
    /// Whether a hearing goes on, or how it ended.
    Status, "status" {
        Open = "open",
        Finalized = "finalized",
        /// On a memory: a recommendation waits for a person.
        Referred = "referred",
        OutOfCalls = "out_of_calls",
        InvalidActions = "invalid_actions",
        /// A replay's actions ran out.
        EndOfScript = "end_of_script",
        /// The model could not be heard.
        Failed = "failed",
    }
}

impl Status {
    /// A sentence for a person.
    pub fn explanation(self) -> &'static str {
        match self {
            Self::Open => "The hearing is still open.",
            Self::Finalized => "The hearing was finalized.",
            Self::Referred => "The hearing ended in a recommendation, which only a person can adopt.",
            Self::OutOfCalls => "The hearing was stopped: it had used all of its turns.",
            Self::InvalidActions => "The hearing was stopped after two invalid actions in a row.",
            Self::EndOfScript => "The hearing was stopped: the recorded actions ran out.",
            Self::Failed => "The hearing failed.",
        }
    }
}

/// Why a live hearing failed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Failure {
    pub code: Trouble,
    pub message: String,
}

/// A hearing at some turn. It holds no connection and no key, so it can be stored and resumed.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Hearing {
    pub mode: Mode,
    /// Where the actions came from, in words for a person.
    pub provenance: String,
    /// Why a hearing that was to be live is a replay.
    pub fallback: Option<String>,
    /// Absent in a replay, which is the same whenever it runs.
    pub began: Option<Timestamp>,
    /// Keeps one live hearing's proposals apart from another's.
    nonce: Option<Nonce>,
    /// The team member on whose behalf it proposes. Set it before the first turn.
    pub member: Option<String>,
    pub case: Case,
    /// The version of the case's policy.
    pub policy: String,
    pub events: Vec<Event>,
    pub state: Fields,
    pub status: Status,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub error: Option<Failure>,
}

/// Rules on a recommendation about a memory. Says whether it now waits for a person.
pub(crate) type RuleOnAction<'a> = dyn FnMut(&Hearing, Action, &mut Event) -> Result<bool, TurnError> + 'a;

impl Hearing {
    /// Live if there is a model. Without one, a bundled case is replayed, and any other is an error.
    pub fn open(case: Case, model: Option<&Model>) -> Result<Self> {
        let Some(model) = model else {
            let next = match &case.script {
                Some(script) if script.is_fallback => {
                    return Ok(Self {
                        fallback: Some("OPENAI_API_KEY is not set".into()),
                        ..Self::replay(case)?
                    });
                }
                script => script.as_ref().map(|_| NextStep::Replay),
            };
            return Err(Error::invalid(Message {
                text: format!("this hearing needs a model. {}", Model::HOW_TO_SET_UP),
                next: Vec::from_iter(next),
            }));
        };
        let provenance = format!("The actions are the replies of {}.", model.describe());
        let (began, nonce) = (Some(Timestamp::now()), Some(keys::nonce()?));
        Ok(Self { began, nonce, ..Self::new(case, Mode::Live, provenance) })
    }

    /// Runs the case's recorded actions through the guard. No model is called, and no memory is written.
    pub fn replay(case: Case) -> Result<Self> {
        let provenance = case.script.as_ref().map(|script| script.provenance.clone()).ok_or_else(|| {
            Error::invalid(format!(
                "{} has no recorded actions; hear it live, and then replay the audit that you save",
                case.name
            ))
        })?;
        Ok(Self::new(case, Mode::Replay, provenance))
    }

    pub(crate) fn new(case: Case, mode: Mode, provenance: String) -> Self {
        Self {
            mode,
            provenance,
            fallback: None,
            began: None,
            nonce: None,
            member: None,
            policy: case.compiled_policy().version().to_owned(),
            events: Vec::new(),
            state: case.opening.clone(),
            status: Status::Open,
            error: None,
            case,
        }
    }

    pub fn is_open(&self) -> bool {
        self.status == Status::Open
    }

    /// The card that a person adopts to put the hearing's recommendation in force.
    pub fn proposal(&self) -> Option<CardId> {
        self.events.last()?.proposal
    }

    /// Takes one turn. A live hearing needs `model`, and one on a memory also needs that `memory`.
    ///
    /// A model that cannot be heard ends the hearing as failed, and gives no event. After an `Err`
    /// the hearing is as it was.
    pub fn step(&mut self, model: Option<&Model>, service: Option<&Service>) -> Result<Option<&Event>> {
        if !self.is_open() {
            return Ok(None);
        }
        if self.mode == Mode::Replay {
            return self.step_through_script();
        }
        let model = model.ok_or_else(|| Error::failed("a live hearing cannot go on without its model"))?;
        if self.case.is_on_memory() && service.is_none() {
            return Err(Error::failed("a hearing on a memory cannot go on without that memory"));
        }
        let reply = match model.ask(&prompt::turn(self)) {
            Ok(reply) => Reply::for_the_record(&reply),
            Err(error) => return self.fall_back_or_fail(error),
        };
        self.take_turn(reply, &mut |hearing, action, event| match service {
            Some(service) => {
                let proposal =
                    Proposal::new(hearing.proposal_id(event), action, Some(event.rationale.clone()));
                ruling::file(service, &hearing.case, &hearing.actor(), proposal, event)
            }
            None => hearing.rule_on_copy(&action, event),
        })?;
        Ok(self.events.last())
    }

    fn step_through_script(&mut self) -> Result<Option<&Event>> {
        let replies = self.case.script.as_ref().map_or(&[][..], |script| &script.replies);
        let (turn, count) = (self.events.len(), replies.len());
        let reply = replies.get(turn).map(|reply| Reply::for_the_record(reply));
        if let Some(reply) = reply {
            self.take_turn(reply, &mut |hearing, action, event| hearing.rule_on_copy(&action, event))?;
        }
        if self.is_open() && self.events.len() >= count {
            self.status = Status::EndOfScript;
        }
        Ok(self.events.get(turn))
    }

    /// Only a hearing in which no model has yet spoken may become a replay.
    fn fall_back_or_fail(&mut self, error: ModelError) -> Result<Option<&Event>> {
        let has_fallback = self.case.script.as_ref().is_some_and(|script| script.is_fallback);
        if has_fallback && self.events.is_empty() && matches!(error.trouble, Trouble::Key | Trouble::Quota) {
            let (fallback, member) = (Some(error.message), self.member.clone());
            *self = Self { fallback, member, ..Self::replay(self.case.clone())? };
            return self.step_through_script();
        }
        self.status = Status::Failed;
        self.error = Some(Failure { code: error.trouble, message: error.message });
        Ok(None)
    }

    pub(crate) fn take_turn(&mut self, reply: String, rule_on: &mut RuleOnAction) -> Result<()> {
        let mut event = Event::new(self.events.len() + 1, reply);
        match self.carry_out(&mut event, rule_on) {
            Ok(status) => self.status = status,
            Err(TurnError::Invalid(problem)) => {
                event.validation = Validation { ok: false, error: Some(problem) }
            }
            Err(TurnError::Broken(error)) => return Err(error),
        }
        self.events.push(event);
        let invalid = self.events.iter().rev().take_while(|event| !event.validation.ok).count();
        if invalid >= MOST_INVALID_IN_A_ROW {
            self.status = Status::InvalidActions;
        } else if self.is_open() && self.events.len() >= MOST_CALLS {
            self.status = Status::OutOfCalls;
        }
        Ok(())
    }

    fn carry_out(&mut self, event: &mut Event, rule_on: &mut RuleOnAction) -> Result<Status, TurnError> {
        let Reply { rationale, action } = Reply::parse(&event.reply)?;
        (event.rationale, event.requested) = (rationale.trim().to_owned(), ruling::requested(&action));
        match &action {
            Request::Inspect { record } => {
                (event.action, event.record) = (Move::Inspect, Some(record.clone()))
            }
            Request::Finalize { finding } => {
                (event.action, event.finding) = (Move::Finalize, Some(finding.clone()));
            }
            _ => event.action = Move::Propose,
        }
        if event.rationale.is_empty() {
            return Err(TurnError::Invalid("the rationale is empty; say why".into()));
        }
        match &action {
            Request::Inspect { record } if self.case.record(record).is_none() => {
                let known: Vec<&String> = self.case.records.iter().map(|record| &record.id).collect();
                Err(unknown("record", record, &known).into())
            }
            Request::Inspect { .. } => Ok(Status::Open),
            Request::Finalize { .. } => Ok(Status::Finalized),
            _ if self.proposals_left() == 0 => {
                Err(format!("all {MOST_PROPOSALS} proposals have been made; inspect or finalize").into())
            }
            _ if self.case.is_on_memory() => {
                let waits = match ruling::resolution(&self.case, &action, &event.rationale)? {
                    Resolution::File(action) => rule_on(self, *action, event)?,
                    Resolution::Adopt(card) => {
                        event.proposal = Some(card);
                        true
                    }
                };
                Ok(if waits { Status::Referred } else { Status::Open })
            }
            Request::Propose { changes } => {
                self.state = ruling::amend(&self.case, &self.state, &self.actor(), changes, event)?;
                Ok(Status::Open)
            }
            _ => Err(TurnError::Invalid("this case has no cards; inspect, propose or finalize".into())),
        }
    }

    pub(crate) fn rule_on_copy(&self, action: &Action, event: &mut Event) -> Result<bool, TurnError> {
        event.guard = Some(ruling::rule_on_copy(&self.case, &self.actor(), action)?);
        Ok(event.verdict() == Some(Verdict::Repair))
    }

    pub(crate) fn proposals_left(&self) -> usize {
        MOST_PROPOSALS.saturating_sub(self.events.iter().filter(|event| event.guard.is_some()).count())
    }

    fn actor(&self) -> Actor {
        let mut actor = Actor::agent(Door::Hearing);
        actor.member.clone_from(&self.member);
        actor
    }

    /// A turn that is taken twice, say after a server is lost, files its proposal once.
    fn proposal_id(&self, event: &Event) -> Nonce {
        let hearing = self.nonce.map(|nonce| nonce.0).unwrap_or_default();
        Nonce(Digest::of(&[&hearing, &(event.turn as u64).to_be_bytes(), event.reply.as_bytes()]).prefix())
    }
}
