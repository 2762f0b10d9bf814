//! Small files that are written whole or not at all.

use std::fs::File;
use std::io::{self, BufWriter, Read, Write};
use std::path::Path;

use memcourt_core::Nonce;
use tempfile::NamedTempFile;

use crate::{Error, Result};

/// Starts the name of a file that is still being written.
const PARTIAL: &str = ".memcourt-partial-";

/// The file's content, or `None` if there is no such file.
pub fn read_if_present(path: &Path) -> Result<Option<Vec<u8>>> {
    match std::fs::read(path) {
        Err(error) if matches!(error.kind(), io::ErrorKind::NotFound | io::ErrorKind::NotADirectory) => {
            Ok(None)
        }
        other => other.map(Some).map_err(Error::io("read", path)),
    }
}

/// Creates a folder, and its parents, for the user alone.
pub fn create_private_folder(path: &Path) -> Result<()> {
    let mut builder = std::fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(Error::io("create", path))
}

/// Replaces `path` durably. Only the user can read the new file.
pub fn replace(path: &Path, content: &[u8]) -> Result<()> {
    replace_with(path, |out| out.write_all(content).map_err(Error::io("write", path)))
}

/// [`replace`], for content that is streamed. If `write` fails, `path` is untouched.
pub fn replace_with<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let (file, value) = stage(path, Readers::Owner, write)?;
    file.as_file().sync_all().map_err(Error::io("write", path))?;
    put_in_place(file, path).map(|()| value)
}

/// Replaces a file among the user's own, whole or not at all. It can be made again, so it is not synced.
pub fn replace_readable_by<T>(
    path: &Path,
    readers: Readers,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<T> {
    let (file, value) = stage(path, readers, write)?;
    put_in_place(file, path).map(|()| value)
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Readers {
    Owner,
    /// Those who could read the file before, or can read any new file.
    Usual,
}

/// Removes what interrupted writes have left in `folder`. A file that is being written is locked, and stays.
pub fn remove_partial_files(folder: &Path) -> Result<()> {
    for path in std::fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()) {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        // The first release had two other names for them, one of which any program may use.
        let is_ours = name.starts_with(PARTIAL)
            || name.strip_prefix(".memcourt-").is_some_and(|rest| rest.parse::<Nonce>().is_ok());
        let may_be_a_ledger = name.starts_with(".tmp") && name.len() == 10;
        let Some(mut file) =
            ((is_ours || may_be_a_ledger) && path.is_file()).then(|| File::open(&path).ok()).flatten()
        else {
            continue;
        };
        let mut start = [0; 10];
        if (is_ours || (file.read_exact(&mut start).is_ok() && start == *br#"{"blobs":["#))
            && file.try_lock().is_ok()
        {
            drop(file);
            std::fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
    }
    Ok(())
}

fn put_in_place(file: NamedTempFile, path: &Path) -> Result<()> {
    // On Windows `persist` fails while a reader has `path` open, and `rename` does not.
    let (_locked, staged) = file.keep().map_err(|failure| Error::io("write", path)(failure.error))?;
    if let Err(error) = std::fs::rename(&staged, path) {
        std::fs::remove_file(&staged).ok();
        return Err(Error::io("write", path)(error));
    }
    Ok(())
}

/// Makes the names in a folder durable, where the system has a way to.
pub fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) {
        File::open(path).and_then(|folder| folder.sync_all()).map_err(Error::io("write", path))?;
    }
    Ok(())
}

/// Writes `path` durably unless it exists. Says whether it did.
pub fn create_exclusive(path: &Path, content: &[u8]) -> Result<bool> {
    let (file, ()) =
        stage(path, Readers::Owner, |out| out.write_all(content).map_err(Error::io("write", path)))?;
    file.as_file().sync_all().map_err(Error::io("write", path))?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(Error::io("write", path)(failure.error)),
    }
}

fn stage<T>(
    path: &Path,
    readers: Readers,
    write: impl FnOnce(&mut dyn Write) -> Result<T>,
) -> Result<(NamedTempFile, T)> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(Error::invalid(format!(
            "cannot write {}: its folder does not exist; create it first",
            path.display()
        )));
    }
    let mut builder = tempfile::Builder::new();
    #[cfg(unix)]
    if readers == Readers::Usual {
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
    }
    let file = builder.prefix(PARTIAL).tempfile_in(folder).map_err(Error::io("write", path))?;
    if let Some(old) = path.metadata().ok().filter(|_| readers == Readers::Usual) {
        file.as_file().set_permissions(old.permissions()).map_err(Error::io("write", path))?;
    }
    file.as_file().try_lock().ok();
    let mut out = BufWriter::new(file.as_file());
    let value = write(&mut out)?;
    out.flush().map_err(Error::io("write", path))?;
    drop(out);
    Ok((file, value))
}
