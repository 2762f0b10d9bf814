use clap::Args;

use super::{arguments, batch};
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

/// Find cards in any state, best match first; unlike `ask`, it decides nothing
#[derive(Args)]
#[command(after_help = "Example:\n  memcourt search \"rate limit\" --limit 5")]
pub struct Search {
    /// The words to look for
    #[arg(allow_hyphen_values = true, required_unless_present = "batch", conflicts_with = "batch")]
    query: Option<String>,
    #[arg(hide = true)]
    more: Vec<String>,
    /// The most cards to show
    #[arg(long, value_name = "N", default_value_t = 10)]
    limit: usize,
    /// Read a query a line from standard input, and write a JSON value a line
    #[arg(long)]
    batch: bool,
}

impl Search {
    pub fn run(self, context: &Context) -> CommandResult {
        let service = context.service_with_model()?;
        let search = |query: &str| {
            context
                .call_on(&service, memcourt_service::Search { query: query.into(), limit: Some(self.limit) })
        };
        if self.batch {
            return batch::each_line(context, search);
        }
        let found = search(&arguments::question(self.query.clone(), &self.more)?)?;
        service.note_shown(&found.cards);
        context.out.show(&found, |page| match found.cards.as_slice() {
            [] => page.text(0, Tone::Plain, "No card matches."),
            cards => cards.iter().for_each(|card| render::card::row(page, 0, card)),
        })?;
        Ok(Exit::Done)
    }
}
