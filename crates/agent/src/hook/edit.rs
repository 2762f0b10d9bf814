//! The lines that a tool call would add to a file.

use std::path::PathBuf;

use memcourt_core::limits::CITED_FILE_BYTES;
use memcourt_service::added_lines;

#[derive(Debug)]
pub(super) struct Edit {
    pub path: PathBuf,
    /// From the workspace's top.
    pub file: String,
    pub change: Change,
}

#[derive(Debug)]
pub(super) enum Change {
    /// All of its new content.
    Whole(String),
    /// Each old text with the new one, in turn.
    Replacements(Vec<(String, String)>),
}

impl Edit {
    /// The file as it would be, as far as that is known, and the lines that are new in it.
    pub fn outcome(&self) -> (String, Vec<(usize, String)>) {
        let is_readable =
            self.path.metadata().is_ok_and(|file| file.is_file() && file.len() <= CITED_FILE_BYTES);
        let content = is_readable.then(|| std::fs::read(&self.path).ok()).flatten().unwrap_or_default();
        let mut old = memcourt_formats::decode(&content).map(|decoded| decoded.text).unwrap_or_default();
        let mut new = old.clone();
        match &self.change {
            Change::Whole(content) => new.clone_from(content),
            Change::Replacements(replacements) => {
                for (before, after) in replacements {
                    if !before.is_empty() && new.contains(before) {
                        new = new.replace(before, after);
                    } else {
                        // A host may match more loosely than this, so the two texts are compared as they are.
                        (old, new) = (format!("{old}\n{before}"), format!("{new}\n{after}"));
                    }
                }
            }
        }
        let added = added_lines(&old, &new);
        (new, added)
    }
}

/// Each file of a patch in Codex's form, with its added lines. A moved file is named twice.
pub(super) fn in_patch(patch: &str) -> Vec<(&str, Change)> {
    const HEADINGS: [&str; 4] = ["*** Add File:", "*** Update File:", "*** Delete File:", "*** Move to:"];
    let mut files: Vec<(&str, String)> = Vec::new();
    for line in patch.lines() {
        if let Some(path) = HEADINGS.iter().find_map(|heading| line.trim_start().strip_prefix(heading)) {
            files.push((path.trim(), Default::default()));
        } else if let Some((_, added)) = files.last_mut() {
            added.extend(line.strip_prefix('+').into_iter().flat_map(|line| [line, "\n"]));
        }
    }
    files
        .into_iter()
        .map(|(path, added)| (path, Change::Replacements(vec![(String::new(), added)])))
        .collect()
}
