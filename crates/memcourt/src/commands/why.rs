use clap::Args;
use memcourt_service::CardHistory;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::render;

/// Show a card's history: who changed it or tried to, and why
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt why k3x9")]
pub struct Why {
    /// The card's ID, the start of it, its key, or the ID of an event about it
    id: String,
}

impl Why {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let history = context.call_on(&service, CardHistory::of(self.id))?;
        let versions = history.events.iter().flat_map(|event| &event.changes).map(|change| &change.after);
        service.note_shown(versions.rev().find(|card| Some(card.id) == history.card));
        context.out.show(&history, |page| {
            history.events.iter().for_each(|event| render::event::event(page, event))
        })?;
        Ok(Exit::Done)
    }
}
