//! Cuts text into words, parts of identifiers and n-grams, before any stemming.

use std::ops::Range;

use memcourt_core::text::{is_han, is_unspaced, is_word_char, plain};

/// A word with more parts than this is a hash or encoded data, whose parts mean nothing.
const MAX_PARTS: usize = 8;
/// A question's weight for an identifier goes half to the whole and half to the parts.
const WHOLE_SHARE: f32 = 0.5;
/// With these, a two-character word weighs about as much as an English one.
const BIGRAM_SHARE_PER_CHAR: f32 = 0.35;
const UNIGRAM_SHARE: f32 = 0.15;

/// Calls `emit` with each piece, in its original case, and the share of one word that it stands for.
pub(super) fn each_piece(text: &str, emit: &mut impl FnMut(&str, f32)) {
    for chunk in text.split_ascii_whitespace() {
        if chunk.bytes().skip(1).all(|b| b.is_ascii_lowercase()) && chunk.as_bytes()[0].is_ascii_alphabetic()
        {
            emit(chunk, 1.0);
        } else if chunk.is_ascii() {
            scan(chunk, emit);
        } else {
            scan(&plain(chunk), emit);
        }
    }
}

fn scan(chunk: &str, emit: &mut impl FnMut(&str, f32)) {
    let mut rest = chunk;
    while let Some(start) = rest.find(is_word_char) {
        let (gap, from_word) = rest.split_at(start);
        if from_word.starts_with(is_unspaced) {
            let (run, after) =
                from_word.split_at(from_word.find(|c| !is_unspaced(c)).unwrap_or(from_word.len()));
            emit_grams(run, emit);
            rest = after;
            continue;
        }
        let (word, after) = from_word.split_at(word_len(from_word));
        let starts_chunk = rest.len() == chunk.len();
        rest = after;
        if gap.ends_with('.') && (word == "NET" || (starts_chunk && word.eq_ignore_ascii_case("net"))) {
            emit(".net", 1.0);
        } else if let Some(ending) =
            after.strip_prefix('\'').filter(|_| !word.ends_with(char::is_numeric) || after.starts_with("'s"))
        {
            let (clitic, after) = ending.split_at(word_len(ending));
            let is = |known: &str| clitic.eq_ignore_ascii_case(known);
            if is("t") {
                rest = after; // A negated auxiliary is a stop word.
            } else if ["s", "d", "m", "re", "ve", "ll"].into_iter().any(is) {
                emit_word(word, emit);
                rest = after;
            } else if word.len() > 1 || clitic.is_empty() {
                emit_word(word, emit); // One letter before an apostrophe is an elided article.
            }
        } else {
            emit_word(word, emit);
        }
    }
}

/// The length of the word that `text` starts with, taking in `3.11`, `1,000`, `snake_case`, `C++` and `C#`.
fn word_len(text: &str) -> usize {
    let bytes = text.as_bytes();
    let digit = |at: usize| bytes.get(at).is_some_and(u8::is_ascii_digit);
    let continues = |at: usize, c: char| match c {
        '_' => true,
        '.' => at > 0 && digit(at - 1) && digit(at + 1),
        ',' => at > 0 && (at - 1..at + 4).all(|i| i == at || digit(i)) && !digit(at + 4),
        _ => is_word_char(c) && !is_unspaced(c),
    };
    let end = text.char_indices().find(|&(at, c)| !continues(at, c)).map_or(text.len(), |(at, _)| at);
    let sign = match bytes.split_at(end) {
        ([letter], [b'+', b'+', ..]) if letter.is_ascii_alphabetic() => 2,
        ([letter], [b'#', ..]) if letter.is_ascii_alphabetic() => 1,
        _ => 0,
    };
    end + sign
}

fn emit_word(word: &str, emit: &mut impl FnMut(&str, f32)) {
    let word = word.trim_end_matches('_');
    let mut parts: [Range<usize>; MAX_PARTS] = Default::default();
    let mut count = 0;
    each_part(word, |part| {
        if let Some(slot) = parts.get_mut(count) {
            *slot = part;
        }
        count += 1;
    });
    if count == 1 || count > MAX_PARTS {
        if word.contains('_') {
            return word.split('_').filter(|part| !part.is_empty()).for_each(|part| emit(part, 1.0));
        }
        emit(word, 1.0);
        // `3.11.2` is also found as `3.11`.
        if let Some((series, _)) = word.match_indices('.').nth(1).map(|(at, _)| word.split_at(at)) {
            emit(series, WHOLE_SHARE);
        }
        return;
    }
    let telling = |part: &&str| part.len() > 1 || part.starts_with(char::is_numeric);
    for part in parts.into_iter().take(count).filter_map(|range| word.get(range)).filter(telling) {
        emit(part, (1.0 - WHOLE_SHARE) / count as f32);
    }
    emit(word, WHOLE_SHARE);
}

/// Splits at underscores, between letters and digits, and where a capital starts a word.
fn each_part(word: &str, mut part: impl FnMut(Range<usize>)) {
    let (mut start, mut previous) = (0, '_');
    for (at, c) in word.char_indices() {
        // Two small letters must follow, so that `APIs` and `IPv6` stay whole.
        let ends_acronym = || {
            let following = word.split_at(at).1.chars().skip(1).take(2);
            following.filter(|c| c.is_lowercase()).count() == 2
        };
        let boundary = c == '_'
            || (c.is_numeric() && previous.is_alphabetic())
            || (c.is_alphabetic() && previous.is_numeric())
            || (c.is_uppercase() && (previous.is_lowercase() || (previous.is_uppercase() && ends_acronym())));
        if boundary {
            if at > start {
                part(start..at);
            }
            start = at + usize::from(c == '_');
        }
        previous = c;
    }
    if start < word.len() {
        part(start..word.len());
    }
}

fn emit_grams(run: &str, emit: &mut impl FnMut(&str, f32)) {
    let length = run.chars().count();
    if length == 1 {
        return emit(run, 2.0 * BIGRAM_SHARE_PER_CHAR);
    }
    let bigram_share = BIGRAM_SHARE_PER_CHAR * length as f32 / (length - 1) as f32;
    let mut previous = None;
    for (at, c) in run.char_indices() {
        let end = at + c.len_utf8();
        if let Some(bigram) = previous.and_then(|start| run.get(start..end)) {
            emit(bigram, bigram_share);
        }
        if let Some(unigram) = run.get(at..end).filter(|_| is_han(c)) {
            emit(unigram, UNIGRAM_SHARE);
        }
        previous = Some(at);
    }
}
