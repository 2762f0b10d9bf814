//! When two cards cannot both be the answer, and which of them is.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use jiff::civil::Date;

use crate::lookup::NO_LIMIT;
use crate::{
    Authority, Card, CardId, Cards, Kind, Language, LinkType, Lookup, NextStep, Read, State, Tier, text,
};

/// How many cards that share a topic or a subject are compared with one card.
pub const RIVALS_COMPARED: usize = 50;

/// Whether the two say different things where only one can hold.
pub fn disagree(language: &dyn Language, a: &Card, b: &Card) -> bool {
    ComparedCard::new(language, a).disagrees_with(&ComparedCard::new(language, b))
}

/// A card with what is needed to compare it, worked out once.
struct ComparedCard<'a> {
    card: &'a Card,
    topic: Option<String>,
    language: &'a dyn Language,
}

impl<'a> ComparedCard<'a> {
    fn new(language: &'a dyn Language, card: &'a Card) -> Self {
        Self { card, topic: card.body.topic_key(), language }
    }

    fn disagrees_with(&self, other: &Self) -> bool {
        let (a, b) = (self.card, other.card);
        if a.id == b.id || ends_before(a, b) || ends_before(b, a) || a.is_linked_with(b, LinkType::Compatible)
        {
            return false;
        }
        if a.is_linked_with(b, LinkType::ConflictsWith) {
            return true;
        }
        let explained = a.is_linked_with(b, LinkType::Amends)
            || (a.is_linked_with(b, LinkType::DerivedFrom) && a.authority == b.authority);
        if explained {
            return false;
        }
        match (&self.topic, &other.topic) {
            (Some(left), Some(right)) => {
                left == right && a.kind.competes() && b.kind.competes() && !agree(self.language, a, b)
            }
            _ => {
                let both = a.claim().zip(b.claim());
                !scopes_differ(a, b)
                    && both.is_some_and(|(left, right)| self.language.contradicts(left, right))
            }
        }
    }
}

/// A package's rule file may differ from the repository's, and from what was said before it. What is said afterwards may
/// be meant to correct it. An agent cannot use a rule file to get past a person's card.
fn scopes_differ(a: &Card, b: &Card) -> bool {
    let is_exception_to = |own: &Card, general: &Card| {
        let is_said_after = !general.body.is_from_a_record()
            && !general.is_global
            && (general.version.seq == 0 || general.version.seq > own.version.seq);
        !own.body.scope.is_empty()
            && own.body.is_from_a_record()
            && Tier::of(own) <= Tier::of(general)
            && !is_said_after
    };
    let are_both_scoped = !a.body.scope.is_empty() && !b.body.scope.is_empty();
    a.body.scope != b.body.scope && (are_both_scoped || is_exception_to(a, b) || is_exception_to(b, a))
}

/// Whether one might have replaced the other, and nobody has said how they stand. An agent's note, or its topic, does not
/// take it out of a person's reach.
pub fn are_unsettled(a: &Card, b: &Card) -> bool {
    let is_against_a_person = |own: &Card, other: &Card| {
        Tier::of(own) > Tier::of(other)
            && own.kind != Kind::Handoff
            && own.is_searched()
            && other.claim().is_some()
    };
    let are_claims =
        a.claim().is_some() && b.claim().is_some() && (a.body.topic.is_none() || b.body.topic.is_none());
    // An agent may say what it follows from or sums up, and still get it wrong.
    let settles = |from: &Card, to: &Card| {
        from.links.iter().any(|link| {
            link.to == to.id && (Tier::of(from) <= Tier::of(to) || link.kind == LinkType::Compatible)
        })
    };
    // Whoever keeps a file of rules, or writes a list under one heading, means them all to hold.
    let file = |card: &Card| {
        card.body.evidence.first().filter(|_| card.body.is_from_a_record()).map(|cited| cited.path.clone())
    };
    let are_rules = a.authority == Authority::Document && a.body.date.is_none();
    let are_listed_together = a.body.title.is_some() && a.body.title == b.body.title;
    let are_siblings = (are_rules || are_listed_together)
        && (a.authority, a.body.date) == (b.authority, b.body.date)
        && file(a).is_some()
        && file(a) == file(b);
    a.id != b.id
        && !are_siblings
        && (are_claims || is_against_a_person(a, b) || is_against_a_person(b, a))
        && !(settles(a, b) || settles(b, a) || ends_before(a, b) || ends_before(b, a) || scopes_differ(a, b))
}

