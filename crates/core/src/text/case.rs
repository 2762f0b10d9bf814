//! When letter case, or a look-alike character, is part of what a text says.

use unicode_normalization::UnicodeNormalization;

/// Whether two texts are the same but for spacing, the final stop and the capital that opens a sentence.
pub fn is_spelled_the_same(a: &str, b: &str) -> bool {
    let spelling = |text: &str| {
        let mut words: Vec<String> = super::normalize::without_invisible(text)
            .trim_end_matches(['.', '!', '。', ' ', '\n', '\r', '\t'])
            .split_whitespace()
            .map(|word| word.nfc().collect())
            .collect();
        if let Some(first) = words.first_mut().filter(|first| is_capitalised(first)) {
            *first = first.to_lowercase();
        }
        words
    };
    spelling(a) == spelling(b)
}

/// Whether `a` has a flag, a unit or an identifier that `b` spells only in another case: `-D` against
/// `-d`, or `10 MB` against `10 Mb`. Capitals on ordinary words are emphasis, and do not count.
pub fn differs_in_case(a: &str, b: &str) -> bool {
    let theirs: crate::FastSet<&str> = tokens(b).collect();
    let by_lower: crate::FastMap<String, &str> =
        theirs.iter().map(|token| (token.to_lowercase(), *token)).collect();
    let is_all_capitals =
        [a, b].iter().any(|text| tokens(text).count() > 4 && !text.contains(char::is_lowercase));
    let mut after_number = false;
    tokens(a).any(|token| {
        let is_unit = std::mem::replace(&mut after_number, token.ends_with(char::is_numeric));
        let lower = token.to_lowercase();
        let Some(other) = by_lower.get(&lower).filter(|_| !theirs.contains(token)) else { return false };
        let is_short_unit = is_unit && token.chars().count() <= 4 && !is_all_capitals;
        is_short_unit || !is_ordinary(token) || !is_ordinary(other)
    })
}

fn tokens(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && !matches!(c, '-' | '%' | '_'))
        .filter(|token| !token.is_empty())
}

/// Words in small letters, in capitals or with one capital, perhaps joined by hyphens.
fn is_ordinary(token: &str) -> bool {
    let is_word = |part: &str| {
        let is_number = part.chars().all(char::is_numeric);
        let is_one_case = !part.contains(char::is_lowercase) || !part.contains(char::is_uppercase);
        !part.is_empty()
            && (is_number || part.chars().all(char::is_alphabetic) && (is_one_case || is_capitalised(part)))
    };
    token.split('-').all(is_word)
}

fn is_capitalised(word: &str) -> bool {
    word.starts_with(char::is_uppercase) && !word.chars().skip(1).any(char::is_uppercase)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn case_counts_in_flags_units_and_identifiers() {
        for (a, b) in [
            ("git branch -d", "git branch -D"),
            ("The limit is 10 Mb", "The limit is 10 MB"),
            ("5mW", "5MW"),
            ("Call it userId", "Call it userid"),
            ("Format with %m", "Format with %M"),
        ] {
            assert!(differs_in_case(a, b) && differs_in_case(b, a) && !is_spelled_the_same(a, b), "{a}");
        }
        assert!(!differs_in_case("WE SHIP 2 OF THEM ON MONDAY", "We ship 2 of them on Monday"));
    }

    #[test]
    fn a_repetition_may_differ_only_in_what_carries_no_meaning() {
        assert!(is_spelled_the_same("Cafe\u{301} opens  at 9.", "café opens at 9"));
        assert!(!is_spelled_the_same("It covers 10² m", "It covers 102 m"));
        assert!(!is_spelled_the_same("Set PATH", "Set Path"));
    }
}
