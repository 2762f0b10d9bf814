//! Re-checks citations, reading each file once however many of its parts are cited.

use std::cell::{OnceCell, RefCell};
use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::Path;

use memcourt_core::card::Lines;
use memcourt_core::view::{EvidenceStatus, EvidenceView};
use memcourt_core::{Digest, Evidence};

use super::{ROLL, ReadFailure, hash_lines, landmarks, line_sum, lines_of, read};

/// Past this many bytes, the files that were read are let go.
const MOST_HELD: usize = 32 << 20;
/// A few tries allow for chance collisions, and bound the work that a forged checksum can cause.
const MOST_TRIES: usize = 8;

/// The files that have been read at one moment.
#[derive(Default)]
pub(crate) struct Files(RefCell<(HashMap<String, CitedFile>, usize)>);

pub(super) struct CitedFile {
    content: Vec<u8>,
    lines: Vec<Range<usize>>,
    sums: OnceCell<Vec<u32>>,
    /// For each number of lines, the checksum and the start of every run of that many, in order.
    runs: HashMap<usize, Vec<(u32, u32)>>,
}

impl Files {
    pub fn check(&self, root: &Path, cited: &Evidence, is_record: bool) -> EvidenceView {
        let (mut view, path) = (EvidenceView::from(cited), root.join(&cited.path));
        let found = match cited.lines {
            Some(lines) => self.check_lines(root, cited, lines, &mut view),
            None => read(root, &path).map(|(_, content)| {
                let now = Some(Digest::of(&[&content])).filter(|now| *now != cited.sha256);
                view.now_states =
                    now.filter(|_| is_record).and_then(|_| memcourt_formats::stated_state(&path, &content));
                view.now_sha256 = now;
                if now.is_some() { EvidenceStatus::Changed } else { EvidenceStatus::Unchanged }
            }),
        };
        view.status = Some(found.unwrap_or_else(|failure| match failure {
            ReadFailure::Missing => EvidenceStatus::Missing,
            _ => EvidenceStatus::Unreadable,
        }));
        view
    }

    fn check_lines(
        &self,
        root: &Path,
        cited: &Evidence,
        lines: Lines,
        view: &mut EvidenceView,
    ) -> Result<EvidenceStatus, ReadFailure> {
        let (files, held) = &mut *self.0.borrow_mut();
        if *held > MOST_HELD && !files.contains_key(&cited.path) {
            (*files, *held) = Default::default();
        }
        let file = match files.entry(cited.path.clone()) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(place) => {
                let (_, content) = read(root, &root.join(&cited.path))?;
                *held += content.len();
                place.insert(CitedFile::new(content))
            }
        };
        Ok(match file.locate(lines, cited.sha256) {
            Some(from) if from == lines.from => EvidenceStatus::Unchanged,
            Some(from) => {
                view.lines = Some([from, from + (lines.to - lines.from)]);
                EvidenceStatus::Moved
            }
            None => {
                if let Some((from, to)) = cited
                    .landmarks
                    .as_ref()
                    .and_then(|marks| landmarks::find(&lines_of(&file.content), lines, marks))
                {
                    view.lines = Some([from, to]);
                    view.now_sha256 = file.hash(from as usize - 1..to as usize);
                }
                EvidenceStatus::Changed
            }
        })
    }
}

impl CitedFile {
    pub fn new(content: Vec<u8>) -> Self {
        let place = |line: &[u8]| line.as_ptr().addr() - content.as_ptr().addr();
        let lines =
            lines_of(&content).into_iter().map(|line| place(line)..place(line) + line.len()).collect();
        Self { content, lines, sums: OnceCell::new(), runs: HashMap::new() }
    }

    fn hash(&self, lines: Range<usize>) -> Option<Digest> {
        Some(hash_lines(&Vec::from_iter(
            self.lines.get(lines)?.iter().map(|line| &self.content[line.clone()]),
        )))
    }

    /// The line at which the cited lines now start: where they were, if they are still there.
    pub fn locate(&mut self, cited: Lines, sha256: Digest) -> Option<u32> {
        let (start, length) =
            (cited.from.checked_sub(1)? as usize, cited.to.checked_sub(cited.from)? as usize + 1);
        if self.hash(start..start + length) == Some(sha256) {
            return Some(cited.from);
        }
        // The runs take eight bytes for each line and length.
        if self.runs.len() * self.lines.len() * 8 > MOST_HELD {
            self.runs.clear();
        }
        let sums = self
            .sums
            .get_or_init(|| self.lines.iter().map(|line| line_sum(&self.content[line.clone()])).collect());
        let runs = self.runs.entry(length).or_insert_with(|| runs_of(sums, length));
        let alike = runs[runs.partition_point(|(sum, _)| *sum < cited.checksum)..]
            .iter()
            .take_while(|(sum, _)| *sum == cited.checksum);
        let starts = Vec::from_iter(alike.take(MOST_TRIES).map(|(_, start)| *start));
        starts
            .into_iter()
            .find(|start| self.hash(*start as usize..*start as usize + length) == Some(sha256))
            .map(|start| start + 1)
    }
}

fn runs_of(sums: &[u32], length: usize) -> Vec<(u32, u32)> {
    let (leaving, mut rolling) = (ROLL.wrapping_pow(length as u32), 0_u32);
    let mut runs = Vec::from_iter(sums.iter().enumerate().filter_map(|(end, sum)| {
        let left = end.checked_sub(length).map_or(0, |gone| sums[gone].wrapping_mul(leaving));
        rolling = rolling.wrapping_mul(ROLL).wrapping_add(*sum).wrapping_sub(left);
        Some((rolling, (end + 1).checked_sub(length)? as u32))
    }));
    runs.sort_unstable();
    runs
}
