//! Gathers a request's fields from its path, its query and its body.

use std::sync::OnceLock;

use axum::extract::{FromRequest, Query, RawPathParams, Request};
use axum::http::Method;
use axum::{Json, RequestExt};
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::route::SchemaOf;
use crate::problem::{Problem, Reply};

pub const MOST_ITEMS: usize = 500;
pub const KEY_BYTES: usize = 255;

/// Where each field of a route's request comes from.
pub struct Input {
    pub method: Method,
    pub path: &'static str,
    pub body: Body,
    pub fixed: Vec<(&'static str, Value)>,
    /// A field, and the query parameter that gives it.
    pub renamed: Option<(&'static str, &'static str)>,
    pub in_query: Vec<&'static str>,
    pub usual_limit: usize,
    pub takes_branch: bool,
    pub is_repeatable: bool,
    schema: SchemaOf,
    /// Each field's name and type.
    fields: OnceLock<Vec<(String, Value)>>,
}

#[derive(PartialEq, Eq)]
pub enum Body {
    /// A JSON object with the fields that come from nowhere else, if there are any.
    Fields,
    /// The handler reads these two itself.
    Files,
    AnyObject,
}

#[derive(PartialEq, Eq)]
pub enum Place {
    Fixed,
    Path,
    Query,
    Body,
}

pub struct Read {
    pub fields: Map<String, Value>,
    pub branch: Option<String>,
    pub key: Option<String>,
}

impl Input {
    pub fn new(method: Method, path: &'static str, schema: SchemaOf) -> Self {
        Self {
            method,
            path,
            body: Body::Fields,
            fixed: Vec::new(),
            renamed: None,
            in_query: Vec::new(),
            usual_limit: 50,
            takes_branch: false,
            is_repeatable: false,
            schema,
            fields: OnceLock::new(),
        }
    }

    pub fn place_of(&self, field: &str) -> Place {
        if self.fixed.iter().any(|(name, _)| *name == field) {
            Place::Fixed
        } else if self.path.split(['{', '}']).skip(1).step_by(2).any(|name| name == field) {
            Place::Path
        } else if self.method == Method::GET || self.in_query.contains(&field) {
            Place::Query
        } else {
            Place::Body
        }
    }

    pub fn parameter<'a>(&self, field: &'a str) -> &'a str {
        self.renamed.filter(|(name, _)| *name == field).map_or(field, |(_, parameter)| parameter)
    }

    /// Also gives the request back, with its body if that was not read.
    pub async fn read(&self, mut request: Request) -> Reply<(Read, Request)> {
        let unreadable = |what: String| Problem::invalid(format!("the address cannot be read: {what}"));
        let Query(query): Query<Vec<(String, String)>> =
            Query::try_from_uri(request.uri()).map_err(|error| unreadable(error.body_text()))?;
        let path: RawPathParams = request.extract_parts().await.map_err(
            |error: axum::extract::rejection::RawPathParamsRejection| unreadable(error.body_text()),
        )?;
        let given =
            |name: &str| Vec::from_iter(query.iter().filter(|(key, _)| key == name).map(|(_, value)| value));
        let branch = given("branch").pop().cloned();
        if branch.is_some() && !self.takes_branch {
            // Ignoring the parameter would make a hypothetical write a real one.
            return Err(Problem::invalid("this cannot be done on a branch; leave `branch` out"));
        }
        let key = self.is_repeatable.then(|| idempotency_key(&request)).transpose()?.flatten();

        let mut fields = Map::new();
        if self.body == Body::Fields
            && self.fields().iter().any(|(name, _)| self.place_of(name) == Place::Body)
        {
            let body = Json::from_request(std::mem::take(&mut request), &()).await;
            Json(fields) = body.map_err(Problem::from_rejection)?;
        }
        for (name, kind) in self.fields() {
            let place = self.place_of(name);
            if place != Place::Body && fields.contains_key(name) {
                return Err(Problem::invalid(format!("`{name}` does not belong in the body; leave it out")));
            }
            let texts = if place == Place::Query { given(self.parameter(name)) } else { Vec::new() };
            let value = match texts.last() {
                Some(_) if kind == "array" => json!(texts),
                Some(text) if kind == "boolean" || kind == "integer" => {
                    text.parse().unwrap_or_else(|_| json!(text))
                }
                Some(text) => json!(text),
                None if name == "limit" => json!(self.usual_limit),
                None => continue,
            };
            if name == "limit" && value.as_u64().is_none_or(|limit| !(1..=MOST_ITEMS as u64).contains(&limit))
            {
                return Err(Problem::invalid(format!(
                    "a limit lies between 1 and {MOST_ITEMS}; follow `next` for more"
                )));
            }
            fields.insert(name.clone(), value);
        }
        fields.extend(path.iter().map(|(name, value)| (name.to_owned(), json!(value))));
        fields.extend(self.fixed.iter().map(|(name, value)| ((*name).to_owned(), value.clone())));
        Ok((Read { fields, branch, key }, request))
    }

    fn fields(&self) -> &[(String, Value)] {
        self.fields.get_or_init(|| {
            let settings = SchemaSettings::draft2020_12().with(|settings| settings.inline_subschemas = true);
            let schema = (self.schema)(&mut settings.into_generator());
            let properties = schema.get("properties").and_then(Value::as_object).into_iter().flatten();
            // An optional field's types are its own, and then null.
            properties
                .map(|(name, schema)| {
                    (name.clone(), schema["type"].get(0).unwrap_or(&schema["type"]).clone())
                })
                .collect()
        })
    }
}

fn idempotency_key(request: &Request) -> Reply<Option<String>> {
    let Some(given) = request.headers().get("idempotency-key") else { return Ok(None) };
    match given.to_str() {
        // The query is part of the address, since it may name a branch.
        Ok(key) if (1..=KEY_BYTES).contains(&key.len()) => Ok(Some(format!("{} {key}", request.uri()))),
        _ => Err(Problem::invalid(format!(
            "an Idempotency-Key is 1 to {KEY_BYTES} ASCII characters; use a UUID"
        ))),
    }
}
