//! What `git` has answered, kept in the data folder. A file that is missing or damaged only means asking again.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::Workspace;
use crate::files::{self, Readers};

pub(crate) trait Cached: Serialize + DeserializeOwned + Default {
    const FILE: &str;

    fn load(workspace: &Workspace) -> Self {
        let content = std::fs::read(workspace.data_folder().join(Self::FILE)).unwrap_or_default();
        serde_json::from_slice(&content).unwrap_or_default()
    }

    /// A reader in a sandbox goes without.
    fn save(&self, workspace: &Workspace) {
        let path = workspace.data_folder().join(Self::FILE);
        let write = |out: &mut dyn std::io::Write| Ok(serde_json::to_writer(out, self));
        files::replace_readable_by(&path, Readers::Owner, write).ok();
    }
}
