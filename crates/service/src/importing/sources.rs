//! The files and folders that a person has imported, so that they can be read again.

use std::path::PathBuf;

use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Authority, Cards, GroupId, Lookup, State};
use memcourt_formats::{DateOrder, Mapping};
use serde::{Deserialize, Serialize};

use super::pulled::PulledFiles;
use crate::git::cache::Cached;
use crate::workspace::path_from;
use crate::{ImportFiles, Result, Service, Workspace, scopes};

#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Sources(pub Vec<Source>);

#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Source {
    /// From the workspace's top, unless it lies outside.
    pub path: String,
    /// Where Git stood when it was last read.
    pub commit: Option<String>,
    pub dates: Option<DateOrder>,
    pub columns: Vec<Mapping>,
    /// The import that first read it. Undoing that takes it off the list.
    first: Option<GroupId>,
    /// It is one file, and cards cite it. Its name may be a forgotten word, so it goes when the last of them does.
    is_cited: bool,
}

impl Cached for Sources {
    const FILE: &str = "sources.json";
}

impl Service {
    fn listing_workspace(&self) -> Option<&Workspace> {
        self.workspace().filter(|_| !self.is_private && !self.is_global())
    }

    pub(super) fn note_sources(&self, request: &ImportFiles, import: Option<GroupId>) -> Result<()> {
        let Some(workspace) = self.listing_workspace() else { return Ok(()) };
        let (Sources(mut sources), commit) =
            (Sources::load(workspace), workspace.git_position().and_then(|git| git.commit));
        for real in request.paths.iter().filter_map(|path| dunce::canonicalize(path).ok()) {
            let is_inside = real.starts_with(workspace.root());
            let path = if is_inside {
                path_from(workspace.root(), &real)
            } else {
                real.to_string_lossy().into_owned()
            };
            let known = sources.iter().position(|known| known.path == path).map(|at| sources.remove(at));
            sources.push(Source {
                is_cited: !self.store.read()?.find(&Lookup::Cites(path.clone()), State::ALL, 1)?.is_empty(),
                first: known.map_or(import, |known| known.first),
                commit: commit.clone(),
                dates: request.read.dates,
                columns: request.read.columns.to_vec(),
                path,
            });
        }
        Sources(sources).save(workspace);
        PulledFiles::default().save(workspace);
        self.pulled.take();
        Ok(())
    }

    /// Takes off the list what `undone` brought, and the files whose cards are all forgotten.
    pub(crate) fn prune_sources(&self, undone: Option<GroupId>) -> Result<()> {
        let Some(workspace) = self.listing_workspace() else { return Ok(()) };
        let (Sources(listed), mut kept) = (Sources::load(workspace), Vec::new());
        for source in &listed {
            let is_forgotten = source.is_cited
                && self.store.read()?.find(&Lookup::Cites(source.path.clone()), State::ALL, 1)?.is_empty();
            kept.extend(
                (!is_forgotten && (undone.is_none() || source.first != undone)).then(|| source.clone()),
            );
        }
        if kept.len() < listed.len() {
            Sources(kept).save(workspace);
            PulledFiles::default().save(workspace);
        }
        Ok(())
    }

    /// Every source with its place on disk. A memory that came from a backup has no list, and its cards name their files.
    pub(super) fn sources(&self) -> Result<Vec<(PathBuf, Source)>> {
        let Some(workspace) = self.listing_workspace() else { return Ok(Vec::new()) };
        let (Sources(mut sources), view) = (Sources::load(workspace), self.view()?);
        for card in view.snapshot.load(&Lookup::HasEvidence, State::ALL, NO_LIMIT)? {
            let is_a_persons =
                card.body.is_from_a_record() && card.authority > Authority::Agent && !card.is_withdrawn();
            let Some(file) =
                card.body.evidence.first().filter(|_| is_a_persons).map(|cited| cited.path.as_str())
            else {
                continue;
            };
            let is_listed = sources
                .iter()
                .any(|known| known.path.is_empty() || scopes::lineage(file).any(|path| path == known.path));
            if !is_listed && workspace.root().join(file).exists() {
                // A numbered record is one of a series, which its folder holds.
                let folder = file
                    .rsplit_once('/')
                    .filter(|_| card.body.number().is_some() && card.body.key.as_deref() == Some(file));
                sources.push(Source {
                    path: folder.map_or(file, |(folder, _)| folder).to_owned(),
                    ..Source::default()
                });
            }
        }
        let placed = |source: Source| {
            (workspace.root().join(view.renamed(&source.path).as_ref().unwrap_or(&source.path)), source)
        };
        Ok(sources.into_iter().map(placed).collect())
    }
}
