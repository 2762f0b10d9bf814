//! Reads every source again, in one import.

use memcourt_core::view::ViewContext;
use memcourt_core::{Actor, CardId, Cards, Message};
use memcourt_formats::{ReadOptions, Reading};

use super::{ImportFiles, ImportReport};
use crate::{Error, Operation, Result, Service, Work};

/// Reads the file that a card was imported from again, as it was read then.
pub struct ImportRecordAgain(pub CardId);

impl Operation for ImportRecordAgain {
    type Response = ImportReport;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<ImportReport> {
        let view = service.view()?;
        let (card, holder) = (view.require(self.0)?, view.holding(self.0)?.service);
        let cited =
            view.evidence(&card).into_iter().next().filter(|_| card.body.is_from_its_first_evidence());
        let cited =
            cited.ok_or_else(|| Error::invalid("that card was not imported from a file that is here"))?;
        drop(view);
        let (path, sources) = (holder.evidence_root()?.join(cited.path), holder.sources()?);
        let source = sources.iter().rfind(|(place, _)| path.starts_with(place)).map(|(_, source)| source);
        let read = source.map(|source| ReadOptions { dates: source.dates, columns: &source.columns });
        let request = ImportFiles { read: read.unwrap_or_default(), ..ImportFiles::new(vec![path]) };
        holder.import_reading(actor, holder.read_files(&request)?, &request)
    }
}

impl Service {
    pub(super) fn import_again(&self, actor: &Actor, request: &ImportFiles) -> Result<ImportReport> {
        let (present, missing): (Vec<_>, Vec<_>) =
            self.sources()?.into_iter().partition(|(path, _)| path.exists());
        if present.is_empty() {
            return Err(Error::invalid(
                "nothing that was imported before is here to read again; name the files or folders to import",
            ));
        }
        // Those that were read alike are read together, so that their records can name each other.
        let mut groups: Vec<ImportFiles> = Vec::new();
        for (path, source) in &present {
            let read = ReadOptions { dates: source.dates, columns: &source.columns };
            match groups
                .iter_mut()
                .find(|group| (group.read.dates, group.read.columns) == (read.dates, read.columns))
            {
                Some(group) => group.paths.push(path.clone()),
                None => groups.push(ImportFiles {
                    paths: vec![path.clone()],
                    uploaded_to: None,
                    read,
                    ..*request
                }),
            }
        }
        let mut reading = Reading::default();
        for group in &groups {
            reading.append(self.read_files(group)?);
        }
        let gone = |(_, source): &(_, super::sources::Source)| {
            Message::new("it is not here any more, and its cards stay as they are").at(&source.path)
        };
        reading.warnings.extend(missing.iter().map(gone));
        if let Some(workspace) = self.workspace() {
            let is_new = |path: &String| {
                !present.iter().any(|(known, _)| {
                    let path = workspace.root().join(path);
                    path.starts_with(known) || known.starts_with(&path)
                })
            };
            let new =
                |path: String| Message::new("it has never been imported; name it to import it").at(&path);
            reading.warnings.extend(workspace.importable().into_iter().filter(is_new).map(new));
        }
        let report = self.import_reading(actor, reading, request)?;
        for group in groups.iter().filter(|_| actor.is_person() && !request.dry_run) {
            self.note_sources(group, report.import)?;
        }
        Ok(report)
    }
}
