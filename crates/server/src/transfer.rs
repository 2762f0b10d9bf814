//! Import by upload, and export by download.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufWriter, Read, Seek, Write};
use std::path::{Path, PathBuf};

use axum::body::{Body, Bytes};
use axum::extract::Multipart;
use axum::extract::multipart::MultipartError;
use axum::http::{StatusCode, header};
use axum::response::IntoResponse;
use memcourt_core::date::DateOrder;
use memcourt_core::limits::{UPLOAD_BYTES, UPLOAD_FILES};
use memcourt_core::{Actor, words};
use memcourt_formats::{Mapping, ReadOptions, Skipped};
use memcourt_service::{
    Error, ErrorKind, ExportTo, FileFormat, ImportFiles, ImportReport, RenderNotes, Result, Service,
};

use crate::Role;
use crate::caller::Caller;
use crate::memories::WorkQueue;
use crate::problem::{Problem, Reply};

words! {
    /// What an export holds.
    #[derive(Default)]
    Format, "format" {
        #[default]
        Ledger = "ledger",
        Markdown = "markdown",
        Csv = "csv",
    }
}

/// The field in which a page that asks about a file hands it back: its content in hexadecimal, a colon and its name.
const KEPT_FILE: &str = "kept_file";
/// The field that names a column, as `PART=COLUMN`. One called `map:PART` holds only the column.
const MAP: &str = "map";
/// A larger file has to be chosen again.
const MOST_KEPT_BYTES: usize = 4 << 20;

/// A multipart form: its files by name, and its other fields.
#[derive(Clone, Default)]
pub struct Upload {
    files: Vec<(String, Bytes)>,
    fields: Vec<(String, String)>,
}

impl Upload {
    pub async fn receive(mut form: Multipart) -> Reply<Self> {
        let mut upload = Self::default();
        while let Some(part) = form.next_field().await.map_err(unreadable)? {
            if upload.files.len() + upload.fields.len() >= UPLOAD_FILES {
                return Err(Problem::invalid(format!(
                    "an upload holds at most {UPLOAD_FILES} files; split it"
                )));
            }
            let field = part.name().unwrap_or_default().to_owned();
            match part.file_name().map(str::to_owned) {
                // What a browser sends for a picker in which nothing was chosen.
                Some(name) if name.is_empty() => {}
                Some(name) => upload.files.push((name, part.bytes().await.map_err(unreadable)?)),
                None if field == KEPT_FILE => {
                    let kept = part.text().await.map_err(unreadable)?;
                    let file = kept.split_once(':').and_then(|(content, name)| {
                        Some((name.to_owned(), hex::decode(content).ok()?.into()))
                    });
                    upload.files.push(
                        file.ok_or_else(|| Problem::invalid("the form has lost its file; choose it again"))?,
                    );
                }
                None => upload.fields.push((field, part.text().await.map_err(unreadable)?)),
            }
        }
        Ok(upload)
    }

    pub fn field(&self, name: &str) -> Option<&str> {
        self.fields
            .iter()
            .rfind(|(field, value)| field == name && !value.is_empty())
            .map(|(_, value)| value.as_str())
    }

    pub fn has_files(&self) -> bool {
        !self.files.is_empty()
    }

    /// The fields that would send this upload again, or only its file `path`. `None` if it is too large for that.
    pub fn as_fields(&self, path: Option<&str>) -> Option<Vec<(String, String)>> {
        let files =
            Vec::from_iter(self.files.iter().filter(|(name, _)| path.is_none_or(|path| name == path)));
        let bytes: usize = files.iter().map(|(_, content)| content.len()).sum();
        let kept = files
            .iter()
            .map(|(name, content)| (KEPT_FILE.into(), format!("{}:{name}", hex::encode(content))));
        (!files.is_empty() && bytes <= MOST_KEPT_BYTES).then(|| kept.collect())
    }

