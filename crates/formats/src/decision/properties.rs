//! A note's own properties and tags, as the card's fields.

use std::collections::BTreeSet;

use memcourt_core::{FieldValue, Fields};

use super::field::is_relation;
use super::outline::Outline;
use crate::markup::{Shape, inline};
use crate::pattern;

/// Anything beyond these is still in the card's text.
const MAX_PROPERTIES: usize = 50;
const MAX_VALUE_BYTES: usize = 400;

pub fn fields(outline: &Outline) -> Fields {
    let (mut fields, mut tags) = (Fields::new(), BTreeSet::new());
    let properties = outline.fields.iter().filter(|field| {
        field.is_front_matter && field.role.is_none() && !field.name.is_empty() && !is_relation(&field.name)
    });
    for field in properties.take(MAX_PROPERTIES) {
        let (name, value) = (field.name.to_lowercase(), inline::unlinked(&field.value));
        if matches!(name.as_str(), "tags" | "tag") {
            let written = value.split(|c: char| c == ',' || c.is_whitespace());
            tags.extend(written.map(|tag| tag.trim_matches(['#', '[', ']']).to_owned()));
        } else if !value.is_empty() && value.len() <= MAX_VALUE_BYTES && !name.contains(char::is_control) {
            let value = value.split("\n\n").map(inline::plain).collect::<Vec<_>>().join(", ");
            fields.insert(name, typed(&value));
        }
    }
    let prose = outline.lead.iter().chain(&outline.body).filter(|block| block.shape != Shape::Code);
    for block in prose.filter(|block| block.mentions('#')) {
        let text = block.plain();
        let found =
            pattern!(r"(?:^| )#([^\x00-@\[-`{-\x7f][^\x00-,.:-@\[-^`{-\x7f]{0,60})").captures_iter(&text);
        tags.extend(found.map(|found| found[1].to_owned()));
    }
    let tags: Vec<String> = tags.into_iter().filter(|tag| !tag.is_empty()).take(MAX_PROPERTIES).collect();
    fields.extend((!tags.is_empty()).then(|| ("tags".into(), FieldValue::Text(tags.join(", ")))));
    fields
}

/// A number or a boolean, when it would be written back in the same way. `1.10` stays text.
pub fn typed(value: &str) -> FieldValue {
    Some(FieldValue::from_typed(&value.to_ascii_lowercase()))
        .filter(|typed| !matches!(typed, FieldValue::Text(_)))
        .filter(|typed| typed.is_exact() && typed.to_string().eq_ignore_ascii_case(value))
        .unwrap_or_else(|| FieldValue::Text(value.to_owned()))
}
