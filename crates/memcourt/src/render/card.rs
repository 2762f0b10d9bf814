//! A card: as a row of a list, as an answer, or whole.

use memcourt_core::{Authority, CardView, Decider, Kind, State};

use super::shortened;
use crate::page::{Page, Span, Tone};

pub fn state(state: State) -> Span {
    let tone = match state {
        State::Current => Tone::Good,
        State::Proposed | State::Reconsidering => Tone::Warning,
        State::Rejected => Tone::Bad,
        State::Superseded | State::Retired | State::Forgotten => Tone::Faint,
    };
    tone.of(state)
}

/// What a card says, in a line or two.
pub fn summary_line(card: &CardView) -> String {
    match &card.title {
        _ if card.state == State::Forgotten => "(erased)".into(),
        // A rule's title is only the heading that it stands under.
        Some(title) if card.abridged || (card.key.is_some() && card.text.starts_with(['#', '='])) => {
            shortened(title, 200)
        }
        _ => shortened(&card.headline(), 200),
    }
}

/// Who stands behind it. A record's own name says that of a record.
fn origin(card: &CardView) -> Option<String> {
    let who = match (card.authority, &card.decider) {
        _ if card.unconfirmed && card.key.is_some() => return Some("Unconfirmed".into()),
        _ if card.unconfirmed => return Some("From an agent, unconfirmed".into()),
        _ if card.key.is_some() => return None,
        (Authority::Summary, _) => return Some("From a summary".into()),
        (Authority::Document, _) => return Some("From a document".into()),
        (_, Some(Decider { member: Some(name), .. })) => name,
        (_, Some(Decider { is_reader: true, .. })) => "you",
        _ => "a person",
    };
    let is_decided = card.kind == Kind::Decision && !card.state.is_pending() && card.state != State::Rejected;
    let deed = match &card.decider {
        _ if is_decided => "Decided by",
        Some(Decider { is_writer: true, .. }) => "Written by",
        Some(_) => "Adopted by",
        None => "From",
    };
    Some(format!("{deed} {who}"))
}

/// Where it comes from, and from whom.
pub fn provenance(card: &CardView) -> String {
    let kind = (card.kind != Kind::Decision).then(|| card.kind.to_string());
    let priority = (card.priority != 0).then(|| format!("priority {}", card.priority));
    let source = card.source.clone().filter(|_| card.key.is_none());
    [
        origin(card),
        card.private.then(|| "private".into()),
        card.global.then(|| "global".into()),
        card.key.clone().or_else(|| card.topic.clone()),
        source,
        kind,
        priority,
        card.date.map(|date| date.to_string()),
        card.valid_from.map(|from| format!("from {from}")),
        card.valid_until.map(|until| format!("until {until}")),
    ]
    .into_iter()
    .flatten()
    .collect::<Vec<_>>()
    .join(" · ")
}

/// A card among others: its ID, what it says, and under that why it is here or where it is from.
pub fn row(page: &mut Page, indent: usize, card: &CardView) {
    page.hanging(indent, Tone::Code.of(format_args!("{}  ", card.id)), [Tone::Plain.of(summary_line(card))]);
    let under = indent + card.id.as_str().len() + 2;
    card.reason.iter().for_each(|reason| page.text(under, Tone::Warning, shortened(reason, 240)));
    let standing = (card.reason.is_none() && card.state != State::Current)
        .then(|| [state(card.state), Tone::Faint.of(" · ")]);
    page.line(under, standing.into_iter().flatten().chain([Tone::Faint.of(provenance(card))]));
    cautions(page, under, card);
}

/// The files that it governs and what it forbids, as they were understood.
pub fn reach(page: &mut Page, indent: usize, card: &CardView) {
    for (label, items) in [
        ("for", &card.scope),
        ("forbids lines like", &card.forbid),
        ("forbids commands like", &card.forbid_command),
    ] {
        items.iter().for_each(|item| page.text(indent, Tone::Faint, format_args!("{label} {item}")));
    }
}

/// A card that may be the answer: what it says, with its state and date.
pub fn closest(page: &mut Page, card: &CardView) {
    let says = if card.kind == Kind::Note { shortened(&card.headline(), 200) } else { summary_line(card) };
    page.hanging(2, Tone::Code.of(format_args!("{}  ", card.id)), [Tone::Plain.of(says)]);
    page.line(
        card.id.as_str().len() + 4,
        [state(card.state), Tone::Faint.of(format_args!(" · {}", provenance(card)))],
    );
}

pub fn rows(page: &mut Page, heading: &str, cards: &[CardView]) {
    if !cards.is_empty() {
        page.heading(heading);
        cards.iter().for_each(|card| row(page, 2, card));
    }
}

