//! Stage 3: brings in what the matches lead to, whether or not it shares a word with the question.

use std::collections::VecDeque;

use super::candidates::{Bearing, Role};
use super::{Candidates, Retriever, StageName, similar};
use crate::lookup::NO_LIMIT;
use crate::{Card, CardId, Kind, LinkType, Lookup, Read, State, rivalry};

/// How many cards of one sort, such as earlier versions or rules, one card brings in.
const PER_RELATION: usize = 6;
/// Past this many cards in play, only what could change the answer is still followed.
const CROWDED: usize = 60;
/// How many of a tier's best answers are compared with their nearest cards, which may take a model.
const MOST_COMPARED: usize = 2;
const CURRENT: &[State] = &[State::Current];
const PENDING: &[State] = &[State::Proposed, State::Reconsidering];
const CLOSED: &[State] = &[State::Superseded, State::Rejected, State::Retired];

pub(super) fn expand(candidates: &mut Candidates, retriever: &dyn Retriever) -> Read<()> {
    let queue = candidates
        .in_play()
        .filter(|entry| entry.role == Role::Candidate)
        .map(|entry| entry.card.id)
        .collect();
    let mut walk = Walk { candidates, retriever, queue, topics: Vec::new(), compared: [0; 2] };
    while let Some(id) = walk.queue.pop_front() {
        let Some(entry) = walk.candidates.get(id).cloned() else { continue };
        if entry.role == Role::Candidate {
            walk.find_what_stands(&entry.card, entry.claim)?;
            walk.add_topic(&entry.card, entry.claim)?;
            if walk.candidates.entries.len() < CROWDED {
                walk.add_context(&entry.card, entry.claim)?;
            }
        }
        if entry.card.state == State::Current {
            walk.add_what_binds(&entry.card, entry.role, entry.claim)?;
        }
    }
    Ok(())
}

struct Walk<'a> {
    candidates: &'a mut Candidates,
    retriever: &'a dyn Retriever,
    queue: VecDeque<CardId>,
    /// The topics that have been added, each with the claim that it was added under.
    topics: Vec<(String, Bearing)>,
    /// How many cards of each tier have been compared with their nearest.
    compared: [usize; 2],
}

