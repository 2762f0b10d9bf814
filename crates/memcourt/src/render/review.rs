//! The queue of what waits for a person.

use std::collections::BTreeMap;

use memcourt_core::{CardView, LinkType, NextStep, State};
use memcourt_service::{Proposed, Reversal, Review};

use super::{card, counted, packet, shortened};
use crate::page::{Page, Tone};

const REVERSALS_SHOWN: usize = 3;

pub fn queue(page: &mut Page, review: &Review) {
    if review.proposed.is_empty()
        && review.conflicts.is_empty()
        && review.stale.is_empty()
        && review.pulled.is_empty()
    {
        page.text(0, Tone::Good, "Nothing waits for review.");
    }
    for sides in &review.conflicts {
        page.heading("In conflict");
        packet::conflict(page, sides);
    }
    for proposed in &review.proposed {
        page.gap();
        proposal(page, proposed);
    }
    if !review.proposed.is_empty() {
        page.gap();
        page.advice(0, "To settle a proposal", "memcourt adopt|reject ID --why \"…\"");
    }
    card::rows(page, "Stale", &review.stale);
    if !review.stale.is_empty() {
        page.advice(2, "To settle a stale card", "memcourt affirm|retire ID --why \"…\"");
        page.advice(2, "Or to replace it", "memcourt remember \"…\" --supersedes ID --evidence PATH");
    }
    for unconfirmed in &review.unconfirmed {
        page.gap();
        proposal(page, unconfirmed);
    }
    footer(page, review);
}

pub fn footer(page: &mut Page, review: &Review) {
    for pulled in &review.pulled {
        page.gap();
        side(page, "Came with Git", &pulled.card);
        pulled.against.iter().for_each(|standing| side(page, "Would change", standing));
    }
    if !review.pulled.is_empty() {
        page.step(0, &NextStep::ImportAgain);
    }
    let mut imports = BTreeMap::new();
    review
        .proposed
        .iter()
        .filter_map(|proposed| proposed.import)
        .for_each(|import| *imports.entry(import).or_insert(0) += 1);
    for (import, count) in imports.into_iter().filter(|(_, count)| *count > 1) {
        page.gap();
        page.advice(
            0,
            format_args!("{count} proposals came from one import. To adopt them all"),
            format_args!("memcourt adopt --import {import} --with-proposed --why \"…\""),
        );
    }
    if !review.all_compared {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            "Some cards have yet to be compared by meaning, so a later review may show more conflicts.",
        );
    }
    if review.hidden > 0 {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            format_args!(
                "{} by agents that nothing contests; `memcourt review --all` lists them.",
                counted(review.hidden, "more card")
            ),
        );
    }
}

/// Suggestions only, so they do not count as waiting.
pub fn reversals(page: &mut Page, reversals: &[Reversal], all: bool) {
    let shown = if all { reversals.len() } else { REVERSALS_SHOWN };
    for Reversal { later, earlier, sentence, .. } in reversals.iter().take(shown) {
        page.heading("Perhaps reversed");
        card::row(page, 2, earlier);
        page.text(2, Tone::Plain, format_args!("A later record says: “{sentence}”"));
        card::row(page, 2, later);
        page.advice(
            2,
            "If so",
            format_args!("memcourt link {} supersedes {} --why \"…\"", later.id, earlier.id),
        );
        page.advice(
            2,
            "If both hold",
            format_args!("memcourt link {} compatible {} --why \"…\"", later.id, earlier.id),
        );
    }
    if reversals.len() > shown {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            format_args!(
                "{}; `memcourt review --all` lists them.",
                counted(reversals.len() - shown, "more such suggestion")
            ),
        );
    }
}

/// A proposal, and under it what it would change.
pub fn proposal(page: &mut Page, proposed: &Proposed) {
    let heading = match &proposed.card.motion {
        Some(motion) => format!("Proposed: {}", motion.act),
        None if proposed.card.state == State::Current => "Unconfirmed".into(),
        None => "Proposed".into(),
    };
    side(page, &heading, &proposed.card);
    for standing in &proposed.against {
        let is_amended = proposed.card.links_to(LinkType::Amends, standing.id);
        side(page, if is_amended { "Amends, and leaves current" } else { "Against" }, standing);
    }
}

/// One side of a choice, with all that adopting it would put in force.
pub fn side(page: &mut Page, heading: &str, shown: &CardView) {
    page.text(0, Tone::Strong, heading);
    card::row(page, 2, shown);
    if card::summary_line(shown) != shortened(&shown.headline(), usize::MAX) {
        page.text(14, Tone::Plain, &shown.text);
    }
    let fields =
        shown.fields.iter().filter(|_| shown.key.is_none()).map(|(name, value)| format!("{name} = {value}"));
    let scope = shown.scope.iter().map(|glob| format!("scope {glob}"));
    let also = shown
        .motion
        .iter()
        .flat_map(|motion| &motion.requested)
        .filter(|(name, _)| *name != "text")
        .map(|(name, value)| format!("{name} = {value}"));
    let forbidden = shown.forbid.iter().map(|pattern| format!("forbids lines that match {pattern}"));
    let commands =
        shown.forbid_command.iter().map(|pattern| format!("forbids commands that match {pattern}"));
    let details: Vec<String> = forbidden.chain(commands).chain(fields).chain(scope).chain(also).collect();
    if !details.is_empty() {
        page.text(14, Tone::Plain, shortened(&details.join(", "), 1_000));
    }
    for why in shown.state_reason.iter().chain(&shown.rationale).take(1) {
        page.hanging(14, Tone::Faint.of("Why: "), [Tone::Plain.of(shortened(why, 400))]);
    }
}
