//! Cites many parts of one file, which is read once.

use std::collections::HashMap;
use std::path::Path;

use memcourt_core::Evidence;

use super::{cite_lines, cite_range, lines_of, read};

/// The evidence for each range of lines that the file has.
pub(crate) fn cite_parts(root: &Path, file: &str, ranges: &[(u32, u32)]) -> HashMap<(u32, u32), Evidence> {
    let path = root.join(file);
    let (Ok(whole), Ok((_, content))) = (cite_lines(root, &path, None), read(root, &path)) else {
        return HashMap::new();
    };
    let all = lines_of(&content);
    let part = |&(from, to): &(u32, u32)| Some(((from, to), cite_range(whole.path.clone(), &all, from, to)?));
    ranges.iter().filter_map(part).collect()
}
