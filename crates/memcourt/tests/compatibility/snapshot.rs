//! Lists of released names, one a line, which may only grow.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

pub const HOW_TO_RECORD: &str = "MEMCOURT_RECORD=1 cargo test --workspace --test program compatibility";

pub type Surface = BTreeSet<String>;

pub fn is_recording() -> bool {
    std::env::var_os("MEMCOURT_RECORD").is_some_and(|value| value == "1")
}

pub fn path(from_here: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/compatibility").join(from_here)
}

/// Holds `offered` to `surfaces/NAME.txt`. Recording adds lines, and never removes one.
#[track_caller]
pub fn check(name: &str, offered: &Surface) {
    let path = path(&format!("surfaces/{name}.txt"));
    let released: Surface = std::fs::read_to_string(&path).unwrap().lines().map(str::to_owned).collect();
    let lines = |names: Vec<&String>| names.iter().flat_map(|name| [name, "\n"]).collect::<String>();
    let removed = lines(released.difference(offered).collect());
    assert!(removed.is_empty(), "these have been released, and must keep working:\n{removed}");
    let added = lines(offered.difference(&released).collect());
    if is_recording() {
        return std::fs::write(path, lines(offered.iter().collect())).unwrap();
    }
    assert!(added.is_empty(), "these are new:\n{added}To promise them for good, run: {HOW_TO_RECORD}");
}
