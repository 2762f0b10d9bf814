//! Fetching the pinned model from Hugging Face or a mirror.

mod hub;

use std::fs;
use std::path::Path;

use self::hub::Hub;
use crate::install::Staging;
use crate::manifest::Settings;
use crate::releases::{DEFAULTS, Release};
use crate::{CrossEncoder, EmbeddingModel, Installed, ModelError, Purpose, installed};

/// Holds what a download that was cut off has brought, each file under its checksum.
const UNFINISHED: &str = ".memcourt-downloads";

/// Bytes downloaded so far, over all of a model's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Makes the default models the ones in use. It honours the `HF_` variables of Hugging Face's own client.
///
/// One that is already installed and intact is not fetched.
pub fn download(models_dir: &Path, mut progress: impl FnMut(Progress)) -> Result<Vec<Installed>, ModelError> {
    let hub = Hub::from_env();
    let (total, mut before) = (crate::download_bytes(), 0);
    let installed = DEFAULTS.iter().map(|release| {
        let mut report = |own: Progress| progress(Progress { done: before + own.done, total });
        let model = release.install(&hub, models_dir, &mut report);
        before += release.bytes();
        model
    });
    installed.collect()
}

impl Release<'_> {
    fn install(
        &self,
        hub: &Hub,
        models_dir: &Path,
        progress: &mut dyn FnMut(Progress),
    ) -> Result<Installed, ModelError> {
        if let Some(model) = self.intact_in(models_dir) {
            return Ok(model);
        }
        let staging = Staging::begin(models_dir)?;
        // Another process may have fetched it while this one waited for the lock.
        if let Some(model) = self.intact_in(models_dir) {
            return Ok(model);
        }
        let (unfinished, total, mut before) = (models_dir.join(UNFINISHED), self.bytes(), 0);
        fs::create_dir_all(&unfinished).map_err(ModelError::at(&unfinished))?;
        for file in &self.files {
            let mut report = |held| progress(Progress { done: before + held, total });
            hub.fetch(self, file, &unfinished.join(file.sha256), &mut report)?;
            before += file.size;
        }
        for file in &self.files {
            let staged = staging.folder.join(file.name);
            fs::rename(unfinished.join(file.sha256), &staged).map_err(ModelError::at(&staged))?;
        }
        // It stays if it holds the start of another model.
        fs::remove_dir(&unfinished).ok();
        staging.commit(self.repository, self.purpose, self.settings())
    }

    fn settings(&self) -> Settings {
        Settings { pooling: self.pooling, ..Settings::default() }
    }

    fn intact_in(&self, models_dir: &Path) -> Option<Installed> {
        // Loading it also checks the files that were made from the pinned ones.
        let loads = |model: &Installed| match self.purpose {
            Purpose::Embedder => EmbeddingModel::load(model).is_ok(),
            Purpose::CrossEncoder => CrossEncoder::load(model).is_ok(),
        };
        installed(models_dir, self.purpose).filter(|model| {
            model.manifest.settings == self.settings() && self.is_in(&model.folder) && loads(model)
        })
    }
}

#[cfg(test)]
mod tests;
