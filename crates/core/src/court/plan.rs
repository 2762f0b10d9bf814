//! The transitions: what an action would do to the cards, if the guard lets it.

use std::sync::Arc;

use super::opposition::topics_look_alike;
use super::{Court, NotJudged, duplicate, erasure, invalid, links, validate};
use crate::card::Version;
use crate::ledger::Act;
use crate::lookup::NO_LIMIT;
use crate::{
    Action, Actor, Authority, Card, CardId, Digest, Draft, Kind, Link, LinkType, Lookup, Message, NextStep,
    State, rivalry, schedule,
};

pub(super) struct Plan {
    /// For an adopted motion, the act that it carries out.
    pub act: Act,
    /// The authority with which the change is made.
    pub acting: Authority,
    pub before: Option<Card>,
    pub after: Card,
    /// The other cards that change with it, before and after.
    pub others: Vec<(Card, Card)>,
}

impl Plan {
    pub fn changing(act: Act, before: Card, after: Card) -> Self {
        Self { act, acting: after.standing, before: Some(before), after, others: Vec::new() }
    }

    /// Forgetting twice is not empty: it erases the first reason, and repeats the purge.
    pub fn is_empty(&self) -> bool {
        self.act != Act::Forget && self.others.is_empty() && self.before.as_ref() == Some(&self.after)
    }

    /// The links that the subject gains.
    pub fn new_links(&self) -> impl Iterator<Item = &Link> {
        self.after
            .links
            .iter()
            .filter(|link| self.before.as_ref().is_none_or(|before| !before.links.contains(link)))
    }

    /// The links that come into force: all of them when the subject stops being a proposal.
    pub fn links_taking_effect(&self) -> Vec<Link> {
        match &self.before {
            _ if self.after.state.is_pending() => Vec::new(),
            Some(before) if self.after.state == State::Current && before.state != State::Current => {
                self.after.links.clone()
            }
            // An import may claim that a mere proposal was once in force.
            Some(before) if was_in_force(self.after.state) && !was_in_force(before.state) => {
                self.after.links.clone()
            }
            _ => self.new_links().copied().collect(),
        }
    }

    /// The cards to record, the subject first.
    pub fn into_changes(self) -> Vec<Card> {
        let Self { act, acting, before, after, others } = self;
        let all = [(before, after)]
            .into_iter()
            .chain(others.into_iter().map(|(before, after)| (Some(before), after)));
        all.filter(|(before, after)| act == Act::Forget || before.as_ref() != Some(after))
            .map(|(before, mut after)| {
                // Reopening rules on nothing, and nor does forgetting another card, so the card stays whose it was.
                let is_bystander = act == Act::Forget && after.state != State::Forgotten;
                if !is_bystander && (act != Act::Reopen || after.state != State::Reconsidering) {
                    after.standing = after.standing.max(after.authority).max(acting);
                }
                if before.is_none_or(|before| before.body != after.body) {
                    after.version.body = None;
                }
                after
            })
            .collect()
    }

    /// Changes another card in the same event.
    pub fn edit(&mut self, card: Card, change: impl FnOnce(&mut Card)) {
        if let Some((_, after)) = self.others.iter_mut().find(|(before, _)| before.id == card.id) {
            return change(after);
        }
        let mut after = card.clone();
        change(&mut after);
        self.others.push((card, after));
    }
}

pub(super) fn was_in_force(state: State) -> bool {
    matches!(state, State::Current | State::Superseded | State::Retired)
}

pub(super) fn card_from(draft: &Draft, id: CardId, actor: &Actor) -> Card {
    let authority = draft.authority.map_or(actor.authority(), |claim| claim.min(actor.authority()));
    let mut links = draft.links.clone();
    links.sort_unstable();
    links.dedup();
    Card {
        id,
        kind: draft.kind,
        state: draft.state,
        authority,
        standing: authority,
        priority: draft.priority,
        links,
        body: Arc::new(draft.body.clone()),
        fingerprints: Vec::new(),
        is_global: false,
        version: Version::default(),
    }
}

