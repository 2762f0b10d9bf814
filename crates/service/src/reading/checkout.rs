//! What the Git checkout changes about the cards: what rests on an unmerged branch holds only there, and scopes follow
//! renames.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use memcourt_core::lookup::{MAIN_BRANCHES, NO_LIMIT};
use memcourt_core::view::{EvidenceStatus, EvidenceView};
use memcourt_core::{Card, CardId, Cards, Evidence, LinkType, Lookup, Read, State};

use crate::git::merged::Merges;
use crate::git::renames::Renames;
use crate::{ReadView, evidence, scopes};

const IN_FORCE: [State; 3] = [State::Current, State::Superseded, State::Retired];

/// The cards that stand otherwise in this checkout than the ledger says.
#[derive(Default)]
pub(crate) struct Unmerged {
    pub cards: HashMap<CardId, Card>,
    /// Those of them that were made on another branch, and so count as proposals here.
    pub absent: HashSet<CardId>,
}

impl ReadView<'_> {
    pub(crate) fn unmerged(&self) -> Read<&Unmerged> {
        if let Some(known) = self.unmerged.get() {
            return Ok(known);
        }
        let found = self.find_unmerged()?;
        Ok(self.unmerged.get_or_init(|| found))
    }

    fn find_unmerged(&self) -> Read<Unmerged> {
        let (snapshot, mut found) = (&self.snapshot, Unmerged::default());
        let Some((workspace, root)) = self.service.workspace().zip(self.service.root()) else {
            return Ok(found);
        };
        let Some(repository) = workspace.repository().filter(|_| self.as_of.is_none()) else {
            return Ok(found);
        };
        let mut cards = snapshot.load(&Lookup::RestsOnBranch, State::ALL, NO_LIMIT)?;
        let here = (!cards.is_empty()).then(|| repository.branch()).flatten();
        let is_from_elsewhere = |card: &Card| {
            card.resting_branch()
                .is_some_and(|branch| Some(branch) != here.as_deref() && !MAIN_BRANCHES.contains(&branch))
        };
        cards.retain(is_from_elsewhere);
        let Some(mut merges) = (!cards.is_empty()).then(|| Merges::of(workspace)).flatten() else {
            return Ok(found);
        };
        merges.look_at_main(repository, &cards);
        let mut is_unmerged = |card: &Card| {
            let has_drifted = |cited| self.files.check(root, cited, false).has_drifted();
            is_from_elsewhere(card)
                && !merges.has_arrived(repository, card)
                && card.body.evidence.iter().any(has_drifted)
        };
        cards.retain(&mut is_unmerged);
        for latest in &cards {
            let (mut first, mut earlier) = (latest.clone(), None);
            while let Some(previous) = first.version.previous.filter(|_| earlier.is_none()) {
                match snapshot.version(latest.id, previous)? {
                    version if is_unmerged(&version) => first = version,
                    version => earlier = Some(version),
                }
            }
            // To reject or retire it afterwards was a ruling on the card, and not a change to the file.
            let is_ruled_out = matches!(latest.state, State::Rejected | State::Retired)
                && latest.body.imported.as_ref().is_none_or(|last| last.state != latest.state);
            if earlier.is_none() {
                found.absent.insert(latest.id);
            }
            let proposed = || {
                (latest.state == State::Current).then(|| Card { state: State::Proposed, ..latest.clone() })
            };
            found
                .cards
                .extend(earlier.or_else(proposed).filter(|_| !is_ruled_out).map(|card| (card.id, card)));
        }
        merges.keep(workspace);
        for id in cards.iter().flat_map(|card| card.linked(LinkType::Supersedes)) {
            let older = found.cards.get(&id).cloned().map_or_else(|| snapshot.require(id), Ok)?;
            // An import also marks a record as superseded when only its successor says so.
            let says_so_itself =
                older.body.imported.as_ref().is_some_and(|last| last.state == State::Superseded)
                    && older.body.evidence.first().is_none_or(|cited| {
                        cited.lines.is_some()
                            || evidence::stated_state(root, &cited.path)
                                .is_some_and(|state| state != State::Current)
                    });
            if older.state == State::Superseded
                && !says_so_itself
                && !found.absent.contains(&id)
                && !self.is_replaced_here(id, &found)?
            {
                found.cards.insert(id, Card { state: State::Current, ..older });
            }
        }
        Ok(found)
    }

    fn is_replaced_here(&self, id: CardId, unmerged: &Unmerged) -> Read<bool> {
        let mut queue = vec![id];
        while let Some(older) = queue.pop() {
            for newer in
                self.snapshot.find(&Lookup::LinksTo(LinkType::Supersedes, older), &IN_FORCE, NO_LIMIT)?
            {
                let names_it = |card: &Card| card.linked(LinkType::Supersedes).any(|id| id == older);
                if unmerged.absent.contains(&newer) {
                    queue.push(newer);
                } else if unmerged.cards.get(&newer).is_none_or(names_it) {
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// The cards that stand otherwise in this checkout than the ledger says.
    pub fn changed_by_checkout(&self) -> Read<impl Iterator<Item = &Card>> {
        Ok(self.unmerged()?.cards.values())
    }

    /// The current cards with a scope that the project's ledger alone would not give here.
    pub fn scoped_beyond_ledger(&self) -> Read<Vec<Card>> {
        let mut cards =
            Vec::from_iter(self.changed_by_checkout()?.filter(|card| card.state == State::Current).cloned());
        for other in &self.beside {
            cards.extend(other.load(&Lookup::HasScope, &[State::Current], NO_LIMIT)?);
        }
        cards.retain(|card| !card.body.scope.is_empty());
        Ok(cards)
    }

    /// Where Git has moved the file or the folder that was at `path`.
    pub fn renamed(&self, path: &str) -> Option<String> {
        let root = self.service.root()?;
        let read = || self.service.workspace().map_or_else(|| Renames::at(root), Renames::of);
        (!root.join(path).exists()).then(|| self.renames.get_or_init(read).follow(root, path))?
    }

    pub(super) fn check_evidence(&self, root: &Path, cited: &Evidence, is_record: bool) -> EvidenceView {
        let there = self.files.check(root, cited, is_record);
        let moved =
            (there.status == Some(EvidenceStatus::Missing)).then(|| self.renamed(&cited.path)).flatten();
        let Some(path) = moved else { return there };
        let mut moved = self.files.check(root, &Evidence { path, ..cited.clone() }, is_record);
        if moved.status == Some(EvidenceStatus::Unchanged) {
            moved.status = Some(EvidenceStatus::Moved);
        }
        moved
    }

    /// Whether `glob` covers one of `files`, as it was written or where Git has moved what it names.
    pub fn scope_covers(&self, glob: &str, files: &[String]) -> bool {
        let (root, glob) = (self.service.root().unwrap_or(Path::new("")), scopes::anchored(glob));
        let follow = |path: &str| Some(format!("{}{}", self.renamed(path)?, glob.strip_prefix(path)?));
        let stem = glob.strip_suffix("/**").unwrap_or(&glob);
        let moved = || follow(stem).or_else(|| follow(scopes::fixed_folder(&glob)));
        scopes::covers(root, &glob, files)
            || (!scopes::fixed_folder(&glob).is_empty()
                && moved().is_some_and(|moved| scopes::covers(root, &moved, files)))
    }

    /// How closely the card is scoped to where the reader stands: 1 with no scope, more for each folder of a scope that
    /// holds them or a file that they name, and 0 if it is for a folder elsewhere.
    pub fn nearness(&self, card: &Card, places: &[String]) -> usize {
        let of_glob = |glob: &String| {
            let glob = scopes::anchored(glob);
            let folder = scopes::fixed_folder(&glob);
            let is_within =
                places.iter().flat_map(|place| scopes::lineage(place)).any(|above| above == folder);
            match folder {
                "" => 1,
                _ if is_within => 2 + folder.matches('/').count(),
                _ => 0,
            }
        };
        card.body.scope.iter().map(of_glob).max().unwrap_or(1)
    }

    /// The reader's folder, and the paths that `words` name, from the workspace's top.
    pub fn places_in(&self, words: &str) -> Vec<String> {
        let named = words
            .split(|c: char| c.is_whitespace() || "\"'`,()?".contains(c))
            .filter(|word| word.contains('/'));
        let named = named.map(|path| {
            path.trim_start_matches(['@', '.', '/']).trim_end_matches(['.', '/', ':']).to_owned()
        });
        self.service
            .workspace()
            .map(|workspace| workspace.folder_within().to_owned())
            .into_iter()
            .chain(named)
            .collect()
    }
}
