use std::fmt::Display;

use clap::Args;
use memcourt_core::CardView;
use memcourt_memory::{Error, Traces};

use super::ruling::conclude;
use crate::context::Context;
use crate::failure::{Exit, Outcome};
use crate::page::{Page, Tone};
use crate::render;

/// Erase a card's words for good, from every version and every file
#[derive(Args)]
#[command(after_help = "\
It first shows what else holds the words, and offers to erase that too.
A tombstone keeps who erased it and when. To end a decision and keep its history, use `retire`.
An event's ID erases what that event was about, which reaches a request that was refused.

Examples:
  memcourt forget k3x9
  memcourt forget k3x9 --dry-run
  memcourt forget k3x9 --also p7mw --why \"The customer asked us to\" --yes")]
pub struct Forget {
    /// The card's ID, the start of it, or its key
    id: String,
    /// A reason to keep in its history; what it quotes from the card is left out
    #[arg(long, value_name = "REASON", allow_hyphen_values = true)]
    why: Option<String>,
    /// Another card to erase with it, or an event whose reason to erase
    #[arg(long, value_name = "ID")]
    also: Vec<String>,
    /// Only show what would be erased, and what else holds the words
    #[arg(long, conflicts_with_all = ["yes", "also"])]
    dry_run: bool,
    /// Do not ask first; needed without a terminal
    #[arg(long)]
    yes: bool,
}

impl Forget {
    pub fn run(mut self, context: &Context) -> Outcome {
        let memory = context.memory()?;
        if self.dry_run {
            let traces = memory.traces(&self.id)?;
            return context
                .out
                .show(&traces, |page| render::traces::whole(page, &traces))
                .map(|()| Exit::Done);
        }
        // An agent is refused whatever it answers, so it is not sent off to add `--yes`.
        let traces = context.actor.is_person().then(|| memory.traces(&self.id)).transpose()?;
        let mut saw = Vec::new();
        if let Some(traces) = traces.as_ref().filter(|_| !self.yes) {
            let Some(agreed) = self.ask(context, traces)? else { return Ok(Exit::No) };
            saw = agreed;
        }
        let mut ruling = memory.forget(&context.actor, &self.id, &self.also, self.why.as_deref(), &saw)?;
        if let Some(traces) = traces.filter(|_| ruling.is_accepted()) {
            ruling.notices.extend(self.what_stays(&traces, &ruling));
        }
        conclude(context, ruling)
    }

    /// Adds what the person picks to `also`. Gives the cards that they agreed to erase, or `None` if they did not.
    fn ask(&mut self, context: &Context, traces: &Traces) -> Outcome<Option<Vec<CardView>>> {
        if !context.can_prompt() && !context.out.json {
            context.out.page(|page| render::traces::whole(page, traces))?;
        }
        require_terminal(context)?;
        context.out.page(|page| render::traces::going(page, traces))?;
        let mut agreed = Vec::from_iter(traces.card.clone());
        for card in &traces.cards {
            if agrees(context, "Erase this card too?", |page| render::card::row(page, 2, card))? {
                self.also.push(card.id.to_string());
                agreed.push(card.clone());
            }
        }
        for event in &traces.reasons {
            if agrees(context, "Erase this reason too?", |page| render::traces::request(page, event))? {
                self.also.push(event.event.to_string());
            }
        }
        let others =
            if self.also.is_empty() { String::new() } else { format!(", with {},", self.also.join(", ")) };
        let what = format!("{} and its history{others}", traces.id);
        Ok(confirm(context, what, |_| {})?.then_some(agreed))
    }

    /// What was offered and left, beside the cards that the ruling names itself.
    fn what_stays(&self, traces: &Traces, ruling: &memcourt_memory::Ruling) -> Vec<String> {
        let is_told = |id: &str| {
            ruling.notices.iter().any(|notice| notice.contains(id))
                || ruling
                    .record
                    .changes
                    .iter()
                    .any(|change| change.after.id.as_str() == id && change.after.text.is_empty())
        };
        let cards = traces.cards.iter().map(|card| card.id.to_string());
        let mut left: Vec<String> =
            cards.chain(traces.reasons.iter().map(|event| event.event.to_string())).collect();
        left.retain(|id| !is_told(id) && !self.also.contains(id));
        let offer = (!left.is_empty()).then(|| {
            let also: String = left.iter().map(|id| format!(" --also {id}")).collect();
            format!("What it replaced, and other reasons that share a word with it, were kept. To erase those too: memcourt forget {}{also}", traces.id)
        });
        let source = traces.card.as_ref().and_then(|card| card.key.as_ref().and(card.evidence.first()));
        let source =
            source.map(|_| "It was imported, and the file that it came from is yours to change.".to_owned());
        offer.into_iter().chain(source).collect()
    }
}

/// Shows what is about to be erased, and asks the person at the terminal.
pub fn confirm(context: &Context, what: impl Display, show: impl FnOnce(&mut Page)) -> Outcome<bool> {
    require_terminal(context)?;
    let is_confirmed = agrees(context, format_args!("Erase {what} for good?"), show)?;
    if !is_confirmed {
        context.out.page(|page| page.text(0, Tone::Plain, "Nothing was erased."))?;
    }
    Ok(is_confirmed)
}

fn require_terminal(context: &Context) -> Outcome<()> {
    context
        .can_prompt()
        .then_some(())
        .ok_or_else(|| Error::invalid("forgetting cannot be undone; add --yes to go ahead").into())
}

fn agrees(context: &Context, question: impl Display, show: impl FnOnce(&mut Page)) -> Outcome<bool> {
    context.out.raw(b"\n")?;
    context.out.page(|page| {
        show(page);
        page.text(0, Tone::Warning, format_args!("{question} [y/N]"));
    })?;
    let reply = console::Term::stdout().read_line();
    Ok(reply.is_ok_and(|reply| matches!(reply.trim().to_lowercase().as_str(), "y" | "yes")))
}
