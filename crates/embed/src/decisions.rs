//! Tells whether a sentence of some notes states a decision. It has an adapter of its own, so that training it
//! changes no judgement that a store keeps.

use rayon::prelude::*;

use crate::tuned::TunedEncoder;
use crate::{Installed, ModelError};

const ADAPTER: &[u8] = include_bytes!("../decisions.safetensors");
/// As in `training/train_decisions.py`.
const CONTEXT_BYTES: usize = 60;

/// A sentence, with its heading and its neighbours under that heading.
pub struct SentenceInContext<'a> {
    pub sentence: &'a str,
    pub heading: &'a str,
    pub before: &'a str,
    pub after: &'a str,
}

pub struct DecisionFinder(TunedEncoder);

impl DecisionFinder {
    /// `installed` is the cross-encoder.
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        TunedEncoder::open(&installed.folder, ADAPTER).map(Self)
    }

    /// For each sentence, the logarithm of the odds that it states a decision.
    pub fn odds(&self, sentences: &[SentenceInContext]) -> Result<Vec<f32>, ModelError> {
        let odds = |read: &SentenceInContext| {
            let context = [read.heading, read.after, read.before]
                .map(|words| words.split_at(words.floor_char_boundary(CONTEXT_BYTES)).0);
            Ok(self.0.odds(read.sentence, &context.join(" | "))?[0])
        };
        sentences.par_iter().map(odds).collect()
    }
}
