//! A hearing turn by turn, with the stages apart. Only a ruling is ever shown in a verdict's colour.

use std::path::Path;

use memcourt_core::Fields;
use memcourt_hearing::{Case, Event, Hearing, Mode, Move, Status, Verified};
use memcourt_service::commands::quoted;
use serde_json::{Value, json};

use super::event::{values, verdict};
use super::{counted, short_hash, shortened};
use crate::page::{Page, Span, Tone};

const PROSE_BYTES: usize = 800;

pub fn cases(page: &mut Page, cases: &[Case]) {
    for case in cases {
        page.gap();
        page.text(0, Tone::Code, &case.name);
        page.text(2, Tone::Plain, &case.brief);
    }
    page.gap();
    page.advice(0, "To hear one", "memcourt hear lifeboat");
    page.advice(0, "To hear a dispute in your own memory", "memcourt hear --topic TOPIC");
}

fn mode(mode: Mode) -> Span {
    match mode {
        Mode::Live => Tone::Strong.of("LIVE"),
        Mode::Replay => Tone::Warning.of("REPLAY MODE"),
    }
}

fn opening(page: &mut Page, hearing: &Hearing) {
    page.line(0, [mode(hearing.mode), Tone::Strong.of(format_args!("  {}", hearing.case.title))]);
    page.labelled(2, "Provenance", [Tone::Plain.of(&hearing.provenance)]);
    hearing.fallback.iter().for_each(|why| page.labelled(2, "Not live", [Tone::Plain.of(why)]));
    if !hearing.case.is_on_memory() {
        page.labelled(2, "Brief", [Tone::Plain.of(shortened(&hearing.case.brief, PROSE_BYTES))]);
        page.labelled(2, "State", [Tone::Plain.of(state(&hearing.case.opening))]);
    }
    page.gap();
}

/// The first turn comes with the heading.
pub fn turn(page: &mut Page, hearing: &Hearing, event: &Event) {
    if event.turn == 1 {
        opening(page, hearing);
    }
    let record = event.record.as_deref().map(|id| format!(" {}", shortened(id, 80))).unwrap_or_default();
    let replayed = if hearing.mode == Mode::Replay { "  (replayed)" } else { "" };
    page.line(
        0,
        [Tone::Strong.of(format_args!("{}. {}{record}", event.turn, event.action)), Tone::Faint.of(replayed)],
    );
    let mut prose =
        |label, words: &str| page.labelled(2, label, [Tone::Plain.of(shortened(words, PROSE_BYTES))]);
    match event.action {
        Move::Unreadable => prose("Reply", &event.reply),
        _ => prose("Rationale", &event.rationale),
    }
    event.finding.iter().for_each(|finding| prose("Finding", finding));
    if !event.requested.is_empty() {
        page.labelled(2, "Requested", [Tone::Plain.of(values(&event.requested))]);
    }
    let validation = match &event.validation.error {
        Some(problem) => Tone::Bad.of(format_args!("failed: {problem}")),
        None => Tone::Plain.of("passed"),
    };
    page.labelled(2, "Validation", [validation]);
    ruling(page, event);
    let inspected = hearing.case.records.iter().find(|record| Some(&record.id) == event.record.as_ref());
    if let Some(record) = inspected.filter(|_| event.validation.ok) {
        page.labelled(2, "Shown", [Tone::Faint.of(memcourt_core::text::excerpt(&record.text, PROSE_BYTES))]);
    }
    page.gap();
}

fn ruling(page: &mut Page, event: &Event) {
    let Some(guard) = &event.guard else {
        let why = if event.validation.ok { "no ruling: nothing was put to it" } else { "not reached" };
        return page.labelled(2, "Guard", [Tone::Faint.of(why)]);
    };
    let rule = guard.rule.as_ref().map(|rule| format!(" by rule {rule}")).unwrap_or_default();
    page.labelled(
        2,
        "Guard",
        [verdict(guard.verdict), Tone::Plain.of(format_args!("{rule}\n{}", guard.reason))],
    );
    let applied = Some(values(&event.applied)).filter(|applied| !applied.is_empty());
    page.labelled(
        2,
        "Applied",
        [applied.map_or_else(|| Tone::Faint.of("nothing"), |set| Tone::Plain.of(set))],
    );
    let shown =
        |value: &Value| if value.is_null() { "(unset)".into() } else { shortened(&value.to_string(), 160) };
    let changes: Vec<String> = event
        .changes
        .iter()
        .map(|change| format!("{}: {} → {}", change.name, shown(&change.before), shown(&change.after)))
        .collect();
    if !changes.is_empty() {
        page.labelled(2, "Changed", [Tone::Plain.of(changes.join("\n"))]);
    }
}

pub fn ending(page: &mut Page, hearing: &Hearing, saved: Option<&Path>) {
    if hearing.events.is_empty() {
        opening(page, hearing);
    }
    page.line(0, [mode(hearing.mode), Tone::Strong.of(format_args!("  {}", hearing.status.explanation()))]);
    if !hearing.case.is_on_memory() {
        page.labelled(2, "State", [Tone::Plain.of(state(&hearing.state))]);
    }
    page.labelled(2, "Policy", [Tone::Plain.of(short_hash(&hearing.policy))]);
    page.gap();
    match hearing.proposal().filter(|_| hearing.mode == Mode::Live) {
        Some(id) => page.advice(
            0,
            "Nothing has changed yet. To put it in force",
            format_args!("memcourt adopt {id} --why \"…\""),
        ),
        None if hearing.case.is_on_memory() => {
            page.text(0, Tone::Plain, "Nothing was filed, and no card has changed.")
        }
        None => {}
    }
    match saved {
        Some(path) => page.advice(
            0,
            "The signed audit is saved. To check it",
            format_args!("memcourt verify {}", quoted(&path.to_string_lossy())),
        ),
        None if hearing.status == Status::Failed => {}
        None => page.text(
            0,
            Tone::Faint,
            "--output FILE saves a signed audit, which can be verified and replayed.",
        ),
    }
}

pub fn verified(page: &mut Page, audit: &Verified) {
    let rerun = format!("{} run again, with the same result.", counted(audit.rulings, "ruling"));
    let summary = format!("an audit of {}, as signed; {rerun}", counted(audit.events, "turn"));
    page.line(0, [Tone::Good.of("Verified: "), Tone::Plain.of(summary)]);
    page.labelled(2, "Signed by", [Tone::Plain.of(audit.signer)]);
    page.labelled(2, "Mode", [mode(audit.mode)]);
    page.labelled(2, "Provenance", [Tone::Plain.of(shortened(&audit.provenance, PROSE_BYTES))]);
    page.labelled(2, "Ending", [Tone::Plain.of(audit.status.explanation())]);
    page.labelled(2, "Policy", [Tone::Plain.of(&audit.policy)]);
    if audit.not_rerun > 0 {
        let which = counted(audit.not_rerun, "outcome");
        page.labelled(
            2,
            "Not re-run",
            [Tone::Warning.of(format_args!("{which}, which turned on the rest of the memory"))],
        );
    }
}

fn state(fields: &Fields) -> String {
    values(&fields.iter().map(|(name, value)| (name.clone(), json!(value))).collect())
}
