use std::fmt::Display;

use clap::Args;
use memcourt_core::Action;
use memcourt_memory::{Error, Memory};

use super::ruling::conclude;
use super::transition::Reasoned;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::{Page, Tone};
use crate::render;

/// Erase a card's words for good, from every version and every file
#[derive(Args)]
#[command(after_help = "\
A tombstone keeps who erased it and when. To end a decision and keep its history, use `retire`.
An event's ID erases what that event was about, which reaches a request that was refused.

Example:
  memcourt forget k3x9 --why \"The customer asked us to\" --yes")]
pub struct Forget {
    #[command(flatten)]
    target: Reasoned,
    /// Do not ask first; needed without a terminal
    #[arg(long)]
    yes: bool,
}

impl Forget {
    pub fn run(self, context: &Context) -> Outcome {
        let memory = context.memory()?;
        // An agent is refused whatever it answers, so it is not sent off to add `--yes`.
        if !self.yes && context.actor.is_person() && !self.is_confirmed(context, &memory)? {
            return Ok(Exit::No);
        }
        conclude(
            context,
            memory.act(&context.actor, &self.target.id, |card| Action::Forget { card }, &self.target.why)?,
        )
    }

    fn is_confirmed(&self, context: &Context, memory: &Memory) -> Outcome<bool> {
        let (id, _) = memory.why(&self.target.id)?;
        let card = memory.show(id.as_str()).ok();
        confirm(context, format_args!("{id} and its history"), |page| {
            card.iter().for_each(|card| render::card::row(page, 0, card));
        })
    }
}

/// Shows what is about to be erased, and asks the person at the terminal.
pub fn confirm(context: &Context, what: impl Display, show: impl FnOnce(&mut Page)) -> Outcome<bool> {
    if !context.can_prompt() {
        return Err(Error::invalid("forgetting cannot be undone; add --yes to go ahead").into());
    }
    context.out.page(|page| {
        show(page);
        page.text(0, Tone::Warning, format_args!("Erase {what} for good? [y/N]"));
    })?;
    let reply = console::Term::stdout().read_line();
    let is_confirmed = reply.is_ok_and(|reply| matches!(reply.trim().to_lowercase().as_str(), "y" | "yes"));
    if !is_confirmed {
        context.out.page(|page| page.text(0, Tone::Plain, "Nothing was erased."))?;
    }
    Ok(is_confirmed)
}
