//! Keeps a copy of what a card cites, on this machine alone, so that a change to it can be shown.
//!
//! A copy is a convenience: where one cannot be written or has been erased, Git is asked.

use std::fs;
use std::path::{Path, PathBuf};

use memcourt_core::{CardId, CardView, Digest, Kind, secrets};
use memcourt_search::traces::Vocabulary;

use crate::{Error, Result, Service, Workspace, files};

const FOLDER: &str = "cited";
const MOST_BYTES: usize = 1 << 20;
const MOST_FOR_A_CARD: usize = 20;

impl Service {
    fn excerpt_folder(&self) -> Option<PathBuf> {
        Some(self.workspace()?.data_folder().join(FOLDER))
    }

    fn excerpt_file(&self, card: CardId, cited: Digest) -> Option<PathBuf> {
        Some(self.excerpt_folder()?.join(format!("{card}.{cited:.16}")))
    }

    /// For a card that has just been written, and re-checked.
    pub(crate) fn keep_excerpts(&self, card: &CardView) {
        // A handoff cites all that a session touched, and nobody is asked whether it still holds.
        let Some(root) = self.root().filter(|_| card.kind != Kind::Handoff) else { return };
        for cited in card.evidence.iter().take(MOST_FOR_A_CARD).filter(|cited| !cited.has_drifted()) {
            let file = self.excerpt_file(card.id, cited.sha256).filter(|file| !file.exists());
            let lines = file.as_ref().and_then(|_| super::excerpt(root, cited, usize::MAX));
            if let Some((file, lines)) = file.zip(lines.filter(|lines| lines.len() <= MOST_BYTES)) {
                file.parent().map(files::create_private_folder);
                files::create_exclusive(&file, secrets::redact(&lines).text.as_bytes()).ok();
            }
        }
    }

    pub(super) fn kept_excerpt(&self, card: CardId, cited: Digest) -> Option<String> {
        fs::read_to_string(self.excerpt_file(card, cited)?).ok()
    }

    /// Erases the excerpts of `cards`, and every other that holds a trace of their words.
    pub(crate) fn erase_excerpts(&self, cards: &[CardId], vocabulary: &mut Vocabulary) -> Result<()> {
        self.erase_excerpts_if(|file| {
            let is_own = cards.iter().any(|card| file.file_stem().is_some_and(|name| name == card.as_str()));
            let overlap = fs::read_to_string(file).map(|lines| vocabulary.overlap(&[lines]));
            is_own || overlap.map_or(true, |overlap| vocabulary.is_mentioned(&overlap))
        })
    }

    pub(crate) fn erase_excerpts_if(&self, mut is_going: impl FnMut(&Path) -> bool) -> Result<()> {
        let Some(workspace) = self.workspace() else { return Ok(()) };
        // Any project may have cited a global card's words.
        let memories = if workspace.is_global() {
            entries_of(&workspace.home().workspaces())?
        } else {
            vec![workspace.data_folder()]
        };
        for folder in memories.iter().map(|memory| memory.join(FOLDER)).filter(|folder| folder.exists()) {
            for file in entries_of(&folder)?.into_iter().filter(|file| is_going(file)) {
                fs::remove_file(&file).map_err(Error::io("remove", &file))?;
            }
        }
        Ok(())
    }
}

impl Workspace {
    /// After a recovery, which may have dropped the cards that they belong to.
    pub(crate) fn erase_all_excerpts(&self) -> Result<()> {
        let folder = self.data_folder().join(FOLDER);
        if folder.exists() {
            fs::remove_dir_all(&folder).map_err(Error::io("remove", &folder))?
        }
        Ok(())
    }
}

fn entries_of(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    entries.map_err(Error::io("read", folder))
}
