//! Works out what one record means for the memory: a new card, a change, or nothing.

use std::collections::HashMap;

use memcourt_core::card::{GitPosition, Imported};
use memcourt_core::court::fingerprint;
use memcourt_core::ledger::Entry;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::record::Record;
use memcourt_core::{
    Action, Actor, Body, Card, Cards, Digest, Draft, GroupId, Link, LinkType, Lookup, State, Verdict,
    history, rivalry, secrets, text,
};
use memcourt_formats::Skipped;
use memcourt_store::Snapshot;

use super::{ImportChange, ImportReport};
use crate::write::Sitting;
use crate::{Error, Memory, Result, Workspace, evidence};

pub struct Import<'a> {
    memory: &'a Memory,
    actor: &'a Actor,
    batch: GroupId,
    by_key: HashMap<&'a str, &'a Record>,
    git: Option<GitPosition>,
    /// Whether there are forgotten cards to keep from coming back.
    guards_forgotten: bool,
    pub report: ImportReport,
}

impl<'a> Import<'a> {
    pub fn new(
        memory: &'a Memory,
        actor: &'a Actor,
        batch: GroupId,
        records: &'a [Record],
        sitting: &Sitting,
        include_forgotten: bool,
        report: ImportReport,
    ) -> Result<Self> {
        let by_key = records.iter().filter_map(|record| Some((record.key.as_deref()?, record))).collect();
        let guards_forgotten =
            !include_forgotten && sitting.writer.snapshot().count(&[State::Forgotten])? > 0;
        let git = memory.workspace().and_then(Workspace::git_position);
        Ok(Self { memory, actor, batch, by_key, git, guards_forgotten, report })
    }

    pub fn take(&mut self, record: &Record, sitting: &mut Sitting) -> Result<()> {
        let snapshot = sitting.writer.snapshot();
        let mut draft = self.draft(record, snapshot)?;
        let digest =
            Digest::of(&[&serde_json::to_vec(&draft).map_err(|error| Error::failed(error.to_string()))?]);
        let existing = self.existing(&draft, snapshot)?;
        let authority = record.authority.min(self.actor.authority());
        match &existing {
            Some(card)
                if card.authority >= authority
                    && card
                        .body
                        .imported
                        .as_ref()
                        .map_or(card.state == draft.state, |last| last.digest == digest) =>
            {
                self.report.unchanged += 1;
                return Ok(());
            }
            None if self.was_forgotten(&draft.body, snapshot)? => {
                self.skip(
                    record,
                    "its card was forgotten; to bring it back, import it with --include-forgotten".into(),
                );
                return Ok(());
            }
            _ => {}
        }
        draft.authority = Some(authority);
        draft.body.git.clone_from(&self.git);
        draft.body.imported =
            Some(Imported { batch: self.batch, digest, state: record.state, links: draft.links.clone() });
        if let Some(card) = &existing {
            self.keep_what_was_decided_here(card, &mut draft, snapshot)?;
        }
        let mut proposal = self
            .memory
            .propose(Action::Import { card: existing.as_ref().map(|card| card.id), draft }, None)?;
        proposal.reason = existing.is_some().then(|| "Its source changed.".to_owned());
        proposal.batch = Some(self.batch);
        let (entry, _) = sitting.rule(self.actor, proposal)?;
        self.count(record, existing.as_ref(), entry);
        Ok(())
    }

    /// The record as its source states it, with its links found and its file hashed.
    fn draft(&mut self, record: &Record, snapshot: &Snapshot) -> Result<Draft> {
        let mut links = Vec::new();
        for (kind, key) in &record.links {
            match snapshot.find(&Lookup::Key(stored_form(key)), State::ALL, 1)?.first() {
                Some(to) => links.push(Link { to: *to, kind: *kind }),
                None => self.warn(
                    record,
                    &format!("it {kind} `{key}`, which is not in the memory; the link is left out"),
                ),
            }
        }
        // A file outside the workspace is imported, but cannot be evidence.
        let anchor = self
            .memory
            .root()
            .zip(record.file.as_ref())
            .and_then(|(root, file)| evidence::cite(root, file).ok());
        let body = Body {
            key: record.key.clone(),
            topic: record.topic.clone(),
            title: record.title.clone(),
            passage: record.passage.clone(),
            rationale: record.rationale.clone(),
            alternatives: record.alternatives.clone(),
            fields: record.fields.clone(),
            evidence: anchor.into_iter().collect(),
            source: record.source.clone(),
            date: record.date,
            ..Body::new(record.text.clone())
        };
        Ok(Draft {
            kind: record.kind,
            state: record.state,
            authority: Some(record.authority),
            links,
            body,
            ..Draft::default()
        })
    }

    /// The card that the record already has: by its key, as a renamed file, or by its words.
    fn existing(&self, draft: &Draft, snapshot: &Snapshot) -> Result<Option<Card>> {
        let body = &draft.body;
        let Some(key) = &body.key else {
            let alike = snapshot.load(
                &Lookup::Wording(stored_wording(body)),
                State::ALL,
                rivalry::RIVALS_COMPARED,
            )?;
            let is_same = |card: &Card| {
                let (theirs, same_day) =
                    (&card.body, card.body.imported.is_none() || card.body.date == body.date);
                theirs.key.is_none()
                    && theirs.motion.is_none()
                    && card.kind == draft.kind
                    && same_day
                    && theirs.source == body.source
                    && (body.topic.is_none() || theirs.topic_key() == body.topic_key())
            };
            return Ok(alike.into_iter().find(is_same));
        };
        if let Some(card) = snapshot.load(&Lookup::Key(stored_form(key)), State::ALL, 1)?.pop() {
            return Ok(Some(card));
        }
        let Some((root, file)) = self.memory.root().zip(body.evidence.first()) else { return Ok(None) };
        let same_content =
            snapshot.load(&Lookup::Anchor(file.sha256), State::ALL, rivalry::RIVALS_COMPARED)?;
        Ok(same_content.into_iter().find(|card| {
            card.body.key.as_ref().is_some_and(|old| {
                card.body.evidence.iter().any(|cited| cited.path == *old) && !root.join(old).exists()
            })
        }))
    }

