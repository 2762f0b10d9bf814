//! `review --suggest`: a language model's suggestions for the conflicts, which a person accepts in one go.

use memcourt_core::LinkType;
use memcourt_hearing::{Model, Suggestion, Suggestions, suggest};
use memcourt_service::{AdoptAll, Error, Ruling, Service, require_person};
use serde::Serialize;

use super::hearing::print_notice;
use super::keys::one_of;
use crate::context::Context;
use crate::failure::{CommandResult, Exit, print_error};
use crate::page::{Page, Tone};
use crate::render::{card, counted};

#[derive(Serialize)]
struct Report<'a> {
    #[serde(flatten)]
    suggestions: &'a Suggestions,
    accepted: usize,
}

pub fn run(context: &Context, service: &Service, accept: bool) -> CommandResult {
    if accept {
        require_person(&context.actor, "accept suggestions")?;
    }
    memcourt_hearing::require_own_ledger(service)?;
    let model = Model::from_env()?.ok_or_else(|| {
        Error::invalid(format!("suggestions need a language model. {}", Model::HOW_TO_SET_UP))
    })?;
    print_notice(format_args!(
        "Sending to {}: any cards in conflict that have no suggestion yet. Credentials are redacted.",
        model.describe()
    ));
    let waiting = context.out.progress("{spinner} Asking");
    let suggestions = suggest(service, &model, None)?;
    drop(waiting);
    let count = suggestions.suggested.len();
    if !context.out.json {
        context.out.page(|page| suggestions.suggested.iter().for_each(|each| show(page, each)))?;
    }
    let asks = count > 0 && !accept && context.can_prompt();
    let keys = [('a', "accept them all"), ('l', "leave them in review")];
    let rulings = match accept || (asks && one_of(context, &keys)? == Some('a')) {
        true => context
            .call_on(service, AdoptAll { saw: suggestions.seen(), why: "Accepted in review.".into() })?,
        false => Vec::new(),
    };
    let accepted = rulings.iter().filter(|ruling| Ruling::is_accepted(ruling)).count();
    context.out.show(&Report { suggestions: &suggestions, accepted }, |page| {
        if accepted > 0 {
            page.text(0, Tone::Good, format_args!("Accepted {}.", counted(accepted, "suggestion")));
            page.advice(0, "To take that back", "memcourt undo");
        }
        if accepted < count {
            let next =
                if rulings.is_empty() { "memcourt review --suggest --accept" } else { "memcourt review" };
            page.advice(
                0,
                format_args!("Waiting for you: {}. To settle them", counted(count - accepted, "suggestion")),
                next,
            );
        }
        match suggestions.left {
            0 if count == 0 => page.text(0, Tone::Good, "There is no conflict to settle."),
            0 => {}
            left => page.advice(
                0,
                format_args!("No suggestion for {}. To settle them", counted(left, "pair")),
                "memcourt review",
            ),
        }
    })?;
    Ok(suggestions.error.as_deref().inspect(|cause| print_error(cause)).map_or(Exit::Done, |_| Exit::Failed))
}

fn show(page: &mut Page, Suggestion { request, link, card: kept, other, .. }: &Suggestion) {
    card::row(page, 0, kept);
    page.text(2, Tone::Strong, if *link == LinkType::Compatible { "holds beside" } else { "replaces" });
    card::row(page, 0, other);
    request.rationale.iter().for_each(|why| page.text(2, Tone::Faint, why));
    page.gap();
}
