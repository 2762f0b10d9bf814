//! Turns notes or a chat log into proposed cards, each anchored to the lines that it quotes.

mod quoted;
mod ranked;

use memcourt_service::NearCard;
use std::collections::BTreeSet;
use std::path::Path;

use jiff::civil::Date;
use memcourt_core::{
    Action, Actor, Body, CardView, Cards, Door, Draft, Kind, Link, LinkType, Lookup, Proposal, State, text,
};
use memcourt_formats::meeting::Meeting;
use memcourt_search::Models;
use memcourt_service::{Error, Result, Service, ShowReplaced, Submit, evidence, keys};
use serde::Serialize;

use crate::Model;
use crate::reply::redacted;

/// More than a person would review at one sitting. Running again brings the next ones.
const MOST_PROPOSED: usize = 200;
/// Of the sentences that are not ticked, this many are compared with the memory too.
const OTHERS_COMPARED: usize = 10;

pub struct Notes<'a> {
    pub path: &'a Path,
    pub meeting: &'a Meeting,
}

/// Something that may be worth remembering, and where the file says it.
#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Found {
    /// What it is picked by.
    pub number: usize,
    pub text: String,
    pub title: Option<String>,
    pub kind: Kind,
    pub topic: Option<String>,
    pub why: Option<String>,
    pub quote: String,
    /// The first and last line of the quote, counted from 1.
    pub lines: [usize; 2],
    /// The day of the meeting.
    pub date: Option<Date>,
    /// How likely it is to state a decision, from 0 to 1.
    pub score: Option<f32>,
    /// The current card that it probably replaces.
    pub replaces: Option<CardView>,
    /// The current card that it contests, even if that is the later of the two.
    #[serde(skip)]
    pub contests: Option<NearCard>,
}

#[derive(Debug, Clone, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Dropped {
    pub text: String,
    pub reason: String,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Extraction {
    /// The language model that read the file, if one did.
    pub model: Option<String>,
    /// Whether the local model ranked the sentences.
    pub ranked: bool,
    /// What is ticked.
    pub found: Vec<Found>,
    /// The sentences that are not.
    pub others: Vec<Found>,
    /// The cards that now wait for review.
    pub proposed: Vec<CardView>,
    /// The cards that a person ticked, which are in force.
    pub saved: Vec<CardView>,
    /// How many of the findings were on record already.
    pub known: usize,
    pub dropped: Vec<Dropped>,
    pub warnings: Vec<String>,
    /// Why the language model read only the start of the notes.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unread: Option<String>,
}

impl Extraction {
    /// Ticks the sentences with these numbers, and no others.
    pub fn pick(&mut self, numbers: &[usize]) -> Result<()> {
        let all = || self.found.iter().chain(&self.others);
        if let Some(unknown) = numbers.iter().find(|number| all().all(|each| each.number != **number)) {
            return Err(Error::invalid(format!(
                "no sentence has the number {unknown}; --dry-run lists them"
            )));
        }
        (self.found, self.others) = all().cloned().partition(|each| numbers.contains(&each.number));
        self.found.sort_by_key(|each| each.number);
        Ok(())
    }

    /// Leaves out what is on record, and sets the rest beside the cards that they would replace.
    pub fn compare(&mut self, service: &Service, actor: &Actor) -> Result<()> {
        let ticked = self.found.len();
        for list in [&mut self.found, &mut self.others] {
            let (view, mut new) = (service.view()?, Vec::new());
            for mut each in list.drain(..) {
                // A day to come is that of some plan, not of the meeting.
                each.date.take_if(|day| *day > service.today());
                // Whatever became of it: what a person has rejected is not proposed again.
                let known = view.load(&Lookup::Wording(each.body().wording()), State::ALL, 5)?;
                new.extend(known.iter().all(|card| card.kind == Kind::Note).then_some(each));
            }
            *list = new;
        }
        self.known = ticked - self.found.len();
        let others = self.others.iter_mut().take(if self.ranked { OTHERS_COMPARED } else { MOST_PROPOSED });
        for each in self.found.iter_mut().take(MOST_PROPOSED).chain(others) {
            each.contests = service.call(
                actor,
                ShowReplaced(Draft { kind: each.kind, body: each.body(), ..Draft::default() }),
            )?;
            let is_earlier = |old: &CardView| each.date.zip(old.date).is_none_or(|(new, old)| old <= new);
            each.replaces = each.contests.as_ref().map(|near| near.card.clone()).filter(is_earlier);
        }
        Ok(())
    }
}

