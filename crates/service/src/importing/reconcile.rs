//! Works out what one record means for the memory: a new card, a change, or nothing.

use std::collections::{HashMap, HashSet};

use std::sync::Arc;

use super::origins::stored_form;
use memcourt_core::card::{GitPosition, Imported};
use memcourt_core::ledger::Entry;
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::record::Record;
use memcourt_core::{
    Action, Actor, Body, Card, CardPart, Cards, Digest, Draft, EventId, Evidence, GroupId, Link, LinkType,
    Lookup, Message, NextStep, Proposal, State, Verdict, history, rivalry, text,
};
use memcourt_formats::Skipped;
use memcourt_store::Snapshot;

use super::origins::{self, Keyed, Origins};
use super::{ImportChange, ImportFiles, ImportReport};
use crate::writing::transaction::WriteTransaction;
use crate::{Error, Result, Service, Workspace, evidence};

pub struct Import<'a> {
    pub service: &'a Service,
    pub actor: &'a Actor,
    pub batch: GroupId,
    pub why: Option<&'a str>,
    /// For each file that is imported in parts, the evidence for each part's lines.
    parts: HashMap<&'a str, HashMap<(u32, u32), Evidence>>,
    by_key: HashMap<&'a str, &'a Record>,
    origins: Origins<'a>,
    /// The files that have been reported as sharing keys with another.
    warned: HashSet<Option<Arc<str>>>,
    /// For each file that has been moved, its earlier path.
    moved_from: HashMap<String, String>,
    git: Option<GitPosition>,
    /// Whether there are forgotten cards to keep from coming back.
    guards_forgotten: bool,
    /// Whether a record was forgotten that cannot be recognised here.
    cannot_recognise: bool,
    pub report: ImportReport,
}

