//! Whether to try a request again, and when.

use std::io::ErrorKind::{BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof};
use std::time::Duration;

use jiff::Timestamp;
use jiff::fmt::rfc2822::DateTimeParser;
use ureq::http::HeaderMap;

/// Whether a connection was made and then lost.
pub fn was_dropped(error: &ureq::Error) -> bool {
    matches!(error, ureq::Error::Io(cause) if [BrokenPipe, ConnectionAborted, ConnectionReset, UnexpectedEof].contains(&cause.kind()))
}

/// How long a server asks to be left alone: in OpenAI's header, the standard one, or Hugging Face's.
pub fn retry_after(headers: &HeaderMap) -> Option<Duration> {
    let header = |name| headers.get(name).and_then(|value| value.to_str().ok()).map(str::trim);
    let seconds = |number: &str| Duration::try_from_secs_f64(number.parse().ok()?).ok();
    let until = |date: &str| {
        let then = DateTimeParser::new().parse_timestamp(date).ok()?;
        Some(Duration::try_from(then.duration_since(Timestamp::now())).unwrap_or_default())
    };
    let until_reset =
        |limit: &str| seconds(limit.split(';').find_map(|part| part.trim().strip_prefix("t="))?);
    (header("retry-after-ms").and_then(seconds).map(|wait| wait / 1_000))
        .or_else(|| header("retry-after").and_then(|after| seconds(after).or_else(|| until(after))))
        .or_else(|| header("ratelimit").and_then(until_reset))
}
