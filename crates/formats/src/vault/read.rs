//! Reads a note back. It is strict, because a guess would be recorded as someone's correction.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::str::FromStr;

use jiff::civil::Date;
use memcourt_core::{Authority, CardId, FieldValue, Fields, LinkType, Nonce, State};
use serde_json::Value;

use super::{Content, MARK, Note, RESERVED, Version, WHY_HEADING, stem_of};
use crate::decision::status;
use crate::markup::{MERGE_CONFLICT, has_conflict_marks};
use crate::spreadsheet::FIELD_PREFIX;
use crate::words::{head, part};
use crate::{PRIVATE_MARK, date, pattern};

/// A file that an export wrote.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Written {
    Note,
    Index,
}

pub fn recognise(text: &str) -> Option<Written> {
    let (properties, _) = split(text)?;
    let value = properties.lines().find_map(|line| {
        let (name, value) = line.split_once(':')?;
        name.eq_ignore_ascii_case(MARK).then(|| value.trim_matches([' ', '\t', '"', '\'']))
    })?;
    Some(if value == "index" { Written::Index } else { Written::Note })
}

pub(super) fn split(text: &str) -> Option<(&str, &str)> {
    let rest = text.trim_start().strip_prefix("---")?.trim_start_matches([' ', '\t']).strip_prefix('\n')?;
    let end = pattern!(r"(?m)^---[ \t]*$").find(rest);
    Some(end.map_or((rest, ""), |end| (part(rest, ..end.start()), part(rest, end.end()..))))
}

pub(super) fn is_reserved(name: &str) -> bool {
    RESERVED.iter().chain(LinkType::WORDS).any(|reserved| reserved.eq_ignore_ascii_case(name))
}

/// The error says what to mend. Links are left loose.
pub fn parse(text: &str) -> Result<Note, String> {
    if has_conflict_marks(text) {
        return Err(MERGE_CONFLICT.into());
    }
    let (source, body) = split(text).ok_or("it has no properties")?;
    let options = serde_saphyr::options! { strict_booleans: true };
    let values: BTreeMap<String, Value> =
        serde_saphyr::from_str_with_options(source, options).map_err(|error| {
            let line = error.location().map_or(1, |at| at.line() + 1);
            format!("line {line}: its properties are not valid YAML; mend them")
        })?;
    // In a note of format 1, these were free to be fields' names. As a card's own parts they are written as lists.
    let later = [LinkType::Compatible.as_str(), "forbid", "forbid_command", "next_steps", "open_questions"];
    let is_own = |(name, value): &(String, Value)| {
        is_reserved(name) && (!later.contains(&name.as_str()) || value.is_array())
    };
    let (own, fields): (Vec<_>, Vec<_>) = values.into_iter().partition(is_own);
    let own = Properties(own.into_iter().map(|(name, value)| (name.to_ascii_lowercase(), value)).collect());

    let (id, seed, versions) = identity(&own.text(MARK).unwrap_or_default()).ok_or_else(|| {
        format!("its `{MARK}` property was changed; put it back, or remove it to make a new card")
    })?;
    let (title, text, rationale) = words(&own, body)?;
    // No edit raises the authority that was exported.
    let exported = versions.first().map_or(Authority::Agent, |version| version.authority);
    let content = Content {
        kind: own.parsed("kind")?.unwrap_or_default(),
        state: own.state(seed.is_none())?,
        authority: own.parsed::<Authority>("authority")?.unwrap_or(exported).min(exported),
        priority: own.parsed("priority")?.unwrap_or_default(),
        topic: own.text("topic").filter(|topic| !topic.trim().is_empty()),
        title,
        text,
        rationale,
        fields: self::fields(fields)?,
        scope: own.list("scope"),
        forbid: own.list("forbid"),
        forbid_command: own.list("forbid_command"),
        source: own.text("source"),
        date: own.date("date")?,
        valid_from: own.date("valid_from")?,
        valid_until: own.date("valid_until")?,
        links: Vec::new(),
    };
    let details = own.text("memcourt_details").map(|json| serde_json::from_str(&json)).transpose();
    let details =
        details.map_err(|_| "its `memcourt_details` property was changed; put it back, or remove it")?;
    let named = |kind: &LinkType| {
        own.list(kind.as_str()).iter().map(|link| (*kind, target(link))).collect::<Vec<_>>()
    };
    Ok(Note {
        id,
        seed,
        versions,
        content,
        details: details.unwrap_or_default(),
        last_change: own.text("last_change"),
        reason: own.text("reason").filter(|reason| !reason.trim().is_empty()),
        loose_links: LinkType::ALL.iter().flat_map(named).collect(),
        is_private: own.text(PRIVATE_MARK).is_some_and(|value| value != "false"),
    })
}