    /// The fields that say how its files are to be read.
    pub fn choices(&self) -> impl Iterator<Item = &(String, String)> {
        let is_choice =
            |name: &str| name.starts_with(MAP) || ["dates", "include_forgotten", "private"].contains(&name);
        self.fields.iter().filter(move |(name, value)| is_choice(name) && !value.is_empty())
    }

    /// A later field counts for more than an earlier one.
    fn columns(&self) -> Result<Vec<Mapping>> {
        let mut named = BTreeMap::new();
        for (name, value) in self.choices().filter(|(name, _)| name.starts_with(MAP)) {
            let mapping =
                name.split_once(':').map_or_else(|| value.clone(), |(_, part)| format!("{part}={value}"));
            named.insert(if name == MAP { value } else { name }, mapping.parse().map_err(Error::invalid)?);
        }
        Ok(named.into_values().collect())
    }

    /// The report may be one of nothing having been read.
    pub async fn import(self, caller: &Caller, dry_run: bool) -> Reply<ImportReport> {
        if !self.has_files() {
            return Err(Problem::invalid("the upload holds no file; choose at least one"));
        }
        let may_restore = caller.role == Role::Admin;
        caller.write(move |service, actor| self.store(service, actor, may_restore, dry_run)).await
    }

    fn store(
        self,
        service: &Service,
        actor: &Actor,
        may_restore: bool,
        dry_run: bool,
    ) -> Result<ImportReport> {
        let scratch = tempfile::tempdir().map_err(Error::io("create a folder in", &std::env::temp_dir()))?;
        let (mut saved, mut skipped) = (Vec::new(), Vec::new());
        for (name, content) in &self.files {
            match save(scratch.path(), name, content) {
                Err(error) if error.kind() == ErrorKind::Invalid && self.files.len() > 1 => skipped
                    .push(Skipped::new(memcourt_core::text::excerpt(name, 200), error.message().clone())),
                path => saved.push(path?),
            }
        }
        // A folder is read by the importer's rules for one. A file that comes outside any has been named.
        let top = |path: &PathBuf| {
            path.ancestors().find(|above| above.parent() == Some(scratch.path())).map(Path::to_owned)
        };
        let mut paths = Vec::from_iter(saved.iter().filter_map(top).collect::<BTreeSet<_>>());
        if paths.len() > 1 {
            paths.retain(|path| !memcourt_formats::is_passed_over_by_name(path, path.is_dir()));
        }
        let columns = self.columns()?;
        let import = ImportFiles {
            paths,
            uploaded_to: Some(scratch.path().into()),
            dry_run,
            include_forgotten: self.field("include_forgotten").is_some(),
            read: ReadOptions { dates: self.field("dates").map(date_order).transpose()?, columns: &columns },
            ..ImportFiles::default()
        };
        if let [only] = import.paths.as_slice()
            && memcourt_formats::is_ledger(only)
        {
            // A ledger brings its own policy.
            if !may_restore {
                return Err(Error::new(ErrorKind::Refused, "restoring a ledger needs the admin role"));
            }
            return service.call(actor, import).map_err(|error| match error.kind() {
                // The fault lies in what was sent, not in the server.
                ErrorKind::Damaged | ErrorKind::TooNew => Error::invalid(error.to_string()),
                _ => error,
            });
        }
        let mut report = service.call(actor, import)?;
        report.skipped.extend(skipped);
        Ok(report)
    }
}

pub fn date_order(written: &str) -> Result<DateOrder> {
    match written {
        "day-first" => Ok(DateOrder::DayFirst),
        "month-first" => Ok(DateOrder::MonthFirst),
        _ => Err(Error::invalid("`dates` is either `day-first` or `month-first`")),
    }
}