    fn was_forgotten(&self, body: &Body, snapshot: &Snapshot) -> Result<bool> {
        if !self.guards_forgotten {
            return Ok(false);
        }
        for words in body.key.as_deref().map(stored_form).into_iter().chain([stored_wording(body)]) {
            let lookup = Lookup::Fingerprint(fingerprint(&snapshot.head().ledger, &words));
            if !snapshot.find(&lookup, &[State::Forgotten], 1)?.is_empty() {
                return Ok(true);
            }
        }
        Ok(false)
    }

    /// Mending a typo in a file must not undo a rejection, a link or a scope that was set here.
    fn keep_what_was_decided_here(&self, card: &Card, draft: &mut Draft, snapshot: &Snapshot) -> Result<()> {
        let last = card.body.imported.as_ref();
        // What only an agent vouched for is replaced whole by a person's import.
        if draft.authority.is_some_and(|authority| authority > card.standing) {
            return Ok(());
        }
        if last.is_some_and(|last| last.state == draft.state) {
            draft.state = card.state;
        }
        if draft.state == State::Current && self.is_still_superseded(card, snapshot)? {
            draft.state = State::Superseded;
        }
        draft
            .links
            .extend(card.links.iter().filter(|link| last.is_none_or(|last| !last.links.contains(link))));
        draft.priority = card.priority;
        let (body, old) = (&mut draft.body, &card.body);
        body.topic = body.topic.take().or_else(|| old.topic.clone());
        (body.scope, body.valid_from, body.valid_until) =
            (old.scope.clone(), old.valid_from, old.valid_until);
        Ok(())
    }

    /// Whether a card supersedes this one, and will still do so when the import is over.
    fn is_still_superseded(&self, card: &Card, snapshot: &Snapshot) -> Result<bool> {
        let link = Link { to: card.id, kind: LinkType::Supersedes };
        let successors = snapshot.load(
            &Lookup::LinksTo(link.kind, card.id),
            &[State::Current, State::Superseded],
            NO_LIMIT,
        )?;
        Ok(successors.iter().any(|successor| {
            let was_stated = successor.body.imported.as_ref().is_some_and(|last| last.links.contains(&link));
            let record =
                successor.body.key.as_deref().and_then(|key| self.by_key.get(key)).filter(|_| was_stated);
            let names_it =
                |(kind, key): &(LinkType, String)| *kind == link.kind && Some(key) == card.body.key.as_ref();
            record.is_none_or(|record| {
                matches!(record.state, State::Current | State::Superseded)
                    && record.links.iter().any(names_it)
            })
        }))
    }

    fn count(&mut self, record: &Record, before: Option<&Card>, entry: Entry) {
        let verdict = entry.guard.as_ref().map(|guard| guard.verdict);
        let message = entry.note.invalid.or(entry.note.ruling).unwrap_or_default();
        if !matches!(verdict, Some(Verdict::Commit | Verdict::Repair)) {
            return self.skip(record, message);
        }
        let Some(after) = entry.cards.first() else { return self.report.unchanged += 1 };
        let is_held = after.body.motion.is_some()
            || (verdict == Some(Verdict::Repair)
                && after.state == State::Proposed
                && record.state != State::Proposed);
        if is_held {
            self.report.held += 1;
        } else if verdict == Some(Verdict::Repair) {
            self.warn(record, &message);
        }
        match before {
            _ if after.body.motion.is_some() => {}
            None => {
                self.report.added += 1;
                *self.report.states.entry(after.state).or_default() += 1;
            }
            Some(before) => {
                self.report.updated += 1;
                self.note_change(before, after);
            }
        }
        let batch = self.batch;
        for superseded in entry.cards.iter().skip(1).filter(|other| other.body.import() != Some(batch)) {
            self.note_change(&Card { state: State::Current, ..superseded.clone() }, superseded);
        }
    }

    fn note_change(&mut self, before: &Card, after: &Card) {
        let differences = history::differences(before, after)
            .into_iter()
            .filter(|difference| difference.name != "evidence");
        let described =
            differences.map(|difference| match (difference.before.as_str(), difference.after.as_str()) {
                (Some(old), Some(new))
                    if matches!(difference.name.as_str(), "state" | "authority" | "kind") =>
                {
                    format!("{}: {old} → {new}", difference.name)
                }
                _ => difference.name,
            });
        let moved = (before.body.key != after.body.key).then(|| "key".to_owned());
        self.report.changes.push(ImportChange {
            card: after.id,
            key: after.body.key.clone(),
            changed: moved.into_iter().chain(described).collect(),
        });
    }

    fn warn(&mut self, record: &Record, warning: &str) {
        self.report.warnings.push(format!("{}: {warning}", name_of(record)));
    }

    fn skip(&mut self, record: &Record, reason: String) {
        self.report.skipped.push(Skipped { path: name_of(record), reason });
    }
}

fn name_of(record: &Record) -> String {
    stored_form(record.key.as_deref().unwrap_or_else(|| text::excerpt(&record.text, 60)))
}

/// Credentials are redacted on the way in, so that is the form in which a card is found again.
fn stored_form(words: &str) -> String {
    secrets::redact(words).text.into_owned()
}

fn stored_wording(body: &Body) -> String {
    Body::new(stored_form(&body.text)).wording()
}
