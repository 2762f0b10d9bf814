//! What a memory gives back.

use std::time::{Duration, SystemTime, UNIX_EPOCH};

use crate::{Authority, Card, Error, Result, Status, Verdict};

/// What the guard made of a write. It is on the ledger, whatever the verdict.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
#[must_use = "the guard may have refused or changed the request"]
pub struct Ruling {
    /// The ID of the event that records it.
    pub event: String,
    /// Whether the request was applied.
    pub verdict: Verdict,
    /// The rule that decided it, if one did.
    pub rule: Option<String>,
    /// Why, in a sentence.
    pub reason: String,
    /// The card that it was about, as it now is. For a request that waits for a person, the proposal.
    pub card: Option<Card>,
    /// For a new card: up to three current cards that are nearest in meaning, best first.
    pub near: Vec<Near>,
    /// What the writer should know, such as a conflict that the card is now in.
    pub notices: Vec<String>,
}

/// A card that a new one may replace.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Near {
    /// The card on record.
    pub card: Card,
    /// Whether the new card probably replaces it. [`link`](crate::Memory::link) them to settle that.
    pub likely: bool,
}

impl Ruling {
    /// Whether the request was taken, as it was or repaired. A repaired one may only be proposed:
    /// see the state of its [`card`](Self::card).
    pub fn is_accepted(&self) -> bool {
        matches!(self.verdict, Verdict::Commit | Verdict::Repair)
    }

    /// A request that fails validation never reaches the guard, and is an error.
    pub(crate) fn of(ruling: memcourt_service::Ruling) -> Result<Self> {
        let record = ruling.record;
        let invalid = || Error::invalid(record.validation.error.unwrap_or_default());
        let guard = record.guard.ok_or_else(invalid)?;
        Ok(Self {
            event: record.event.to_string(),
            verdict: Verdict::of(guard.verdict),
            rule: guard.rule,
            reason: guard.reason,
            card: ruling.card.map(Card::of),
            near: ruling
                .near
                .into_iter()
                .map(|near| Near { card: Card::of(near.card), likely: near.likely })
                .collect(),
            notices: ruling.notices.into_iter().map(|notice| notice.text).collect(),
        })
    }
}

/// One step in a card's [history](crate::Memory::history).
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// A short, opaque name.
    pub id: String,
    /// What was asked for, as the command's JSON spells it: `remember`, `amend`, `adopt` and so on.
    pub act: String,
    /// When it was recorded.
    pub recorded: SystemTime,
    /// On whose word it was asked for.
    pub authority: Authority,
    /// The reason that was given.
    pub reason: Option<String>,
    /// `None` if the request was not valid, and so never reached the guard.
    pub verdict: Option<Verdict>,
    /// Each card that it changed, as it left it.
    pub cards: Vec<Card>,
}

impl Event {
    pub(crate) fn of(event: memcourt_core::history::EventView) -> Self {
        Self {
            id: event.event.to_string(),
            act: event.act.to_string(),
            recorded: UNIX_EPOCH
                + Duration::from_millis(event.recorded.as_millisecond().try_into().unwrap_or(0)),
            authority: Authority::of(event.actor.authority()),
            verdict: event.verdict().map(Verdict::of),
            reason: event.reason,
            cards: event.changes.into_iter().map(|change| Card::of(change.after)).collect(),
        }
    }
}

/// The answer to a question, with all that bears on it.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Packet {
    /// Whether there is an answer.
    pub status: Status,
    /// The answer in words, or why there is none.
    pub answer: String,
    /// Current cards, best first. Empty unless the status is [`Status::Answered`].
    pub selected: Vec<Card>,
    /// Newer cards that may have replaced the first of them, newest first.
    pub later: Vec<Card>,
    /// Cards that come near without answering. With [`Status::Unknown`], the closest three.
    pub related: Vec<Card>,
    /// The principles that govern them.
    pub principles: Vec<Card>,
    /// What was set aside, best match first, each with its [`reason`](Card::reason).
    pub suppressed: Vec<Card>,
    /// Each group of cards that disagree.
    pub conflicts: Vec<Vec<Card>>,
    /// False if cards were left out for lack of room, or could not yet be searched by meaning.
    pub complete: bool,
}

impl Packet {
    pub(crate) fn of(packet: memcourt_core::resolve::Packet) -> Self {
        Self {
            status: Status::of(packet.status),
            answer: packet.answer,
            selected: Card::all(packet.selected),
            later: Card::all(packet.later),
            related: Card::all(packet.related),
            principles: Card::all(packet.principles),
            suppressed: Card::all(packet.suppressed),
            conflicts: packet.conflicts.into_iter().map(Card::all).collect(),
            complete: packet.coverage.complete,
        }
    }
}

/// What an import did.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ImportReport {
    /// Records that became new cards.
    pub added: usize,
    /// Records that changed their cards.
    pub updated: usize,
    /// Records that were already on record as they are.
    pub unchanged: usize,
    /// Records that the guard turned into proposals, for a person to review.
    pub held: usize,
    /// Files and rows that could not be read.
    pub skipped: Vec<Skipped>,
    /// What was read, but may not be as its writer meant.
    pub warnings: Vec<String>,
}

/// A file or row that an import passed over.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// The file, from the top of the workspace if it lies inside.
    pub path: String,
    /// Why. For a row, this begins with its line.
    pub reason: String,
}

impl ImportReport {
    pub(crate) fn of(report: memcourt_service::ImportReport) -> Self {
        let skipped =
            report.skipped.into_iter().map(|file| Skipped { path: file.path, reason: file.reason.text });
        Self {
            added: report.added,
            updated: report.updated,
            unchanged: report.unchanged,
            held: report.held,
            skipped: skipped.collect(),
            warnings: report.warnings.into_iter().map(|warning| warning.text).collect(),
        }
    }
}

/// A memory that is all as it was signed.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Verification {
    /// How many events its ledger holds.
    pub events: u64,
    /// The last event's hash, in hexadecimal.
    pub head: String,
    /// Every public key that has signed it, in hexadecimal, the founder's first.
    pub signers: Vec<String>,
}

impl Verification {
    pub(crate) fn of(verified: memcourt_service::Verification) -> Self {
        let signers = verified.signers.iter().map(ToString::to_string).collect();
        Self { events: verified.events, head: verified.head.to_string(), signers }
    }
}
