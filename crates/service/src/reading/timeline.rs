//! What held when, on one subject or in one card's line of replacements.

use std::cmp::Reverse;
use std::ops::{ControlFlow, Range};

use jiff::civil::Date;
use memcourt_core::{Actor, Card, CardId, CardView, Cards, LinkType, State, text};
use memcourt_store::Filter;

use super::subjects::subject_of;
use crate::{Operation, ReadView, Result, Service, Work};

/// Only so many of a card's latest versions are looked at.
const MOST_VERSIONS: usize = 50;

#[derive(Debug, Clone)]
pub struct ShowTimeline {
    pub of: TimelineOf,
    /// Which of its cards to give, counting from the newest.
    pub places: Range<usize>,
}

#[derive(Debug, Clone)]
pub enum TimelineOf {
    /// Empty for the cards that have no topic.
    Subject(String),
    Card(String),
}

#[derive(Debug, Clone)]
pub struct Timeline {
    /// The latest to begin comes first. A card that came back has one for each time.
    pub spans: Vec<Span>,
    pub has_more: bool,
}

#[derive(Debug, Clone)]
pub struct Span {
    pub card: CardView,
    /// False for a card that was only ever proposed or turned down. `from` is then its date.
    pub held: bool,
    /// `None` for a record that has no date.
    pub from: Option<Date>,
    /// The day on which it ended or will end, if that is known.
    pub until: Option<Date>,
}

impl Operation for ShowTimeline {
    type Response = Timeline;
    const WORK: Work = Work::Read;

    fn run(self, service: &Service, _: &Actor) -> Result<Timeline> {
        let (view, wanted) = (service.view()?, self.places.end.saturating_add(1));
        let ids = match &self.of {
            TimelineOf::Subject(name) => view.on_subject(&text::fold(name), wanted)?,
            TimelineOf::Card(name) => view.line_of(view.identify(name)?, wanted)?,
        };
        let mut spans = Vec::new();
        for id in ids.iter().take(self.places.end).skip(self.places.start) {
            let card = view.require(*id)?;
            if card.is_searched() {
                spans.extend(view.spans_of(&card)?);
            }
        }
        spans.sort_by_key(|span| Reverse((span.from, span.held, span.until.unwrap_or(Date::MAX))));
        Ok(Timeline { spans, has_more: ids.len() > self.places.end })
    }
}

impl ReadView<'_> {
    fn on_subject(&self, subject: &str, limit: usize) -> Result<Vec<CardId>> {
        let topic = (!subject.is_empty()).then(|| subject.to_owned());
        let (filter, mut found) =
            (Filter { states: State::ALL.to_vec(), topic, ..Filter::default() }, Vec::new());
        for ledger in self.beside.iter().chain([self]) {
            ledger.snapshot.each_passing(&filter, |card| {
                if subject_of(card.topic) == subject {
                    found.push(card.id()?);
                }
                Ok(if found.len() < limit { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
            })?;
        }
        Ok(found)
    }

    /// The card, and all that it is joined to by replacements, the nearest first.
    fn line_of(&self, id: CardId, limit: usize) -> Result<Vec<CardId>> {
        let (mut line, mut next) = (vec![id], 0);
        while let Some(id) = line.get(next).filter(|_| line.len() < limit) {
            for other in self.neighbours(&self.require(*id)?, LinkType::Supersedes, State::ALL, limit)? {
                line.extend((!line.contains(&other.id)).then_some(other.id));
            }
            next += 1;
        }
        Ok(line)
    }

    fn spans_of(&self, card: &Card) -> Result<Vec<Span>> {
        let (snapshot, zone) = (&self.holding(card.id)?.snapshot, self.service.zone());
        let mut versions = vec![card.clone()];
        while let Some(previous) = versions.last().and_then(|version| version.version.previous)
            && versions.len() < MOST_VERSIONS
        {
            let earlier = snapshot.version(card.id, previous)?;
            // What was undone as a whole is no part of its past.
            if earlier.is_withdrawn() {
                break;
            }
            versions.push(earlier);
        }
        let (shown, began) = (CardView::brief(card, self)?, card.body.valid_from.or(card.body.date));
        let mut days: Vec<(Option<Date>, Option<Date>)> = Vec::new();
        let mut is_open = false;
        for (number, version) in versions.iter().rev().enumerate() {
            let day = version.version.effective_day(&zone);
            match (version.state, days.last_mut()) {
                (State::Current, _) if is_open => {}
                (State::Current, _) if number == 0 => days.push((began, None)),
                (State::Current, _) => days.push((card.body.valid_from.max(Some(day)), None)),
                // It was imported as over, and so had held before that.
                (State::Superseded | State::Retired, _) if number == 0 => days.push((began, None)),
                (_, Some((_, until))) if is_open => *until = Some(day),
                _ => {}
            }
            is_open = version.state == State::Current;
        }
        if let Some((from, until)) = days.last_mut() {
            // The day on which a replacement was recorded may be long after the one that it bears.
            let mut successors =
                shown.superseded_by.iter().map(|id| self.require(*id)).collect::<Result<Vec<_>, _>>()?;
            if successors.is_empty() && card.state == State::Superseded {
                successors.extend(self.next_on_its_topic(card)?);
            }
            successors.retain(|newer| newer.version.previous.is_none() || until.is_none());
            let replaced =
                successors.iter().filter_map(|newer| newer.body.valid_from.or(newer.body.date)).min();
            let ended =
                replaced.filter(|day| card.state == State::Superseded && Some(*day) >= *from).or(*until);
            *until = ended.into_iter().chain(card.body.valid_until).min();
        }
        let span = |held, (from, until)| Span { card: shown.clone(), held, from, until };
        Ok(match days.is_empty() {
            true => vec![span(false, (card.body.date, None))],
            false => days.into_iter().map(|days| span(true, days)).collect(),
        })
    }
}
