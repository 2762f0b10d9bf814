//! Lexical ranking: BM25F over a card's heading, lead and body, scaled to lie between 0 and 1.
//!
//! A score is the share of the question that a card covers, weighted by each word's rarity. Words
//! that no card holds stay in the total, so one number both ranks cards and says when none fits.

use crate::Posting;
pub use crate::constants::ZONES;
use crate::constants::{CHANCE, CHANCE_PER_ROOT_CARD, LENGTH_EFFECT, SATURATION, UNSEEN_CARDS, ZONE_WEIGHTS};
pub use crate::index::Corpus;
use crate::terms::{Analyzer, Foreign};
use memcourt_core::{Card, FastMap};

/// How often each term occurs in each zone of one card.
#[derive(Debug, Default, PartialEq)]
pub struct TermCounts {
    pub counts: FastMap<String, [u8; ZONES]>,
    pub lengths: [u32; ZONES],
}

impl TermCounts {
    /// `None` for a card that is not searched.
    pub fn of(card: &Card, analyzer: &mut Analyzer) -> Option<Self> {
        let body = &card.body;
        if !card.is_searched() {
            return None;
        }
        let expected = (body.text.len() / 6).min(1_000);
        let mut this = Self {
            counts: FastMap::with_capacity_and_hasher(expected, Default::default()),
            lengths: [0; ZONES],
        };
        let language = Foreign::of(&body.text);
        let mut add = |text: &str, zones: [bool; ZONES]| {
            analyzer.each_term(text, |term| this.add(term, zones));
            // They stand for words that have been counted, so they add no length.
            let lengths = this.lengths;
            language
                .iter()
                .flat_map(|language| language.further_terms(text))
                .for_each(|term| this.add(&term, zones));
            this.lengths = lengths;
        };
        for name in body.title.iter().chain(&body.topic) {
            add(name, [true, !body.is_record(), !body.is_record()]);
        }
        if body.is_record() {
            add(body.statement(), [body.title.is_none(), true, false]);
            add(&body.text, [false, false, true]);
        } else {
            // A one-line card is its own heading, lead and body.
            add(&body.text, [true; ZONES]);
        }
        // An imported record's other parts were drawn from its text, and are counted there.
        if body.passage.is_none() {
            body.rationale.iter().for_each(|rationale| add(rationale, [false, false, true]));
            body.fields.iter().for_each(|(name, value)| add(&format!("{name} {value}"), [false, true, true]));
            let notes = body.handoff.iter().flat_map(|handoff| handoff.next.iter().chain(&handoff.questions));
            notes.for_each(|note| add(note, [false, true, true]));
        }
        Some(this)
    }

    fn add(&mut self, term: &str, zones: [bool; ZONES]) {
        let bump = |counts: &mut [u8; ZONES]| {
            counts
                .iter_mut()
                .zip(zones)
                .for_each(|(count, hit)| *count = count.saturating_add(u8::from(hit)));
        };
        match self.counts.get_mut(term) {
            Some(counts) => bump(counts),
            None => bump(self.counts.entry(term.to_owned()).or_default()),
        }
        self.lengths.iter_mut().zip(zones).for_each(|(length, hit)| *length += u32::from(hit));
    }
}

impl Corpus {
    /// How much it says about a card that it holds a term which `holders` cards hold.
    pub fn rarity(&self, holders: i64) -> f32 {
        let others = (self.cards - holders).max(0) as f32 + UNSEEN_CARDS;
        (1.0 + others / (holders as f32 + 0.5)).ln()
    }

    /// What one occurrence of a term counts for in a zone of this length.
    pub fn worth(&self, zone: usize, length: f32) -> f32 {
        let relative = length * self.cards as f32 / self.lengths[zone].max(1) as f32;
        ZONE_WEIGHTS[zone] / (1.0 - LENGTH_EFFECT + LENGTH_EFFECT * relative)
    }

    /// The best fit that a record reaches by chance grows with the memory.
    pub fn chance(&self) -> f32 {
        (CHANCE_PER_ROOT_CARD * (self.cards as f32).sqrt()).clamp(CHANCE[0], CHANCE[1])
    }
}

/// How fully a card is about a term whose occurrences are worth this much, from 0 towards 1.
pub fn saturated(worth: f32) -> f32 {
    worth / (worth + SATURATION)
}

/// Lengths are stored as this many steps for each doubling.
const LENGTH_STEPS: f32 = 12.0;

pub fn encode_length(length: u32) -> u8 {
    ((length as f32 + 1.0).log2() * LENGTH_STEPS).round() as u8
}

/// What one occurrence counts for, in each zone at each stored length. Worked out once for a search.
pub struct Scale([[f32; 256]; ZONES]);

impl Scale {
    pub fn new(corpus: &Corpus) -> Self {
        let lengths: [f32; 256] = std::array::from_fn(|code| (code as f32 / LENGTH_STEPS).exp2() - 1.0);
        Self(std::array::from_fn(|zone| lengths.map(|length| corpus.worth(zone, length))))
    }

    pub fn strength(&self, posting: Posting) -> f32 {
        let worth =
            |zone: usize| f32::from(posting.counts[zone]) * self.0[zone][usize::from(posting.lengths[zone])];
        saturated((0..ZONES).map(worth).sum())
    }
}
