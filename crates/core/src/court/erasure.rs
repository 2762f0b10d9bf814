//! What `forget` leaves: a tombstone with no words in it, to which no later request adds any.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::plan::{Plan, call_off, card_from, was_in_force};
use super::{Court, NotJudged, invalid};
use crate::ledger::{Act, Entry};
use crate::lookup::NO_LIMIT;
use crate::{Action, Body, Card, CardId, Cards, Draft, LinkType, Lookup, Proposal, Read, State, limits};

/// An ID with no card stands for a refused request, whose record is erased in the same way.
pub(super) fn plan(id: CardId, others: &[CardId], court: &Court) -> Result<Plan, NotJudged> {
    if others.len() > limits::ITEMS {
        return invalid(format!("at most {} cards are forgotten together; split them", limits::ITEMS));
    }
    let before = court.cards.card(id)?;
    let after = before.clone().unwrap_or_else(|| card_from(&Draft::default(), id, court.actor));
    let mut plan =
        Plan { act: Act::Forget, acting: court.actor.authority(), before, after, others: Vec::new() };
    if call_off(&mut plan, court)? {
        plan.after.links.retain(|link| link.kind != LinkType::Supersedes);
    }
    make_tombstone(&mut plan.after);
    let forgotten = with_requests(court.cards, others.iter().copied().chain([id]))?;
    for other in forgotten.iter().filter(|other| **other != id) {
        let Some(card) = court.cards.card(*other)? else {
            return invalid(format!("there is no card {other}"));
        };
        plan.edit(card, make_tombstone);
    }
    for (heir, body) in topic_heirs(court.cards, &forgotten)? {
        plan.edit(heir, |heir| heir.body = body);
    }
    Ok(plan)
}

/// The cards, and the requests to change them, which hold drafts of their words.
pub fn with_requests(cards: &dyn Cards, named: impl IntoIterator<Item = CardId>) -> Read<BTreeSet<CardId>> {
    let mut all = BTreeSet::new();
    for id in named {
        let against = cards.load(&Lookup::LinksTo(LinkType::ConflictsWith, id), State::ALL, NO_LIMIT)?;
        all.extend(
            against.iter().filter(|other| other.body.motion.is_some()).map(|other| other.id).chain([id]),
        );
    }
    Ok(all)
}

/// Makes the card a tombstone.
pub fn make_tombstone(card: &mut Card) {
    if card.state != State::Forgotten && !was_in_force(card.state) {
        // A tombstone does not say that it was only proposed, so it would pass for a successor.
        card.links.retain(|link| link.kind != LinkType::Supersedes || card.state == State::Reconsidering);
    }
    (card.state, card.body) = (State::Forgotten, Arc::default());
}

/// Each card that took its topic from one of the `forgotten`, with its body from now on. It keeps the topic only if
/// a card that remains was given it by its own writer.
pub fn topic_heirs(cards: &dyn Cards, forgotten: &BTreeSet<CardId>) -> Read<Vec<(Card, Arc<Body>)>> {
    let mut heirs = Vec::new();
    for id in forgotten {
        for heir in cards.load(&Lookup::TopicFrom(*id), State::ALL, NO_LIMIT)? {
            let on_topic = heir
                .body
                .topic
                .as_deref()
                .map(|topic| cards.load(&Lookup::topic(topic), State::ALL, NO_LIMIT));
            let holder = on_topic.transpose()?.into_iter().flatten().find(|other| {
                other.body.topic_from.is_none()
                    && !forgotten.contains(&other.id)
                    && other.body.topic_key() == heir.body.topic_key()
            });
            let topic_from = holder.as_ref().and_then(Card::topic_source);
            let body = Body {
                topic: holder.and_then(|holder| holder.body.topic.clone()),
                topic_from,
                ..Body::clone(&heir.body)
            };
            heirs.extend((!forgotten.contains(&heir.id)).then(|| (heir, Arc::new(body))));
        }
    }
    Ok(heirs)
}

/// The forgotten card whose very words the request would record again. A person may do that on purpose, but not an
/// agent that still has them in mind, and not a request that was written before they were erased.
pub(super) fn brought_back(proposal: &Proposal, court: &Court) -> Read<Option<CardId>> {
    let text = match &proposal.action {
        _ if court.actor.is_person() && !proposal.is_deferred => return Ok(None),
        Action::Remember { draft } => Some(&draft.body.text),
        Action::Amend { patch, .. } => patch.text.as_ref(),
        _ => None,
    };
    text.map_or(Ok(None), |text| court.cards.forgotten_as(&Body::new(text.as_str()).wording()))
}

/// A request about a forgotten card most likely repeats its words, which can no longer be told from others. So
/// of one that changed nothing, and of a second `forget`, only the ruling is kept.
pub(super) fn keep_no_words(entry: &mut Entry, action: &Action, court: &Court) -> Read<()> {
    if !entry.cards.is_empty() && entry.act != Act::Forget {
        return Ok(());
    }
    for id in action.target().into_iter().chain(action.links().iter().map(|link| link.to)) {
        if court.cards.card(id)?.is_some_and(|card| card.state == State::Forgotten) {
            (entry.note.request, entry.note.reason) = (None, None);
            let problem = || format!("card {id} was forgotten, so nothing can change it or link to it");
            entry.note.invalid = entry.note.invalid.take().map(|_| problem());
        }
    }
    Ok(())
}
