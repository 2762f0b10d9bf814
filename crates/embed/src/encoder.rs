//! Runs Candle's BERT encoder. XLM-R has the same layers, and only numbers its positions differently.
//!
//! Candle's whole model would copy the word table, which takes 384 MB, so the tokens are looked up here.

use std::collections::HashMap;
use std::path::Path;

use candle_core::{DType, Device, Module, Tensor};
use candle_nn::{LayerNorm, VarBuilder};
use candle_transformers::models::bert::{BertEncoder, Config};
use rayon::prelude::*;
use serde_json::{Value, json};

use crate::ModelError;
use crate::files::{CONFIG, read_json};
use crate::weights::Weights;

const WORDS: &str = "embeddings.word_embeddings.weight";
const POSITIONS: &str = "embeddings.position_embeddings.weight";
const SEGMENTS: &str = "embeddings.token_type_embeddings.weight";

pub(crate) struct Encoder {
    weights: Weights,
    layers: BertEncoder,
    input_norm: LayerNorm,
    first_position: u32,
    pub(crate) most_tokens: usize,
    pub(crate) vocabulary_size: usize,
}

impl Encoder {
    /// `tune` may change each of the layers' tensors as it is loaded.
    pub(crate) fn open(
        folder: &Path,
        tune: impl Fn(&str, Tensor) -> Result<Tensor, ModelError> + Sync,
    ) -> Result<Self, ModelError> {
        let (config, weights) = (read_config(folder)?, Weights::open(folder)?);
        let (found, implied) = (weights.shape(WORDS)?, [config.vocab_size, config.hidden_size]);
        if found != implied {
            return Err(ModelError::Unsupported(format!(
                "its tensor {WORDS} has shape {found:?} where {CONFIG} implies {implied:?}"
            )));
        }
        let load = |name: String| Ok((name.clone(), tune(&name, weights.tensor(&name)?)?));
        let tensors: HashMap<String, Tensor> =
            weights.names("encoder.").into_par_iter().map(load).collect::<Result<_, ModelError>>()?;
        let layers = BertEncoder::load(
            VarBuilder::from_tensors(tensors, DType::F32, &Device::Cpu).pp("encoder"),
            &config,
        )?;
        let norm = |part| weights.tensor(&format!("embeddings.LayerNorm.{part}"));
        let first_position = if config.model_type.as_deref() == Some("bert") { 0 } else { 2 };
        Ok(Self {
            input_norm: LayerNorm::new(norm("weight")?, norm("bias")?, config.layer_norm_eps),
            most_tokens: config.max_position_embeddings - first_position as usize,
            vocabulary_size: config.vocab_size,
            first_position,
            layers,
            // Mapping it afresh lets go of the pages that have been copied.
            weights: Weights::open(folder)?,
        })
    }

    /// For each text, a row for each of its tokens. Texts of about one length waste the least on padding.
    pub(crate) fn encode(&self, texts: &[&[u32]]) -> Result<Vec<Tensor>, ModelError> {
        let length = texts.iter().map(|text| text.len()).max().unwrap_or_default();
        let slots = || texts.iter().flat_map(|text| (0..length).map(|at| text.get(at)));
        let tokens: Vec<u32> = slots().map(|token| token.copied().unwrap_or_default()).collect();
        let mask: Vec<f32> = slots().map(|token| token.map_or(f32::MIN, |_| 0.0)).collect();
        let positions: Vec<u32> = (self.first_position..).take(length).collect();
        let places =
            self.weights.rows(POSITIONS, &positions)?.broadcast_add(&self.weights.rows(SEGMENTS, &[0])?)?;
        let input =
            self.weights.rows(WORDS, &tokens)?.reshape((texts.len(), length, ()))?.broadcast_add(&places)?;
        let mask = Tensor::from_vec(mask, (texts.len(), 1, 1, length), &Device::Cpu)?;
        let states = self.layers.forward(&self.input_norm.forward(&input)?, &mask)?;
        texts.iter().enumerate().map(|(at, text)| Ok(states.get(at)?.narrow(0, 0, text.len())?)).collect()
    }
}

fn read_config(folder: &Path) -> Result<Config, ModelError> {
    let mut given: serde_json::Map<String, Value> = read_json(folder, CONFIG)?;
    let usual = [
        ("model_type", json!("bert")),
        ("hidden_act", json!("gelu")),
        ("layer_norm_eps", json!(1e-12)),
        ("hidden_dropout_prob", json!(0)),
        ("initializer_range", json!(0)),
        ("pad_token_id", json!(0)),
    ];
    for (setting, value) in usual {
        given.entry(setting).or_insert(value);
    }
    if !matches!(given["model_type"].as_str(), Some("bert" | "xlm-roberta")) {
        return Err(ModelError::Unsupported(format!("its model_type is {}", given["model_type"])));
    }
    let config: Config = serde_json::from_value(given.into())
        .map_err(|error| ModelError::Unsupported(format!("its {CONFIG} has {error}")))?;
    if config.hidden_size == 0
        || config.max_position_embeddings < 8
        || !config.hidden_size.is_multiple_of(config.num_attention_heads)
    {
        return Err(ModelError::damaged(CONFIG, "its sizes do not describe a working model"));
    }
    Ok(config)
}
