//! `--from`: a memory that holds only some files, for one command.

use std::path::{Path, PathBuf};

use memcourt_core::{Actor, Door};
use memcourt_service::{Error, Home, ImportFiles, Models, Result, Service};

/// More records than this are searched by their words only: embedding them takes seconds.
const EMBEDDED_ON_THE_SPOT: usize = 100;

pub fn read_files(root: &Path, paths: &[PathBuf]) -> Result<Service> {
    let service = Service::transient(Some(root))?;
    // Nothing is stored, so the files speak with their own authority whoever is asking.
    let report = service.call(&Actor::person(Door::Cli), ImportFiles::new(paths.to_vec()))?;
    if report.added == 0 {
        let why = report
            .skipped
            .first()
            .map(|skipped| format!(" ({}: {})", skipped.path, skipped.reason))
            .unwrap_or_default();
        return Err(Error::invalid(format!(
            "there are no records to ask{why}; give --from a folder of decision records"
        )));
    }
    let embedder = Home::from_env()
        .ok()
        .filter(|_| report.added <= EMBEDDED_ON_THE_SPOT)
        .and_then(|home| Models::installed(home.models()));
    let service = service.with_models(embedder);
    service.embed(|_| true)?;
    Ok(service)
}
