//! Lists of words, in groups.

use std::sync::OnceLock;

use memcourt_core::FastMap;

/// Words separated by white space, in groups that each end at a `;`. A word that is listed twice belongs to its
/// first group.
pub(crate) struct WordTable {
    text: &'static str,
    heads: OnceLock<FastMap<&'static str, &'static str>>,
}

impl WordTable {
    pub(crate) const fn new(text: &'static str) -> Self {
        Self { text, heads: OnceLock::new() }
    }

    /// The first word of the group that holds `word`.
    pub(crate) fn head(&self, word: &str) -> Option<&'static str> {
        let heads = self.heads.get_or_init(|| {
            let groups =
                self.text.rsplit(';').filter_map(|group| Some((group, group.split_whitespace().next()?)));
            groups.flat_map(|(group, head)| group.split_whitespace().map(move |word| (word, head))).collect()
        });
        heads.get(word).copied()
    }

    pub(crate) fn contains(&self, word: &str) -> bool {
        self.head(word).is_some()
    }

    pub(crate) fn groups(&self) -> impl Iterator<Item = &'static str> {
        self.text.split(';')
    }
}
