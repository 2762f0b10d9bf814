//! Spells a note. Whatever the body could not hold exactly goes into a property.

use std::fmt::{Display, Write};

use jiff::civil::Date;
use memcourt_core::{CardId, FieldValue, LinkType, State};

use super::read::is_reserved;
use super::{Details, MARK, Note, WHY_HEADING};
use crate::PRIVATE_MARK;
use crate::markup::has_conflict_marks;
use crate::spreadsheet::FIELD_PREFIX;

/// The cards that replace a note's card.
#[derive(Debug, Clone, Default)]
pub struct Successors {
    pub cards: Vec<CardId>,
    /// The day on which the first of them begins, if each has a first day.
    pub from: Option<Date>,
}

/// `stem` gives the name of another card's note.
pub fn render(note: &Note, successors: &Successors, stem: &dyn Fn(CardId) -> String) -> String {
    let content = &note.content;
    let Some(seed) = note.seed.filter(|_| content.state != State::Forgotten) else {
        return tombstone(note.id);
    };
    let mut out = PropertyWriter(String::from("---\n"));
    out.plain("id", Some(note.id));
    out.plain(PRIVATE_MARK, note.is_private.then_some(true));
    let text = Some(content.text.as_str()).filter(|text| fits_in_body(text));
    // A `title` or `why` property, even an empty one, says that the body has no such part.
    let has_own_heading = text.is_some_and(|text| text.starts_with("# ") || text.starts_with("---"));
    let title = content
        .title
        .as_deref()
        .filter(|title| fits_in_body(title) && !title.contains('\n') && !has_own_heading);
    let has_own_why =
        |words: &str| words.lines().any(|line| line.trim_end().eq_ignore_ascii_case(WHY_HEADING));
    let is_why_taken = text.is_some_and(has_own_why);
    let why = content.rationale.as_deref().filter(|why| fits_in_body(why) && !is_why_taken);

    if title.is_none() && (content.title.is_some() || has_own_heading) {
        out.plain("title", Some(content.title.as_deref().map_or("null".into(), quoted)));
    }
    out.plain("kind", Some(content.kind));
    out.plain("status", Some(content.state));
    out.text("topic", content.topic.as_deref());
    out.plain("authority", Some(content.authority));
    out.plain("priority", Some(content.priority).filter(|priority| *priority != 0));
    out.plain("date", content.date);
    out.plain("valid_from", content.valid_from);
    out.plain("valid_until", content.valid_until);
    out.list("scope", content.scope.iter().cloned());
    out.list("forbid", content.forbid.iter().cloned());
    out.list("forbid_command", content.forbid_command.iter().cloned());
    out.text("source", content.source.as_deref());
    let link = |id: CardId| format!("[[{}]]", stem(id));
    for kind in LinkType::ALL {
        out.list(
            kind.as_str(),
            content.links.iter().filter(|link| link.kind == *kind).map(|named| link(named.to)),
        );
    }
    out.list("superseded_by", successors.cards.iter().copied().map(link));
    out.plain("superseded_from", successors.from);
    for (name, value) in &content.fields {
        let value = if let FieldValue::Text(text) = value { quoted(text) } else { value.to_string() };
        out.plain(&property_for(name), Some(value));
    }
    out.text("text", Some(content.text.as_str()).filter(|_| text.is_none()));
    if why.is_none() && (content.rationale.is_some() || is_why_taken) {
        out.plain("why", Some(content.rationale.as_deref().map_or("null".into(), quoted)));
    }
    if let Some(handoff) = &note.details.handoff {
        out.list("next_steps", handoff.next.iter().cloned());
        out.list("open_questions", handoff.questions.iter().cloned());
    }
    out.text("last_change", note.last_change.as_deref());
    let versions: String = note.versions.iter().map(|version| format!(" {version}")).collect();
    out.plain(MARK, Some(format_args!("{seed}{versions}")));
    let details = serde_json::to_string(&note.details).ok().filter(|_| note.details != Details::default());
    out.text("memcourt_details", details.as_deref());

    let parts = [
        title.map(|title| format!("# {title}")),
        text.map(str::to_owned),
        why.map(|why| format!("{WHY_HEADING}\n\n{why}")),
    ];
    parts.into_iter().flatten().fold(out.0 + "---\n", |note, part| format!("{note}\n{part}\n"))
}

/// The note of a forgotten card.
pub fn tombstone(id: CardId) -> String {
    format!("---\nid: {id}\nstatus: {}\n{MARK}: {id}\n---\n\nThis card was forgotten.\n", State::Forgotten)
}

fn fits_in_body(words: &str) -> bool {
    !words.is_empty()
        && words.trim().len() == words.len()
        && !words.contains(|c: char| c.is_control() && !matches!(c, '\n' | '\t'))
        && !has_conflict_marks(words)
}

fn property_for(field: &str) -> String {
    if is_reserved(field) || field.starts_with(FIELD_PREFIX) {
        return quoted(&format!("{FIELD_PREFIX}{field}"));
    }
    let is_plain = crate::pattern!("^[a-z][a-z0-9_]*$").is_match(field)
        && !["true", "false", "null", "yes", "no", "on", "off", "y", "n"].contains(&field);
    if is_plain { field.to_owned() } else { quoted(field) }
}

/// A YAML string on one line.
fn quoted(text: &str) -> String {
    serde_saphyr::to_string(&serde_saphyr::DoubleQuoted(text)).unwrap_or_default().trim_end().to_owned()
}

struct PropertyWriter(String);

impl PropertyWriter {
    fn plain(&mut self, name: &str, value: Option<impl Display>) {
        if let Some(value) = value {
            writeln!(self.0, "{name}: {value}").ok();
        }
    }

    fn text(&mut self, name: &str, value: Option<&str>) {
        self.plain(name, value.map(quoted));
    }

    fn list(&mut self, name: &str, items: impl Iterator<Item = String>) {
        let items: String = items.map(|item| format!("\n  - {}", quoted(&item))).collect();
        if !items.is_empty() {
            writeln!(self.0, "{name}:{items}").ok();
        }
    }
}
