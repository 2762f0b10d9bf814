//! A tiny model with pseudo-random weights.

use std::fs;
use std::path::PathBuf;

use serde_json::json;
use tempfile::TempDir;

use crate::files::{CONFIG, VOCABULARY, WEIGHTS};
use crate::{EmbeddingModel, Installed, ModelError, install_from};

pub(crate) const POSITIONS: usize = 16;
const WIDTH: usize = 8;
const INNER: usize = 12;
const WORDS: [&str; 6] = ["[UNK]", "[CLS]", "[SEP]", "red", "green", "blue"];
const TENSORS: [(&str, &[usize]); 12] = [
    ("embeddings.word_embeddings", &[WORDS.len(), WIDTH]),
    ("embeddings.position_embeddings", &[POSITIONS, WIDTH]),
    ("embeddings.token_type_embeddings", &[2, WIDTH]),
    ("embeddings.LayerNorm", &[WIDTH]),
    ("encoder.layer.0.attention.self.query", &[WIDTH, WIDTH]),
    ("encoder.layer.0.attention.self.key", &[WIDTH, WIDTH]),
    ("encoder.layer.0.attention.self.value", &[WIDTH, WIDTH]),
    ("encoder.layer.0.attention.output.dense", &[WIDTH, WIDTH]),
    ("encoder.layer.0.attention.output.LayerNorm", &[WIDTH]),
    ("encoder.layer.0.intermediate.dense", &[INNER, WIDTH]),
    ("encoder.layer.0.output.dense", &[WIDTH, INNER]),
    ("encoder.layer.0.output.LayerNorm", &[WIDTH]),
];

/// A model in `source`, and a `models` folder that does not exist yet.
pub(crate) struct Fixture {
    pub(crate) source: PathBuf,
    pub(crate) models: PathBuf,
    _root: TempDir,
}

impl Fixture {
    pub(crate) fn new() -> Self {
        let root = TempDir::new().unwrap();
        let fixture =
            Self { source: root.path().join("source"), models: root.path().join("models"), _root: root };
        let config = json!({
            "architectures": ["BertModel"], "model_type": "bert", "hidden_size": WIDTH,
            "intermediate_size": INNER, "max_position_embeddings": POSITIONS, "num_attention_heads": 2,
            "num_hidden_layers": 1, "type_vocab_size": 2, "vocab_size": WORDS.len(),
        });
        fixture.write(CONFIG, config.to_string());
        fixture.write(VOCABULARY, WORDS.join("\n"));
        fixture.write_weights(0);
        fixture
    }

    /// Writes the weights so that their data starts `misalignment` bytes past a multiple of eight.
    pub(crate) fn write_weights(&self, misalignment: usize) {
        let (mut header, mut data) = (json!({}), Vec::new());
        for (name, shape) in TENSORS {
            for (part, shape, centre) in
                [("weight", shape, f32::from(shape.len() == 1)), ("bias", &shape[..1], 0.0)]
            {
                let start = data.len();
                let numbers =
                    (start..start + shape.iter().product::<usize>()).map(|n| ((n * n) as f32).sin());
                data.extend(numbers.flat_map(|number| (centre + number * 0.3).to_le_bytes()));
                header[format!("{name}.{part}")] =
                    json!({"dtype": "F32", "shape": shape, "data_offsets": [start, data.len()]});
            }
        }
        let mut header = header.to_string().into_bytes();
        header.resize(header.len().next_multiple_of(8) + misalignment, b' ');
        self.write(WEIGHTS, [(header.len() as u64).to_le_bytes().to_vec(), header, data].concat());
    }

    pub(crate) fn write(&self, file: &str, content: impl AsRef<[u8]>) {
        let path = self.source.join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }

    pub(crate) fn edit(&self, file: &str, old: &str, new: &str) {
        self.write(file, fs::read_to_string(self.source.join(file)).unwrap().replace(old, new));
    }

    pub(crate) fn install(&self) -> Result<Installed, ModelError> {
        install_from(&self.source, &self.models)
    }

    pub(crate) fn load(&self) -> EmbeddingModel {
        EmbeddingModel::load(&self.install().unwrap()).unwrap()
    }
}
