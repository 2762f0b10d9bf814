//! Finds where sentences end.

const ABBREVIATIONS: &str =
    "e.g i.e E.g I.e vs cf approx incl al Mr Mrs Ms Dr Prof St Fig fig Vol vol pp z.B bzw ca a.m p.m";

/// The trimmed sentences of `text`. A blank line, a heading, a list item or a table row also starts one;
/// a line that was merely wrapped does not.
pub fn sentences(text: &str) -> impl Iterator<Item = &str> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let start = rest.trim_start();
        let (sentence, after) = start.split_at(sentence_len(start, usize::MAX));
        rest = after;
        (!sentence.is_empty()).then(|| sentence.trim_end())
    })
}

/// The start of `text` in at most `max_bytes`, cut at a sentence end, else a word, else a character.
pub fn excerpt(text: &str, max_bytes: usize) -> &str {
    let text = text.trim();
    if text.len() <= max_bytes {
        return text;
    }
    let mut end = 0;
    loop {
        let rest = text.split_at(end).1.trim_start();
        let next = text.len() - rest.len() + sentence_len(rest, max_bytes);
        if next > max_bytes {
            break;
        }
        end = next;
    }
    if end == 0 {
        let (head, tail) = text.split_at(text.floor_char_boundary(max_bytes));
        let last_space = head.rfind(char::is_whitespace).filter(|_| !tail.starts_with(char::is_whitespace));
        end = last_space.unwrap_or(head.len());
    }
    text.split_at(end).0.trim_end()
}

/// The length of the first sentence, or of all `text` if no sentence ends within `limit` bytes.
fn sentence_len(text: &str, limit: usize) -> usize {
    const CLOSERS: [char; 11] = ['"', '\'', ')', ']', '”', '’', '»', '」', '）', '*', '`'];
    for (at, c) in text.char_indices().take_while(|(at, _)| *at <= limit) {
        if !matches!(c, '\n' | '.' | '!' | '?' | '。' | '！' | '？' | '।' | '؟') {
            continue;
        }
        let (before, after) = (text.split_at(at).0, text.split_at(at + c.len_utf8()).1);
        if c == '\n' {
            if text.starts_with('#') || starts_block(after) {
                return at;
            }
            continue;
        }
        let after = after.trim_start_matches(CLOSERS);
        if !c.is_ascii() || (after.starts_with(char::is_whitespace) && (c != '.' || is_full_stop(before))) {
            return text.len() - after.len();
        }
    }
    text.len()
}

/// Whether a dot after `before` ends a sentence, rather than an abbreviation, an initial or a list number.
fn is_full_stop(before: &str) -> bool {
    let mut words = before.rsplit(|c: char| c.is_whitespace() || c == '(');
    let word = words.next().unwrap_or_default();
    let is_list_number = word.len() == before.len() && word.bytes().all(|b| b.is_ascii_digit());
    let is_initial = matches!(word.as_bytes(), [b'A'..=b'Z'])
        && words.next().is_none_or(|previous| previous.ends_with('.') || previous == "by");
    !(ABBREVIATIONS.split(' ').any(|known| known == word) || is_list_number || is_initial)
}

fn starts_block(line: &str) -> bool {
    let line = line.trim_start_matches([' ', '\t', '\r']);
    let after_number = line.trim_start_matches(|c: char| c.is_ascii_digit());
    ["\n", "#", "|", "- ", "* ", "+ ", "• ", "```"].iter().any(|mark| line.starts_with(mark))
        || (matches!(line.len() - after_number.len(), 1 | 2)
            && (after_number.starts_with(". ") || after_number.starts_with(") ")))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sentences_end_where_a_reader_stops() {
        let text = "# Plan\nUse 3.11, e.g. for\nthe API. Ask Dr. Who (\"why?\") Pick B.\r\n\r\n1. One\n- two\n\n好。行";
        let expected = [
            "# Plan",
            "Use 3.11, e.g. for\nthe API.",
            "Ask Dr. Who (\"why?\")",
            "Pick B.",
            "1. One",
            "- two",
            "好。",
            "行",
        ];
        assert_eq!(sentences(text).collect::<Vec<_>>(), expected);
    }

    #[test]
    fn an_excerpt_prefers_a_sentence_then_a_word() {
        let text = "Été is warm. So is spring.";
        let cuts = [99, 20, 14, 10, 8, 4, 1].map(|max| excerpt(text, max));
        assert_eq!(cuts, [text, "Été is warm.", "Été is warm.", "Été is", "Été is", "Ét", ""]);
    }
}
