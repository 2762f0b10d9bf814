//! The product's own terms, days and values, as the pages word them. Templates escape all that these return.

use std::fmt::Display;

use jiff::civil::Date;
use memcourt_core::history::Values;
use memcourt_core::view::EvidenceStatus;
use memcourt_core::{Authority, Kind, LinkType, State, text};
use memcourt_service::BranchState;
use serde_json::Value;

use super::language::t;
use crate::Role;

pub trait Labelled {
    fn label(&self) -> &'static str;
}

impl Labelled for State {
    fn label(&self) -> &'static str {
        match self {
            Self::Current => t("Current"),
            Self::Proposed => t("Proposed"),
            Self::Reconsidering => t("Reconsidering"),
            Self::Rejected => t("Rejected"),
            Self::Superseded => t("Superseded"),
            Self::Retired => t("Retired"),
            Self::Forgotten => t("Forgotten"),
        }
    }
}

impl Labelled for Kind {
    fn label(&self) -> &'static str {
        match self {
            Self::Decision => t("Decision"),
            Self::Principle => t("Principle"),
            Self::Fact => t("Fact"),
            Self::Lesson => t("Lesson"),
            Self::Handoff => t("Handoff"),
            Self::Note => t("Note"),
        }
    }
}

impl Labelled for Authority {
    fn label(&self) -> &'static str {
        match self {
            Self::Primary => t("On a person’s word"),
            Self::Document => t("From a document"),
            Self::Summary => t("From a summary"),
            Self::Agent => t("Agent, unconfirmed"),
        }
    }
}

/// How a link reads from the card that holds it.
impl Labelled for LinkType {
    fn label(&self) -> &'static str {
        match self {
            Self::Supersedes => t("replaces"),
            Self::Amends => t("amends"),
            Self::GovernedBy => t("is governed by"),
            Self::AlternativeTo => t("is an alternative to"),
            Self::DerivedFrom => t("is derived from"),
            Self::ConflictsWith => t("conflicts with"),
            Self::Compatible => t("holds together with"),
        }
    }
}

impl Labelled for EvidenceStatus {
    fn label(&self) -> &'static str {
        match self {
            Self::Unchanged => t("Unchanged"),
            Self::Moved => t("Moved"),
            Self::Changed => t("Changed"),
            Self::Missing => t("Missing"),
            Self::Unreadable => t("Unreadable"),
        }
    }
}

impl Labelled for BranchState {
    fn label(&self) -> &'static str {
        match self {
            Self::Open => t("Open"),
            Self::Merged => t("Merged"),
            Self::Dropped => t("Dropped"),
        }
    }
}

impl Labelled for Role {
    fn label(&self) -> &'static str {
        match self {
            Self::Reader => t("reader"),
            Self::Agent => t("agent"),
            Self::Editor => t("editor"),
            Self::Admin => t("admin"),
        }
    }
}

/// The name of a part of a card. A field has the name that its writer gave it.
pub fn part(name: &str) -> &str {
    match name {
        "text" => t("text"),
        "title" => t("title"),
        "topic" => t("topic"),
        "rationale" => t("why"),
        "kind" => t("kind"),
        "state" => t("state"),
        "authority" => t("authority"),
        "priority" => t("priority"),
        "links" => t("links"),
        "unlink" => t("links to remove"),
        "evidence" => t("evidence"),
        "scope" => t("governs"),
        "forbid" => t("forbidden lines"),
        "forbid_command" => t("forbidden commands"),
        "valid_from" => t("from"),
        "valid_until" => t("until"),
        "source" => t("source"),
        "date" => t("date"),
        field => field,
    }
}

/// A part of a card or of a request, with its value.
pub struct Pair {
    pub name: String,
    pub value: String,
    pub names_cards: bool,
}

impl Pair {
    pub fn new(name: &str, value: impl Display) -> Self {
        Self { name: name.to_owned(), value: value.to_string(), names_cards: false }
    }
}

pub fn names_cards(part: &str) -> bool {
    matches!(part, "links" | "unlink")
}

pub fn listed(values: &Values) -> Vec<Pair> {
    let pair = |(name, each): (&String, _)| Pair {
        names_cards: names_cards(name),
        ..Pair::new(part(name), clipped(value(name, each), 600))
    };
    values.iter().map(pair).collect()
}

/// The value of the part that is called `name`.
pub fn value(name: &str, shown: &Value) -> String {
    fn label<T: std::str::FromStr + Labelled>(word: &str) -> String {
        word.parse::<T>().map_or(word, |known| known.label()).to_owned()
    }
    match shown {
        Value::Null => t("(none)").into(),
        Value::String(word) if name == "state" => label::<State>(word),
        Value::String(word) if name == "kind" => label::<Kind>(word),
        Value::String(word) if name == "authority" => label::<Authority>(word),
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(|item| value(name, item))).join("; "),
        Value::Object(_) if shown["to"].is_string() => {
            format!("{} {}", label::<LinkType>(&value("", &shown["type"])), value("", &shown["to"]))
        }
        Value::Object(_) if shown["path"].is_string() => {
            format!("{} @{}", value("", &shown["path"]), short(&value("", &shown["sha256"])))
        }
        other => other.to_string(),
    }
}

pub fn clipped(words: impl AsRef<str>, bytes: usize) -> String {
    let words = words.as_ref();
    match text::excerpt(words, bytes) {
        start if start.len() < words.trim().len() => format!("{} …", start.trim_end()),
        whole => whole.to_owned(),
    }
}

/// For HTML that is put together outside a template.
pub fn escaped(text: &str) -> String {
    let Ok(escaped) = askama::filters::escape(text, askama::filters::Html);
    escaped.to_string()
}

/// The start of a hash or a key.
pub fn short(hash: &impl Display) -> String {
    hash.to_string().chars().take(10).collect()
}

pub fn sentence(words: impl AsRef<str>) -> String {
    let mut letters = words.as_ref().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn day(date: &Date) -> String {
    date.strftime(t("%-d %b %Y")).to_string()
}
