//! Tells whether a sentence of some notes states a decision. It has an adapter of its own, so that training it
//! changes no judgement that a store keeps.

use rayon::prelude::*;

use crate::tuned::TunedEncoder;
use crate::{Installed, ModelError};

const ADAPTER: &[u8] = include_bytes!("../decisions.safetensors");
/// As in `training/train_decisions.py`.
const NO_HEADING: &str = "Notes";

pub struct DecisionFinder(TunedEncoder);

impl DecisionFinder {
    /// `installed` is the cross-encoder.
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        TunedEncoder::open(&installed.folder, ADAPTER).map(Self)
    }

    /// For each heading and sentence, the logarithm of the odds that the sentence states a decision.
    pub fn odds(&self, sentences: &[(&str, &str)]) -> Result<Vec<f32>, ModelError> {
        let odds = |(heading, sentence): &(&str, &str)| {
            Ok(self.0.odds(if heading.is_empty() { NO_HEADING } else { heading }, sentence)?[0])
        };
        sentences.par_iter().map(odds).collect()
    }
}
