//! A Bloom filter of some texts' terms, and of their pairs of neighbouring words. It is stored, so its hash is fixed.

use memcourt_core::FastSet;

use crate::terms::Analyzer;
use crate::traces::words;

/// Half of the bits are set, so each probe halves the chance of a false yes.
const TERM_PROBES: u64 = 12;
/// A phrase has to pass for all of its pairs.
const PAIR_PROBES: u64 = 4;
/// 1 / ln 2.
const BITS_PER_PROBE: f32 = 1.45;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Key {
    hash: u64,
    probes: u64,
}

#[derive(Default)]
pub struct WordFilter {
    analyzer: Analyzer,
    keys: FastSet<Key>,
}

impl WordFilter {
    pub fn add(&mut self, text: &str) {
        self.analyzer.each_term(text, |term| _ = self.keys.insert(Key::of_term(term)));
        self.keys.extend(Key::of_pairs(&words(text)));
    }

    /// The filter of what has been added since it was last taken.
    pub fn take(&mut self) -> Vec<u8> {
        let probes: u64 = self.keys.iter().map(|key| key.probes).sum();
        let mut filter = vec![0; (probes as f32 * BITS_PER_PROBE) as usize / 8 + 1];
        let bytes = filter.len();
        self.keys.drain().flat_map(|key| key.places(bytes)).for_each(|(at, bit)| filter[at] |= bit);
        filter
    }
}

impl Key {
    pub fn of_term(term: &str) -> Self {
        Self { hash: fnv(term.bytes()), probes: TERM_PROBES }
    }

    pub fn of_pairs(words: &[String]) -> impl Iterator<Item = Self> {
        words
            .array_windows()
            .map(|[a, b]| Self { hash: fnv(a.bytes().chain([0]).chain(b.bytes())), probes: PAIR_PROBES })
    }

    pub fn may_be_in(self, filter: &[u8]) -> bool {
        self.places(filter.len()).all(|(at, bit)| filter.get(at).is_none_or(|byte| byte & bit != 0))
    }

    fn places(self, bytes: usize) -> impl Iterator<Item = (usize, u8)> {
        (1..=self.probes).map(move |probe| {
            let start = self.hash.wrapping_add(probe.wrapping_mul(0x9e37_79b9_7f4a_7c15));
            let mixed = (start ^ (start >> 31)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
            ((((mixed >> 32) * bytes as u64) >> 32) as usize, 1 << (mixed >> 29 & 7))
        })
    }
}

fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_stored_filter_is_read_as_it_was_written() {
        let mut filter = WordFilter::default();
        filter.add("blue door");
        let stored = filter.take();
        assert_eq!(stored, [27, 82, 66, 4, 159, 67]);
        assert!(Key::of_term("door").may_be_in(&stored) && !Key::of_term("gate").may_be_in(&stored));
    }
}
