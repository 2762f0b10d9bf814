//! Reads a call's arguments as models really write them.

use memcourt_service::{Error, Result};
use rmcp::model::JsonObject;
use serde::de::DeserializeOwned;
use serde_json::Value;

/// Arguments that take a list, for which one string will do.
const LISTS: [&str; 10] = [
    "alternative_to",
    "amends",
    "derived_from",
    "evidence",
    "governed_by",
    "next",
    "questions",
    "scope",
    "supersedes",
    "unset",
];

pub(super) struct Arguments(JsonObject);

impl From<JsonObject> for Arguments {
    fn from(mut given: JsonObject) -> Self {
        // Some models fill in every parameter, with nothing for those that they mean to leave out.
        given.retain(|_, value| match value {
            Value::Null => false,
            Value::String(text) => !text.is_empty(),
            Value::Array(items) => !items.is_empty(),
            Value::Object(entries) => !entries.is_empty(),
            Value::Bool(_) | Value::Number(_) => true,
        });
        for (_, value) in
            given.iter_mut().filter(|(name, value)| LISTS.contains(&name.as_str()) && value.is_string())
        {
            *value = Value::Array(vec![value.take()]);
        }
        Self(given)
    }
}

impl Arguments {
    pub fn optional<T: DeserializeOwned>(&mut self, name: &str) -> Result<Option<T>> {
        let value = self.0.remove(name).map(serde_json::from_value).transpose();
        value.map_err(|error| Error::invalid(format!("the argument `{name}` is not usable: {error}")))
    }

    pub fn required<T: DeserializeOwned>(&mut self, name: &str) -> Result<T> {
        self.optional(name)?.ok_or_else(|| {
            let given: Vec<&str> = self.0.keys().map(String::as_str).collect();
            let instead =
                if given.is_empty() { String::new() } else { format!(" (given: {})", given.join(", ")) };
            Error::invalid(format!("the argument `{name}` is missing or empty{instead}; call again with it"))
        })
    }

    /// All that has not been taken, as a type that refuses unknown fields.
    pub fn rest<T: DeserializeOwned>(self) -> Result<T> {
        serde_path_to_error::deserialize(Value::Object(self.0)).map_err(|error| {
            let cause = error.inner().to_string().replacen("unknown field", "there is no argument", 1);
            Error::invalid(format!("the argument `{}` is not usable: {cause}", error.path()))
        })
    }

    /// Refuses whatever has not been taken.
    pub fn finish(self) -> Result<()> {
        self.0.keys().next().map_or(Ok(()), |name| {
            Err(Error::invalid(format!("this call takes no argument `{name}`; call again without it")))
        })
    }
}