/// The file's name, with its folders, becomes the card's key.
fn save(folder: &Path, name: &str, content: &[u8]) -> Result<PathBuf> {
    let unusable = |why: &str| {
        Error::invalid(format!(
            "the file name {:?} {why}; rename it",
            memcourt_core::text::excerpt(name, 200)
        ))
    };
    let parts: Vec<&str> = name.split(['/', '\\']).filter(|part| !matches!(*part, "" | ".")).collect();
    if parts.is_empty()
        || parts.iter().any(|part| *part == ".." || part.contains(|c: char| c == ':' || c.is_control()))
    {
        return Err(unusable("is not a plain relative path"));
    }
    let path = parts.iter().fold(folder.to_owned(), |path, part| path.join(part));
    fs::create_dir_all(path.parent().unwrap_or(folder))
        .and_then(|()| File::create_new(&path))
        .map_err(|error| match error.kind() {
            io::ErrorKind::AlreadyExists => unusable("is in the upload twice"),
            _ => unusable(&format!("cannot be used ({error})")),
        })?
        .write_all(content)
        .map_err(Error::io("write", &path))?;
    Ok(path)
}

fn unreadable(error: MultipartError) -> Problem {
    match error.status() {
        StatusCode::PAYLOAD_TOO_LARGE => Problem::new(
            error.status(),
            format!("an upload holds at most {} MiB; split it", UPLOAD_BYTES >> 20),
        ),
        _ => Problem::invalid(format!("the upload cannot be read: {}; send it again", error.body_text())),
    }
}

/// The ledger is written to a nameless file first, so that a failure is an error and not a short
/// download, and a slow client holds no transaction open.
pub async fn export(caller: &Caller, format: Format) -> Reply {
    let (length, mut file) = caller
        .run(WorkQueue::Scan, move |service, actor| {
            let unwritable = |error: io::Error| Error::failed(format!("cannot write the export: {error}"));
            let mut out = BufWriter::new(tempfile::tempfile().map_err(unwritable)?);
            match format {
                Format::Ledger => _ = service.call(actor, ExportTo(&FileFormat::Ledger, &mut out))?,
                Format::Csv => {
                    _ = service.call(actor, ExportTo(&FileFormat::Csv { topic: None }, &mut out))?
                }
                Format::Markdown => {
                    zipped(service.call(actor, RenderNotes)?, &mut out).map_err(unwritable)?
                }
            }
            let length = out.stream_position().map_err(unwritable)?;
            out.rewind().map_err(unwritable)?;
            Ok((length, out.into_parts().0))
        })
        .await?;
    let chunks = std::iter::from_fn(move || {
        let mut chunk = Vec::new();
        match tokio::task::block_in_place(|| (&mut file).take(1 << 18).read_to_end(&mut chunk)) {
            Ok(0) => None,
            read => Some(read.map(|_| chunk)),
        }
    });
    let (kind, name) = match format {
        Format::Ledger => ("application/x-ndjson", "ledger.jsonl"),
        Format::Csv => ("text/csv; charset=utf-8", "decisions.csv"),
        Format::Markdown => ("application/zip", "decisions.zip"),
    };
    let headers = [
        (header::CONTENT_TYPE, kind.to_owned()),
        (header::CONTENT_DISPOSITION, format!("attachment; filename=\"{name}\"")),
        (header::CONTENT_LENGTH, length.to_string()),
    ];
    Ok((headers, Body::from_stream(futures_util::stream::iter(chunks))).into_response())
}

fn zipped(files: Vec<(String, String)>, out: impl Write + Seek) -> io::Result<()> {
    let mut archive = zip::ZipWriter::new(out);
    for (name, content) in files {
        archive.start_file(format!("decisions/{name}"), zip::write::SimpleFileOptions::default())?;
        archive.write_all(content.as_bytes())?;
    }
    archive.finish()?;
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_uploaded_name_stays_inside_its_folder() {
        let scratch = tempfile::tempdir().unwrap();
        let folder = scratch.path().join("inner");
        assert_eq!(save(&folder, "/adr\\./1.md", b"").unwrap(), folder.join("adr").join("1.md"));
        for name in ["../2.md", "adr/../../2.md", "C:2.md", "a\0.md", "/", "adr/1.md", "adr/1.md/2.md"] {
            assert_eq!(save(&folder, name, b"").unwrap_err().kind(), ErrorKind::Invalid, "{name}");
        }
    }
}
