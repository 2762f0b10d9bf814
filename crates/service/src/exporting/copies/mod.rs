//! The files that a memory has written outside its data folder: exports, backups and audits.
//!
//! They are listed so that an export replaces only its own, and so that `forget` reaches them. Forgetting only takes
//! words out of a copy. It never brings one up to date, which would put later cards where nobody asked for them.

mod ledger;
mod notes;

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use memcourt_core::{CardId, Digest, Message, State};
use memcourt_formats::{Erased, mermaid, rule_files, spreadsheet};
use memcourt_store::Snapshot;
use serde::{Deserialize, Serialize};

pub(crate) use self::notes::{erase_from_notes, without_erased_topic};
use crate::files::{self, Readers};
use crate::{Error, Result, Service};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum CopyKind {
    Ledger,
    /// A folder.
    Notes,
    Csv,
    Mermaid,
    /// A block in a file for agents.
    Rules,
    Audit,
}

#[derive(Serialize, Deserialize)]
struct Copy {
    path: OsString,
    /// Its place in the workspace, by which it is found after the workspace has moved.
    #[serde(default)]
    within: Option<OsString>,
    kind: CopyKind,
    /// Of a file that does not say whose it is, as it was written.
    digest: Option<Digest>,
}

/// One ledger's list, which one process has at a time.
pub(crate) struct Copies {
    /// `None` where the list cannot be written, as in a sandbox, which can still export.
    file: Option<(PathBuf, File)>,
    all: Vec<Copy>,
    root: Option<PathBuf>,
}

impl Copies {
    pub fn lock(service: &Service) -> Result<Self> {
        let root = service.root().map(Path::to_owned);
        let Some(path) = list_of(service)? else { return Ok(Self { file: None, all: Vec::new(), root }) };
        path.parent().map(files::create_private_folder).transpose().ok();
        let lock = File::create(path.with_extension("lock")).ok().filter(|file| file.lock().is_ok());
        Ok(Self { all: read(&path, service.root())?, file: lock.map(|lock| (path, lock)), root })
    }

    /// Whether `path` holds just what this memory last wrote there.
    pub fn is_unchanged(&self, path: &Path) -> bool {
        let digest = self.all.iter().find(|copy| copy.path == path).and_then(|copy| copy.digest);
        digest.is_some_and(|digest| fs::read(path).is_ok_and(|content| Digest::of(&[&content]) == digest))
    }

    /// Call it before writing, so that what an interruption leaves is found, and with the `content` afterwards.
    pub fn note(&mut self, path: &Path, kind: CopyKind, content: Option<&[u8]>) -> Result<()> {
        let digest = content.map(|content| Digest::of(&[content]));
        match self.all.iter_mut().find(|copy| copy.path == path) {
            Some(known) if known.kind == kind && digest.is_none() => return Ok(()),
            Some(known) => (known.kind, known.digest) = (kind, digest),
            None => {
                let within = self.root.as_ref().and_then(|root| path.strip_prefix(root).ok()).map(Into::into);
                self.all.push(Copy { path: path.into(), within, kind, digest });
            }
        }
        self.save()
    }

    fn save(&self) -> Result<()> {
        let content = serde_json::to_vec(&self.all).map_err(|error| Error::failed(error.to_string()))?;
        self.file.as_ref().map_or(Ok(()), |(path, _)| files::replace(path, &content))
    }
}

impl Service {
    /// Writes a hearing's audit, which quotes cards and so goes when one of them is forgotten.
    pub fn save_audit(&self, path: &Path, audit: &[u8]) -> Result<()> {
        let (mut copies, path) = (Copies::lock(self)?, self.destination(path)?);
        copies.note(&path, CopyKind::Audit, None)?;
        files::replace(&path, audit)?;
        copies.note(&path, CopyKind::Audit, Some(audit))
    }

    /// The copies that are still where they were written. Of a folder of notes, each file that is the card's note.
    pub(crate) fn copies_of(&self, card: CardId) -> Result<Vec<PathBuf>> {
        let mut found = Vec::new();
        for copy in list_of(self)?.map(|path| read(&path, self.root())).transpose()?.unwrap_or_default() {
            match copy.kind {
                CopyKind::Notes => {
                    found.extend(notes::files_of(card, Path::new(&copy.path), &self.store.read()?)?)
                }
                _ => found.extend(copy.with_duplicates()),
            }
        }
        found.sort();
        found.dedup();
        Ok(found)
    }

    /// Takes all that has been forgotten out of every copy. Gives a notice for each that is out of reach.
    pub(crate) fn erase_from_copies(&self) -> Result<Vec<Message>> {
        self.prune_sources(None)?;
        // A team's laptop is told that a card was erased, and not by which words to know its traces.
        if self.remote()?.is_some() {
            self.erase_excerpts_if(|_| true)?;
        }
        if let Some(workspace) = self.workspace() {
            files::remove_partial_files(&workspace.data_folder().join("outbox"))?;
        }
        if list_of(self)?.is_none_or(|path| !path.exists()) {
            return Ok(Vec::new());
        }
        let (mut copies, snapshot) = (Copies::lock(self)?, self.store.read()?);
        let (erased, mut notices, mut failures) = (erased_in(&snapshot)?, Vec::new(), Vec::new());
        let listed: BTreeSet<PathBuf> = copies.all.iter().map(|copy| PathBuf::from(&copy.path)).collect();
        for copy in &mut copies.all {
            let duplicates = copy.with_duplicates().into_iter().filter(|path| !listed.contains(path));
            let duplicates: Vec<Copy> =
                duplicates.map(|path| Copy { path: path.into(), within: None, ..*copy }).collect();
            let mut erase = |copy: &mut Copy| match copy.erase(&snapshot, &erased) {
                Ok(obstacle) => notices.extend(obstacle.map(|obstacle| {
                    format!("The words may remain in {}, which {obstacle}.", Path::new(&copy.path).display())
                })),
                Err(error) => failures.push(format!("{} ({error})", Path::new(&copy.path).display())),
            };
            duplicates.into_iter().for_each(|mut duplicate| erase(&mut duplicate));
            erase(copy);
        }
        // A folder that is missing may be on a drive that comes back.
        copies.all.retain(|copy| {
            Path::new(&copy.path).exists() || !Path::new(&copy.path).parent().is_some_and(Path::exists)
        });
        copies.save()?;
        if failures.is_empty() {
            return Ok(notices.into_iter().map(Message::new).collect());
        }
        Err(Error::failed(format!(
            "the card is forgotten, but its words remain in {}. Mend that and forget it again, or delete the copy",
            failures.join(" and ")
        )))
    }
}

