//! Gives a folder its memory.

use std::fs;
use std::path::Path;

use memcourt_core::{Actor, GroupId};

use super::{ProjectFolder, Registration, Workspace, require_person};
use crate::{Error, Home, Result, Service, files, keys};

impl Workspace {
    /// Makes `folder`, and gives it a memory of its own even if it lies within another workspace.
    pub fn init_in_new_folder(home: &Home, folder: &Path, actor: &Actor) -> Result<Self> {
        files::create_private_folder(folder)?;
        files::create_exclusive(&folder.join(super::MARKER_OUTSIDE_GIT), b"")?;
        Ok(Self::init(home, folder, actor, false)?.0)
    }

    /// Gives `folder` a memory unless it has one, or with `afresh` in any case. Says whether it is new.
    pub fn init(home: &Home, folder: &Path, actor: &Actor, afresh: bool) -> Result<(Self, bool)> {
        memcourt_store::require_local_disk(home.folder())?;
        files::create_private_folder(home.folder())?;
        let lock_path = home.folder().join("init.lock");
        let lock = fs::File::create(&lock_path).map_err(Error::io("write", &lock_path))?;
        lock.lock().map_err(Error::io("lock", &lock_path))?;
        keys::create(&home.signing_key())?;
        let existing = Self::at(home, ProjectFolder::holding(folder)?)?;
        if existing.as_ref().is_some_and(|workspace| afresh || Service::open(workspace).is_err()) {
            require_person(actor, "replace a folder's memory")?;
        }
        match existing.filter(|_| !afresh) {
            Some(workspace) => Service::found(&workspace, actor).map(|founded| (workspace, founded)),
            None => {
                let workspace = Self {
                    home: home.clone(),
                    id: GroupId(keys::random()?),
                    place: ProjectFolder::holding(folder)?,
                };
                Service::found(&workspace, actor)?;
                workspace.mark(Registration::default())?;
                Ok((workspace, true))
            }
        }
    }
}
