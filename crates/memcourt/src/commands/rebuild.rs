use clap::Args;
use memcourt_service::RebuildIndex;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render::counted;

/// Derive the cards and the search index afresh from the signed ledger
#[derive(Args)]
pub struct Rebuild {}

impl Rebuild {
    pub fn run(self, context: &Context) -> CommandResult {
        let rebuilt = context.call(RebuildIndex {})?;
        context.out.show(&rebuilt, |page| {
            page.line(
                0,
                [
                    Tone::Good.of("Rebuilt "),
                    Tone::Plain.of(format_args!("from {}.", counted(rebuilt.events, "event"))),
                ],
            );
        })?;
        Ok(Exit::Done)
    }
}
