//! The reader's language, and the pages' words in it.
//!
//! As with gettext, the English stands in the code and is the key to a catalogue in `locales`, and the language is
//! that of the request being answered.

use std::collections::HashMap;
use std::sync::LazyLock;

use axum::extract::Request;
use axum::http::header;
use axum::middleware::Next;
use axum::response::Response;

use crate::request_checks;

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    English,
    Japanese,
}

tokio::task_local! {
    static CURRENT: Language;
}

static JAPANESE: LazyLock<HashMap<String, String>> =
    LazyLock::new(|| entries(include_str!("../../locales/ja/pages.po")).collect());

impl Language {
    pub fn current() -> Self {
        CURRENT.try_with(|language| *language).unwrap_or_default()
    }

    pub fn tag(self) -> &'static str {
        match self {
            Self::English => "en",
            Self::Japanese => "ja",
        }
    }

    /// For work on another thread.
    pub fn within<T>(self, work: impl FnOnce() -> T) -> T {
        CURRENT.sync_scope(self, work)
    }

    /// For work in another task.
    pub fn around<F: Future>(self, work: F) -> impl Future<Output = F::Output> {
        CURRENT.scope(self, work)
    }

    fn preferred(accepted: &str) -> Self {
        let known = accept_language::parse_with_quality(accepted).into_iter().find_map(|(tag, quality)| {
            let primary = tag.split('-').next().filter(|_| quality > 0.0)?;
            [Self::English, Self::Japanese]
                .into_iter()
                .find(|language| primary.eq_ignore_ascii_case(language.tag()))
        });
        known.unwrap_or_default()
    }
}

pub async fn negotiate(request: Request, next: Next) -> Response {
    let accepted = request_checks::text(request.headers(), header::ACCEPT_LANGUAGE).unwrap_or_default();
    Language::preferred(accepted).around(next.run(request)).await
}

/// `english` in the reader's language.
pub fn t(english: &str) -> &str {
    match Language::current() {
        Language::English => english,
        Language::Japanese => JAPANESE.get(english).map_or(english, String::as_str),
    }
}

/// The form for `count`, with that in place of `{n}`.
pub fn counted(count: impl ToString, one: &str, several: &str) -> String {
    let count = count.to_string();
    // Japanese has one form, which the catalogue keeps under the singular.
    let is_one = count == "1" || Language::current() == Language::Japanese;
    if is_one { t(one) } else { several }.replace("{n}", &count)
}

/// Each English text of a catalogue, with its translation.
pub fn entries(catalogue: &str) -> impl Iterator<Item = (String, String)> + use<> {
    let parsed = polib::po_file::parse_from_reader(catalogue.as_bytes()).ok();
    let entries = parsed.iter().flat_map(|catalogue| catalogue.messages()).filter_map(|entry| {
        let translation =
            entry.msgstr().ok().or_else(|| Some(entry.msgstr_plural().ok()?.first()?.as_str()))?;
        Some((entry.msgid().to_owned(), translation.to_owned()))
    });
    Vec::from_iter(entries).into_iter()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_best_of_the_browsers_languages_is_taken() {
        let asked = ["ja-JP,en;q=0.5", "de, ja;q=0.8, en;q=0.7", "en-GB, ja;q=0.9", "ja;q=0", "jav", ""];
        assert_eq!(asked.map(|asked| Language::preferred(asked).tag()), ["ja", "ja", "en", "en", "en", "en"]);
    }
}
