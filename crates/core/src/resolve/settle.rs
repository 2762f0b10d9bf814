//! Stage 6: decides among the current cards, by authority and then priority.

use std::cmp::Reverse;

use super::candidates::{Candidate, Disposition, Role};
use super::{Candidates, StageName, Status};
use crate::{Authority, Card, CardId, Kind, Language, LinkType, State, Tier, rivalry};

/// How many separate cards may answer one question.
const MOST_ANSWERS: usize = 5;
/// How close to the best a further card must score to answer beside it.
const TIED_RECORDS: f32 = 0.98;
const TIED_STATEMENTS: f32 = 0.85;
/// How much more of the question an agent's card must cover to be given after a person's.
const TELLS_MORE: f32 = 0.25;

#[derive(Debug, PartialEq)]
pub(super) struct Settlement {
    pub status: Status,
    pub selected: Vec<CardId>,
    /// Newer cards that may have replaced the first selected one, newest first.
    pub later: Vec<CardId>,
    pub principles: Vec<CardId>,
    pub conflicts: Vec<Vec<CardId>>,
}

pub(super) fn settle(candidates: &mut Candidates, language: &dyn Language) -> Settlement {
    let mut conflicts = suppress_outranked(candidates, language);
    let was_asked_about =
        |entry: &Candidate| entry.role == Role::Candidate && entry.fate != Disposition::Dropped;
    let persons_only = is_for_persons_only(
        &candidates.entries.iter().filter(|entry| was_asked_about(entry)).collect::<Vec<_>>(),
    );
    let (mut ranked, unconfirmed): (Vec<Candidate>, Vec<Candidate>) =
        ranked(candidates).into_iter().partition(|entry| !persons_only || is_confirmed(entry));

    conflicts.retain(|group| ranked.iter().any(|entry| group.contains(&entry.card.id)));
    let in_conflict = |entry: &Candidate| conflicts.iter().flatten().any(|id| *id == entry.card.id);
    let best = ranked.iter().find(|entry| entry.role == Role::Candidate).map(|entry| entry.claim);
    let is_stopped = ranked.iter().any(|entry| {
        entry.role == Role::Candidate
            && in_conflict(entry)
            && best.is_some_and(|best| !best.beats(&entry.claim))
    });
    ranked.retain(|entry| !in_conflict(entry));

    let (mut selected, principles) =
        if is_stopped { (Vec::new(), principles_among(&ranked)) } else { choose(&ranked) };
    let covered = best.map_or(1.0, |claim| claim.coverage);
    let tells_more = |entry: &&Candidate| {
        entry.role == Role::Candidate && entry.own_score > 0.0 && entry.claim.coverage >= covered + TELLS_MORE
    };
    if !selected.is_empty() {
        selected.extend(
            unconfirmed
                .iter()
                .find(tells_more)
                .filter(|entry| entry.card.authority == Authority::Agent)
                .map(|entry| entry.card.id),
        );
    }
    let status = if is_stopped {
        Status::Conflict
    } else if !selected.is_empty() {
        Status::Answered
    } else if candidates.entries.iter().any(was_asked_about) {
        Status::NotCurrent
    } else {
        Status::Unknown
    };
    let mut later = selected.first().and_then(|first| candidates.later.remove(first)).unwrap_or_default();
    later.retain(|id| {
        candidates.get(*id).is_some_and(|entry| !matches!(entry.fate, Disposition::Suppressed(_)))
            && !principles.contains(id)
            && !selected.contains(id)
    });
    newest_first(&mut later, candidates);
    let finding = Settlement { status, selected, later, principles, conflicts };
    record(candidates, &finding, persons_only);
    finding
}

/// Once a person's word is what was asked about, no agent's card may answer in its place. But a
/// person who only turned down one of agents' rival cards has left the other standing.
fn is_for_persons_only(asked_about: &[&Candidate]) -> bool {
    let agents = asked_about
        .iter()
        .filter(|entry| entry.claim.tier == Tier::Unconfirmed)
        .map(|entry| entry.claim.score)
        .fold(0.0, f32::max);
    // A document that was imported whole lays nothing down, so it must match better to come first.
    let is_outmatched_page = |entry: &Candidate| {
        entry.card.kind == Kind::Note
            && entry.card.body.title.is_some()
            && entry.card.body.imported.is_some()
            && entry.claim.score < agents
    };
    let reached: Vec<&Card> = asked_about
        .iter()
        .filter(|entry| entry.claim.tier == Tier::Confirmed && !is_outmatched_page(entry))
        .map(|entry| &entry.card)
        .collect();
    let leaves_a_rival = reached.iter().any(|card| card.state == State::Current);
    reached.iter().any(|card| card.authority > Authority::Agent || !leaves_a_rival)
}

fn newest_first(ids: &mut [CardId], candidates: &Candidates) {
    ids.sort_by_key(|id| Reverse(candidates.get(*id).map(|entry| entry.card.recency())));
}

fn is_confirmed(entry: &Candidate) -> bool {
    entry.claim.tier == Tier::Confirmed && Tier::of(&entry.card) == Tier::Confirmed
}

