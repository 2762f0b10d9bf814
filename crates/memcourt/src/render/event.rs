//! Rulings and past events, with the stages apart.

use memcourt_core::history::{ChangeView, Difference, EventView, Values};
use memcourt_core::ledger::Act;
use memcourt_core::{NextStep, State, Verdict};
use memcourt_service::Ruling;
use serde_json::Value;

use super::{card, short_hash, shortened};
use crate::page::{Page, Span, Tone};

const VALUE_BYTES: usize = 160;

/// A write that went as asked takes a few lines. Any other shows each stage.
pub fn ruling(page: &mut Page, ruling: &Ruling) {
    let record = &ruling.record;
    page.line(0, [outcome(ruling)]);
    if record.verdict() == Some(Verdict::Commit) {
        ruling.card.iter().for_each(|card| card::row(page, 2, card));
        ruling
            .card
            .iter()
            .filter(|card| card.state == State::Current)
            .for_each(|card| card::reach(page, 14, card));
        consequences(page, record);
    } else {
        // Its ID is the one that the reader needs next.
        ruling.card.iter().filter(|card| card.state.is_pending()).for_each(|card| card::row(page, 2, card));
        stages(page, record);
        page.labelled(2, "Event", [Tone::Faint.of(record.event)]);
    }
    if !record.outdated.is_empty() {
        page.heading("Changed in the meantime");
        for change in &record.outdated {
            card::row(page, 2, &change.after);
            change.diff.iter().for_each(|difference| page.line(14, changed(difference)));
        }
        if !ruling.is_accepted() {
            page.gap();
            return page.text(0, Tone::Plain, "If you still mean it, do it again.");
        }
    }
    let unchanged = ruling.card.iter().filter(|card| {
        record.changes.is_empty() && record.verdict() != Some(Verdict::Commit) && card.state == State::Current
    });
    card::rows(page, "What stands", &ruling.stands.iter().chain(unchanged).cloned().collect::<Vec<_>>());
    ruling.conflicts.iter().for_each(|sides| card::rows(page, "In conflict", sides));
    let is_shown =
        |id| ruling.stands.iter().chain(ruling.conflicts.iter().flatten()).any(|card| card.id == id);
    let near: Vec<_> = ruling
        .near
        .iter()
        .filter(|near| near.is_worth_showing())
        .map(|near| near.card.clone())
        .filter(|card| !is_shown(card.id))
        .collect();
    card::rows(page, "Nearest on record", &near);
    // A global card and a project's cannot be linked.
    let can_replace = |new: &&memcourt_core::CardView| near.iter().any(|old| old.global == new.global);
    if let Some(new) = ruling.card.as_ref().filter(can_replace) {
        let other = if let [only] = near.as_slice() { only.id.as_str() } else { "ID" };
        page.advice(
            2,
            "If it replaces one",
            format_args!("memcourt link {} supersedes {other} --why \"…\"", new.id),
        );
    }
    for notice in &ruling.notices {
        page.gap();
        page.message(0, notice);
        if let [NextStep::Adopt { card }] = notice.next[..] {
            page.step(0, &NextStep::Reject { card });
        }
    }
}

/// What else a write that went as asked has changed. The card's own row shows its state and who is behind it.
fn consequences(page: &mut Page, event: &EventView) {
    for ChangeView { after, diff, .. } in
        event.changes.iter().filter(|change| change.after.state != State::Forgotten)
    {
        if event.subject == Some(after.id) {
            let others_change = event.changes.len() > 1;
            let told = diff.iter().filter(|difference| match difference.name.as_str() {
                "state" | "authority" | "standing" => false,
                // The lines about the other cards say it better.
                "links" => !others_change,
                // It is only moved to the history.
                "rationale" => !matches!(event.act, Act::Reject | Act::Reopen),
                _ => true,
            });
            told.for_each(|difference| page.labelled(2, "Changed", changed(difference)));
        } else if !diff.is_empty() {
            let label = match after.state {
                _ if diff.iter().all(|difference| difference.name != "state") => "Also changed",
                _ if after.motion.is_some() => "Settles",
                State::Superseded => "Replaces",
                State::Current => "Now holds",
                State::Rejected => "Rules out",
                State::Retired => "Ends",
                _ => "Now waits",
            };
            let says = Tone::Plain.of(format_args!("  {}", shortened(&card::summary_line(after), 200)));
            page.labelled(2, label, [Tone::Code.of(after.id), says]);
        }
    }
}

