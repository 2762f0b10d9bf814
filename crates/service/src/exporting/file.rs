//! Writes an export that is one file, over nothing but an earlier export of the same memory.

use std::io::Write;
use std::path::{Path, PathBuf};

use crate::exporting::copies::{Copies, CopyKind};
use crate::files::{self, Readers};
use crate::{Error, Home, Operation, Result, Service, Work};
use memcourt_core::{Actor, NextStep};
use serde::Serialize;

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum FileFormat {
    Ledger,
    Csv { topic: Option<String> },
    Mermaid { topic: String },
}

/// Writes an export to a stream, and says how many events or cards it holds.
pub struct ExportTo<'a>(pub &'a FileFormat, pub &'a mut dyn Write);

impl Operation for ExportTo<'_> {
    type Response = u64;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<u64> {
        match self.0 {
            FileFormat::Ledger => service.export_ledger(self.1),
            FileFormat::Csv { topic } => Ok(service.export_csv(topic.as_deref(), self.1)? as u64),
            FileFormat::Mermaid { topic } => Ok(service.export_mermaid(topic, self.1)? as u64),
        }
    }
}

impl Service {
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

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct FileExported {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub events: Option<u64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub cards: Option<u64>,
    pub output: String,
}

pub struct ExportFile {
    pub format: FileFormat,
    pub output: PathBuf,
    /// Replace any file outside the data folder.
    pub force: bool,
}

impl Operation for ExportFile {
    type Response = FileExported;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, actor: &Actor) -> Result<FileExported> {
        let (given, force) = (self.output.as_path(), self.force);
        let (mut copies, path) = (Copies::lock(service)?, service.destination(given)?);
        let mut content = Vec::new();
        let kind = match self.format {
            FileFormat::Ledger => CopyKind::Ledger,
            FileFormat::Csv { .. } => CopyKind::Csv,
            FileFormat::Mermaid { .. } => CopyKind::Mermaid,
        };
        let cards = (kind != CopyKind::Ledger)
            .then(|| service.call(actor, ExportTo(&self.format, &mut content)))
            .transpose()?;
        let done = |events| FileExported { events, cards, output: given.to_string_lossy().into_owned() };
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
                || service.continues(&path)?)
            {
                return Err(Error::invalid(format!(
                    "{shown} is not an earlier export of this memory, or has been edited since, so it was left as it is. \
                     Name another file"
                )).then(NextStep::Overwrite));
            }
        }
        path.parent().map(files::remove_partial_files).transpose()?;
        copies.note(&path, kind, None)?;
        if kind == CopyKind::Ledger {
            return files::replace_with(&path, |out| service.export_ledger(out))
                .map(|events| done(Some(events)));
        }
        let write = |out: &mut dyn Write| out.write_all(&content).map_err(Error::io("write", given));
        files::replace_readable_by(&path, service.readers(), write)?;
        copies.note(&path, kind, Some(&content)).map(|()| done(None))
    }
}
