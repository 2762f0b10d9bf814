//! Reads two texts together, with the base model and the adapter that `training/` builds.

use std::path::Path;

use candle_core::{Device, Module, Tensor};
use candle_nn::Linear;
use rayon::prelude::*;

use crate::encoder::Encoder;
use crate::manifest::Settings;
use crate::tokenizer::Tokenizer;
use crate::{Installed, ModelError};

/// A low-rank update to some of the layers, and a new head. Stores keep what it judged, so raise
/// their `PROJECTION_FORMAT` with it.
const ADAPTER: &[u8] = include_bytes!("../adapter.safetensors");
/// Of each text. The adapter has seen no longer pair.
const MOST_TOKENS: usize = 62;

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

pub struct CrossEncoder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    hidden: Linear,
    output: Linear,
}

impl CrossEncoder {
    pub fn load(installed: &Installed) -> Result<Self, ModelError> {
        Self::open(&installed.folder)
    }

    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let adapter = candle_core::safetensors::load_buffer(ADAPTER, &Device::Cpu)?;
        let part = |name: String| {
            adapter.get(&name).map(|tensor| tensor.to_dtype(candle_core::DType::F32)).transpose()
        };
        let encoder = Encoder::open(folder, |name, base| {
            let Some(layer) = name.strip_suffix(".weight") else { return Ok(base) };
            let factor = |side| part(format!("roberta.{layer}.lora_{side}.weight"));
            let Some((up, down)) = factor('B')?.zip(factor('A')?) else { return Ok(base) };
            Ok((base + up.matmul(&down)?)?)
        })?;
        let head = |name| -> Result<Linear, ModelError> {
            let weight = part(format!("classifier.{name}.weight"))?
                .ok_or_else(|| ModelError::damaged("adapter", "it has no head"))?;
            Ok(Linear::new(weight, part(format!("classifier.{name}.bias"))?))
        };
        let tokenizer = Tokenizer::open(folder, &Settings::default(), encoder.vocabulary_size)?;
        Ok(Self { encoder, tokenizer, hidden: head("dense")?, output: head("out_proj")? })
    }

    /// One judgement for each pair, in order.
    pub fn judge(&self, pairs: &[(&str, &str)]) -> Result<Vec<Judgement>, ModelError> {
        pairs.par_iter().map(|(first, second)| self.judge_one(first, second)).collect()
    }

    fn judge_one(&self, first: &str, second: &str) -> Result<Judgement, ModelError> {
        let (start, end) = (self.tokenizer.start, self.tokenizer.end);
        let tokens = |text| self.tokenizer.tokens(text, MOST_TOKENS);
        let pair = [vec![start], tokens(first)?, vec![end, end], tokens(second)?, vec![end]].concat();
        let summary: Tensor = self.encoder.encode(&[&pair])?[0].narrow(0, 0, 1)?;
        let odds: Vec<f32> =
            self.output.forward(&self.hidden.forward(&summary)?.tanh()?)?.get(0)?.to_vec1()?;
        Ok(Judgement { answers: odds[0], same_slot: odds[1], same_value: odds[2] })
    }
}
