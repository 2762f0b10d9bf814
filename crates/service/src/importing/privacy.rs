//! Keeps what a private export wrote, and what was forgotten, out of an import.

use std::collections::BTreeSet;
use std::path::Path;

use memcourt_core::{CardId, Cards, GroupId, Message, NextStep};
use memcourt_formats::{Reading, Skipped};
use memcourt_store::{Snapshot, Store};

use crate::recovery::backup::PRIVATE_FILE;
use crate::recovery::ledger_file::first_line;
use crate::service::PATIENCE;
use crate::{Home, Result, Service};

pub(super) fn refusal() -> Message {
    Message::new("it holds private cards, which never become shared").then(NextStep::ImportAsPrivate)
}

impl Home {
    /// An export in format 1 has no mark, so one of a ledger that is private on this machine counts too.
    pub(crate) fn is_private_ledger(&self, file: &Path) -> bool {
        let is_pinned = |ledger: &str, private: bool| {
            let trust = |id| if private { self.private_location(id).trust } else { self.location(id).trust };
            self.memories().any(|id| trust(id).join(ledger).exists())
        };
        first_line(file).is_some_and(|(first, marks)| {
            let pin = format!("{}.json", first.envelope.ledger);
            marks.private
                || file.ends_with(PRIVATE_FILE)
                || (is_pinned(&pin, true) && !is_pinned(&pin, false))
        })
    }

    fn memories(&self) -> impl Iterator<Item = GroupId> {
        let folders = std::fs::read_dir(self.workspaces()).into_iter().flatten().flatten();
        folders.filter_map(|entry| entry.file_name().to_str()?.parse().ok())
    }

    /// Those of `cards` that are in a private ledger on this machine.
    fn private_among(&self, cards: &BTreeSet<CardId>) -> BTreeSet<CardId> {
        let stores = self.memories().filter_map(|id| Store::open(&self.private_location(id), PATIENCE).ok());
        let held = |store: Store| {
            let snapshot = store.read().ok()?;
            Some(
                cards
                    .iter()
                    .copied()
                    .filter(|id| snapshot.card(*id).is_ok_and(|card| card.is_some()))
                    .collect::<Vec<_>>(),
            )
        };
        stores.filter_map(held).flatten().collect()
    }
}

impl Service {
    pub(super) fn is_barred_as_private(&self, ledger: &Path) -> bool {
        let is_marked = || first_line(ledger).is_some_and(|(_, marks)| marks.private);
        // A memory with no folder is gone when the question has been answered.
        !self.is_private
            && self.workspace().map_or_else(
                || self.root().is_none() && is_marked(),
                |workspace| workspace.home().is_private_ledger(ledger),
            )
    }

    /// Moves each file with private cards to the skipped. So too each exported card that has been forgotten in another
    /// memory on this machine, unless `include_forgotten`. Says whether anything that could be read is left.
    pub(super) fn hold_back(
        &self,
        reading: &mut Reading,
        snapshot: &Snapshot,
        include_forgotten: bool,
    ) -> Result<bool> {
        let mut unknown = BTreeSet::new();
        for id in reading
            .notes
            .iter()
            .map(|(_, note)| note.id)
            .chain(reading.records.iter().filter_map(|record| record.card))
        {
            unknown.extend(snapshot.card(id)?.is_none().then_some(id));
        }
        let (mut private, mut forgotten) = (BTreeSet::new(), BTreeSet::new());
        if let Some(workspace) = self.workspace().filter(|_| !unknown.is_empty()) {
            private = workspace.home().private_among(&unknown);
            if !include_forgotten {
                forgotten = &workspace.home().location(workspace.id()).cards_forgotten_anywhere()? & &unknown;
            }
        }
        let is_shared = !self.is_private && (self.workspace().is_some() || self.root().is_none());
        let (mut held, mut has_read) = (BTreeSet::new(), reading.unchanged > 0);
        let mut keeps = |file: &str, card: Option<CardId>, is_marked: bool| {
            let is_private = is_shared && (is_marked || card.is_some_and(|id| private.contains(&id)));
            let forgotten = card.filter(|id| forgotten.contains(id));
            let reason = forgotten
                .map(|id| Message::new(format!("card {id} was forgotten")).then(NextStep::IncludeForgotten));
            let reason = is_private.then(refusal).or(reason);
            has_read |= !is_private;
            let is_kept = reason.is_none();
            held.extend(reason.map(|reason| (file.to_owned(), reason)));
            is_kept
        };
        reading.notes.retain(|(path, note)| {
            keeps(path, Some(note.id).filter(|_| note.seed.is_some()), note.is_private)
        });
        reading.records.retain(|record| {
            keeps(record.origin.as_deref().unwrap_or_default(), record.card, record.is_private)
        });
        reading.skipped.extend(held.into_iter().map(|(path, reason)| Skipped::new(path, reason)));
        Ok(has_read)
    }
}
