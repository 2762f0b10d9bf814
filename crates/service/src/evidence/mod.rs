//! Cites files by hash, and re-checks citations against the working tree.

pub(crate) mod changes;
mod excerpts;
mod files;
mod landmarks;
pub(crate) mod parts;

use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use memcourt_core::card::Lines;
use memcourt_core::limits::CITED_FILE_BYTES;
use memcourt_core::view::{EvidenceStatus, EvidenceView};
use memcourt_core::{Digest, Evidence};

use self::files::CitedFile;
pub(crate) use self::files::Files;
use crate::{Error, Result};

/// Why a file's content cannot be had.
enum ReadFailure {
    Missing,
    Outside,
    Unreadable(String),
}

/// Hashes `PATH`, `PATH:LINE` or `PATH:FROM-TO`. A relative path starts from `root`.
pub fn cite(root: &Path, citation: &str) -> Result<Evidence> {
    let (path, range) =
        match citation.rsplit_once(':').and_then(|(path, range)| Some((path, line_range(range)?))) {
            Some((path, range)) if !root.join(citation).exists() => (path, Some(range)),
            _ => (citation, None),
        };
    cite_lines(root, &root.join(path), range)
        .map_err(|problem| Error::invalid(format!("cannot cite `{citation}`: {problem}")))
}

/// The same citation, of the content as it now is. Lines that moved or were edited are followed.
pub fn cite_again(root: &Path, cited: &Evidence) -> Result<Evidence> {
    let now = check(root, cited, false);
    if now.status == Some(EvidenceStatus::Changed) && now.now_sha256.is_none() {
        return Err(Error::invalid(format!(
            "the lines that were cited as `{}` cannot be found there any more",
            now.citation()
        )));
    }
    let range = now.lines.map(|[from, to]| (from, to));
    cite_lines(root, &root.join(&cited.path), range)
        .map_err(|problem| Error::invalid(format!("cannot cite `{}` again: {problem}", cited.path)))
}

fn cite_lines(root: &Path, path: &Path, range: Option<(u32, u32)>) -> Result<Evidence, String> {
    let (real, content) = read(root, path).map_err(|obstacle| match obstacle {
        ReadFailure::Missing => "there is no such file; check the path".to_owned(),
        ReadFailure::Outside => "it lies outside the workspace; copy it in first".to_owned(),
        ReadFailure::Unreadable(cause) => cause,
    })?;
    let parts: Option<Vec<&str>> =
        real.strip_prefix(root).unwrap_or(&real).iter().map(|part| part.to_str()).collect();
    let path = parts.ok_or("its name is not valid Unicode; rename it")?.join("/");
    let Some((from, to)) = range else {
        return Ok(Evidence { path, sha256: Digest::of(&[&content]), lines: None, landmarks: None });
    };
    let all = lines_of(&content);
    let cited = cite_range(path, &all, from, to)
        .ok_or_else(|| format!("the file has lines 1-{}; give a range within them", all.len()))?;
    Ok(Evidence { landmarks: Some(landmarks::of(&all, from as usize - 1..to as usize)), ..cited })
}

fn cite_range(path: String, all: &[&[u8]], from: u32, to: u32) -> Option<Evidence> {
    let cited = all.get((from as usize).checked_sub(1)?..to as usize).filter(|_| from <= to)?;
    let checksum = cited.iter().fold(0, |sum: u32, line| sum.wrapping_mul(ROLL).wrapping_add(line_sum(line)));
    Some(Evidence {
        path,
        sha256: hash_lines(cited),
        lines: Some(Lines { from, to, checksum }),
        landmarks: None,
    })
}

/// The state that a record's own file gives it now.
pub(crate) fn stated_state(root: &Path, path: &str) -> Option<memcourt_core::State> {
    let path = root.join(path);
    memcourt_formats::stated_state(&path, &read(root, &path).ok()?.1)
}

/// Compares a citation with the file as it is now. For a record's own file, also reads its status.
pub fn check(root: &Path, cited: &Evidence, is_record: bool) -> EvidenceView {
    Files::default().check(root, cited, is_record)
}

/// The cited lines as they now are, or the start of a file that is cited whole.
pub(crate) fn excerpt(root: &Path, cited: &EvidenceView, most_lines: usize) -> Option<String> {
    let (_, content) =
        read(root, &root.join(&cited.path)).ok().filter(|(_, content)| !content.contains(&0))?;
    let [from, to] = cited.lines.unwrap_or([1, u32::MAX]).map(|line| line as usize);
    let lines = lines_of(&content).into_iter().take(to).skip(from.saturating_sub(1)).take(most_lines);
    Some(lines.map(String::from_utf8_lossy).collect::<Vec<_>>().join("\n"))
}

fn line_range(range: &str) -> Option<(u32, u32)> {
    let (from, to) = range.split_once('-').unwrap_or((range, range));
    Some((from.parse().ok()?, to.parse().ok()?))
}

/// The file's real path, and its content with every line end as LF.
fn read(root: &Path, path: &Path) -> Result<(PathBuf, Vec<u8>), ReadFailure> {
    let obstacle = |error: io::Error| match error.kind() {
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory => ReadFailure::Missing,
        _ => ReadFailure::Unreadable(error.to_string()),
    };
    let real = dunce::canonicalize(path).map_err(obstacle)?;
    if !real.starts_with(root) {
        return Err(ReadFailure::Outside);
    }
    // Checked before opening, because opening a pipe would wait for ever.
    let file = fs::metadata(&real).map_err(obstacle)?;
    if !file.is_file() {
        return Err(ReadFailure::Unreadable("it is not an ordinary file; name the files in it".into()));
    }
    if file.len() > CITED_FILE_BYTES {
        return Err(ReadFailure::Unreadable(format!(
            "it is larger than {} MiB; cite a smaller file",
            CITED_FILE_BYTES >> 20
        )));
    }
    let mut content = Vec::with_capacity(file.len() as usize + 1);
    fs::File::open(&real)
        .and_then(|file| file.take(CITED_FILE_BYTES).read_to_end(&mut content))
        .map_err(obstacle)?;
    Ok((real, with_plain_line_ends(content)))
}

pub(crate) fn with_plain_line_ends(mut content: Vec<u8>) -> Vec<u8> {
    // In a binary file a carriage return is data.
    if content.contains(&b'\r') && !content.contains(&0) {
        content.dedup_by(|next, previous| {
            *previous == b'\r' && *next == b'\n' && std::mem::replace(previous, b'\n') == b'\r'
        });
        content.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    content
}

/// Whether `content` holds what was cited.
pub(crate) fn is_in(content: &[u8], cited: &Evidence) -> bool {
    match cited.lines {
        Some(lines) => CitedFile::new(content.to_vec()).locate(lines, cited.sha256).is_some(),
        None => Digest::of(&[content]) == cited.sha256,
    }
}

fn lines_of(content: &[u8]) -> Vec<&[u8]> {
    content
        .split_inclusive(|byte| *byte == b'\n')
        .map(|line| line.strip_suffix(b"\n").unwrap_or(line))
        .collect()
}

fn hash_lines(lines: &[&[u8]]) -> Digest {
    Digest::of(&[&lines.join(&b'\n'), b"\n"])
}

/// FNV's prime, which is also the base of the rolling checksum. Part of the stored format.
const ROLL: u32 = 16_777_619;

fn line_sum(line: &[u8]) -> u32 {
    line.iter().fold(2_166_136_261, |sum: u32, byte| (sum ^ u32::from(*byte)).wrapping_mul(ROLL))
}