/// What the terminal says of a card that a person has yet to settle.
fn waiting(is_person: bool) -> &'static str {
    if is_person { "Waiting for you" } else { "Waiting for a person" }
}

fn outcome(ruling: &Ruling) -> Span {
    let record = &ruling.record;
    let waits = ruling.card.as_ref().is_some_and(|card| card.state == State::Proposed);
    match record.verdict() {
        None => Tone::Bad.of("Invalid"),
        Some(Verdict::Reject) => Tone::Bad.of("Refused"),
        Some(Verdict::Forget) => Tone::Bad.of("Dropped"),
        Some(Verdict::Repair) if waits => Tone::Warning.of(waiting(record.actor.is_person())),
        _ if record.changes.is_empty() => Tone::Strong.of("Already on record"),
        Some(Verdict::Repair) => Tone::Warning.of("Saved, with a change by the guard"),
        Some(Verdict::Commit) if waits && record.act == Act::Remember => {
            Tone::Warning.of(format_args!("Saved. {}", waiting(record.actor.is_person())))
        }
        Some(Verdict::Commit) => Tone::Good.of(record.act.done()),
    }
}

/// One event of a history.
pub fn event(page: &mut Page, event: &EventView) {
    page.gap();
    let who = who(event);
    let branch = event.branch.as_ref().map(|name| match event.subject {
        Some(_) => format!(" on branch {name}"),
        None => format!(" {name}"),
    });
    let when = super::moment(event.recorded);
    let about = event.subject.map(|subject| format!(" {subject}")).unwrap_or_default();
    page.line(
        0,
        [
            Tone::Strong.of(event.act),
            Tone::Code.of(about),
            Tone::Warning.of(branch.unwrap_or_default()),
            Tone::Faint.of(format_args!(
                " · by {who} ({}) · {when} · event {}",
                event.actor.door(),
                event.event
            )),
        ],
    );
    match event.verdict() {
        Some(Verdict::Commit) | None if event.validation.ok => {
            if event.changes.is_empty() && !event.requested.is_empty() {
                page.labelled(2, "Requested", [Tone::Plain.of(values(&event.requested))]);
            }
            let created = event.changes.iter().filter(|change| change.before.is_none());
            created.for_each(|change| {
                page.labelled(
                    2,
                    "Recorded",
                    [
                        card::state(change.after.state),
                        Tone::Plain.of(format_args!("  {}", card::summary_line(&change.after))),
                    ],
                )
            });
            event
                .reason
                .iter()
                .for_each(|reason| page.labelled(2, "Why", [Tone::Plain.of(shortened(reason, 400))]));
            event
                .changes
                .iter()
                .for_each(|change| effect(page, change, event.subject == Some(change.after.id)));
        }
        _ => stages(page, event),
    }
}

pub fn who(event: &EventView) -> &str {
    event.actor.member.as_deref().unwrap_or(if event.actor.is_person() { "a person" } else { "an agent" })
}

pub fn verdict(verdict: Verdict) -> Span {
    match verdict {
        Verdict::Commit => Tone::Good.of(verdict),
        Verdict::Repair => Tone::Warning.of(verdict),
        Verdict::Reject | Verdict::Forget => Tone::Bad.of(verdict),
    }
}

