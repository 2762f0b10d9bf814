//! Holds a reply to the OpenAPI document. It is stricter than JSON Schema: a field that the
//! document does not describe is a fault too.

use serde_json::{Value, json};

use super::running::Reply;

#[track_caller]
pub fn check(document: &Value, method: &str, path: &str, reply: &Reply) {
    let parts: Vec<&str> = path.split('?').next().unwrap().split('/').collect();
    let fits = |template: &str| {
        template.split('/').count() == parts.len()
            && template
                .split('/')
                .zip(&parts)
                .all(|(wanted, part)| wanted == *part || wanted.starts_with('{'))
    };
    let operation = document["paths"].as_object().unwrap().iter().find(|(template, _)| fits(template));
    let responses = operation.map(|(_, item)| &item[method.to_lowercase()]["responses"]);
    let failure = json!({ "$ref": "#/components/schemas/Failure" });
    let (schema, value) = match responses.and_then(|responses| responses.get(reply.status.to_string())) {
        Some(response) if response["content"].get(reply.header("content-type")).is_none() => {
            panic!("{method} {path}: the content type is not described: {reply:?}")
        }
        Some(_) if reply.header("content-type") != "application/json" => return,
        Some(response) => (&response["content"]["application/json"]["schema"], reply.json()),
        None => (&failure, json!({ "error": reply.json()["error"] })),
    };
    if let Err(fault) = conforms(document, schema, &value) {
        panic!("{method} {path}: {fault} in {value}");
    }
}

fn resolved<'a>(document: &'a Value, schema: &'a Value) -> &'a Value {
    let Some(name) = schema["$ref"].as_str() else { return schema };
    document.pointer(name.trim_start_matches('#')).unwrap_or_else(|| panic!("{name} is not defined"))
}

fn conforms(document: &Value, schema: &Value, value: &Value) -> Result<(), String> {
    let schema = resolved(document, schema);
    if let Some(options) = schema["oneOf"].as_array() {
        let faults = options.iter().map(|option| conforms(document, option, value).err());
        return faults.collect::<Option<Vec<_>>>().map_or(Ok(()), |faults| Err(faults.join(", and ")));
    }
    let kinds: &[&str] = match value {
        Value::Null => &["null"],
        Value::Bool(_) => &["boolean"],
        Value::Number(number) if number.is_f64() => &["number"],
        Value::Number(_) => &["integer", "number"],
        Value::String(_) => &["string"],
        Value::Array(_) => &["array"],
        Value::Object(_) => &["object"],
    };
    let allows = |list: &Value, given: &Value| {
        list.is_null() || list == given || list.as_array().is_some_and(|list| list.contains(given))
    };
    if !kinds.iter().any(|kind| allows(&schema["type"], &json!(kind))) || !allows(&schema["enum"], value) {
        return Err(format!("{value} is not {schema}"));
    }
    value.as_array().into_iter().flatten().try_for_each(|item| conforms(document, &schema["items"], item))?;
    let parts: Vec<&Value> = match schema["allOf"].as_array() {
        Some(parts) => parts.iter().map(|part| resolved(document, part)).collect(),
        None => vec![schema],
    };
    let mut required = parts.iter().filter_map(|part| part["required"].as_array()).flatten();
    if let Some(missing) =
        required.find(|name| !value.is_null() && value.get(name.as_str().unwrap()).is_none())
    {
        return Err(format!("{missing} is missing"));
    }
    let is_closed = parts.iter().any(|part| part.get("properties").is_some());
    value.as_object().into_iter().flatten().try_for_each(|(name, field)| {
        match parts.iter().find_map(|part| part["properties"].get(name)) {
            Some(described) => {
                conforms(document, described, field).map_err(|fault| format!("{name}: {fault}"))
            }
            None if is_closed => Err(format!("`{name}` is not described")),
            None => conforms(document, &schema["additionalProperties"], field),
        }
    })
}

#[test]
fn the_check_finds_each_kind_of_drift() {
    let schema = json!({ "type": "object", "required": ["a"], "properties": { "a": { "type": "string", "enum": ["x"] } } });
    assert_eq!(conforms(&Value::Null, &schema, &json!({ "a": "x" })), Ok(()));
    for drifted in [json!({}), json!({ "a": 1 }), json!({ "a": "y" }), json!({ "a": "x", "b": 1 }), json!([])]
    {
        assert!(conforms(&Value::Null, &schema, &drifted).is_err(), "{drifted}");
    }
}
