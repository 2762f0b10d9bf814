//! Stores what importers read, through the guard, in one transaction.

pub(crate) mod lineage;
mod notes;
mod order;
mod origins;
mod privacy;
mod reconcile;
mod undo;

use std::collections::BTreeMap;
use std::path::PathBuf;

use memcourt_core::{Actor, CardId, GroupId, State};
use memcourt_formats::{ReadOptions, Reading, Skipped};
use serde::Serialize;

pub use self::undo::{KeptCard, UndoReport};
use crate::writing::submit::WriteTransaction;
use crate::{Error, Result, Service, Verification, keys, verify_ledger_file};

/// Past this many cards in the memory, looking for conflicts is left to `review`.
const CHECKED_FOR_CONFLICTS: usize = 5_000;

#[derive(Clone, Copy)]
pub struct ImportOptions<'a> {
    /// Report what would happen, and store nothing.
    pub dry_run: bool,
    /// Also take records whose cards were forgotten. Only a person may.
    pub include_forgotten: bool,
    pub read: ReadOptions<'a>,
    /// The reason for each change to a card, where its file gives none.
    pub why: Option<&'a str>,
    /// Told the phase ("reading" or "storing"), how much of it is done, and how much there is.
    pub progress: &'a (dyn Fn(&str, usize, usize) + Sync),
}

impl Default for ImportOptions<'_> {
    fn default() -> Self {
        Self {
            dry_run: false,
            include_forgotten: false,
            read: ReadOptions::default(),
            why: None,
            progress: &|_, _, _| {},
        }
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct ImportReport {
    pub added: usize,
    pub updated: usize,
    pub unchanged: usize,
    pub skipped: Vec<Skipped>,
    pub warnings: Vec<String>,
    /// Names this import, if it stored anything.
    pub import: Option<GroupId>,
    /// The added cards, by state.
    pub states: BTreeMap<State, usize>,
    /// Records that state no status, and so were read as current.
    pub without_status: usize,
    /// Records that the guard turned into proposals, for a person to review.
    pub held: usize,
    /// What changed in each updated card.
    pub changes: Vec<ImportChange>,
    pub dry_run: bool,
    /// Whether any file gave a record, new or not.
    #[serde(skip)]
    has_read: bool,
    /// When the file was an exported ledger: whose it is.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub restored: Option<Verification>,
}

impl ImportReport {
    /// The error to end with if nothing at all could be read.
    pub fn failure(&self) -> Option<Error> {
        let cause = match self.skipped.as_slice() {
            _ if self.has_read || self.restored.is_some() => return None,
            [] => {
                "no file there holds a record; name records, notes, a table or an exported ledger".to_owned()
            }
            [only] => format!("{}: {}", only.path, only.reason),
            [first, rest @ ..] => format!("{}: {} (and {} more)", first.path, first.reason, rest.len()),
        };
        Some(Error::invalid(format!("nothing was imported: {cause}")))
    }
}

#[derive(Debug, Clone, PartialEq, Serialize)]
pub struct ImportChange {
    pub card: CardId,
    pub key: Option<String>,
    /// Such as "text" or "state: current → superseded".
    pub changed: Vec<String>,
}

impl Service {
    /// Imports files and folders, finding each one's format. An exported ledger is restored.
    pub fn import(&self, actor: &Actor, paths: &[PathBuf], options: ImportOptions) -> Result<ImportReport> {
        if let [path] = paths
            && memcourt_formats::is_ledger(path)
        {
            if self.is_barred_as_private(path) {
                return Err(Error::invalid(format!("nothing was imported: {}", privacy::PRIVATE)));
            }
            let restored =
                if options.dry_run { verify_ledger_file(path)? } else { self.restore_ledger(actor, path)? };
            let states = if options.dry_run { BTreeMap::new() } else { self.tally()?.states };
            let report = ImportReport {
                added: states.values().sum(),
                states,
                dry_run: options.dry_run,
                ..ImportReport::default()
            };
            return Ok(ImportReport { restored: Some(restored), ..report });
        }
        let root = self.root().ok_or_else(|| Error::invalid("this memory has no folder to import from"))?;
        let snapshot = self.store.read()?;
        // A look-up that fails only means that the file is read, and the next one reports it.
        let known = |digest| reconcile::is_on_record(digest, &snapshot).unwrap_or(false);
        let progress = |done, all| (options.progress)("reading", done, all);
        let reading = memcourt_formats::read_changed(root, paths, options.read, &known, &progress);
        drop(snapshot);
        self.import_reading(actor, reading.map_err(|error| Error::invalid(error.to_string()))?, options)
    }

    /// Imports records that have been read already.
    pub fn import_reading(
        &self,
        actor: &Actor,
        mut reading: Reading,
        options: ImportOptions,
    ) -> Result<ImportReport> {
        if options.include_forgotten {
            crate::workspace::require_person(actor, "bring back what was forgotten")?;
        }
        let has_read = self.hold_back(&mut reading, &self.store.read()?, options.include_forgotten)?;
        let Reading { records, skipped, warnings, without_status, notes, unchanged, is_uploaded } = reading;
        let report = ImportReport {
            has_read,
            unchanged,
            skipped,
            warnings,
            without_status,
            dry_run: options.dry_run,
            ..ImportReport::default()
        };
        let batch = GroupId(keys::random()?);
        let mut transaction = WriteTransaction::relayed(self)?;
        let first_seq = transaction.writer.snapshot().head().seq;
        let mut import = reconcile::Import::new(
            self,
            actor,
            batch,
            (&records, is_uploaded),
            &transaction,
            options,
            report,
        )?;
        // Notes go first, so that a record which also has a note gets the ID that it has elsewhere.
        let (first, all) = (notes.len(), notes.len() + records.len());
        import.take_notes(notes, &mut transaction, &|done| (options.progress)("storing", done, all))?;
        let ordered = order::records_after_their_targets(&records);
        for (done, record) in ordered.into_iter().enumerate() {
            import.take(record, &mut transaction)?;
            (options.progress)("storing", first + done + 1, all);
        }
        let mut report = import.report;
        if options.dry_run || transaction.writer.snapshot().head().seq == first_seq {
            return Ok(report);
        }
        transaction.commit()?;
        if options.include_forgotten {
            self.store.accept_unrecognised_tombstones()?;
        }
        report.import = Some(batch);
        let view = self.view()?;
        if view.snapshot.count(&[State::Current])? <= CHECKED_FOR_CONFLICTS {
            report.warnings.extend(view.conflicts()?.iter().map(|conflict| {
                let settle = memcourt_core::rivalry::settling_command(conflict[conflict.len() - 1], conflict);
                format!(
                    "{} current cards disagree; see `memcourt review`, or if the last is right: {settle}",
                    conflict.len()
                )
            }));
        }
        Ok(report)
    }
}
