//! A backup: a folder with each of a workspace's ledgers as an export.

use std::path::{Path, PathBuf};

use memcourt_core::Actor;
use memcourt_store::write_salts;
use serde::Serialize;

use crate::exporting::copies::{Copies, CopyKind};
use crate::workspace::require_person;
use crate::{Error, Result, Service, Workspace, files};

pub(crate) const SHARED_FILE: &str = "ledger.jsonl";
pub(crate) const PRIVATE_FILE: &str = "private.jsonl";

pub(crate) const GLOBAL_FILE: &str = "global.jsonl";

/// What a backup holds.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Backup {
    pub output: PathBuf,
    pub events: u64,
    /// `None` if there are no private cards.
    pub private_events: Option<u64>,
    /// `None` if there are no global cards.
    pub global_events: Option<u64>,
}

impl Workspace {
    /// Verifies each ledger as it stands at one moment, and writes it. No writer waits for it.
    ///
    /// An earlier backup in `folder` is replaced only if the new one holds all of its events.
    pub fn back_up(&self, actor: &Actor, folder: &Path) -> Result<Backup> {
        require_person(actor, "make a backup")?;
        let service = Service::open(self)?.with_private(actor)?.with_global()?;
        let global = service.global.as_deref();
        for (name, ledger) in
            [(SHARED_FILE, Some(&service)), (PRIVATE_FILE, service.private()), (GLOBAL_FILE, global)]
        {
            let path = folder.join(name);
            if path.exists() && !ledger.map_or(Ok(false), |service| service.continues(&path))? {
                return Err(Error::invalid(format!(
                    "{} is not an earlier state of this memory, so it was left as it is; name another folder",
                    path.display()
                )));
            }
        }
        let real = service.destination(folder)?;
        files::create_private_folder(folder)?;
        files::remove_partial_files(folder)?;
        let write = |service: &Service, name| {
            let (mut copies, path) = (Copies::lock(service)?, real.join(name));
            copies.note(&path, CopyKind::Ledger, None)?;
            let salts = service.store.read()?.salts()?;
            if !salts.is_empty() {
                write_salts(&salts_beside(&path), &salts)?;
            }
            files::replace_with(&path, |out| service.export_ledger(out))
        };
        let events = write(&service, SHARED_FILE)?;
        let private_events = service.private().map(|private| write(private, PRIVATE_FILE)).transpose()?;
        let global_events = global.map(|global| write(global, GLOBAL_FILE)).transpose()?;
        files::sync_folder(folder)?;
        Ok(Backup { output: folder.to_owned(), events, private_events, global_events })
    }
}

/// Where a backup keeps what a later import needs in order to recognise a forgotten record.
pub(crate) fn salts_beside(ledger: &Path) -> PathBuf {
    ledger.with_extension("salts")
}
