//! An answer: what holds, why, and then what was set aside.

use memcourt_core::resolve::{Packet, Stage, Status};
use memcourt_core::{CardView, LinkType, rivalry};
use memcourt_service::commands::command_for;

use super::{card, counted, shortened};
use crate::page::{Page, Tone};

const SIDES_SPELLED_OUT: usize = 3;

pub fn packet(page: &mut Page, packet: &Packet) {
    match packet.status {
        Status::Answered => {
            for selected in &packet.selected {
                page.gap();
                card::answer(page, selected);
                for later in
                    packet.selected.iter().filter(|other| other.links_to(LinkType::Amends, selected.id))
                {
                    page.labelled(
                        2,
                        "Amended by",
                        [Tone::Code.of(later.id), Tone::Warning.of(", which holds where they differ")],
                    );
                }
            }
        }
        Status::Conflict => page.line(
            0,
            [
                Tone::Bad.of("Conflict. "),
                Tone::Plain.of("Cards of equal standing seem to disagree, so there is no answer yet."),
            ],
        ),
        Status::NotCurrent
            if let Some(pending) = packet.suppressed.first().filter(|card| card.state.is_pending()) =>
        {
            page.line(
                0,
                [
                    Tone::Warning.of("Not current. "),
                    Tone::Plain.of("This has only been proposed. A person can adopt it:"),
                ],
            );
            page.command(2, format!("memcourt adopt {} --why \"…\"", pending.id));
        }
        Status::NotCurrent => page.line(
            0,
            [
                Tone::Warning.of("Not current. "),
                Tone::Plain.of("This is on record, but it does not hold, and nothing replaces it."),
            ],
        ),
        Status::Unknown if packet.related.is_empty() => {
            page.line(0, [Tone::Warning.of("Unknown. "), Tone::Plain.of(&packet.answer)])
        }
        Status::Unknown => {
            page.line(0, [Tone::Warning.of("Not sure. "), Tone::Plain.of("The closest on record:")]);
            packet.related.iter().for_each(|closest| card::closest(page, closest));
        }
    }
    card::rows(page, "Later, and may have replaced this", &packet.later);
    if let Some((later, answer)) =
        packet.later.first().zip(packet.selected.first()).filter(|(a, b)| a.global == b.global)
    {
        let (_, replacing) = command_for(&rivalry::settling_step(later.id, &[answer.id]));
        page.advice(2, "If it replaces the answer", replacing);
        let (purpose, command) = command_for(&rivalry::both_hold_step(&[later.id, answer.id]));
        page.advice(2, purpose, command);
    }
    for sides in &packet.conflicts {
        page.heading("In conflict");
        conflict(page, sides);
    }
    card::rows(page, "Principles", &packet.principles);
    card::rows(page, "Set aside", &packet.suppressed);
    if packet.status != Status::Unknown {
        card::rows(page, "Related, but not the answer", &packet.related);
    }
    if packet.coverage.omitted > 0 {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            format_args!(
                "{} left out; `memcourt search` and `memcourt list --topic` show more.",
                counted(packet.coverage.omitted, "card")
            ),
        );
    }
    if let Some(waiting) = packet.coverage.not_embedded {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            format_args!(
                "{} searched by words only, until embedding catches up; `memcourt model index` waits for that.",
                counted(waiting, "card")
            ),
        );
    }
    if let Some(replica) = &packet.coverage.replica {
        page.gap();
        crate::commands::team::freshness(page, replica);
    }
    packet.stages.iter().flatten().enumerate().for_each(|(at, each)| stage(page, at + 1, each));
}

pub fn conflict(page: &mut Page, sides: &[CardView]) {
    sides.iter().for_each(|side| card::row(page, 2, side));
    let ids: Vec<_> = sides.iter().map(|side| side.id).collect();
    page.text(2, Tone::Plain, "To settle it, name first the one that holds:");
    // A command for each side, so that the one which is offered does not look recommended.
    for winner in ids.iter().take(if ids.len() <= SIDES_SPELLED_OUT { ids.len() } else { 1 }) {
        page.command(4, command_for(&rivalry::settling_step(*winner, &ids)).1);
    }
    page.text(2, Tone::Plain, "Or, if both hold:");
    page.command(4, command_for(&rivalry::both_hold_step(&ids)).1);
}

fn stage(page: &mut Page, number: usize, stage: &Stage) {
    page.gap();
    let status = format!("  {} kept, {} dropped", stage.kept.len(), stage.dropped.len());
    page.line(0, [Tone::Strong.of(format_args!("{number}. {}", stage.name)), Tone::Faint.of(status)]);
    for (sign, tone, steps) in [("+ ", Tone::Good, &stage.kept), ("- ", Tone::Bad, &stage.dropped)] {
        for step in steps {
            let label = if step.label.is_empty() {
                String::new()
            } else {
                format!("{}  ", shortened(&step.label, 50))
            };
            page.hanging(
                2,
                tone.of(sign),
                [
                    Tone::Code.of(step.id),
                    Tone::Plain.of(format_args!("  {label}")),
                    Tone::Faint.of(shortened(&step.reason, 160)),
                ],
            );
        }
    }
}
