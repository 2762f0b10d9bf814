//! Matching words and phrases without regard to case, accents or spelling of the gaps.

pub mod logs;
pub mod sections;
pub mod statuses;
pub mod tables;

use std::collections::HashMap;
use std::ops::{Bound, Range, RangeBounds};

use unicode_normalization::UnicodeNormalization;

/// A folded word or number. In scripts without spaces, and for emoji, one character.
#[derive(Debug, Clone)]
pub struct Word {
    pub text: String,
    pub span: Range<usize>,
    /// Only a space, hyphen or the like parts it from the word before, so a phrase can span both.
    pub joined: bool,
}

impl Word {
    pub fn is_number(&self) -> bool {
        self.text.bytes().all(|byte| byte.is_ascii_digit())
    }
}

/// Lower case, without accents.
pub fn fold(text: &str) -> String {
    if text.is_ascii() {
        return text.to_ascii_lowercase();
    }
    text.nfkd().filter(|c| !('\u{300}'..='\u{36f}').contains(c)).flat_map(char::to_lowercase).nfc().collect()
}

pub fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3041}'..='\u{30fa}' | '\u{30fc}'..='\u{9fff}' )
}

pub fn words(text: &str) -> Vec<Word> {
    let mut words: Vec<Word> = Vec::new();
    let (mut open, mut joined) = (None, true);
    for (at, c) in text.char_indices() {
        let end = at + c.len_utf8();
        let is_mark = matches!(c, '\u{300}'..='\u{36f}' | '\u{3099}' | '\u{309a}');
        // Letters and digits are told apart, so that `ADR012` reads as `ADR 012`.
        let run = (c.is_alphanumeric() && !is_unspaced(c)).then(|| c.is_numeric());
        match words.last_mut() {
            Some(word) if word.span.end == at && (is_mark || (run.is_some() && run == open)) => {
                word.span.end = end
            }
            _ if c.is_alphanumeric() => {
                words.push(Word { text: String::new(), span: at..end, joined });
                (open, joined) = (run, true);
            }
            _ => joined &= c.is_whitespace() || "-_'’".contains(c),
        }
    }
    for word in &mut words {
        word.text = fold(part(text, word.span.clone()));
    }
    words
}

/// The words of `text`, folded and parted by single spaces: a form to compare names in.
pub fn normal(text: &str) -> String {
    join(&words(text))
}

/// The first words of `text`, as a part of a file name or a key.
pub fn slug(text: &str) -> String {
    const BYTES: usize = 60;
    let folded = fold(head(text, 4 * BYTES));
    let mut slug = String::new();
    for word in folded.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()) {
        if !slug.is_empty() && slug.len() + word.len() >= BYTES {
            break;
        }
        slug.extend([if slug.is_empty() { "" } else { "-" }, head(word, BYTES)]);
    }
    slug
}

fn join(words: &[Word]) -> String {
    words.iter().map(|word| word.text.as_str()).collect::<Vec<_>>().join(" ")
}

/// A part of `text` by byte offsets, or nothing when they do not fit it.
pub fn part(text: &str, range: impl RangeBounds<usize>) -> &str {
    let bounds: (Bound<usize>, Bound<usize>) = (range.start_bound().cloned(), range.end_bound().cloned());
    text.get(bounds).unwrap_or_default()
}

/// At most the first `bytes` of `text`.
pub fn head(text: &str, bytes: usize) -> &str {
    part(text, ..text.floor_char_boundary(bytes))
}

/// Phrases and what each means.
pub struct Table<T> {
    meanings: HashMap<String, T>,
    longest: usize,
}

impl<T: Copy> Table<T> {
    /// Each row gives a meaning and its phrases, parted by commas.
    pub fn new(rows: &[(T, &str)]) -> Self {
        let mut table = Self { meanings: HashMap::new(), longest: 0 };
        for (meaning, phrases) in rows {
            for phrase in phrases.split(',').map(words) {
                table.longest = table.longest.max(phrase.len());
                table.meanings.insert(join(&phrase), *meaning);
            }
        }
        table
    }

    /// The meaning of all of `words`.
    pub fn exact(&self, words: &[Word]) -> Option<T> {
        (words.len() <= self.longest).then(|| self.meanings.get(&join(words)).copied())?
    }

    /// The longest phrase that `words` begin with, and how many words it has.
    pub fn leading(&self, words: &[Word]) -> Option<(T, usize)> {
        let (mut phrase, mut found) = (String::new(), None);
        for (index, word) in words.iter().take(self.longest).enumerate() {
            if index > 0 {
                if !word.joined {
                    break;
                }
                phrase.push(' ');
            }
            phrase.push_str(&word.text);
            found = self.meanings.get(&phrase).map(|&meaning| (meaning, index + 1)).or(found);
        }
        found
    }

    /// Every phrase in `words`, with the words that it covers.
    pub fn find(&self, words: &[Word]) -> Vec<(T, Range<usize>)> {
        let (mut found, mut at) = (Vec::new(), 0);
        while at < words.len() {
            let phrase = self.leading(&words[at..]);
            found.extend(phrase.map(|(meaning, length)| (meaning, at..at + length)));
            at += phrase.map_or(1, |(_, length)| length);
        }
        found
    }

    pub fn occurs_in(&self, words: &[Word]) -> bool {
        (0..words.len()).any(|at| self.leading(&words[at..]).is_some())
    }

    /// What is left of `words` after the numbers and phrases of this table that they begin with.
    pub fn skip<'a>(&self, mut words: &'a [Word]) -> &'a [Word] {
        while let Some(first) = words.first() {
            match self.leading(words) {
                Some((_, length)) => words = &words[length..],
                None if first.is_number() => words = &words[1..],
                None => break,
            }
        }
        words
    }
}

/// Declares a [`Table`] that is built on first use.
macro_rules! table {
    ($(#[$doc:meta])* $name:ident = $phrases:expr) => {
        $crate::words::table!($(#[$doc])* $name: () = [((), $phrases)]);
    };
    ($(#[$doc:meta])* $name:ident: $meaning:ty = $rows:expr) => {
        $(#[$doc])*
        pub static $name: std::sync::LazyLock<$crate::words::Table<$meaning>> =
            std::sync::LazyLock::new(|| $crate::words::Table::new(&$rows));
    };
}
pub(crate) use table;
