//! One row: named values that make a record.

use memcourt_core::record::Record;
use memcourt_core::{Authority, FieldValue, LinkType, Message, State};
use serde_json::{Map, Value};

use super::columns::{self, Column};
use super::memories;
use crate::decision::{ceiling, status};
use crate::{DateOrder, ReadOptions, date};

pub struct Row {
    pub record: Record,
    pub warnings: Vec<Message>,
    pub unknown_names: Vec<String>,
}

/// One JSON value is one row, or several in another tool's store. An error says what is wrong with a row.
pub fn read(json: &[u8], options: ReadOptions) -> Vec<Result<Row, String>> {
    // Joining files leaves their byte order marks at the start of lines.
    let json = crate::without_mark(json);
    match serde_json::from_slice::<Map<String, Value>>(json) {
        Ok(values) => {
            memories::read(&values, options.dates).unwrap_or_else(|| vec![Row::of_object(values, options)])
        }
        Err(error) if error.is_data() => vec![Err("it is not a JSON object; write {\"text\": \"…\"}".into())],
        Err(error) => {
            vec![Err(format!(
                "it is not valid JSON at column {}; write one object on each line",
                error.column()
            ))]
        }
    }
}

impl Row {
    pub fn new(record: Record) -> Self {
        Self { record, warnings: Vec::new(), unknown_names: Vec::new() }
    }

    fn of_object(values: Map<String, Value>, options: ReadOptions) -> Result<Self, String> {
        let (mut row, mut seen) = (Self::new(Record::new("")), 0_u32);
        for (name, value) in values {
            let Some(column) = columns::in_json(&name, options.columns) else {
                row.record.is_private |= name.eq_ignore_ascii_case(crate::PRIVATE_MARK);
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
            row.set(column, value, options.dates).map_err(|problem| format!("`{name}`: {problem}"))?;
        }
        row.finish()
    }

    pub fn finish(mut self) -> Result<Self, String> {
        if self.record.text.is_empty() {
            return Err("it has no `text`; add what is to be remembered".into());
        }
        self.record.authority = self.record.authority.min(ceiling(self.record.kind));
        Ok(self)
    }

    pub fn set(&mut self, column: Column, value: Value, order: Option<DateOrder>) -> Result<(), String> {
        let record = &mut self.record;
        match column {
            Column::Text => record.text = text(value)?,
            Column::Key | Column::Id => record.key = Some(text(value)?),
            Column::Title => record.title = Some(text(value)?),
            Column::Topic => record.topic = Some(text(value)?),
            Column::Why => record.rationale = Some(text(value)?),
            Column::Source => record.source = Some(text(value)?),
            Column::StateReason => record.state_reason = Some(text(value)?),
            Column::Next | Column::Questions if record.card.is_none() => {
                record.fields.insert(column.as_str().into(), FieldValue::Text(text(value)?));
            }
            Column::Next => {
                record.handoff.get_or_insert_default().next = text(value)?.lines().map(Into::into).collect()
            }
            Column::Questions => {
                record.handoff.get_or_insert_default().questions =
                    text(value)?.lines().map(Into::into).collect()
            }
            Column::Kind => record.kind = text(value)?.parse().map_err(|error| format!("{error}"))?,
            Column::Authority => {
                record.authority = text(value)?.parse::<Authority>().map_err(|error| error.to_string())?;
            }
            Column::State => {
                let wording = text(value)?;
                let state = status::of_value(&wording);
                self.warnings.extend(state.is_none().then(|| status::unknown_warning(&wording).into()));
                record.state = state.unwrap_or(State::Proposed);
            }
            Column::Date | Column::ValidFrom | Column::ValidUntil => {
                let written = text(value)?;
                let found =
                    written.parse().ok().map(Ok).or_else(|| Some(date::find_in_order(&written, order)?.date));
                match found.unwrap_or_else(|| {
                    Err(format!("`{}` is not a date", crate::words::head(&written, 40)).into())
                }) {
                    Ok(date) if column == Column::ValidFrom => record.valid_from = Some(date),
                    Ok(date) if column == Column::ValidUntil => record.valid_until = Some(date),
                    Ok(date) => record.date = Some(date),
                    Err(problem) => self.warnings.push(problem),
                }
            }
            Column::Supersedes => {
                for key in if let Value::Array(keys) = value { keys } else { vec![value] } {
                    record.links.push((LinkType::Supersedes, text(key)?));
                }
            }
            // These need the other rows, so the table sees to them.
            Column::SupersededBy | Column::Card | Column::Ignore => {}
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