pub(super) fn plan(action: &Action, new_id: CardId, court: &Court) -> Result<Plan, NotJudged> {
    if let Action::Forget { card, others, .. } = action {
        return erasure::plan(*card, others, court);
    }
    let before = match action.target() {
        Some(id) => Some(existing(id, action.act(), court)?),
        None if court.cards.card(new_id)?.is_some() => {
            return invalid("the new card's ID is taken; try again");
        }
        None => None,
    };
    let mut plan = match (action, before) {
        (Action::Remember { draft }, _) => remember(draft, new_id, court)?,
        (Action::Import { draft, .. }, before) => import(draft, before, new_id, court)?,
        (Action::Adopt { .. }, Some(card)) if card.body.motion.is_some() => {
            return carry_out(card, new_id, court);
        }
        (_, Some(before)) => change(action, before, court)?,
        (_, None) => return invalid("the request names no card"),
    };
    if matches!(plan.act, Act::Remember | Act::Import) {
        begin_on_its_date(&mut plan.after, court);
    }
    validate::card(&plan.after)?;
    links::check(&plan, court)?;
    supersede(&mut plan, court)?;
    if matches!(plan.after.state, State::Rejected | State::Retired) {
        call_off(&mut plan, court)?;
    }
    Ok(plan)
}

fn existing(id: CardId, act: Act, court: &Court) -> Result<Card, NotJudged> {
    match court.cards.card(id)? {
        None => invalid(format!("there is no card {id}")),
        Some(card) if card.state == State::Forgotten => {
            invalid(format!("card {id} was forgotten, and cannot change"))
        }
        Some(card)
            if card.body.motion.is_some() && !matches!(act, Act::Adopt | Act::Reject | Act::Reopen) =>
        {
            invalid(format!("card {id} is a request about another card; adopt or reject it as it is"))
        }
        Some(card) => Ok(card),
    }
}

fn remember(draft: &Draft, id: CardId, court: &Court) -> Result<Plan, NotJudged> {
    let mut card = card_from(draft, id, court.actor);
    cap_by_sources(&mut card, court)?;
    let acting = card.authority;
    take_topic(&mut card, court)?;
    let before = duplicate::find(&card, court)?;
    match &before {
        Some(duplicate) => card = duplicate::merge(duplicate, card),
        None => card.body_mut().date = draft.body.date.or(Some(court.today)),
    }
    if draft.replace {
        for rival in replaced_by(&card, court)? {
            card.add_link(LinkType::Supersedes, rival.id);
        }
    }
    if before.is_none() {
        take_the_place_of_older(&mut card, court)?;
    }
    Ok(Plan { act: Act::Remember, acting, before, after: card, others: Vec::new() })
}

/// A replacement or an alternative answers the same question.
fn take_topic(card: &mut Card, court: &Court) -> Result<(), NotJudged> {
    if card.body.topic.is_none() {
        let peers = card.linked(LinkType::Supersedes).chain(card.linked(LinkType::AlternativeTo));
        let peers =
            peers.filter_map(|id| court.cards.card(id).transpose()).collect::<Result<Vec<Card>, _>>()?;
        let peer = peers.into_iter().find(|peer| peer.body.topic.is_some());
        let body = card.body_mut();
        body.topic_from = peer.as_ref().and_then(Card::topic_source);
        body.topic = peer.and_then(|peer| peer.body.topic.clone());
    }
    Ok(())
}

/// A replacement governs the files that the older cards did. Gives those cards.
fn take_scope(card: &mut Card, court: &Court) -> Result<Vec<Card>, NotJudged> {
    let older = card.linked(LinkType::Supersedes).filter_map(|id| court.cards.card(id).transpose());
    let older = older.collect::<Result<Vec<Card>, _>>()?;
    let shared = older
        .first()
        .map(|first| &first.body.scope)
        .filter(|scope| older.iter().all(|old| old.body.scope == **scope));
    if let Some(scope) = shared.filter(|_| card.body.scope.is_empty()) {
        card.body_mut().scope.clone_from(scope);
    }
    Ok(older)
}

/// A replacement also ends a rule that a second file states.
fn take_the_place_of_older(card: &mut Card, court: &Court) -> Result<(), NotJudged> {
    let older = take_scope(card, court)?;
    for old in older.iter().filter(|old| old.body.is_from_a_record()) {
        for twin in rivalry::with_same_words(court.cards, old, State::Current)? {
            if twin.body.is_from_a_record()
                && twin.body.scope == old.body.scope
                && twin.authority == old.authority
            {
                card.add_link(LinkType::Supersedes, twin.id);
            }
        }
    }
    Ok(())
}

