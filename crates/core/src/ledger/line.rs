//! An event as one line of an exported ledger.

use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Blob, ChainError, Event};
use crate::{Nonce, Signature};

/// The line for `event`, without a line end. Marking the last one shows a file that was cut short.
pub fn write_line(event: &Event, is_last: bool) -> String {
    let blobs: Vec<String> = event
        .blobs
        .iter()
        .map(|blob| format!(r#"{{"content":{},"salt":"{}"}}"#, blob.content, blob.salt))
        .collect();
    let last = if is_last { r#""last":true,"# } else { "" };
    format!(
        r#"{{"blobs":[{}],"envelope":{},{last}"signature":"{}"}}"#,
        blobs.join(","),
        event.signed,
        event.signature
    )
}

/// The event on a line, and whether it is marked as the last.
pub fn read_line(line: &str) -> Result<(Event, bool), ChainError> {
    #[derive(Deserialize)]
    struct Line<'a> {
        #[serde(borrow)]
        blobs: Vec<LineBlob<'a>>,
        envelope: &'a RawValue,
        #[serde(default)]
        last: bool,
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
    if write_line(&event, parsed.last) != line {
        return Err(ChainError::Malformed("the line is not in canonical form".into()));
    }
    Ok((event, parsed.last))
}
