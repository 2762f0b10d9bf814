//! Which cards govern which files, kept so that a tool call need not load every card with a scope.

use std::collections::HashSet;
use std::time::{Duration, Instant};

use memcourt_core::ledger::Head;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::{Card, CardId, Cards, Lookup, State};
use memcourt_service::scopes::{anchored, fixed_folder, likely, lineage};
use memcourt_service::{ReadView, Result};
use rusqlite::OptionalExtension;

use super::{Key, Sessions, SessionsTransaction, Sql};
use crate::capsule::item_name;

/// After more events than this, it is quicker to read the scoped cards again.
const MOST_EVENTS_FOLLOWED: u64 = 200;
/// What one hook spends on reading cards. The next goes on where it stopped.
const READING_TIME: Duration = Duration::from_millis(400);
/// How many of the folders that scopes name are looked for, in case Git has renamed them.
const MOST_FOLDERS_FOLLOWED: usize = 500;

impl Sessions {
    /// The cards that govern any of `files` and that `listener` was not given, weightiest first.
    pub fn governing(&self, view: &ReadView, files: &[String], listener: Key) -> Result<Vec<CardId>> {
        self.follow(view)?;
        let mut further = view.scoped_beyond_ledger()?;
        further.retain(|card| card.body.scope.iter().any(|glob| view.scope_covers(glob, files)));
        self.read(|transaction| {
            let files = &transaction.with_former_paths(view, files)?;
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
                    if !waiting.is_empty() && view.scope_covers(&glob, files) {
                        found.extend(waiting);
                    }
                }
            }
            found.sort_unstable_by(|a, b| b.cmp(a));

            let (ids, mut seen) = (found.iter().filter_map(|(_, card)| card.parse().ok()), HashSet::new());
            Ok(ids.chain(further.iter().map(|card| card.id)).filter(|id| seen.insert(*id)).collect())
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
            None => {
                due = [
                    view.newest(&Lookup::HasScope)?,
                    view.find(&Lookup::HasScope, &[State::Current], NO_LIMIT)?,
                ]
                .concat();
                due.sort_unstable();
                due.dedup();
            }
        }
        // Another checkout shares this record, and may have a card that this one lacks.
        let is_elsewhere: HashSet<CardId> = view.changed_by_checkout()?.map(|card| card.id).collect();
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
                .filter(|card| card.state == State::Current || is_elsewhere.contains(&card.id))
                .try_for_each(|card| transaction.add_scope(card))
        })
    }
}

impl SessionsTransaction<'_> {
    /// `files`, and the paths that they had when a scope named them.
    fn with_former_paths(&self, view: &ReadView, files: &[String]) -> Sql<Vec<String>> {
        let (mut all, mut folders) =
            (files.to_vec(), self.db.prepare("SELECT DISTINCT folder FROM scopes LIMIT ?")?);
        for folder in folders.query_map([MOST_FOLDERS_FOLLOWED], |row| row.get::<_, String>(0))? {
            let folder = folder?;
            let Some(now) = view.renamed(&folder) else { continue };
            let rests = files
                .iter()
                .filter_map(|file| file.strip_prefix(&now))
                .filter(|rest| rest.is_empty() || rest.starts_with('/'));
            all.extend(rests.map(|rest| format!("{folder}{rest}")));
        }
        Ok(all)
    }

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
