//! What was found in a file of notes, and what became of it.

use memcourt_hearing::Extraction;

use super::{card, counted, shortened};
use crate::page::{Page, Tone};

pub fn extraction(page: &mut Page, extraction: &Extraction, is_dry_run: bool) {
    let Extraction { found, proposed, known, dropped, .. } = extraction;
    let headline = match (found.len(), is_dry_run) {
        (0, _) => "Found nothing to propose.".to_owned(),
        (count, true) => format!("Found {}, and proposed nothing.", counted(count, "card")),
        _ if *known == 0 => format!("Proposed {}.", counted(proposed.len(), "card")),
        _ => format!("Proposed {}; {known} on record already.", counted(proposed.len(), "card")),
    };
    page.text(0, Tone::Strong, headline);
    proposed.iter().for_each(|each| card::row(page, 2, each));
    for each in found.iter().filter(|_| is_dry_run) {
        let [from, to] = each.lines;
        page.labelled(2, &format!("lines {from}-{to}"), [Tone::Plain.of(shortened(&each.text, 300))]);
    }
    if !dropped.is_empty() {
        page.heading("Dropped");
    }
    for each in dropped {
        let reason = Tone::Warning.of(format_args!("\n{}", each.reason));
        page.hanging(2, Tone::Faint.of("- "), [Tone::Plain.of(shortened(&each.text, 160)), reason]);
    }
    if extraction.model.is_none() {
        page.gap();
        page.text(
            0,
            Tone::Faint,
            "No model was used, so only plainly worded decisions in English were looked for.",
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
