//! What a model may say on its turn.

use memcourt_core::{FieldValue, Fields, secrets, text};
use serde::{Deserialize, Serialize};

/// Well above what the output cap lets a model write.
const MOST_REPLY_BYTES: usize = 64 << 10;
/// How much is kept of a reply that is not an action.
const KEPT_BYTES: usize = 2_000;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with a rationale and an action")]
pub(crate) struct Reply {
    pub rationale: String,
    pub action: Request,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case", deny_unknown_fields, expecting = "one action")]
pub(crate) enum Request {
    Inspect {
        record: String,
    },
    /// In a case: new values for its state.
    Propose {
        changes: Vec<Setting>,
    },
    /// On a memory: this card is the one that should hold.
    Uphold {
        card: String,
    },
    Reject {
        card: String,
    },
    Replace {
        card: String,
        text: String,
        #[serde(default)]
        changes: Vec<Setting>,
    },
    Finalize {
        finding: String,
    },
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct Setting {
    pub field: String,
    pub value: FieldValue,
}

impl Reply {
    pub fn parse(reply: &str) -> Result<Self, String> {
        serde_json::from_str(reply).map_err(|error| {
            let problem = redacted(&error.to_string());
            format!("the reply is not one well-formed action: {}", text::excerpt(&problem, 300))
        })
    }

    pub fn to_json(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    /// A reply in the form in which it is ruled on and kept: bounded, and without credentials.
    pub fn for_the_record(reply: &str) -> String {
        let parsed = Some(reply).filter(|reply| reply.len() <= MOST_REPLY_BYTES).map(Self::parse);
        let Some(Ok(mut parsed)) = parsed else {
            let clean = redacted(reply);
            // The mark keeps what is left of a long reply from passing for an action.
            return match clean.len() > KEPT_BYTES + 4 {
                true => format!("{} …", text::excerpt(&clean, KEPT_BYTES)),
                false => clean,
            };
        };
        let (words, changes) = match &mut parsed.action {
            Request::Inspect { record: word }
            | Request::Uphold { card: word }
            | Request::Reject { card: word }
            | Request::Finalize { finding: word } => (vec![word], None),
            Request::Propose { changes } => (Vec::new(), Some(changes)),
            Request::Replace { card, text, changes } => (vec![card, text], Some(changes)),
        };
        words.into_iter().chain([&mut parsed.rationale]).for_each(|words| *words = redacted(words));
        for Setting { field, value } in changes.into_iter().flatten() {
            *field = redacted(field);
            redact_value(field, value);
        }
        parsed.to_json()
    }
}

/// The settings as a patch, unless one names a field twice or a field that is not `known`.
pub(crate) fn patch(changes: &[Setting], known: &[&String]) -> Result<Fields, String> {
    let mut fields = Fields::new();
    for Setting { field, value } in changes {
        if !known.contains(&field) {
            return Err(unknown("field", field, known));
        }
        if fields.insert(field.clone(), value.clone().normalized()).is_some() {
            return Err(format!("`{field}` is set twice; give each field once"));
        }
    }
    Ok(fields)
}

pub(crate) fn unknown(what: &str, name: &str, known: &[impl ToString]) -> String {
    let known: Vec<String> = known.iter().map(ToString::to_string).collect();
    let next =
        if known.is_empty() { "there are none".into() } else { format!("use one of: {}", known.join(", ")) };
    format!("there is no {what} `{}`; {next}", text::excerpt(name, 80))
}

pub(crate) fn redacted(words: &str) -> String {
    secrets::redact(words).text.into_owned()
}

pub(crate) fn redact_value(name: &str, value: &mut FieldValue) {
    if let FieldValue::Text(words) = value {
        *words = redacted(words);
        if !words.contains("[redacted") && secrets::is_secret_field(name, words) {
            "[redacted secret]".clone_into(words);
        }
    }
}
