use std::io;
use std::path::{Path, PathBuf};

/// Why a model could not be installed or loaded.
#[derive(Debug, thiserror::Error)]
pub enum ModelError {
    #[error("cannot use {}: {cause}. Check the path, its permissions and the free space", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(
        "cannot download {url}: {reason}. Nothing was installed. Try again, set HF_ENDPOINT to a mirror, \
         or install the model from a folder"
    )]
    Download { url: String, reason: String },
    #[error(
        "this model is not supported: {0}. Choose a BERT sentence-embedding model with config.json, \
         vocab.txt and 32-bit model.safetensors, such as sentence-transformers/all-MiniLM-L6-v2"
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