impl Copy {
    /// The file if it is there, and those beside it that a sync tool or a file manager has named after it.
    fn with_duplicates(&self) -> Vec<PathBuf> {
        let own = Path::new(&self.path);
        let stem = own.file_stem().unwrap_or_default().as_encoded_bytes();
        let is_named_after_it = |path: &PathBuf| {
            let rest = path.file_stem().and_then(|name| name.as_encoded_bytes().strip_prefix(stem));
            path.extension() == own.extension()
                && rest.is_some_and(|rest| !rest.first().is_some_and(u8::is_ascii_alphanumeric))
                && path.is_file()
        };
        let beside = own.parent().and_then(|folder| fs::read_dir(folder).ok()).into_iter().flatten();
        beside.flatten().map(|entry| entry.path()).filter(is_named_after_it).collect()
    }

    /// Gives what keeps it out of reach, if anything does.
    fn erase(&mut self, snapshot: &Snapshot, erased: &Erased) -> Result<Option<&'static str>> {
        let path = Path::new(&self.path);
        let folder = path.parent().unwrap_or(path);
        files::remove_partial_files(folder)?;
        match self.kind {
            _ if !folder.exists() => {
                return Ok(Some("cannot be reached now. When it can, forget the card again"));
            }
            _ if !path.exists() => return Ok(None),
            CopyKind::Ledger => return ledger::erase_from(path, snapshot).map(|()| None),
            CopyKind::Notes => return erase_from_notes(path, snapshot).map(|_| None),
            CopyKind::Csv | CopyKind::Mermaid | CopyKind::Rules | CopyKind::Audit => {}
        }
        let content = fs::read(path).map_err(Error::io("read", path))?;
        let text = String::from_utf8_lossy(&content);
        let mut words =
            text.split(|c: char| !c.is_ascii_alphanumeric()).filter_map(|word| word.parse::<CardId>().ok());
        if !words.any(|id| {
            erased.cards.contains(&id) || (self.kind == CopyKind::Csv && erased.topics.contains(&id))
        }) {
            return Ok(None);
        }
        let is_as_written = self.digest == Some(Digest::of(&[&content]));
        let rest = match self.kind {
            // It is signed as a whole, so no part of it can go alone.
            CopyKind::Audit if is_as_written => {
                return fs::remove_file(path).map(|()| None).map_err(Error::io("remove", path));
            }
            CopyKind::Csv if is_as_written => {
                spreadsheet::without(&content, erased).map_err(Error::io("read", path))?
            }
            CopyKind::Rules if let Cow::Borrowed(text) = &text => {
                rule_files::without(text, erased).into_bytes()
            }
            CopyKind::Mermaid => mermaid::without(&text, erased).into_bytes(),
            _ => return Ok(Some("has been edited since it was written, and so is yours to mend")),
        };
        if rest != content {
            files::replace_readable_by(path, Readers::Usual, |out| {
                out.write_all(&rest).map_err(Error::io("write", path))
            })?;
            self.digest = is_as_written.then(|| Digest::of(&[&rest]));
        }
        Ok(None)
    }
}

pub(crate) fn erased_in(snapshot: &Snapshot) -> Result<Erased> {
    let mut erased = Erased::default();
    for event in snapshot.erasures_and_rotations()? {
        for change in &event.envelope.changes {
            if change.state == State::Forgotten {
                erased.cards.insert(change.card);
            } else if change.body.is_some_and(|body| body.seq == event.envelope.seq)
                && snapshot.card_in(&event, change)?.body.topic.is_none()
            {
                erased.topics.insert(change.card);
            }
        }
    }
    Ok(erased)
}

fn list_of(service: &Service) -> Result<Option<PathBuf>> {
    let Some(workspace) = service.workspace() else { return Ok(None) };
    Ok(Some(
        workspace
            .home()
            .folder()
            .join("copies")
            .join(format!("{}.json", service.store.read()?.head().ledger)),
    ))
}

fn read(path: &Path, root: Option<&Path>) -> Result<Vec<Copy>> {
    let read = files::read_if_present(path)?.map(|content| serde_json::from_slice(&content)).transpose();
    let mut all: Vec<Copy> = read.map(Option::unwrap_or_default).map_err(|_| {
        Error::failed(format!(
            "{} lists this memory's exports, and is damaged. Delete it, and export again",
            path.display()
        ))
    })?;
    for copy in all.iter_mut().filter(|copy| !Path::new(&copy.path).exists()) {
        let moved = root.zip(copy.within.as_ref()).map(|(root, within)| root.join(within));
        if let Some(moved) = moved.filter(|moved| moved.exists()) {
            copy.path = moved.into();
        }
    }
    Ok(all)
}
