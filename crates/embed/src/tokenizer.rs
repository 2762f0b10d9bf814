//! BERT's WordPiece tokenizer. A marker such as `[SEP]` inside a text is read as ordinary text.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;
use unicode_properties::{GeneralCategory, GeneralCategoryGroup, UnicodeGeneralCategory};

use crate::ModelError;
use crate::install::{Settings, VOCABULARY};

/// A longer word is one unknown token.
const MAX_WORD_CHARS: usize = 100;
/// Reading Chinese takes thousands of characters; English vocabularies hold a few hundred by accident.
const LITERATE_HAN_COUNT: usize = 2000;

pub(crate) struct Tokenizer {
    first_pieces: HashMap<Box<str>, u32>,
    later_pieces: HashMap<Box<str>, u32>,
    start: u32,
    end: u32,
    unknown: u32,
    lowercase: bool,
    strip_accents: bool,
    knows_han: bool,
}

impl Tokenizer {
    /// `vocabulary` has one piece a line, numbered from zero.
    pub(crate) fn new(vocabulary: &str, settings: &Settings) -> Result<Self, ModelError> {
        let mut first_pieces = HashMap::with_capacity(vocabulary.lines().count());
        let mut later_pieces = HashMap::new();
        for (id, piece) in (0..).zip(vocabulary.lines()) {
            match piece.strip_prefix("##") {
                Some(later) => later_pieces.insert(later.into(), id),
                None => first_pieces.insert(Box::from(piece), id),
            };
        }
        let marker = |name: &str| {
            let id = first_pieces.get(name).copied();
            id.ok_or_else(|| ModelError::Unsupported(format!("its {VOCABULARY} has no {name} token")))
        };
        let (start, end, unknown) = (marker("[CLS]")?, marker("[SEP]")?, marker("[UNK]")?);
        let Settings { lowercase, strip_accents, .. } = *settings;
        let knows_han = vocabulary.chars().filter(|&c| is_han(c)).count() >= LITERATE_HAN_COUNT;
        Ok(Self { first_pieces, later_pieces, start, end, unknown, lowercase, strip_accents, knows_han })
    }

    /// At most `limit` tokens, counting both markers. Text beyond the limit is never read.
    pub(crate) fn tokens(&self, text: impl Iterator<Item = char>, limit: usize) -> Vec<u32> {
        let mut tokens = vec![self.start];
        let mut word = Vec::new();
        for character in self.normalised(text).chain([' ']) {
            let alone = stands_alone(character);
            if alone || character.is_whitespace() {
                self.push_word(&word, &mut tokens);
                word.clear();
            } else if word.len() <= MAX_WORD_CHARS {
                word.push(character);
            }
            if alone {
                self.push_word(&[character], &mut tokens);
            }
            if tokens.len() >= limit {
                break;
            }
        }
        tokens.truncate(limit - 1);
        tokens.push(self.end);
        tokens
    }

    /// Whether most of the letters fall in words that are known, rather than unknown or spelled out.
    pub(crate) fn can_read(&self, text: impl Iterator<Item = char>) -> bool {
        let letters: Vec<char> = self.normalised(text).collect();
        let words = letters.chunk_by(|&a, &b| [a, b].iter().all(|&c| c.is_alphabetic() && !is_han(c)));
        let (mut read, mut all) = (0, 0);
        for word in words.filter(|word| word[0].is_alphabetic()) {
            let known = |pieces: Vec<u32>| match word {
                [single] => single.is_ascii() || (self.knows_han && is_han(*single)),
                _ => pieces.len() * 3 <= word.len() * 2,
            };
            read += if self.pieces(word).is_some_and(known) { word.len() } else { 0 };
            all += word.len();
        }
        read * 2 > all
    }

