//! Orders what is imported so that each link's target is stored before whatever names it.

use std::collections::HashMap;
use std::hash::Hash;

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
