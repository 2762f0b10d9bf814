//! Cites many parts of one file, which is read once.

use std::collections::HashMap;
use std::path::Path;

use memcourt_core::Evidence;
use memcourt_core::card::Lines;

use super::{ROLL, cite_lines, hash_lines, line_sum, lines_of, read};

/// The evidence for each range of lines that the file has.
pub(crate) fn cite_parts(root: &Path, file: &str, ranges: &[(u32, u32)]) -> HashMap<(u32, u32), Evidence> {
    let path = root.join(file);
    let (Ok(whole), Ok((_, content))) = (cite_lines(root, &path, None), read(root, &path)) else {
        return HashMap::new();
    };
    let all = lines_of(&content);
    let part = |&(from, to): &(u32, u32)| {
        let cited = all.get((from as usize).checked_sub(1)?..to as usize)?;
        let checksum =
            cited.iter().fold(0, |sum: u32, line| sum.wrapping_mul(ROLL).wrapping_add(line_sum(line)));
        let lines = Some(Lines { from, to, checksum });
        Some(((from, to), Evidence { path: whole.path.clone(), sha256: hash_lines(cited), lines }))
    };
    ranges.iter().filter_map(part).collect()
}
