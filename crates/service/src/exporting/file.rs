//! Writes an export that is one file, over nothing but an earlier export of the same memory.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::exporting::copies::{Copies, CopyKind};
use crate::files::{self, Readers};
use crate::{Error, Home, Result, Service};

#[derive(Debug, Clone, Copy)]
pub enum FileExport<'a> {
    Ledger,
    Csv { topic: Option<&'a str> },
    Mermaid { topic: &'a str },
}

impl Service {
    /// Says how many events or cards it holds. With `force` it replaces any file outside the data folder.
    pub fn export_file(&self, what: FileExport, given: &Path, force: bool) -> Result<u64> {
        let (mut copies, path) = (Copies::lock(self)?, self.destination(given)?);
        let mut content = Vec::new();
        let (kind, cards) = match what {
            FileExport::Ledger => (CopyKind::Ledger, 0),
            FileExport::Csv { topic } => (CopyKind::Csv, self.export_csv(topic, &mut content)?),
            FileExport::Mermaid { topic } => (CopyKind::Mermaid, self.export_mermaid(topic, &mut content)?),
        };
        if let Ok(there) = path.metadata() {
            let shown = given.display();
            if !there.is_file() {
                return Err(Error::invalid(format!("{shown} is not an ordinary file; name a file to write")));
            }
            let is_the_same = || {
                there.len() == content.len() as u64 && std::fs::read(&path).is_ok_and(|old| old == content)
            };
            if !(force
                || there.len() == 0
                || is_the_same()
                || copies.is_unchanged(&path)
                || self.continues(&path)?)
            {
                return Err(Error::invalid(format!(
                    "{shown} is not an earlier export of this memory, or has been edited since, so it was left as it is. \
                     Name another file, or add --force to replace it"
                )));
            }
        }
        path.parent().map(files::remove_partial_files).transpose()?;
        copies.note(&path, kind, None)?;
        if kind == CopyKind::Ledger {
            return files::replace_with(&path, |out| self.export_ledger(out));
        }
        let write = |out: &mut dyn Write| out.write_all(&content).map_err(Error::io("write", given));
        files::replace_readable_by(&path, self.readers(), write)?;
        copies.note(&path, kind, Some(&content)).map(|()| cards as u64)
    }

    pub(crate) fn destination(&self, given: &Path) -> Result<PathBuf> {
        self.workspace().map_or_else(|| real_path(given), |workspace| workspace.home().destination(given))
    }

    pub(crate) fn readers(&self) -> Readers {
        if self.is_private { Readers::Owner } else { Readers::Usual }
    }
}

impl Home {
    /// Where `given` really leads, unless that is among the stores, keys and models.
    pub fn destination(&self, given: &Path) -> Result<PathBuf> {
        let path = real_path(given)?;
        for own in [self.folder(), self.models()] {
            if path.starts_with(real_path(own)?) {
                return Err(Error::invalid(format!(
                    "{} lies in Memcourt's own folder, {}, where nothing is exported; name a place outside it",
                    given.display(),
                    own.display()
                )));
            }
        }
        Ok(path)
    }
}

/// Follows every link in the part of the path that exists.
fn real_path(given: &Path) -> Result<PathBuf> {
    let mut real = PathBuf::new();
    for part in std::path::absolute(given).map_err(Error::io("find", given))?.components() {
        if part == std::path::Component::ParentDir {
            real.pop();
        } else {
            real.push(part);
            real = dunce::canonicalize(&real).unwrap_or(real);
        }
    }
    Ok(real)
}