fn ends_before(a: &Card, b: &Card) -> bool {
    a.body.valid_until.zip(b.body.valid_from).is_some_and(|(until, from)| until < from)
}

/// Whether `old` ends on the very day that `new` begins, which makes that day the new card's.
pub fn hands_over_to(old: &Card, new: &Card) -> bool {
    let (old, new) = (&old.body, &new.body);
    old.valid_until.is_some() && old.valid_until == new.valid_from && old.valid_from != new.valid_from
}

fn agree(language: &dyn Language, a: &Card, b: &Card) -> bool {
    let (a, b) = (&a.body, &b.body);
    let same_values =
        a.fields.iter().all(|(name, value)| b.fields.get(name).is_none_or(|other| other == value));
    same_values
        && !text::differs_in_case(&a.text, &b.text)
        && (a.wording() == b.wording()
            || (language.restates(&a.text, &b.text) && language.restates(&b.text, &a.text)))
}

/// The cards in `states` that could be at odds with `card`: on its topic or a look-alike, about
/// its subject, or linked as conflicting.
pub fn candidates(cards: &dyn Cards, card: &Card, states: &[State]) -> Read<Vec<Card>> {
    let mut found = cards.neighbours(card, LinkType::ConflictsWith, states, RIVALS_COMPARED)?;
    let topic = card.body.topic.as_deref().map(Lookup::topic);
    let subjects = cards.language().subjects(&card.body.text).into_iter();
    for lookup in topic.into_iter().chain(subjects.map(Lookup::Subject)) {
        found.extend(cards.load(&lookup, states, RIVALS_COMPARED)?);
    }
    let mut seen = BTreeSet::from([card.id]);
    found.retain(|other| seen.insert(other.id));
    Ok(found)
}

/// The current cards that `card` disagrees with.
pub fn rivals(cards: &dyn Cards, card: &Card) -> Read<Vec<Card>> {
    let language = cards.language();
    let side = ComparedCard::new(language, card);
    let mut found = candidates(cards, card, &[State::Current])?;
    found.retain(|other| side.disagrees_with(&ComparedCard::new(language, other)));
    Ok(found)
}

/// The other cards in `state` that have the very words of `card`, and are not on another topic.
pub fn with_same_words(cards: &dyn Cards, card: &Card, state: State) -> Read<Vec<Card>> {
    let mut found = cards.load(&Lookup::Wording(card.body.wording()), &[state], RIVALS_COMPARED)?;
    let topic = card.body.topic_key();
    found.retain(|other| {
        other.id != card.id && other.body.topic_key().zip(topic.as_ref()).is_none_or(|(a, b)| a == *b)
    });
    Ok(found)
}

/// Who prevails among cards that all hold at once.
#[derive(Debug, Default, PartialEq)]
pub struct Contest {
    /// Each card that lost, with the card that it lost to.
    pub outranked: BTreeMap<CardId, CardId>,
    /// Groups of equals that disagree, each in the order given.
    pub conflicts: Vec<Vec<CardId>>,
}

