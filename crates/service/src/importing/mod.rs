//! Stores what importers read, through the guard, in one transaction.

mod adopt;
mod again;
mod identity;
mod kept;
pub(crate) mod lineage;
mod links;
mod notes;
mod order;
mod origins;
mod privacy;
pub(crate) mod pulled;
mod reconcile;
mod removed;
mod report;
mod sources;
pub(crate) mod undo;

use std::path::{Path, PathBuf};

use memcourt_core::record::Record;
use memcourt_core::{Actor, GroupId, Message, NextStep, State, rivalry};
use memcourt_formats::{Overflow, ReadOptions, Reading, archive};

pub use self::adopt::{AdoptImport, Adopted};
pub use self::again::ImportRecordAgain;
pub use self::report::{ImportChange, ImportReport, ImportedCard};
pub use self::undo::{KeptCard, UndoImport, UndoReport};
use crate::writing::transaction::WriteTransaction;
use crate::{Error, Operation, Result, Service, Work, keys};

/// Past this many cards in the memory, looking for conflicts is left to `review`.
const CHECKED_FOR_CONFLICTS: usize = 5_000;

/// Imports files and folders, finding each one's format. An exported ledger is restored.
#[derive(Default)]
pub struct ImportFiles<'a> {
    /// With none, every source that a person has imported is read again.
    pub paths: Vec<PathBuf>,
    /// For files that were uploaded: the folder that holds them until this is done.
    pub uploaded_to: Option<PathBuf>,
    /// Report what would happen, and store nothing.
    pub dry_run: bool,
    /// Also take records whose cards were forgotten. Only a person may.
    pub include_forgotten: bool,
    pub read: ReadOptions<'a>,
    /// The reason for each change to a card, where its file gives none.
    pub why: Option<&'a str>,
    pub progress: Option<Progress<'a>>,
}

/// Is told the phase ("reading" or "storing"), how much of it is done, and how much there is.
pub type Progress<'a> = &'a (dyn Fn(&str, usize, usize) + Sync);

impl ImportFiles<'_> {
    pub fn new(paths: Vec<PathBuf>) -> Self {
        Self { paths, ..Self::default() }
    }

    fn tell(&self, phase: &str, done: usize, all: usize) {
        self.progress.iter().for_each(|progress| progress(phase, done, all));
    }
}

impl Operation for ImportFiles<'_> {
    type Response = ImportReport;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<ImportReport> {
        service.require_project()?;
        if self.paths.is_empty() && self.uploaded_to.is_none() {
            return service.import_again(actor, &self);
        }
        if let [path] = self.paths.as_slice()
            && memcourt_formats::is_ledger(path)
        {
            if service.is_barred_as_private(path) {
                return Err(Error::invalid(
                    privacy::refusal().reworded(|cause| format!("nothing was imported: {cause}")),
                ));
            }
            let (restored, states) = service.restore_ledger(actor, path, self.dry_run)?;
            let report = ImportReport {
                added: states.values().sum(),
                states,
                dry_run: self.dry_run,
                ..ImportReport::default()
            };
            return Ok(ImportReport { restored: Some(restored), ..report });
        }
        if let [path] = self.paths.as_slice()
            && archive::is_archive(path)
        {
            return service.import_archive(actor, path, &self);
        }
        let report = service.import_reading(actor, service.read_files(&self)?, &self)?;
        if actor.is_person() && !self.dry_run && self.uploaded_to.is_none() && report.has_read {
            service.note_sources(&self, report.import)?;
        }
        Ok(report)
    }

    fn messages(report: &mut ImportReport) -> Vec<&mut Message> {
        report.skipped.iter_mut().map(|file| &mut file.reason).chain(&mut report.warnings).collect()
    }

    fn failure(report: &ImportReport) -> Option<Error> {
        report.failure()
    }
}

