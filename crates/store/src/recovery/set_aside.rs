//! Keeps a database that a recovery replaces. Only a person deletes what was set aside.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use jiff::Timestamp;

use crate::{Error, Location, Result, files, keys};

const SCRATCH: &str = "scratch";
/// The extension of a folder whose recovery has not ended. The next one reads it too.
const UNFINISHED: &str = "unfinished";

/// The right to recover one store, which one process has at a time.
pub(super) struct RecoveryLock<'a> {
    location: &'a Location,
    folder: PathBuf,
    _lock: File,
}

/// Each folder that holds an earlier state of the store, oldest first.
pub(crate) fn set_aside_from(location: &Location) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder_of(location)).into_iter().flatten().flatten();
    let mut paths: Vec<PathBuf> = entries.map(|entry| entry.path()).filter(|path| path.is_dir()).collect();
    paths.sort();
    paths
}

fn folder_of(location: &Location) -> PathBuf {
    location.database.with_extension("set-aside")
}

impl<'a> RecoveryLock<'a> {
    pub fn lock(location: &'a Location) -> Result<Self> {
        let folder = folder_of(location);
        files::create_private_folder(&folder)?;
        let path = folder.join("lock");
        let lock = File::create(&path).map_err(Error::io("write", &path))?;
        lock.lock().map_err(Error::io("lock", &path))?;
        let aside = Self { location, folder, _lock: lock };
        fs::remove_dir_all(aside.scratch()).ok();
        files::create_private_folder(&aside.scratch())?;
        Ok(aside)
    }

    /// A folder for working copies, which lasts as long as the lock.
    pub fn scratch(&self) -> PathBuf {
        self.folder.join(SCRATCH)
    }

    /// The databases that interrupted recoveries set aside.
    pub fn unfinished(&self) -> Vec<PathBuf> {
        self.unfinished_folders().map(|folder| self.database_in(&folder)).collect()
    }

    /// Returns once a copy of the database is on the disk.
    pub fn keep(&self, now: Timestamp) -> Result<()> {
        let staged = self.scratch().join("kept");
        files::create_private_folder(&staged)?;
        copy_database(&self.location.database, &self.database_in(&staged))?;
        let name =
            format!("{}-{}.{UNFINISHED}", now.strftime("%Y%m%dT%H%M%SZ"), hex::encode(keys::random::<2>()?));
        files::sync_folder(&staged)?;
        fs::rename(&staged, self.folder.join(name)).map_err(Error::io("write", &self.folder))?;
        files::sync_folder(&self.folder)
    }

    /// Gives the last folder that was set aside.
    pub fn finish(&self) -> Result<Option<PathBuf>> {
        let mut last = None;
        for folder in self.unfinished_folders() {
            fs::rename(&folder, last.insert(folder.with_extension("")))
                .map_err(Error::io("rename", &folder))?;
        }
        Ok(last)
    }

    fn unfinished_folders(&self) -> impl Iterator<Item = PathBuf> {
        let all = set_aside_from(self.location).into_iter();
        all.filter(|folder| folder.extension().is_some_and(|extension| extension == UNFINISHED))
    }

    fn database_in(&self, folder: &Path) -> PathBuf {
        folder.join(self.location.database.file_name().unwrap_or_default())
    }
}

impl Drop for RecoveryLock<'_> {
    fn drop(&mut self) {
        fs::remove_dir_all(self.scratch()).ok();
    }
}

/// The WAL goes first: if it is emptied meanwhile, the database has its pages by then.
pub(super) fn copy_database(from: &Path, to: &Path) -> Result<()> {
    for suffix in ["-wal", ""] {
        let (from, to) = (beside(from, suffix), beside(to, suffix));
        let mut source = match File::open(&from) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => continue,
            other => other.map_err(Error::io("read", &from))?,
        };
        let copy = |mut file: File| io::copy(&mut source, &mut file).and_then(|_| file.sync_all());
        File::create(&to).and_then(copy).map_err(Error::io("write", &to))?;
    }
    Ok(())
}

pub(super) fn remove_database(path: &Path) -> Result<()> {
    for path in ["-wal", "-shm", ""].map(|suffix| beside(path, suffix)).iter().filter(|path| path.exists()) {
        fs::remove_file(path).map_err(Error::io("remove", path))?;
    }
    Ok(())
}

pub(super) fn beside(database: &Path, suffix: &str) -> PathBuf {
    let mut name = database.as_os_str().to_owned();
    name.push(suffix);
    name.into()
}
