//! A tool's arguments: how they are described to a model, and how they are read as models really write them.
//!
//! Both follow from the schema of the tool's request type.

use memcourt_service::{Error, Result};
use rmcp::model::JsonObject;
use schemars::JsonSchema;
use schemars::generate::SchemaSettings;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

/// A request's fields that tools know by another name.
const RENAMED: [(&str, &str); 2] = [("card", "id"), ("prompt", "task")];
/// Of all that a schema can say, what is worth a model's attention.
const TOLD: [&str; 4] = ["type", "enum", "items", "description"];

/// The arguments that a tool takes, by their names in the request.
pub(super) struct Parameters {
    properties: JsonObject,
    required: Vec<String>,
}

impl Parameters {
    pub fn of<T: JsonSchema>() -> Self {
        let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
        let mut schema = settings.into_generator().into_root_schema_for::<T>().to_value();
        Self {
            properties: serde_json::from_value(schema["properties"].take()).unwrap_or_default(),
            required: serde_json::from_value(schema["required"].take()).unwrap_or_default(),
        }
    }

    /// The required ones and those in `optional`. The others are accepted, and cost no tokens.
    pub fn described(&self, optional: &[&str]) -> JsonObject {
        let is_shown = |name: &String| self.required.contains(name) || optional.contains(&name.as_str());
        let shown = self.properties.iter().filter(|(name, _)| is_shown(name));
        let properties: JsonObject =
            shown.map(|(name, schema)| (argument(name).into(), plain(schema))).collect();
        let mut schema = JsonObject::from_iter([
            ("type".into(), json!("object")),
            ("properties".into(), json!(properties)),
        ]);
        if !self.required.is_empty() {
            schema.insert("required".into(), self.required.iter().map(|name| argument(name)).collect());
        }
        schema
    }

    /// The given arguments, under the request's names.
    pub fn read(&self, mut given: JsonObject) -> Result<JsonObject> {
        // Gemini CLI adds this to every tool, for its own use.
        given.remove("wait_for_previous");
        // Some models fill in every parameter, with nothing for those that they mean to leave out.
        given.retain(|_, value| ![json!(null), json!(""), json!([]), json!({})].contains(value));
        if let Some(missing) =
            self.required.iter().map(|name| argument(name)).find(|name| !given.contains_key(*name))
        {
            let names = Vec::from_iter(given.keys().map(String::as_str)).join(", ");
            let instead = if names.is_empty() { names } else { format!(" (given: {names})") };
            return Err(Error::invalid(format!(
                "the argument `{missing}` is missing or empty{instead}; call again with it"
            )));
        }
        let read = given.into_iter().map(|(given, value)| {
            let (name, schema) =
                self.properties.iter().find(|(name, _)| argument(name) == given).ok_or_else(|| {
                    let known = Vec::from_iter(self.properties.keys().map(|name| argument(name))).join(", ");
                    Error::invalid(format!("there is no argument `{given}`; use: {known}"))
                })?;
            Ok((name.clone(), as_meant(value, plain(schema)["type"].as_str().unwrap_or_default())))
        });
        read.collect()
    }
}

/// Models send one item for a list, JSON as text, and whole numbers with a point.
fn as_meant(value: Value, wanted: &str) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str::<Value>(text).ok());
    match (wanted, parsed) {
        ("array", Some(list @ Value::Array(_))) | ("object", Some(list @ Value::Object(_))) => list,
        // It was meant as a list and cannot be read as one, so it is left to be refused.
        ("array", _)
            if value.as_str().is_some_and(|text| text.starts_with("[\"") || text.starts_with("['")) =>
        {
            value
        }
        ("array", _) if value.is_string() => json!([value]),
        ("boolean", Some(flag @ Value::Bool(_))) => flag,
        ("integer", parsed) => {
            let whole = parsed
                .as_ref()
                .unwrap_or(&value)
                .as_f64()
                .filter(|number| number.fract() == 0.0 && number.abs() < 1e15);
            whole.map_or(value, |whole| json!(whole as i64))
        }
        _ => value,
    }
}

/// The request that the arguments make.
pub(super) fn request<T: DeserializeOwned>(arguments: JsonObject) -> Result<T> {
    serde_path_to_error::deserialize(Value::Object(arguments)).map_err(|error| {
        let name = error.path().to_string();
        Error::invalid(format!("the argument `{}` is not usable: {}", argument(&name), error.inner()))
    })
}

fn argument(field: &str) -> &str {
    RENAMED.iter().find(|(name, _)| *name == field).map_or(field, |(_, argument)| argument)
}

/// Without the null that an optional argument may be, which some hosts do not understand.
fn plain(schema: &Value) -> Value {
    let told = TOLD.iter().filter_map(|key| {
        let value = match (*key, schema.get(key)?) {
            ("type", Value::Array(types)) => types.first()?.clone(),
            ("enum", Value::Array(words)) => words.iter().filter(|word| !word.is_null()).cloned().collect(),
            ("items", items) => plain(items),
            (_, value) => value.clone(),
        };
        Some(((*key).to_owned(), value))
    });
    Value::Object(told.collect())
}