impl Service {
    fn read_files(&self, request: &ImportFiles) -> Result<Reading> {
        let root = request.uploaded_to.as_deref().or(self.root());
        let root = root.ok_or_else(|| Error::invalid("this memory has no folder to import from"))?;
        let snapshot = self.store.read()?;
        // A look-up that fails only means that the file is read, and the next one reports it.
        let known = |digest| {
            request.uploaded_to.is_none() && reconcile::is_on_record(digest, &snapshot).unwrap_or(false)
        };
        let progress = |done, all| request.tell("reading", done, all);
        let reading = memcourt_formats::read_changed(root, &request.paths, request.read, &known, &progress);
        drop(snapshot);
        let mut reading = reading.map_err(|error| Error::invalid(error.to_string()))?;
        if request.uploaded_to.is_some() {
            // The files are gone after this request, so no card can cite one as its evidence.
            reading.records.iter_mut().for_each(|record| record.file = None);
            reading.is_uploaded = true;
        }
        Ok(reading)
    }

    /// What an archive holds is read as an uploaded folder is.
    fn import_archive(&self, actor: &Actor, path: &Path, request: &ImportFiles) -> Result<ImportReport> {
        let folder = tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let skipped = archive::unpack(path, folder.path())
            .map_err(|cause| Error::invalid(format!("nothing was imported: {name}: {cause}")))?;
        let request = ImportFiles {
            paths: vec![folder.path().into()],
            uploaded_to: Some(folder.path().into()),
            ..*request
        };
        let mut reading = self.read_files(&request)?;
        reading.skipped.extend(skipped);
        self.import_reading(actor, reading, &request)
    }

    /// Imports records that have been read already.
    fn import_reading(
        &self,
        actor: &Actor,
        mut reading: Reading,
        options: &ImportFiles,
    ) -> Result<ImportReport> {
        if options.include_forgotten {
            crate::workspace::require_person(actor, "bring back what was forgotten")?;
        }
        let has_read = self.hold_back(&mut reading, &self.store.read()?, options.include_forgotten)?;
        let Reading {
            records,
            overflows,
            skipped,
            warnings,
            without_status,
            notes,
            unchanged,
            rule_files,
            logs,
            is_uploaded,
        } = reading;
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
        let first_seq = transaction.snapshot().head().seq;
        let mut import = reconcile::Import::new(
            self,
            actor,
            batch,
            (&records, &overflows, is_uploaded),
            &transaction,
            options,
            report,
        )?;
        // Notes go first, so that a record which also has a note gets the ID that it has elsewhere.
        let first = notes.len();
        let all = first + records.len() + overflows.iter().map(Overflow::count).sum::<usize>();
        import.take_notes(notes, &mut transaction, &|done| options.tell("storing", done, all))?;
        let ordered = order::records_after_their_targets(&records);
        for (done, record) in ordered.into_iter().enumerate() {
            import.take(record, &mut transaction)?;
            options.tell("storing", first + done + 1, all);
        }
        for (done, record) in (first + records.len() + 1..).zip(overflowing(&overflows)) {
            import.take(&record?, &mut transaction)?;
            options.tell("storing", done, all);
        }
        for record in &records {
            import.link_from_stored_cards(record, &mut transaction)?;
        }
        for file in logs.iter().filter(|_| !is_uploaded) {
            import.retire_what_was_split(file, &mut transaction)?;
        }
        for file in rule_files.iter().filter(|_| !is_uploaded) {
            import.retire_removed_rules(file, &mut transaction)?;
        }
        let mut report = import.report;
        if options.dry_run || transaction.snapshot().head().seq == first_seq {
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
                Message::new(format!(
                    "{} current cards disagree, among them card {}",
                    conflict.len(),
                    conflict[0]
                ))
                .then(NextStep::Review)
                .then(rivalry::settling_step(conflict[conflict.len() - 1], conflict))
            }));
        }
        Ok(report)
    }
}

fn overflowing(overflows: &[Overflow]) -> impl Iterator<Item = Result<Record>> {
    let rows = overflows.iter().flat_map(Overflow::records);
    rows.map(|row| {
        row.map(|(_, record)| record).map_err(|error| Error::io("read", &std::env::temp_dir())(error))
    })
}
