//! Queued writes that did not go as asked. Any command may have sent one, so each is kept until a person has seen it.

use std::fs;
use std::path::PathBuf;

use memcourt_core::court::OUTDATED_RULE;
use memcourt_core::{Actor, Nonce, Verdict};
use serde::Serialize;

use super::Remote;
use crate::{Result, Ruling, Workspace, files};

const FOLDER: &str = "refused";

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct Refusal {
    pub proposal: Nonce,
    pub reason: String,
    /// `None` if the server would not put it to its guard.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub ruling: Option<Ruling>,
    /// It is still in the outbox, and is sent again until it is discarded.
    pub waits: bool,
}

/// Unlike [`Remote::refusals`], it does not open the database.
pub fn has_unseen_refusals(workspace: &Workspace) -> bool {
    fs::read_dir(workspace.data_folder().join(FOLDER)).is_ok_and(|mut marks| marks.next().is_some())
}

impl Remote<'_> {
    /// Those that no person has seen, oldest first.
    pub fn refusals(&self) -> Result<Vec<Refusal>> {
        let (mut refusals, waiting) = (Vec::new(), self.outbox().entries()?);
        for (proposal, path) in self.marks() {
            let event = self.service.store.read()?.ruling_on(proposal)?;
            let ruling = event.map(|event| self.service.report(&event, &[])).transpose()?;
            let ruled = ruling.as_ref().map(|ruling| &ruling.record).and_then(|record| {
                record.validation.error.clone().or_else(|| Some(record.guard.as_ref()?.reason.clone()))
            });
            let reason = ruled.unwrap_or_else(|| fs::read_to_string(path).unwrap_or_default());
            refusals.push(Refusal {
                proposal,
                reason,
                ruling,
                waits: waiting.iter().any(|entry| entry.id == proposal),
            });
        }
        refusals.sort_by_key(|refusal| refusal.ruling.as_ref().map(|ruling| ruling.record.seq));
        Ok(refusals)
    }

    /// Does nothing for an agent, who may not pass them on.
    pub fn mark_seen(&self, actor: &Actor, proposals: impl IntoIterator<Item = Nonce>) {
        proposals.into_iter().filter(|_| actor.is_person()).for_each(|proposal| self.unmark(proposal));
    }

    pub(super) fn unseen_refusals(&self) -> usize {
        self.marks().count()
    }

    /// Keeps a mark for the write unless its ruling took it. The words stay in the ledger, where `forget` reaches them.
    pub(super) fn mark_if_refused(&self, proposal: Nonce, ruling: &Ruling) -> Result<()> {
        let is_held = ruling.record.guard.as_ref().is_some_and(|guard| {
            guard.verdict == Verdict::Repair && guard.rule.as_deref() == Some(OUTDATED_RULE)
        });
        if ruling.is_accepted() && !is_held {
            self.unmark(proposal);
            return Ok(());
        }
        self.mark(proposal, "its reason was erased")
    }

    pub(super) fn mark(&self, proposal: Nonce, reason: &str) -> Result<()> {
        files::create_private_folder(&self.folder.join(FOLDER))?;
        files::replace(&self.folder.join(FOLDER).join(proposal.to_string()), reason.as_bytes())
    }

    /// A mark that cannot be removed is only shown again.
    pub(super) fn unmark(&self, proposal: Nonce) {
        fs::remove_file(self.folder.join(FOLDER).join(proposal.to_string())).ok();
    }

    fn marks(&self) -> impl Iterator<Item = (Nonce, PathBuf)> {
        let files = fs::read_dir(self.folder.join(FOLDER)).into_iter().flatten().flatten();
        files.filter_map(|file| Some((file.file_name().to_str()?.parse().ok()?, file.path())))
    }
}
