//! What was found in a file of notes, and what became of it.

use memcourt_hearing::{Extraction, Found};

use super::{card, counted, shortened};
use crate::page::{Page, Tone};

const OTHERS_LISTED: usize = 10;

pub fn extraction(page: &mut Page, extraction: &Extraction, is_dry_run: bool) {
    let Extraction { found, others, proposed, saved, known, dropped, .. } = extraction;
    let done = match (found.len(), is_dry_run) {
        (0, _) => "Found nothing to propose".to_owned(),
        (count, true) => format!("Found {}, and proposed nothing", counted(count, "card")),
        _ if saved.is_empty() => format!("Proposed {}", counted(proposed.len(), "card")),
        _ => format!("Saved {}", counted(saved.len(), "card")),
    };
    page.text(
        0,
        Tone::Strong,
        if *known == 0 { format!("{done}.") } else { format!("{done}; {known} on record already.") },
    );
    saved.iter().chain(proposed).for_each(|each| card::row(page, 2, each));
    found.iter().filter(|_| is_dry_run).for_each(|each| sentence(page, each));
    if !others.is_empty() && saved.is_empty() {
        page.heading(if extraction.ranked { "Not ticked, the likeliest first" } else { "Not ticked" });
        let listed = if is_dry_run { others.len() } else { OTHERS_LISTED };
        others.iter().take(listed).for_each(|each| sentence(page, each));
        if others.len() > listed {
            page.text(
                2,
                Tone::Faint,
                format_args!("and {} more, which --dry-run lists", others.len() - listed),
            );
        }
        page.text(2, Tone::Faint, "To propose some of these, add --pick and their numbers.");
    }
    if !dropped.is_empty() {
        page.heading("Dropped");
    }
    for each in dropped {
        let reason = Tone::Warning.of(format_args!("\n{}", each.reason));
        page.hanging(2, Tone::Faint.of("- "), [Tone::Plain.of(shortened(&each.text, 160)), reason]);
    }
    if extraction.model.is_none() && !extraction.ranked {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            "Only what the notes call a decision was ticked. `memcourt model get` adds a model that finds the others.",
        );
    }
    for warning in &extraction.warnings {
        page.gap();
        page.text(0, Tone::Warning, warning);
    }
    if !proposed.is_empty() {
        page.gap();
        page.advice(0, "None of this is in force until a person adopts it", "memcourt review");
    }
}

fn sentence(page: &mut Page, found: &Found) {
    page.hanging(
        2,
        Tone::Faint.of(format_args!("{:>3}  ", found.number)),
        [Tone::Plain.of(shortened(&found.text, 300))],
    );
    if let Some(old) = &found.replaces {
        page.text(
            7,
            Tone::Warning,
            format_args!("may replace {}: {}", old.id, shortened(&old.headline(), 200)),
        );
    }
}

/// A sentence in a list to tick, with the card that it may replace under it.
pub fn choice(found: &Found, width: usize) -> String {
    let line =
        |words: &str| console::truncate_str(&words.replace(char::is_control, " "), width, "…").into_owned();
    let replaced = found
        .replaces
        .as_ref()
        .map(|old| format!("\n      {}", line(&format!("may replace: {}", old.headline()))));
    line(&found.text) + &replaced.unwrap_or_default()
}
