//! The lines that a stale card cited, beside those that stand there now.

use memcourt_core::CardView;
use memcourt_core::view::EvidenceView;
use memcourt_service::{CitedChange, Passage, ShowDrift};
use similar::{Algorithm, DiffOp, DiffTag};

use super::diff::{self, Runs};
use super::words;
use crate::caller::Caller;
use crate::problem::Reply;

/// Unchanged lines that are shown on each side of a change.
const CONTEXT: usize = 2;
const MOST_LINES: usize = 120;
const LINE_BYTES: usize = 400;

pub struct DriftedFile {
    pub cited: EvidenceView,
    pub is_own_record: bool,
    pub is_reported: bool,
    pub has_old_lines: bool,
    pub lines: Vec<Line>,
    pub is_cut: bool,
}

pub struct Line {
    /// `old`, `new`, `same` or `gap`.
    pub class: &'static str,
    pub number: Option<usize>,
    pub runs: Runs,
}

pub async fn of(caller: &Caller, card: &CardView) -> Reply<Vec<DriftedFile>> {
    let changes = if card.drift.is_some() { caller.call(ShowDrift(card.id)).await? } else { Vec::new() };
    Ok(changes.into_iter().map(DriftedFile::new).collect())
}

impl DriftedFile {
    fn new(CitedChange { cited, before, now, is_own_record, is_reported }: CitedChange) -> Self {
        let mut lines = match (&before, &now) {
            (Some(before), Some(now)) => compared(before, now),
            (Some(before), None) => numbered(before).map(|line| whole("old", line)).collect(),
            // The start of a file that was cited whole would say nothing about what changed.
            (None, Some(now)) if cited.lines.is_some() => {
                numbered(now).map(|line| whole("same", line)).collect()
            }
            (None, _) => Vec::new(),
        };
        let is_cut = lines.len() > MOST_LINES;
        lines.truncate(MOST_LINES);
        Self { cited, is_own_record, is_reported, has_old_lines: before.is_some(), lines, is_cut }
    }
}

fn compared(before: &Passage, now: &Passage) -> Vec<Line> {
    let [old, new] = [before, now].map(|passage| Vec::from_iter(numbered(passage)));
    let [old_texts, new_texts] =
        [&old, &new].map(|lines| Vec::from_iter(lines.iter().map(|(_, text)| *text)));
    let deadline = std::time::Instant::now() + diff::PATIENCE;
    let ops =
        similar::capture_diff_slices_deadline(Algorithm::Patience, &old_texts, &new_texts, Some(deadline));
    let mut lines = Vec::new();
    for group in similar::group_diff_ops(ops, CONTEXT) {
        lines.extend((!lines.is_empty()).then(|| Line { class: "gap", number: None, runs: Runs::new() }));
        for (tag, gone, come) in group.iter().map(DiffOp::as_tag_tuple) {
            let (gone, come) = (&old[gone], &new[come]);
            if tag == DiffTag::Equal {
                lines.extend(come.iter().map(|line| whole("same", *line)));
            } else if gone.len() == come.len() && lines.len() + gone.len() <= MOST_LINES {
                for (old, new) in gone.iter().zip(come) {
                    let [was, is] = diff::runs(old.1, new.1);
                    lines.push(Line { class: "old", number: Some(old.0), runs: was });
                    lines.push(Line { class: "new", number: Some(new.0), runs: is });
                }
            } else {
                lines.extend(gone.iter().map(|line| whole("old", *line)));
                lines.extend(come.iter().map(|line| whole("new", *line)));
            }
        }
    }
    lines
}

fn numbered(passage: &Passage) -> impl Iterator<Item = (usize, &str)> {
    (passage.first_line as usize..).zip(passage.text.lines())
}

fn whole(class: &'static str, (number, text): (usize, &str)) -> Line {
    let text = if text.len() > LINE_BYTES { words::clipped(text, LINE_BYTES) } else { text.to_owned() };
    Line { class, number: Some(number), runs: vec![(false, text)] }
}