pub(super) fn identity(mark: &str) -> Option<(CardId, Option<Nonce>, Vec<Version>)> {
    if let Ok(forgotten) = mark.parse() {
        return Some((forgotten, None, Vec::new()));
    }
    let (seed, versions) = mark.split_once(' ')?;
    let seed: Nonce = seed.parse().ok()?;
    let versions: Vec<Version> =
        versions.split_whitespace().map(str::parse).collect::<Result<_, _>>().ok()?;
    (!versions.is_empty()).then(|| (CardId::of_proposal(&seed), Some(seed), versions))
}

/// The title, the text and the rationale, each from its property if it has one, or else from the body.
fn words(own: &Properties, body: &str) -> Result<(Option<String>, String, Option<String>), String> {
    let (mut title, mut body, mut rationale) = (own.text("title"), body.trim(), own.text("why"));
    if let Some(rest) = body.strip_prefix("# ").filter(|_| !own.0.contains_key("title")) {
        let (heading, rest) = rest.split_once('\n').unwrap_or((rest, ""));
        (title, body) = (Some(heading.trim().to_owned()), rest.trim());
    }
    let mut offset = 0;
    for line in body.split_inclusive('\n').filter(|_| !own.0.contains_key("why")) {
        if line.trim_end().eq_ignore_ascii_case(WHY_HEADING) {
            rationale =
                Some(part(body, offset + line.len()..).trim().to_owned()).filter(|why| !why.is_empty());
            body = part(body, ..offset).trim();
            break;
        }
        offset += line.len();
    }
    match own.text("text") {
        Some(_) if !body.is_empty() => {
            Err("it has text both in its `text` property and in its body; keep one".into())
        }
        text => Ok((title, text.as_deref().unwrap_or(body).trim().to_owned(), rationale)),
    }
}

fn fields(properties: Vec<(String, Value)>) -> Result<Fields, String> {
    let given = properties.into_iter().filter(|(_, value)| !value.is_null());
    let field = |(name, value): (String, Value)| {
        let value = match value {
            Value::Array(_) => FieldValue::Text(items(&value).join(", ")),
            value => serde_json::from_value::<FieldValue>(value)
                .map_err(|_| format!("`{}` must be text, a number, a boolean or a list", head(&name, 60)))?,
        };
        Ok((name.strip_prefix(FIELD_PREFIX).unwrap_or(&name).to_owned(), value.normalized()))
    };
    given.map(field).collect()
}

/// The note that `[[folder/name#heading|label]]`, or a bare name, leads to.
pub(super) fn target(link: &str) -> String {
    stem_of(link.trim().trim_matches(['[', ']']).split(['|', '#']).next().unwrap_or_default().trim())
        .to_owned()
}

/// YAML reads an unquoted `[[name]]` as a list in a list.
fn items(value: &Value) -> Vec<String> {
    match value {
        Value::Null => Vec::new(),
        Value::String(text) => vec![text.clone()],
        Value::Array(values) => values.iter().flat_map(items).collect(),
        other => vec![other.to_string()],
    }
}

struct Properties(BTreeMap<String, Value>);

impl Properties {
    fn list(&self, name: &str) -> Vec<String> {
        self.0.get(name).map(items).unwrap_or_default()
    }

    fn text(&self, name: &str) -> Option<String> {
        Some(self.list(name)).filter(|items| !items.is_empty()).map(|items| items.join(", "))
    }

    fn parsed<T: FromStr<Err: Display>>(&self, name: &str) -> Result<Option<T>, String> {
        self.text(name).map(|text| text.parse().map_err(|error| format!("`{name}`: {error}"))).transpose()
    }

    fn state(&self, is_tombstone: bool) -> Result<State, String> {
        let wording = self.text("status").ok_or("it has no `status`; put it back")?;
        match wording.parse().or_else(|error| status::of_phrase(&wording).ok_or(error)) {
            _ if is_tombstone => Ok(State::Forgotten),
            Ok(State::Forgotten) => Err("a note cannot erase its card; forget the card itself".into()),
            state => state.map_err(|error| format!("`status`: {error}")),
        }
    }

    fn date(&self, name: &str) -> Result<Option<Date>, String> {
        let read = |written: String| {
            let day = written.parse().ok().or_else(|| date::find(&written)?.date.ok());
            day.ok_or_else(|| {
                format!("`{name}`: `{}` does not name one day; write it as YYYY-MM-DD", head(&written, 40))
            })
        };
        self.text(name).filter(|written| !written.is_empty()).map(read).transpose()
    }
}
