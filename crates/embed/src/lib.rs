//! Two small models, run in this process: an embedder, and a cross-encoder that reads two texts together.
//!
//! [`download`] or [`install_from`] puts them in the models folder, and [`installed`] finds them. Only [`download`]
//! uses the network.

mod cross_encoder;
mod decisions;
mod download;
mod embedding;
mod encoder;
mod error;
mod files;
mod import;
mod install;
mod manifest;
mod model;
mod releases;
#[cfg(test)]
mod testing;
mod tokenizer;
mod tuned;
mod unigram;
mod weights;

pub use cross_encoder::{CrossEncoder, Judgement};
pub use decisions::DecisionFinder;
pub use download::{Progress, download};
pub use embedding::{Embedding, similarity};
pub use error::ModelError;
pub use import::install_from;
pub use manifest::{Installed, Purpose, installed};
pub use model::EmbeddingModel;
pub use releases::{download_bytes, has_both_models};
