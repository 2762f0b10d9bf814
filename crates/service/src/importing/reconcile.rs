//! Works out what one record means for the memory: a new card, a change, or nothing.

use super::undo::IMPORTED_AGAIN;
use std::collections::{HashMap, HashSet};

use std::sync::Arc;

use super::origins::stored_form;
use memcourt_core::card::{GitPosition, Imported};
use memcourt_core::record::Record;
use memcourt_core::{
    Action, Actor, Body, Card, CardId, Cards, Digest, Draft, EventId, Evidence, GroupId, Link, Lookup,
    Message, NextStep, Proposal, State, rivalry, text,
};
use memcourt_formats::{Overflow, Skipped};
use memcourt_store::Snapshot;

use super::kept::text_before_correction;
use super::origins::{self, Keyed, Origins};
use super::{ImportFiles, ImportReport};
use crate::writing::transaction::WriteTransaction;
use crate::{Error, Result, Service, Workspace, evidence};

pub struct Import<'a> {
    pub service: &'a Service,
    pub actor: &'a Actor,
    pub batch: GroupId,
    pub why: Option<&'a str>,
    /// For each file that is imported in parts, the evidence for each part's lines.
    parts: HashMap<&'a str, HashMap<(u32, u32), Evidence>>,
    /// The hashes of all those parts.
    pub anchors: HashSet<Digest>,
    pub by_key: HashMap<&'a str, &'a Record>,
    /// Their records are not in `by_key`, and have no links.
    pub overflows: &'a [Overflow],
    origins: Origins<'a>,
    pub is_uploaded: bool,
    /// Whether the memory held anything before this import.
    pub had_cards: bool,
    /// The cards that a record has been matched with, or has made.
    pub taken: HashSet<CardId>,
    /// Each key's card, in an upload or where the record names a card in the memory.
    pub card_of: HashMap<String, CardId>,
    /// For each file, how many of its records had no earlier card.
    pub misses: HashMap<Arc<str>, usize>,
    /// The files that have been reported as sharing keys with another.
    warned: HashSet<Option<Arc<str>>>,
    /// For each file that has been moved, its earlier path.
    pub moved_from: HashMap<String, String>,
    pub git: Option<GitPosition>,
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
        (records, overflows, is_uploaded): (&'a [Record], &'a [Overflow], bool),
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
        let parts: HashMap<_, _> = ranges.into_iter().filter_map(cite).collect();
        let cannot_recognise = guards_forgotten && transaction.snapshot().has_unrecognised_tombstones()?;
        let (origins, warned) = (Origins::new(records, is_uploaded.then_some(batch)), HashSet::new());
        Ok(Self {
            service,
            actor,
            batch,
            why: options.why,
            anchors: parts.values().flat_map(HashMap::values).map(|cited| cited.sha256).collect(),
            is_uploaded,
            had_cards: transaction.snapshot().count(State::ALL)? > 0,
            taken: HashSet::new(),
            card_of: HashMap::new(),
            misses: HashMap::new(),
            parts,
            by_key,
            overflows,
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
        if record.file.is_some() && record.open_links.is_empty() && is_on_record(digest, snapshot)? {
            self.report.unchanged += 1;
            return Ok(());
        }
        let keyed = record.key.as_deref().map(|key| self.origins.find(record, key, snapshot)).transpose()?;
        let Keyed { own, others } = keyed.unwrap_or_default();
        let found = match own {
            Some(_) => None,
            None if let Some(card) = self.without_a_key(record, &draft, snapshot)? => Some(card),
            None => self.earlier_card(record, &draft.body, snapshot)?,
        };
        let former =
            found.as_ref().filter(|card| card.body.key.is_some()).and_then(|card| card.body.evidence.first());
        self.moved_from.extend(record.file.clone().zip(former.map(|cited| cited.path.clone())));
        let existing = own.or(found);
        existing.iter().for_each(|card| self.note_card(record, card.id));
        let says_it = |card: &Card| card.state == record.state && origins::is_the_same(record, &card.body);
        if existing.is_none() && others.iter().any(says_it) {
            self.report.unchanged += 1;
            return Ok(());
        }
        let mut file = self.origins.source_file(record, snapshot)?;
        if let Some(card) = existing.as_ref().filter(|card| self.is_uploaded && card.body.is_from_a_record())
        {
            // The card stays that of the file that first brought it.
            (draft.body.key, draft.body.evidence) = (card.body.key.clone(), card.body.evidence.clone());
            file = origins::file_of(card).cloned();
        }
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
            if self.is_uploaded && card.authority >= authority && says_no_more(&draft, card) {
                self.report.unchanged += 1;
                return Ok(());
            }
        }
        let target = match &existing {
            None if record.state == State::Rejected && record.state_reason.is_some() => {
                self.propose_before_rejecting(&draft, transaction)?
            }
            existing => existing.as_ref().map(|card| card.id),
        };
        let mut proposal = self.service.propose(Action::Import { card: target, draft }, None)?;
        let cause = |card: &Card| if card.is_withdrawn() { IMPORTED_AGAIN } else { "Its source changed." };
        let own = |card: &Card| record.state_reason.as_deref().filter(|_| card.is_withdrawn());
        proposal.reason =
            existing.as_ref().map(|card| self.why.or(own(card)).unwrap_or(cause(card)).to_owned());
        proposal.reason =
            proposal.reason.or_else(|| record.state_reason.clone().filter(|_| target.is_some()));
        proposal.batch = Some(self.batch);
        if let Some(id) = both_changed {
            // The file was written without sight of the correction, so the guard holds it.
            (proposal.saw, proposal.is_deferred) = ([(id, EventId::default())].into(), true);
            self.warn(record, &format!("both it and card {id} have changed, so it waits for review"));
        }
        let (entry, _) = transaction.submit(self.actor, proposal)?;
        entry
            .cards
            .first()
            .filter(|card| card.body.motion.is_none())
            .iter()
            .for_each(|card| self.note_card(record, card.id));
        self.count(name_of(record), record.state, existing.as_ref(), entry);
        Ok(())
    }

    fn note_card(&mut self, record: &Record, card: CardId) {
        if self.had_cards {
            self.taken.insert(card);
        }
        if let Some(key) = record.key.as_deref().filter(|key| {
            (self.is_uploaded
                && record.origin.as_deref().is_some_and(|file| origins::is_named_after(key, file)))
                || !record.open_links.is_empty()
        }) {
            self.card_of.insert(key.to_owned(), card);
        }
    }

    /// The reason for a rejection is that of the event which rejected a card, so there has to be a card first.
    fn propose_before_rejecting(
        &self,
        draft: &Draft,
        transaction: &mut WriteTransaction,
    ) -> Result<Option<CardId>> {
        if !self.actor.is_person() {
            return Ok(None);
        }
        let action = Action::Import { card: None, draft: Draft { state: State::Proposed, ..draft.clone() } };
        let proposal = Proposal { batch: Some(self.batch), ..self.service.propose(action, None)? };
        Ok(transaction.submit(self.actor, proposal)?.0.cards.first().map(|card| card.id))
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
            match self.card_of.get(key.as_str()).copied().or(own.or(only).or(by_id).map(|card| card.id)) {
                Some(to) => links.push(Link { to, kind: *kind }),
                None => {
                    self.warn(record, &format!("it {kind} `{key}`, which {problem}; the link is left out"))
                }
            }
        }
        for open in record.open_links.iter().filter(|open| !open.is_passive) {
            match self.card_named(open, record.key.as_deref().unwrap_or_default(), snapshot)? {
                Some(older) => links.extend(
                    Some(Link { to: older.id, kind: open.kind }).filter(|link| !links.contains(link)),
                ),
                None => open.warning.iter().for_each(|warning| self.warn(record, warning)),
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

    /// The card that has no key, where the record has none or only an ID that its table has gained since.
    fn without_a_key(&self, record: &Record, draft: &Draft, snapshot: &Snapshot) -> Result<Option<Card>> {
        let Some(key) = record.key.as_deref() else { return self.by_wording(draft, snapshot) };
        let is_an_id = record.passage.is_none()
            && record.origin.as_deref().is_some_and(|file| origins::is_named_after(key, file));
        let card =
            (self.had_cards && is_an_id).then(|| self.by_wording(draft, snapshot)).transpose()?.flatten();
        Ok(card.filter(|card| {
            card.body.is_from_a_record()
                && card.body.import() != Some(self.batch)
                && card.body.evidence.first().is_none_or(|cited| Some(&cited.path) == record.file.as_ref())
        }))
    }

    fn by_wording(&self, draft: &Draft, snapshot: &Snapshot) -> Result<Option<Card>> {
        let body = &draft.body;
        let mut alike =
            snapshot.load(&Lookup::Wording(stored_wording(body)), State::ALL, rivalry::RIVALS_COMPARED)?;
        alike.sort_by_key(|card| card.body.title != body.title);
        let is_alike = |card: &&Card| {
            let theirs = &card.body;
            theirs.key.is_none()
                && theirs.motion.is_none()
                && !text::differs_in_case(&theirs.text, &body.text)
                && card.kind == draft.kind
                && theirs.source == body.source
                // Rows about different things may all say "Yes".
                && (theirs.title == body.title || !(theirs.import() == Some(self.batch) || self.taken.contains(&card.id) || (theirs.title.is_some() && !body.evidence.is_empty())))
                && (body.topic.is_none() || theirs.topic_key() == body.topic_key())
        };
        let alike = || alike.iter().filter(is_alike);
        let same_day = alike().find(|card| card.body.imported.is_none() || card.body.date == body.date);
        // An earlier import may have been unable to read the row's date.
        let undated =
            || alike().find(|card| card.body.date.is_none() && card.body.import() != Some(self.batch));
        Ok(same_day.or_else(undated).cloned())
    }

    pub fn is_behind(&self, card: &Card, file: &str) -> bool {
        let repository = self.service.workspace().and_then(Workspace::repository);
        !card.is_withdrawn() && repository.is_some_and(|repository| repository.is_behind(card, file))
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

    pub fn warn(&mut self, record: &Record, warning: &str) {
        self.report.warnings.push(format!("{}: {warning}", name_of(record)).into());
    }

    fn skip(&mut self, record: &Record, reason: impl Into<Message>) {
        self.report.skipped.push(Skipped::new(name_of(record), reason));
    }
}

/// Whether storing `draft` would change nothing but the card's note of its import.
fn says_no_more(draft: &Draft, card: &Card) -> bool {
    let body =
        Body { imported: card.body.imported.clone(), git: card.body.git.clone(), ..draft.body.clone() };
    let is_dated_alike = body.date.is_none() || body.date == card.body.date;
    (draft.kind, draft.state) == (card.kind, card.state)
        && is_dated_alike
        && Body { date: card.body.date, text: stored_form(&body.text), ..body } == *card.body
        && draft.links.iter().all(|link| card.links.contains(link))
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
        handoff: record.handoff.clone(),
        date: record.date,
        valid_from: record.valid_from,
        valid_until: record.valid_until,
        ..Body::new(record.text.clone())
    }
}

pub(super) fn is_forgotten(body: &Body, snapshot: &Snapshot) -> Result<bool> {
    // A tombstone in format 1 has a row's key without its file.
    let names = body.source_name().into_iter().chain(body.key.clone());
    for words in names.map(|name| stored_form(&name)).chain([stored_wording(body)]) {
        if snapshot.forgotten_as(&words)?.is_some() {
            return Ok(true);
        }
    }
    Ok(false)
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

fn stored_wording(body: &Body) -> String {
    Body::new(stored_form(&body.text)).wording()
}