/// Settles by authority, then priority. Being newer settles nothing.
///
/// The `suspected` pairs count as disagreeing, whatever their words.
pub fn contest(language: &dyn Language, cards: &[&Card], suspected: &[[CardId; 2]]) -> Contest {
    let is_suspected =
        |a: &Card, b: &Card| suspected.iter().any(|pair| pair.contains(&a.id) && pair.contains(&b.id));
    let mut sides: Vec<ComparedCard> = cards.iter().map(|card| ComparedCard::new(language, card)).collect();
    sides.sort_by_key(|side| std::cmp::Reverse(side.card.rank()));
    let mut outcome = Contest::default();
    for old in sides.iter().filter(|side| side.card.body.valid_until.is_some()) {
        let takes_over = |new: &&ComparedCard| {
            new.card.rank() == old.card.rank() && hands_over_to(old.card, new.card) && new.disagrees_with(old)
        };
        outcome.outranked.extend(sides.iter().find(takes_over).map(|new| (old.card.id, new.card.id)));
    }
    sides.retain(|side| !outcome.outranked.contains_key(&side.card.id));
    let mut waiting: VecDeque<ComparedCard> = sides.into();
    while let Some(first) = waiting.pop_front() {
        // Each card joins at most one group and then leaves the queue, so one crowded topic takes one pass.
        let mut group = vec![first];
        let mut next = 0;
        while next < group.len() && !waiting.is_empty() {
            for side in std::mem::take(&mut waiting) {
                let member = &group[next];
                if !member.disagrees_with(&side) && !is_suspected(member.card, side.card) {
                    waiting.push_back(side);
                } else if side.card.rank() < member.card.rank() {
                    outcome.outranked.insert(side.card.id, member.card.id);
                } else {
                    group.push(side);
                }
            }
            next += 1;
        }
        if group.len() > 1 {
            outcome.conflicts.push(group.iter().map(|side| side.card.id).collect());
        }
    }
    outcome
}

/// The contest among those of `group` that hold on `day`.
pub fn contest_on(language: &dyn Language, day: Date, group: &[Card], suspected: &[[CardId; 2]]) -> Contest {
    contest(language, &group.iter().filter(|card| card.holds_on(day)).collect::<Vec<_>>(), suspected)
}

/// What settles a conflict in favour of `winner`.
pub fn settling_step(winner: CardId, conflict: &[CardId]) -> NextStep {
    NextStep::Supersede { winner, losers: conflict.iter().copied().filter(|id| *id != winner).collect() }
}

/// What settles a conflict that is none.
pub fn both_hold_step(conflict: &[CardId]) -> NextStep {
    NextStep::BothHold { card: conflict[0], others: conflict[1..].to_vec() }
}

/// States in which a card's `supersedes` links have taken effect.
const EVER_IN_FORCE: [State; 4] = [State::Current, State::Superseded, State::Retired, State::Forgotten];

/// The cards that directly replaced `card`.
pub fn successors(cards: &dyn Cards, card: &Card) -> Read<Vec<CardId>> {
    let lookup = Lookup::LinksTo(LinkType::Supersedes, card.id);
    match card.state {
        State::Current => Ok(Vec::new()),
        // Its successor may since have been rejected, or its source may name one that is still a draft.
        State::Superseded => match cards.find(&lookup, &EVER_IN_FORCE, NO_LIMIT)? {
            none if none.is_empty() => cards.find(&lookup, State::ALL, NO_LIMIT),
            found => Ok(found),
        },
        _ => cards.find(&lookup, &EVER_IN_FORCE, NO_LIMIT),
    }
}

/// The current cards at the end of the supersession chains that start at `id`.
pub fn final_successors(cards: &dyn Cards, id: CardId) -> Read<Vec<CardId>> {
    let (mut ends, mut seen, mut queue) = (Vec::new(), BTreeSet::from([id]), VecDeque::from([id]));
    while let Some(id) = queue.pop_front() {
        let lookup = Lookup::LinksTo(LinkType::Supersedes, id);
        ends.extend(
            cards.find(&lookup, &[State::Current], NO_LIMIT)?.into_iter().filter(|id| seen.insert(*id)),
        );
        // A reopened link of the chain was superseded too, and must not cut the chain.
        let passed =
            [State::Superseded, State::Reconsidering, State::Rejected, State::Retired, State::Forgotten];
        queue.extend(cards.find(&lookup, &passed, NO_LIMIT)?.into_iter().filter(|id| seen.insert(*id)));
    }
    Ok(ends)
}
