//! Removes the differences between texts that a reader would not count.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::{decompose_canonical, is_combining_mark};

/// The form in which topics compare: NFKC, case-folded, without invisible characters, with single spaces.
/// Accents are kept.
pub fn fold(text: &str) -> String {
    if text.bytes().all(|byte| byte.is_ascii_graphic() || matches!(byte, b' ' | b'\n')) {
        return text.split_ascii_whitespace().collect::<Vec<_>>().join(" ").to_ascii_lowercase();
    }
    let mut lower = String::with_capacity(text.len());
    visible(text).for_each(|c| push_lower(c, &mut lower));
    // Case folding can leave a letter and its accent uncomposed.
    let composed: String = lower.nfkc().collect();
    composed.split_whitespace().collect::<Vec<_>>().join(" ")
}

/// What a text looks like: equal for two topics that a reader could take for one another.
pub fn skeleton(text: &str) -> String {
    let mut lower = String::with_capacity(text.len());
    for c in plain(text).chars() {
        // Capitals first: Greek `Ν` looks like `N`, though `ν` looks like `v`.
        push_lower(latin_twin(c), &mut lower);
    }
    let mut shape = String::with_capacity(lower.len());
    let mut after_separator = false;
    for c in lower.chars().map(latin_twin) {
        let meaningful =
            is_word_char(c) || matches!(c, '+' | '#' | '$' | '%' | '€' | '£' | '¥') || is_picture(c);
        if meaningful {
            if after_separator && c.is_numeric() && shape.ends_with(char::is_numeric) {
                shape.push('.');
            }
            shape.push(c);
        }
        after_separator = !meaningful;
    }
    shape
}

/// NFKC without accents or invisible characters. Case is kept, since it shows where identifiers split.
pub fn plain(text: &str) -> String {
    let mut plain = String::with_capacity(text.len());
    for c in visible(text) {
        match c {
            _ if c.is_ascii() => plain.push(c),
            '’' | '‘' | 'ʼ' => plain.push('\''),
            'ё' => plain.push('е'),
            'Ё' => plain.push('Е'),
            // Latin and Greek only: elsewhere a mark makes a different letter.
            '\u{c0}'..='\u{3ff}' | '\u{1e00}'..='\u{1fff}' => {
                decompose_canonical(c, |part| push_bare(part, &mut plain));
            }
            // Hebrew and Arabic vowel points, which writers mostly leave out.
            '\u{591}'..='\u{5bd}' | '\u{5c1}' | '\u{5c2}' | '\u{64b}'..='\u{652}' | '\u{640}' => {}
            _ => plain.push(c),
        }
    }
    plain
}

fn push_bare(c: char, out: &mut String) {
    const LETTERS: [(char, &str); 14] = [
        ('ø', "o"),
        ('Ø', "O"),
        ('ł', "l"),
        ('Ł', "L"),
        ('đ', "d"),
        ('Đ', "D"),
        ('ð', "d"),
        ('ı', "i"),
        ('æ', "ae"),
        ('Æ', "Ae"),
        ('œ', "oe"),
        ('Œ', "Oe"),
        ('þ', "th"),
        ('Þ', "Th"),
    ];
    match LETTERS.iter().find(|(letter, _)| *letter == c) {
        Some((_, spelling)) => out.push_str(spelling),
        None if is_combining_mark(c) => {}
        None => out.push(c),
    }
}

pub fn push_lower(c: char, out: &mut String) {
    match c {
        _ if c.is_ascii() => out.push(c.to_ascii_lowercase()),
        'ß' | 'ẞ' => out.push_str("ss"),
        'ς' => out.push('σ'),
        _ => out.extend(c.to_lowercase()),
    }
}

pub fn is_word_char(c: char) -> bool {
    if c.is_ascii() { c.is_ascii_alphanumeric() } else { c.is_alphanumeric() || is_combining_mark(c) }
}

pub fn is_picture(c: char) -> bool {
    matches!(c, '\u{2600}'..='\u{27bf}' | '\u{1f000}'..='\u{1faff}')
}

pub fn without_invisible(text: &str) -> String {
    text.chars().filter(|&c| !is_invisible(c)).collect()
}

fn visible(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|&c| !is_invisible(c)).nfkc()
}

/// Control characters other than white space, and Unicode's default-ignorable code points.
fn is_invisible(c: char) -> bool {
    (c.is_control() && !c.is_whitespace())
        || matches!(c,
            '\u{ad}' | '\u{34f}' | '\u{61c}' | '\u{115f}' | '\u{1160}' | '\u{17b4}' | '\u{17b5}'
            | '\u{180b}'..='\u{180f}' | '\u{200b}'..='\u{200f}' | '\u{202a}'..='\u{202e}'
            | '\u{2060}'..='\u{206f}' | '\u{3164}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' | '\u{ffa0}'
            | '\u{fff0}'..='\u{fff8}' | '\u{1bca0}'..='\u{1bca3}' | '\u{1d173}'..='\u{1d17a}'
            | '\u{e0000}'..='\u{e0fff}')
}

/// The Latin letter that a Cyrillic, Greek or phonetic letter can pass for.
fn latin_twin(c: char) -> char {
    const TWINS: [(char, &str); 24] = [
        ('a', "аαɑ"),
        ('b', "вβь"),
        ('c', "сϲ"),
        ('d', "ԁ"),
        ('e', "еε"),
        ('g', "ɡ"),
        ('h', "һнΗ"),
        ('i', "іїιɩ"),
        ('j', "јϳ"),
        ('k', "кκ"),
        ('l', "ӏ"),
        ('m', "мΜ"),
        ('n', "ηΝ"),
        ('o', "оοօ"),
        ('p', "рρ"),
        ('q', "ԛ"),
        ('s', "ѕ"),
        ('t', "тτ"),
        ('u', "υս"),
        ('v', "νѵ"),
        ('w', "ԝ"),
        ('x', "хχ"),
        ('y', "уүγΥ"),
        ('z', "ζ"),
    ];
    if c.is_ascii() {
        return c;
    }
    TWINS.iter().find(|(_, twins)| twins.contains(c)).map_or(c, |(latin, _)| *latin)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn folding_keeps_accents_and_nothing_invisible() {
        assert_eq!(fold("  Stra\u{200b}ße\t ＣＡＦＥ\u{301} "), "strasse café");
        assert_eq!(fold("ΟΔΟΣ"), fold("οδος"));
    }

    #[test]
    fn look_alikes_share_a_skeleton() {
        for twin in ["prіce-paperback", "Price Paperback", "príce_paper\u{ad}back", "ΡRΙCΕ.РАРЕRВАСК"]
        {
            assert_eq!(skeleton(twin), skeleton("price/paperback"), "{twin}");
        }
    }

    #[test]
    fn meaningful_marks_keep_skeletons_apart() {
        for (a, b) in [("c++", "c#"), ("c", "c++"), ("v1.11", "v11.1"), ("カート", "カード"), ("🚀", "🐛")]
        {
            assert_ne!(skeleton(a), skeleton(b));
        }
    }
}
