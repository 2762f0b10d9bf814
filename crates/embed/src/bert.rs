//! The BERT encoder's forward pass.

use std::path::Path;

use serde::Deserialize;

use crate::ModelError;
use crate::install::{CONFIG, WEIGHTS, read_json};
use crate::math::{self, Matrix};
use crate::weights::{Tensor, Weights};

pub(crate) struct Bert {
    pub(crate) config: Config,
    weights: Weights,
    words: Tensor,
    positions: Tensor,
    segments: Tensor,
    input_norm: Affine,
    layers: Vec<Layer>,
}

#[derive(Deserialize)]
pub(crate) struct Config {
    pub(crate) hidden_size: usize,
    pub(crate) max_position_embeddings: usize,
    pub(crate) vocab_size: usize,
    intermediate_size: usize,
    layer_norm_eps: Option<f32>,
    num_attention_heads: usize,
    num_hidden_layers: usize,
    type_vocab_size: usize,
}

struct Layer {
    query: Affine,
    key: Affine,
    value: Affine,
    attended: Affine,
    attended_norm: Affine,
    expand: Affine,
    contract: Affine,
    output_norm: Affine,
}

/// The parameters of a linear layer or a layer norm.
struct Affine {
    weight: Tensor,
    bias: Tensor,
}

/// Settings that change the computation, with the only value of each that is implemented.
const IMPLEMENTED: [(&str, &str); 3] =
    [("model_type", "bert"), ("hidden_act", "gelu"), ("position_embedding_type", "absolute")];

impl Config {
    fn read(folder: &Path) -> Result<Self, ModelError> {
        let json: serde_json::Value = read_json(folder, CONFIG)?;
        for (setting, implemented) in IMPLEMENTED {
            if let Some(found) = json.get(setting).filter(|found| *found != implemented) {
                return Err(ModelError::Unsupported(format!("its {setting} is {found}")));
            }
        }
        if json["architectures"][0].as_str().is_some_and(|name| name.ends_with("Classification")) {
            return Err(ModelError::Unsupported("it is a classifier or reranker".into()));
        }
        let config = Self::deserialize(json).map_err(|error| ModelError::damaged(CONFIG, error))?;
        let sizes = [config.hidden_size, config.intermediate_size, config.type_vocab_size];
        if sizes.contains(&0)
            || config.max_position_embeddings < 3
            || !config.hidden_size.is_multiple_of(config.num_attention_heads)
        {
            return Err(ModelError::damaged(CONFIG, "its sizes do not describe a working model"));
        }
        Ok(config)
    }
}

impl Bert {
    pub(crate) fn open(folder: &Path) -> Result<Self, ModelError> {
        let config = Config::read(folder)?;
        let weights = Weights::open(&folder.join(WEIGHTS))?;
        let (width, inner) = (config.hidden_size, config.intermediate_size);
        let affine = |name: &str, shape: &[usize]| {
            let weight = weights.tensor(&format!("{name}.weight"), shape)?;
            Ok::<_, ModelError>(Affine {
                weight,
                bias: weights.tensor(&format!("{name}.bias"), &shape[..1])?,
            })
        };
        let table =
            |name, rows| weights.tensor(&format!("embeddings.{name}_embeddings.weight"), &[rows, width]);
        let layer = |number| {
            let part = |name, shape: &[usize]| affine(&format!("encoder.layer.{number}.{name}"), shape);
            Ok(Layer {
                query: part("attention.self.query", &[width, width])?,
                key: part("attention.self.key", &[width, width])?,
                value: part("attention.self.value", &[width, width])?,
                attended: part("attention.output.dense", &[width, width])?,
                attended_norm: part("attention.output.LayerNorm", &[width])?,
                expand: part("intermediate.dense", &[inner, width])?,
                contract: part("output.dense", &[width, inner])?,
                output_norm: part("output.LayerNorm", &[width])?,
            })
        };
        Ok(Self {
            words: table("word", config.vocab_size)?,
            positions: table("position", config.max_position_embeddings)?,
            segments: table("token_type", config.type_vocab_size)?,
            input_norm: affine("embeddings.LayerNorm", &[width])?,
            layers: (0..config.num_hidden_layers).map(layer).collect::<Result<_, ModelError>>()?,
            config,
            weights,
        })
    }

    /// One row for each token. Texts lie end to end without padding, and attend only to themselves.
    pub(crate) fn encode(&self, texts: &[Vec<u32>]) -> Vec<f32> {
        let mut states = self.look_up(texts);
        for layer in &self.layers {
            let attended = self.attend(layer, &states, texts);
            math::add(&mut states, &self.linear(&layer.attended, &attended));
            self.normalise(&layer.attended_norm, &mut states);
            let mut expanded = self.linear(&layer.expand, &states);
            math::gelu(&mut expanded);
            math::add(&mut states, &self.linear(&layer.contract, &expanded));
            self.normalise(&layer.output_norm, &mut states);
        }
        states
    }

    fn look_up(&self, texts: &[Vec<u32>]) -> Vec<f32> {
        let width = self.config.hidden_size;
        let row = |table, number: usize| &self.weights.values(table)[number * width..][..width];
        let mut states = Vec::new();
        for (position, &token) in texts.iter().flat_map(|text| text.iter().enumerate()) {
            let start = states.len();
            states.extend_from_slice(row(&self.words, token as usize));
            math::add(&mut states[start..], row(&self.positions, position));
            math::add(&mut states[start..], row(&self.segments, 0));
        }
        self.normalise(&self.input_norm, &mut states);
        states
    }

    fn attend(&self, layer: &Layer, states: &[f32], texts: &[Vec<u32>]) -> Vec<f32> {
        let width = self.config.hidden_size;
        let head_width = width / self.config.num_attention_heads;
        let scale = (head_width as f32).sqrt().recip();
        let projections = [&layer.query, &layer.key, &layer.value].map(|part| self.linear(part, states));
        let mut attended = vec![0.0; states.len()];
        let mut text_start = 0;
        for length in texts.iter().map(Vec::len) {
            for start in (text_start..text_start + width).step_by(head_width) {
                let [query, key, value] =
                    projections.each_ref().map(|all| Matrix::new(&all[start..], length, head_width, width));
                let mut shares = vec![0.0; length * length];
                math::add_product(&mut shares, length, query, key.transposed());
                shares.chunks_exact_mut(length).for_each(|row| math::softmax(row, scale));
                let shares = Matrix::new(&shares, length, length, length);
                math::add_product(&mut attended[start..], width, shares, value);
            }
            text_start += length * width;
        }
        attended
    }

    fn linear(&self, layer: &Affine, input: &[f32]) -> Vec<f32> {
        let (weight, bias) = (self.weights.values(&layer.weight), self.weights.values(&layer.bias));
        let (outputs, inputs) = (bias.len(), weight.len() / bias.len());
        let rows = input.len() / inputs;
        let mut output = bias.repeat(rows);
        let weight = Matrix::new(weight, outputs, inputs, inputs).transposed();
        math::add_product(&mut output, outputs, Matrix::new(input, rows, inputs, inputs), weight);
        output
    }

    fn normalise(&self, norm: &Affine, states: &mut [f32]) {
        let (gain, bias) = (self.weights.values(&norm.weight), self.weights.values(&norm.bias));
        for row in states.chunks_exact_mut(gain.len()) {
            math::layer_norm(row, gain, bias, self.config.layer_norm_eps.unwrap_or(1e-12));
        }
    }
}
