//! A value before and after, with the words that differ marked.

use std::time::Duration;

use memcourt_core::history::Difference;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};

use super::words;

/// Unchanged words that are kept on each side of a change.
const CONTEXT: usize = 40;
/// Past this the comparison settles for a coarser answer.
const PATIENCE: Duration = Duration::from_millis(100);
const SHOWN_BYTES: usize = 20_000;

/// Each side is runs of text, with whether the run differs.
#[derive(Debug, PartialEq)]
pub struct DiffRow {
    pub name: String,
    pub before: Vec<(bool, String)>,
    pub after: Vec<(bool, String)>,
}

pub fn rows(differences: &[Difference]) -> Vec<DiffRow> {
    differences.iter().map(|each| row(&each.name, &each.before, &each.after)).collect()
}

pub fn row(name: &str, before: &Value, after: &Value) -> DiffRow {
    let (old, new) = (words::value(before), words::value(after));
    let diff = TextDiff::configure().timeout(PATIENCE).diff_words(&old, &new);
    let mut row = DiffRow { name: name.to_owned(), before: Vec::new(), after: Vec::new() };
    for group in diff.grouped_ops(CONTEXT) {
        let is_cut = group.first().is_some_and(|first| first.old_range().start > 0);
        let changes =
            group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| (change.tag(), change.value()));
        for (tag, text) in is_cut.then_some((ChangeTag::Equal, " … ")).into_iter().chain(changes) {
            if tag != ChangeTag::Insert {
                extend(&mut row.before, tag == ChangeTag::Delete, text);
            }
            if tag != ChangeTag::Delete {
                extend(&mut row.after, tag == ChangeTag::Insert, text);
            }
        }
    }
    for (_, run) in row.before.iter_mut().chain(&mut row.after).filter(|(_, run)| run.len() > SHOWN_BYTES) {
        *run = words::clipped(&run, SHOWN_BYTES);
    }
    row
}

fn extend(side: &mut Vec<(bool, String)>, differs: bool, text: &str) {
    match side.last_mut() {
        Some((last, run)) if *last == differs => run.push_str(text),
        _ => side.push((differs, text.to_owned())),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn marks_only_what_differs_and_cuts_distant_words() {
        let lead = "word ".repeat(500);
        let row = row("text", &format!("{lead}costs $14").into(), &format!("{lead}costs $18").into());
        assert_eq!(
            (row.before.len(), &row.before[1], &row.after[1]),
            (2, &(true, "$14".into()), &(true, "$18".into()))
        );
        assert!(row.before[0].1.starts_with(" … ") && row.before[0].1.len() < 200);
    }
}
