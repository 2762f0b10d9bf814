//! One row: named values that make a record.

use memcourt_core::record::Record;
use memcourt_core::{Authority, FieldValue, LinkType, State};
use serde_json::{Map, Value};

use crate::date;
use crate::decision::{ceiling, status};

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Text,
    Key,
    Title,
    Topic,
    Kind,
    State,
    Why,
    Date,
    Supersedes,
    Source,
    Authority,
    Fields,
}

const COLUMNS: &[(&str, Column)] = &[
    ("text", Column::Text),
    ("key", Column::Key),
    ("title", Column::Title),
    ("topic", Column::Topic),
    ("kind", Column::Kind),
    ("state", Column::State),
    // Passing this over would make a rejected row current.
    ("status", Column::State),
    ("why", Column::Why),
    ("rationale", Column::Why),
    ("date", Column::Date),
    ("supersedes", Column::Supersedes),
    ("source", Column::Source),
    ("authority", Column::Authority),
    ("fields", Column::Fields),
];

pub struct Row {
    pub record: Record,
    pub warnings: Vec<String>,
    pub unknown_names: Vec<String>,
}

/// The error says what is wrong with the row.
pub fn read(json: &[u8]) -> Result<Row, String> {
    // Joining files leaves their byte order marks at the start of lines.
    let json = json.strip_prefix("\u{feff}".as_bytes()).unwrap_or(json);
    let values: Map<String, Value> =
        serde_json::from_slice(json).map_err(|error| match error.classify() {
            serde_json::error::Category::Data => {
                "it is not a JSON object; write {\"text\": \"…\"}".to_owned()
            }
            _ => format!("it is not valid JSON at column {}; write one object on each line", error.column()),
        })?;
    let mut row = Row { record: Record::new(""), warnings: Vec::new(), unknown_names: Vec::new() };
    let mut seen = 0_u32;
    for (name, value) in values {
        let Some(&(_, column)) = COLUMNS.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()))
        else {
            row.unknown_names.push(name);
            continue;
        };
        if value.is_null() || value.as_str().is_some_and(|text| text.trim().is_empty()) {
            continue;
        }
        if seen & (1 << column as u32) != 0 {
            return Err(format!("`{name}` is given twice, under two spellings; keep one"));
        }
        seen |= 1 << column as u32;
        row.set(column, value).map_err(|problem| format!("`{name}`: {problem}"))?;
    }
    if row.record.text.is_empty() {
        return Err("it has no `text`; add what is to be remembered".into());
    }
    row.record.authority = row.record.authority.min(ceiling(row.record.kind));
    Ok(row)
}

impl Row {
    fn set(&mut self, column: Column, value: Value) -> Result<(), String> {
        let record = &mut self.record;
        match column {
            Column::Text => record.text = text(value)?,
            Column::Key => record.key = Some(text(value)?),
            Column::Title => record.title = Some(text(value)?),
            Column::Topic => record.topic = Some(text(value)?),
            Column::Why => record.rationale = Some(text(value)?),
            Column::Source => record.source = Some(text(value)?),
            Column::Kind => record.kind = text(value)?.parse().map_err(|error| format!("{error}"))?,
            Column::Authority => {
                record.authority = text(value)?.parse::<Authority>().map_err(|error| error.to_string())?;
            }
            Column::State => {
                let wording = text(value)?;
                let state = status::of_value(&wording);
                self.warnings.extend(state.is_none().then(|| status::unknown_warning(&wording)));
                record.state = state.unwrap_or(State::Proposed);
            }
            Column::Date => {
                let written = text(value)?;
                let found = written.parse().ok().map(Ok).or_else(|| Some(date::find(&written)?.date));
                match found
                    .unwrap_or_else(|| Err(format!("`{}` is not a date", crate::words::head(&written, 40))))
                {
                    Ok(date) => record.date = Some(date),
                    Err(problem) => self.warnings.push(date::warning(&problem)),
                }
            }
            Column::Supersedes => {
                for key in if let Value::Array(keys) = value { keys } else { vec![value] } {
                    record.links.push((LinkType::Supersedes, text(key)?));
                }
            }
            Column::Fields => {
                let Value::Object(fields) = value else {
                    return Err("it must be an object of names and values".into());
                };
                for (name, value) in fields.into_iter().filter(|(_, value)| !value.is_null()) {
                    let value = serde_json::from_value::<FieldValue>(value).ok().filter(FieldValue::is_exact);
                    let problem = || format!("`{name}` must be text, a boolean or a number below 2^53");
                    let value = value.ok_or_else(problem)?.normalized();
                    record.fields.insert(name, value);
                }
            }
        }
        Ok(())
    }
}

fn text(value: Value) -> Result<String, String> {
    match value {
        Value::String(text) if text.trim().len() == text.len() => Ok(text),
        Value::String(text) => Ok(text.trim().to_owned()),
        Value::Number(number) => Ok(number.to_string()),
        _ => Err("it must be text".into()),
    }
}
