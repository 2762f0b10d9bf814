//! The user's data folder, which lies outside every work tree.

use std::env;
use std::path::{Path, PathBuf};

use memcourt_core::GroupId;
use memcourt_store::Location;

use crate::{Error, Result};

/// Where stores, keys and models are kept.
#[derive(Debug, Clone)]
pub struct Home {
    folder: PathBuf,
    models: PathBuf,
}

impl Home {
    /// `MEMCOURT_HOME`, or the system's place for a user's data; and `MEMCOURT_MODELS`.
    pub fn from_env() -> Result<Self> {
        let folder = variable("MEMCOURT_HOME")
            .or_else(|| data_folder().map(|data| data.join("memcourt")))
            .ok_or_else(|| Error::failed("there is no home folder to keep memories in; set MEMCOURT_HOME"))?;
        let mut home = Self::at(&std::path::absolute(&folder).map_err(Error::io("find", &folder))?);
        home.models = variable("MEMCOURT_MODELS").unwrap_or(home.models);
        Ok(home)
    }

    pub fn at(folder: &Path) -> Self {
        Self { folder: folder.to_owned(), models: folder.join("models") }
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn models(&self) -> &Path {
        &self.models
    }

    pub fn signing_key(&self) -> PathBuf {
        self.folder.join("signing.key")
    }

    pub(crate) fn workspaces(&self) -> PathBuf {
        self.folder.join("workspaces")
    }

    pub(crate) fn workspace(&self, id: GroupId) -> PathBuf {
        self.workspaces().join(id.to_string())
    }

    pub(crate) fn location(&self, id: GroupId) -> Location {
        Location {
            database: self.workspace(id).join("memory.db"),
            trust: self.folder.join("trust").join(id.to_string()),
            erasures: self.folder.join("trust").join("erasures"),
        }
    }

    pub(crate) fn private_location(&self, id: GroupId) -> Location {
        Location {
            database: self.workspace(id).join("private.db"),
            trust: self.location(id).trust.join("private"),
            ..self.location(id)
        }
    }
}

/// A variable that is set but empty counts as not set.
fn variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from)
}

/// `XDG_DATA_HOME` is not followed: Codex hides it from MCP servers, which would then look for
/// the memory somewhere other than the user's shell does.
fn data_folder() -> Option<PathBuf> {
    let within_home = if cfg!(windows) {
        "AppData/Local"
    } else if cfg!(target_os = "macos") {
        "Library/Application Support"
    } else {
        ".local/share"
    };
    env::home_dir().map(|home| home.join(within_home))
}