impl<'a> Import<'a> {
    pub fn new(
        service: &'a Service,
        actor: &'a Actor,
        batch: GroupId,
        (records, is_uploaded): (&'a [Record], bool),
        transaction: &WriteTransaction,
        options: &ImportFiles<'a>,
        report: ImportReport,
    ) -> Result<Self> {
        let by_key = records.iter().filter_map(|record| Some((record.key.as_deref()?, record))).collect();
        let guards_forgotten =
            !options.include_forgotten && transaction.snapshot().count(&[State::Forgotten])? > 0;
        let git = service.workspace().and_then(Workspace::git_position);
        let mut ranges: HashMap<&str, Vec<_>> = HashMap::new();
        for (file, lines) in records.iter().filter_map(|record| record.file.as_deref().zip(record.lines)) {
            ranges.entry(file).or_default().push(lines);
        }
        let cite = |(file, ranges): (&'a str, Vec<_>)| {
            Some((file, evidence::parts::cite_parts(service.root()?, file, &ranges)))
        };
        let parts = ranges.into_iter().filter_map(cite).collect();
        let cannot_recognise = guards_forgotten && transaction.snapshot().has_unrecognised_tombstones()?;
        let (origins, warned) = (Origins::new(records, is_uploaded.then_some(batch)), HashSet::new());
        Ok(Self {
            service,
            actor,
            batch,
            why: options.why,
            parts,
            by_key,
            origins,
            warned,
            moved_from: HashMap::new(),
            git,
            guards_forgotten,
            cannot_recognise,
            report,
        })
    }

    pub fn take(&mut self, record: &Record, transaction: &mut WriteTransaction) -> Result<()> {
        let snapshot = transaction.snapshot();
        if let Some(card) = record.card.map(|id| snapshot.card(id)).transpose()?.flatten() {
            self.take_exported_row(record, &card);
            return Ok(());
        }
        let mut draft = self.draft(record, snapshot)?;
        let digest = record.digest.map_or_else(|| digest_of(&mut draft), Ok)?;
        if record.file.is_some() && is_on_record(digest, snapshot)? {
            self.report.unchanged += 1;
            return Ok(());
        }
        let keyed = record.key.as_deref().map(|key| self.origins.find(record, key, snapshot)).transpose()?;
        let Keyed { own, others } = keyed.unwrap_or_default();
        let found = if own.is_some() { None } else { self.existing(&draft, snapshot)? };
        let former = found
            .iter()
            .filter(|card| card.body.key.is_some())
            .find_map(|card| Some(card.body.evidence.first()?.path.clone()));
        self.moved_from.extend(record.file.clone().zip(former));
        let existing = own.or(found);
        let says_it = |card: &Card| card.state == record.state && origins::is_the_same(record, &card.body);
        if existing.is_none() && others.iter().any(says_it) {
            self.report.unchanged += 1;
            return Ok(());
        }
        let file = self.origins.source_file(record, snapshot)?;
        draft.body.imported = Some(Imported {
            batch: self.batch,
            digest,
            state: record.state,
            links: draft.links.clone(),
            file,
        });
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
            Some(card) if record.file.as_ref().is_some_and(|file| self.is_behind(card, file)) => {
                self.report.unchanged += 1;
                self.warn(record, &format!("this checkout is older than the one that card {} was read from, so the card was left as it is", card.id));
                return Ok(());
            }
            None if self.guards_forgotten && is_forgotten(&draft.body, snapshot)? => {
                self.skip(record, Message::new("its card was forgotten").then(NextStep::IncludeForgotten));
                return Ok(());
            }
            None if self.cannot_recognise => {
                let reason =
                    "it could be a record that was forgotten on another machine, whose salt is not here";
                self.skip(record, Message::new(reason).then(NextStep::IncludeForgotten));
                return Ok(());
            }
            None => self.warn_of_shared_key(record, &others),
            _ => {}
        }
        draft.authority = Some(authority);
        draft.body.git.clone_from(&self.git);
        let mut both_changed = None;
        if let Some(card) = &existing {
            self.keep_what_was_decided_here(card, &mut draft, snapshot)?;
            match text_before_correction(card, snapshot)? {
                Some(text) if text == draft.body.text => draft.body.text.clone_from(&card.body.text),
                Some(_) if card.body.text != draft.body.text => both_changed = Some(card.id),
                _ => {}
            }
        }
        let mut proposal = self
            .service
            .propose(Action::Import { card: existing.as_ref().map(|card| card.id), draft }, None)?;
        let cause =
            |card: &Card| if card.is_withdrawn() { "It was imported again." } else { "Its source changed." };
        proposal.reason = existing.as_ref().map(|card| self.why.unwrap_or(cause(card)).to_owned());
        proposal.batch = Some(self.batch);
        if let Some(id) = both_changed {
            // The file was written without sight of the correction, so the guard holds it.
            (proposal.saw, proposal.is_deferred) = ([(id, EventId::default())].into(), true);
            self.warn(record, &format!("both it and card {id} have changed, so it waits for review"));
        }
        let (entry, _) = transaction.submit(self.actor, proposal)?;
        self.count(name_of(record), record.state, existing.as_ref(), entry);
        Ok(())
    }

    /// A row does not say which version it was exported from, so it could undo a later change.
    fn take_exported_row(&mut self, record: &Record, card: &Card) {
        let words = |words: Option<&str>| words.map(text::fold).filter(|words| !words.is_empty());
        let body = &card.body;
        let pairs = [
            (Some(&record.text), Some(&body.text)),
            (record.title.as_ref(), body.title.as_ref()),
            (record.topic.as_ref(), body.topic.as_ref()),
            (record.rationale.as_ref(), body.rationale.as_ref()),
        ];
        let is_same =
            pairs.into_iter().all(|(a, b)| words(a.map(|a| a.trim())) == words(b.map(|b| b.trim())));
        if is_same && (record.state == card.state || record.state.is_pending() && card.state.is_pending()) {
            self.report.unchanged += 1;
        } else if card.state == State::Forgotten {
            self.skip(record, format!("its card, {}, was forgotten", card.id));
        } else {
            self.skip(
                record,
                format!(
                    "it differs from card {}; to correct cards in files, export them as Markdown",
                    card.id
                ),
            );
        }
    }

