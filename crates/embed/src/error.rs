use std::io;
use std::path::{Path, PathBuf};

/// Why a model could not be installed or loaded.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot use {}: {cause}. Check the path, its permissions and the free space", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "cannot download {url}: {reason}. The model was not installed. Try again to go on from there, set HF_ENDPOINT to a mirror, \
         or install the model from a folder"
    )]
    Download { url: String, reason: String },
    #[error(
        "this model is not supported: {0}. Choose a BERT or XLM-R sentence-embedding model with \
         config.json, model.safetensors, and vocab.txt or tokenizer.json"
    )]
    Unsupported(String),
    #[error("the model's {file} is damaged: {reason}. Get the model again")]
    Damaged { file: &'static str, reason: String },
}

impl ModelError {
    pub(crate) fn at(path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |cause| Self::File { path: path.to_owned(), cause }
    }

    pub(crate) fn damaged(file: &'static str, reason: impl ToString) -> Self {
        Self::Damaged { file, reason: reason.to_string() }
    }
}

impl From<candle_core::Error> for ModelError {
    fn from(error: candle_core::Error) -> Self {
        Self::Unsupported(error.to_string().lines().next().unwrap_or_default().to_owned())
    }
}
