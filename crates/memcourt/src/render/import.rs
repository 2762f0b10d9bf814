//! What an import or an export did, and what it left.

use memcourt_core::State;
use memcourt_formats::Skipped;
use memcourt_service::commands::as_command;
use memcourt_service::{ExportReport, ImportReport, UndoReport, Verification};

use super::{counted, shortened};
use crate::page::{Page, Tone};

/// How many lines of each list are shown. `--json` has them all.
const LISTED: usize = 20;

pub fn report(page: &mut Page, report: &ImportReport) {
    let verb =
        |done: &'static str, would: &'static str| Tone::Good.of(if report.dry_run { would } else { done });
    match &report.restored {
        Some(restored) => {
            page.line(
                0,
                [
                    verb("Restored ", "Would restore "),
                    Tone::Plain.of(format_args!("a ledger of {}.", counted(restored.events, "event"))),
                ],
            );
            signers(page, restored);
        }
        None => {
            let counts = format!(
                "{} added, {} updated, {} unchanged, {} skipped.",
                report.added,
                report.updated,
                report.unchanged,
                report.skipped.len()
            );
            page.line(0, [verb("Imported: ", "Dry run, nothing stored: "), Tone::Plain.of(counts)]);
        }
    }
    if !report.states.is_empty() {
        let states: Vec<String> =
            report.states.iter().map(|(state, count)| format!("{count} {state}")).collect();
        page.labelled(2, "Added", [Tone::Plain.of(states.join(", "))]);
    }
    if report.without_status > 0 {
        page.labelled(
            2,
            "No status",
            [Tone::Plain.of(format_args!("{}, read as current", counted(report.without_status, "record")))],
        );
    }
    if report.held > 0 {
        page.labelled(
            2,
            "Waiting",
            [Tone::Plain.of(format_args!(
                "{}, which a person settles with `memcourt review`",
                counted(report.held, "record")
            ))],
        );
    }
    report.import.iter().for_each(|import| {
        page.labelled(2, "To undo", [Tone::Code.of(format_args!("memcourt import --undo {import}"))]);
    });
    let changes = report.changes.iter().map(|change| {
        let what = if change.changed.is_empty() { "details".into() } else { change.changed.join(", ") };
        let words = if change.before == change.after {
            change.after.clone()
        } else {
            format!("was: {}\nnow: {}", change.before, change.after)
        };
        format!("{} ({}): {what}\n{words}", change.key.as_deref().unwrap_or("card"), change.card)
    });
    let added = report.cards.iter().map(|card| {
        let state = if card.state == State::Current { String::new() } else { format!(" ({})", card.state) };
        format!("{}{state}", shortened(&card.text, 120))
    });
    list(page, "New", added);
    list(page, "Changed", changes);
    skipped(page, report);
    list(page, "Warnings", report.warnings.iter().map(|warning| warning.worded(&as_command)));
}

pub fn skipped(page: &mut Page, report: &ImportReport) {
    list(
        page,
        "Skipped",
        report
            .skipped
            .iter()
            .map(|skipped| format!("{}: {}", skipped.path, skipped.reason.worded(&as_command))),
    );
}

pub fn columns(page: &mut Page, table: &Skipped) {
    page.text(0, Tone::Strong, format_args!("The columns of {}, with their first cells:", table.path));
    for column in &table.columns {
        page.hanging(
            2,
            Tone::Code.of(format_args!("{}: ", shortened(&column.heading, 40))),
            [Tone::Plain.of(column.cells.join(" · "))],
        );
    }
}

pub fn undone(page: &mut Page, report: &UndoReport) {
    let verb = if report.dry_run { "Dry run, nothing stored: " } else { "Undone: " };
    let counts =
        format!("{} retired, {} restored, {} kept.", report.retired, report.restored, report.kept.len());
    page.line(0, [Tone::Good.of(verb), Tone::Plain.of(counts)]);
    list(page, "Kept", report.kept.iter().map(|kept| format!("{}: {}", kept.card, kept.reason)));
}

pub fn exported(page: &mut Page, report: &ExportReport, folder: &str) {
    let (written, unchanged) = (counted(report.written, "note"), report.unchanged);
    let counts =
        format!("to {folder}: {written} written, {unchanged} unchanged, {} kept.", report.kept.len());
    page.line(0, [Tone::Good.of("Exported "), Tone::Plain.of(counts)]);
    if report.removed > 0 {
        let removed = format!(
            "{} of forgotten cards; Git's history may still hold them",
            counted(report.removed, "note")
        );
        page.labelled(2, "Removed", [Tone::Plain.of(removed)]);
    }
    list(
        page,
        "Kept as they are",
        report.kept.iter().map(|kept| format!("{}: {}", kept.path, kept.reason.worded(&as_command))),
    );
}

/// Whose ledger it is.
pub fn signers(page: &mut Page, ledger: &Verification) {
    page.labelled(2, "Ledger", [Tone::Plain.of(ledger.ledger)]);
    page.labelled(
        2,
        "Signed by",
        [Tone::Plain.of(ledger.signers.iter().map(ToString::to_string).collect::<Vec<_>>().join("\n"))],
    );
    page.labelled(2, "Head", [Tone::Plain.of(ledger.head)]);
    for takeover in &ledger.takeovers {
        page.labelled(
            2,
            "Takeover",
            [Tone::Warning.of(format_args!(
                "at event {} by {}, which the earlier key did not name",
                takeover.seq, takeover.to
            ))],
        );
    }
}

fn list(page: &mut Page, heading: &str, lines: impl ExactSizeIterator<Item = String>) {
    let count = lines.len();
    if count > 0 {
        page.heading(heading);
    }
    lines.take(LISTED).for_each(|line| page.hanging(2, Tone::Faint.of("- "), [Tone::Plain.of(line)]));
    if count > LISTED {
        page.text(2, Tone::Faint, format_args!("and {} more, which --json lists", count - LISTED));
    }
}
