//! The cards that a prompt, or the lines of a change, bear on.

use std::collections::HashSet;

use memcourt_core::{Card, CardId, Cards, State, Tier, rivalry};
use memcourt_search::relevance::{CardTerms, Sentence, proposes, sentences, stands_out};
use memcourt_search::{Found, MATCHES, recall};

use crate::{ReadView, Result};

const PASSAGE_BYTES: usize = 300;
/// A longer text gets longer passages instead of more.
const MOST_PASSAGES: usize = 64;
const MATCHES_PER_PASSAGE: usize = 5;
const MOST_PROPOSALS: usize = 3;
/// A longer text is read for its meaning by its end, where the request usually is.
const MOST_BYTES_EMBEDDED: usize = 800;

impl ReadView<'_> {
    /// Ideas that were ruled out come first, and then the closest.
    pub fn bearing_on(&self, words: &str) -> Result<Vec<CardId>> {
        let mut found = self.by_sentence(&sentences(words))?;
        found.extend(self.as_a_whole(words)?);
        let places = self.places_in(words);
        let order = |card: &Card| (Tier::of(card), card.state != State::Rejected);
        found.sort_by(|(a, near_a), (b, near_b)| order(a).cmp(&order(b)).then(near_b.total_cmp(near_a)));
        let mut seen = HashSet::new();
        found.retain(|(card, _)| seen.insert(card.id));
        Ok(self.nearest_only(found.into_iter().map(|(card, _)| card).collect(), &places))
    }

    /// Where a nearer card speaks of the same, another package's or a global one would only mislead.
    pub fn nearest_only(&self, cards: Vec<Card>, places: &[String]) -> Vec<CardId> {
        let placed =
            Vec::from_iter(cards.iter().map(|card| (card, (!card.is_global, self.nearness(card, places)))));
        let gives_way = |card: &Card, place: (bool, usize)| {
            let mut nearer = placed.iter().filter(|(other, there)| {
                *there > place && other.state == State::Current && Tier::of(other) <= Tier::of(card)
            });
            let is_same_subject = |other: &Card| {
                CardTerms::of(card).is_on_subject_of(&CardTerms::of(other))
                    || rivalry::disagree(self.language(), card, other)
            };
            // A hard rule is enforced wherever its scope reaches, so it is always given.
            !card.body.forbids() && nearer.any(|(other, _)| place.1 == 0 || is_same_subject(other))
        };
        placed.iter().filter(|(card, place)| !gives_way(card, *place)).map(|(card, _)| card.id).collect()
    }

    /// The best matches of each tier, by their words.
    pub fn matching_cards(&self, words: &str, limit: usize) -> Result<Vec<Card>> {
        let mut cards = Vec::new();
        for tier in Tier::ALL {
            for found in self.matches(words, &[tier], limit)? {
                cards.push(self.require(found.card)?);
            }
        }
        Ok(cards)
    }

    /// The cards that some sentence is plainly about, each with how closely.
    fn by_sentence(&self, sentences: &[&str]) -> Result<Vec<(Card, f32)>> {
        let length: usize = sentences.iter().map(|sentence| sentence.len()).sum();
        let (most, mut filled) = (PASSAGE_BYTES.max(length / MOST_PASSAGES), 0);
        let passages = sentences.chunk_by(|previous, next| {
            filled += previous.len();
            filled = if filled + next.len() > most { 0 } else { filled };
            filled > 0
        });
        let mut found = Vec::new();
        // Among its neighbours' matches, the one that a proposal has could be crowded out.
        let proposals =
            sentences.chunks(1).filter(|one| sentences.len() > 1 && one.iter().any(|words| proposes(words)));
        for passage in passages.chain(proposals.take(MOST_PROPOSALS)) {
            let read: Vec<Sentence> = passage.iter().map(|words| Sentence::new(words)).collect();
            for card in self.matching_cards(&passage.join("\n"), MATCHES_PER_PASSAGE)? {
                let subject = CardTerms::of(&card);
                let closeness =
                    read.iter().filter_map(|sentence| sentence.closeness(&subject)).reduce(f32::max);
                found.extend(closeness.map(|closeness| (card, closeness)));
            }
        }
        Ok(found)
    }

    /// The records that stand out from the rest, for the words taken together.
    fn as_a_whole(&self, words: &str) -> Result<Vec<(Card, f32)>> {
        let end = words.split_at(words.ceil_char_boundary(words.len().saturating_sub(MOST_BYTES_EMBEDDED))).1;
        let meaning = self.embedder()?.map(|(embedder, _)| embedder.meaning_of(end)).transpose()?.flatten();
        let matches: Vec<Found> =
            recall(&self.snapshot, meaning.as_ref(), end, None, &[Tier::Confirmed], MATCHES)?;
        stands_out(end, &matches, self)?
            .into_iter()
            .map(|found| Ok((self.require(found.card)?, found.fit)))
            .collect()
    }
}
