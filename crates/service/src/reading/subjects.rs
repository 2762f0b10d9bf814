//! What holds now, grouped by subject. A subject is the first part of a topic: `price` in `price/paperback`.

use std::collections::HashMap;
use std::ops::{ControlFlow, Range};

use memcourt_core::{Actor, CardId, CardView, Cards, Kind, State};
use memcourt_store::Filter;

use crate::{Operation, Result, Service, Work};

/// The other kinds report, and lay nothing down.
const BINDING: [Kind; 3] = [Kind::Decision, Kind::Principle, Kind::Fact];

/// The subjects that have current cards. The one with the newest card comes first.
#[derive(Debug, Clone)]
pub struct ListSubjects {
    pub places: Range<usize>,
    pub cards_each: usize,
}

#[derive(Debug, Clone)]
pub struct SubjectList {
    pub subjects: Vec<Subject>,
    pub has_more: bool,
}

#[derive(Debug, Clone)]
pub struct Subject {
    /// `None` for the cards that have no topic.
    pub name: Option<String>,
    /// The newest.
    pub cards: Vec<CardView>,
    /// Those of them that are in a conflict.
    pub contested: Vec<CardId>,
    /// How many others are current.
    pub more: usize,
}

pub fn subject_of(topic: &str) -> &str {
    topic.split(['/', '／']).map(str::trim).find(|part| !part.is_empty()).unwrap_or_default()
}

impl Operation for ListSubjects {
    type Response = SubjectList;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<SubjectList> {
        let view = service.view()?;
        let (mut places, mut groups) = (HashMap::<String, usize>::new(), Vec::<(Vec<CardId>, usize)>::new());
        for ledger in view.beside.iter().chain([&view]) {
            let filter = Filter { kinds: BINDING.to_vec(), ..ledger.filter_by(&[State::Current])? };
            ledger.snapshot.each_passing(&filter, |card| {
                let subject = subject_of(card.topic);
                let mut place = places.get(subject).copied();
                if place.is_none() && groups.len() <= self.places.end {
                    place = Some(*places.entry(subject.to_owned()).or_insert(groups.len()));
                    groups.push(Default::default());
                }
                match place.and_then(|place| groups.get_mut(place)) {
                    Some((newest, _)) if newest.len() < self.cards_each => newest.push(card.id()?),
                    Some((_, more)) => *more += 1,
                    None => {}
                }
                Ok(ControlFlow::Continue(()))
            })?;
        }
        let mut subjects = Vec::new();
        for (newest, more) in groups.iter().take(self.places.end).skip(self.places.start) {
            let mut cards = view.briefs(newest)?;
            let name = cards
                .first()
                .and_then(|card| card.topic.as_deref())
                .map(|topic| subject_of(topic).to_owned());
            let has_expired = |card: &CardView| card.valid_until.is_some_and(|until| until < service.today());
            cards.retain(|card| card.state == State::Current && !has_expired(card));
            let mut contested = Vec::new();
            for id in newest {
                let (contest, _) = view.contest_for(&view.require(*id)?, service.today())?;
                cards.retain(|card| card.id != *id || !contest.outranked.contains_key(id));
                contested.extend(contest.conflicts.iter().flatten().find(|side| *side == id));
            }
            if cards.len() + more > 0 {
                subjects.push(Subject {
                    name: name.filter(|name| !name.is_empty()),
                    cards,
                    contested,
                    more: *more,
                });
            }
        }
        Ok(SubjectList { subjects, has_more: groups.len() > self.places.end })
    }
}
