//! Downloads the models in the background, while a page shows how far that has got.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use memcourt_embed::Progress;

use crate::state::lock;

#[derive(Default)]
pub struct ModelDownload(Arc<Mutex<DownloadState>>);

#[derive(Clone, Default)]
pub enum DownloadState {
    #[default]
    Idle,
    Running(Progress),
    Failed(String),
}

impl ModelDownload {
    pub fn state(&self) -> DownloadState {
        lock(&self.0).clone()
    }

    /// Does nothing if one is under way. `installed` runs before the download counts as over.
    pub fn start(&self, folder: PathBuf, installed: impl FnOnce() + Send + 'static) {
        let (shared, mut state) = (self.0.clone(), lock(&self.0));
        if matches!(*state, DownloadState::Running(_)) {
            return;
        }
        *state = DownloadState::Running(Progress { done: 0, total: memcourt_embed::download_bytes() });
        std::thread::spawn(move || {
            let outcome = memcourt_embed::download(&folder, |progress| {
                *lock(&shared) = DownloadState::Running(progress)
            });
            let outcome = outcome.map(|_| installed());
            *lock(&shared) = outcome
                .map_or_else(|error| DownloadState::Failed(error.to_string()), |()| DownloadState::Idle);
        });
    }
}
