//! The little that is needed from Git, read from its files: starting `git` costs more than a hook may.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use memcourt_core::card::GitPosition;

/// One work tree of a repository.
#[derive(Debug, Clone)]
pub struct Repository {
    /// This work tree's own Git folder.
    folder: PathBuf,
    /// The folder that all of the repository's work trees share.
    pub common: PathBuf,
}

impl Repository {
    /// The repository whose work tree has its top at `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        let folder = if dot_git.is_dir() {
            dot_git
        } else {
            root.join(line(&dot_git)?.strip_prefix("gitdir:")?.trim())
        };
        if !folder.join("HEAD").is_file() {
            return None;
        }
        let common =
            line(&folder.join("commondir")).map_or_else(|| folder.clone(), |common| folder.join(common));
        Some(Self { common: dunce::canonicalize(common).ok()?, folder })
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        match line(&self.folder.join("HEAD"))?.strip_prefix("ref: refs/heads/")? {
            // What a repository that keeps its refs in a reftable leaves in HEAD.
            ".invalid" => self.ask(&["symbolic-ref", "--short", "-q", "HEAD"]),
            name => Some(name.to_owned()),
        }
    }

    pub fn position(&self) -> GitPosition {
        GitPosition { branch: self.branch(), commit: self.commit() }
    }

    fn commit(&self) -> Option<String> {
        let head = line(&self.folder.join("HEAD"))?;
        let commit = match head.strip_prefix("ref: ") {
            None => head,
            Some("refs/heads/.invalid") => self.ask(&["rev-parse", "-q", "--verify", "HEAD"])?,
            Some(name) => line(&self.common.join(name)).or_else(|| self.packed(name))?,
        };
        commit.bytes().all(|byte| byte.is_ascii_hexdigit()).then_some(commit)
    }

    fn packed(&self, name: &str) -> Option<String> {
        let packed = fs::read_to_string(self.common.join("packed-refs")).ok()?;
        packed
            .lines()
            .filter_map(|line| line.split_once(' '))
            .find(|(_, known)| *known == name)
            .map(|(commit, _)| commit.to_owned())
    }

    fn ask(&self, arguments: &[&str]) -> Option<String> {
        let output = Command::new("git").arg("--git-dir").arg(&self.folder).args(arguments).output().ok()?;
        output.status.success().then(|| String::from_utf8_lossy(&output.stdout).trim().to_owned())
    }
}

/// The first line of a small, ordinary file.
pub fn line(path: &Path) -> Option<String> {
    fs::metadata(path).ok().filter(|file| file.is_file() && file.len() <= 8192)?;
    Some(fs::read_to_string(path).ok()?.lines().next()?.trim().to_owned())
}
