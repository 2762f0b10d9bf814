//! Finds conflicts and drift across a whole memory.

use super::scan_cache::{EvidenceCheck, FileStamp, ScanCache};
use crate::{ReadView, Result};
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::{EvidenceView, ViewContext};
use memcourt_core::{Card, CardId, Cards, LinkType, Lookup, State, rivalry};
use std::collections::{BTreeSet, HashMap, HashSet};

/// Cards that merely share a subject are compared in runs of this many, to keep the work linear.
const COMPARED_TOGETHER: usize = 200;
/// After more events than this, starting afresh is no slower.
const MOST_EVENTS: u64 = 10_000;
impl ScanCache {
    /// Every group of equals that disagree.
    pub(crate) fn conflicts(&mut self, view: &ReadView) -> Result<Vec<Vec<CardId>>> {
        self.catch_up(view)?;
        let mut comparable_groups = view.snapshot.comparable_groups()?;
        for card in view.load(&Lookup::ClaimsConflict, &[State::Current], NO_LIMIT)? {
            comparable_groups
                .push([card.id].into_iter().chain(card.linked(LinkType::ConflictsWith)).collect());
        }
        let (mut earlier, mut conflicts, mut seen) =
            (std::mem::take(&mut self.contests), Vec::<Vec<CardId>>::new(), BTreeSet::new());
        for group in comparable_groups {
            let found = earlier.remove(&group).map_or_else(|| contest(view, &group), Ok)?;
            // The same cards may share both a topic and a subject.
            let is_new = |conflict: &&Vec<CardId>| conflict.iter().filter(|id| seen.insert(**id)).count() > 0;
            conflicts.extend(found.iter().filter(is_new).cloned());
            self.contests.insert(group, found);
        }
        for id in view.snapshot.with_likely_rivals(memcourt_search::Comparison::LEAST_LIKELY_SLOT)? {
            let card = view.require(id)?;
            for other in view
                .suspected_rivals(&card)?
                .iter()
                .filter(|other| card.holds_on(view.today()) && other.rank() == card.rank())
            {
                let pair = if other.recency() > card.recency() { [other.id, id] } else { [id, other.id] };
                if !(pair.iter().all(|side| seen.contains(side))
                    && conflicts.iter().any(|known| pair.iter().all(|side| known.contains(side))))
                {
                    seen.extend(pair);
                    conflicts.push(pair.to_vec());
                }
            }
        }
        Ok(conflicts)
    }

    /// Those of `cards` whose own evidence has changed or gone.
    pub(crate) fn drifted(&mut self, view: &ReadView, cards: &[CardId]) -> Result<Vec<CardId>> {
        let Some(root) = view.service.root() else { return Ok(Vec::new()) };
        self.catch_up(view)?;
        let (mut stamps, mut drifted) = (HashMap::<String, FileStamp>::new(), Vec::new());
        let mut stamp = |path: &str| match stamps.get(path) {
            Some(stamp) => *stamp,
            None => *stamps.entry(path.to_owned()).or_insert(FileStamp::of(&root.join(path))),
        };
        for id in cards {
            let holds = |check: &&EvidenceCheck| {
                check.files.iter().all(|(path, then)| *then != FileStamp::Unsettled && *then == stamp(path))
            };
            let has_drifted = match self.checks.get(id).filter(holds) {
                Some(check) => check.has_drifted,
                None => {
                    let card = view.require(*id)?;
                    // Git may yet show where a missing file has gone.
                    let mut stamp = |path: &str| {
                        Some(stamp(path))
                            .filter(|stamp| *stamp != FileStamp::Absent)
                            .unwrap_or(FileStamp::Unsettled)
                    };
                    let files =
                        card.body.evidence.iter().map(|cited| (cited.path.clone(), stamp(&cited.path)));
                    let files = files.collect();
                    let has_drifted = view.evidence(&card).iter().any(EvidenceView::has_drifted);
                    self.checks.insert(*id, EvidenceCheck { files, has_drifted });
                    has_drifted
                }
            };
            drifted.extend(has_drifted.then_some(*id));
        }
        Ok(drifted)
    }

    /// Drops what rests on a card that has changed.
    fn catch_up(&mut self, view: &ReadView) -> Result<()> {
        let earlier = self.taken.filter(|(_, day)| *day == view.today());
        match earlier.map(|(head, _)| view.changed_since(head, MOST_EVENTS)).transpose()?.flatten() {
            Some(changed) if changed.is_empty() => {}
            Some(changed) => {
                let changed: HashSet<CardId> = changed.into_iter().collect();
                self.contests.retain(|group, _| !group.iter().any(|id| changed.contains(id)));
                self.checks.retain(|id, _| !changed.contains(id));
            }
            None => *self = Self::default(),
        }
        self.taken = Some((view.head(), view.today()));
        Ok(())
    }
}

fn contest(view: &ReadView, group: &[CardId]) -> Result<Vec<Vec<CardId>>> {
    let mut cards = group.iter().map(|id| view.require(*id)).collect::<Result<Vec<Card>, _>>()?;
    let is_one_question = cards.iter().all(|card| {
        card.kind.competes() && card.body.topic.is_some() && card.body.topic == cards[0].body.topic
    });
    cards.sort_by_key(|card| !card.kind.competes());
    let runs = cards.chunks(if is_one_question { NO_LIMIT } else { COMPARED_TOGETHER });
    Ok(runs.flat_map(|run| rivalry::contest_on(view.language(), view.today(), run, &[]).conflicts).collect())
}

#[cfg(test)]
mod tests {
    use std::fs;

    use memcourt_core::{Actor, Door};

    use super::*;
    use crate::reading::scan_cache::SETTLING;
    use crate::{Affirm, Amend, Remember, Service};

    #[test]
    fn a_kept_cache_notices_each_change_to_a_card_or_a_file() {
        let (folder, person) = (tempfile::tempdir().unwrap(), Actor::person(Door::Library));
        let (file, service) =
            (folder.path().join("price.txt"), Service::transient(Some(folder.path())).unwrap());
        fs::write(&file, "14").unwrap();
        let [first, second] = ["The price is $14.", "The price is $18."].map(|text| {
            let new = Remember {
                topic: Some("price".into()),
                evidence: vec!["price.txt".into()],
                ..Remember::new(text)
            };
            service.call(&person, new).unwrap().card.unwrap().id
        });
        let mut cache = ScanCache::default();
        let mut look = || {
            // Otherwise the file would be read again whatever its stamp.
            while FileStamp::of(&file) == FileStamp::Unsettled {
                std::thread::sleep(SETTLING / 10);
            }
            let view = service.view().unwrap();
            (cache.conflicts(&view).unwrap().len(), cache.drifted(&view, &[first, second]).unwrap())
        };
        assert_eq!([look(), look()], [(1, vec![]), (1, vec![])]);
        service
            .call(
                &person,
                Amend { card: first.to_string(), why: "Ours".into(), priority: Some(1), ..Amend::default() },
            )
            .unwrap();
        assert_eq!(look(), (0, vec![]));
        fs::write(&file, "18").unwrap();
        assert_eq!(look(), (0, vec![first, second]));
        service
            .call(&person, Affirm { card: second.to_string(), why: "It says so".into(), ..Affirm::default() })
            .unwrap();
        assert_eq!(look(), (0, vec![first]));
        fs::remove_file(&file).unwrap();
        assert_eq!(look(), (0, vec![first, second]));
    }
}
