//! Finds conflicts and drift across a whole memory.

use super::scan_cache::{ContestedGroup, EvidenceCheck, FileStamp, ScanCache};
use crate::{ReadView, Result};
use memcourt_core::lookup::NO_LIMIT;
use memcourt_core::view::{EvidenceView, ViewContext};
use memcourt_core::{Card, CardId, Cards, FastMap, LinkType, Lookup, State, rivalry};
use memcourt_store::ComparableGroup;
use std::collections::{BTreeSet, HashMap};

/// Cards that merely share a subject are compared in runs of this many, to keep the work linear.
const COMPARED_TOGETHER: usize = 200;
/// After more events than this, starting afresh is no slower.
const MOST_EVENTS: u64 = 10_000;
impl ScanCache {
    /// Every group of equals that disagree.
    pub(crate) fn conflicts(&mut self, view: &ReadView) -> Result<Vec<Vec<CardId>>> {
        self.catch_up(view)?;
        if self.contests.is_none() {
            let mut contests = HashMap::new();
            note_contests(view, view.snapshot.comparable_groups()?, &mut contests)?;
            self.contests = Some(contests);
        }
        let mut contested = Vec::from_iter(self.contests.iter().flatten());
        contested.sort_by_key(|(key, group)| (group.place, **key));
        let mut conflicts = Vec::from_iter(contested.iter().flat_map(|(_, group)| group.conflicts.clone()));
        for card in view.load(&Lookup::ClaimsConflict, &[State::Current], NO_LIMIT)? {
            let group = Vec::from_iter([card.id].into_iter().chain(card.linked(LinkType::ConflictsWith)));
            conflicts.extend(contest(view, &group)?);
        }
        // The same cards may share both a topic and a subject.
        let mut seen = BTreeSet::new();
        conflicts.retain(|conflict| conflict.iter().filter(|id| seen.insert(**id)).count() > 0);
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
        let Some(root) = view.service.root() else { return reported_as_drifted(view, cards) };
        self.catch_up(view)?;
        let (mut stamps, mut drifted) = (FastMap::<String, FileStamp>::default(), Vec::new());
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

    /// The current cards of the project's ledger that `lookup` finds, oldest first.
    pub(crate) fn current(&mut self, view: &ReadView, lookup: &Lookup) -> Result<Vec<CardId>> {
        self.catch_up(view)?;
        let ids = match self.lists.iter().find(|(known, _)| known == lookup) {
            Some((_, ids)) => ids.clone(),
            None => {
                let ids = view.snapshot.ids(Some(lookup), &[State::Current], None, NO_LIMIT)?;
                self.lists.push((lookup.clone(), ids.clone()));
                ids
            }
        };
        Ok(view.with_outgoing(ids, Some(lookup), &[State::Current])?)
    }

    /// Brings up to date what rests on a card that has changed, and drops the rest of it.
    pub(super) fn catch_up(&mut self, view: &ReadView) -> Result<()> {
        // It is put back last, so that a failure midway has the next scan start afresh.
        let earlier = self.taken.take().filter(|(_, day)| *day == view.today()).map(|(head, _)| head);
        let changed = earlier.map(|head| view.changed_since(head, MOST_EVENTS)).transpose()?.flatten();
        let load = |ids: Vec<CardId>| ids.into_iter().map(|id| view.snapshot.require(id)).collect();
        let changed: Option<Vec<Card>> = changed.map(load).transpose()?;
        // Nothing is left to tell which sets a forgotten card was in.
        let changed = changed.filter(|cards| cards.iter().all(|card| card.state != State::Forgotten));
        match earlier.zip(changed) {
            Some((_, changed)) if changed.is_empty() => {}
            Some((head, changed)) => self.take_in(view, &changed, head.seq)?,
            None => *self = Self::default(),
        }
        self.taken = Some((view.head(), view.today()));
        Ok(())
    }

    fn take_in(&mut self, view: &ReadView, changed: &[Card], since: u64) -> Result<()> {
        let (mut groups, mut keys) = (Vec::new(), BTreeSet::new());
        for card in changed {
            self.checks.remove(&card.id);
            let before = view.snapshot.version_before(card.id, since + 1)?;
            for version in before.iter().chain([card]) {
                self.reversals.take_if(|_| version.body.is_record());
                let own = view.snapshot.comparable_groups_of(version)?;
                groups.extend(own.into_iter().filter(|group| keys.insert(group.key)));
            }
        }
        for (lookup, ids) in &mut self.lists {
            let is_found = |card: &Card| {
                card.state == State::Current && Lookup::all_for(card, view.language()).contains(lookup)
            };
            let mut found = FastMap::from_iter(changed.iter().map(|card| (card.id, is_found(card))));
            ids.retain(|id| found.remove(id).unwrap_or(true));
            ids.extend(changed.iter().map(|card| card.id).filter(|id| found.remove(id) == Some(true)));
        }
        self.moot = None;
        self.contests.as_mut().map_or(Ok(()), |contests| note_contests(view, groups, contests))
    }
}

fn reported_as_drifted(view: &ReadView, cards: &[CardId]) -> Result<Vec<CardId>> {
    let mut drifted = Vec::new();
    for id in if view.service.reported_drift.is_empty() { &[] } else { cards } {
        drifted
            .extend(view.evidence(&view.require(*id)?).iter().any(EvidenceView::has_drifted).then_some(*id));
    }
    Ok(drifted)
}

fn note_contests(
    view: &ReadView,
    groups: Vec<ComparableGroup>,
    contests: &mut HashMap<i64, ContestedGroup>,
) -> Result<()> {
    for ComparableGroup { key, place, cards } in groups {
        contests.remove(&key);
        let conflicts = if cards.len() > 1 { contest(view, &cards)? } else { Vec::new() };
        contests.extend((!conflicts.is_empty()).then_some((key, ContestedGroup { place, conflicts })));
    }
    Ok(())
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
