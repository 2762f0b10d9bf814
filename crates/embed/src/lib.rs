//! Sentence embeddings from a BERT model, computed in this process.
//!
//! [`download`] or [`install_from`] puts a model in the models folder, [`installed`] finds it, and
//! [`Model`] turns texts into [`Embedding`]s that [`similarity`] compares. Only [`download`] uses the network.

mod bert;
mod download;
mod embedding;
mod error;
mod import;
mod install;
mod math;
mod model;
#[cfg(test)]
mod testing;
mod tokenizer;
mod weights;

pub use download::{Progress, download};
pub use embedding::{Embedding, similarity};
pub use error::ModelError;
pub use import::install_from;
pub use install::{Installed, installed};
pub use model::Model;
