//! Finds cited lines again after they were edited, and perhaps moved too.

use std::collections::{HashMap, HashSet};

use memcourt_core::card::{Landmarks, Lines};

use super::line_sum;

const MOST_WORDS: usize = 32;
/// Both neighbours together count as much as half of the words, and either of the two is enough.
const NEIGHBOUR_WEIGHT: f32 = 0.25;
const ENOUGH: f32 = 0.5;

/// `range` counts from 0, and leaves its end out.
pub(super) fn of(all: &[&[u8]], range: std::ops::Range<usize>) -> Landmarks {
    let mut own: HashSet<u32> = all[range.clone()].iter().flat_map(|line| words(line)).collect();
    for word in all[..range.start].iter().chain(&all[range.end..]).flat_map(|line| words(line)) {
        own.remove(&word);
    }
    let in_order = all[range.clone()].iter().flat_map(|line| words(line)).filter(|word| own.remove(word));
    let around = [first_filled(all[..range.start].iter().rev()), first_filled(all[range.end..].iter())];
    Landmarks { around, words: in_order.take(MOST_WORDS).collect() }
}

/// The first and last line that the cited ones have become. `None` unless one place fits clearly best.
pub(super) fn find(all: &[&[u8]], cited: Lines, landmarks: &Landmarks) -> Option<(u32, u32)> {
    let length = (cited.to.checked_sub(cited.from)? as usize + 1).min(all.len()).max(1);
    let (above, below) = (neighbours(all.iter()), neighbours(all.iter().rev()));
    let is_after = |start: usize| above[start] == landmarks.around[0];
    let is_before = |end: usize| below[all.len() - end] == landmarks.around[1];
    let wanted: HashSet<u32> = landmarks.words.iter().copied().collect();
    let held: Vec<Vec<u32>> =
        all.iter().map(|line| words(line).filter(|word| wanted.contains(word)).collect()).collect();

    let (mut in_window, mut best) = (HashMap::<u32, usize>::new(), Vec::<(f32, usize)>::new());
    for end in 1..=all.len() {
        held[end - 1].iter().for_each(|word| *in_window.entry(*word).or_default() += 1);
        let Some(start) = end.checked_sub(length) else { continue };
        let neighbours = f32::from(u8::from(is_after(start)) + u8::from(is_before(end)));
        let score = in_window.len() as f32 / wanted.len().max(1) as f32 + NEIGHBOUR_WEIGHT * neighbours;
        if score >= ENOUGH && all[start..end].iter().any(|line| !is_blank(line)) {
            best.retain(|(other, _)| *other >= score);
            best.extend(best.first().is_none_or(|(other, _)| *other == score).then_some((score, start)));
        }
        for word in &held[start] {
            if in_window.get_mut(word).is_some_and(|count| std::mem::replace(count, *count - 1) == 1) {
                in_window.remove(word);
            }
        }
    }
    // Windows that overlap are one place.
    let (first, last) = (best.first()?.1, best.last()?.1);
    if last - first >= length {
        return None;
    }
    let start = best.iter().map(|(_, start)| *start).find(|start| is_after(*start)).unwrap_or(first);
    // Lines may have been added or taken out between the neighbours.
    let ends = start + 1..=(start + 2 * length).min(all.len());
    let closed = ends
        .filter(|end| is_after(start) && length > 1 && is_before(*end))
        .min_by_key(|end| end.abs_diff(start + length));
    Some((start as u32 + 1, closed.unwrap_or(start + length) as u32))
}

/// For each place between lines, the checksum of the nearest earlier line that is not blank.
fn neighbours<'a>(lines: impl Iterator<Item = &'a &'a [u8]>) -> Vec<u32> {
    let mut sums = vec![0];
    for line in lines {
        sums.push(if is_blank(line) { sums[sums.len() - 1] } else { line_sum(line.trim_ascii()) });
    }
    sums
}

fn first_filled<'a>(mut lines: impl Iterator<Item = &'a &'a [u8]>) -> u32 {
    lines.find(|line| !is_blank(line)).map_or(0, |line| line_sum(line.trim_ascii()))
}

fn is_blank(line: &[u8]) -> bool {
    line.trim_ascii().is_empty()
}

/// Numbers are left out: they are what an edit changes, and what unrelated lines share by chance.
fn words(line: &[u8]) -> impl Iterator<Item = u32> + '_ {
    let parts = line.split(|byte| byte.is_ascii() && !byte.is_ascii_alphanumeric() && *byte != b'_');
    parts.filter(|word| word.first().is_some_and(|first| !first.is_ascii_digit())).map(line_sum)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(before: &str, (from, to): (u32, u32), after: &str, expected: Option<(u32, u32)>) {
        let [before, after] =
            [before, after].map(|text| text.split('|').map(str::as_bytes).collect::<Vec<_>>());
        let landmarks = of(&before, from as usize - 1..to as usize);
        assert_eq!(find(&after, Lines { from, to, checksum: 0 }, &landmarks), expected, "{after:?}");
    }

    #[test]
    fn edited_lines_are_followed_and_unrelated_ones_are_never_taken() {
        let before = "port = 80|timeout = 30|retries = 3";
        check(before, (2, 2), "port = 80|timeout = 60|retries = 3", Some((2, 2)));
        check(before, (2, 2), "name = x|log = on|port = 80|retries = 3|timeout = 60", Some((5, 5)));
        check(before, (2, 2), "port = 80|wait_seconds = 30|retries = 3", Some((2, 2)));
        check(before, (2, 2), "port = 80|retries = 3", None);
        check(before, (2, 2), "[a]|timeout = 1|[b]|timeout = 2|[c]", None);
        check("14", (1, 1), "18", Some((1, 1)));
        check("a|fn pay() {|charge()|}|z", (2, 4), "new|a|fn pay() {|audit()|charge()|}|z", Some((3, 6)));
        check(before, (2, 2), "", None);
    }
}
