//! Whether what a card cites has reached this checkout. A squashed merge keeps no commit of its branch, so this goes
//! by content.

use std::collections::BTreeSet;

use memcourt_core::{Card, EventId, Evidence};
use serde::{Deserialize, Serialize};

use super::Repository;
use super::cache::Cached;
use crate::{Workspace, evidence};

/// How many versions of a file are searched for the cited one.
const MOST_VERSIONS: &str = "--max-count=40";

/// Versions of cards, by their events.
#[derive(Default, Serialize, Deserialize)]
pub(crate) struct Merges {
    /// These are on the main branch, which is for good.
    on_main: BTreeSet<EventId>,
    /// The checked-out commit and the main branch's tips, for which the rest holds.
    tips: Vec<String>,
    here: BTreeSet<EventId>,
    elsewhere: BTreeSet<EventId>,
    #[serde(skip)]
    is_changed: bool,
}

impl Cached for Merges {
    const FILE: &str = "git-merges.json";
}

impl Merges {
    /// `None` outside Git, and where no branch is the main one.
    pub fn of(workspace: &Workspace) -> Option<Self> {
        let repository = workspace.repository()?;
        let main = Some(repository.main_tips()).filter(|tips| !tips.is_empty())?;
        let (known, tips) = (Self::load(workspace), [vec![repository.commit()?], main].concat());
        Some(if known.tips == tips {
            known
        } else {
            Self { on_main: known.on_main, tips, ..Self::default() }
        })
    }

    /// Most cards are as the main branch has their files, which one run of `git` shows for all of them.
    pub fn look_at_main(&mut self, repository: &Repository, cards: &[Card]) {
        let new = Vec::from_iter(cards.iter().filter(|card| self.known(card).is_none()));
        for tip in self.tips.iter().skip(1).filter(|_| !new.is_empty()) {
            let cited = || new.iter().flat_map(|card| &card.body.evidence);
            let names = Vec::from_iter(cited().map(|cited| format!("{tip}:{}", cited.path)));
            let mut contents = repository.contents(&names).unwrap_or_default().into_iter();
            for card in &new {
                let held =
                    card.body.evidence.iter().filter(|cited| holds(contents.next().flatten(), cited)).count();
                if held == card.body.evidence.len() {
                    self.is_changed |= self.on_main.insert(card.version.event);
                }
            }
        }
    }

    /// Whether the files that this version of the card cites have been on the main branch or on this one.
    pub fn has_arrived(&mut self, repository: &Repository, card: &Card) -> bool {
        if let Some(known) = self.known(card) {
            return known;
        }
        let is_in =
            |tip: &String| card.body.evidence.iter().all(|cited| repository.has_had(tip, card, cited));
        let (head, main) = self.tips.split_at(1);
        let place = match main.iter().any(is_in) {
            true => &mut self.on_main,
            false if !main.contains(&head[0]) && is_in(&head[0]) => &mut self.here,
            false => &mut self.elsewhere,
        };
        self.is_changed |= place.insert(card.version.event);
        !self.elsewhere.contains(&card.version.event)
    }

    pub fn keep(&self, workspace: &Workspace) {
        if self.is_changed {
            self.save(workspace);
        }
    }

    fn known(&self, card: &Card) -> Option<bool> {
        let event = &card.version.event;
        (self.on_main.contains(event) || self.here.contains(event))
            .then_some(true)
            .or(self.elsewhere.contains(event).then_some(false))
    }
}

impl Repository {
    /// Whether the history of `tip` has the file as it was cited, or as the card's branch went on to make it.
    fn has_had(&self, tip: &str, card: &Card, cited: &Evidence) -> bool {
        let Some(commits) = self.ask(&["rev-list", MOST_VERSIONS, tip, "--", &cited.path]) else {
            return true;
        };
        let at = |commit: &str| format!("{commit}:{}", cited.path);
        let versions = self.contents(&Vec::from_iter(commits.lines().map(at))).unwrap_or_default();
        if versions.iter().any(|content| holds(content.clone(), cited)) {
            return true;
        }
        let content_at = |commit: &str| self.contents(&[at(commit)]).ok()?.pop()?;
        let written_at = card.body.git.as_ref().and_then(|git| git.commit.as_deref());
        let Some(fork) = written_at.and_then(|commit| self.merge_base(commit, tip)) else {
            return !versions.is_empty();
        };
        let before = content_at(&fork);
        match card.resting_branch().and_then(|branch| self.tip_of(branch)).map(|tip| content_at(&tip)) {
            Some(last) => last.is_some() && last != before && versions.contains(&last),
            // The branch is gone. If the file has changed since, the card is given as stale rather than hidden.
            None => content_at(tip) != before,
        }
    }

    pub(crate) fn still_has(&self, cited: &Evidence) -> bool {
        !evidence::check(&self.root, cited, false).has_drifted()
    }

    /// Whether this checkout has the file only as it was before the commit or the branch that `card` was read from.
    pub(crate) fn is_behind(&self, card: &Card, path: &str) -> bool {
        let Some((git, head)) = card.body.git.as_ref().zip(self.commit()) else { return false };
        let branch = git.branch.as_deref().and_then(|branch| self.tip_of(branch));
        let here = std::fs::read(self.root.join(path)).ok().map(evidence::with_plain_line_ends);
        git.commit.iter().chain(&branch).filter(|later| **later != head).any(|later| {
            let Some(fork) = self.merge_base(later, &head).filter(|fork| fork != later) else { return false };
            let contents =
                self.contents(&[format!("{fork}:{path}"), format!("{later}:{path}")]).unwrap_or_default();
            let contents = Vec::from_iter(
                contents.into_iter().map(|content| content.map(evidence::with_plain_line_ends)),
            );
            matches!(contents.as_slice(), [then, since] if *then == here && then != since)
        })
    }
}

fn holds(content: Option<Vec<u8>>, cited: &Evidence) -> bool {
    content.is_some_and(|content| evidence::is_in(&evidence::with_plain_line_ends(content), cited))
}
