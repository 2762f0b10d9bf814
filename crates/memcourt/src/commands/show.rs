use clap::Args;
use memcourt_service::ShowCard;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::render;

/// Show one card whole, with its evidence re-checked
#[derive(Args)]
#[command(after_help = "Examples:\n  memcourt show k3x9\n  memcourt show docs/adr/0007-use-postgres.md")]
pub struct Show {
    /// The card's ID, the start of it, or its key
    id: String,
}

impl Show {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let card = context.call_on(&service, ShowCard { card: self.id })?;
        service.note_shown([&card]);
        context.out.show(&card, |page| render::card::whole(page, &card)).map(|()| Exit::Done)
    }
}
