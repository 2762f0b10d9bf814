//! How results read on a page. Nothing here decides anything.

pub mod card;
pub mod diff;
pub mod event;
pub mod extraction;
pub mod hearing;
pub mod import;
pub mod packet;
pub mod recovery;
pub mod review;
pub mod traces;

use memcourt_core::text;

/// "1 card", "2 cards".
pub fn counted(count: impl TryInto<u64>, noun: &str) -> String {
    let count = count.try_into().unwrap_or(u64::MAX);
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The start of a text, on one line.
pub fn shortened(words: &str, bytes: usize) -> String {
    let start = text::excerpt(words.trim(), bytes);
    let cut = if start.len() < words.trim().len() { " …" } else { "" };
    format!("{}{cut}", start.split_whitespace().collect::<Vec<_>>().join(" "))
}

/// Enough of a policy's version to tell it from the others.
pub fn short_hash(hash: &str) -> &str {
    hash.get(..8).unwrap_or(hash)
}

/// A time as the user's own clock showed it.
pub fn moment(time: jiff::Timestamp) -> String {
    time.to_zoned_datetime(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}
