use clap::Args;
use memcourt_core::history::EventView;
use serde::Serialize;

use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;
use crate::render;

const SHOWN: u64 = 20;

/// Show the ledger's events, refusals included, oldest first
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt log --limit 100")]
pub struct Log {
    /// Only the last N events [default: 20, or all with --json]
    #[arg(short = 'n', long, value_name = "N")]
    limit: Option<u64>,
}

#[derive(Serialize)]
pub struct Events {
    pub events: Vec<EventView>,
}

impl Log {
    pub fn run(self, context: &Context) -> Outcome {
        let limit = self.limit.unwrap_or(if context.out.json { u64::MAX } else { SHOWN });
        let log = Events { events: context.service()?.log(None, limit)? };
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
