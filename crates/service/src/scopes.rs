//! Which files a card's scope covers.

use std::path::Path;

use globset::GlobBuilder;
use memcourt_core::limits;

use crate::{Error, Result};

const WILDCARDS: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

/// The glob as it is matched from the workspace's top. One like `*.sql` holds in every folder.
pub fn anchored(glob: &str) -> String {
    let glob = glob.trim().trim_end_matches('/');
    match glob {
        "." | "" => "**".to_owned(),
        _ if !glob.contains('/') && glob.contains(WILDCARDS) => format!("**/{glob}"),
        _ => glob.trim_start_matches("./").trim_start_matches('/').to_owned(),
    }
}

/// A scope as it was typed in the folder `within`. It is taken from the top unless it only makes sense from there.
pub(crate) fn from_the_top(root: &Path, within: &str, glob: &str) -> String {
    let fixed = fixed_folder(glob);
    let is_local = glob == "." || ["./", "../"].iter().any(|start| glob.starts_with(start));
    let real =
        |folder: &Path| dunce::canonicalize(folder.join(fixed)).ok().filter(|real| real.starts_with(root));
    let is_at_top = fixed.is_empty() || (!is_local && Path::new(fixed).is_relative() && real(root).is_some());
    let Some(real) = real(&root.join(within))
        .filter(|_| !is_at_top && (Path::new(fixed).is_absolute() || !within.is_empty()))
    else {
        return glob.to_owned();
    };
    match (crate::workspace::path_from(root, &real), glob.strip_prefix(fixed).unwrap_or_default()) {
        (path, "") if path.is_empty() => "**".to_owned(),
        (path, rest) => format!("{path}{rest}"),
    }
}

/// The leading parts of a glob that have no wildcard.
pub fn fixed_folder(glob: &str) -> &str {
    match glob.split_once(WILDCARDS) {
        Some((fixed, _)) => fixed.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => glob,
    }
}

/// A path, and each folder above it.
pub fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}

/// The files, and the folders above them, that end as the glob does. `**/` may stand for nothing.
pub fn likely<'a>(glob: &'a str, files: &'a [String]) -> impl Iterator<Item = &'a str> {
    let ending = glob.rsplit(WILDCARDS).next().unwrap_or_default().trim_start_matches('/');
    files.iter().flat_map(|file| lineage(file)).filter(move |path| path.ends_with(ending))
}

/// Whether an anchored glob matches one of the files, or a folder that holds one. Compiling it is the costly part.
pub fn covers(root: &Path, glob: &str, files: &[String]) -> bool {
    let stem = glob.strip_suffix("/**").unwrap_or(glob);
    let mut paths = likely(glob, files).filter(|path| path.starts_with(fixed_folder(glob))).peekable();
    if paths.peek().is_none() || !stem.contains(WILDCARDS) {
        return paths.any(|path| path == stem);
    }
    let matcher = GlobBuilder::new(&with_real_names_escaped(root, glob)).literal_separator(true).build();
    let matcher = matcher.map(|compiled| compiled.compile_matcher());
    // A file that does not exist yet may have brackets in its name too.
    let name = stem.strip_prefix("**/").unwrap_or(stem);
    paths.any(|path| {
        path == stem || path == name || matcher.as_ref().is_ok_and(|matcher| matcher.is_match(path))
    })
}

/// In `app/[id]/*.tsx` the brackets stand for themselves if there is such a folder.
fn with_real_names_escaped(root: &Path, glob: &str) -> String {
    match lineage(glob).find(|start| start.contains(WILDCARDS) && root.join(start).exists()) {
        Some(real) => format!("{}{}", globset::escape(real), glob.strip_prefix(real).unwrap_or_default()),
        None => glob.to_owned(),
    }
}

/// Fails on a scope that is neither a glob nor a path that exists.
pub(crate) fn check(root: Option<&Path>, scope: &[String]) -> Result<()> {
    for glob in scope.iter().filter(|glob| glob.len() <= limits::NAME_BYTES) {
        let escaped = root.map_or_else(|| glob.clone(), |root| with_real_names_escaped(root, glob));
        globset::Glob::new(&escaped).map_err(|error| {
            Error::invalid(format!(
                "the scope `{glob}` is not a glob: {}; try one like src/**/*.rs",
                error.kind()
            ))
        })?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_scope_covers_what_its_writer_would_expect() {
        for (glob, file, expected) in [
            ("src/**/*.rs", "src/a.rs", true),
            ("src/**/*.rs", "src/db/pool/a.rs", true),
            ("src/*.rs", "src/db/a.rs", false),
            ("*.sql", "db/migrations/1.sql", true),
            ("**/Cargo.toml", "Cargo.toml", true),
            ("src/db", "src/db/pool.rs", true),
            ("./src/db/", "src/db/pool.rs", true),
            ("src/db/**", "src/db/a/pool.rs", true),
            ("src/db", "src/dbx/pool.rs", false),
            ("README.md", "docs/README.md", false),
            ("crates/*/tests", "crates/a/tests/x/y.rs", true),
            ("{web,app}/**", "app/main.ts", true),
            ("src/*.{js,ts}", "src/a.ts", true),
        ] {
            let anchored = anchored(glob);
            let is_looked_at = lineage(file).chain([""]).any(|folder| folder == fixed_folder(&anchored));
            assert_eq!(
                is_looked_at && covers(Path::new("/nowhere"), &anchored, &[file.to_owned()]),
                expected,
                "{glob} {file}"
            );
        }
    }
}
