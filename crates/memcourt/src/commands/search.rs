use clap::Args;
use memcourt_core::CardView;
use serde::Serialize;

use super::{arguments, batch};
use crate::context::Context;
use crate::failure::{Exit, Outcome};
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

#[derive(Serialize)]
pub struct Cards {
    pub cards: Vec<CardView>,
}

impl Search {
    pub fn run(self, context: &Context) -> Outcome {
        let service = context.service_with_model()?;
        let search = |query: &str| service.search(query, self.limit).map(|cards| Cards { cards });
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