fn import(draft: &Draft, before: Option<Card>, new_id: CardId, court: &Court) -> Result<Plan, NotJudged> {
    let mut after = card_from(draft, before.as_ref().map_or(new_id, |card| card.id), court.actor);
    cap_by_sources(&mut after, court)?;
    let acting = after.authority;
    if let Some(before) = &before {
        after.version = before.version.clone();
        after.standing = before.standing;
        if after.body.topic == before.body.topic {
            after.body_mut().topic_from = before.body.topic_from;
        }
    }
    // A person may refresh a card from a source of any rank; it then has that source's authority.
    let acting = if court.actor.is_person() && before.is_some() { court.actor.authority() } else { acting };
    Ok(Plan { act: Act::Import, acting, before, after, others: Vec::new() })
}

fn change(action: &Action, before: Card, court: &Court) -> Result<Plan, NotJudged> {
    let (id, state, act) = (before.id, before.state, action.act());
    let holds = state == State::Current || schedule::last_day(court.cards, &before, court.today)?.is_some();
    let allowed = match act {
        Act::Adopt => state.is_pending() || (state == State::Current && before.authority == Authority::Agent),
        Act::Reject => state.is_pending() || holds,
        Act::Retire => holds,
        Act::Reopen => state.is_closed(),
        _ => true,
    };
    if !allowed {
        let next = match act {
            Act::Adopt if state.is_closed() => Some(NextStep::Reopen { card: id }),
            Act::Adopt => Some(NextStep::Supersede { winner: id, losers: Vec::new() }),
            Act::Retire if state.is_pending() => Some(NextStep::Reject { card: id }),
            _ => None,
        };
        return invalid(Message {
            text: format!("cannot {act} card {id}, which is {state}"),
            next: Vec::from_iter(next),
        });
    }
    let mut plan = Plan {
        act,
        acting: court.actor.authority(),
        after: before.clone(),
        before: Some(before),
        others: Vec::new(),
    };
    plan.after.state = action.requested_state().unwrap_or(state);
    let changes_sides = (state == State::Rejected) != (plan.after.state == State::Rejected);
    if changes_sides && plan.after.body.motion.is_none() {
        // It argued for the other outcome. History keeps it.
        plan.after.body_mut().rationale = None;
    }
    if act == Act::Reopen && plan.before.as_ref().is_some_and(Card::is_withdrawn) {
        // A person has taken it up, so it is no longer only what an undone import left.
        plan.after.body_mut().imported.iter_mut().for_each(|last| last.digest = Digest::of(&[b"reopened"]));
    }
    match action {
        Action::Amend { patch, .. } => {
            let was_handoff = plan.after.kind == Kind::Handoff;
            patch.apply_to(&mut plan.after);
            if was_handoff != (plan.after.kind == Kind::Handoff) {
                return invalid("a handoff cannot become another kind, nor the reverse; record a new card");
            }
        }
        Action::Affirm { evidence, .. } => plan.after.body_mut().evidence.clone_from(evidence),
        Action::Link { links, .. } => {
            links.iter().for_each(|link| plan.after.add_link(link.kind, link.to));
            // A person who picks a card over others has confirmed it.
            if state == State::Current && links.iter().any(|link| link.kind == LinkType::Supersedes) {
                vouch_if_unconfirmed(&mut plan);
                // A record's topic, scope and days are its file's to give.
                if court.actor.is_person() && plan.after.body.imported.is_none() {
                    // Its alternatives would be left on another topic.
                    if court.cards.neighbours(&plan.after, LinkType::AlternativeTo, State::ALL, 1)?.is_empty()
                    {
                        take_topic(&mut plan.after, court)?;
                    }
                    take_scope(&mut plan.after, court)?;
                    begin_on_its_date(&mut plan.after, court);
                }
            }
            if links.iter().any(|link| link.kind == LinkType::DerivedFrom) {
                cap_by_sources(&mut plan.after, court)?;
            }
        }
        Action::Unlink { links, .. } => {
            if links.iter().any(|link| link.kind == LinkType::Supersedes) && !state.is_pending() {
                return invalid("a supersession is undone by reopening and adopting the older card");
            }
            plan.after.links.retain(|link| !links.contains(link));
        }
        Action::Adopt { .. } => adopt(&mut plan, court)?,
        _ => {}
    }
    // An agent's adoption of its own card changes nothing either, but is the guard's to refuse.
    if plan.is_empty() && act != Act::Adopt {
        return invalid("this would change nothing");
    }
    Ok(plan)
}

