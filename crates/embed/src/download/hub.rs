//! Gets one pinned file: from the cache of Hugging Face's own client, or else from the hub.
//!
//! The hub's Rust client would bring a second HTTP stack, with other rules for proxies and certificates.

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, thread};

use ureq::http::{Response, Uri};
use ureq::{Agent, Body};

use crate::ModelError;
use crate::files::{for_each_block, sha256};
use crate::releases::{Pinned, Release};

const DEFAULT_ENDPOINT: &str = "https://huggingface.co";
const PATIENCE: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 10;
/// Tries that bring no new byte.
const RETRIES: u32 = 3;
const FIRST_BACKOFF: Duration = Duration::from_millis(250);
/// The hub counts requests in windows of five minutes.
const LONGEST_WAIT: Duration = Duration::from_secs(300);

#[derive(Default)]
pub(super) struct Hub {
    pub endpoint: String,
    pub token: Option<String>,
    pub cache: Option<PathBuf>,
    pub is_offline: bool,
}

enum Failure {
    /// With the wait that the server asked for.
    MayPass(String, Option<Duration>),
    Lasting(String),
    Disk(io::Error),
}

impl Hub {
    pub fn from_env() -> Self {
        let variable =
            |name| env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty());
        let folder = |name| variable(name).map(PathBuf::from);
        let caches = || folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
        let home = || folder("HF_HOME").or_else(|| Some(caches()?.join("huggingface")));
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or_else(|| DEFAULT_ENDPOINT.into()),
            token: variable("HF_TOKEN"),
            cache: folder("HF_HUB_CACHE").or_else(|| Some(home()?.join("hub"))),
            is_offline: variable("HF_HUB_OFFLINE")
                .is_some_and(|value| ["1", "on", "true", "yes"].contains(&value.to_lowercase().as_str())),
        }
    }

    /// Completes `partial`, which may hold the file's start. `report` is told how many bytes it holds.
    pub fn fetch(
        &self,
        release: &Release,
        file: &Pinned,
        partial: &Path,
        report: &mut dyn FnMut(u64),
    ) -> Result<(), ModelError> {
        if let Some(cached) = self.cached(release, file) {
            // Not `fs::copy`, which would carry over a mode that forbids writing.
            let copied =
                File::open(cached).and_then(|mut from| io::copy(&mut from, &mut File::create(partial)?));
            return copied.map(report).map_err(ModelError::at(partial));
        }
        let endpoint = self.endpoint.trim_end_matches('/');
        let url = format!("{endpoint}/{}/resolve/{}/{}", release.repository, release.revision, file.name);
        let failed = |reason| ModelError::Download { url: without_credentials(&url), reason };
        let held = || fs::metadata(partial).map_or(0, |partial| partial.len());
        let (mut most_held, mut tries) = (held(), 0);
        while held() < file.size {
            match self.append(&url, file.size, partial, report) {
                Ok(()) => {}
                Err(Failure::Disk(cause)) => return Err(ModelError::at(partial)(cause)),
                Err(Failure::MayPass(..)) if held() > most_held => (most_held, tries) = (held(), 0),
                Err(Failure::MayPass(_, wait))
                    if tries < RETRIES && wait.is_none_or(|wait| wait <= LONGEST_WAIT) =>
                {
                    thread::sleep(wait.unwrap_or(FIRST_BACKOFF * (1 << tries)));
                    tries += 1;
                }
                Err(Failure::MayPass(reason, _) | Failure::Lasting(reason)) => return Err(failed(reason)),
            }
        }
        if sha256(partial)? != file.sha256 {
            fs::remove_file(partial).map_err(ModelError::at(partial))?;
            return Err(failed(format!("its SHA-256 checksum is not the expected {}", file.sha256)));
        }
        report(file.size);
        Ok(())
    }

    /// Any revision serves, since the checksum decides.
    fn cached(&self, release: &Release, file: &Pinned) -> Option<PathBuf> {
        let repository =
            self.cache.as_ref()?.join(format!("models--{}", release.repository.replace('/', "--")));
        let mut snapshots =
            fs::read_dir(repository.join("snapshots")).ok()?.flatten().map(|entry| entry.path());
        snapshots.find(|snapshot| file.is_in(snapshot)).map(|snapshot| snapshot.join(file.name))
    }

    fn append(
        &self,
        url: &str,
        size: u64,
        partial: &Path,
        report: &mut dyn FnMut(u64),
    ) -> Result<(), Failure> {
        if self.is_offline {
            return Err(Failure::Lasting(
                "HF_HUB_OFFLINE is set, and the file is not in Hugging Face's cache".into(),
            ));
        }
        let mut held = fs::metadata(partial).map_or(0, |partial| partial.len());
        let response = self.get(url, held)?;
        let range = response.headers().get("content-range").and_then(|range| range.to_str().ok());
        let out = match range.is_some_and(|range| range.starts_with(&format!("bytes {held}-"))) {
            true => File::options().append(true).create(true).open(partial),
            // The server has no ranges, and sends the file from its start.
            false => File::create(partial).inspect(|_| held = 0),
        };
        let (mut out, mut written) = (out.map_err(Failure::Disk)?, Ok(()));
        // Reading no more than the pinned size keeps an endless reply from filling the disk.
        let read = for_each_block(response.into_body().into_reader().take(size - held), |block| {
            written = out.write_all(block);
            held += block.len() as u64;
            report(held);
            written.is_ok()
        });
        written.and_then(|()| out.sync_all()).map_err(Failure::Disk)?;
        match read {
            _ if held == size => Ok(()),
            Err(cause) => {
                Err(Failure::MayPass(format!("it ended after {held} of {size} bytes ({cause})"), None))
            }
            // All that the server had is not the file, so it is no start to go on from.
            Ok(()) => {
                drop(out);
                fs::remove_file(partial).map_err(Failure::Disk)?;
                Err(Failure::Lasting(format!("it ended after {held} of {size} bytes")))
            }
        }
    }

    /// Follows redirects one by one, since each host has its own proxy and only the hub may see the token.
    fn get(&self, first: &str, from: u64) -> Result<Response<Body>, Failure> {
        let mut url = first.to_owned();
        for _ in 0..MOST_REDIRECTS {
            let config =
                memcourt_http::client(&url).timeout_connect(Some(PATIENCE)).timeout_per_read(Some(PATIENCE));
            let mut request = Agent::from(config.build()).get(&url);
            let is_private = url.starts_with("https://") || memcourt_http::is_loopback(&url);
            if let Some(token) = self.token.as_ref().filter(|_| is_private && origin(&url) == origin(first)) {
                request = request.header("authorization", format!("Bearer {token}"));
            }
            if from > 0 {
                request = request.header("range", format!("bytes={from}-"));
            }
            let response = request.call().map_err(|error| match error {
                ureq::Error::BadUri(_) | ureq::Error::Http(_) => {
                    Failure::Lasting("that is not an http or https address".into())
                }
                error if memcourt_http::was_dropped(&error) => Failure::MayPass(error.to_string(), None),
                error => Failure::Lasting(memcourt_http::explain(&url, &error)),
            })?;
            let (status, location) = (response.status().as_u16(), response.headers().get("location"));
            let answered = format!("the server answered with status {status}");
            url = match (status, location.and_then(|location| location.to_str().ok())) {
                (200..=299, _) => return Ok(response),
                (300..=399, Some(path)) if path.starts_with('/') => format!("{}{path}", origin(&url)),
                (300..=399, Some(elsewhere)) => elsewhere.to_owned(),
                (401 | 403, _) => return Err(Failure::Lasting(format!("{answered}; check HF_TOKEN"))),
                (429, _) => {
                    return Err(Failure::MayPass(answered, memcourt_http::retry_after(response.headers())));
                }
                (408 | 500.., _) => return Err(Failure::MayPass(answered, None)),
                _ => return Err(Failure::Lasting(answered)),
            };
        }
        Err(Failure::Lasting("the server redirects without end".into()))
    }
}

fn origin(url: &str) -> String {
    let uri = url.parse::<Uri>().unwrap_or_default();
    uri.scheme()
        .zip(uri.authority())
        .map(|(scheme, authority)| format!("{scheme}://{authority}"))
        .unwrap_or_default()
}

/// A mirror's address may carry a password, which has no place in a message.
fn without_credentials(url: &str) -> String {
    let Some((before, rest)) = url.rsplit_once('@') else { return url.to_owned() };
    before.split_once("://").map_or_else(|| rest.to_owned(), |(scheme, _)| format!("{scheme}://{rest}"))
}
