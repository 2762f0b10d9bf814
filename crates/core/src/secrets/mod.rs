//! Finds credentials in text and replaces them.
//!
//! This runs on every string of every write, often in a fresh process, so it compiles and builds
//! nothing: one pass looks each pair of bytes up in a constant table, and reads on only at a hit.

mod assignment;
mod command;
mod enclosed;
#[cfg(test)]
mod tests;
mod token;

use std::borrow::Cow;
use std::ops::Range;

pub use assignment::is_secret_field;

const MARK: &str = "[redacted";
/// Removing one credential can lay bare another that touched it.
const MAX_PASSES: usize = 8;

/// A text without its credentials.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Redacted<'a> {
    /// Borrowed if nothing was found.
    pub text: Cow<'a, str>,
    /// The kinds of credential that were replaced, each once.
    pub found: Vec<&'static str>,
}

/// A credential's kind and its bytes, which begin and end next to ASCII.
struct FoundSecret {
    kind: &'static str,
    span: Range<usize>,
}

/// Replaces each credential by `[redacted KIND]`. Redacting the result changes nothing.
pub fn redact(text: &str) -> Redacted<'_> {
    let mut redacted = Redacted { text: text.into(), found: Vec::new() };
    for _ in 0..MAX_PASSES {
        match replace_all(&redacted.text, &mut redacted.found) {
            Some(cleaner) => redacted.text = cleaner.into(),
            None => break,
        }
    }
    redacted
}

fn replace_all(text: &str, found: &mut Vec<&'static str>) -> Option<String> {
    let mut cleaner = String::new();
    let mut rest = text.as_bytes();
    while let Some(FoundSecret { kind, span }) = first_hit(rest) {
        cleaner.push_str(&String::from_utf8_lossy(&rest[..span.start]));
        cleaner.extend([MARK, " ", kind, "]"]);
        rest = &rest[span.end..];
        if !found.contains(&kind) {
            found.push(kind);
        }
    }
    (!cleaner.is_empty()).then(|| cleaner + &String::from_utf8_lossy(rest))
}

fn first_hit(text: &[u8]) -> Option<FoundSecret> {
    text.windows(2).enumerate().find_map(|(at, pair)| match *pair {
        [b':', b'/'] => enclosed::url_password(text, at),
        [b':' | b'=', _] => assignment::after_sign(text, at),
        [b'-', b'-'] => enclosed::private_key(text, at).or_else(|| assignment::after_flag(text, at)),
        [b'e', b'c'] => command::in_pipe(text, at),
        [b' ', b'p'] if text[at..].starts_with(b" password ") => command::in_option(text, at),
        [b' ' | b'\t', b'-'] => command::in_option(text, at),
        [b' ', b'\'' | b'"'] => command::in_sql(text, at),
        [b' ', b'i'] => assignment::after_is(text, at),
        [b'B' | b'b', b'e'] => enclosed::bearer(text, at),
        [b'B' | b'b', b'a'] => enclosed::basic(text, at),
        [first, second] if token::may_start(first, second) => token::at(text, at),
        _ => None,
    })
}

/// The leading bytes that pass a test. The limit keeps repeated near misses from taking quadratic time.
fn run(text: &[u8], limit: usize, passes: impl Fn(u8) -> bool) -> &[u8] {
    &text[..text.iter().take(limit).take_while(|&&byte| passes(byte)).count()]
}

/// The trailing bytes that pass a test.
fn run_back(text: &[u8], limit: usize, passes: impl Fn(u8) -> bool) -> &[u8] {
    &text[text.len() - text.iter().rev().take(limit).take_while(|&&byte| passes(byte)).count()..]
}

fn contains(text: &[u8], part: &str) -> bool {
    text.windows(part.len()).any(|window| window.eq_ignore_ascii_case(part.as_bytes()))
}

/// Whether a word can begin after this, counting `\n` and `%20` as the breaks that they stand for.
fn ends_at_break(preceding: &[u8]) -> bool {
    match preceding {
        [.., b'\\', b'n' | b'r' | b't'] | [.., b'%', b'0'..=b'7', _] | [] => true,
        [.., last] => !last.is_ascii_alphanumeric(),
    }
}

fn is_base64url(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_')
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

/// The traits that tell generated strings from words.
struct CharacterMix {
    digit: bool,
    lower: bool,
    upper: bool,
    /// The longest stretch of letters and digits.
    stretch: usize,
}

impl CharacterMix {
    fn of(text: &[u8]) -> Self {
        Self {
            digit: text.iter().any(u8::is_ascii_digit),
            lower: text.iter().any(u8::is_ascii_lowercase),
            upper: text.iter().any(u8::is_ascii_uppercase),
            stretch: text.split(|byte| !byte.is_ascii_alphanumeric()).map(<[u8]>::len).max().unwrap_or(0),
        }
    }

    fn is_mixed(&self) -> bool {
        self.digit && self.lower && self.upper
    }

    fn is_alphanumeric(&self) -> bool {
        self.digit && (self.lower || self.upper)
    }
}
