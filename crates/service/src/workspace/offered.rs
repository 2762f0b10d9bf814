//! What a repository already has that is worth importing.

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::Digest;
use memcourt_formats::rule_files::is_rule_file;
use memcourt_formats::{is_named_a_log, vault};
use walkdir::WalkDir;

use super::{ProjectFolder, Workspace, path_from};
use crate::{Home, Result, files, scopes};

/// The names that the common tools for decision records give their folder.
const RECORD_FOLDERS: [&str; 6] = [
    "adr",
    "adrs",
    "decisions",
    "decision-records",
    "architecture-decisions",
    "architecture-decision-records",
];
/// These hold other projects' files, or ones made for a test.
const PASSED_OVER: [&str; 7] =
    ["node_modules", "vendor", "third_party", "target", "fixtures", "testdata", "examples"];
/// Outside Git, the folder may be a whole home.
const MOST_WALKED: usize = 20_000;

impl Workspace {
    /// Its folders of records, decision logs, rule files and exported notes, as paths from its top.
    pub fn importable(&self) -> Vec<String> {
        self.place.importable()
    }

    /// What the repository at `folder` has to import, the first time that this is asked of it.
    pub fn importable_once(home: &Home, folder: &Path) -> Result<Vec<String>> {
        let place = ProjectFolder::holding(folder)?;
        let name = Digest::of(&[place.root.as_os_str().as_encoded_bytes()]);
        let told = home.folder().join("told").join(format!("{name:.32}"));
        let found = if told.exists() || place.repository.is_none() { Vec::new() } else { place.importable() };
        if found.is_empty() {
            return Ok(found);
        }
        told.parent().map(files::create_private_folder).transpose()?;
        Ok(if files::create_exclusive(&told, b"")? { found } else { Vec::new() })
    }
}

impl ProjectFolder {
    fn importable(&self) -> Vec<String> {
        let is_passed_over = |name: &str| PASSED_OVER.contains(&name);
        let walked = || {
            let entries = WalkDir::new(&self.root).into_iter();
            let entries = entries.filter_entry(|entry| {
                entry.depth() == 0 || !is_passed_over(&entry.file_name().to_string_lossy())
            });
            entries.take(MOST_WALKED).flatten().map(|entry| path_from(&self.root, entry.path())).collect()
        };
        let files = self.repository.as_ref().and_then(|repository| repository.files()).unwrap_or_else(walked);
        let own = files.iter().filter(|file| !file.split('/').any(is_passed_over));
        let found: BTreeSet<String> = own.filter_map(|file| self.source_of(file)).collect();
        let is_within_another =
            |path: &str| scopes::lineage(path).skip(1).any(|folder| found.contains(folder));
        // A link could lead anywhere on this machine.
        let is_real = |path: &str| {
            dunce::canonicalize(self.root.join(path)).is_ok_and(|real| real == self.root.join(path))
        };
        found.iter().filter(|path| !is_within_another(path) && is_real(path)).cloned().collect()
    }

    /// The file itself or its folder, if either is worth importing.
    fn source_of(&self, file: &str) -> Option<String> {
        let (folder, name) = file.rsplit_once('/').unwrap_or(("", file));
        let is_page = [".md", ".adoc", ".rst"].iter().any(|ending| name.ends_with(ending));
        let is_for_records = |folder: &&str| {
            RECORD_FOLDERS
                .iter()
                .any(|known| folder.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case(known)))
        };
        if name == ".adr-dir" {
            let marker = Some(self.root.join(file))
                .filter(|marker| marker.metadata().is_ok_and(|file| file.is_file() && file.len() < 4096))?;
            let named = dunce::canonicalize(
                self.root.join(folder).join(std::fs::read_to_string(marker).ok()?.trim()),
            )
            .ok()?;
            return (named.starts_with(&self.root) && named != self.root)
                .then(|| path_from(&self.root, &named));
        }
        if is_rule_file(Path::new(file)) {
            return Some(
                scopes::lineage(folder).find(|folder| folder.ends_with("/rules")).unwrap_or(file).to_owned(),
            );
        }
        let records = scopes::lineage(folder).filter(|_| is_page).find(is_for_records);
        let notes = (name == vault::INDEX && !folder.is_empty()).then_some(folder);
        let may_be_a_log = is_page || name.ends_with(".csv") || name.ends_with(".xlsx");
        notes
            .or(records)
            .or((may_be_a_log && is_named_a_log(Path::new(file))).then_some(file))
            .map(str::to_owned)
    }
}
