//! Takes an import back by new events, and leaves alone what was decided since.

use memcourt_core::EventId;
use std::collections::BTreeMap;

use memcourt_core::card::Imported;
use memcourt_core::ledger::Act;
use memcourt_core::{Action, Actor, Card, CardId, Cards, Draft, GroupId, LinkType, Lookup, State};
use memcourt_store::Snapshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::workspace::require_person;
use crate::writing::transaction::WriteTransaction;
use crate::{Error, ErrorKind, Operation, Result, Service, Work};

/// Starts the reason of every event that takes another back.
pub(crate) const REASON: &str = "Undid ";
pub(crate) const IMPORTED_AGAIN: &str = "It was imported again.";

#[derive(Debug, Clone, Default, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct UndoReport {
    /// Cards that the import added, and requests that it left waiting.
    pub retired: usize,
    /// Cards that it changed or superseded.
    pub restored: usize,
    pub kept: Vec<KeptCard>,
    pub dry_run: bool,
}

/// A card that was left as it is.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct KeptCard {
    pub card: CardId,
    pub reason: String,
}

/// Whether an event with this reason took another back.
pub fn is_undoing(reason: &str) -> bool {
    let named = reason.strip_prefix(REASON).and_then(|rest| rest.split(['.', ':']).next()?.split_once(' '));
    match named {
        Some(("event", id)) => id.parse::<EventId>().is_ok(),
        Some(("import", id)) => id.parse::<GroupId>().is_ok(),
        _ => false,
    }
}

/// The events between which one card was changed.
pub(crate) struct ChangedRange {
    pub before: Option<u64>,
    pub last: u64,
}

impl Service {
    /// Gives the successor that stands in the way, if one does.
    fn undo_card(
        &self,
        actor: &Actor,
        id: CardId,
        span: &ChangedRange,
        reason: &str,
        transaction: &mut WriteTransaction,
        report: &mut UndoReport,
    ) -> Result<Option<CardId>> {
        let snapshot = transaction.snapshot();
        let (card, left) = (snapshot.require(id)?, snapshot.version(id, span.last)?);
        let before = span.before.map(|seq| snapshot.version(id, seq)).transpose()?;
        let is_as = |other: &Card| comparable(other) == comparable(&card);
        let is_over =
            card.state == State::Forgotten || card.is_withdrawn() || before.as_ref().is_some_and(is_as);
        if is_over || (card.body.motion.is_some() && card.state == State::Rejected) {
            return Ok(None);
        }
        if !is_as(&left) {
            report.kept.push(KeptCard { card: id, reason: "it has been changed since".into() });
            return Ok(None);
        }
        if before.as_ref().is_some_and(|before| before.state == State::Current)
            && card.state == State::Superseded
        {
            let successors = Lookup::LinksTo(LinkType::Supersedes, id);
            if let Some(successor) =
                snapshot.find(&successors, &[State::Current, State::Superseded], 1)?.pop()
            {
                return Ok(Some(successor));
            }
        }
        let action = match &before {
            _ if card.body.motion.is_some() => Action::Reject { card: id },
            Some(before) => Action::Import { card: Some(id), draft: Draft::of(before) },
            None => Action::Import { card: Some(id), draft: withdrawn(&card) },
        };
        let (entry, _) = transaction.submit(actor, self.propose(action, Some(reason))?)?;
        if entry.cards.iter().any(|changed| changed.id == id) {
            *(if before.is_some() { &mut report.restored } else { &mut report.retired }) += 1;
        } else {
            report.kept.push(KeptCard {
                card: id,
                reason: entry.note.invalid.or(entry.note.ruling).unwrap_or_default(),
            });
        }
        Ok(None)
    }
}

/// Undoing a later import leaves a card at a new version that says the same.
pub(crate) fn comparable(card: &Card) -> Draft {
    let mut draft = Draft::of(card);
    draft.links.sort_unstable();
    draft
}

pub(crate) fn withdrawn(card: &Card) -> Draft {
    let mut draft = Draft { state: State::Retired, links: Vec::new(), ..Draft::of(card) };
    let (batch, file) = draft.body.imported.map_or((GroupId([0; _]), None), |last| (last.batch, last.file));
    draft.body.imported =
        Some(Imported { batch, file, digest: Imported::UNDONE, state: State::Retired, links: Vec::new() });
    draft
}

fn changed_by(import: GroupId, snapshot: &Snapshot) -> Result<BTreeMap<CardId, ChangedRange>> {
    // `adopt --import` gives its events the same name.
    let is_part = |seq: u64| -> Result<bool> {
        let envelope = &snapshot.event(seq)?.envelope;
        Ok(envelope.act == Act::Import
            && envelope.proposal.as_ref().is_some_and(|origin| origin.batch == Some(import)))
    };
    let mut first = None;
    if let Some(card) = snapshot.find(&Lookup::Import(import), State::ALL, 1)?.pop() {
        for seq in snapshot.history(card)? {
            first = first.or(is_part(seq)?.then_some(seq));
        }
    }
    let mut first = first.ok_or_else(|| {
        let message =
            format!("no card is as import {import} left it; check the ID, or undo the later imports first");
        Error::new(ErrorKind::NotFound, message)
    })?;
    // An import is one transaction, so its events lie together.
    while is_part(first - 1)? {
        first -= 1;
    }
    let mut spans = BTreeMap::new();
    for seq in first..=snapshot.head().seq {
        if !is_part(seq)? {
            break;
        }
        for change in &snapshot.event(seq)?.envelope.changes {
            spans.entry(change.card).or_insert(ChangedRange { before: change.before, last: seq }).last = seq;
        }
    }
    Ok(spans)
}

/// Retire what an import added, and put back what it changed
#[derive(Debug, Clone, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct UndoImport {
    /// The `import` of an import's report
    pub import: GroupId,
    pub why: Option<String>,
    /// Report what would happen, and store nothing
    #[serde(default)]
    pub dry_run: bool,
}

impl Operation for UndoImport {
    type Response = UndoReport;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<UndoReport> {
        let (import, why, dry_run) = (self.import, self.why.as_deref(), self.dry_run);
        require_person(actor, "undo an import")?;
        let reason =
            format!("{REASON}import {import}{}", why.map_or(".".to_owned(), |why| format!(": {why}")));
        let mut transaction = WriteTransaction::relayed(service)?;
        let mut spans = Vec::from_iter(changed_by(import, transaction.snapshot())?);
        // A card comes back only after its successor has gone: first the added, then the newest change.
        spans.sort_by_key(|(_, span)| (span.before.is_some(), std::cmp::Reverse(span.last)));
        let mut report = UndoReport { dry_run, ..UndoReport::default() };
        let mut displaced = Vec::new();
        for (id, span) in &spans {
            if service.undo_card(actor, *id, span, &reason, &mut transaction, &mut report)?.is_some() {
                displaced.push((*id, span));
            }
        }
        for (id, span) in displaced {
            if let Some(successor) =
                service.undo_card(actor, id, span, &reason, &mut transaction, &mut report)?
            {
                report
                    .kept
                    .push(KeptCard { card: id, reason: format!("card {successor} still supersedes it") });
            }
        }
        if !dry_run {
            transaction.commit()?;
            service.prune_sources(Some(import))?;
        }
        Ok(report)
    }
}
