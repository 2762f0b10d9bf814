use clap::Args;

use super::log::Events;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::render;

/// Show a card's history: who changed it or tried to, and why
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt why k3x9")]
pub struct Why {
    /// The card's ID, the start of it, its key, or the ID of an event about it
    id: String,
}

impl Why {
    pub fn run(self, context: &Context) -> Outcome {
        let service = context.service()?;
        let (id, events) = service.why(&self.id)?;
        let versions = events.iter().flat_map(|event| &event.changes).map(|change| &change.after);
        service.note_shown(versions.rev().find(|card| card.id == id));
        let history = Events { events };
        context.out.show(&history, |page| {
            history.events.iter().for_each(|event| render::event::event(page, event))
        })?;
        Ok(Exit::Done)
    }
}
