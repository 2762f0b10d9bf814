//! The cross-encoder's base model with one of the adapters that `training/` builds.

use std::path::Path;

use candle_core::{Device, Module, Tensor};
use candle_nn::Linear;

use crate::ModelError;
use crate::encoder::Encoder;
use crate::manifest::Settings;
use crate::tokenizer::Tokenizer;

/// Of each text. No adapter has seen a longer pair.
const MOST_TOKENS: usize = 62;

pub(crate) struct TunedEncoder {
    encoder: Encoder,
    tokenizer: Tokenizer,
    hidden: Linear,
    output: Linear,
}

impl TunedEncoder {
    /// `adapter` is a low-rank update to some of the layers, and a new head.
    pub(crate) fn open(folder: &Path, adapter: &[u8]) -> Result<Self, ModelError> {
        let adapter = candle_core::safetensors::load_buffer(adapter, &Device::Cpu)?;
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

    /// The logarithm of the odds, for each of the head's outputs.
    pub(crate) fn odds(&self, first: &str, second: &str) -> Result<Vec<f32>, ModelError> {
        let (start, end) = (self.tokenizer.start, self.tokenizer.end);
        let tokens = |text| self.tokenizer.tokens(text, MOST_TOKENS);
        let pair = [vec![start], tokens(first)?, vec![end, end], tokens(second)?, vec![end]].concat();
        let summary: Tensor = self.encoder.encode(&[&pair])?[0].narrow(0, 0, 1)?;
        Ok(self.output.forward(&self.hidden.forward(&summary)?.tanh()?)?.get(0)?.to_vec1()?)
    }
}
