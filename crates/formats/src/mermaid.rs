//! Cards and their links as a Mermaid flowchart.

use std::collections::HashSet;

use memcourt_core::{Authority, Card, State, text};

use crate::{Erased, PRIVATE_MARK};

const LABEL_BYTES: usize = 100;

pub fn flowchart(cards: &[Card], is_private: bool) -> String {
    let shown: HashSet<_> = cards.iter().map(|card| card.id).collect();
    let mut lines = vec!["flowchart BT".to_owned()];
    lines.extend(is_private.then(|| format!("%% {PRIVATE_MARK}: true")));
    for card in cards {
        let name = text::excerpt(card.body.title.as_deref().unwrap_or(card.body.statement()), LABEL_BYTES);
        let unconfirmed = if card.authority == Authority::Agent { ", unconfirmed" } else { "" };
        let days = [("", card.body.date), ("from ", card.body.valid_from), ("until ", card.body.valid_until)];
        let date: String =
            days.iter().filter_map(|(word, day)| Some(format!(", {word}{}", (*day)?))).collect();
        let class = match card.state {
            State::Current => "current",
            state if state.is_pending() => "pending",
            _ => "closed",
        };
        lines.push(format!(
            "card_{}[\"{}<br>{}{unconfirmed}{date}\"]:::{class}",
            card.id,
            escaped(name),
            card.state
        ));
    }
    for card in cards {
        let links = card.links.iter().filter(|link| shown.contains(&link.to));
        lines.extend(links.map(|link| {
            format!("card_{} -->|{}| card_{}", card.id, link.kind.as_str().replace('_', " "), link.to)
        }));
    }
    let styles = [
        "current stroke-width:3px",
        "pending stroke-dasharray:4 3",
        "closed fill:#eee,stroke:#999,color:#555",
    ];
    lines.extend(styles.map(|style| format!("classDef {style}")));
    lines.join("\n    ") + "\n"
}

/// What [`flowchart`] wrote, without the words that have been `erased` since.
pub fn without(written: &str, erased: &Erased) -> String {
    let line = |line: &str| {
        let node = line.trim_start().strip_prefix("card_").and_then(|rest| rest.split_once("[\""));
        match node.and_then(|(id, _)| id.parse().ok()).filter(|id| erased.cards.contains(id)) {
            Some(id) => format!("    card_{id}[\"{}\"]:::closed\n", State::Forgotten),
            None => format!("{line}\n"),
        }
    };
    written.lines().map(line).collect()
}

/// Mermaid's entity codes keep a label from being read as markup or as a directive.
fn escaped(words: &str) -> String {
    let spelled = |c: char| match c {
        _ if c.is_whitespace() || c.is_control() => " ".to_owned(),
        _ if c.is_ascii_punctuation() && !".,'/-?".contains(c) => format!("#{};", u32::from(c)),
        _ => c.to_string(),
    };
    // Mermaid takes any line that holds "direction TB" for that statement, even within quotes.
    words.chars().map(spelled).collect::<String>().replace("direction ", "direction#32;")
}
