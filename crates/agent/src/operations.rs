//! The capsule and closure debt, as operations for the entry points that have a service.

use memcourt_core::Actor;
use memcourt_service::{Operation, Result, Service, Work};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::{Capsule, SessionDebt};

/// Exactly what a new agent session is given; nothing is changed
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowCapsule {
    /// Adds what bears on this
    pub prompt: Option<String>,
}

impl Operation for ShowCapsule {
    type Response = Capsule;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Capsule> {
        crate::capsule(service, self.prompt.as_deref())
    }
}

/// The agent sessions whose changes no handoff covers
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListDebt {}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Debt {
    /// How many tool calls, in all.
    pub debt: usize,
    /// Latest first.
    pub sessions: Vec<SessionDebt>,
}

impl Operation for ListDebt {
    type Response = Debt;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Debt> {
        let sessions = service.workspace().map_or(Ok(Vec::new()), crate::open_debt)?;
        Ok(Debt { debt: sessions.iter().map(|session| session.calls).sum(), sessions })
    }
}

/// Close a session's debt without a handoff
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct CloseDebt {
    /// The session's ID, or the start of it
    pub session: String,
    /// The session's `version` as you read it. If it has done more since, nothing is closed.
    pub saw: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct Closed {
    /// How many tool calls.
    pub closed: usize,
}

impl Operation for CloseDebt {
    type Response = Closed;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Closed> {
        let close = |workspace| crate::close_debt(workspace, actor, Some(&self.session), self.saw.as_deref());
        Ok(Closed { closed: service.workspace().map_or(Ok(0), close)? })
    }
}
