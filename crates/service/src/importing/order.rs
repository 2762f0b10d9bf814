//! Orders what is imported so that each link's target is stored before whatever names it.

use std::collections::{HashMap, HashSet};
use std::hash::Hash;

use memcourt_core::record::Record;

/// A link names a key of its own file if that has one, and otherwise of any other.
pub fn records_after_their_targets(records: &[Record]) -> Vec<&Record> {
    if records.iter().all(|record| record.links.is_empty()) {
        return records.iter().collect();
    }
    fn place(record: &Record) -> Option<(&str, Option<&str>)> {
        Some((record.key.as_deref()?, record.origin.as_deref()))
    }
    let all: &HashSet<_> = &records.iter().filter_map(place).collect();
    let any: &HashMap<_, _> = &all.iter().copied().collect();
    targets_first(records, place, |record| {
        record.links.iter().map(move |(_, key)| {
            let own = (key.as_str(), record.origin.as_deref());
            if all.contains(&own) { own } else { (own.0, any.get(own.0).copied().flatten()) }
        })
    })
}

/// Otherwise the order is kept. Items that name each other come out in some order.
pub fn targets_first<'a, T, K: Eq + Hash, Targets: Iterator<Item = K>>(
    items: &'a [T],
    key: impl Fn(&'a T) -> Option<K>,
    targets: impl Fn(&'a T) -> Targets,
) -> Vec<&'a T> {
    let by_key: HashMap<K, usize> =
        items.iter().enumerate().filter_map(|(at, item)| Some((key(item)?, at))).collect();
    let (mut ordered, mut reached) = (Vec::with_capacity(items.len()), vec![false; items.len()]);
    for start in 0..items.len() {
        if std::mem::replace(&mut reached[start], true) {
            continue;
        }
        // An explicit stack, because a chain of supersessions can be as long as the file.
        let mut stack = vec![(start, targets(&items[start]))];
        while let Some((at, links)) = stack.last_mut() {
            match links.find_map(|key| by_key.get(&key).copied().filter(|target| !reached[*target])) {
                Some(target) => {
                    reached[target] = true;
                    stack.push((target, targets(&items[target])));
                }
                None => {
                    ordered.push(&items[*at]);
                    stack.pop();
                }
            }
        }
    }
    ordered
}
