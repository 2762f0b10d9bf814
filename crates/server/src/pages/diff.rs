//! A value before and after, with the words that differ marked.

use std::time::Duration;

use memcourt_core::history::Difference;
use memcourt_core::text::is_unspaced;
use serde_json::Value;
use similar::{ChangeTag, TextDiff};
use unicode_segmentation::UnicodeSegmentation;

use super::words;

/// Unchanged words that are kept on each side of a change.
const CONTEXT: usize = 40;
/// Past this the comparison settles for a coarser answer.
pub const PATIENCE: Duration = Duration::from_millis(30);
const SHOWN_BYTES: usize = 20_000;

/// Runs of text, each with whether it differs.
pub type Runs = Vec<(bool, String)>;

#[derive(Debug, PartialEq)]
pub struct DiffRow {
    pub name: String,
    pub before: Runs,
    pub after: Runs,
    pub names_cards: bool,
}

pub fn rows(differences: &[Difference]) -> Vec<DiffRow> {
    differences.iter().map(|each| row(&each.name, &each.before, &each.after)).collect()
}

pub fn row(name: &str, before: &Value, after: &Value) -> DiffRow {
    let (old, new) = (words::value(name, before), words::value(name, after));
    // Two terms of ours may share a character by chance, and so may a text and "(none)".
    let is_whole = matches!(name, "state" | "kind" | "authority") || before.is_null() || after.is_null();
    let whole = |text: &str| vec![(true, words::clipped(text, SHOWN_BYTES))];
    let [before, after] = if is_whole { [whole(&old), whole(&new)] } else { runs(&old, &new) };
    DiffRow { name: words::part(name).to_owned(), before, after, names_cards: words::names_cards(name) }
}

/// The old text and the new, without what lies far from any change.
pub fn runs(old: &str, new: &str) -> [Runs; 2] {
    let (old, new, mut sides) = (pieces(old), pieces(new), [Runs::new(), Runs::new()]);
    let diff = TextDiff::configure().timeout(PATIENCE).diff_slices(&old, &new);
    for group in diff.grouped_ops(CONTEXT) {
        let is_cut = group.first().is_some_and(|first| first.old_range().start > 0);
        let changes =
            group.iter().flat_map(|op| diff.iter_changes(op)).map(|change| (change.tag(), change.value()));
        for (tag, text) in is_cut.then_some((ChangeTag::Equal, " … ")).into_iter().chain(changes) {
            if tag != ChangeTag::Insert {
                extend(&mut sides[0], tag == ChangeTag::Delete, text);
            }
            if tag != ChangeTag::Delete {
                extend(&mut sides[1], tag == ChangeTag::Insert, text);
            }
        }
    }
    for (_, run) in sides.iter_mut().flatten().filter(|(_, run)| run.len() > SHOWN_BYTES) {
        *run = words::clipped(&run, SHOWN_BYTES);
    }
    sides
}

/// Words, and in a script that has no spaces, characters.
fn pieces(text: &str) -> Vec<&str> {
    let words = text.split_word_bounds();
    words
        .flat_map(|word| if word.contains(is_unspaced) { word.graphemes(true).collect() } else { vec![word] })
        .collect()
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
    fn marks_the_characters_of_japanese_that_differ() {
        let [_, after] = runs("表紙はハードカバーで青にする", "表紙はソフトカバーで赤にする");
        let marked =
            Vec::from_iter(after.iter().filter(|(differs, _)| *differs).map(|(_, run)| run.as_str()));
        assert_eq!(marked, ["ソフト", "赤"]);
    }

    #[test]
    fn marks_only_what_differs_and_cuts_distant_words() {
        let lead = "word ".repeat(500);
        let row = row("text", &format!("{lead}costs $14").into(), &format!("{lead}costs $18").into());
        assert_eq!(
            (row.before.len(), &row.before[1], &row.after[1]),
            (2, &(true, "14".into()), &(true, "18".into()))
        );
        assert!(row.before[0].1.starts_with(" … ") && row.before[0].1.len() < 200);
    }
}