/// What was requested and why, what validation said, what the guard ruled, and what was applied.
pub fn stages(page: &mut Page, event: &EventView) {
    page.labelled(
        2,
        "Requested",
        [Tone::Strong.of(event.act), Tone::Plain.of(format_args!("  {}", values(&event.requested)))],
    );
    event.reason.iter().for_each(|reason| page.labelled(2, "Why", [Tone::Plain.of(shortened(reason, 400))]));
    let problem = event.validation.error.as_deref().unwrap_or("the message was erased");
    page.labelled(
        2,
        "Validation",
        [if event.validation.ok {
            Tone::Plain.of("passed")
        } else {
            Tone::Bad.of(format_args!("failed: {problem}"))
        }],
    );
    match &event.guard {
        None => page.labelled(2, "Guard", [Tone::Faint.of("not reached")]),
        Some(guard) => {
            let rule = guard.rule.as_ref().map(|rule| format!(" by rule {rule}")).unwrap_or_default();
            let policy = Tone::Faint.of(format_args!(" (policy {})", short_hash(&guard.policy)));
            page.labelled(
                2,
                "Guard",
                [
                    verdict(guard.verdict),
                    Tone::Plain.of(rule),
                    policy,
                    Tone::Plain.of(format_args!("\n{}", guard.reason)),
                ],
            );
        }
    }
    page.labelled(
        2,
        "Applied",
        [if event.applied.is_empty() {
            Tone::Faint.of("nothing")
        } else {
            Tone::Plain.of(values(&event.applied))
        }],
    );
    event.changes.iter().for_each(|change| effect(page, change, event.subject == Some(change.after.id)));
}

fn effect(page: &mut Page, change: &ChangeView, is_subject: bool) {
    if change.after.state == State::Forgotten {
        return;
    }
    for difference in &change.diff {
        let whose = (!is_subject).then(|| Tone::Code.of(format_args!("{} ", change.after.id)));
        let which = (!is_subject)
            .then(|| Tone::Faint.of(format_args!("  {}", shortened(&card::summary_line(&change.after), 60))));
        page.labelled(2, "Changed", whose.into_iter().chain(changed(difference)).chain(which));
    }
}

pub fn changed(Difference { name, before, after, .. }: &Difference) -> [Span; 4] {
    let (before, after) = match (before.as_str(), after.as_str()) {
        // In a long text, go to the first line that differs.
        (Some(before), Some(after)) if before.len().max(after.len()) > VALUE_BYTES => {
            let same = before.lines().zip(after.lines()).take_while(|(old, new)| old == new).count();
            let from_there = |text: &str| {
                Value::from(text.lines().skip(same).find(|line| !line.trim().is_empty()).unwrap_or_default())
            };
            (value(&from_there(before)), value(&from_there(after)))
        }
        _ => (value(before), value(after)),
    };
    [
        Tone::Plain.of(format_args!("{name}: ")),
        Tone::Faint.of(before),
        Tone::Plain.of(" → "),
        Tone::Strong.of(after),
    ]
}

pub fn values(values: &Values) -> String {
    let shown = values.iter().filter(|(name, _)| *name != "rationale");
    let (text, rest): (Vec<_>, Vec<_>) = shown.partition(|(name, _)| *name == "text");
    let text = text.into_iter().map(|(_, text)| value(text));
    text.chain(rest.into_iter().map(|(name, each)| format!("{name} = {}", value(each))))
        .collect::<Vec<_>>()
        .join(", ")
}

fn value(shown: &Value) -> String {
    match shown {
        Value::Null => "(none)".into(),
        Value::String(text) if text.contains(char::is_whitespace) => {
            format!("“{}”", shortened(text, VALUE_BYTES))
        }
        Value::String(word) => shortened(word, VALUE_BYTES),
        Value::Array(items) => {
            shortened(&items.iter().map(value).collect::<Vec<_>>().join("; "), VALUE_BYTES)
        }
        Value::Object(link) if link.contains_key("to") => {
            format!("{} {}", value(&link["type"]), value(&link["to"]))
        }
        Value::Object(cited) if cited.contains_key("path") => {
            format!("{} @{}", value(&cited["path"]), short_hash(&value(&cited["sha256"])))
        }
        other => other.to_string(),
    }
}
