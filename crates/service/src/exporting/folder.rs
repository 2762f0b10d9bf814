//! Writes notes into a folder, and touches nothing there that an export did not write.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use memcourt_core::{Actor, Cards, Message, words};
use memcourt_formats::{Reading, Skipped, vault};
use serde::Serialize;

use super::notes;
use crate::exporting::copies::{Copies, CopyKind, erase_from_notes};
use crate::files::{self, Readers};
use crate::{Error, Operation, Result, Service, Work};

const GIT_ATTRIBUTES: &str = ".gitattributes";

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ExportReport {
    pub written: usize,
    pub unchanged: usize,
    /// Notes of forgotten cards.
    pub removed: usize,
    /// Files that were left as they are, though the memory says something else.
    pub kept: Vec<Skipped>,
}

impl Service {
    /// One index would list both, and a folder is shared as a whole.
    fn refuse_to_mix(&self, folder: &Path, found: &Reading) -> Result<()> {
        let snapshot = self.store.read()?;
        for (path, note) in
            found.notes.iter().filter(|(_, note)| note.seed.is_some() && note.is_private != self.is_private)
        {
            if snapshot.card(note.id)?.is_none() {
                let theirs = if note.is_private { "private" } else { "shared" };
                return Err(Error::invalid(format!(
                    "{} holds {theirs} notes, such as {path}, and private and shared notes are never mixed; name another folder",
                    folder.display()
                )));
            }
        }
        Ok(())
    }
}

fn in_the_way(name: &str) -> Skipped {
    Skipped::new(name, "no export wrote it, and it is in the way; rename it")
}

/// Says whether the file had to be written. `None` if one is there that `is_ours` disowns.
fn update(path: &Path, text: &str, readers: Readers, is_ours: impl Fn(&str) -> bool) -> Result<Option<bool>> {
    if let Ok(there) = path.symlink_metadata() {
        let bytes = if there.is_file() { files::read_if_present(path)? } else { None };
        // Git may have checked it out with other line ends.
        match bytes.and_then(|bytes| memcourt_formats::decode(&bytes).ok()) {
            Some(old) if old.text == text => return Ok(Some(false)),
            Some(old) if is_ours(&old.text) => {}
            _ => return Ok(None),
        }
    }
    files::replace_readable_by(path, readers, |out| {
        out.write_all(text.as_bytes()).map_err(Error::io("write", path))
    })?;
    Ok(Some(true))
}

/// Brings a folder of notes up to date.
pub struct ExportNotes {
    pub folder: PathBuf,
    /// Also replace a note with changes that the memory lacks.
    pub force: bool,
    /// Cards that get no new note.
    pub without: Vec<LeftOut>,
}

words! {
    LeftOut, "sort of card" {
        Handoffs = "handoffs",
        /// Cards that say just what a file in the workspace does.
        Copies = "copies",
    }
}

impl Operation for ExportNotes {
    type Response = ExportReport;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<ExportReport> {
        let (folder, force) = (self.folder.as_path(), self.force);
        if folder.is_file() {
            return Err(Error::invalid(format!(
                "{} is a file; give a folder for the notes",
                folder.display()
            )));
        }
        let (mut copies, real, readers) =
            (Copies::lock(service)?, service.destination(folder)?, service.readers());
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let removed = erase_from_notes(folder, &service.store.read()?)?;
        let found = vault::scan(folder).map_err(|error| Error::failed(error.to_string()))?;
        service.refuse_to_mix(folder, &found)?;
        copies.note(&real, CopyKind::Notes, None)?;
        let plan = notes::plan(&service.view()?, &found, force, &self.without)?;
        let mut ours: HashSet<&str> = found.notes.iter().map(|(path, _)| path.as_str()).collect();
        ours.extend(found.skipped.iter().map(|file| file.path.as_str()));

        let mut report = ExportReport { kept: plan.kept, removed, ..ExportReport::default() };
        for (name, text) in &plan.notes {
            match update(&folder.join(name), text, readers, |_| ours.contains(name.as_str()))? {
                Some(true) => report.written += 1,
                Some(false) => report.unchanged += 1,
                None => report.kept.push(in_the_way(name)),
            }
        }
        let is_index = |old: &str| vault::recognise(old) == Some(vault::Written::Index);
        if update(&folder.join(vault::INDEX), &plan.index, readers, is_index)?.is_none() {
            report.kept.push(in_the_way(vault::INDEX));
        }
        update(&folder.join(GIT_ATTRIBUTES), vault::ATTRIBUTES, readers, |_| false)?;
        // Such as a copy of a note.
        let reported: HashSet<String> = report.kept.iter().map(|file| file.path.clone()).collect();
        let replaced: HashSet<&String> = plan.notes.iter().map(|(name, _)| name).collect();
        let others = found
            .skipped
            .iter()
            .filter(|file| !reported.contains(&file.path) && !replaced.contains(&file.path));
        report.kept.extend(others.cloned());
        Ok(report)
    }

    fn messages(report: &mut ExportReport) -> Vec<&mut Message> {
        report.kept.iter_mut().map(|file| &mut file.reason).collect()
    }
}

/// The files of a new folder of notes, each by its name.
pub struct RenderNotes;

impl Operation for RenderNotes {
    type Response = Vec<(String, String)>;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<Vec<(String, String)>> {
        let mut plan = notes::plan(&service.view()?, &Reading::default(), false, &[])?;
        plan.notes
            .extend([(vault::INDEX.into(), plan.index), (GIT_ATTRIBUTES.into(), vault::ATTRIBUTES.into())]);
        Ok(plan.notes)
    }
}
