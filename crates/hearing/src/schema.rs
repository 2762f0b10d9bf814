//! Builds JSON Schemas in the subset that strict structured outputs accept.

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

const MOST_CHARS: usize = 600;
const MOST_ITEMS: usize = 20;

/// Not a `serde_json::Value`, which sorts keys: a model writes properties in the schema's order,
/// and should give its reasons before its action.
#[derive(Debug, Clone)]
pub(crate) enum Schema {
    /// `boolean`, `integer` or `number`.
    Scalar(&'static str),
    Text,
    /// Text of at most [`MOST_CHARS`], which only some local servers accept.
    ShortText,
    OneOf(Vec<String>),
    List(Box<Schema>),
    /// Likewise, a list of at most [`MOST_ITEMS`].
    ShortList(Box<Schema>),
    Object(Vec<(&'static str, Schema)>),
    Either(Vec<Schema>),
}

impl Schema {
    pub fn one_of(words: impl IntoIterator<Item = impl ToString>) -> Self {
        Self::OneOf(words.into_iter().map(|word| word.to_string()).collect())
    }

    pub fn list(item: Self) -> Self {
        Self::List(Box::new(item))
    }

    /// The same schema with a limit on every text and list.
    pub fn bounded(&self) -> Self {
        let short = Self::bounded;
        match self {
            Self::Text => Self::ShortText,
            Self::List(item) => Self::ShortList(Box::new(short(item))),
            Self::Object(members) => {
                Self::Object(members.iter().map(|(name, member)| (*name, short(member))).collect())
            }
            Self::Either(choices) => Self::Either(choices.iter().map(short).collect()),
            other => other.clone(),
        }
    }
}

struct Properties<'a>(&'a [(&'static str, Schema)]);

impl Serialize for Properties<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map(self.0.iter().map(|(name, schema)| (name, schema)))
    }
}

impl Serialize for Schema {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut map = serializer.serialize_map(None)?;
        match self {
            Self::Scalar(name) => map.serialize_entry("type", name)?,
            Self::Text => map.serialize_entry("type", "string")?,
            Self::ShortText => {
                map.serialize_entry("type", "string")?;
                map.serialize_entry("maxLength", &MOST_CHARS)?;
            }
            Self::OneOf(words) => {
                map.serialize_entry("type", "string")?;
                map.serialize_entry("enum", words)?;
            }
            Self::List(item) | Self::ShortList(item) => {
                map.serialize_entry("type", "array")?;
                map.serialize_entry("items", item)?;
                if matches!(self, Self::ShortList(_)) {
                    map.serialize_entry("maxItems", &MOST_ITEMS)?;
                }
            }
            Self::Object(members) => {
                map.serialize_entry("type", "object")?;
                map.serialize_entry("properties", &Properties(members))?;
                map.serialize_entry("required", &members.iter().map(|(name, _)| name).collect::<Vec<_>>())?;
                map.serialize_entry("additionalProperties", &false)?;
            }
            Self::Either(choices) => map.serialize_entry("anyOf", choices)?,
        }
        map.end()
    }
}
