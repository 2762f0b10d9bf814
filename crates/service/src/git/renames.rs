//! The files that Git has seen renamed, by which evidence and scopes are followed.

use std::collections::BTreeMap;
use std::path::Path;
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::Repository;
use super::cache::Cached;
use crate::Workspace;

/// How far back the first look goes. Later ones read only the new commits.
const MOST_COMMITS: &str = "--max-count=1000";
const LONGEST_CHAIN: usize = 20;

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Renames {
    commit: Option<String>,
    /// When the index was last written.
    staged_at: Option<SystemTime>,
    /// Each old path with its new one, from every branch that has been checked out.
    paths: BTreeMap<String, String>,
}

impl Cached for Renames {
    const FILE: &str = "git-renames.json";
}

impl Renames {
    pub fn of(workspace: &Workspace) -> Self {
        let Some(repository) = workspace.repository() else { return Self::default() };
        let (mut known, commit) = (Self::load(workspace), repository.commit());
        let staged_at = repository.folder.join("index").metadata().and_then(|index| index.modified()).ok();
        if (&known.commit, known.staged_at) != (&commit, staged_at) {
            known.read(repository, commit.as_deref());
            (known.commit, known.staged_at) = (commit, staged_at);
            known.save(workspace);
        }
        known
    }

    /// For a memory that has no data folder, as in CI.
    pub fn at(root: &Path) -> Self {
        let mut found = Self::default();
        Repository::at(root).inspect(|repository| found.read(repository, repository.commit().as_deref()));
        found
    }

    fn read(&mut self, repository: &Repository, commit: Option<&str>) {
        let Some(commit) = commit else { return };
        let renames = ["-z", "-M", "--name-status", "--diff-filter=R"];
        let mut found = Vec::new();
        if self.commit.as_deref() != Some(commit) {
            let read = self.commit.as_ref().map(|read| format!("^{read}"));
            let list = ["rev-list", "--ignore-missing", "--reverse", "--no-merges", MOST_COMMITS, commit];
            let commits =
                repository.ask(&Vec::from_iter(list.into_iter().chain(read.as_deref()))).unwrap_or_default();
            let compare = [&["diff-tree", "--stdin", "-r", "--no-commit-id"][..], &renames].concat();
            found = repository.fields(&compare, &format!("{commits}\n")).unwrap_or_default();
        }
        found.extend(
            repository
                .fields(&[&["diff-index", "--cached"][..], &renames, &[commit]].concat(), "")
                .unwrap_or_default(),
        );
        self.paths.extend(found.as_chunks().0.iter().map(|[_, old, new]| (old.clone(), new.clone())));
    }

    /// Where the file or the folder that was at `path` is now, if it has gone from there.
    pub fn follow(&self, root: &Path, path: &str) -> Option<String> {
        let is_gone = |path: &str| !root.join(path).exists();
        let steps =
            std::iter::successors(Some(path.to_owned()), |path| is_gone(path).then(|| self.step(path))?);
        steps.skip(1).take(LONGEST_CHAIN).find(|path| !is_gone(path))
    }

    /// A folder has gone where most of its files have.
    fn step(&self, path: &str) -> Option<String> {
        let (folder, mut votes) = (format!("{path}/"), BTreeMap::<&str, usize>::new());
        let within = self
            .paths
            .range(folder.clone()..)
            .map_while(|(old, new)| Some((old.strip_prefix(&folder)?, new)));
        for target in within.filter_map(|(name, new)| new.strip_suffix(name)?.strip_suffix('/')) {
            *votes.entry(target).or_default() += 1;
        }
        self.paths
            .get(path)
            .cloned()
            .or_else(|| Some(votes.into_iter().max_by_key(|(_, count)| *count)?.0.to_owned()))
    }
}
