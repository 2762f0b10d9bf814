//! The YAML or TOML block at the top of a file.

use std::collections::BTreeMap;
use std::fmt;

use memcourt_core::Message;
use serde::de::{Deserialize, Deserializer, IgnoredAny, MapAccess, SeqAccess, Visitor};

use super::markdown;
use crate::pattern;

/// Parsers are given no more than this; real front matter is a few hundred bytes.
const MAX_BYTES: usize = 64 << 10;
/// These hold globs and patterns, whose brackets are no links.
const VERBATIM: [&str; 7] =
    ["paths", "globs", "applyTo", "scope", "forbid", "forbid_command", "forbid-command"];

/// A name and its value. A blank line parts the items of a list.
pub struct Entry {
    pub name: String,
    pub value: String,
    pub line: usize,
}

/// The entries, the text after them, and the line on which that text starts.
pub fn split<'a>(text: &'a str, warnings: &mut Vec<Message>) -> (Vec<Entry>, &'a str, usize) {
    let fenced = pattern!(r"(?s)\A(?:\s|<!--.*?-->)*?(---|\+\+\+)[ \t]*\n");
    let found = fenced.captures(crate::words::head(text, MAX_BYTES)).and_then(|found| {
        let (before, rest) = text.split_at_checked(found.get(0)?.end())?;
        // A comment ends at its first `-->`, so a later rule in the body is not a fence.
        let only_comments = pattern!(r"(?s)<!--.*?-->").replace_all(before, "").trim().len() == 3;
        let end = pattern!(r"(?m)^(?:---|\+\+\+|\.\.\.)[ \t]*$").find(rest).filter(|_| only_comments)?;
        let (source, _) = rest.split_at_checked(end.start()).filter(|_| end.start() <= MAX_BYTES)?;
        Some((&found[1] == "+++", before.lines().count() + 1, source, rest.get(end.end()..)?))
    });
    let Some((is_toml, first_line, source, body)) = found else { return (Vec::new(), text, 1) };
    (entries(source, is_toml, first_line, warnings), body, first_line + source.lines().count())
}

pub fn entries(source: &str, is_toml: bool, first_line: usize, warnings: &mut Vec<Message>) -> Vec<Entry> {
    // Each line read on its own gives the line numbers, and stands in when the whole does not parse.
    let by_line = (first_line..).zip(source.lines()).filter_map(|(line, text)| {
        let found =
            pattern!(r#"^["']?([^\s:="'#][^:="']*?)["']?\s*[:=]\s*(.*?)\s*(?:\s#.*)?$"#).captures(text)?;
        Some(Entry { name: found[1].to_owned(), value: found[2].trim_matches(['"', '\'']).to_owned(), line })
    });
    let by_line: Vec<Entry> = by_line.collect();
    let parsed = if is_toml {
        toml::from_str::<BTreeMap<String, AnyValue>>(source).map_err(|error| {
            error.span().map_or(1, |span| crate::words::head(source, span.start).split('\n').count())
        })
    } else {
        serde_saphyr::from_str(source).map_err(|error| error.location().map_or(1, |at| at.line() as usize))
    };
    let mut entries = match parsed {
        Ok(values) => {
            let written: BTreeMap<&str, &Entry> =
                by_line.iter().map(|entry| (entry.name.as_str(), entry)).collect();
            let mut entries = Vec::new();
            for (name, AnyValue(values)) in values {
                let written = written.get(name.as_str());
                let line = written.map_or(first_line, |entry| entry.line);
                // YAML reads `0012` as a number, in octal or otherwise, and a record's number is neither.
                let digits =
                    written.filter(|entry| pattern!(r"^\[?[0-9][0-9, ]*\]?$").is_match(&entry.value));
                let value = digits.map_or_else(|| values.join("\n\n"), |entry| entry.value.clone());
                entries.push(Entry { name, value, line });
            }
            entries
        }
        Err(_) if by_line.is_empty() => by_line,
        Err(line) => {
            let (line, language) =
                (first_line + line.saturating_sub(1), if is_toml { "TOML" } else { "YAML" });
            warnings.push(
                format!("line {line}: the front matter is not valid {language}, so it was read line by line")
                    .into(),
            );
            by_line
        }
    };
    let has_markup = |entry: &&mut Entry| {
        !VERBATIM.contains(&entry.name.as_str())
            && ["](", "~~", "[["].iter().any(|mark| entry.value.contains(mark))
    };
    for entry in entries.iter_mut().filter(has_markup) {
        entry.value = markdown::inline(&entry.value);
    }
    entries
}

/// Any value as text: nothing for a null or a nested map, and one text for each item of a list.
struct AnyValue(Vec<String>);

impl<'de> Deserialize<'de> for AnyValue {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(AnyValue(Vec::new()))
    }
}

macro_rules! visit_as_text {
    ($($method:ident: $type:ty),*) => {
        $(fn $method<E>(self, value: $type) -> Result<Self, E> {
            Ok(Self(vec![value.to_string()]))
        })*
    };
}

impl<'de> Visitor<'de> for AnyValue {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("any value")
    }

    visit_as_text!(visit_str: &str, visit_bool: bool, visit_i64: i64, visit_u64: u64, visit_f64: f64);

    fn visit_unit<E>(self) -> Result<Self, E> {
        Ok(self)
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(AnyValue(item)) = items.next_element()? {
            self.0.extend(item);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(AnyValue(name)) = map.next_key()? {
            // The `toml` crate hands over a date as a map with one private key.
            if name.first().is_some_and(|name| name.starts_with("$__toml")) {
                self.0.push(map.next_value()?);
            } else {
                map.next_value::<IgnoredAny>()?;
            }
        }
        Ok(self)
    }
}
