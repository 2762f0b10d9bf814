//! How an event is put into words.

use memcourt_core::history::{ChangeView, EventView};
use memcourt_core::ledger::Act;
use memcourt_core::{CardView, Door, LinkType, State, Verdict};
use memcourt_service::is_undoing;

use super::diff::{self, DiffRow};
use super::language::t;
use super::words;

pub trait Recorded {
    /// What came of it, and the tone to show that in.
    fn outcome(&self) -> (&'static str, &'static str);
    fn who(&self) -> String;
    /// The reason that was given for it.
    fn why(&self) -> Option<&str>;
    /// What the guard or validation objected to.
    fn objection(&self) -> Option<&str>;
    fn about(&self) -> Option<&CardView>;
    /// The words that it asked for, if no card on the page shows them.
    fn asked_for(&self) -> Option<String>;
    /// The cards that it replaced.
    fn replaced(&self) -> Vec<&CardView>;
    /// Each card that it changed, with how.
    fn effects(&self) -> Vec<(&CardView, Vec<DiffRow>)>;
    fn is_undoing(&self) -> bool;
    fn can_be_undone(&self) -> bool;
}

impl Recorded for EventView {
    fn outcome(&self) -> (&'static str, &'static str) {
        let waits = self.changes.iter().any(|change| change.after.state == State::Proposed);
        match self.verdict() {
            None if self.validation.ok => (done(self), "plain"),
            None => (t("Not valid, and nothing changed"), "bad"),
            Some(Verdict::Reject) => (t("Refused, and nothing changed"), "bad"),
            Some(Verdict::Forget) => (t("Dropped"), "bad"),
            Some(Verdict::Repair) if waits => (t("Held for a person"), "wait"),
            _ if self.changes.is_empty() && self.branch.is_some() && !self.is_undoing() => {
                (t("Tried out"), "rule")
            }
            _ if self.changes.is_empty() && self.branch.is_none() => (t("Already on record"), "plain"),
            Some(Verdict::Repair) => (t("Saved with a change"), "wait"),
            Some(Verdict::Commit) => (done(self), "good"),
        }
    }

    fn who(&self) -> String {
        match (&self.actor.member, self.actor.is_person(), self.actor.door()) {
            (Some(name), true, _) => t("by {name}").replace("{name}", name),
            (Some(name), false, _) => t("by {name}, an agent").replace("{name}", name),
            (None, true, Door::Http) => t("by a person, in these pages").into(),
            (None, true, Door::Cli) => t("by a person, in a terminal").into(),
            (None, true, _) => t("by a person").into(),
            (None, false, Door::Hearing) => t("by a model").into(),
            (None, false, _) => t("by an agent").into(),
        }
    }

    fn why(&self) -> Option<&str> {
        self.reason.as_deref().filter(|reason| !reason.is_empty() && !is_undoing(reason))
    }

    fn objection(&self) -> Option<&str> {
        let ruled = self.guard.as_ref().filter(|guard| guard.verdict != Verdict::Commit);
        // The heading says that it waits, and the card below it is the proposal.
        let ruled = ruled.and_then(|guard| guard.reason.split(" It waits for a person as proposal ").next());
        self.validation.error.as_deref().or(ruled)
    }

    fn about(&self) -> Option<&CardView> {
        self.changes.iter().map(|change| &change.after).find(|card| Some(card.id) == self.subject)
    }

    fn asked_for(&self) -> Option<String> {
        let is_shown =
            self.about().is_some_and(|card| card.motion.as_ref().is_none_or(|motion| motion.card.is_none()));
        Some(words::clipped(self.requested.get("text").filter(|_| !is_shown)?.as_str()?, 400))
    }

    fn replaced(&self) -> Vec<&CardView> {
        let is_replaced =
            |change: &&ChangeView| change.before.is_some() && change.after.state == State::Superseded;
        self.changes
            .iter()
            .filter(is_replaced)
            .map(|change| &change.after)
            .filter(|card| Some(card.id) != self.subject)
            .collect()
    }

    fn effects(&self) -> Vec<(&CardView, Vec<DiffRow>)> {
        // That a request was granted is in the heading.
        let is_shown = |change: &&ChangeView| !change.diff.is_empty() && change.after.motion.is_none();
        self.changes.iter().filter(is_shown).map(|change| (&change.after, diff::rows(&change.diff))).collect()
    }

    fn is_undoing(&self) -> bool {
        self.reason.as_deref().is_some_and(is_undoing)
    }

    fn can_be_undone(&self) -> bool {
        match self.act {
            Act::Forget | Act::Restore => false,
            Act::Merge | Act::Retention => true,
            Act::Policy => self.guard.is_none(),
            _ => !self.changes.is_empty(),
        }
    }
}

/// The headline of an event that went as asked.
fn done(event: &EventView) -> &'static str {
    // To adopt a request is to do what it asked for.
    let granted = event.changes.iter().find_map(|change| change.after.motion.as_ref());
    let act = granted.filter(|_| event.act == Act::Adopt).map_or(event.act, |motion| motion.act);
    let links =
        event.requested.get("links").and_then(|links| links.as_array()).map_or(&[][..], Vec::as_slice);
    let links_by = |kind: LinkType| links.iter().any(|link| link["type"] == kind.as_str());
    match act {
        _ if event.is_undoing() => t("Undone"),
        Act::Genesis => t("Memory created"),
        Act::Remember => t("Saved"),
        Act::Import => t("Imported"),
        Act::Amend => t("Corrected"),
        Act::Adopt => t("Adopted"),
        Act::Reject => t("Rejected"),
        Act::Reopen => t("Reopened"),
        Act::Retire => t("Retired"),
        Act::Forget => t("Forgotten"),
        Act::Link if links_by(LinkType::Supersedes) => t("This one holds"),
        Act::Link if links_by(LinkType::Compatible) => t("Both hold"),
        Act::Link => t("Linked"),
        Act::Unlink => t("Unlinked"),
        Act::Affirm => t("Affirmed"),
        Act::Policy => t("Policy applied"),
        Act::Retention => t("Retention set"),
        Act::Branch => t("Branch opened"),
        Act::Merge => t("Branch merged"),
        Act::Drop => t("Branch dropped"),
        Act::Rotate => t("Key rotated"),
        Act::Takeover => t("Taken over by another key"),
        Act::Restore => t("Restored"),
    }
}
