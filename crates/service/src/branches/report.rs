//! What a branch would do to the main line, or did.

use std::collections::{BTreeSet, HashMap};

use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::{Act, Event};
use memcourt_core::{Actor, Card, CardId, CardView, Digest, Verdict, text};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Branch, BranchState, replay};
use crate::reading::history;
use crate::{Error, ErrorKind, Operation, ReadView, Result, Service, Work};

const NAMED_CHANGES: usize = 10;

#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct BranchReport {
    pub branch: Branch,
    /// Stands for all that merging would do, so that a merge can be held to what was shown.
    pub version: String,
    /// Each card that differs, without the branch and with it.
    pub changes: Vec<ChangeView>,
    /// Each request, with its writer, its reason and the guard's ruling against the main line.
    pub requests: Vec<EventView>,
    /// The requests that the guard holds for a person, each with its `reason`.
    pub held: Vec<CardView>,
    /// Requests that were taken on the branch, and that the main line no longer allows.
    pub refused: Vec<EventView>,
    pub conflicts: Vec<Vec<CardView>>,
}

impl BranchReport {
    /// A short hash for each change, with the card that it leaves.
    fn marks(&self) -> impl Iterator<Item = (String, &CardView)> {
        self.changes.iter().map(|ChangeView { before, after, .. }| {
            let versions = format!(
                "{} {:?} {} {}",
                after.id,
                before.as_ref().map(|card| card.event),
                after.event,
                after.state
            );
            (format!("{:.8}", Digest::of(&[versions.as_bytes()])), after)
        })
    }

    /// Fails, naming what differs, unless `saw` is this report's version.
    pub(super) fn require_as_seen(&self, saw: &str, act: Act) -> Result<()> {
        if self.version == saw {
            return Ok(());
        }
        let known: BTreeSet<&str> = saw.split('.').collect();
        let unseen = self.marks().filter(|(mark, _)| !known.contains(mark.as_str())).take(NAMED_CHANGES);
        let named: Vec<String> = unseen
            .map(|(_, card)| {
                format!("{} “{}” would be {}", card.id, text::excerpt(&card.headline(), 160), card.state)
            })
            .collect();
        let what = if named.is_empty() { "its requests differ".into() } else { named.join("; ") };
        let name = &self.branch.name;
        Err(Error::new(
            ErrorKind::Outdated,
            format!(
                "branch `{name}` has changed since it was shown, so nothing was done: {what}. Look at it again before you {act} it"
            ),
        ))
    }

    /// Whether nothing is left for a person to settle.
    pub fn is_clean(&self) -> bool {
        self.held.is_empty() && self.refused.is_empty() && self.conflicts.is_empty()
    }
}

impl ReadView<'_> {
    fn note_trouble(&self, event: &Event, report: &mut BranchReport) -> Result<()> {
        let ruling = self.ruling(event)?;
        if !ruling.is_accepted() {
            report.refused.push(self.event_view(event)?);
        }
        let waiting = ruling.card.filter(|card| card.state.is_pending());
        let repair = ruling.record.guard.filter(|guard| guard.verdict == Verdict::Repair);
        if let Some((mut card, guard)) = waiting.zip(repair) {
            card.reason = Some(guard.reason);
            report.held.push(card);
        }
        report.conflicts.extend(ruling.conflicts);
        Ok(())
    }
}

/// What merging a branch would do now, or what it did
#[derive(Debug, Clone, Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct ShowBranch {
    /// A branch's ID or name
    pub name: String,
}

impl Operation for ShowBranch {
    type Response = BranchReport;
    const WORK: Work = Work::Scan;

    fn run(self, service: &Service, _: &Actor) -> Result<BranchReport> {
        let branch = Branch::named(&service.store.read()?, &self.name)?;
        let view =
            ReadView::on(service, Some(branch.id).filter(|_| branch.state != BranchState::Merged), None)?;
        let mut report = BranchReport {
            branch,
            version: String::new(),
            changes: Vec::new(),
            requests: Vec::new(),
            held: Vec::new(),
            refused: Vec::new(),
            conflicts: Vec::new(),
        };
        let (mut net, mut places) = (Vec::<(Option<Card>, Card)>::new(), HashMap::new());
        for step in replay::steps(&view.snapshot, report.branch.id)? {
            let event = replay::outcome(&view.snapshot, &step)?;
            report.requests.push(view.event_view(&event)?);
            if event.hash != step.hash {
                view.note_trouble(&event, &mut report)?;
            }
            for (before, mut after) in history::changes(&view.snapshot, &event)? {
                after.version.event = view.overlay.recorded_id(after.version.event);
                match *places.entry(after.id).or_insert(net.len()) {
                    place if place == net.len() => net.push((before, after)),
                    place => net[place].1 = after,
                }
            }
        }
        let mut seen = BTreeSet::<CardId>::new();
        report.held.retain(|card| seen.insert(card.id));
        report.conflicts.retain(|sides| sides.iter().filter(|side| seen.insert(side.id)).count() > 0);
        net.retain(|(before, after)| before.is_some() || !after.is_withdrawn());
        report.changes = net.iter().map(|(before, after)| ChangeView::new(before.as_ref(), after)).collect();
        report.changes.retain(|change| change.before.is_none() || !change.diff.is_empty());
        report.version = report
            .marks()
            .map(|(mark, _)| mark)
            .chain([report.branch.requests.to_string()])
            .collect::<Vec<_>>()
            .join(".");
        Ok(report)
    }
}
