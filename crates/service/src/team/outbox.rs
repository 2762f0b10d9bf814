//! Writes that wait for the server, one durable file each.

use std::fs;
use std::path::{Path, PathBuf};

use memcourt_core::ledger::Act;
use memcourt_core::limits::WAITING_WRITES;
use memcourt_core::{CardId, NextStep, Nonce, text};
use serde::Serialize;

use super::ProposalBatch;
use super::json_file::{decode, encode};
use crate::{Error, Result, files};

/// A write that nothing has ruled on yet.
#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Waiting {
    pub proposal: Nonce,
    pub act: Act,
    /// The card that it is about, or would make.
    pub card: CardId,
    /// The start of its text, or of its reason.
    pub label: String,
}

pub struct Outbox(PathBuf);

pub struct OutboxEntry {
    pub id: Nonce,
    place: u64,
    path: PathBuf,
}

impl Outbox {
    pub fn of(data_folder: &Path) -> Self {
        Self(data_folder.join("outbox"))
    }

    /// In the order in which they were written.
    pub fn entries(&self) -> Result<Vec<OutboxEntry>> {
        let files = match fs::read_dir(&self.0) {
            Err(error) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Vec::new()),
            other => other.map_err(Error::io("read", &self.0))?,
        };
        let mut entries = Vec::new();
        for file in files {
            let path = file.map_err(Error::io("read", &self.0))?.path();
            let named = path.file_stem().and_then(|stem| stem.to_str()?.split_once('-'));
            if let Some((Ok(place), Ok(id))) = named.map(|(place, id)| (place.parse(), id.parse())) {
                entries.push(OutboxEntry { id, place, path });
            }
        }
        entries.sort_by_key(|entry| (entry.place, entry.id));
        Ok(entries)
    }

    /// Returns once the batch is on the disk. A repeat of `id` keeps the first.
    pub fn post(&self, id: Nonce, mut batch: ProposalBatch) -> Result<OutboxEntry> {
        let mut earlier = self.entries()?;
        if let Some(at) = earlier.iter().position(|entry| entry.id == id) {
            return Ok(earlier.swap_remove(at));
        }
        if earlier.len() >= WAITING_WRITES {
            return Err(Error::failed(format!(
                "{WAITING_WRITES} writes wait for the server already, and this one was not kept"
            ))
            .then(NextStep::Sync));
        }
        batch.follows = earlier.iter().map(|entry| entry.id).collect();
        let place = earlier.last().map_or(0, |last| last.place.saturating_add(1));
        let path = self.0.join(format!("{place}-{id}.json"));
        files::create_private_folder(&self.0)?;
        files::create_exclusive(&path, &encode(&batch)?)?;
        files::sync_folder(&self.0)?;
        Ok(OutboxEntry { id, place, path })
    }
}

impl OutboxEntry {
    /// `None` once another process has delivered it.
    pub fn batch(&self) -> Result<Option<ProposalBatch>> {
        decode(&self.path, NextStep::DiscardWrite { proposal: self.id })
    }

    pub fn waiting(&self) -> Result<Option<Waiting>> {
        Ok(self.batch()?.and_then(|batch| batch.proposals.into_iter().next()).map(|proposal| {
            let words = proposal.action.draft().map(|draft| draft.body.headline()).or(proposal.reason);
            Waiting {
                proposal: self.id,
                act: proposal.action.act(),
                card: proposal.action.target().unwrap_or(CardId::of_proposal(&self.id)),
                label: text::excerpt(&words.unwrap_or_default(), 80).to_owned(),
            }
        }))
    }

    pub fn remove(&self) -> Result<()> {
        match fs::remove_file(&self.path) {
            Err(error) if error.kind() != std::io::ErrorKind::NotFound => {
                Err(Error::io("remove", &self.path)(error))
            }
            _ => Ok(()),
        }
    }
}
