//! Where a card's words are, before they are erased.

use memcourt_core::history::EventView;
use memcourt_service::Traces;

use super::{card, event, shortened};
use crate::page::{Page, Tone};

/// All that is erased without a further question.
pub fn going(page: &mut Page, traces: &Traces) {
    page.heading("To be erased");
    match &traces.card {
        Some(shown) => card::row(page, 2, shown),
        None => page.text(2, Tone::Plain, format_args!("The request that was refused as {}", traces.id)),
    }
    if !traces.going.is_empty() {
        page.heading("With it go the words of these refused requests and reasons");
        traces.going.iter().for_each(|going| request(page, going));
    }
    card::rows(page, "These lose the topic that they took from it", &traces.losing_topic);
    if !traces.copies.is_empty() {
        page.heading("It is also erased from");
        traces.copies.iter().for_each(|path| page.text(2, Tone::Plain, path));
    }
}

pub fn whole(page: &mut Page, traces: &Traces) {
    going(page, traces);
    card::rows(page, "These cards stay, unless you add --also ID", &traces.cards);
    if !traces.reasons.is_empty() {
        page.heading("These reasons share a word with it and stay, unless you add --also ID");
        traces.reasons.iter().for_each(|reason| request(page, reason));
    }
}

pub fn numbered_offers(page: &mut Page, traces: &Traces) {
    if traces.cards.is_empty() && traces.reasons.is_empty() {
        return;
    }
    page.heading("These may hold its words too, the most alike first");
    let cards = traces
        .cards
        .iter()
        .map(|other| (card::summary_line(other), other.reason.clone().unwrap_or_default()));
    let reasons = traces.reasons.iter().map(|event| {
        let said = event.reason.clone().unwrap_or_else(|| event::values(&event.requested));
        let what = match &event.branch {
            Some(name) if event.subject.is_none() => format!("the name and purpose of the branch {name}"),
            _ => format!("the words of a request to {}", event.act),
        };
        (shortened(&said, 240), what)
    });
    for (number, (words, what)) in (1..).zip(cards.chain(reasons)) {
        page.hanging(2, Tone::Code.of(format_args!("{number:>2}  ")), [Tone::Plain.of(words)]);
        page.text(6, Tone::Faint, what);
    }
}

fn request(page: &mut Page, asked: &EventView) {
    let about = asked
        .subject
        .filter(|_| !asked.changes.is_empty())
        .map(|card| format!(" {card}"))
        .unwrap_or_default();
    let what = format!("{}{about}  {}", asked.act, event::values(&asked.requested));
    page.hanging(
        2,
        Tone::Code.of(format_args!("{}  ", asked.event)),
        [Tone::Plain.of(shortened(&what, 240))],
    );
    for why in asked.reason.as_deref().or_else(|| asked.requested.get("rationale")?.as_str()).iter() {
        page.hanging(16, Tone::Faint.of("Why: "), [Tone::Plain.of(shortened(why, 240))]);
    }
}
