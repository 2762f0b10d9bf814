//! Writes notes into a folder, and touches nothing there that an export did not write.

use std::collections::HashSet;
use std::fs::{self, File};
use std::io::{BufWriter, Write};
use std::path::Path;

use memcourt_formats::{Reading, Skipped, vault};
use serde::Serialize;

use super::notes;
use crate::{Error, Memory, Result, files, keys};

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

impl Memory {
    /// Brings a folder of notes up to date. A note with changes that the memory lacks is kept, unless `force`.
    pub fn export_markdown(&self, folder: &Path, force: bool) -> Result<ExportReport> {
        if folder.is_file() {
            return Err(Error::invalid(format!(
                "{} is a file; give a folder for the notes",
                folder.display()
            )));
        }
        fs::create_dir_all(folder).map_err(Error::io("create", folder))?;
        let found = vault::scan(folder).map_err(|error| Error::failed(error.to_string()))?;
        let plan = notes::plan(&self.world()?, &found, force)?;
        let mut ours: HashSet<&str> = found.notes.iter().map(|(path, _)| path.as_str()).collect();
        ours.extend(found.skipped.iter().map(|file| file.path.as_str()));

        let mut report =
            ExportReport { kept: plan.kept, removed: plan.removed.len(), ..ExportReport::default() };
        for path in plan.removed.iter().map(|path| folder.join(path)) {
            fs::remove_file(&path).map_err(Error::io("remove", &path))?;
        }
        for (name, text) in &plan.notes {
            match update(&folder.join(name), text, |_| ours.contains(name.as_str()))? {
                Some(true) => report.written += 1,
                Some(false) => report.unchanged += 1,
                None => report.kept.push(in_the_way(name)),
            }
        }
        let is_index = |old: &str| vault::recognise(old) == Some(vault::Written::Index);
        if update(&folder.join(vault::INDEX), &plan.index, is_index)?.is_none() {
            report.kept.push(in_the_way(vault::INDEX));
        }
        update(&folder.join(GIT_ATTRIBUTES), vault::ATTRIBUTES, |_| false)?;
        // Such as a copy, which may still hold a forgotten card's words.
        let reported: HashSet<String> =
            report.kept.iter().map(|file| file.path.clone()).chain(plan.removed).collect();
        let replaced: HashSet<&String> = plan.notes.iter().map(|(name, _)| name).collect();
        let others = found
            .skipped
            .iter()
            .filter(|file| !reported.contains(&file.path) && !replaced.contains(&file.path));
        report.kept.extend(others.cloned());
        Ok(report)
    }

    /// The files of a new folder of notes, each by its name.
    pub fn markdown_files(&self) -> Result<Vec<(String, String)>> {
        let mut plan = notes::plan(&self.world()?, &Reading::default(), false)?;
        plan.notes
            .extend([(vault::INDEX.into(), plan.index), (GIT_ATTRIBUTES.into(), vault::ATTRIBUTES.into())]);
        Ok(plan.notes)
    }
}

fn in_the_way(name: &str) -> Skipped {
    Skipped { path: name.to_owned(), reason: "no export wrote it, and it is in the way; rename it".into() }
}

/// Says whether the file had to be written. `None` if one is there that `is_ours` disowns.
fn update(path: &Path, text: &str, is_ours: impl Fn(&str) -> bool) -> Result<Option<bool>> {
    if let Ok(there) = path.symlink_metadata() {
        let bytes = if there.is_file() { files::read_if_present(path)? } else { None };
        // Git may have checked it out with other line ends.
        match bytes.and_then(|bytes| memcourt_formats::decode(&bytes).ok()) {
            Some(old) if old.text == text => return Ok(Some(false)),
            Some(old) if is_ours(&old.text) => {}
            _ => return Ok(None),
        }
    }
    replace_file(path, |out| out.write_all(text.as_bytes()).map_err(Error::io("write", path)))?;
    Ok(Some(true))
}

/// Replaces a file of the user's, whole or not at all, with the permissions that it had or that any new file gets.
pub fn replace_file<T>(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<T>) -> Result<T> {
    let staged = path.with_file_name(format!(".memcourt-{}", keys::nonce()?));
    let file = File::create_new(&staged).map_err(Error::io("write", path))?;
    let result = (|| {
        if let Ok(old) = path.metadata() {
            file.set_permissions(old.permissions()).map_err(Error::io("write", path))?;
        }
        let mut out = BufWriter::new(file);
        let value = write(&mut out)?;
        out.flush().map_err(Error::io("write", path))?;
        drop(out);
        fs::rename(&staged, path).map_err(Error::io("write", path))?;
        Ok(value)
    })();
    result.inspect_err(|_| drop(fs::remove_file(&staged)))
}
