//! Records that Git has brought since their source was imported. A repository brings no authority, so until a person
//! imports them they are unconfirmed cards in a view, and nothing is written.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use memcourt_core::card::Imported;
use memcourt_core::ledger::{Head, Stamp};
use memcourt_core::record::Record;
use memcourt_core::{
    Action, Actor, Body, Card, CardId, Cards, Digest, Door, Draft, Link, LinkType, Lookup, Nonce, Proposal,
    State,
};
use memcourt_formats::rule_files::is_rule_file;
use memcourt_formats::{ReadOptions, Reading};
use memcourt_store::Snapshot;
use serde::{Deserialize, Serialize};

use super::lineage::{Aliases, Lineage, NoteRelation};
use super::origins::is_the_same;
use super::reconcile::{body_of, is_forgotten};
use super::sources::Sources;
use crate::branches::Overlay;
use crate::git::Repository;
use crate::git::cache::Cached;
use crate::writing::transaction::judge;
use crate::{ReadView, Result, Service, Workspace, keys};

/// Each question lays these over the memory, so more are left for the import.
const MOST_SHOWN: usize = 100;

/// The files that held something new when Git stood at `commit`.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct PulledFiles {
    commit: String,
    files: BTreeSet<String>,
}

impl Cached for PulledFiles {
    const FILE: &str = "git-pulled.json";
}

pub(crate) struct Pulled {
    /// Where Git and the ledger stood when they were read.
    read_at: (String, Head),
    records: Vec<PulledRecord>,
}

struct PulledRecord {
    file: String,
    /// In the state that its file gives it, with a link to each card that it would change.
    draft: Draft,
}

impl Service {
    /// [`Service::view`], with the records that Git has brought as unconfirmed cards.
    pub fn view_with_pulled(&self) -> Result<ReadView<'_>> {
        let Some(pulled) = self.pulled()?.filter(|pulled| !pulled.records.is_empty()) else {
            return self.view();
        };
        let (mut scratch, mut cards) = (self.store.scratch()?, Vec::new());
        let policy = scratch.snapshot().policy()?;
        for PulledRecord { file, draft } in pulled.records.iter().take(MOST_SHOWN) {
            let id = Nonce(
                Digest::of(&[file.as_bytes(), draft.body.text.as_bytes(), &pulled.read_at.1.ledger.0])
                    .prefix(),
            );
            let state = if draft.links.is_empty() && draft.state == State::Current {
                State::Current
            } else {
                State::Proposed
            };
            let action = Action::Import { card: None, draft: Draft { state, ..draft.clone() } };
            let entry = judge(
                Proposal::new(id, action, None),
                &Actor::agent(Door::Hook),
                &policy,
                scratch.snapshot(),
                self.today(),
            )?;
            if let Some(card) = entry.cards.first() {
                cards.push((
                    card.id,
                    format!("{file} came with Git, says this is {}, and has not been imported", draft.state),
                ));
                scratch.append(&entry, Stamp { now: self.stamp()?.now, seed: keys::nonce()? })?;
            }
        }
        let mut view = ReadView::over(self, scratch.into_snapshot(), Overlay::default(), None, true)?;
        view.pulled = cards;
        Ok(view)
    }

    fn pulled(&self) -> Result<Option<Arc<Pulled>>> {
        let Some(workspace) = self.workspace().filter(|_| self.branch.is_none() && !self.is_private) else {
            return Ok(None);
        };
        let Sources(mut sources) = Sources::load(workspace);
        let Some(repository) = workspace.repository().filter(|_| !sources.is_empty()) else {
            return Ok(None);
        };
        let Some(commit) = repository.commit() else { return Ok(None) };
        sources.retain(|source| {
            source.commit.as_ref() != Some(&commit) && Path::new(&source.path).is_relative()
        });
        let known = Some(PulledFiles::load(workspace)).filter(|known| known.commit == commit);
        if sources.is_empty() || known.as_ref().is_some_and(|known| known.files.is_empty()) {
            return Ok(None);
        }
        let read_at = (commit.clone(), self.store.read()?.head());
        if let Some(kept) = self.pulled.borrow().as_ref().filter(|kept| kept.read_at == read_at) {
            return Ok(Some(kept.clone()));
        }
        let mut reading = Reading::default();
        for source in &sources {
            let place = if source.path.is_empty() { "." } else { &source.path };
            let mut files = match &known {
                Some(known) => Vec::from_iter(
                    known.files.iter().filter(|file| Path::new(file).starts_with(&source.path)).cloned(),
                ),
                None => repository.changed_between(source.commit.as_deref(), &commit, &[place]),
            };
            files.retain(|file| is_read_with(workspace, &source.path, file));
            let (paths, options) = (
                files.iter().map(|file| workspace.root().join(file)),
                ReadOptions { dates: source.dates, columns: &source.columns },
            );
            let read = memcourt_formats::read_changed(
                workspace.root(),
                &Vec::from_iter(paths),
                options,
                &|_| false,
                &|_, _| {},
            );
            reading.append(read.unwrap_or_default());
        }
        let snapshot = self.store.read()?;
        self.hold_back(&mut reading, &snapshot, false)?;
        let mut records = changed_notes(&reading, &snapshot)?;
        for record in &reading.records {
            records.extend(changed_record(record, repository, &snapshot)?);
        }
        for record in super::overflowing(&reading.overflows) {
            records.extend(changed_record(&record?, repository, &snapshot)?);
        }
        if known.is_none() {
            PulledFiles { commit, files: records.iter().map(|record| record.file.clone()).collect() }
                .save(workspace);
        }
        Ok(Some(self.pulled.borrow_mut().insert(Arc::new(Pulled { read_at, records })).clone()))
    }
}

