//! Reads a question and a card, or two cards, together.

use std::path::Path;

use rayon::prelude::*;

use crate::tuned::TunedEncoder;
use crate::{Installed, ModelError};

/// Stores keep what it judged, so raise their `PROJECTION_FORMAT` with it.
const ADAPTER: &[u8] = include_bytes!("../adapter.safetensors");

/// Each is the logarithm of the odds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Judgement {
    /// The second text answers the first.
    pub answers: f32,
    /// They are about the same attribute of the same thing.
    pub same_slot: f32,
    /// If they are, they agree on it.
    pub same_value: f32,
}

pub struct CrossEncoder(TunedEncoder);

impl CrossEncoder {
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        Self::open(&installed.folder)
    }

    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        TunedEncoder::open(folder, ADAPTER).map(Self)
    }

    /// One judgement for each pair, in order.
    pub fn judge(&self, pairs: &[(&str, &str)]) -> Result<Vec<Judgement>, ModelError> {
        let judgement =
            |odds: Vec<f32>| Judgement { answers: odds[0], same_slot: odds[1], same_value: odds[2] };
        pairs.par_iter().map(|(first, second)| self.0.odds(first, second).map(judgement)).collect()
    }
}
