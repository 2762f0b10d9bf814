//! Which files an import reads, and the key of each.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use crate::rule_files::{is_host_folder, is_rule_file, leads_to_rules};
use ignore::{DirEntry, WalkBuilder};

use crate::decision::name::record_folder;
use crate::markup::Markup;
use crate::{ReadError, Skipped};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Format {
    /// One file is one record.
    Page(Markup),
    /// JSON.
    Rows,
    /// CSV and its relatives.
    Delimited,
    Workbook,
}

const EXTENSIONS: &[(&[&str], Format)] = &[
    (&["md", "markdown", "mdx", "mdown", "mkd", "mdc"], Format::Page(Markup::Markdown)),
    (&["adoc", "asciidoc"], Format::Page(Markup::AsciiDoc)),
    (&["rst", "rest"], Format::Page(Markup::ReStructuredText)),
    (&["txt", "text"], Format::Page(Markup::Plain)),
    (&["jsonl", "ndjson", "json"], Format::Rows),
    (&["csv", "tsv", "tab"], Format::Delimited),
    (&["xlsx", "xlsm"], Format::Workbook),
];

const BUILD_FOLDERS: &[&str] = &["node_modules", "target", "__MACOSX"];

/// Bounds the work of importing one file that happens to lie in a huge folder.
const MAX_NEIGHBOURS: usize = 20_000;

impl Format {
    pub fn of(path: &Path) -> Option<Self> {
        if is_rule_file(path) {
            return Some(Self::Page(Markup::Markdown));
        }
        let extension = path.extension()?.to_str()?.to_ascii_lowercase();
        EXTENSIONS.iter().find(|(known, _)| known.contains(&extension.as_str())).map(|&(_, format)| format)
    }
}

pub struct Source {
    pub path: PathBuf,
    pub key: String,
    pub format: Format,
    /// Named by the user, as opposed to found in a folder.
    pub named: bool,
}

/// The workspace root, as it was given and with symbolic links resolved.
pub struct Root {
    given: PathBuf,
    real: PathBuf,
}

impl Root {
    pub fn new(root: &Path) -> Self {
        let given = absolute(root);
        Self { real: dunce::canonicalize(&given).unwrap_or_else(|_| given.clone()), given }
    }

    pub fn sources(&self, paths: &[PathBuf], skipped: &mut Vec<Skipped>) -> Result<Vec<Source>, ReadError> {
        let mut sources = Vec::new();
        for given in paths {
            let missing = |cause| ReadError { path: given.clone(), cause };
            let kind = given.metadata().map_err(missing)?.file_type();
            let path = self.locate(given);
            let mut skip = |reason: String| skipped.push(Skipped::new(self.key(&path), reason));
            if kind.is_dir() {
                let before = (sources.len(), skipped.len());
                self.walk(&path, None, true, skipped, &mut sources);
                // A folder that was named is wanted, even if Git ignores all of it.
                if (sources.len(), skipped.len()) == before {
                    self.walk(&path, None, false, skipped, &mut sources);
                }
            } else if !kind.is_file() {
                skip("it is not a regular file; save its content to a file and import that".into());
            } else if let Some(source) = self.source(&path, true) {
                sources.push(source);
            } else if crate::archive::is_archive(&path) {
                skip("it is an archive; import it on its own".into());
            } else {
                let known: Vec<_> =
                    EXTENSIONS.iter().filter_map(|(known, _)| known.first()).copied().collect();
                skip(format!("its format is not one that can be imported (.{})", known.join(", .")));
            }
        }
        let mut seen = HashSet::new();
        sources.retain(|source| seen.insert(source.path.clone()));
        Ok(sources)
    }