/// Sets aside each card that a rival outranks, and gives the groups of equals that disagree.
fn suppress_outranked(candidates: &mut Candidates, language: &dyn Language) -> Vec<Vec<CardId>> {
    let cards: Vec<Card> = candidates.in_play().map(|entry| entry.card.clone()).collect();
    let mut contest = rivalry::contest(language, &cards.iter().collect::<Vec<_>>(), &candidates.suspected);
    contest.conflicts.iter_mut().for_each(|sides| newest_first(sides, candidates));
    for (loser, winner) in contest.outranked {
        let Some((lost, won)) =
            candidates.get(loser).zip(candidates.get(winner)).map(|(lost, won)| (&lost.card, &won.card))
        else {
            continue;
        };
        let reason = if lost.is_global && !won.is_global {
            format!("outranked by {winner}: the project's card over a global one")
        } else if lost.authority < won.authority {
            format!("outranked by {winner}: {} authority over {}", won.authority, lost.authority)
        } else if lost.priority < won.priority {
            format!("outranked by {winner}: priority {} over {}", won.priority, lost.priority)
        } else {
            format!("ends on the day that {winner} begins")
        };
        candidates.set_aside(StageName::Resolve, loser, Disposition::Suppressed(reason));
    }
    contest.conflicts
}

/// The cards still in play, best first.
fn ranked(candidates: &Candidates) -> Vec<Candidate> {
    let mut entries: Vec<Candidate> = candidates.in_play().cloned().collect();
    entries.sort_by(|a, b| {
        let by_score = b.claim.score.total_cmp(&a.claim.score).then(b.own_score.total_cmp(&a.own_score));
        b.role.cmp(&a.role).then(by_score).then(Reverse(a.card.rank()).cmp(&Reverse(b.card.rank())))
    });
    // A summary never comes before its source, however well it matches.
    for at in 0..entries.len() {
        let is_source = |other: &Candidate| {
            other.role == entries[at].role
                && entries[at].card.linked(LinkType::DerivedFrom).any(|id| id == other.card.id)
        };
        if let Some(source) = entries.iter().skip(at).position(is_source) {
            entries[at..=at + source].rotate_right(1);
        }
    }
    entries
}

/// The cards that answer, and the principles that govern them.
fn choose(ranked: &[Candidate]) -> (Vec<CardId>, Vec<CardId>) {
    let (candidates, others): (Vec<&Candidate>, Vec<&Candidate>) =
        ranked.iter().partition(|entry| entry.role == Role::Candidate);
    let best = candidates.first().map_or(0.0, |entry| entry.claim.score);
    // A record that fits a little less well is usually about something else, or is the older view.
    let is_close = |entry: &&Candidate| {
        entry.claim.score >= best * if entry.card.body.is_record() { TIED_RECORDS } else { TIED_STATEMENTS }
    };
    let mut chosen: Vec<&Candidate> =
        candidates.iter().copied().filter(is_close).take(MOST_ANSWERS).collect();
    let claims: Vec<_> = chosen.iter().map(|entry| entry.claim).collect();
    let accompanies = |entry: &&Candidate| claims.contains(&entry.claim);
    chosen.extend(others.iter().copied().filter(|entry| entry.role == Role::Companion).filter(accompanies));
    let mut principles: Vec<&Candidate> = others
        .iter()
        .copied()
        .filter(|entry| entry.role == Role::Governing)
        .filter(|entry| accompanies(entry) || entry.own_score > 0.0)
        .collect();
    // Amendments and principles are followed to their end, whichever claim brought them in.
    let mut reached: Vec<&Candidate> = [chosen.as_slice(), principles.as_slice()].concat();
    let mut next = 0;
    while let Some(card) = reached.get(next).map(|entry| &entry.card) {
        for other in ranked {
            let governs = card.linked(LinkType::GovernedBy).any(|id| id == other.card.id);
            let amends = other.card.linked(LinkType::Amends).any(|id| id == card.id);
            if (governs || amends) && !reached.iter().any(|known| known.card.id == other.card.id) {
                reached.push(other);
                if governs || other.role == Role::Governing {
                    principles.push(other)
                } else {
                    chosen.push(other)
                }
            }
        }
        next += 1;
    }
    // A principle is itself the answer only when nothing more specific is.
    if chosen.iter().any(|entry| entry.card.kind != Kind::Principle && entry.role == Role::Candidate)
        && chosen.first().is_some_and(|first| first.card.kind != Kind::Principle)
    {
        principles.splice(0..0, chosen.extract_if(.., |entry| entry.card.kind == Kind::Principle));
    }
    let ids = |entries: Vec<&Candidate>| entries.iter().map(|entry| entry.card.id).collect();
    (ids(chosen), ids(principles))
}

fn principles_among(ranked: &[Candidate]) -> Vec<CardId> {
    ranked.iter().filter(|entry| entry.role == Role::Governing).map(|entry| entry.card.id).collect()
}

fn record(candidates: &mut Candidates, finding: &Settlement, persons_only: bool) {
    for entry in candidates.in_play().cloned().collect::<Vec<_>>() {
        let id = entry.card.id;
        if finding.selected.contains(&id) {
            candidates.keep(StageName::Resolve, id, format!("stands on {} authority", entry.card.authority));
        } else if finding.principles.contains(&id) {
            candidates.keep(StageName::Resolve, id, "governs the answer");
        } else if finding.conflicts.iter().flatten().any(|other| *other == id) {
            candidates.keep(StageName::Resolve, id, "disagrees with an equal");
        } else if persons_only && Tier::of(&entry.card) == Tier::Unconfirmed {
            candidates.set_aside(
                StageName::Resolve,
                id,
                Disposition::Related("an agent's unconfirmed card; a person's comes first".into()),
            );
        } else if entry.role == Role::Candidate {
            candidates.set_aside(
                StageName::Resolve,
                id,
                Disposition::Related("other cards fit the question better".into()),
            );
        } else {
            candidates.set_aside(StageName::Resolve, id, Disposition::Dropped);
        }
    }
}
