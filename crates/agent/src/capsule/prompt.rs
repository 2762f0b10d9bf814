//! What bears on a prompt, which is usually nothing.
//!
//! A prompt is not one question, so its passages are searched apart. A card that one of its
//! sentences is plainly about is then put to the resolver by ID, which says what stands.

use std::collections::HashSet;

use memcourt_core::resolve::Packet;
use memcourt_core::{Actor, CardId, CardView, Cards, Door, Kind, Lookup, State, limits};
use memcourt_service::{Ask, ReadView, Result, Service};

use super::line::conflict_mark;

use super::{Item, Selection};
use crate::sessions::key;
use memcourt_search::relevance::{Sentence, may_be_a_period, mentions, sentences, take_task_ids};

const MATCHES_PER_TASK: usize = 10;
const HANDOFFS_READ: usize = 30;
const MOST_TASKS: usize = 4;
const MOST_QUESTIONS: usize = 2;

const MOST_RESOLVED: usize = 4;
/// Of each sort of card in a packet.
const PER_PACKET: usize = 3;

pub(crate) fn for_prompt(service: &Service, prompt: &str, budget: usize) -> Result<Selection> {
    let mut selection = Selection::of(super::PROMPT);
    let prompt = ends(prompt).join("\n\n");
    let (tasks, words) = take_task_ids(&prompt);
    let sentences: Vec<&str> = sentences(&words);

    let ask = |question: &str| service.call(&Actor::agent(Door::Hook), Ask::new(question));
    service.models().inspect(|models| models.prepare_to_judge());
    let view = service.view_with_pulled()?;
    let (mut leads, mut unknown) = (Vec::new(), Vec::new());
    for task in tasks.into_iter().take(MOST_TASKS) {
        let cards = about_task(&view, task)?;
        if cards.is_empty() && !may_be_a_period(task) {
            unknown.push(Item::notice(
                &format!("task {:x?}", key(&[task])),
                &format!("There is no memory of task {task}."),
            ));
        }
        leads.extend(cards.into_iter().take(2));
    }
    leads.extend(view.bearing_on(&words)?.into_iter().take(MOST_RESOLVED));
    drop(view);

    // The models also know a short request, such as "book it for Friday", from what merely shares its words.
    let can_judge = || service.models().is_some_and(|models| models.can_judge());
    let is_short_request = sentences.len() == 1 && can_judge();
    let questions = sentences
        .iter()
        .rev()
        .map(|words| Sentence::new(words))
        .filter(|sentence| is_short_request || sentence.is_question());
    for question in questions.take(MOST_QUESTIONS) {
        let was_judged = can_judge();
        let packet = ask(question.words)?;
        let is_judged = |card: &CardView| !card.abridged && was_judged;
        let cards = packet.conflicts.iter().flatten().chain(&packet.selected).chain(&packet.suppressed);
        leads.extend(
            cards
                .filter(|card| {
                    is_judged(card) || (question.is_question() && question.could_be_answered_by(card))
                })
                .take(2)
                .map(|card| card.id),
        );
    }

    selection.sections.push(unknown);
    let mut shown = HashSet::new();
    for lead in leads {
        if !shown.contains(&lead) {
            selection.take(&ask(lead.as_str())?, lead, &mut shown, budget);
        }
    }
    Ok(selection)
}

/// All of a prompt, or of a very long one its start and its end, where the request usually is.
fn ends(prompt: &str) -> [&str; 2] {
    let half = limits::QUESTION_BYTES / 2;
    if prompt.len() <= limits::QUESTION_BYTES {
        return [prompt, ""];
    }
    [
        prompt.split_at(prompt.floor_char_boundary(half)).0,
        prompt.split_at(prompt.ceil_char_boundary(prompt.len() - half)).1,
    ]
}

/// The cards that name a task, current ones first.
fn about_task(view: &ReadView, task: &str) -> Result<Vec<CardId>> {
    let mut cards = view.matching_cards(task, MATCHES_PER_TASK)?;
    cards.retain(|card| mentions(&card.body, task));
    if cards.is_empty() {
        // A handoff's next steps are not in the search index.
        for id in view.newest(&Lookup::Kind(Kind::Handoff))?.into_iter().take(HANDOFFS_READ) {
            cards.extend(Some(view.require(id)?).filter(|card| mentions(&card.body, task)));
        }
    }
    cards.sort_by_key(|card| (card.state != State::Current, std::cmp::Reverse(card.version.seq)));

    Ok(cards.iter().map(|card| card.id).collect())
}

impl Selection {
    /// Adds what a packet holds, as a section. Of the history, only `lead` and what was rejected or waits.
    fn take(&mut self, packet: &Packet, lead: CardId, shown: &mut HashSet<CardId>, budget: usize) {
        let mut cards: Vec<(&CardView, Option<String>)> = Vec::new();
        for sides in &packet.conflicts {
            let ids: Vec<CardId> = sides.iter().map(|card| card.id).collect();
            cards.extend(sides.iter().map(|card| (card, Some(conflict_mark(card.id, &ids)))));
        }
        // What may contest the answer comes first, so that the budget never leaves the answer without it.
        let first = packet.selected.first();
        let contested_by = packet
            .related
            .iter()
            .filter(|other| !other.unconfirmed && first.is_some_and(|card| card.unconfirmed));
        let prevails =
            first.map(|agents| format!("A PERSON'S WORD: holds over {} if they disagree", agents.id));
        cards.extend(contested_by.map(|card| (card, prevails.clone())));
        cards.extend(
            packet
                .later
                .iter()
                .map(|card| (card, first.map(|old| format!("LATER: may have replaced {}", old.id)))),
        );
        let set_aside = packet.suppressed.iter().filter(|card| card.kind != Kind::Handoff);
        let (led, others): (Vec<_>, Vec<_>) = set_aside.partition(|card| card.id == lead);
        let contested =
            others.into_iter().filter(|card| card.state == State::Rejected || card.state.is_pending());
        for sort in
            [packet.selected.iter().collect(), led, packet.principles.iter().collect(), contested.collect()]
        {
            self.omitted += sort.len().saturating_sub(PER_PACKET);
            cards.extend(sort.into_iter().take(PER_PACKET).map(|card| (card, None)));
        }
        cards.retain(|(card, _)| shown.insert(card.id));
        let item = |(card, mark): (&CardView, Option<String>)| {
            // Its mark says why it is here, and it has not been set aside.
            let mut card = card.clone();
            card.reason.take_if(|_| mark.is_some());
            Item::card(&card, Vec::from_iter(mark), budget)
        };
        self.sections.push(cards.into_iter().map(item).collect());
    }
}
