//! Which cards govern which files, kept so that a tool call need not load every card with a scope.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use globset::GlobBuilder;
use memcourt_core::ledger::Head;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Card, CardId, Cards, Lookup, State};
use memcourt_service::{ReadView, Result};
use rusqlite::OptionalExtension;

use super::{Key, Sessions, SessionsTransaction, Sql};
use crate::capsule::item_name;

/// After more events than this, it is quicker to read the scoped cards again.
const MOST_EVENTS_FOLLOWED: u64 = 200;
/// What one hook spends on reading cards. The next goes on where it stopped.
const READING_TIME: Duration = Duration::from_millis(400);
const WILDCARDS: [char; 7] = ['*', '?', '[', ']', '{', '}', '\\'];

impl Sessions {
    /// The cards that govern any of `files` and that `listener` was not given, weightiest first.
    pub fn governing(&self, view: &ReadView, files: &[String], listener: Key) -> Result<Vec<CardId>> {
        self.follow(view)?;
        self.read(|transaction| {
            let mut globs = transaction.db.prepare("SELECT DISTINCT glob FROM scopes WHERE folder = ?")?;
            let mut cards = transaction.db.prepare(
                "SELECT weight, card FROM scopes WHERE folder = ? AND glob = ?
                 AND NOT EXISTS (SELECT 1 FROM given WHERE listener = ? AND given.item = scopes.item)",
            )?;
            let mut found: Vec<(i64, String)> = Vec::new();
            let folders: HashSet<&str> = files.iter().flat_map(|file| lineage(file)).chain([""]).collect();
            for folder in folders {
                for glob in globs.query_map([folder], |row| row.get::<_, String>(0))? {
                    let glob = glob?;
                    if likely(&glob, files).next().is_none() {
                        continue;
                    }
                    let waiting: Vec<(i64, String)> = cards
                        .query_map((folder, &glob, listener), |row| row.try_into())?
                        .collect::<Sql<_>>()?;
                    if !waiting.is_empty() && covers(&glob, files) {
                        found.extend(waiting);
                    }
                }
            }
            found.sort_unstable_by(|a, b| b.cmp(a));
            found.dedup();
            Ok(found.iter().filter_map(|(_, card)| card.parse().ok()).collect())
        })
    }

    /// Brings the globs up to the ledger's head.
    fn follow(&self, view: &ReadView) -> Result<()> {
        let head = view.head();
        let (known, mut due) =
            self.read(|transaction| Ok((transaction.scopes_head()?, transaction.scopes_due()?)))?;
        if known == Some(head) && due.is_empty() {
            return Ok(());
        }
        let changed =
            known.map(|known| view.changed_since(known, MOST_EVENTS_FOLLOWED)).transpose()?.flatten();
        let afresh = changed.is_none();
        match changed {
            Some(changed) => due.extend(changed),
            None => due = view.find(&Lookup::HasScope, &[State::Current], NO_LIMIT)?,
        }
        let began = Instant::now();
        let in_time = due.iter().take_while(|_| began.elapsed() < READING_TIME);
        let read = in_time.map(|id| Ok(view.require(*id)?)).collect::<Result<Vec<Card>>>()?;
        self.write(|transaction| {
            // Another hook got there first, perhaps from a later head.
            if transaction.scopes_head()? != known {
                return Ok(());
            }
            transaction.db.execute_batch("DELETE FROM scopes_head; DELETE FROM scopes_due")?;
            transaction
                .db
                .execute("INSERT INTO scopes_head VALUES (?)", [serde_json::json!(head).to_string()])?;
            let ids = serde_json::json!(due).to_string();
            transaction.db.execute(
                "DELETE FROM scopes WHERE ? OR card IN (SELECT value FROM json_each(?))",
                (afresh, ids),
            )?;
            let mut defer = transaction.db.prepare("INSERT OR IGNORE INTO scopes_due VALUES (?)")?;
            due.iter().skip(read.len()).try_for_each(|id| defer.execute([id.as_str()]).map(drop))?;
            read.iter()
                .filter(|card| card.state == State::Current)
                .try_for_each(|card| transaction.add_scope(card))
        })
    }
}

impl SessionsTransaction<'_> {
    fn scopes_head(&self) -> Sql<Option<Head>> {
        let head: Option<String> =
            self.db.query_row("SELECT head FROM scopes_head", [], |row| row.get(0)).optional()?;
        Ok(head.and_then(|head| serde_json::from_str(&head).ok()))
    }

    fn scopes_due(&self) -> Sql<Vec<CardId>> {
        let mut due = self.db.prepare("SELECT card FROM scopes_due")?;
        let ids = due.query_map([], |row| Ok(row.get::<_, String>(0)?.parse().ok()))?;
        ids.filter_map(Sql::transpose).collect()
    }

    fn add_scope(&self, card: &Card) -> Sql<()> {
        let mut insert = self.db.prepare_cached("INSERT OR REPLACE INTO scopes VALUES (?, ?, ?, ?, ?)")?;
        // Authority first, and then the newest.
        let weight = ((card.authority as u64) << 48) + card.version.seq;
        for glob in card.body.scope.iter().map(|glob| anchored(glob)) {
            let item = item_name(card.id, card.version.event);
            insert.execute((fixed_folder(&glob), &glob, card.id.as_str(), item, weight))?;
        }
        Ok(())
    }
}

/// The glob as it is matched from the workspace's top. One like `*.sql` holds in every folder.
fn anchored(glob: &str) -> String {
    let glob = glob.trim().trim_end_matches('/');
    match glob {
        "." | "" => "**".to_owned(),
        _ if !glob.contains('/') && glob.contains(WILDCARDS) => format!("**/{glob}"),
        _ => glob.trim_start_matches("./").trim_start_matches('/').to_owned(),
    }
}

/// The leading parts of a glob that have no wildcard.
fn fixed_folder(glob: &str) -> &str {
    match glob.split_once(WILDCARDS) {
        Some((fixed, _)) => fixed.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => glob,
    }
}

/// A path, and each folder above it.
fn lineage(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| path.rsplit_once('/').map(|(folder, _)| folder))
}

/// The files, and the folders above them, that end as the glob does. `**/` may stand for nothing.
fn likely<'a>(glob: &'a str, files: &'a [String]) -> impl Iterator<Item = &'a str> {
    let ending = glob.rsplit(WILDCARDS).next().unwrap_or_default().trim_start_matches('/');
    files.iter().flat_map(|file| lineage(file)).filter(move |path| path.ends_with(ending))
}

/// Whether the glob matches one of the files, or a folder that holds one. Compiling it is the costly part.
fn covers(glob: &str, files: &[String]) -> bool {
    let stem = glob.strip_suffix("/**").unwrap_or(glob);
    if !stem.contains(WILDCARDS) {
        return likely(glob, files).any(|path| path == stem);
    }
    GlobBuilder::new(glob).literal_separator(true).build().is_ok_and(|compiled| {
        let matcher = compiled.compile_matcher();
        likely(glob, files).any(|path| matcher.is_match(path))
    })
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
            assert_eq!(is_looked_at && covers(&anchored, &[file.to_owned()]), expected, "{glob} {file}");
        }
    }
}
