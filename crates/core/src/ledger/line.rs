//! An event as one line of an exported ledger.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Blob, ChainError, Event};
use crate::{Nonce, Signature};

/// What a line says beside its event. None of it is signed.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct LineMarks {
    /// Shows a file that was cut short.
    pub last: bool,
    /// Keeps a private ledger from being taken for a shared one.
    pub private: bool,
}

/// One line of an exported ledger.
#[derive(Debug, Clone)]
pub enum CopyLine {
    Event(Event),
    /// After the last event: a later `forget` that has been applied to the copy, or a rotation to the key that signed one.
    Later(Event),
}

/// The line for `event`, without a line end.
pub fn write_line(event: &Event, marks: LineMarks) -> String {
    let blobs: Vec<String> = event
        .blobs
        .iter()
        .map(|blob| format!(r#"{{"content":{},"salt":"{}"}}"#, blob.content, blob.salt))
        .collect();
    let last = if marks.last { r#""last":true,"# } else { "" };
    let private = if marks.private { r#""private":true,"# } else { "" };
    format!(
        r#"{{"blobs":[{}],"envelope":{},{last}{private}"signature":"{}"}}"#,
        blobs.join(","),
        event.signed,
        event.signature
    )
}

pub fn read_line(line: &str) -> Result<(Event, LineMarks), ChainError> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        blobs: Vec<LineBlob<'a>>,
        envelope: &'a RawValue,
        #[serde(default)]
        last: bool,
        #[serde(default)]
        private: bool,
        signature: Signature,
    }
    #[derive(Deserialize)]
    struct LineBlob<'a> {
        #[serde(borrow)]
        content: &'a RawValue,
        salt: Nonce,
    }

    let parsed: Line =
        serde_json::from_str(line).map_err(|error| ChainError::Malformed(error.to_string()))?;
    let blobs = parsed.blobs.iter().map(|blob| Blob::new(blob.salt, blob.content.get().to_owned())).collect();
    let event = Event::parse(parsed.envelope.get().to_owned(), parsed.signature, blobs)?;
    // Only one spelling is valid, so that no byte can change unnoticed.
    let marks = LineMarks { last: parsed.last, private: parsed.private };
    if write_line(&event, marks) != line {
        return Err(ChainError::Malformed("the line is not in canonical form".into()));
    }
    Ok((event, marks))
}