    /// The pages that are not being imported but lie beside a named record, or are `linked` from one.
    pub fn neighbours(&self, read: &[Source], folders: &HashSet<&Path>, linked: Vec<PathBuf>) -> Vec<Source> {
        // Records within the root, which may have been uploaded, must not get files outside it read.
        let is_within =
            |path: &Path| dunce::canonicalize(path).is_ok_and(|real| real.starts_with(&self.real));
        let may_leave = !linked.is_empty() && read.iter().any(|source| !is_within(&source.path));
        let linked = linked.iter().filter(|path| path.is_file() && (may_leave || is_within(path)));
        let mut found: Vec<Source> = linked.filter_map(|path| self.source(path, false)).collect();
        // A record in a folder of its own has its siblings one level further out.
        let around: BTreeSet<(&Path, usize)> = read
            .iter()
            .filter_map(|source| {
                let folder = record_folder(&source.path);
                let nested = Some(folder) != source.path.parent();
                ((source.named || nested) && folders.contains(folder))
                    .then_some((folder, 1 + usize::from(nested)))
            })
            .collect();
        for (folder, depth) in around {
            self.walk(folder, Some(depth), true, &mut Vec::new(), &mut found);
        }
        let mut seen: HashSet<PathBuf> = read.iter().map(|source| source.path.clone()).collect();
        found.retain(|source| matches!(source.format, Format::Page(_)) && seen.insert(source.path.clone()));
        found.truncate(MAX_NEIGHBOURS);
        found
    }

    fn walk(
        &self,
        folder: &Path,
        depth: Option<usize>,
        heeds_git: bool,
        skipped: &mut Vec<Skipped>,
        sources: &mut Vec<Source>,
    ) {
        // An uploaded folder brings its own `.gitignore`, and no repository.
        let is_in_git = heeds_git && folder.ancestors().any(|above| above.join(".git").exists());
        let mut walker = WalkBuilder::new(folder);
        walker.standard_filters(false).git_ignore(heeds_git).require_git(is_in_git);
        walker
            .parents(is_in_git)
            .git_exclude(is_in_git)
            .git_global(is_in_git)
            .max_depth(depth)
            .sort_by_file_name(Ord::cmp);
        for entry in walker.filter_entry(|entry| !is_passed_over(entry)).build() {
            match entry {
                Ok(entry) if entry.file_type().is_some_and(|kind| kind.is_file()) => {
                    sources.extend(self.source(entry.path(), false))
                }
                // A link could bring in any file on the machine, or the same record twice.
                Ok(entry) if entry.depth() > 0 && entry.path_is_symlink() => {
                    if Format::of(entry.path()).is_some() || entry.path().is_dir() {
                        skipped.push(Skipped::new(
                            self.key(entry.path()),
                            "it is a symbolic link; name it to import it",
                        ));
                    }
                }
                Ok(_) => {}
                Err(error) => skipped.extend(error.is_io().then(|| {
                    Skipped::new(self.key(folder), format!("a part of it cannot be read: {error}"))
                })),
            }
        }
    }

    fn source(&self, path: &Path, named: bool) -> Option<Source> {
        Some(Source { format: Format::of(path)?, key: self.key(path), path: path.to_owned(), named })
    }

    /// Spells a path inside the workspace the same way, however it was reached.
    fn locate(&self, path: &Path) -> PathBuf {
        let written = absolute(path);
        let Ok(real) = dunce::canonicalize(path) else { return written };
        match real.strip_prefix(&self.real) {
            Ok(inside) => self.given.join(inside),
            // `link/..` is not where it seems to be, so the written form must name the same file.
            Err(_) if dunce::canonicalize(&written).is_ok_and(|same| same == real) => written,
            Err(_) => real,
        }
    }

    fn key(&self, path: &Path) -> String {
        let shown = path.strip_prefix(&self.given).unwrap_or(path);
        shown.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }
}

fn is_passed_over(entry: &DirEntry) -> bool {
    // A host's folder also holds settings, and whole work trees.
    let is_hosts_own = entry.depth() > 1 && entry.path().parent().is_some_and(is_host_folder);
    (is_hosts_own && !leads_to_rules(entry.path()))
        || is_passed_over_by_name(entry.path(), entry.file_type().is_some_and(|kind| kind.is_dir()))
}

/// Whether a file or folder is left out of the folder that holds it.
pub fn is_passed_over_by_name(path: &Path, is_folder: bool) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    // Excel keeps a `~$` lock file beside an open workbook.
    !leads_to_rules(path)
        && (name.starts_with('.')
            || name.starts_with("~$")
            || (is_folder && BUILD_FOLDERS.contains(&name.as_ref())))
}

/// An absolute path without `.` or `..`, worked out without touching the disk.
pub fn absolute(path: &Path) -> PathBuf {
    let mut clean = PathBuf::new();
    for part in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if part == Component::ParentDir {
            clean.pop();
        } else {
            clean.push(part);
        }
    }
    clean
}