impl Walk<'_> {
    fn add(&mut self, cards: Vec<Card>, role: Role, claim: Bearing, reason: &str) {
        for card in cards {
            let (id, is_new) = (card.id, self.candidates.get(card.id).is_none_or(|known| known.role != role));
            if self.candidates.admit(card, role, claim) {
                if is_new {
                    self.candidates.keep(StageName::Expand, id, reason);
                }
                if role > Role::Context {
                    self.queue.push_back(id);
                }
            }
        }
    }

    /// The newest few that a lookup finds. The rest are counted as left out.
    fn some(&mut self, lookup: &Lookup, states: &[State]) -> Read<Vec<Card>> {
        let ids = self.retriever.find(lookup, states, NO_LIMIT)?;
        self.candidates.omitted +=
            ids.iter().skip(PER_RELATION).filter(|id| self.candidates.get(**id).is_none()).count();
        ids.into_iter().take(PER_RELATION).map(|id| self.retriever.require(id)).collect()
    }

    fn named(&self, card: &Card, kind: LinkType, states: &[State]) -> Read<Vec<Card>> {
        let named: Vec<Option<Card>> =
            card.linked(kind).map(|id| self.retriever.card(id)).collect::<Read<_>>()?;
        Ok(named.into_iter().flatten().filter(|other| states.contains(&other.state)).collect())
    }

    /// The first few cards that `card` ended. The rest are counted as left out.
    fn replaced_by(&mut self, card: &Card) -> Read<Vec<Card>> {
        let (mut ids, mut ended) = (card.linked(LinkType::Supersedes), Vec::new());
        while ended.len() < PER_RELATION
            && let Some(id) = ids.next()
        {
            ended.extend(self.retriever.card(id)?.filter(|other| CLOSED.contains(&other.state)));
        }
        self.candidates.omitted += ids.filter(|id| self.candidates.get(*id).is_none()).count();
        Ok(ended)
    }

    /// The current cards that answer in `card`'s place, or dispute it.
    fn find_what_stands(&mut self, card: &Card, claim: Bearing) -> Read<()> {
        let id = card.id;
        if self.candidates.entries.len() < CROWDED {
            self.add(
                rivalry::rivals(self.retriever, card)?,
                Role::Candidate,
                claim,
                &format!("disagrees with {id}"),
            );
        }
        if card.state == State::Current {
            let compared = &mut self.compared[claim.tier as usize];
            if *compared < MOST_COMPARED && !self.candidates.suspected.iter().any(|[_, rival]| *rival == id) {
                *compared += 1;
                let rivals = similar::probable_rivals(self.candidates, card, claim, self.retriever)?;
                self.add(rivals, Role::Candidate, claim, &format!("probably contests {id}"));
            }
            return Ok(());
        }
        let ends =
            rivalry::final_successors(self.retriever, id)?.into_iter().map(|id| self.retriever.require(id));
        self.add(ends.collect::<Read<_>>()?, Role::Candidate, claim, &format!("replaces {id}"));
        if !card.body.is_record() {
            let again = rivalry::with_same_words(self.retriever, card, State::Current)?;
            self.add(again, Role::Candidate, claim, &format!("says again what {id} said"));
        }
        let chosen = self.retriever.neighbours(card, LinkType::AlternativeTo, CURRENT, PER_RELATION)?;
        self.add(chosen, Role::Candidate, claim, &format!("was chosen over {id}"));
        if card.state.is_pending() || card.state == State::Rejected {
            for kind in [LinkType::Supersedes, LinkType::ConflictsWith] {
                self.add(
                    self.named(card, kind, CURRENT)?,
                    Role::Candidate,
                    claim,
                    &format!("stands against {id}"),
                );
            }
        }
        Ok(())
    }

    fn add_topic(&mut self, card: &Card, claim: Bearing) -> Read<()> {
        let Some(topic) = card.body.topic_key() else { return Ok(()) };
        if self.topics.iter().any(|(known, under)| *known == topic && !claim.beats(under)) {
            return Ok(());
        }
        let lookup = Lookup::topic(&topic);
        let reason = format!("on the topic of {}", card.id);
        // Every current card is read: the one with the highest priority may be any of them.
        let mut current = self.retriever.load(&lookup, CURRENT, NO_LIMIT)?;
        current.retain(|other| other.id != card.id && other.body.topic_key().as_ref() == Some(&topic));
        current.sort_by_key(|other| std::cmp::Reverse(other.rank()));
        let (mut rivals, rest): (Vec<Card>, Vec<Card>) =
            current.into_iter().partition(|other| other.kind.competes());
        rivals.sort_by_key(|other| !other.holds_on(self.retriever.today()));
        let (principles, mut notes): (Vec<Card>, Vec<Card>) =
            rest.into_iter().partition(|other| other.kind == Kind::Principle);
        self.candidates.omitted +=
            rivals.len().saturating_sub(rivalry::RIVALS_COMPARED) + notes.len().saturating_sub(PER_RELATION);
        rivals.truncate(rivalry::RIVALS_COMPARED);
        notes.truncate(PER_RELATION);
        self.add(rivals, Role::Candidate, claim, &reason);
        self.add(principles, Role::Governing, claim, &reason);
        self.add(notes, Role::Companion, claim, &reason);
        for states in [PENDING, CLOSED] {
            let mut others = self.some(&lookup, states)?;
            others.retain(|other| other.body.topic_key().as_ref() == Some(&topic));
            self.add(others, Role::Context, claim, &reason);
        }
        self.topics.push((topic, claim));
        Ok(())
    }

    /// What `card` replaced, what lost to it, what contests it, and the rules under it.
    fn add_context(&mut self, card: &Card, claim: Bearing) -> Read<()> {
        let id = card.id;
        let mut earlier = self.replaced_by(card)?;
        let mut next = 0;
        while next < earlier.len() && earlier.len() < PER_RELATION {
            earlier.extend(self.replaced_by(&earlier[next])?);
            next += 1;
        }
        self.add(earlier, Role::Context, claim, &format!("came before {id}"));
        let lost = self.retriever.neighbours(
            card,
            LinkType::AlternativeTo,
            &[PENDING, CLOSED].concat(),
            PER_RELATION,
        )?;
        self.add(lost, Role::Context, claim, &format!("an alternative to {id}"));
        for kind in [LinkType::Supersedes, LinkType::Amends, LinkType::ConflictsWith] {
            let contesting = self.some(&Lookup::LinksTo(kind, id), PENDING)?;
            self.add(contesting, Role::Context, claim, &format!("contests {id}"));
        }
        if card.kind == Kind::Principle && card.state == State::Current {
            let rules = self.some(&Lookup::LinksTo(LinkType::GovernedBy, id), CURRENT)?;
            self.add(rules, Role::Companion, claim, &format!("governed by {id}"));
            let failed = self.some(&Lookup::LinksTo(LinkType::GovernedBy, id), &[State::Rejected])?;
            self.add(failed, Role::Context, claim, &format!("rejected under {id}"));
        }
        Ok(())
    }

    /// What a current card is never given without: its amendments and its principles.
    fn add_what_binds(&mut self, card: &Card, role: Role, claim: Bearing) -> Read<()> {
        let id = card.id;
        let amendments = self.retriever.load(&Lookup::LinksTo(LinkType::Amends, id), CURRENT, NO_LIMIT)?;
        self.add(amendments, role.min(Role::Companion), claim, &format!("amends {id}"));
        for principle in self.named(card, LinkType::GovernedBy, State::ALL)? {
            let heirs = if principle.state == State::Current {
                Vec::new()
            } else {
                rivalry::final_successors(self.retriever, principle.id)?
            };
            let heirs = heirs.into_iter().map(|id| self.retriever.require(id)).collect::<Read<_>>()?;
            self.add(
                heirs,
                Role::Governing,
                claim,
                &format!("replaces {}, which governed {id}", principle.id),
            );
            self.add(vec![principle], Role::Governing, claim, &format!("governs {id}"));
        }
        Ok(())
    }
}
