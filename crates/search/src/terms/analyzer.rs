//! Reduces the pieces of a text to index terms.

use std::borrow::Cow;

use rust_stemmers::{Algorithm, Stemmer};

use super::pieces::each_piece;
use super::words::{IRREGULAR, STOP_WORDS};
use memcourt_core::FastMap;
use memcourt_core::text::push_lower;

const MAX_TERM_BYTES: usize = 48;
/// A few megabytes at most; word frequencies are skewed enough that a cleared cache refills at once.
const MAX_CACHED_STEMS: usize = 50_000;

/// Turns texts into index terms. Keep one for a whole import: it remembers the stems that it has worked out.
#[derive(Debug, Default)]
pub struct Analyzer {
    stems: FastMap<Box<str>, Box<str>>,
    word: String,
}

impl Analyzer {
    /// Calls `emit` with each term of `text`, in order, repeats included.
    pub fn each_term(&mut self, text: &str, mut emit: impl FnMut(&str)) {
        let Self { stems, word } = self;
        each_piece(text, &mut |piece, _| {
            spell(piece, word);
            if is_stop_word(piece, word) {
                return;
            }
            if let Some(known) = stems.get(word.as_str()) {
                return emit(known);
            }
            if stems.len() == MAX_CACHED_STEMS {
                stems.clear();
            }
            let term = stem(word);
            emit(&term);
            stems.insert(word.as_str().into(), term.into());
        });
    }
}

/// The index terms of `text`, in order, repeats included.
pub fn terms(text: &str) -> Vec<String> {
    let mut terms = Vec::new();
    Analyzer::default().each_term(text, |term| terms.push(term.to_owned()));
    terms
}

/// Puts the one spelling of `piece` in `word`: lower case, bounded, without padding or inner separators.
pub(super) fn spell(piece: &str, word: &mut String) {
    let mut piece = piece;
    while let Some(rest) =
        piece.strip_prefix('0').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    {
        piece = rest;
    }
    // The stemmer leaves the plurals `CPUs` and `SDKs` alone.
    let acronym =
        piece.strip_suffix('s').filter(|rest| rest.len() > 2 && rest.bytes().all(|b| b.is_ascii_uppercase()));
    word.clear();
    for c in acronym.unwrap_or(piece).chars().filter(|c| !matches!(c, '_' | ',')) {
        if word.len() + c.len_utf8() > MAX_TERM_BYTES {
            break;
        }
        push_lower(c, word);
    }
}

pub(super) fn is_stop_word(piece: &str, word: &str) -> bool {
    STOP_WORDS.contains(word) && !matches!(piece, "US" | "IT")
}

/// The base form of an irregular word, or the word itself.
pub(crate) fn base_form(word: &str) -> &str {
    irregular_base(word).unwrap_or(word)
}

pub(crate) fn irregular_base(word: &str) -> Option<&'static str> {
    IRREGULAR.head(word)
}

/// The term for a word that is already in lower case and without accents.
pub(crate) fn stem(word: &str) -> Cow<'_, str> {
    let word = base_form(word);
    if word.bytes().all(|b| b.is_ascii_lowercase()) {
        Stemmer::create(Algorithm::English).stem(word)
    } else if word.chars().all(|c| matches!(c, 'а'..='я')) {
        Stemmer::create(Algorithm::Russian).stem(word)
    } else {
        Cow::Borrowed(word)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn texts_give_these_terms() {
        for (text, expected) in [
            ("The team's caches don't expire", "team cach expir"),
            ("HttpClient snake_case", "http client httpclient snake case snakecas"),
            ("foo-bar src/net utf8 __init__", "foo bar src net utf 8 utf8 init"),
            ("C++, C#, .NET and C", "c++ c# .net c"),
            ("ADR-0007: 3.11. 0.5 1,000 1,2", "adr 7 3.11 0.5 1000 1 2"),
            ("用户身份", "用 用户 户 户身 身 身份 份"),
            ("カードはRedisに", "カー ード ドは redi に"),
            ("हिन्दी", "हिन्दी"),
            ("9f86d081884c7d659a2f", "9f86d081884c7d659a2f"),
        ] {
            assert_eq!(terms(text).join(" "), expected);
        }
    }

    #[test]
    fn one_spelling_finds_another() {
        for (asked, stored) in [
            ("postgresql", "PostgreSQL"),
            ("choose", "chosen"),
            ("paying", "paid"),
            ("strasse", "Straße"),
            ("cafe", "CAFÉ"),
            ("οδος", "ΟΔΌΣ"),
            ("lodz", "Łódź"),
            ("база", "базами"),
            ("cpu", "CPUs"),
            ("api", "ＡＰＩ"),
            ("ガイド", "ｶﾞｲﾄﾞ"),
            ("인증", "사용자 인증을"),
            ("ข้อมูล", "ฐานข้อมูลหลัก"),
            ("eau", "l’eau"),
            ("3.11", "3.11.2"),
        ] {
            let (asked, stored) = (terms(asked), terms(stored));
            assert!(
                !asked.is_empty() && asked.iter().all(|term| stored.contains(term)),
                "{asked:?} {stored:?}"
            );
        }
    }

    #[test]
    fn terms_and_the_cache_are_bounded() {
        assert_eq!(terms(&"x".repeat(10_000)), ["x".repeat(MAX_TERM_BYTES)]);
        let mut analyzer = Analyzer::default();
        let mut count = 0;
        (0..=MAX_CACHED_STEMS).for_each(|n| analyzer.each_term(&n.to_string(), |_| count += 1));
        assert_eq!((count, analyzer.stems.len()), (MAX_CACHED_STEMS + 1, 1));
    }
}