    /// The record as its source states it, with its links found and its file hashed.
    fn draft(&mut self, record: &Record, snapshot: &Snapshot) -> Result<Draft> {
        let mut links = Vec::new();
        for (kind, key) in &record.links {
            let by_id = key.parse().ok().map(|id| snapshot.card(id)).transpose()?.flatten();
            let Keyed { own, others } = self.origins.find(record, key, snapshot)?;
            let problem = match others.len() {
                0 | 1 => "is not in the memory",
                _ => "several other files use as a key",
            };
            let only = others.first().filter(|_| others.len() == 1).cloned();
            match own.or(only).or(by_id) {
                Some(to) => links.push(Link { to: to.id, kind: *kind }),
                None => {
                    self.warn(record, &format!("it {kind} `{key}`, which {problem}; the link is left out"))
                }
            }
        }
        // A file outside the workspace is imported, but cannot be evidence.
        let anchor =
            self.service.root().zip(record.file.as_deref()).and_then(|(root, file)| match record.lines {
                Some(lines) => self.parts.get(file)?.get(&lines).cloned(),
                None => evidence::cite(root, file).ok(),
            });
        let body = Body { evidence: anchor.into_iter().collect(), ..body_of(record) };
        Ok(Draft {
            kind: record.kind,
            state: record.state,
            authority: Some(record.authority),
            links,
            body,
            ..Draft::default()
        })
    }

    /// The card that the record has though its key finds none: as a renamed file, or by its words.
    fn existing(&self, draft: &Draft, snapshot: &Snapshot) -> Result<Option<Card>> {
        let body = &draft.body;
        if body.key.is_none() {
            let alike = snapshot.load(
                &Lookup::Wording(stored_wording(body)),
                State::ALL,
                rivalry::RIVALS_COMPARED,
            )?;
            let is_alike = |card: &&Card| {
                let theirs = &card.body;
                theirs.key.is_none()
                    && theirs.motion.is_none()
                    && !text::differs_in_case(&theirs.text, &body.text)
                    && card.kind == draft.kind
                    && theirs.source == body.source
                    && (body.topic.is_none() || theirs.topic_key() == body.topic_key())
            };
            let alike = || alike.iter().filter(is_alike);
            let same_day = alike().find(|card| card.body.imported.is_none() || card.body.date == body.date);
            // An earlier import may have been unable to read the row's date.
            let undated =
                || alike().find(|card| card.body.date.is_none() && card.body.import() != Some(self.batch));
            return Ok(same_day.or_else(undated).cloned());
        }
        let Some((root, file)) = self.service.root().zip(body.evidence.first()) else { return Ok(None) };
        let same_content =
            snapshot.load(&Lookup::Anchor(file.sha256), State::ALL, rivalry::RIVALS_COMPARED)?;
        Ok(same_content.into_iter().find(|card| {
            let is_its_file =
                |cited: &&Evidence| card.body.key.as_ref().is_some_and(|key| is_key_in(key, &cited.path));
            card.body.evidence.iter().find(is_its_file).is_some_and(|cited| !root.join(&cited.path).exists())
        }))
    }

    fn is_behind(&self, card: &Card, file: &str) -> bool {
        let repository = self.service.workspace().and_then(Workspace::repository);
        !card.is_withdrawn() && repository.is_some_and(|repository| repository.is_behind(card, file))
    }

