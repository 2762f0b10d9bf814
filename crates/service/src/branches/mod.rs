//! Branches: named lists of proposals that are laid over the main line, and never change it.
//!
//! This file opens, finds and closes them. `replay` lays one over the main line, and `report` says
//! what that did.

mod replay;
mod report;

use jiff::Timestamp;
use memcourt_core::ledger::{Act, Entry, Event, Origin};
use memcourt_core::{Actor, Authority, CardId, GroupId, limits, secrets, text, words};
use memcourt_store::Snapshot;
use serde::Serialize;

pub(crate) use replay::Overlay;
pub use report::BranchReport;

use crate::reading::names::did_you_mean;
use crate::writing::submit::WriteTransaction;
use crate::{Error, ErrorKind, Result, Service, Shown, keys};

const NAME_CHARACTERS: usize = 80;
const TRIES: usize = 5;

words! {
    BranchState, "branch state" {
        Open = "open",
        Merged = "merged",
        Dropped = "dropped",
    }
}

/// A what-if line of decisions.
#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Branch {
    pub id: GroupId,
    /// Its ID, if the name was erased.
    pub name: String,
    pub state: BranchState,
    pub opened: Timestamp,
    /// Why it was opened.
    pub reason: Option<String>,
    /// Why it was merged or dropped.
    pub closing_reason: Option<String>,
    /// How many requests were made on it.
    pub requests: usize,
    /// The owner of the notes that open and close it, so that one `forget` erases both.
    #[serde(skip)]
    subject: CardId,
}

impl Branch {
    pub(crate) fn read(snapshot: &Snapshot, id: GroupId) -> Result<Self> {
        let events = snapshot.branch_events(id)?;
        let unopened = || Error::damaged(format!("branch {id} was never opened"));
        let (first, last) = events.first().zip(events.last()).ok_or_else(unopened)?;
        let (opening, last) = (snapshot.event(*first)?, snapshot.event(*last)?);
        let state = match last.envelope.act {
            Act::Merge => BranchState::Merged,
            Act::Drop => BranchState::Dropped,
            _ => BranchState::Open,
        };
        let (note, is_closed) = (snapshot.note(&opening)?, state != BranchState::Open);
        Ok(Self {
            id,
            name: note.branch.unwrap_or_else(|| id.to_string()),
            state,
            opened: opening.envelope.recorded,
            reason: note.reason,
            closing_reason: snapshot.note(&last)?.reason.filter(|_| is_closed),
            requests: events.len().saturating_sub(1 + usize::from(is_closed)),
            subject: opening.envelope.subject().ok_or_else(unopened)?,
        })
    }

    fn all(snapshot: &Snapshot) -> Result<Vec<Self>> {
        let mut all = Vec::new();
        for seq in snapshot.branch_openings()? {
            all.extend(
                snapshot.event(seq)?.envelope.branch().map(|id| Self::read(snapshot, id)).transpose()?,
            );
        }
        Ok(all)
    }

    /// A closed branch gives its name up, and is then found by its ID.
    fn named(snapshot: &Snapshot, name: &str) -> Result<Self> {
        let all = Self::all(snapshot)?;
        let by_id = all.iter().find(|branch| name.trim().parse() == Ok(branch.id));
        by_id.or_else(|| all.iter().rfind(|branch| branch.is_called(name))).cloned().ok_or_else(|| {
            let near = did_you_mean(name, all.iter().map(|branch| branch.name.as_str()));
            let name = text::excerpt(name, 200);
            Error::new(
                ErrorKind::NotFound,
                format!("there is no branch `{name}`{near}; `memcourt branch` lists them, and `memcourt branch NAME` opens one"),
            )
        })
    }

    fn is_called(&self, name: &str) -> bool {
        text::fold(&self.name) == text::fold(name.trim())
    }

