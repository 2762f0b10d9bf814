//! What a change breaks and bears on: for a person, or as annotations in GitHub Actions.

use memcourt_core::{CardView, State};
use memcourt_service::{DiffReport, Violation};

use super::{card, counted, shortened};
use crate::page::{Page, Tone};

const MOST_LINES_SHOWN: usize = 20;

pub fn report(page: &mut Page, report: &DiffReport) {
    let (broken, others) = split(report);
    for (rule, lines) in &broken {
        page.gap();
        page.line(0, [Tone::Bad.of("Broken: "), Tone::Strong.of(card::summary_line(rule))]);
        rule.rationale.iter().for_each(|why| page.labelled(2, "Why", [Tone::Plain.of(shortened(why, 400))]));
        page.labelled(
            2,
            "Source",
            [Tone::Code.of(rule.id), Tone::Faint.of(format_args!(" · {}", card::provenance(rule)))],
        );
        for Violation { path, line, text, .. } in lines.iter().take(MOST_LINES_SHOWN) {
            page.hanging(
                2,
                Tone::Code.of(format_args!("{}:{line}  ", path.replace('\n', " "))),
                [Tone::Plain.of(text)],
            );
        }
        if lines.len() > MOST_LINES_SHOWN {
            page.text(
                2,
                Tone::Faint,
                format_args!("and {}", counted(lines.len() - MOST_LINES_SHOWN, "more line")),
            );
        }
    }
    if broken.is_empty() {
        page.text(0, Tone::Good, "No hard rule is broken.");
    }
    card::rows(page, "The changes bear on", &Vec::from_iter(others.into_iter().cloned()));
}

/// Every line is one whole command, so that no card's words can be taken for another.
pub fn annotations(page: &mut Page, report: &DiffReport) {
    let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
    let property = |text: &str| data(text).replace(':', "%3A").replace(',', "%2C");
    let said = |card: &CardView| {
        let why = card
            .rationale
            .as_deref()
            .map(|why| format!("\nWhy: {}", shortened(why, 400)))
            .unwrap_or_default();
        let state = if card.state == State::Current { String::new() } else { format!("{}: ", card.state) };
        data(&format!("{state}{}{why}\n{}", card::summary_line(card), card::provenance(card)))
    };
    let (broken, others) = split(report);
    for (rule, lines) in broken {
        for Violation { path, line, .. } in lines {
            page.command(
                0,
                format_args!(
                    "::error file={},line={line},title=A hard rule is broken::{}",
                    property(path),
                    said(rule)
                ),
            );
        }
    }
    for card in others {
        page.command(
            0,
            format_args!(
                "::notice title={}::{}",
                property(card.reason.as_deref().unwrap_or_default()),
                said(card)
            ),
        );
    }
}

type Broken<'a> = (&'a CardView, Vec<&'a Violation>);

/// The rules that are broken, each with its lines, and the other cards.
fn split(report: &DiffReport) -> (Vec<Broken<'_>>, Vec<&CardView>) {
    let lines_of =
        |card: &CardView| Vec::from_iter(report.violations.iter().filter(|found| found.card == card.id));
    let (broken, others): (Vec<_>, Vec<_>) =
        report.relevant.iter().map(|card| (card, lines_of(card))).partition(|(_, lines)| !lines.is_empty());
    (broken, others.into_iter().map(|(card, _)| card).collect())
}
