//! How cards and events are put into words. Templates escape all that these return.

use std::fmt::Display;

use jiff::civil::Date;
use memcourt_core::history::{ChangeView, EventView, Values};
use memcourt_core::ledger::Act;
use memcourt_core::{Authority, CardId, CardView, LinkType, State, Verdict, text};
use serde_json::Value;

use super::diff::{self, DiffRow};
use super::frame::address;
use super::markdown;

/// Text, and the card that it names if it is an ID.
pub type Piece = (String, Option<CardId>);

pub trait Shown {
    fn is(&self, id: &str) -> bool;
    /// What it says, in a line or two.
    fn gist(&self) -> String;
    fn html(&self) -> askama::filters::Safe<String>;
    fn voice(&self) -> &'static str;
    fn topic_address(&self) -> String;
    /// The version on the page, for a form to send back.
    fn seen(&self) -> String;
    /// Why it was set aside.
    fn reason_pieces(&self) -> Vec<Piece>;
    /// All else that adopting it would put in force.
    fn particulars(&self) -> Vec<(String, String)>;
}

impl Shown for CardView {
    fn is(&self, id: &str) -> bool {
        self.id.as_str() == id
    }

    fn gist(&self) -> String {
        match &self.title {
            _ if self.state == State::Forgotten => "Its words were erased.".into(),
            Some(title) if !title.is_empty() && (self.abridged || self.key.is_some()) => clipped(title, 220),
            Some(title) if !title.is_empty() => clipped(self.headline(), 220),
            _ => clipped(&self.text, 220),
        }
    }

    fn html(&self) -> askama::filters::Safe<String> {
        askama::filters::Safe(markdown::to_html(&self.text))
    }

    fn voice(&self) -> &'static str {
        match self.authority {
            Authority::Primary => "Primary authority",
            Authority::Document => "Document authority",
            Authority::Summary => "Summary authority",
            Authority::Agent => "Agent, unconfirmed",
        }
    }

    fn topic_address(&self) -> String {
        address("/cards", &[("topic", self.topic.as_deref().unwrap_or_default()), ("state", "all")])
    }

    fn seen(&self) -> String {
        format!("{}:{}", self.id, self.event)
    }

    fn reason_pieces(&self) -> Vec<Piece> {
        // An ordinary word can spell an ID, but never holds a digit or is linked with this card.
        let is_named = |id: &CardId| {
            id.as_str().contains(|c: char| c.is_ascii_digit())
                || self.superseded_by.contains(id)
                || self.links.iter().any(|link| link.to == *id)
        };
        let reason = sentence(clipped(self.reason.as_deref().unwrap_or_default(), 400));
        let runs = reason.as_bytes().chunk_by(|a, b| a.is_ascii_alphanumeric() == b.is_ascii_alphanumeric());
        runs.map(|run| String::from_utf8_lossy(run).into_owned())
            .map(|run| (run.clone(), run.parse().ok().filter(is_named)))
            .collect()
    }

    fn particulars(&self) -> Vec<(String, String)> {
        let fields = self.fields.iter().map(|(name, value)| (name.clone(), value.to_string()));
        let scope = self.scope.iter().map(|glob| ("governs".to_owned(), glob.clone()));
        let days = [("from", self.valid_from), ("until", self.valid_until)];
        let days = days.into_iter().filter_map(|(name, date)| Some((name.to_owned(), day(&date?))));
        let priority = (self.priority != 0).then(|| ("priority".to_owned(), self.priority.to_string()));
        let asked = self
            .motion
            .iter()
            .flat_map(|motion| listed(&motion.requested))
            .filter(|(name, _)| name != "text");
        fields.chain(scope).chain(days).chain(priority).chain(asked).collect()
    }
}

pub trait Recorded {
    /// What came of it, and the tone to show that in.
    fn outcome(&self) -> (&'static str, &'static str);
    fn who(&self) -> String;
    /// It went as asked, so its stages need not be shown unbidden.
    fn is_routine(&self) -> bool;
    fn about(&self) -> Option<&CardView>;
    /// Each card that it changed, with how.
    fn effects(&self) -> Vec<(&CardView, Vec<DiffRow>)>;
}

impl Recorded for EventView {
    fn outcome(&self) -> (&'static str, &'static str) {
        let waits = self.changes.iter().any(|change| change.after.state == State::Proposed);
        // The pages call amending "correcting".
        let done = if self.act == Act::Amend { "Corrected" } else { self.act.done() };
        match self.verdict() {
            None if self.validation.ok => (done, "plain"),
            None => ("Not valid, and nothing changed", "bad"),
            Some(Verdict::Reject) => ("Refused, and nothing changed", "bad"),
            Some(Verdict::Forget) => ("Dropped", "bad"),
            Some(Verdict::Repair) if waits => ("Held for a person", "wait"),
            _ if self.changes.is_empty() => ("Already on record", "plain"),
            Some(Verdict::Repair) => ("Applied with a repair", "wait"),
            Some(Verdict::Commit) => (done, "good"),
        }
    }

    fn who(&self) -> String {
        let kind = if self.actor.is_person() { "a person" } else { "an agent" };
        let name = self.actor.member.as_ref().map(|member| format!("{member}, ")).unwrap_or_default();
        format!("{name}{kind} ({})", self.actor.door())
    }

    fn is_routine(&self) -> bool {
        self.validation.ok && self.verdict().is_none_or(|verdict| verdict == Verdict::Commit)
    }

    fn about(&self) -> Option<&CardView> {
        self.changes.iter().map(|change| &change.after).find(|card| Some(card.id) == self.subject)
    }

    fn effects(&self) -> Vec<(&CardView, Vec<DiffRow>)> {
        let changed = self.changes.iter().filter(|change| !change.diff.is_empty());
        changed.map(|change| (&change.after, diff::rows(&change.diff))).collect()
    }
}

pub fn changed_rows(change: &ChangeView) -> Vec<DiffRow> {
    diff::rows(&change.diff)
}

/// How a link reads from the card that holds it.
pub fn relation(kind: &LinkType) -> &'static str {
    match kind {
        LinkType::Supersedes => "replaces",
        LinkType::Amends => "amends",
        LinkType::GovernedBy => "is governed by",
        LinkType::AlternativeTo => "is an alternative to",
        LinkType::DerivedFrom => "is derived from",
        LinkType::ConflictsWith => "conflicts with",
        LinkType::Compatible => "holds together with",
    }
}

pub fn listed(values: &Values) -> Vec<(String, String)> {
    values.iter().map(|(name, each)| (name.clone(), clipped(value(each), 600))).collect()
}

pub fn value(shown: &Value) -> String {
    match shown {
        Value::Null => "(none)".into(),
        Value::String(text) => text.clone(),
        Value::Array(items) => items.iter().map(value).collect::<Vec<_>>().join("; "),
        Value::Object(_) if shown["to"].is_string() => {
            format!("{} {}", value(&shown["type"]), value(&shown["to"]))
        }
        Value::Object(_) if shown["path"].is_string() => {
            format!("{} @{}", value(&shown["path"]), short(&value(&shown["sha256"])))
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

/// The start of a hash or a key.
pub fn short(hash: &impl Display) -> String {
    hash.to_string().chars().take(10).collect()
}

pub fn sentence(words: impl AsRef<str>) -> String {
    let mut letters = words.as_ref().chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

pub fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

pub fn day(date: &Date) -> String {
    date.strftime("%-d %b %Y").to_string()
}
