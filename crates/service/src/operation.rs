//! An operation is a request type and a response type. Every entry point calls it in the same way.

use memcourt_core::message::Wording;
use memcourt_core::{Actor, Message};

use crate::{Error, Result, Service};

/// What an operation does to the memory, by which a server authorises and queues it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Work {
    Read,
    /// A read whose cost grows with the whole memory.
    Scan,
    Write,
}

/// A request. With `Deserialize` and `JsonSchema`, it can be given an HTTP route or an MCP tool, and its doc comments
/// are then what their users read.
pub trait Operation: Sized {
    type Response;
    const WORK: Work;

    fn run(self, service: &Service, actor: &Actor) -> Result<Self::Response>;

    /// The response's messages that may have next steps.
    fn messages(_: &mut Self::Response) -> Vec<&mut Message> {
        Vec::new()
    }

    /// For a response that is an error and a record of it at once, such as the ruling on an invalid request.
    fn failure(_: &Self::Response) -> Option<Error> {
        None
    }

    /// Words the response's next steps for one reader, before it is given out as JSON.
    fn spell_out(response: &mut Self::Response, wording: Wording) {
        Self::messages(response).into_iter().for_each(|message| message.spell_out(wording));
    }
}

impl Service {
    pub fn call<O: Operation>(&self, actor: &Actor, request: O) -> Result<O::Response> {
        request.run(self, actor)
    }
}
