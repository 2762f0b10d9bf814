//! Branches: named lists of proposals that are laid over the main line, and never change it.
//!
//! This file opens, finds and closes them. `replay` lays one over the main line, and `report` says
//! what that did.

mod overlay;
mod replay;
mod report;

use crate::reading::paging;
use jiff::Timestamp;
use memcourt_core::ledger::{Act, Entry, Event, Origin};
use memcourt_core::{Actor, Authority, CardId, GroupId, NextStep, schema, secrets, text, words};
use memcourt_store::Snapshot;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

pub(crate) use overlay::Overlay;
pub(crate) use replay::outcome;
pub use report::{BranchReport, ShowBranch};

use crate::reading::names::did_you_mean;
use crate::writing::transaction::{WriteTransaction, fit_to_keep};
use crate::{Error, ErrorKind, Operation, Result, Service, Shown, Work, keys};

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
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Branch {
    pub id: GroupId,
    /// Its ID, if the name was erased.
    pub name: String,
    pub state: BranchState,
    #[schemars(with = "schema::Time")]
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
            Error::new(ErrorKind::NotFound, format!("there is no branch `{name}`{near}"))
                .then(NextStep::ListBranches)
        })
    }

    fn is_called(&self, name: &str) -> bool {
        text::fold(&self.name) == text::fold(name.trim())
    }

    fn require_open(&self) -> Result<()> {
        let Self { name, state, .. } = self;
        match state {
            BranchState::Open => Ok(()),
            _ => Err(Error::invalid(format!("branch `{name}` was {state}"))
                .then(NextStep::ShowBranch { branch: name.clone() })),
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
    /// From here on the memory is as it would be if the branch were merged, and what is written goes on the branch.
    pub(crate) fn enter_branch(&mut self, name: Option<&str>) -> Result<()> {
        self.branch = None;
        self.branch =
            name.map(|name| Branch::named(&self.store.read()?, name)).transpose()?.map(|branch| branch.id);
        Ok(())
    }

    /// For whatever writes without [`Service::submit`], and so would change the main line.
    pub(crate) fn require_main_line(&self) -> Result<()> {
        match self.branch {
            Some(_) => Err(Error::invalid("this cannot be done on a branch; do it on the main line")),
            None => Ok(()),
        }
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
        let mut transaction = self.begin_as_seen(actor, name, act, saw)?;
        let branch = Branch::named(transaction.snapshot(), name)?;
        branch.require_closable(transaction.snapshot(), actor, act)?;
        let closing = mark(act, actor, branch.id, branch.subject, Some(why))?;
        if act == Act::Merge {
            self.merge_steps(&mut transaction, branch.id)?;
        }
        transaction.append(&closing)?;
        let closed = Branch::read(transaction.snapshot(), branch.id)?;
        transaction.commit()?;
        Ok(closed)
    }

    /// Begins a write at a moment when the branch would do just what was shown.
    fn begin_as_seen(
        &self,
        actor: &Actor,
        name: &str,
        act: Act,
        saw: Option<&str>,
    ) -> Result<WriteTransaction<'_>> {
        let branch = Branch::named(&self.store.read()?, name)?;
        let shown = self.last_shown(Shown::Branch(branch.id))?;
        let Some(saw) = saw.or(shown.as_deref()).filter(|_| branch.state == BranchState::Open) else {
            return WriteTransaction::begin(self);
        };
        for _ in 0..TRIES {
            let head = self.store.read()?.head();
            let report = self.call(actor, ShowBranch { name: name.to_owned() })?;
            self.note_shown_version(Shown::Branch(branch.id), &report.version);
            report.require_as_seen(saw, act)?;
            // A rehearsal cannot run within a write, so it counts only if nothing came between the two.
            let transaction = WriteTransaction::begin(self)?;
            if transaction.snapshot().head() == head {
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

/// Open a branch; a repeat is turned away, since the name is taken
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct OpenBranch {
    pub name: String,
    pub why: Option<String>,
}

impl Operation for OpenBranch {
    type Response = Branch;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Branch> {
        let (name, why) = (self.name.as_str(), self.why.as_deref());
        let name = checked_name(name)?;
        let mut transaction = WriteTransaction::begin(service)?;
        let all = Branch::all(transaction.snapshot())?;
        if all.iter().any(|other| other.state == BranchState::Open && other.is_called(name)) {
            return Err(Error::invalid(format!("branch `{name}` is open already"))
                .then(NextStep::ShowBranch { branch: name.to_owned() }));
        }
        let (id, subject) = (GroupId(keys::random()?), CardId::of_proposal(&keys::nonce()?));
        let mut entry = mark(Act::Branch, actor, id, subject, why)?;
        entry.note.branch = Some(name.to_owned());
        transaction.append(&entry)?;
        let branch = Branch::read(transaction.snapshot(), id)?;
        transaction.commit()?;
        Ok(branch)
    }
}

/// Every branch, newest first
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ListBranches {
    /// The `next` of the page before
    pub cursor: Option<String>,
    pub limit: Option<usize>,
}

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
pub struct BranchList {
    pub branches: Vec<Branch>,
    /// The cursor of the next page, if there is one.
    pub next: Option<String>,
}

impl Operation for ListBranches {
    type Response = BranchList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<BranchList> {
        let all = Branch::all(&service.store.read()?)?.into_iter().rev().collect();
        paging::cut(all, self.cursor.as_deref(), self.limit)
            .map(|(branches, next)| BranchList { branches, next })
    }
}

/// Rule on each of a branch's requests on the main line, and close it
///
/// Each is ruled on as its own writer's, and all in one transaction.
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct MergeBranch {
    /// A branch's ID or name
    pub name: String,
    pub why: String,
    /// The `version` of the branch's report as you read it. If that has changed, nothing is done.
    pub saw: Option<String>,
}

impl Operation for MergeBranch {
    type Response = BranchReport;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<BranchReport> {
        let merged = service.close_branch(actor, &self.name, Act::Merge, &self.why, self.saw.as_deref())?;
        service.call(actor, ShowBranch { name: merged.id.to_string() })
    }
}

/// Close a branch without merging it
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct DropBranch {
    /// A branch's ID or name
    pub name: String,
    pub why: String,
    /// The `version` of the branch's report as you read it. If that has changed, nothing is done.
    pub saw: Option<String>,
}

impl Operation for DropBranch {
    type Response = Branch;
    const WORK: Work = Work::Write;

    fn run(self, service: &Service, actor: &Actor) -> Result<Branch> {
        service.close_branch(actor, &self.name, Act::Drop, &self.why, self.saw.as_deref())
    }
}
