//! The cards in play for one question, and the record of what each stage did with them.

use std::collections::BTreeMap;

use super::{Stage, StageName, Step};
use crate::{Card, CardId, CardView, Tier, text};

/// Why a card is in play, from the weakest claim to the strongest.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    /// Comes near the question without answering it.
    Related,
    /// History, an alternative or a proposal, to be shown as set aside.
    Context,
    /// A principle that governs a candidate.
    Governing,
    /// Adds to a candidate: a rule under it, or a lesson on its topic.
    Companion,
    /// Could be the answer.
    Candidate,
}

/// How strongly a card bears on the question. What a match leads to inherits its claim.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) struct Bearing {
    /// The tier of the match that it rests on.
    pub tier: Tier,
    pub score: f32,
    pub coverage: f32,
}

impl Bearing {
    /// A claim that rests on a person's card beats any that rests on an agent's.
    pub fn beats(&self, other: &Self) -> bool {
        self.tier < other.tier || (self.tier == other.tier && self.score > other.score)
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(super) enum Disposition {
    InPlay,
    Suppressed(String),
    Related(String),
    /// Shown only among the closest, when nothing answers.
    Distant(String),
    Dropped,
}

#[derive(Debug, Clone)]
pub(super) struct Candidate {
    pub card: Card,
    pub role: Role,
    pub claim: Bearing,
    /// How well its own words match.
    pub own_score: f32,
    pub fate: Disposition,
    /// The card as it will be shown, from the state rules on.
    pub view: Option<CardView>,
}

#[derive(Debug, Default)]
pub(super) struct Candidates {
    pub entries: Vec<Candidate>,
    positions: BTreeMap<CardId, usize>,
    /// The own scores of all that retrieval found, in play or not.
    pub scores: BTreeMap<CardId, f32>,
    /// Cards that bear on the question, and that a limit kept out of play.
    pub omitted: usize,
    /// The matches that could each answer alone, whichever fits best.
    pub answering: Vec<CardId>,
    /// For a long note, the part that matches.
    pub passages: BTreeMap<CardId, String>,
    /// Pairs of which one has probably replaced the other.
    pub suspected: Vec<[CardId; 2]>,
    /// For a card, the newer ones that may have replaced it.
    pub later: BTreeMap<CardId, Vec<CardId>>,
    steps: Vec<(StageName, bool, CardId, String)>,
}

impl Candidates {
    /// Puts a card in play, or strengthens its place there. Says whether anything changed.
    pub fn admit(&mut self, card: Card, role: Role, claim: Bearing) -> bool {
        let Some(entry) = self.get_mut(card.id) else {
            let own_score = self.scores.get(&card.id).copied().unwrap_or_default();
            self.positions.insert(card.id, self.entries.len());
            self.entries.push(Candidate {
                card,
                role,
                claim,
                own_score,
                fate: Disposition::InPlay,
                view: None,
            });
            return true;
        };
        let stronger = match (role == Role::Related, entry.role == Role::Related) {
            (false, true) => true,
            (true, false) => false,
            // The tier comes first, so that an agent's card cannot promote a card over a person's match.
            _ if claim.tier != entry.claim.tier => {
                claim.tier < entry.claim.tier && (role >= entry.role || role > Role::Context)
            }
            _ => role > entry.role || (role == entry.role && claim.beats(&entry.claim)),
        };
        if stronger {
            (entry.role, entry.claim, entry.fate) = (role, claim, Disposition::InPlay);
        }
        stronger
    }

    pub fn get(&self, id: CardId) -> Option<&Candidate> {
        self.entries.get(*self.positions.get(&id)?)
    }

    pub fn get_mut(&mut self, id: CardId) -> Option<&mut Candidate> {
        self.entries.get_mut(*self.positions.get(&id)?)
    }

    pub fn in_play(&self) -> impl Iterator<Item = &Candidate> {
        self.entries.iter().filter(|entry| entry.fate == Disposition::InPlay)
    }

    pub fn keep(&mut self, stage: StageName, id: CardId, reason: impl Into<String>) {
        self.steps.push((stage, true, id, reason.into()));
    }

    pub fn drop(&mut self, stage: StageName, id: CardId, reason: impl Into<String>) {
        self.steps.push((stage, false, id, reason.into()));
    }

    /// Takes a card out of play.
    pub fn set_aside(&mut self, stage: StageName, id: CardId, fate: Disposition) {
        match &fate {
            Disposition::Suppressed(reason) | Disposition::Related(reason) | Disposition::Distant(reason) => {
                self.drop(stage, id, reason.clone())
            }
            Disposition::InPlay | Disposition::Dropped => self.drop(stage, id, "does not bear on the answer"),
        }
        if let Some(entry) = self.get_mut(id) {
            entry.fate = fate;
        }
    }

    pub fn into_stages(self) -> Vec<Stage> {
        let label = |id| self.get(id).map(|entry| text::excerpt(&entry.card.body.headline(), 80).to_owned());
        let steps = |name, kept| {
            let steps = self.steps.iter().filter(move |step| (step.0, step.1) == (name, kept));
            steps
                .map(|(_, _, id, reason)| Step {
                    id: *id,
                    label: label(*id).unwrap_or_default(),
                    reason: reason.clone(),
                })
                .collect()
        };
        StageName::ALL
            .iter()
            .map(|&name| Stage { name, kept: steps(name, true), dropped: steps(name, false) })
            .collect()
    }
}
