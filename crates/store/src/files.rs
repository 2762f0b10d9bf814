//! Small files that are written whole or not at all.

use std::io::{self, BufWriter, Write};
use std::path::Path;

use tempfile::NamedTempFile;

use crate::{Error, Result};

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
    let (file, value) = stage(path, write)?;
    file.as_file().sync_all().map_err(Error::io("write", path))?;
    // On Windows `persist` fails while a reader has `path` open, and `rename` does not.
    let staged = file.into_temp_path().keep().map_err(|failure| Error::io("write", path)(failure.error))?;
    if let Err(error) = std::fs::rename(&staged, path) {
        std::fs::remove_file(&staged).ok();
        return Err(Error::io("write", path)(error));
    }
    Ok(value)
}

/// Makes the names in a folder durable, where the system has a way to.
pub fn sync_folder(path: &Path) -> Result<()> {
    if cfg!(unix) {
        std::fs::File::open(path).and_then(|folder| folder.sync_all()).map_err(Error::io("write", path))?;
    }
    Ok(())
}

/// Writes `path` durably unless it exists. Says whether it did.
pub fn create_exclusive(path: &Path, content: &[u8]) -> Result<bool> {
    let (file, ()) = stage(path, |out| out.write_all(content).map_err(Error::io("write", path)))?;
    file.as_file().sync_all().map_err(Error::io("write", path))?;
    match file.persist_noclobber(path) {
        Ok(_) => Ok(true),
        Err(failure) if failure.error.kind() == io::ErrorKind::AlreadyExists => Ok(false),
        Err(failure) => Err(Error::io("write", path)(failure.error)),
    }
}

fn stage<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<(NamedTempFile, T)> {
    let folder = path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."));
    if !folder.is_dir() {
        return Err(Error::invalid(format!(
            "cannot write {}: its folder does not exist; create it first",
            path.display()
        )));
    }
    let file = NamedTempFile::new_in(folder).map_err(Error::io("write", path))?;
    let mut out = BufWriter::new(file.as_file());
    let value = write(&mut out)?;
    out.flush().map_err(Error::io("write", path))?;
    drop(out);
    Ok((file, value))
}