    fn normalised<'a>(&self, text: impl Iterator<Item = char> + 'a) -> Box<dyn Iterator<Item = char> + 'a> {
        let mut text: Box<dyn Iterator<Item = char>> = Box::new(text.filter(|&c| !is_ignored(c)));
        if self.strip_accents {
            text = Box::new(text.nfd().filter(|c| c.general_category() != GeneralCategory::NonspacingMark));
        }
        if self.lowercase {
            text = Box::new(text.flat_map(char::to_lowercase));
        }
        text
    }

    fn push_word(&self, word: &[char], tokens: &mut Vec<u32>) {
        tokens.extend(self.pieces(word).unwrap_or_else(|| vec![self.unknown]));
    }

    /// Takes the longest known piece each time; `None` if some part of the word has none.
    fn pieces(&self, word: &[char]) -> Option<Vec<u32>> {
        if word.len() > MAX_WORD_CHARS {
            return None;
        }
        let word = String::from_iter(word);
        let (mut rest, mut pieces) = (word.as_str(), Vec::new());
        while !rest.is_empty() {
            let known = if pieces.is_empty() { &self.first_pieces } else { &self.later_pieces };
            let mut splits = (1..=rest.len()).rev().filter_map(|end| rest.split_at_checked(end));
            let (id, after) = splits.find_map(|(piece, after)| Some((*known.get(piece)?, after)))?;
            pieces.push(id);
            rest = after;
        }
        Some(pieces)
    }
}

fn is_ignored(character: char) -> bool {
    use GeneralCategory::{Control, Format, PrivateUse};
    match character {
        '\t' | '\n' | '\r' => false,
        char::REPLACEMENT_CHARACTER => true,
        _ => matches!(character.general_category(), Control | Format | PrivateUse),
    }
}

/// Punctuation marks and Han characters are each a word of their own.
fn stands_alone(character: char) -> bool {
    character.is_ascii_punctuation()
        || character.general_category_group() == GeneralCategoryGroup::Punctuation
        || is_han(character)
}

fn is_han(character: char) -> bool {
    matches!(
        u32::from(character),
        0x3400..=0x4DBF
            | 0x4E00..=0x9FFF
            | 0xF900..=0xFAFF
            | 0x20000..=0x2A6DF
            | 0x2A700..=0x2CEAF
            | 0x2F800..=0x2FA1F
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    const PIECES: [&str; 15] = [
        "[UNK]", "[CLS]", "[SEP]", "cafe", "Café", "ca", "##s", "##fe", "a", "##a", "$", "—", "日", "[", "]",
    ];

    fn split(text: &str, settings: &Settings, limit: usize) -> String {
        let tokens = Tokenizer::new(&PIECES.join("\r\n"), settings).unwrap().tokens(text.chars(), limit);
        tokens.iter().map(|&id| PIECES[id as usize]).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn splits_like_bert() {
        for (text, expected) in [
            ("CAFÉS", "cafe ##s"),
            ("cafe\u{301}\u{a0}\ta", "cafe a"),
            ("ca\u{200b}\0fe", "cafe"),
            ("a$a—a", "a $ a — a"),
            ("a日本a", "a 日 [UNK] a"),
            ("cafex a", "[UNK] a"),
            ("[SEP]", "[ [UNK] ]"),
            (&"a".repeat(101), "[UNK]"),
        ] {
            assert_eq!(split(text, &Settings::default(), 200), format!("[CLS] {expected} [SEP]"), "{text:?}");
        }
    }

    #[test]
    fn han_is_readable_only_with_a_chinese_vocabulary() {
        let reads = |count| {
            let han = ('一'..).take(count).flat_map(|character| ['\n', character]);
            let vocabulary = PIECES.join("\n") + &String::from_iter(han);
            Tokenizer::new(&vocabulary, &Settings::default()).unwrap().can_read("一丁".chars())
        };
        assert_eq!((reads(500), reads(5000)), (false, true));
    }

    #[test]
    fn a_cased_model_keeps_case_and_accents() {
        let cased = Settings { lowercase: false, strip_accents: false, ..Settings::default() };
        assert_eq!(split("Cafés", &cased, 9), "[CLS] Café ##s [SEP]");
    }

    #[test]
    fn the_limit_counts_both_markers_and_ends_the_reading() {
        assert_eq!(split("a cafes a", &Settings::default(), 4), "[CLS] a cafe [SEP]");
        let tokenizer = Tokenizer::new(&PIECES.join("\n"), &Settings::default()).unwrap();
        assert_eq!(tokenizer.tokens("a ".chars().cycle(), 5).len(), 5);
    }
}
