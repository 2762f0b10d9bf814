use clap::Args;
use memcourt_core::{Kind, State};
use memcourt_service::Listing;

use super::arguments::one_of;
use super::search::Cards;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::Tone;
use crate::render;

/// List the current cards, oldest first
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt list --kind principle\n  memcourt list --all --topic price/paperback"
)]
pub struct List {
    /// Cards in every state
    #[arg(long, conflicts_with = "state")]
    all: bool,
    /// Only cards in this state
    #[arg(long, ignore_case = true, value_parser = one_of::<State>(State::WORDS))]
    state: Vec<State>,
    /// Only cards of this kind
    #[arg(long, ignore_case = true, value_parser = one_of::<Kind>(Kind::WORDS))]
    kind: Option<Kind>,
    /// Only cards on this topic
    #[arg(long)]
    topic: Option<String>,
}

impl List {
    pub fn run(self, context: &Context) -> Outcome {
        let mut listing = Listing::default();
        (listing.kind, listing.topic, listing.brief) = (self.kind, self.topic, !context.out.json);
        if self.all || !self.state.is_empty() {
            listing.states = if self.all { State::ALL.to_vec() } else { self.state };
        }
        let service = context.service()?;
        let listed = Cards { cards: service.list(&listing)? };
        service.note_shown(&listed.cards);
        context.out.show(&listed, |page| match listed.cards.as_slice() {
            [] => page.text(
                0,
                Tone::Plain,
                "No cards. Add one with `memcourt remember`, or see every state with --all.",
            ),
            cards => cards.iter().for_each(|card| render::card::row(page, 0, card)),
        })?;
        Ok(Exit::Done)
    }
}
