//! Meeting notes and chats, as sentences that might each state a decision.

mod sentences;
mod slack;
mod word;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use jiff::civil::Date;
use memcourt_core::limits::{NOTES_BYTES, size};

pub use self::sentences::Sentence;
use crate::{DateOrder, archive, date, decode, unreadable};

pub struct Meeting {
    /// With LF line ends.
    pub text: String,
    /// Whether the lines of `text` are those of the file, so that they can be cited.
    pub has_own_lines: bool,
    pub sentences: Vec<Sentence>,
}

/// Reads text, Markdown, a JSON chat log, a Word document or a Slack export. The error is why it cannot be.
pub fn read(path: &Path, dates: Option<DateOrder>) -> Result<Meeting, String> {
    let is_word = path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("docx"));
    let (text, has_own_lines) = if is_word {
        (word::as_text(path)?, false)
    } else if path.is_dir() || archive::is_archive(path) {
        (slack::export_as_text(path)?, false)
    } else {
        let text = bounded_text(File::open(path).map_err(unreadable)?, NOTES_BYTES)?;
        slack::day_as_text(path, &text).map_or((text, true), |chat| (chat, false))
    };
    if text.len() > NOTES_BYTES {
        return Err(too_long(NOTES_BYTES));
    }
    let name = path.file_stem().unwrap_or_default().to_string_lossy().replace('_', "-");
    let day = date::find_in_order(&name, dates).and_then(|found| found.date.ok());
    Ok(Meeting { sentences: sentences::of(&text, day, dates), text, has_own_lines })
}

/// Reads notes or a chat that were pasted. `day` is the meeting's, where the text gives none.
pub fn pasted(text: &str, day: Option<Date>, dates: Option<DateOrder>) -> Result<Meeting, String> {
    let text = bounded_text(text.as_bytes(), NOTES_BYTES)?;
    Ok(Meeting { sentences: sentences::of(&text, day, dates), text, has_own_lines: false })
}

fn bounded_text(source: impl Read, most: usize) -> Result<String, String> {
    let mut bytes = Vec::new();
    source.take(most as u64 + 1).read_to_end(&mut bytes).map_err(unreadable)?;
    if bytes.len() > most {
        return Err(too_long(most));
    }
    decode(&bytes).map(|decoded| decoded.text).map_err(|error| error.to_string())
}

fn too_long(most: usize) -> String {
    format!("it is longer than the limit of {}; shorten or split it", size(most))
}
