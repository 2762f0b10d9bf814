//! The OpenAPI document, made from the routes and the schemas of their types.

use schemars::SchemaGenerator;
use schemars::generate::SchemaSettings;
use serde_json::{Map, Value, json};

use super::PREFIX;
use super::request::{Body, KEY_BYTES, MOST_ITEMS, Place};
use super::route::Route;
use crate::problem::Failure;

pub fn document(routes: &[Route]) -> Value {
    let settings = SchemaSettings::draft2020_12();
    // A type can differ between being sent and being received, so requests are spelled out in place.
    let mut requests = settings.clone().with(|settings| settings.inline_subschemas = true).into_generator();
    let named = settings.with(|settings| settings.definitions_path = "/components/schemas".into());
    let (mut responses, mut paths) = (named.for_serialize().into_generator(), json!({}));
    for route in routes {
        let (path, method) =
            (format!("{PREFIX}{}", route.input.path), route.input.method.as_str().to_lowercase());
        paths[path][method] = operation(route, &mut requests, &mut responses);
    }
    json!({
        "openapi": "3.1.0",
        "info": {
            "title": "Memcourt",
            "version": env!("CARGO_PKG_VERSION"),
            "description": "A memory that knows what was decided. Each operation's security requirement names the least role that may call it.",
        },
        "paths": paths,
        "components": {
            "schemas": responses.take_definitions(true),
            "securitySchemes": { "token": { "type": "http", "scheme": "bearer" } },
        },
    })
}

fn operation(route: &Route, requests: &mut SchemaGenerator, responses: &mut SchemaGenerator) -> Value {
    let (input, mut request) = (&route.input, (route.request)(requests).to_value());
    let summary = request["description"].as_str().and_then(|text| text.lines().next()).map(str::to_owned);
    let mut required: Vec<String> = serde_json::from_value(request["required"].take()).unwrap_or_default();
    let (mut parameters, mut in_body) = (Vec::new(), Map::new());
    for (name, mut schema) in request["properties"].as_object().cloned().unwrap_or_default() {
        let place = match input.place_of(&name) {
            Place::Path => "path",
            Place::Query => "query",
            place => {
                in_body.extend((place == Place::Body).then_some((name, schema)));
                continue;
            }
        };
        // A parameter is left out, and is never null.
        if let Some(own) = schema["type"].get(0).cloned() {
            schema["type"] = own;
        }
        schema.as_object_mut().map(|schema| schema.remove("default"));
        schema
            .get_mut("enum")
            .and_then(Value::as_array_mut)
            .into_iter()
            .for_each(|words| words.retain(|word| !word.is_null()));
        if name == "limit" {
            schema = json!({ "type": "integer", "minimum": 1, "maximum": MOST_ITEMS, "default": input.usual_limit });
        }
        parameters.push(json!({ "name": input.parameter(&name), "in": place, "required": required.contains(&name), "schema": schema }));
    }
    parameters.extend(input.takes_branch.then(|| {
        json!({
            "name": "branch", "in": "query", "required": false, "schema": { "type": "string" },
            "description": "A what-if branch to work on, in place of the main line.",
        })
    }));
    parameters.extend(input.is_repeatable.then(|| {
        json!({
            "name": "Idempotency-Key", "in": "header", "required": false,
            "schema": { "type": "string", "minLength": 1, "maxLength": KEY_BYTES },
            "description": "A repeat with the same key, token and address changes nothing.",
        })
    }));

    let response = (route.response)(responses);
    let content: Map<String, Value> =
        route.content_types.iter().map(|kind| ((*kind).to_owned(), json!({ "schema": response }))).collect();
    let mut operation = json!({
        "operationId": format!("{}{}", input.method.as_str().to_lowercase(), input.path.replace(['{', '}'], "").replace(['/', '.'], "_")),
        "summary": route.summary.map(str::to_owned).or(summary),
        "tags": [route.tag],
        "security": [{ "token": [route.role] }],
        "parameters": parameters,
        "responses": {
            "200": { "description": "The request was carried out, or ruled on", "content": content },
            "default": {
                "description": "The request was not carried out",
                "content": { "application/json": { "schema": responses.subschema_for::<Failure>() } },
            },
        },
    });
    required.retain(|name| in_body.contains_key(name));
    let files = json!({ "type": "array", "items": { "type": "string", "format": "binary" } });
    let (kind, properties) = match input.body {
        Body::Fields if in_body.is_empty() => return operation,
        Body::Fields | Body::AnyObject => ("application/json", json!(in_body)),
        Body::Files => ("multipart/form-data", json!({ "files": files })),
    };
    let is_open = input.body != Body::Fields || request["additionalProperties"] != false;
    let schema = json!({ "type": "object", "properties": properties, "required": required, "additionalProperties": is_open });
    operation["requestBody"] = json!({ "required": true, "content": { kind: { "schema": schema } } });
    operation
}
