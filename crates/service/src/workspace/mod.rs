//! Which memory a folder has.
//!
//! A marker in the folder names the memory, and the memory lists the markers that may name it. So
//! a moved folder keeps its memory, while a copy, or a marker that a repository brings, has none.

pub mod agent_shell;

pub mod home;
mod init;
mod offered;

use std::fs;
use std::path::{Path, PathBuf};

use memcourt_core::card::GitPosition;
use memcourt_core::{Actor, GroupId, Message, NextStep};
use serde::{Deserialize, Serialize};

use crate::git::Repository;
use crate::{Error, ErrorKind, Home, Result, files};

const GLOBAL: GroupId = GroupId([0; _]);
const MARKER_IN_GIT: &str = "memcourt-id";
const MARKER_OUTSIDE_GIT: &str = ".memcourt-id";

/// A folder with a memory.
#[derive(Debug, Clone)]
pub struct Workspace {
    pub(crate) home: Home,
    pub(crate) id: GroupId,
    place: ProjectFolder,
}

/// A memory in the data folder.
#[derive(Debug, Clone, Serialize)]
pub struct Known {
    pub id: GroupId,
    /// The folders that use it now.
    pub paths: Vec<PathBuf>,
    /// Where it was used before those folders were moved or removed.
    pub former_paths: Vec<PathBuf>,
}

/// A Git work tree, or a plain folder.
#[derive(Debug, Clone)]
struct ProjectFolder {
    root: PathBuf,
    repository: Option<Repository>,
    /// The folder that it was looked for from, as a path from `root`.
    within: String,
}

#[derive(Debug, Default, Serialize, Deserialize)]
struct Registration {
    markers: Vec<String>,
}

impl Workspace {
    /// The workspace that holds `folder`, if there is one. A submodule with no memory has that of the project around it.
    pub fn find(home: &Home, folder: &Path) -> Result<Option<Self>> {
        let mut places =
            std::iter::successors(Some(ProjectFolder::holding(folder)?), ProjectFolder::around_submodule);
        places.find_map(|place| Self::at(home, place).transpose()).transpose()
    }

    /// The person's global cards as a workspace of their own, seen from `folder`. Its ledger may not exist yet.
    pub fn global(home: &Home, folder: &Path) -> Result<Self> {
        Ok(Self { home: home.clone(), id: GLOBAL, place: ProjectFolder::holding(folder)? })
    }

    /// The top of the work tree that holds `folder`, whether or not it has a memory.
    pub fn top_of(folder: &Path) -> Result<PathBuf> {
        Ok(ProjectFolder::holding(folder)?.root)
    }

    pub fn is_global(&self) -> bool {
        self.id == GLOBAL
    }

    /// The name of its folder.
    pub fn name(&self) -> String {
        self.root().file_name().unwrap_or(self.root().as_os_str()).to_string_lossy().into_owned()
    }

    pub fn last_written(&self) -> Option<std::time::SystemTime> {
        // Its signed head is replaced after each write.
        fs::metadata(self.home.location(self.id).trust).and_then(|folder| folder.modified()).ok()
    }

    pub fn has_ledger(&self) -> bool {
        self.home.location(self.id).database.exists()
    }

    /// [`Workspace::require`], or in a folder with no memory the global cards, if there are any.
    pub fn require_or_global(home: &Home, folder: &Path) -> Result<Self> {
        Self::require(home, folder).or_else(|error| {
            let global =
                (error.kind() == ErrorKind::NoMemory).then(|| Self::global(home, folder)).transpose()?;
            global.filter(Self::has_ledger).ok_or(error)
        })
    }

    pub(crate) fn to_global(&self) -> Self {
        Self { id: GLOBAL, ..self.clone() }
    }

    fn at(home: &Home, place: ProjectFolder) -> Result<Option<Self>> {
        let Some((marker, id)) = place.marked() else { return Ok(None) };
        let Some(mut registration) = Registration::read(home, id)? else { return Ok(None) };
        if !registration.markers.contains(&spelled(&marker)) {
            let Some(vacated) =
                registration.markers.iter_mut().find(|known| id_in(Path::new(known)) != Some(id))
            else {
                return Ok(None);
            };
            *vacated = spelled(&marker);
            // A reader in a sandbox cannot note the move; the next one that can will.
            registration.write(home, id).ok();
        }
        Ok(Some(Self { home: home.clone(), id, place }))
    }