    /// A rule that was reworded has another key, and its old wording must not stay in force.
    pub fn retire_removed_rules(&mut self, file: &str, transaction: &mut WriteTransaction) -> Result<()> {
        let former = self.moved_from.get(file).map_or(file, String::as_str).to_owned();
        let mut cards = Vec::new();
        for path in HashSet::from([file, &former]) {
            cards.extend(transaction.snapshot().load(
                &Lookup::Cites(path.to_owned()),
                &[State::Current],
                NO_LIMIT,
            )?);
        }
        for card in cards {
            let key = card.body.key.as_deref().filter(|key| is_key_in(key, file) || is_key_in(key, &former));
            let is_stated =
                |key: &str| self.by_key.contains_key(key) || card.body.import() == Some(self.batch);
            if key.is_none_or(is_stated) || self.is_behind(&card, file) {
                continue;
            }
            let mut draft = Draft { state: State::Retired, ..Draft::of(&card) };
            let removed = |last| Imported {
                batch: self.batch,
                digest: Imported::removed(),
                state: State::Retired,
                ..last
            };
            draft.body.imported = draft.body.imported.map(removed);
            // It now rests on the file as it is without the rule, which another branch may not have yet.
            let now = self.service.root().and_then(|root| evidence::cite(root, file).ok());
            (draft.body.evidence, draft.body.git) = (Vec::from_iter(now), self.git.clone());
            let reason = self.why.unwrap_or("Its file no longer states it.");
            let proposal =
                self.service.propose(Action::Import { card: Some(card.id), draft }, Some(reason))?;
            let (entry, _) =
                transaction.submit(self.actor, Proposal { batch: Some(self.batch), ..proposal })?;
            self.count(file.to_owned(), State::Retired, Some(&card), entry);
        }
        Ok(())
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
        // A first day that came from the record's own date moves with that date.
        let first_day = old.valid_from.filter(|from| old.date != Some(*from) || old.date == body.date);
        (body.valid_from, body.valid_until) =
            (body.valid_from.or(first_day), body.valid_until.or(old.valid_until));
        // What a file gave follows the file, and what was set here stays.
        let set_here = set_here(card, snapshot)?;
        for (part, new, now) in [
            (CardPart::Scope, &mut body.scope, &old.scope),
            (CardPart::Forbid, &mut body.forbid, &old.forbid),
            (CardPart::ForbidCommand, &mut body.forbid_command, &old.forbid_command),
        ] {
            if set_here.contains(&part) {
                new.clone_from(now);
            }
        }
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

    /// `stated` is the state that the source gave.
    pub fn count(&mut self, name: String, stated: State, before: Option<&Card>, entry: Entry) {
        let verdict = entry.guard.as_ref().map(|guard| guard.verdict);
        let message = entry.note.invalid.or(entry.note.ruling).unwrap_or_default();
        if !matches!(verdict, Some(Verdict::Commit | Verdict::Repair)) {
            return self.report.skipped.push(Skipped { path: name, reason: message.into() });
        }
        let Some(after) = entry.cards.first() else {
            // The same request may be waiting already.
            let is_waiting = entry.guard.is_some_and(|guard| !guard.stands.is_empty());
            return *(if is_waiting { &mut self.report.held } else { &mut self.report.unchanged }) += 1;
        };
        let is_held = after.body.motion.is_some()
            || (verdict == Some(Verdict::Repair)
                && after.state == State::Proposed
                && stated != State::Proposed);
        if is_held {
            self.report.held += 1;
        } else if verdict == Some(Verdict::Repair) {
            self.report.warnings.push(format!("{name}: {message}").into());
        }
        match before.filter(|before| !before.is_withdrawn()) {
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

    fn warn_of_shared_key(&mut self, record: &Record, others: &[Card]) {
        let Some(other) = others
            .iter()
            .find(|card| !card.is_withdrawn())
            .filter(|_| self.warned.insert(record.origin.clone()))
        else {
            return;
        };
        let from = origins::file_of(other).map(|file| format!(" from {}", file.path)).unwrap_or_default();
        let warning = format!(
            "card {}{from} has this key too but says something else, so it was left as it is and this is a new card. \
             If this replaces it, link the two with `supersedes`",
            other.id
        );
        self.warn(record, &warning);
    }

    fn warn(&mut self, record: &Record, warning: &str) {
        self.report.warnings.push(format!("{}: {warning}", name_of(record)).into());
    }

    fn skip(&mut self, record: &Record, reason: impl Into<Message>) {
        self.report.skipped.push(Skipped { path: name_of(record), reason: reason.into() });
    }
}

/// Whether `key` names the file or a part of it.
fn is_key_in(key: &str, file: &str) -> bool {
    key.strip_prefix(file).is_some_and(|rest| rest.is_empty() || rest.starts_with('#'))
}

pub(super) fn body_of(record: &Record) -> Body {
    Body {
        key: record.key.clone(),
        topic: record.topic.clone(),
        title: record.title.clone(),
        passage: record.passage.clone(),
        rationale: record.rationale.clone(),
        alternatives: record.alternatives.clone(),
        fields: record.fields.clone(),
        scope: record.scope.clone(),
        forbid: record.forbid.clone(),
        forbid_command: record.forbid_command.clone(),
        source: record.source.clone(),
        date: record.date,
        valid_from: record.valid_from,
        valid_until: record.valid_until,
        ..Body::new(record.text.clone())
    }
}

pub(super) fn is_forgotten(body: &Body, snapshot: &Snapshot) -> Result<bool> {
    // The first release knew a row by its key alone.
    let names = body.source_name().into_iter().chain(body.key.clone());
    for words in names.map(|name| stored_form(&name)).chain([stored_wording(body)]) {
        if snapshot.forgotten_as(&words)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Which of the card's scope and patterns were last changed by something other than its record.
fn set_here(card: &Card, snapshot: &Snapshot) -> Result<Vec<CardPart>> {
    let parts = |body: &Body| {
        [
            (CardPart::Scope, body.scope.clone()),
            (CardPart::Forbid, body.forbid.clone()),
            (CardPart::ForbidCommand, body.forbid_command.clone()),
        ]
    };
    let digest = |card: &Card| card.body.imported.as_ref().map(|last| last.digest);
    let (mut later, mut found) = (card.clone(), Vec::new());
    while let Some(earlier) = later.version.previous.map(|seq| snapshot.version(card.id, seq)).transpose()? {
        let changed =
            parts(&earlier.body).into_iter().zip(parts(&later.body)).filter(|(then, now)| then != now);
        found.extend(changed.map(|((part, _), _)| part).filter(|_| digest(&earlier) == digest(&later)));
        later = earlier;
    }
    // It may have been written here first, and matched with a record afterwards.
    let own = parts(&later.body)
        .into_iter()
        .filter(|(_, items)| !items.is_empty() && !later.body.is_from_a_record());
    Ok(found.into_iter().chain(own.map(|(part, _)| part)).collect())
}

/// Whether a confirmed card was last imported from a source that said exactly this.
pub fn is_on_record(digest: Digest, snapshot: &Snapshot) -> Result<bool> {
    for state in State::ALL {
        if !snapshot.find(&Lookup::Source(digest), &[*state], 1)?.is_empty() {
            return Ok(true);
        }
    }
    Ok(false)
}

/// Line numbers are left out: a new entry at the top of a log changes none of the others.
fn digest_of(draft: &mut Draft) -> Result<Digest> {
    let lines = draft.body.evidence.first_mut().and_then(|cited| cited.lines.take());
    let json = serde_json::to_vec(&draft).map_err(|error| Error::failed(error.to_string()))?;
    draft.body.evidence.iter_mut().for_each(|cited| cited.lines = lines);
    Ok(Digest::of(&[&json]))
}

fn name_of(record: &Record) -> String {
    stored_form(record.key.as_deref().unwrap_or_else(|| text::excerpt(&record.text, 60)))
}

/// The card's text as it was last imported, if a person has corrected it since.
fn text_before_correction(card: &Card, snapshot: &Snapshot) -> Result<Option<String>> {
    let (mut imported, mut by_person) = (card.clone(), false);
    while let Some(previous) = imported.version.previous.filter(|_| card.body.imported.is_some()) {
        let earlier = snapshot.version(card.id, previous)?;
        if earlier.body.imported != imported.body.imported {
            break;
        }
        by_person |= earlier.body.text != imported.body.text
            && snapshot.event(imported.version.seq)?.envelope.actor.is_person();
        imported = earlier;
    }
    Ok((by_person && imported.body.text != card.body.text).then(|| imported.body.text.clone()))
}

fn stored_wording(body: &Body) -> String {
    Body::new(stored_form(&body.text)).wording()
}
