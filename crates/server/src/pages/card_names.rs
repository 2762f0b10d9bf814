//! Puts a card's words where a message has its ID.
//!
//! A template cannot read the memory, so it leaves an element of ours around each ID. Users' text is escaped, and so
//! cannot make one. They are all filled in at once, when the page has been drawn.

use std::collections::{BTreeSet, HashMap};

use askama::filters::Safe;
use memcourt_core::CardId;

use super::card_words::Shown;
use super::language::t;
use super::words::{self, escaped};
use crate::caller::Caller;

const START: &str = "<card-name>";
const END: &str = "</card-name>";
/// Follows the ID, where the name is to be a link.
const AS_LINK: char = '>';
const MOST_NAMED: usize = 200;
const NAME_BYTES: usize = 90;

pub fn is_id(word: &str) -> bool {
    word.parse::<CardId>().is_ok()
}

pub fn linked(text: &str) -> Safe<String> {
    marked(text, &AS_LINK.to_string())
}

/// For text that is itself within a link or a label.
pub fn unlinked(text: &str) -> Safe<String> {
    marked(text, "")
}

fn marked(text: &str, ending: &str) -> Safe<String> {
    let runs = text.split_inclusive(|c: char| !c.is_ascii_alphanumeric()).map(|run| {
        let (word, rest) = run.split_at(run.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(run.len()));
        if is_id(word) { format!("{START}{word}{ending}{END}{}", escaped(rest)) } else { escaped(run) }
    });
    Safe(runs.collect())
}

/// A word that only looks like an ID stays as it is, as do all if the memory cannot be read.
pub async fn filled_in(page: &str, caller: &Caller) -> String {
    let mut pieces = page.split(START);
    let start = pieces.next().unwrap_or_default();
    let marks = Vec::from_iter(pieces.filter_map(|piece| piece.split_once(END)));
    let ids = marks.iter().filter_map(|(mark, _)| mark.trim_end_matches(AS_LINK).parse().ok());
    let ids = Vec::from_iter(ids.collect::<BTreeSet<CardId>>().into_iter().take(MOST_NAMED));
    let cards = match ids.is_empty() {
        true => Vec::new(),
        false => caller.read(|service| service.view()?.stored(ids)).await.unwrap_or_default(),
    };
    let cards: HashMap<&str, _> = cards.iter().map(|card| (card.id.as_str(), card)).collect();
    let filled = marks.iter().map(|(mark, rest)| {
        let id = mark.trim_end_matches(AS_LINK);
        let Some(card) = cards.get(id) else { return format!("{id}{rest}") };
        let name = match card.motion {
            Some(_) => t("(a request)").to_owned(),
            None => format!("<q><bdi>{}</bdi></q>", escaped(&words::clipped(card.plain_gist(), NAME_BYTES))),
        };
        if mark.ends_with(AS_LINK) {
            format!("<a href=\"/cards/{id}\">{name}</a>{rest}")
        } else {
            name + rest
        }
    });
    [start.to_owned()].into_iter().chain(filled).collect()
}