    /// [`Workspace::find`], with an error that says how to get one.
    pub fn require(home: &Home, folder: &Path) -> Result<Self> {
        Self::find(home, folder)?.ok_or_else(|| {
            let copied = ProjectFolder::holding(folder)
                .ok()
                .and_then(|place| place.marked())
                .filter(|(_, id)| home.workspace(*id).exists());
            let message = match copied {
                Some((_, memory)) => Message::new("this folder is a copy, and has no memory of its own")
                    .then(NextStep::Attach { memory })
                    .then(NextStep::Init),
                None => Message::new("this folder has no memory")
                    .then(NextStep::Init)
                    .then(NextStep::ListMemories),
            };
            Error::new(ErrorKind::NoMemory, message)
        })
    }

    /// Has `folder` share an existing memory, named by its ID or by a folder that uses it.
    pub fn attach(home: &Home, folder: &Path, memory: &str, actor: &Actor) -> Result<Self> {
        require_person(actor, "attach a folder to a memory")?;
        let by_path = || Self::find(home, Path::new(memory)).ok().flatten().map(|other| other.id);
        let id = memory.parse().ok().or_else(by_path);
        let Some((id, registration)) =
            id.zip(id.map(|id| Registration::read(home, id)).transpose()?.flatten())
        else {
            let known: Vec<String> = Self::all(home)?.iter().map(|known| known.id.to_string()).collect();
            let near = crate::reading::names::did_you_mean(memory, known.iter().map(String::as_str));
            return Err(Error::new(ErrorKind::NotFound, format!("there is no memory `{memory}`{near}"))
                .then(NextStep::ListMemories));
        };
        let workspace = Self { home: home.clone(), id, place: ProjectFolder::holding(folder)? };
        workspace.mark(registration)?;
        Ok(workspace)
    }

    /// Every memory in the data folder.
    pub fn all(home: &Home) -> Result<Vec<Known>> {
        let folders = fs::read_dir(home.workspaces()).into_iter().flatten().flatten();
        let mut known = Vec::new();
        for id in folders.filter_map(|entry| entry.file_name().to_str()?.parse::<GroupId>().ok()) {
            let Some(registration) = Registration::read(home, id)? else { continue };
            let (used, former): (Vec<_>, Vec<_>) =
                registration.markers.iter().map(Path::new).partition(|marker| id_in(marker) == Some(id));
            let folders = |markers: Vec<&Path>| markers.into_iter().filter_map(folder_of).collect();
            known.push(Known { id, paths: folders(used), former_paths: folders(former) });
        }
        known.sort_by(|a, b| (&a.paths, a.id).cmp(&(&b.paths, b.id)));
        Ok(known)
    }

    pub fn id(&self) -> GroupId {
        self.id
    }

    pub fn home(&self) -> &Home {
        &self.home
    }

    /// The top of this work tree, which evidence paths are relative to.
    pub fn root(&self) -> &Path {
        &self.place.root
    }

    /// Where this memory's files are kept.
    pub fn data_folder(&self) -> PathBuf {
        self.home.workspace(self.id)
    }

    /// The folder that the reader is in, as a path from the top.
    pub(crate) fn folder_within(&self) -> &str {
        &self.place.within
    }

    /// The top of the work tree that holds `path`, which may be a linked one within this.
    pub fn root_for<'a>(&'a self, path: &'a Path) -> &'a Path {
        let is_linked = |folder: &&Path| {
            let shares_repository =
                |own: &Repository| Repository::at(folder).is_some_and(|other| other.common == own.common);
            *folder != self.root()
                && folder.join(".git").exists()
                && self.repository().is_some_and(shares_repository)
        };
        path.ancestors()
            .skip(1)
            .take_while(|folder| *folder != self.root())
            .find(is_linked)
            .unwrap_or(self.root())
    }

    pub(crate) fn repository(&self) -> Option<&Repository> {
        self.place.repository.as_ref().filter(|_| !self.is_global())
    }