/// Makes the card current at the person's authority, and names all that it displaces.
fn adopt(plan: &mut Plan, court: &Court) -> Result<(), NotJudged> {
    let cards = court.cards;
    let card = plan.after.clone();
    vouch(plan);

    let mut displaced = competitors(&card, court)?;
    if plan.before.as_ref().is_some_and(|before| before.state.is_pending()) {
        // What it was meant to replace, or what replaced it, may have been replaced since.
        for start in card.linked(LinkType::Supersedes).chain([card.id]) {
            displaced.extend(rivalry::final_successors(cards, start)?);
        }
    }
    for id in displaced.into_iter().filter(|id| *id != card.id) {
        plan.after.add_link(LinkType::Supersedes, id);
    }
    plan.after.links.retain(|link| link.kind != LinkType::ConflictsWith);

    // It is superseded no longer. The old link would close a cycle; history keeps it.
    let settled: Vec<State> = State::ALL.iter().copied().filter(|state| *state != State::Proposed).collect();
    for successor in cards.load(&Lookup::LinksTo(LinkType::Supersedes, card.id), &settled, NO_LIMIT)? {
        plan.edit(successor, |successor| {
            successor.links.retain(|link| *link != Link { to: card.id, kind: LinkType::Supersedes })
        });
    }
    Ok(())
}

fn vouch_if_unconfirmed(plan: &mut Plan) {
    if plan.after.authority == Authority::Agent && plan.acting > Authority::Agent {
        vouch(plan);
    }
}

/// Raises the card to the person's authority.
fn vouch(plan: &mut Plan) {
    let card = &mut plan.after;
    if card.authority == Authority::Agent {
        // A priority that an agent gave itself would outrank people's later cards.
        card.priority = card.priority.min(0);
    }
    card.authority = card.authority.max(plan.acting);
}

/// The current cards that cannot stay beside `card`.
fn competitors(card: &Card, court: &Court) -> Result<Vec<CardId>, NotJudged> {
    let mut found = rivalry::rivals(court.cards, card)?;
    found.extend(court.cards.neighbours(card, LinkType::AlternativeTo, &[State::Current], NO_LIMIT)?);
    found.extend(on_topic(card, court)?);
    // Wording alone is no ground to displace a card that is on another topic.
    let same_question =
        |other: &Card| topics_look_alike(court.cards.language(), &card.body, &other.body) != Some(false);
    found.retain(|other| card.kind.competes() && other.kind.competes() && same_question(other));
    Ok(found.iter().map(|other| other.id).collect())
}

/// Adopting a motion does what it asked for, as the adopter's own act, and closes it.
fn carry_out(motion: Card, new_id: CardId, court: &Court) -> Result<Plan, NotJudged> {
    let Some(mut action) = motion.body.motion.as_deref().cloned().filter(|_| motion.state.is_pending())
    else {
        return invalid(format!(
            "cannot adopt card {}, which is {}; reopen it first",
            motion.id, motion.state
        ));
    };
    if let Action::Remember { draft } | Action::Import { draft, .. } = &mut action {
        (draft.authority, draft.priority) = (None, draft.priority.min(0));
    }
    let mut plan = plan(&action, new_id, court)?;
    let subject = plan.after.id;
    let is_an_agents = plan.before.as_ref().is_none_or(|before| before.authority == Authority::Agent);
    match plan.act {
        // The person vouches for the card that the link gives force to.
        Act::Link => vouch(&mut plan),
        // Left unconfirmed, the new words would lose to the very card that they were held for.
        Act::Amend | Act::Remember | Act::Import if is_an_agents && plan.after.state == State::Current => {
            for contested in motion.linked(LinkType::ConflictsWith).filter(|id| *id != subject) {
                plan.after.add_link(LinkType::ConflictsWith, contested);
            }
            adopt(&mut plan, court)?;
            links::check(&plan, court)?;
            supersede(&mut plan, court)?;
        }
        _ => {}
    }
    plan.edit(motion, |motion| {
        motion.state = State::Retired;
        // By this link `forget` finds the draft of the card's words.
        motion.add_link(LinkType::ConflictsWith, subject);
    });
    Ok(plan)
}

