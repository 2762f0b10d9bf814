//! Translates what the guard, the resolver and the importers say.
//!
//! They speak English, and the guard's words are stored in the ledger. So a catalogue gives each sentence with its
//! gaps, such as `superseded by {card}: {why}`, and a message is matched against those.

use std::sync::LazyLock;

use super::language::{self, Language};

/// A gap whose name starts so holds a message or a word of the product's, and is translated in turn. Any other holds
/// a user's words.
const NESTED: &str = "said";
/// Bounds the work that a message of users' words can cause.
const MOST_BYTES: usize = 4_000;

struct Sentence {
    /// In lower case. Between each two lies a gap.
    fixed: Vec<String>,
    gaps: Vec<String>,
    translation: String,
}

/// The most particular comes first.
static JAPANESE: LazyLock<Vec<Sentence>> = LazyLock::new(|| {
    let mut all = Vec::from_iter(language::entries(include_str!("../../locales/ja/messages.po")).map(
        |(english, translation)| {
            let pieces = || english.trim_end_matches('.').split(['{', '}']);
            let fixed = pieces().step_by(2).map(str::to_ascii_lowercase).collect();
            Sentence { fixed, gaps: pieces().skip(1).step_by(2).map(str::to_owned).collect(), translation }
        },
    ));
    all.sort_by_key(|sentence| std::cmp::Reverse(sentence.fixed.concat().len()));
    all
});

/// A sentence that the catalogue lacks stays in English.
pub fn translated(message: &str) -> String {
    match Language::current() {
        Language::Japanese if message.len() <= MOST_BYTES => by(&JAPANESE, message),
        _ => message.to_owned(),
    }
}

fn by(catalogue: &[Sentence], message: &str) -> String {
    let found = catalogue.iter().find_map(|sentence| Some((sentence, sentence.gaps_in(message)?)));
    let Some((sentence, values)) = found else {
        return match message.split_once(". ") {
            Some((first, rest)) => format!("{} {}", by(catalogue, &format!("{first}.")), by(catalogue, rest)),
            None => message.to_owned(),
        };
    };
    let fill =
        |(at, piece): (usize, &str)| match sentence.gaps.iter().zip(&values).find(|(gap, _)| *gap == piece) {
            Some((gap, value)) if at % 2 == 1 && gap.starts_with(NESTED) => by(catalogue, value),
            Some((_, value)) if at % 2 == 1 => (*value).to_owned(),
            _ => piece.to_owned(),
        };
    sentence.translation.split(['{', '}']).enumerate().map(fill).collect()
}

impl Sentence {
    fn gaps_in<'a>(&self, message: &'a str) -> Option<Vec<&'a str>> {
        let message = message.strip_suffix('.').unwrap_or(message);
        let lower = message.to_ascii_lowercase();
        let (first, rest) = self.fixed.split_first()?;
        let (mut at, mut values) = (lower.starts_with(first.as_str()).then_some(first.len())?, Vec::new());
        for (number, (fixed, gap)) in rest.iter().zip(&self.gaps).enumerate() {
            let tail = lower.get(at..)?;
            let is_last = number + 1 == rest.len();
            let length =
                if is_last { tail.strip_suffix(fixed.as_str())?.len() } else { tail.find(fixed.as_str())? };
            let value = message.get(at..at + length).filter(|value| !value.is_empty())?;
            // An ID or a count is one word, so that no gap takes in the sentences that follow it.
            if (gap.starts_with("card") || gap == "n") && value.contains(' ') {
                return None;
            }
            values.push(value);
            at += length + fixed.len();
        }
        (at == message.len()).then_some(values)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_translated_around_the_users_words() {
        let japanese = |message| Language::Japanese.within(|| translated(message));
        assert_eq!(
            japanese("superseded by k3x9: rejected. {card}"),
            "k3x9 に置き換えられました: rejected. {card}"
        );
        assert_eq!(
            japanese("cannot retire card k3x9, which is rejected"),
            "k3x9 は却下のため、終了できません。"
        );
        assert_eq!(
            japanese("Nobody wrote this. No rule objected."),
            "Nobody wrote this. どのルールにも反していません。"
        );
        assert_eq!(translated("No rule objected."), "No rule objected.");
    }
}