    pub(crate) fn git_branch(&self) -> Option<String> {
        self.repository()?.branch()
    }

    pub(crate) fn git_position(&self) -> Option<GitPosition> {
        self.repository().map(Repository::position)
    }

    fn mark(&self, mut registration: Registration) -> Result<()> {
        let marker = self.place.markers().swap_remove(0);
        if !registration.markers.contains(&spelled(&marker)) {
            registration.markers.push(spelled(&marker));
        }
        registration.write(&self.home, self.id)?;
        // The memory that this folder had must not take the change for a move, and go to some copy.
        if let Some(old) = id_in(&marker).filter(|old| *old != self.id)
            && let Some(mut left) = Registration::read(&self.home, old)?
        {
            left.markers.retain(|known| *known != spelled(&marker));
            left.write(&self.home, old)?;
        }
        files::replace(&marker, format!("{}\n", self.id).as_bytes())
    }
}

impl ProjectFolder {
    /// The nearest Git work tree or marked folder at or above `folder`; failing that, `folder`.
    fn holding(folder: &Path) -> Result<Self> {
        let folder = dunce::canonicalize(folder).map_err(Error::io("find", folder))?;
        for root in folder.ancestors() {
            let repository = Repository::at(root);
            if repository.is_some() || root.join(MARKER_OUTSIDE_GIT).exists() {
                return Ok(Self { root: root.to_owned(), repository, within: path_from(root, &folder) });
            }
        }
        Ok(Self { root: folder, repository: None, within: String::new() })
    }

    fn around_submodule(&self) -> Option<Self> {
        let (own, outer) = (self.repository.as_ref()?, Self::holding(self.root.parent()?).ok()?);
        let within = path_from(&outer.root, &self.root.join(&self.within));
        own.is_submodule_of(outer.repository.as_ref()?).then_some(Self { within, ..outer })
    }

    /// Where a marker may be, the proper place first. A folder may have come under Git since its `init`.
    fn markers(&self) -> Vec<PathBuf> {
        let in_git = self.repository.iter().map(|repository| repository.common.join(MARKER_IN_GIT));
        in_git.chain([self.root.join(MARKER_OUTSIDE_GIT)]).collect()
    }

    fn marked(&self) -> Option<(PathBuf, GroupId)> {
        self.markers().into_iter().find_map(|marker| id_in(&marker).map(|id| (marker, id)))
    }
}

impl Registration {
    fn path(home: &Home, id: GroupId) -> PathBuf {
        home.workspace(id).join("workspace.json")
    }

    fn read(home: &Home, id: GroupId) -> Result<Option<Self>> {
        let path = Self::path(home, id);
        let content = files::read_if_present(&path)?;
        // A mangled list only loses track of folders, which `attach` puts right.
        Ok(content.map(|content| serde_json::from_slice(&content).unwrap_or_default()))
    }

    fn write(&self, home: &Home, id: GroupId) -> Result<()> {
        let content = serde_json::to_vec_pretty(self).map_err(|error| Error::failed(error.to_string()))?;
        files::replace(&Self::path(home, id), &content)
    }
}

pub fn require_person(actor: &Actor, act: &str) -> Result<()> {
    match actor.is_person() {
        true => Ok(()),
        false => Err(Error::new(
            ErrorKind::Refused,
            format!("only a person may {act}; ask one to do it in their own terminal"),
        )),
    }
}

fn id_in(marker: &Path) -> Option<GroupId> {
    // A repository could bring a marker that is huge, or a link to a device.
    fs::metadata(marker).ok().filter(|file| file.is_file() && file.len() <= 8192)?;
    fs::read_to_string(marker).ok()?.lines().next()?.trim().parse().ok()
}

/// With `/` between its parts.
pub(crate) fn path_from(root: &Path, path: &Path) -> String {
    Vec::from_iter(path.strip_prefix(root).unwrap_or(path).iter().map(|part| part.to_string_lossy()))
        .join("/")
}

fn spelled(marker: &Path) -> String {
    marker.to_string_lossy().into_owned()
}

fn folder_of(marker: &Path) -> Option<PathBuf> {
    let folder = marker.parent()?;
    Some(if folder.ends_with(".git") { folder.parent()? } else { folder }.to_owned())
}
