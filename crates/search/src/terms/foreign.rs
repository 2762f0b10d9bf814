//! Words in languages other than English, by the libraries' stemmers, stop words and word breaks.
//!
//! The language of a short text is often guessed wrongly. So every word is also indexed as if it were English, and a
//! question's words are looked up under every stemmer.

use icu_segmenter::WordSegmenter;
use rust_stemmers::{Algorithm, Stemmer};
use whichlang::Lang;

use super::words::STOP_WORDS;
use memcourt_core::text::{is_unspaced, is_word_char, plain};

/// Enough to tell a language by.
const SAMPLE_BYTES: usize = 400;
/// A long word is also known by this many letters from each end of its stem, since it may be a compound.
const END_LETTERS: usize = 5;
const LANGUAGES: [(Lang, &str, Option<Algorithm>); 15] = [
    (Lang::Ara, "ar", Some(Algorithm::Arabic)),
    (Lang::Cmn, "zh", None),
    (Lang::Deu, "de", Some(Algorithm::German)),
    (Lang::Fra, "fr", Some(Algorithm::French)),
    (Lang::Hin, "hi", None),
    (Lang::Ita, "it", Some(Algorithm::Italian)),
    (Lang::Jpn, "ja", None),
    (Lang::Kor, "ko", None),
    (Lang::Nld, "nl", Some(Algorithm::Dutch)),
    (Lang::Por, "pt", Some(Algorithm::Portuguese)),
    (Lang::Rus, "ru", Some(Algorithm::Russian)),
    (Lang::Spa, "es", Some(Algorithm::Spanish)),
    (Lang::Swe, "sv", Some(Algorithm::Swedish)),
    (Lang::Tur, "tr", Some(Algorithm::Turkish)),
    (Lang::Vie, "vi", None),
];

#[derive(Clone, Copy)]
pub(crate) struct Foreign {
    stop_words: &'static [&'static str],
    stemmer: Option<Algorithm>,
}

impl Foreign {
    /// `None` for English.
    pub(crate) fn of(text: &str) -> Option<Self> {
        let sample = text.split_at(text.floor_char_boundary(SAMPLE_BYTES)).0;
        let english = words(sample).filter(|word| STOP_WORDS.contains(word)).count();
        // Most texts are settled here, at less cost.
        if sample.is_ascii() && english * 3 > words(sample).count() {
            return None;
        }
        let found = whichlang::detect_language(sample);
        let (_, code, stemmer) = LANGUAGES.into_iter().find(|(language, ..)| *language == found)?;
        let this = Self { stop_words: stop_words::lookup(code).unwrap_or_default(), stemmer };
        (!sample.is_ascii() || words(sample).filter(|word| this.is_stop_word(word)).count() >= english)
            .then_some(this)
    }

    /// `word` is in lower case, with its accents.
    pub(crate) fn is_stop_word(self, word: &str) -> bool {
        self.stop_words.contains(&word)
    }

    /// The terms that a card in this language holds beside its English ones.
    pub(crate) fn further_terms(self, text: &str) -> Vec<String> {
        let Some(stemmer) = self.stemmer else {
            return words(text).filter_map(|word| without_final_marks(&word)).collect();
        };
        let stems = words(text)
            .filter(|word| word.len() > 3 && !self.is_stop_word(word))
            .map(|word| stem(stemmer, &word));
        stems.flat_map(|stem| ends(&stem).into_iter().chain([stem])).collect()
    }

    /// The terms under which a card may hold `word`: its stems, and then the ends of a compound.
    pub(super) fn forms(self, word: &str) -> (Vec<String>, Vec<String>) {
        let Some(own) = self.stemmer else { return (Vec::from_iter(without_final_marks(word)), Vec::new()) };
        let stems = LANGUAGES.iter().filter_map(|(.., stemmer)| Some(stem((*stemmer)?, word)));
        let mut stems: Vec<String> = stems.filter(|stem| stem.len() > 3).chain([stem(own, word)]).collect();
        stems.sort_unstable();
        stems.dedup();
        (stems, ends(&stem(own, word)))
    }
}

/// In lower case.
pub(super) fn words(text: &str) -> impl Iterator<Item = String> {
    text.split(|c| !is_word_char(c)).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// Puts spaces between the words of scripts that have none.
pub(super) fn spaced(text: &str) -> String {
    if !text.contains(is_unspaced) {
        return text.to_owned();
    }
    let breaks: Vec<usize> = WordSegmenter::new_dictionary(Default::default()).segment_str(text).collect();
    let parts = breaks.windows(2).filter_map(|ends| text.get(ends[0]..ends[1]));
    parts
        .flat_map(|part| if part.starts_with(is_unspaced) { [" ", part, " "] } else { ["", part, ""] })
        .collect()
}

fn stem(stemmer: Algorithm, word: &str) -> String {
    plain(&Stemmer::create(stemmer).stem(word))
}

/// In the scripts of India most endings are vowel signs, which are combining marks.
fn without_final_marks(word: &str) -> Option<String> {
    let stem = word.trim_end_matches(unicode_normalization::char::is_combining_mark);
    (stem.len() < word.len() && stem.chars().count() > 1).then(|| plain(stem))
}

fn ends(stem: &str) -> Vec<String> {
    let letters: Vec<char> = stem.chars().collect();
    let ends = [letters.first_chunk::<END_LETTERS>(), letters.last_chunk()];
    ends.into_iter()
        .flatten()
        .filter(|_| stem.chars().all(char::is_alphabetic))
        .map(|end| ['~'].iter().chain(end).collect())
        .collect()
}
