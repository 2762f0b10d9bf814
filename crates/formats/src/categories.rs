//! Tells a topic that files records under a heading from one that names the question which they answer.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use memcourt_core::record::{CATEGORY_FIELD, Record};
use memcourt_core::{FieldValue, State};

use crate::walk::Format;
use crate::words::{head, normal, words};

/// Two records on one topic are likelier to be rivals than a category.
const LEAST_IN_A_CATEGORY: usize = 3;
const SHORTEST_TELLING_WORD: usize = 4;

/// Moves each topic that many current records share, with nothing else in common, to a field.
pub fn tell_from_topics(records: &mut [Record]) {
    // A program writes JSON, and an export wrote what a card had.
    let is_typed = |record: &Record| {
        record.card.is_none()
            && record.origin.as_deref().is_none_or(|file| Format::of(Path::new(file)) != Some(Format::Rows))
    };
    let mut sharing: HashMap<String, Vec<usize>> = HashMap::new();
    for (at, record) in records.iter().enumerate() {
        if let Some(topic) = record.topic.as_deref().filter(|_| record.kind.competes() && is_typed(record)) {
            sharing.entry(normal(topic)).or_default().push(at);
        }
    }
    for places in sharing.into_values() {
        let current = Vec::from_iter(
            places.iter().map(|at| &records[*at]).filter(|record| record.state == State::Current),
        );
        if current.len() >= LEAST_IN_A_CATEGORY
            && current
                .iter()
                .map(|record| telling_words(record))
                .reduce(|a, b| &a & &b)
                .is_some_and(|common| common.is_empty())
        {
            for at in places {
                let record = &mut records[at];
                record.fields.extend(
                    record.topic.take().map(|topic| (CATEGORY_FIELD.into(), FieldValue::Text(topic))),
                );
            }
        }
    }
}

fn telling_words(record: &Record) -> HashSet<String> {
    let about = record.title.as_deref().filter(|_| record.passage.is_some()).unwrap_or(&record.text);
    words(head(about, 300))
        .into_iter()
        .map(|word| word.text)
        .filter(|word| word.len() >= SHORTEST_TELLING_WORD)
        .collect()
}
