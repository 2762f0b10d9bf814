use std::collections::BTreeSet;
use std::fmt::Display;

use clap::Args;
use memcourt_core::{CardView, Message};
use memcourt_service::{Error, FindTraces, Ruling, Seen, Traces};

use super::ruling::print_ruling;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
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
    pub fn run(mut self, context: &Context) -> CommandResult {
        let service = context.service()?;
        let find_traces = || context.call_on(&service, FindTraces { card: self.id.clone() });
        if self.dry_run {
            let traces = find_traces()?;
            return context
                .out
                .show(&traces, |page| render::traces::whole(page, &traces))
                .map(|()| Exit::Done);
        }
        // An agent is refused whatever it answers, so it is not sent off to add `--yes`.
        let traces = context.actor.is_person().then(find_traces).transpose()?;
        let mut saw = Seen::new();
        if let Some(traces) = traces.as_ref().filter(|_| !self.yes) {
            let Some(agreed) = self.ask(context, traces)? else { return Ok(Exit::No) };
            saw.extend(agreed.iter().map(|card| (card.id, card.event)));
        }
        let request = memcourt_service::Forget {
            card: self.id.clone(),
            why: self.why.clone(),
            also: self.also.clone(),
            saw,
        };
        let mut ruling = context.call_on(&service, request)?;
        if let Some(traces) = traces.filter(|_| ruling.is_accepted()) {
            if self.yes {
                ruling
                    .notices
                    .extend(self.what_was_not_asked(&traces, &ruling).into_iter().map(Message::new));
            }
            let is_imported = traces.card.is_some_and(|card| card.key.is_some() && !card.evidence.is_empty());
            let source = "It was imported, and the file that it came from is yours to change.";
            ruling.notices.extend(is_imported.then(|| source.into()));
        }
        print_ruling(context, ruling)
    }

    /// Adds what the person picks to `also`. Gives the cards that they agreed to erase, or `None` if they did not.
    fn ask(&mut self, context: &Context, traces: &Traces) -> CommandResult<Option<Vec<CardView>>> {
        if !context.can_prompt() && !context.out.json {
            context.out.page(|page| render::traces::whole(page, traces))?;
        }
        require_terminal(context)?;
        context.out.page(|page| {
            render::traces::going(page, traces);
            render::traces::numbered_offers(page, traces);
        })?;
        let mut agreed = Vec::from_iter(traces.card.clone());
        for at in pick(context, traces.cards.len() + traces.reasons.len())? {
            agreed.extend(traces.cards.get(at).cloned());
            self.also.extend(offered(traces).nth(at));
        }
        let what = match self.also.len() {
            0 => format!("{} and its history", traces.id),
            more => format!("{}, its history and {more} more", traces.id),
        };
        let also = agreed.get(usize::from(traces.card.is_some())..).unwrap_or_default();
        let is_confirmed =
            confirm(context, what, |page| render::card::rows(page, "Also to be erased", also))?;
        Ok(is_confirmed.then_some(agreed))
    }

    /// What a person at a terminal would have been shown first.
    fn what_was_not_asked(&self, traces: &Traces, ruling: &Ruling) -> Vec<String> {
        let is_left = |id: &String| {
            !self.also.contains(id)
                && ruling.also_in.iter().all(|told| told.as_str() != id)
                && ruling.record.changes.iter().all(|change| change.after.id.as_str() != id)
        };
        let left = Vec::from_iter(offered(traces).filter(is_left));
        let kept = (!left.is_empty()).then(|| {
            format!(
                "These were kept, though it replaced them or they share a word with it: {}. Look at each, and to erase one: `memcourt forget {} --also ID`",
                left.join(", "),
                traces.id
            )
        });
        let copies = (!traces.copies.is_empty())
            .then(|| format!("It was looked for, and erased, in {}.", traces.copies.join(", ")));
        copies.into_iter().chain(kept).collect()
    }
}

/// The IDs of the cards, and then of the events, that stay unless they are named.
fn offered(traces: &Traces) -> impl Iterator<Item = String> {
    let cards = traces.cards.iter().map(|card| card.id.to_string());
    cards.chain(traces.reasons.iter().map(|event| event.event.to_string()))
}

/// The places, from 0, of those among `count` numbered offers that the person chooses.
fn pick(context: &Context, count: usize) -> CommandResult<BTreeSet<usize>> {
    if count == 0 {
        return Ok(BTreeSet::new());
    }
    loop {
        let question = "Erase any of these too? Type their numbers, or “all”. For none, press Enter.";
        let reply = reply_to(context, question, |_| {})?;
        let numbers = reply.split([' ', ',']).filter(|part| !part.is_empty());
        let place = |number: &str| number.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < count);
        match reply.as_str() {
            "all" => return Ok((0..count).collect()),
            "n" | "no" | "none" => return Ok(BTreeSet::new()),
            _ => match numbers.map(place).collect() {
                Some(places) => return Ok(places),
                None => context.out.page(|page| {
                    page.text(0, Tone::Plain, format_args!("The numbers go from 1 to {count}."))
                })?,
            },
        }
    }
}

/// Shows what is about to be erased, and asks the person at the terminal.
pub fn confirm(context: &Context, what: impl Display, show: impl FnOnce(&mut Page)) -> CommandResult<bool> {
    require_terminal(context)?;
    let reply = reply_to(context, format_args!("Erase {what} for good? [y/N]"), show)?;
    let is_confirmed = matches!(reply.as_str(), "y" | "yes");
    if !is_confirmed {
        context.out.page(|page| page.text(0, Tone::Plain, "Nothing was erased."))?;
    }
    Ok(is_confirmed)
}

fn require_terminal(context: &Context) -> CommandResult<()> {
    context
        .can_prompt()
        .then_some(())
        .ok_or_else(|| Error::invalid("forgetting cannot be undone; add --yes to go ahead").into())
}

/// In lower case. The end of input counts as an empty reply.
fn reply_to(
    context: &Context,
    question: impl Display,
    show: impl FnOnce(&mut Page),
) -> CommandResult<String> {
    context.out.raw(b"\n")?;
    context.out.page(|page| {
        show(page);
        page.text(0, Tone::Warning, question);
    })?;
    Ok(console::Term::stdout().read_line().unwrap_or_default().trim().to_lowercase())
}
