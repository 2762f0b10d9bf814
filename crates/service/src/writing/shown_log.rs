//! What a person's terminal has shown them, so that their next command acts on that and nothing newer.
//!
//! A page carries the versions that it showed in its forms. A terminal has only the ID that is typed again, so the
//! versions are kept here, in a log of IDs and hashes. Losing it loses no card.

use crate::{Workspace, files};
use memcourt_core::{Actor, CardId, GroupId};
use std::collections::HashMap;
use std::fs::File;
use std::io::Write;
use std::path::PathBuf;

const FILE: &str = "shown.log";
/// Past this size the log is cut to its later half.
const MOST_BYTES: u64 = 1 << 20;
/// Something that can be shown, and then acted on.
#[derive(Debug, Clone, Copy)]
pub enum Shown {
    /// On the main line, or on a branch.
    Card(CardId, Option<GroupId>),
    /// The changed files that a card cites.
    Drift(CardId),
    Branch(GroupId),
    Policy,
    Debt,
}

impl Shown {
    pub(super) fn key(self) -> String {
        match self {
            Self::Card(id, None) => id.to_string(),
            Self::Card(id, Some(branch)) => format!("{branch}/{id}"),
            Self::Drift(id) => format!("drift/{id}"),
            Self::Branch(id) => format!("branch/{id}"),
            Self::Policy => "policy".into(),
            Self::Debt => "debt".into(),
        }
    }
}

/// One workspace's log.
pub struct ShownLog(pub(super) PathBuf);

pub(super) struct ShownVersion {
    pub(super) version: String,
    /// How many events the ledger had.
    pub(super) events: u64,
}

impl ShownLog {
    /// `None` for an agent, whose reading says nothing about what a person saw.
    pub fn of(workspace: &Workspace, actor: &Actor) -> Option<Self> {
        actor.is_person().then(|| Self(workspace.data_folder().join(FILE)))
    }

    /// The version of `what` that was last shown.
    pub fn last(&self, what: Shown) -> Option<String> {
        self.read().remove(&what.key()).map(|shown_version| shown_version.version)
    }

    /// An empty `version` strikes out the earlier ones.
    pub fn note(&self, what: Shown, version: &str) {
        self.append([(what, version.to_owned())], 0);
    }

    /// A read goes on where nothing can be written, and then no act can follow either.
    pub(super) fn append(&self, shown: impl IntoIterator<Item = (Shown, String)>, events: u64) {
        let lines: String =
            shown.into_iter().map(|(what, version)| format!("{} {events} {version}\n", what.key())).collect();
        if lines.is_empty() {
            return;
        }
        let Ok(mut file) = File::options().append(true).create(true).open(&self.0) else { return };
        if file.write_all(lines.as_bytes()).is_ok()
            && file.metadata().is_ok_and(|file| file.len() > MOST_BYTES)
        {
            let all = std::fs::read_to_string(&self.0).unwrap_or_default();
            let later = all.get(all.len() - MOST_BYTES as usize / 2..).and_then(|half| half.split_once('\n'));
            files::replace(&self.0, later.unwrap_or_default().1.as_bytes()).ok();
        }
    }

    pub(super) fn read(&self) -> HashMap<String, ShownVersion> {
        let shown_version = |line: &str| {
            let mut parts = line.splitn(3, ' ');
            let (key, events, version) = (parts.next()?, parts.next()?.parse().ok()?, parts.next()?);
            Some((key.to_owned(), ShownVersion { version: version.to_owned(), events }))
        };
        let mut all: HashMap<_, _> =
            std::fs::read_to_string(&self.0).unwrap_or_default().lines().filter_map(shown_version).collect();
        all.retain(|_, shown_version| !shown_version.version.is_empty());
        all
    }
}
