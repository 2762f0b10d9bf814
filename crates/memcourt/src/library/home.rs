use std::path::Path;

use crate::{Error, Result};

/// The data folder, where memories, the signing key and models are kept.
#[derive(Debug, Clone)]
pub struct Home(pub(crate) memcourt_service::Home);

impl Home {
    /// The one that the `memcourt` command uses: `MEMCOURT_HOME`, or the system's place for a user's data.
    pub fn from_env() -> Result<Self> {
        memcourt_service::Home::from_env().map(Self).map_err(Error)
    }

    /// A data folder of your own, such as for a test. It is created along with its first memory.
    pub fn at(folder: impl AsRef<Path>) -> Result<Self> {
        let folder = folder.as_ref();
        let absolute = std::path::absolute(folder).map_err(memcourt_service::Error::io("find", folder));
        Ok(Self(memcourt_service::Home::at(&absolute.map_err(Error)?)))
    }
}