    fn require_open(&self) -> Result<()> {
        let Self { name, state, .. } = self;
        match state {
            BranchState::Open => Ok(()),
            _ => Err(Error::invalid(format!(
                "branch `{name}` was {state}; `memcourt diff {name}` shows what it held"
            ))),
        }
    }

    /// Closing a branch settles all that was said on it, so no lower authority may.
    fn require_closable(&self, snapshot: &Snapshot, actor: &Actor, act: Act) -> Result<()> {
        self.require_open()?;
        let mut highest = Authority::Agent;
        for seq in snapshot.branch_events(self.id)? {
            highest = highest.max(snapshot.event(seq)?.envelope.actor.authority());
        }
        if highest > actor.authority() {
            let (name, own) = (&self.name, actor.authority());
            return Err(Error::new(
                ErrorKind::Refused,
                format!(
                    "branch `{name}` was written on `{highest}` authority, so `{own}` cannot {act} it; ask the person who wrote it"
                ),
            ));
        }
        Ok(())
    }
}

impl Service {
    /// Every branch, oldest first.
    pub fn branches(&self) -> Result<Vec<Branch>> {
        Branch::all(&self.store.read()?)
    }

    /// This memory as it would be if the branch were merged. What is written to it goes on the branch.
    pub fn on_branch(mut self, name: &str) -> Result<Self> {
        let branch = Branch::named(&self.store.read()?, name)?;
        (self.branch, self.private) = (Some(branch.id), None);
        Ok(self)
    }

    /// [`Service::on_branch`] for the length of `work`, in a memory that is used again.
    pub fn within_branch<T>(&mut self, name: &str, work: impl FnOnce(&Self) -> Result<T>) -> Result<T> {
        let branch = Branch::named(&self.store.read()?, name)?;
        let before = (self.branch.replace(branch.id), self.private.take());
        let done = work(self);
        (self.branch, self.private) = before;
        done
    }

    /// For whatever writes without [`Service::submit`], and so would change the main line.
    pub(crate) fn require_main_line(&self) -> Result<()> {
        match self.branch {
            Some(_) => Err(Error::invalid("this cannot be done on a branch; do it on the main line")),
            None => Ok(()),
        }
    }

    pub fn open_branch(&self, actor: &Actor, name: &str, why: Option<&str>) -> Result<Branch> {
        let name = checked_name(name)?;
        let mut transaction = WriteTransaction::begin(self)?;
        let all = Branch::all(transaction.writer.snapshot())?;
        if all.iter().any(|other| other.state == BranchState::Open && other.is_called(name)) {
            return Err(Error::invalid(format!(
                "branch `{name}` is open already; write on it with `--branch {name}`"
            )));
        }
        let (id, subject) = (GroupId(keys::random()?), CardId::of_proposal(&keys::nonce()?));
        let mut entry = mark(Act::Branch, actor, id, subject, why)?;
        entry.note.branch = Some(name.to_owned());
        transaction.writer.append(&entry, self.stamp()?)?;
        let branch = Branch::read(transaction.writer.snapshot(), id)?;
        transaction.writer.commit()?;
        Ok(branch)
    }

    /// Closes a branch without merging it. Its requests and their reasons stay on record.
    pub fn drop_branch(&self, actor: &Actor, name: &str, why: &str, saw: Option<&str>) -> Result<Branch> {
        self.close_branch(actor, name, Act::Drop, why, saw)
    }

    /// Rules on each of the branch's requests on the main line, as its own writer's, all or nothing.
    /// `saw` is the version of the report that was shown, if one was.
    pub fn merge(&self, actor: &Actor, name: &str, why: &str, saw: Option<&str>) -> Result<BranchReport> {
        let merged = self.close_branch(actor, name, Act::Merge, why, saw)?;
        self.diff(&merged.id.to_string())
    }

