//! Reads JSON, refusing what would let a reader see one thing where another was signed.

use std::collections::BTreeMap;

use memcourt_core::ledger::canonical;
use serde_json::value::RawValue;
use serde_json::{Map, Value};
use serde_with::rust::maps_duplicate_key_is_error;

pub fn object(text: &str) -> Result<Map<String, Value>, String> {
    // This first reading also bounds the depth.
    let object = serde_json::from_str(text).map_err(|error| format!("it is not a JSON object: {error}"))?;
    check(text.trim()).map(|()| object)
}

fn check(json: &str) -> Result<(), String> {
    let parts: Vec<&RawValue> = match json.as_bytes().first() {
        Some(b'{') => {
            let members: BTreeMap<String, &RawValue> =
                maps_duplicate_key_is_error::deserialize(&mut serde_json::Deserializer::from_str(json))
                    .map_err(|_| "an object has the same key twice")?;
            members.into_values().collect()
        }
        Some(b'[') => serde_json::from_str(json).map_err(|error| error.to_string())?,
        Some(b'-' | b'0'..=b'9') if !is_kept_by_canonical_form(json) => {
            return Err(format!("the number {json} is not as it would be signed"));
        }
        _ => Vec::new(),
    };
    parts.iter().try_for_each(|part| check(part.get()))
}

/// JSON writers differ over when to use an exponent, so only the sign and the digits are compared.
fn is_kept_by_canonical_form(number: &str) -> bool {
    let digits = |number: &str| {
        let mantissa = number.split(['e', 'E']).next().unwrap_or_default().replace(['-', '.'], "");
        (number.starts_with('-'), mantissa.trim_start_matches('0').to_owned())
    };
    let signed = number.parse::<f64>().ok().and_then(|value| canonical(&value).ok());
    signed.is_some_and(|signed| {
        signed == number || (signed.contains(['.', 'e']) && digits(&signed) == digits(number))
    })
}
