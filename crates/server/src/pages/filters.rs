//! The templates' filters.

use std::fmt::Display;

use askama::filters::Safe;
use askama::{Result, Values, filter_fn};

use super::{card_names, language, messages, words};

/// The text in the reader's language.
#[filter_fn]
pub fn t<T: Display>(english: T, _: &dyn Values) -> Result<String> {
    Ok(language::t(&english.to_string()).to_owned())
}

/// Fills a gap. Users' words go in last, so that none is taken for a gap.
#[filter_fn]
pub fn with<T: Display, V: Display>(text: T, _: &dyn Values, gap: &str, value: V) -> Result<String> {
    Ok(text.to_string().replace(&format!("{{{gap}}}"), &value.to_string()))
}

#[filter_fn]
pub fn counted<T: Display>(count: T, _: &dyn Values, one: &str, several: &str) -> Result<String> {
    Ok(language::counted(count, one, several))
}

/// A message of the product's own, in the reader's language, with each card's words in place of its ID.
#[filter_fn]
pub fn said<T: Display>(message: T, _: &dyn Values) -> Result<Safe<String>> {
    let message = message.to_string();
    // A file's name or an ID is spelled as it is.
    let starts_with_a_word = message.split(' ').next().is_some_and(|first| {
        first.trim_end_matches([':', ',', ';']).chars().all(char::is_alphabetic) && !card_names::is_id(first)
    });
    let message = if starts_with_a_word { words::sentence(message) } else { message };
    Ok(card_names::linked(&messages::translated(&message)))
}

/// Text with each card's words in place of its ID.
#[filter_fn]
pub fn named<T: Display>(text: T, _: &dyn Values) -> Result<Safe<String>> {
    Ok(card_names::linked(&text.to_string()))
}
