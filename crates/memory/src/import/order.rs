//! Orders records so that each link's target is stored before the record that names it.

use std::collections::HashMap;

use memcourt_core::record::Record;

/// Otherwise the order is kept. Records that name each other come out in some order.
pub fn targets_first(records: &[Record]) -> Vec<&Record> {
    let by_key: HashMap<&str, usize> =
        records.iter().enumerate().filter_map(|(at, record)| Some((record.key.as_deref()?, at))).collect();
    let (mut ordered, mut reached) = (Vec::with_capacity(records.len()), vec![false; records.len()]);
    for start in 0..records.len() {
        if std::mem::replace(&mut reached[start], true) {
            continue;
        }
        // An explicit stack, because a chain of supersessions can be as long as the file.
        let mut stack = vec![(start, records[start].links.iter())];
        while let Some((at, links)) = stack.last_mut() {
            match links
                .find_map(|(_, key)| by_key.get(key.as_str()).copied().filter(|target| !reached[*target]))
            {
                Some(target) => {
                    reached[target] = true;
                    stack.push((target, records[target].links.iter()));
                }
                None => {
                    ordered.push(&records[*at]);
                    stack.pop();
                }
            }
        }
    }
    ordered
}
