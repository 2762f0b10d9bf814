//! Zip archives: an exported folder of notes, a Word document, a Slack export.

use std::fs::{self, File};
use std::io::{self, BufReader, Read};
use std::path::Path;

use memcourt_core::limits::{ARCHIVE_FILES, UNPACKED_ARCHIVE_BYTES, size};
use zip::ZipArchive;

use crate::{Skipped, unreadable};

pub fn is_archive(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) && path.is_file()
}

pub(crate) fn open(path: &Path) -> Result<ZipArchive<BufReader<File>>, String> {
    let archive = ZipArchive::new(BufReader::new(File::open(path).map_err(unreadable)?));
    let archive =
        archive.map_err(|error| format!("it cannot be read as a zip archive ({error}); save it again"))?;
    if archive.len() > ARCHIVE_FILES {
        return Err(format!("it holds more than the limit of {ARCHIVE_FILES} files; unpack it first"));
    }
    Ok(archive)
}

/// Unpacks the plain files into `folder`, and gives those that could not be. The error is why none of it can be used.
pub fn unpack(path: &Path, folder: &Path) -> Result<Vec<Skipped>, String> {
    let (mut archive, mut room, mut skipped) = (open(path)?, UNPACKED_ARCHIVE_BYTES, Vec::new());
    for at in 0..archive.len() {
        let file = archive
            .by_index(at)
            .map_err(|error| format!("a file in it cannot be read ({error}); save it again"))?;
        let name = String::from_utf8_lossy(file.name_raw()).into_owned();
        if !file.is_file() {
            continue;
        }
        let Some(place) = file.enclosed_name().map(|inner| folder.join(inner)) else {
            skipped.push(Skipped::new(name, "its name is not a plain relative path; rename it"));
            continue;
        };
        match fs::create_dir_all(place.parent().unwrap_or(folder)).and_then(|()| File::create_new(&place)) {
            // The sizes that an archive states can be false.
            Ok(mut out) => {
                let written = io::copy(&mut file.take(room + 1), &mut out)
                    .map_err(|error| format!("{name} in it cannot be read ({error}); save it again"))?;
                room = room.checked_sub(written).ok_or_else(|| {
                    format!(
                        "it unpacks to more than the {} limit; unpack it first",
                        size(UNPACKED_ARCHIVE_BYTES)
                    )
                })?;
            }
            Err(error) => {
                skipped.push(Skipped::new(name, format!("its name cannot be used ({error}); rename it")))
            }
        }
    }
    Ok(skipped)
}
