//! The lines that have been added since a commit.

use std::collections::BTreeMap;
use std::time::Duration;

use memcourt_core::limits::CITED_FILE_BYTES;
use similar::{ChangeTag, TextDiff};

use super::Repository;
use crate::{Error, Result};

/// Past this, more lines than need be count as added.
const DIFFING_TIME: Duration = Duration::from_secs(1);
/// How many files are held in memory at once.
const READ_TOGETHER: usize = 200;

pub(crate) struct ChangedFile {
    pub path: String,
    /// Its path before a rename.
    pub former: Option<String>,
    /// Each with its number, from 1.
    pub added: Vec<(usize, String)>,
    /// All of it, as it now is.
    pub text: String,
}

/// The lines of `new` that `old` did not have there, each with its number.
pub fn added_lines(old: &str, new: &str) -> Vec<(usize, String)> {
    let (old, new) = (Vec::from_iter(old.lines()), Vec::from_iter(new.lines()));
    let diff = TextDiff::configure().timeout(DIFFING_TIME).diff_slices(&old, &new);
    let added = diff.iter_all_changes().filter(|change| change.tag() == ChangeTag::Insert);
    added.filter_map(|change| Some((change.new_index()? + 1, change.value().to_owned()))).collect()
}

impl Repository {
    /// Visits each file that differs from where `revision` and this checkout part: as it is on disk, or as it is staged.
    pub(crate) fn each_change(
        &self,
        revision: &str,
        staged: bool,
        visit: &mut dyn FnMut(ChangedFile),
    ) -> Result<()> {
        let failed = |cause| Error::failed(format!("Git could not list the changes: {cause}"));
        let base = self.base_for(revision)?;
        let changed = Vec::from_iter(self.changed_paths(&base, staged).map_err(failed)?);
        for files in changed.chunks(READ_TOGETHER) {
            let earlier =
                files.iter().map(|(path, former)| format!("{base}:{}", former.as_ref().unwrap_or(path)));
            let earlier = self.contents(&Vec::from_iter(earlier)).map_err(failed)?;
            let now = match staged {
                true => self
                    .contents(&Vec::from_iter(files.iter().map(|(path, _)| format!(":0:{path}"))))
                    .map_err(failed)?,
                false => files.iter().map(|(path, _)| self.on_disk(path)).collect::<Result<_>>()?,
            };
            for (((path, former), old), new) in files.iter().cloned().zip(earlier).zip(now) {
                // Git also lists a file of which only the time has changed.
                if old != new || former.is_some() {
                    let (old, text) = (text_of(old), text_of(new));
                    visit(ChangedFile { path, former, added: added_lines(&old, &text), text });
                }
            }
        }
        Ok(())
    }

    fn base_for(&self, revision: &str) -> Result<String> {
        if revision == "HEAD" && self.commit().is_none() {
            let empty_tree = self.ask(&["hash-object", "-t", "tree", "--stdin"]);
            return empty_tree.ok_or_else(|| Error::failed("`git` cannot be run; install it"));
        }
        let start = revision.strip_suffix("..HEAD").map_or(revision, |start| start.trim_end_matches('.'));
        let commit =
            self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{start}^{{commit}}")], "");
        let commit = commit.map_err(|cause| {
            Error::invalid(format!(
                "Git cannot find the commit `{revision}` ({cause}); check the name, or fetch more history"
            ))
        })?;
        let commit = String::from_utf8_lossy(&commit).trim().to_owned();
        Ok(self.merge_base(&commit, "HEAD").unwrap_or(commit))
    }

    /// Each path, with its former one if it was renamed.
    fn changed_paths(&self, base: &str, staged: bool) -> Result<BTreeMap<String, Option<String>>, String> {
        let compare = ["diff-index", "-z", "-M", "--name-status", "--ignore-submodules"];
        let arguments = Vec::from_iter(compare.into_iter().chain(staged.then_some("--cached")).chain([base]));
        let (mut fields, mut paths) = (self.fields(&arguments, "")?.into_iter(), BTreeMap::new());
        while let Some(status) = fields.next() {
            let former = status.starts_with('R').then(|| fields.next()).flatten();
            paths.extend(fields.next().map(|path| (path, former)));
        }
        if !staged {
            let untracked = self.fields(&["ls-files", "-z", "--others", "--exclude-standard"], "")?;
            paths.extend(untracked.into_iter().map(|path| (path, None)));
        }
        Ok(paths)
    }

    fn on_disk(&self, path: &str) -> Result<Option<Vec<u8>>> {
        let path = self.root.join(path);
        let is_readable =
            path.symlink_metadata().is_ok_and(|file| file.is_file() && file.len() <= CITED_FILE_BYTES);
        is_readable.then(|| std::fs::read(&path).map_err(Error::io("read", &path))).transpose()
    }
}

/// Empty for a file that is absent, or is not text.
fn text_of(content: Option<Vec<u8>>) -> String {
    content
        .and_then(|content| memcourt_formats::decode(&content).ok())
        .map(|decoded| decoded.text)
        .unwrap_or_default()
}
