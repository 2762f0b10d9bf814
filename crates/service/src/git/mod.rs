//! What is needed from Git. Where a work tree stands is read in process, since starting `git` costs more than a hook may.
//! History takes `git` itself, so its answers are kept in the data folder. Without `git`, history is taken to be empty.

pub(crate) mod cache;
pub(crate) mod changes;
mod history;
pub(crate) mod merged;
pub(crate) mod renames;

use std::path::{Path, PathBuf};

use gix_discover::path::{from_gitdir_file, from_plain_file};
use gix_hash::Kind;
use gix_ref::file::{ReferenceExt, Store};
use memcourt_core::card::GitPosition;
use memcourt_core::lookup::MAIN_BRANCHES;

/// One work tree of a repository.
#[derive(Debug, Clone)]
pub struct Repository {
    root: PathBuf,
    /// This work tree's own Git folder.
    folder: PathBuf,
    /// The folder that all of the repository's work trees share.
    pub common: PathBuf,
}

impl Repository {
    /// The repository whose work tree has its top at `root`.
    pub fn at(root: &Path) -> Option<Self> {
        let dot_git = root.join(".git");
        gix_discover::is_git(&dot_git).ok()?;
        let folder = if dot_git.is_dir() { dot_git } else { from_gitdir_file(&dot_git).ok()? };
        let common = from_plain_file(&folder.join("commondir")).transpose().ok()?.unwrap_or_default();
        Some(Self { root: root.to_owned(), common: dunce::canonicalize(folder.join(common)).ok()?, folder })
    }

    /// `None` on a detached head.
    pub fn branch(&self) -> Option<String> {
        if self.has_reftable() {
            return self.ask(&["symbolic-ref", "--short", "-q", "HEAD"]);
        }
        let head = self.references(Kind::Sha1).find_loose("HEAD").ok()?;
        Some(head.target.try_name()?.shorten().to_string())
    }

    pub fn position(&self) -> GitPosition {
        GitPosition { branch: self.branch(), commit: self.commit() }
    }

    /// Whether this is a submodule of `outer`.
    pub fn is_submodule_of(&self, outer: &Self) -> bool {
        self.common != outer.common && self.common.starts_with(&outer.common)
    }

    pub(crate) fn commit(&self) -> Option<String> {
        self.commit_of("HEAD")
    }

    /// The tips of the main branch, here and at `origin`. Empty if there is no such branch.
    pub(crate) fn main_tips(&self) -> Vec<String> {
        let names = MAIN_BRANCHES
            .iter()
            .flat_map(|name| [format!("refs/heads/{name}"), format!("refs/remotes/origin/{name}")]);
        let mut tips = Vec::from_iter(
            names.chain(["refs/remotes/origin/HEAD".into()]).filter_map(|name| self.commit_of(&name)),
        );
        tips.sort_unstable();
        tips.dedup();
        tips
    }

    pub(crate) fn tip_of(&self, branch: &str) -> Option<String> {
        self.commit_of(&format!("refs/heads/{branch}"))
    }

    fn commit_of(&self, reference: &str) -> Option<String> {
        if self.has_reftable() {
            return self.ask(&["rev-parse", "-q", "--verify", reference]);
        }
        [Kind::Sha1, Kind::Sha256].into_iter().find_map(|hash| {
            let references = self.references(hash);
            let head = references.find(reference).ok()?;
            let branch = head.follow(&references).transpose().ok()?;
            Some(branch.map_or(head.target, |branch| branch.target).try_id()?.to_string())
        })
    }

    fn references(&self, hash: Kind) -> Store {
        Store::for_linked_worktree(self.folder.clone(), self.common.clone(), hash)
    }

    /// Only `git` itself reads references that are kept that way.
    fn has_reftable(&self) -> bool {
        self.common.join("reftable").is_dir()
    }
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use super::*;

    #[test]
    fn the_position_is_what_git_says_it_is() {
        for hash in ["sha1", "sha256"] {
            let folder = tempfile::tempdir().unwrap();
            let git = |line: &str| {
                let mut command = Command::new("git");
                command.current_dir(&folder).env("GIT_CONFIG_GLOBAL", "/dev/null").args([
                    "-c",
                    "user.name=t",
                    "-c",
                    "user.email=t@example.test",
                ]);
                String::from_utf8(command.args(line.split(' ')).output().unwrap().stdout)
                    .unwrap()
                    .trim()
                    .to_owned()
            };
            let position = |tree: &str| {
                Repository::at(&folder.path().join(tree)).map(|found| (found.branch(), found.commit()))
            };
            assert_eq!(position(""), None);
            git(&format!("init -b fix/one --object-format={hash}"));
            assert_eq!(position(""), Some((Some("fix/one".into()), None)));
            git("commit --allow-empty -m First");
            let commit = Some(git("rev-parse HEAD"));
            for (step, tree, branch) in [
                ("status", "", Some("fix/one")),
                ("pack-refs --all", "", Some("fix/one")),
                ("worktree add -b two linked", "linked", Some("two")),
                ("checkout --detach", "", None),
            ] {
                git(step);
                assert_eq!(position(tree), Some((branch.map(String::from), commit.clone())), "{hash} {step}");
            }
        }
    }
}
