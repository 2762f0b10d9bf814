//! Makes links and states agree across records: no repeats, no cycles, and no current record
//! with a successor in force.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};

use memcourt_core::record::Record;
use memcourt_core::{FieldValue, LinkType, Message, State};

/// Only the first `wanted` records are being imported, and only they are warned about.
pub fn settle(records: &mut [Record], wanted: usize, warnings: &mut Vec<Message>) {
    if records.iter().all(|record| record.links.is_empty()) {
        return;
    }
    let by_key: HashMap<String, usize> =
        records.iter().enumerate().filter_map(|(index, record)| Some((record.key.clone()?, index))).collect();
    for index in 0..records.len() {
        let links = std::mem::take(&mut records[index].links);
        let is_superseded =
            |key: &str| by_key.get(key).is_some_and(|&older| records[older].state == State::Superseded);
        records[index].links = one_per_record(links, is_superseded);
    }
    let mut older: Vec<Vec<usize>> = records
        .iter()
        .map(|record| {
            let superseded = record.links.iter().filter(|(link, _)| *link == LinkType::Supersedes);
            superseded.filter_map(|(_, key)| by_key.get(key).copied()).collect()
        })
        .collect();
    for (from, to) in break_cycles(records, &mut older) {
        let target = records[to].key.clone().unwrap_or_default();
        records[from].links.retain(|(_, key)| *key != target);
        if from < wanted || to < wanted {
            let key = records[from].key.as_deref().unwrap_or_default();
            warnings.push(format!(
                "{key}: superseding `{target}` would close a cycle, so that link was left out; correct one of the records"
            ).into());
        }
    }
    let is_in_force = |index: &usize| matches!(records[*index].state, State::Current | State::Superseded);
    let mut successors: Vec<usize> = (0..records.len()).filter(is_in_force).collect();
    while let Some(successor) = successors.pop() {
        for &index in &older[successor] {
            if matches!(records[index].state, State::Current | State::Retired) {
                records[index].state = State::Superseded;
                successors.push(index);
            }
        }
    }
}

/// Where one end says "supersedes" and the other "partly", the older record's own status decides.
fn one_per_record(
    links: Vec<(LinkType, String)>,
    is_superseded: impl Fn(&str) -> bool,
) -> Vec<(LinkType, String)> {
    let stated: HashSet<(LinkType, String)> = links.iter().cloned().collect();
    let mut seen = HashSet::new();
    let distinct = links.into_iter().filter(|(_, key)| seen.insert(key.clone()));
    distinct
        .map(|(link, key)| {
            let preferred = if is_superseded(&key) { LinkType::Supersedes } else { LinkType::Amends };
            (if stated.contains(&(preferred, key.clone())) { preferred } else { link }, key)
        })
        .collect()
}

/// Removes and returns the links that close a cycle. The search starts from the records most likely
/// to be the newest, so that the link to go is the one that points forward in time.
fn break_cycles(records: &[Record], older: &mut [Vec<usize>]) -> Vec<(usize, usize)> {
    let mut starts: Vec<usize> = (0..records.len()).filter(|&index| !older[index].is_empty()).collect();
    starts.sort_by_cached_key(|&index| {
        let record = &records[index];
        let number =
            if let Some(&FieldValue::Integer(number)) = record.fields.get("number") { number } else { 0 };
        Reverse((record.state == State::Current, number, record.date, index))
    });
    let (mut visited, mut on_path) = (vec![false; records.len()], vec![false; records.len()]);
    let mut removed = Vec::new();
    for start in starts {
        let mut path = if visited[start] { Vec::new() } else { vec![(start, 0)] };
        while let Some((index, next)) = path.pop() {
            (visited[index], on_path[index]) = (true, true);
            match older[index].get(next).copied() {
                None => on_path[index] = false,
                Some(target) if on_path[target] => {
                    removed.push((index, older[index].swap_remove(next)));
                    path.push((index, next));
                }
                Some(target) => {
                    path.push((index, next + 1));
                    path.extend((!visited[target]).then_some((target, 0)));
                }
            }
        }
    }
    removed
}