    fn close_branch(
        &self,
        actor: &Actor,
        name: &str,
        act: Act,
        why: &str,
        saw: Option<&str>,
    ) -> Result<Branch> {
        if why.trim().is_empty() {
            return Err(Error::invalid(format!("`{act}` needs a reason; say why")));
        }
        let mut transaction = self.begin_as_seen(name, act, saw)?;
        let branch = Branch::named(transaction.writer.snapshot(), name)?;
        branch.require_closable(transaction.writer.snapshot(), actor, act)?;
        let closing = mark(act, actor, branch.id, branch.subject, Some(why))?;
        if act == Act::Merge {
            self.merge_steps(&mut transaction, branch.id)?;
        }
        transaction.writer.append(&closing, self.stamp()?)?;
        let closed = Branch::read(transaction.writer.snapshot(), branch.id)?;
        transaction.writer.commit()?;
        Ok(closed)
    }

    /// Begins a write at a moment when the branch would do just what was shown.
    fn begin_as_seen(&self, name: &str, act: Act, saw: Option<&str>) -> Result<WriteTransaction<'_>> {
        let branch = Branch::named(&self.store.read()?, name)?;
        let shown = self.last_shown(Shown::Branch(branch.id))?;
        let Some(saw) = saw.or(shown.as_deref()).filter(|_| branch.state == BranchState::Open) else {
            return WriteTransaction::begin(self);
        };
        for _ in 0..TRIES {
            let head = self.store.read()?.head();
            let report = self.diff(name)?;
            self.note_shown_version(Shown::Branch(branch.id), &report.version);
            report.require_as_seen(saw, act)?;
            // A rehearsal cannot run within a write, so it counts only if nothing came between the two.
            let transaction = WriteTransaction::begin(self)?;
            if transaction.writer.snapshot().head() == head {
                return Ok(transaction);
            }
        }
        Err(Error::new(ErrorKind::Busy, "the memory keeps changing, so nothing was done; try again"))
    }
}

/// The name of the branch that `event` was made on, or opened or closed.
pub(crate) fn name_for(snapshot: &Snapshot, event: &Event) -> Result<Option<String>> {
    event.envelope.branch().map(|id| Ok(Branch::read(snapshot, id)?.name)).transpose()
}

/// An entry that opens or closes a branch.
fn mark(act: Act, actor: &Actor, branch: GroupId, subject: CardId, why: Option<&str>) -> Result<Entry> {
    let mut entry = Entry::new(act, actor.clone());
    entry.proposal =
        Some(Origin { batch: None, branch: Some(branch), id: keys::nonce()?, saw: [].into(), subject });
    entry.note.reason = why.map(fit_to_keep).transpose()?.filter(|why| !why.is_empty());
    Ok(entry)
}

/// A reason for an event that no guard rules on.
pub(crate) fn fit_to_keep(why: &str) -> Result<String> {
    if why.len() > limits::PROSE_BYTES {
        return Err(Error::invalid(format!(
            "the reason is longer than {} bytes; shorten it",
            limits::PROSE_BYTES
        )));
    }
    Ok(secrets::redact(why.trim()).text.into_owned())
}

/// A name goes into commands to copy, so it holds nothing that a shell would read.
fn checked_name(name: &str) -> Result<&str> {
    let name = name.trim();
    let is_plain = name.starts_with(char::is_alphanumeric)
        && !name.contains(|c: char| c.is_whitespace() || c.is_control())
        && name.chars().all(|c| c.is_alphanumeric() || "-_./".contains(c) || !c.is_ascii());
    if !is_plain || name.chars().count() > NAME_CHARACTERS {
        return Err(Error::invalid(format!(
            "a branch's name is up to {NAME_CHARACTERS} letters, digits, `-`, `_`, `.` and `/`, and starts with a letter or digit; try one like `cheaper-paper`"
        )));
    }
    match secrets::redact(name).found.first() {
        Some(kind) => {
            Err(Error::invalid(format!("that name looks like a credential ({kind}); choose another")))
        }
        None => Ok(name),
    }
}
