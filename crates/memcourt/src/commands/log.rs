use clap::Args;
use memcourt_service::ListEvents;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

const SHOWN: usize = 20;

/// Show the ledger's events, refusals included, oldest first
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt log --limit 100")]
pub struct Log {
    /// Only the last N events [default: 20, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<usize>,
}

impl Log {
    pub fn run(self, context: &Context) -> CommandResult {
        let limit = self.limit.or((!context.out.json).then_some(SHOWN));
        let mut log = context.call(ListEvents { limit, cursor: None })?;
        log.events.reverse();
        // A cursor is of no use to a command that takes none.
        log.next = None;
        context.out.show(&log, |page| {
            if let Some(earlier) =
                log.events.first().map(|first| first.seq - 1).filter(|earlier| *earlier > 0)
            {
                page.text(
                    0,
                    Tone::Faint,
                    format_args!("{} before these; --limit shows more.", render::counted(earlier, "event")),
                );
            }
            log.events.iter().for_each(|event| render::event::event(page, event));
        })?;
        Ok(Exit::Done)
    }
}