/// A card that answers: what it says first, then its reason and source.
pub fn answer(page: &mut Page, card: &CardView) {
    match &card.title {
        Some(title) => {
            page.text(0, Tone::Strong, shortened(title, 300));
            page.text(2, Tone::Plain, &card.text);
        }
        None => page.hanging(
            0,
            Tone::Good.of(if card.text.contains('\n') { "│ " } else { "" }),
            [Tone::Strong.of(&card.text)],
        ),
    }
    if card.abridged {
        page.gap();
    }
    details(page, card);
    page.labelled(
        2,
        "Source",
        [Tone::Code.of(card.id), Tone::Faint.of(format_args!(" · {}", provenance(card)))],
    );
    cautions(page, 2, card);
}

/// All that is known of a card.
pub fn whole(page: &mut Page, card: &CardView) {
    page.line(
        0,
        [
            Tone::Code.of(card.id),
            Tone::Plain.of("  "),
            state(card.state),
            Tone::Faint.of(format_args!(" · {}", provenance(card))),
        ],
    );
    card.title.iter().for_each(|title| page.heading(title));
    page.gap();
    page.text(
        2,
        Tone::Plain,
        if card.state == State::Forgotten { "Its content was erased." } else { &card.text },
    );
    page.gap();
    details(page, card);
    let mut list = |label: &str, tone: Tone, items: Vec<String>| {
        if !items.is_empty() {
            page.labelled(2, label, [tone.of(items.join("\n"))]);
        }
    };
    list("Topic", Tone::Plain, card.topic.iter().cloned().collect());
    list("Replaced by", Tone::Code, card.superseded_by.iter().map(ToString::to_string).collect());
    list("Links", Tone::Plain, card.links.iter().map(|link| format!("{} {}", link.kind, link.to)).collect());
    list("Scope", Tone::Plain, card.scope.clone());
    let git = card.git.iter().flat_map(|git| {
        git.branch.iter().map(String::as_str).chain(git.commit.as_deref().map(super::short_hash))
    });
    list(
        "Written at",
        Tone::Faint,
        Some(git.collect::<Vec<_>>().join(" ")).into_iter().filter(|at| !at.is_empty()).collect(),
    );
    list("Last event", Tone::Faint, vec![card.event.to_string()]);
    cautions(page, 2, card);
}

fn details(page: &mut Page, card: &CardView) {
    let mut detail = |label: &str, text: Option<String>| {
        text.filter(|text| !text.is_empty())
            .into_iter()
            .for_each(|text| page.labelled(2, label, [Tone::Plain.of(text)]));
    };
    // A record's rationale is often a sentence of the passage that was just shown.
    detail(
        "Why",
        card.rationale.clone().filter(|why| {
            card.title.is_none()
                || card.text.len() > 1_000
                || !card.text.to_lowercase().contains(&why.to_lowercase())
        }),
    );
    detail(
        if card.state == State::Current { "Adopted" } else { "Because" },
        card.further_reason().map(str::to_owned),
    );
    let own_fields = card.fields.iter().filter(|_| !card.abridged || card.key.is_none());
    detail(
        "Fields",
        Some(own_fields.map(|(name, value)| format!("{name} = {value}")).collect::<Vec<_>>().join(", ")),
    );
    let holds = [("from", card.valid_from), ("until", card.valid_until)]
        .into_iter()
        .filter_map(|(word, day)| Some(format!("{word} {}", day?)));
    detail("Holds", Some(holds.collect::<Vec<_>>().join(" ")));
    detail("No lines", Some(card.forbid.join("\n")));
    detail("No commands", Some(card.forbid_command.join("\n")));
    if let Some(handoff) = &card.handoff {
        detail("Next", Some(handoff.next.join("\n")));
        detail("Questions", Some(handoff.questions.join("\n")));
    }
    let lost = card.alternatives.iter().map(|lost| match &lost.reason {
        Some(reason) => format!("{}: {}", shortened(&lost.name, 100), shortened(reason, 160)),
        None => shortened(&lost.name, 100),
    });
    detail("Chosen over", Some(lost.collect::<Vec<_>>().join("\n")));
    let cited = card.evidence.iter().filter(|cited| card.key.as_ref() != Some(&cited.path));
    let cited = cited.map(|cited| {
        cited.status.map_or_else(|| cited.citation(), |status| format!("{} ({status})", cited.citation()))
    });
    detail("Evidence", Some(cited.collect::<Vec<_>>().join("\n")));
}

fn cautions(page: &mut Page, indent: usize, card: &CardView) {
    for caution in &card.cautions {
        page.hanging(
            indent,
            Tone::Warning.of(if card.stale { "stale: " } else { "note: " }),
            [Tone::Plain.of(caution)],
        );
    }
}