impl Found {
    fn body(&self) -> Body {
        Body {
            title: self.title.clone(),
            topic: self.topic.clone(),
            rationale: self.why.clone(),
            date: self.date,
            ..Body::new(self.text.clone())
        }
    }
}

impl Notes<'_> {
    /// How many requests it takes a language model to read the notes.
    pub fn requests(&self) -> usize {
        quoted::parts(&redacted(&self.meeting.text)).len()
    }

    /// Finds what is worth remembering, with a language model or else with the local `models`. Nothing is written.
    pub fn read(&self, model: Option<&Model>, models: Option<&Models>) -> Result<Extraction> {
        let mut extraction = Extraction { model: model.map(Model::describe), ..Extraction::default() };
        let sentences = &self.meeting.sentences;
        match model {
            Some(model) => quoted::find(&self.meeting.text, model, &mut extraction)?,
            None => ranked::find(sentences, models, &mut extraction)?,
        }
        let mut seen = BTreeSet::new();
        for list in [&mut extraction.found, &mut extraction.others] {
            for each in list.iter_mut() {
                let words = [&mut each.text, &mut each.quote]
                    .into_iter()
                    .chain(&mut each.title)
                    .chain(&mut each.topic)
                    .chain(&mut each.why);
                words.for_each(|words| *words = redacted(words));
                let around = || {
                    sentences
                        .get(sentences.partition_point(|sentence| sentence.lines[1] < each.lines[0]))?
                        .date
                };
                each.date = each.date.or_else(around);
            }
            list.retain(|each| seen.insert(text::fold(&each.text)));
        }
        Ok(extraction)
    }

    /// Puts what is ticked before the guard: as the decisions of the person who ticked them, or else as an agent's proposals.
    pub fn submit(
        &self,
        service: &Service,
        ticked_by: Option<&Actor>,
        extraction: &mut Extraction,
    ) -> Result<()> {
        let name = self.path.file_name().unwrap_or_default().to_string_lossy();
        let (agent, mut is_uncited) = (Actor::agent(Door::Hearing), false);
        if let Some(left) = extraction.found.len().checked_sub(MOST_PROPOSED).filter(|left| *left > 0) {
            extraction.warnings.push(format!(
                "Stopped at {MOST_PROPOSED} proposals, with {left} to go; review them, and run this again."
            ));
        }
        for found in extraction.found.iter().take(MOST_PROPOSED) {
            let ([from, to], mut body) = (found.lines, found.body());
            let citation = format!("{}:{from}-{to}", self.path.display());
            let root = service.root().filter(|_| self.meeting.has_own_lines);
            body.evidence.extend(root.and_then(|root| evidence::cite(root, &citation).ok()));
            let names_lines = self.meeting.has_own_lines && body.evidence.is_empty();
            is_uncited |= names_lines;
            body.source = Some(if names_lines { format!("{name}:{from}-{to}") } else { name.to_string() });
            // A model's guess at what it replaces counts only once a person has seen it.
            let replaced = found.replaces.as_ref().filter(|_| ticked_by.is_some());
            let links = Vec::from_iter(replaced.map(|old| Link { to: old.id, kind: LinkType::Supersedes }));
            let state = if ticked_by.is_some() { State::Current } else { State::Proposed };
            let draft = Draft { kind: found.kind, state, links, body, ..Draft::default() };
            let mut proposal = Proposal::new(keys::nonce()?, Action::Remember { draft }, None);
            proposal.saw.extend(replaced.map(|old| (old.id, old.event)));
            let ruling = service.call(ticked_by.unwrap_or(&agent), Submit(proposal))?;
            match (ruling.is_accepted(), ruling.record) {
                (true, record) if record.changes.is_empty() => extraction.known += 1,
                (true, _) if ruling.card.as_ref().is_some_and(|card| card.state == State::Current) => {
                    extraction.saved.extend(ruling.card)
                }
                (true, _) => extraction.proposed.extend(ruling.card),
                (false, record) => {
                    let reason = record.validation.error.or(record.guard.map(|guard| guard.reason));
                    extraction
                        .dropped
                        .push(Dropped { text: found.text.clone(), reason: reason.unwrap_or_default() });
                }
            }
        }
        if is_uncited {
            extraction.warnings.push(format!(
                "{name} is not a file in the workspace, so the cards name its lines but cannot re-check them."
            ));
        }
        Ok(())
    }
}
