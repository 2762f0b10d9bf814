//! A backup: a folder with each of a workspace's ledgers as an export.

use std::path::{Path, PathBuf};

use memcourt_core::Actor;
use serde::Serialize;

use crate::workspace::require_person;
use crate::{Error, Memory, Result, Workspace, files, verify_ledger_file};

pub(crate) const SHARED_FILE: &str = "ledger.jsonl";
pub(crate) const PRIVATE_FILE: &str = "private.jsonl";

/// What a backup holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Backup {
    pub output: PathBuf,
    pub events: u64,
    /// `None` if there are no private cards.
    pub private_events: Option<u64>,
}

impl Workspace {
    /// Verifies each ledger as it stands at one moment, and writes it. No writer waits for it.
    ///
    /// An earlier backup in `folder` is replaced only if the new one holds all of its events.
    pub fn back_up(&self, actor: &Actor, folder: &Path) -> Result<Backup> {
        require_person(actor, "make a backup")?;
        let memory = Memory::open(self)?.with_private(actor)?;
        for (name, ledger) in [(SHARED_FILE, Some(&memory)), (PRIVATE_FILE, memory.private())] {
            let path = folder.join(name);
            if path.exists() && !is_continued_by(&path, ledger)? {
                return Err(Error::invalid(format!(
                    "{} is not an earlier state of this memory, so it was left as it is; name another folder",
                    path.display()
                )));
            }
        }
        files::create_private_folder(folder)?;
        let write =
            |memory: &Memory, name| files::replace_with(&folder.join(name), |out| memory.export_ledger(out));
        let events = write(&memory, SHARED_FILE)?;
        let private_events = memory.private().map(|private| write(private, PRIVATE_FILE)).transpose()?;
        files::sync_folder(folder)?;
        Ok(Backup { output: folder.to_owned(), events, private_events })
    }
}

fn is_continued_by(file: &Path, memory: Option<&Memory>) -> Result<bool> {
    verify_ledger_file(file).ok().zip(memory).map_or(Ok(false), |(earlier, memory)| memory.extends(&earlier))
}