/// A card that is current ends the current cards that it names in `supersedes`.
fn supersede(plan: &mut Plan, court: &Court) -> Result<(), NotJudged> {
    if plan.after.state != State::Current {
        return Ok(());
    }
    for link in plan.links_taking_effect().iter().filter(|link| link.kind == LinkType::Supersedes) {
        let older = court.cards.require(link.to)?;
        if older.state == State::Current {
            plan.edit(older, |older| older.state = State::Superseded);
        }
    }
    Ok(())
}

/// A replacement that is dated in the future begins then.
fn begin_on_its_date(card: &mut Card, court: &Court) {
    let is_ahead = card.body.valid_from.is_none() && card.body.date.is_some_and(|date| date > court.today);
    if is_ahead && card.linked(LinkType::Supersedes).next().is_some() {
        card.body_mut().valid_from = card.body.date;
    }
}

/// What a card was to replace stays in force if the card ends before it has begun. Says whether it had not begun.
pub(super) fn call_off(plan: &mut Plan, court: &Court) -> Result<bool, NotJudged> {
    let is_to_come = |card: &Card| {
        matches!(card.state, State::Current | State::Superseded)
            && card.body.valid_from.is_some_and(|from| from > court.today)
    };
    let Some(scheduled) = plan.before.clone().filter(is_to_come) else { return Ok(false) };
    let successors_of = |id| {
        court.cards.load(
            &Lookup::LinksTo(LinkType::Supersedes, id),
            &[State::Current, State::Superseded],
            NO_LIMIT,
        )
    };
    let later = successors_of(scheduled.id)?;
    for id in scheduled.linked(LinkType::Supersedes) {
        // What was to follow it now follows the older card.
        later.iter().for_each(|card| plan.edit(card.clone(), |card| card.add_link(LinkType::Supersedes, id)));
        let older = court.cards.require(id)?;
        let is_the_only = later.is_empty() && successors_of(id)?.iter().all(|card| card.id == scheduled.id);
        if older.state == State::Superseded && is_the_only {
            plan.edit(older, |older| older.state = State::Current);
        }
    }
    Ok(true)
}

/// The other current cards on the card's topic.
fn on_topic(card: &Card, court: &Court) -> Result<Vec<Card>, NotJudged> {
    let Some(topic) = &card.body.topic else { return Ok(Vec::new()) };
    let mut found = court.cards.load(&Lookup::topic(topic), &[State::Current], NO_LIMIT)?;
    found.retain(|other| other.id != card.id && other.body.topic_key() == card.body.topic_key());
    Ok(found)
}

/// What `replace` means: the cards of the same kind on the topic, or else the topic's answer.
fn replaced_by(card: &Card, court: &Court) -> Result<Vec<Card>, NotJudged> {
    let (mut answers, others): (Vec<Card>, Vec<Card>) =
        on_topic(card, court)?.into_iter().partition(|other| other.kind.competes());
    let (alike, unlike): (Vec<Card>, Vec<Card>) =
        others.into_iter().partition(|other| other.kind == card.kind);
    if !alike.is_empty() {
        answers = alike;
    }
    let begins = card.body.valid_from.max(Some(court.today));
    if let Some((id, from)) = answers
        .iter()
        .find_map(|other| Some((other.id, other.body.valid_from.filter(|from| Some(*from) > begins)?)))
    {
        return invalid(format!(
            "card {id} is to take over on {from}, which is later than this would begin. Call that off first by rejecting \
             it, and record it again afterwards if it is still to happen"
        ));
    }
    // A principle governs its topic's answers, so nobody means it by "replace".
    match unlike.iter().find(|other| other.kind != Kind::Principle) {
        Some(other) if answers.is_empty() && card.version.seq == 0 => invalid(format!(
            "the topic has no current {0} to replace, only the {1} {2}. To replace that, say that this supersedes {2}; \
             to keep both, do not ask to replace",
            card.kind, other.kind, other.id
        )),
        _ => Ok(answers),
    }
}

fn cap_by_sources(card: &mut Card, court: &Court) -> Result<(), NotJudged> {
    for id in card.linked(LinkType::DerivedFrom).collect::<Vec<_>>() {
        if let Some(source) = court.cards.card(id)? {
            card.authority = card.authority.min(source.authority);
        }
    }
    if card.version.seq == 0 {
        card.standing = card.authority;
    }
    Ok(())
}
