//! Asks the writer of a new card whether it replaces the ones that it is like.

use memcourt_core::{CardView, LinkType, Verdict};
use memcourt_service::{ChangeLinks, NearCard, Service};

use super::keys::one_of;
use crate::context::Context;
use crate::failure::{CommandResult, Exit};
use crate::page::Tone;
use crate::render;

pub fn ask_about_near(
    context: &Context,
    service: &Service,
    new: &CardView,
    near: Vec<NearCard>,
) -> CommandResult {
    let (likely, others): (Vec<_>, Vec<_>) =
        near.into_iter().filter(NearCard::is_worth_showing).partition(NearCard::is_worth_asking_about);
    context.out.page(|page| {
        render::card::rows(page, "Also near", &Vec::from_iter(others.into_iter().map(|near| near.card)))
    })?;
    for old in likely.iter().map(|near| &near.card) {
        context.out.raw(b"\n")?;
        context.out.page(|page| render::review::side(page, "Does it replace this?", old))?;
        let (kind, why, done) =
            match one_of(context, &[('r', "replaces it"), ('b', "both hold"), ('l', "decide later")])? {
                Some('r') => (LinkType::Supersedes, "It replaces the earlier card.", "✓ It replaces"),
                Some('b') => (LinkType::Compatible, "Both hold.", "✓ It holds together with"),
                _ => {
                    context.out.page(|page| page.advice(0, "To settle it later", "memcourt review"))?;
                    continue;
                }
            };
        let saw = [(old.id, old.event)].into();
        let ruling = context.call_on(
            service,
            ChangeLinks { saw, ..ChangeLinks::new(new.id.to_string(), kind, vec![old.id.to_string()], why) },
        )?;
        context.out.page(|page| match ruling.record.verdict() {
            Some(Verdict::Commit) => page.text(0, Tone::Good, format_args!("{done} {}.", old.id)),
            _ => render::event::ruling(page, &ruling),
        })?;
    }
    Ok(Exit::Done)
}