impl ReadView<'_> {
    pub fn pulled(&self) -> Vec<CardId> {
        self.pulled.iter().map(|(id, _)| *id).collect()
    }
}

/// Whether importing `source` would read `file`.
fn is_read_with(workspace: &Workspace, source: &str, file: &str) -> bool {
    let is_hidden = file.strip_prefix(source).unwrap_or(file).split('/').any(|part| part.starts_with('.'));
    let is_plain_file = workspace.root().join(file).symlink_metadata().is_ok_and(|file| file.is_file());
    is_plain_file && (!is_hidden || is_rule_file(Path::new(file)))
}

fn changed_record(
    record: &Record,
    repository: &Repository,
    snapshot: &Snapshot,
) -> Result<Option<PulledRecord>> {
    let (file, body) = (record.origin.as_deref().unwrap_or_default(), body_of(record));
    let keyed =
        |key: &str| snapshot.load(&Lookup::Key(key.to_owned()), State::ALL, 1).map(|mut cards| cards.pop());
    let known = match &record.key {
        Some(key) => keyed(key)?,
        None => snapshot.load(&Lookup::Wording(body.wording()), State::ALL, 1)?.pop(),
    };
    let is_as_imported = |card: &Card| {
        let is_unchanged = card.body.evidence.first().is_some_and(|cited| repository.still_has(cited));
        let stated = card.body.imported.as_ref().map_or(card.state, |last: &Imported| last.state);
        is_unchanged
            || (is_the_same(record, &card.body) && stated == record.state)
            || repository.is_behind(card, file)
    };
    let is_news = match &known {
        Some(card) => !is_as_imported(card),
        None => !record.state.is_closed() && !is_forgotten(&body, snapshot)?,
    };
    let mut links = Vec::from_iter(known.map(|card| Link { to: card.id, kind: LinkType::ConflictsWith }));
    for (kind, key) in
        record.links.iter().filter(|(kind, _)| matches!(kind, LinkType::Supersedes | LinkType::Amends))
    {
        links.extend(keyed(key)?.map(|card| Link { to: card.id, kind: *kind }));
    }
    let draft = Draft { kind: record.kind, state: record.state, links, body, ..Draft::default() };
    Ok(is_news.then(|| PulledRecord { file: file.to_owned(), draft }))
}

fn changed_notes(reading: &Reading, snapshot: &Snapshot) -> Result<Vec<PulledRecord>> {
    let (aliases, mut changed) = (Aliases::of(&reading.notes, snapshot)?, Vec::new());
    for (file, note) in reading.notes.iter().filter(|(_, note)| note.content.state != State::Forgotten) {
        let known = snapshot.card(aliases.in_memory(note.id))?;
        let is_news = match &known {
            Some(card) if card.state == State::Forgotten => false,
            Some(card) => matches!(
                Lineage { snapshot, aliases: &aliases }.standing(card, note)?,
                NoteRelation::NoteAhead | NoteRelation::BothChanged
            ),
            None => !note.content.state.is_closed(),
        };
        let mut links = Vec::from_iter(known.map(|card| Link { to: card.id, kind: LinkType::ConflictsWith }));
        for link in note.content.links.iter().filter(|link| link.kind == LinkType::Supersedes) {
            let older =
                snapshot.card(aliases.in_memory(link.to))?.filter(|older| older.state == State::Current);
            links.extend(older.map(|older| Link { to: older.id, ..*link }));
        }
        let draft = note.draft(None);
        let draft = Draft { links, body: Body { evidence: Vec::new(), ..draft.body }, ..draft };
        changed.extend(is_news.then(|| PulledRecord { file: file.clone(), draft }));
    }
    Ok(changed)
}
