//! The JSON that other memory tools keep: the MCP server-memory graph, and mem0's memories.
//! A model wrote all of it.

use memcourt_core::record::Record;
use memcourt_core::{Authority, Kind};
use serde_json::{Map, Value};

use super::columns::Column;
use super::row::Row;
use crate::DateOrder;
use crate::decision::properties::typed;

type Object = Map<String, Value>;
type MemoryRows = Vec<Result<Row, String>>;

/// What mem0's `get_all` stops at unless it is given `top_k`.
const MEM0_PAGE: usize = 20;
const MEM0_FIELDS: [&str; 7] =
    ["user_id", "agent_id", "run_id", "actor_id", "attributed_to", "role", "categories"];

/// `None` for an object that is neither tool's.
pub fn read(object: &Object, order: Option<DateOrder>) -> Option<MemoryRows> {
    if get(object, "text").is_some() {
        return None;
    }
    if let Some(rows) = item(object, order) {
        return Some(rows);
    }
    let lists = ["entities", "relations", "results", "memories"]
        .map(|name| get(object, name).and_then(Value::as_array));
    let items: Vec<_> = lists
        .into_iter()
        .flatten()
        .flatten()
        .map(|value| value.as_object().and_then(|object| item(object, order)))
        .collect();
    items.iter().flatten().next()?;
    let unknown = || vec![Err("an item in it is not a memory, an entity or a relation".to_owned())];
    let mut rows: MemoryRows = items.into_iter().flat_map(|rows| rows.unwrap_or_else(unknown)).collect();
    if let (Some(held), Some(Ok(first))) = (lists[2].map(Vec::len), rows.first_mut()) {
        first.warnings.extend(missing_memories(object, held).map(Into::into));
    }
    Some(rows)
}

/// What a listing of `held` memories says about the rest.
fn missing_memories(listing: &Object, held: usize) -> Option<String> {
    let count = get(listing, "count").and_then(Value::as_u64).and_then(|count| usize::try_from(count).ok());
    let has_other_pages = ["next", "previous"].iter().any(|page| text(listing, page).is_some());
    let advice = "save the other pages, and import them too";
    match count {
        Some(count) if count > held => Some(format!("it is one page, with {held} of {count} memories, so {} are missing; {advice}", count - held)),
        _ if has_other_pages => Some(format!("it is one page of several; {advice}")),
        None if held == MEM0_PAGE => Some("it holds exactly 20 memories, which is where mem0 stops by default; if there are more, save them with a larger `top_k`".into()),
        _ => None,
    }
}

fn item(object: &Object, order: Option<DateOrder>) -> Option<MemoryRows> {
    entity(object)
        .or_else(|| Some(vec![Ok(relation(object)?)]))
        .or_else(|| Some(vec![memory(object, order)?]))
}

fn get<'a>(object: &'a Object, name: &str) -> Option<&'a Value> {
    object.iter().find(|(key, _)| key.eq_ignore_ascii_case(name)).map(|(_, value)| value)
}

fn text<'a>(object: &'a Object, name: &str) -> Option<&'a str> {
    get(object, name)?.as_str().map(str::trim)
}

fn by_a_model(text: String, kind: Kind, source: String) -> Row {
    Row::new(Record { kind, authority: Authority::Agent, source: Some(source), ..Record::new(text) })
}

/// A card for each observation. They have no IDs, so each is known again by its words.
fn entity(object: &Object) -> Option<MemoryRows> {
    let (name, sort) = (text(object, "name")?, text(object, "entityType")?);
    let card = |said: &str, kind| {
        let mut row = by_a_model(format!("{name}: {said}"), kind, format!("server-memory: {name}"));
        row.record.fields.insert("entity_type".into(), typed(sort));
        Ok(row)
    };
    let kind = sort.parse().ok().filter(|kind| *kind != Kind::Handoff).unwrap_or(Kind::Fact);
    let observations = get(object, "observations").and_then(Value::as_array).into_iter().flatten();
    let rows: MemoryRows = observations
        .map(|said| {
            card(said.as_str().ok_or_else(|| format!("an observation of `{name}` is not text"))?.trim(), kind)
        })
        .collect();
    Some(if rows.is_empty() { vec![card(sort, Kind::Note)] } else { rows })
}

fn relation(object: &Object) -> Option<Row> {
    let (from, verb, to) = (text(object, "from")?, text(object, "relationType")?, text(object, "to")?);
    Some(by_a_model(
        format!("{from} {} {to}", verb.replace('_', " ")),
        Kind::Note,
        format!("server-memory: {from}"),
    ))
}

fn memory(object: &Object, order: Option<DateOrder>) -> Option<Result<Row, String>> {
    let (said, id) = (text(object, "memory")?, text(object, "id")?);
    let mut row = by_a_model(said.to_owned(), Kind::Fact, "mem0".into());
    row.record.key = Some(format!("mem0:{id}"));
    let own = MEM0_FIELDS.into_iter().filter_map(|name| Some((name, get(object, name)?)));
    let metadata = get(object, "metadata").and_then(Value::as_object).into_iter().flatten();
    for (name, value) in metadata.map(|(name, value)| (name.as_str(), value)).chain(own) {
        let value = match value {
            Value::Null => continue,
            Value::String(text) => memcourt_core::FieldValue::Text(text.clone()),
            other => typed(&other.to_string()),
        };
        row.record.fields.insert(name.to_owned(), value);
    }
    let changed = text(object, "updated_at").or(text(object, "created_at"));
    for (column, day) in [(Column::Date, changed), (Column::ValidUntil, text(object, "expiration_date"))] {
        if let Some(Err(problem)) = day.map(|day| row.set(column, day.into(), order)) {
            return Some(Err(problem));
        }
    }
    Some(row.finish())
}
