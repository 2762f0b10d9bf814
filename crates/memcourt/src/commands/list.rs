use clap::Args;
use memcourt_core::{Kind, State};
use memcourt_service::ListCards;

use super::arguments::one_of;

use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

/// List the current cards, oldest first
#[derive(Args)]
#[command(
    after_help = "Examples:\n  memcourt list --kind principle\n  memcourt list --all --topic price/paperback\n  memcourt list --since \"last month\"\n  memcourt list --about pricing"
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
    /// Cards decided or changed since this day, in every state; also a month, or "last month"
    #[arg(long, value_name = "DATE")]
    since: Option<String>,
    /// Only cards on this subject
    #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
    about: Option<String>,
}

impl List {
    pub fn run(self, context: &Context) -> CommandResult {
        let Self { all, state, kind, topic, since, about } = self;
        let is_narrowed = kind.is_some() || since.is_some() || about.is_some() || !state.is_empty();
        let service = if about.is_some() { context.service_with_model()? } else { context.service()? };
        let request = ListCards {
            all,
            state,
            kind,
            topic,
            since,
            about,
            brief: !context.out.json,
            ..ListCards::default()
        };
        let listed = context.call_on(&service, request)?;
        service.note_shown(&listed.cards);
        context.out.show(&listed, |page| match listed.cards.as_slice() {
            [] if is_narrowed => page.text(0, Tone::Plain, "No card fits."),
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
