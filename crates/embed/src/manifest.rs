//! The models folder. A model's files sit in a subfolder named by its id, and a manifest names the one in use.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::read_json;

pub(crate) const ID_BYTES: usize = 8;

/// A models folder holds one model for each.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Purpose {
    Embedder,
    CrossEncoder,
}

impl Purpose {
    pub(crate) fn manifest(self) -> &'static str {
        match self {
            Self::Embedder => "memcourt-model.json",
            Self::CrossEncoder => "memcourt-cross-encoder.json",
        }
    }
}

/// A model that a models folder holds, not yet loaded.
#[derive(Clone, Debug, PartialEq)]
pub struct Installed {
    pub(crate) folder: PathBuf,
    pub(crate) manifest: Manifest,
}

impl Installed {
    /// A digest of all that shapes a vector. Vectors made under different ids cannot be compared.
    pub fn id(&self) -> &str {
        &self.manifest.id
    }

    /// The repository or folder that the model came from.
    pub fn name(&self) -> &str {
        &self.manifest.name
    }

    /// The cosine that this embedder gives to texts that have nothing to do with each other.
    pub fn unrelated_cosine(&self) -> f32 {
        self.manifest.unrelated_cosine
    }

    /// The model that this one replaced. It is kept for the memories that are not embedded again yet.
    pub fn former(&self) -> Option<Self> {
        Self::of(self.folder.parent()?, *self.manifest.former.clone()?)
    }

    fn of(models_dir: &Path, manifest: Manifest) -> Option<Self> {
        // The id becomes a path, which a later installation deletes.
        let well_formed = hex::decode(&manifest.id).is_ok_and(|id| id.len() == ID_BYTES);
        let folder = models_dir.join(&manifest.id);
        (well_formed && folder.is_dir()).then_some(Self { folder, manifest })
    }
}

/// Reads one small file.
pub fn installed(models_dir: &Path, purpose: Purpose) -> Option<Installed> {
    Installed::of(models_dir, read_json(models_dir, purpose.manifest()).ok()?)
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Manifest {
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) settings: Settings,
    #[serde(default)]
    pub(crate) unrelated_cosine: f32,
    pub(crate) former: Option<Box<Self>>,
}

/// How texts go into a model and vectors come out.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) lowercase: bool,
    pub(crate) strip_accents: bool,
    pub(crate) pooling: Pooling,
    pub(crate) query_prefix: String,
    pub(crate) document_prefix: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pooling {
    Mean,
    FirstToken,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            lowercase: true,
            strip_accents: true,
            pooling: Pooling::Mean,
            query_prefix: String::new(),
            document_prefix: String::new(),
        }
    }
}
