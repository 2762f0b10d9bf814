//! Fetching the pinned model from Hugging Face or a mirror.

use std::io::{self, Read};
use std::path::Path;
use std::time::Duration;

use ureq::Agent;

use crate::install::Staging;
use crate::manifest::Settings;
use crate::releases::{DEFAULTS, Pinned, Release};
use crate::{CrossEncoder, EmbeddingModel, Installed, ModelError, Purpose, installed};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(60);

/// Bytes downloaded so far, over all of a model's files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Progress {
    pub done: u64,
    pub total: u64,
}

/// Makes the default models the ones in use, from `HF_ENDPOINT` if that is set.
///
/// One that is already installed and intact is not fetched.
pub fn download(models_dir: &Path, mut progress: impl FnMut(Progress)) -> Result<Vec<Installed>, ModelError> {
    let mirror = std::env::var("HF_ENDPOINT").ok().filter(|endpoint| !endpoint.is_empty());
    let (total, mut before) = (crate::download_bytes(), 0);
    let installed = DEFAULTS.iter().map(|release| {
        let mut report = |own: Progress| progress(Progress { done: before + own.done, total });
        let model = release.install(mirror.as_deref().unwrap_or(DEFAULT_ENDPOINT), models_dir, &mut report);
        before += release.bytes();
        model
    });
    installed.collect()
}

impl Release<'_> {
    fn install(
        &self,
        endpoint: &str,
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
        let base =
            format!("{}/{}/resolve/{}", endpoint.trim_end_matches('/'), self.repository, self.revision);
        let agent = agent(endpoint);
        let mut state = Progress { done: 0, total: self.bytes() };
        let mut advance = |count| {
            state.done += count;
            progress(state);
        };
        for file in &self.files {
            fetch(&agent, &format!("{base}/{}", file.name), file, &staging, &mut advance)?;
        }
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

fn agent(endpoint: &str) -> Agent {
    // The hub redirects to where it stores large files.
    let config = memcourt_http::client(endpoint).max_redirects(10).http_status_as_error(true);
    config.timeout_connect(Some(PATIENCE)).timeout_per_read(Some(PATIENCE)).build().into()
}

fn fetch(
    agent: &Agent,
    url: &str,
    file: &Pinned,
    staging: &Staging,
    advance: &mut dyn FnMut(u64),
) -> Result<(), ModelError> {
    let failed = |reason: String| ModelError::Download { url: without_credentials(url), reason };
    let response = agent.get(url).call().map_err(|error| {
        failed(match error {
            ureq::Error::StatusCode(status) => format!("the server answered with status {status}"),
            ureq::Error::BadUri(_) | ureq::Error::Http(_) => "that is not an http or https address".into(),
            other => other.to_string(),
        })
    })?;
    // Reading no more than the pinned size keeps an endless reply from filling the disk.
    let mut body = Counted { source: response.into_body().into_reader().take(file.size), advance };
    let outcome = staging.write(file.name, &mut body)?;
    let received = file.size - body.source.limit();
    if received < file.size {
        let cause = outcome.err().map(|error| format!(" ({error})")).unwrap_or_default();
        return Err(failed(format!("it ended after {received} of {} bytes{cause}", file.size)));
    }
    if !file.is_in(&staging.folder) {
        return Err(failed(format!("its SHA-256 checksum is not the expected {}", file.sha256)));
    }
    Ok(())
}

/// A mirror's address may carry a password, which has no place in a message.
fn without_credentials(url: &str) -> String {
    let parts = url.split_once("://").and_then(|(scheme, rest)| Some((scheme, rest.rsplit_once('@')?.1)));
    parts.map_or_else(|| url.to_owned(), |(scheme, rest)| format!("{scheme}://{rest}"))
}

struct Counted<'a, R> {
    source: R,
    advance: &'a mut dyn FnMut(u64),
}

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.source.read(buffer).inspect(|&count| (self.advance)(count as u64))
    }
}

#[cfg(test)]
mod tests;
