//! A library of cards in memory, whose search results a test dictates.

use std::sync::Arc;

use jiff::civil::{Date, date};

use crate::card::Version;
use crate::resolve::{Fit, Likelihood, Match, Retriever};
use crate::view::{EvidenceView, ViewContext};
use crate::{
    Authority, Body, Card, CardId, Cards, Kind, Language, LinkType, Lookup, Nonce, Read, State, Tier,
};

#[derive(Default)]
pub struct FakeMemory {
    cards: Vec<Card>,
    scores: Vec<(CardId, f32)>,
    pub alike: Vec<([CardId; 2], Likelihood)>,
}

impl FakeMemory {
    /// Adds a current decision by a person, as `change` leaves it.
    pub fn add(&mut self, text: &str, change: impl FnOnce(&mut Card)) -> CardId {
        let seq = self.cards.len() as u64 + 1;
        let mut card = Card {
            id: CardId::of_proposal(&Nonce([0; 16]).derive(seq)),
            kind: Kind::Decision,
            state: State::Current,
            authority: Authority::Primary,
            standing: Authority::Agent,
            priority: 0,
            links: Vec::new(),
            body: Arc::new(Body::new(text)),
            fingerprints: Vec::new(),
            is_global: false,
            version: Version { seq, ..Version::default() },
        };
        change(&mut card);
        card.standing = card.standing.max(card.authority);
        self.cards.push(card);
        self.cards[self.cards.len() - 1].id
    }

    pub fn plain(&mut self, text: &str) -> CardId {
        self.add(text, |_| {})
    }

    pub fn on_topic(&mut self, text: &str, change: impl FnOnce(&mut Card)) -> CardId {
        self.add(text, |card| {
            card.body_mut().topic = Some("the topic".into());
            change(card);
        })
    }

    pub fn linked(&mut self, text: &str, state: State, kind: LinkType, to: CardId) -> CardId {
        self.add(text, |card| {
            card.state = state;
            card.add_link(kind, to);
        })
    }

    /// What any question will find, best first.
    pub fn finds(&mut self, scores: &[(CardId, f32)]) -> &Self {
        self.scores = scores.to_vec();
        self
    }
}

impl Cards for FakeMemory {
    fn card(&self, id: CardId) -> Read<Option<Card>> {
        Ok(self.cards.iter().find(|card| card.id == id).cloned())
    }

    fn find(&self, lookup: &Lookup, states: &[State], limit: usize) -> Read<Vec<CardId>> {
        let is_found =
            |card: &&Card| states.contains(&card.state) && Lookup::all_for(card, self).contains(lookup);
        let mut found: Vec<&Card> = self.cards.iter().rev().filter(is_found).collect();
        found.sort_by_key(|card| Tier::of(card));
        Ok(found.iter().take(limit).map(|card| card.id).collect())
    }

    fn resembling(&self, text: &str, tier: Tier, limit: usize) -> Read<Vec<CardId>> {
        Ok(self.retrieve(text, tier)?.iter().take(limit).map(|found| found.card).collect())
    }

    fn language(&self) -> &dyn Language {
        self
    }
}

/// It reads "SUBJECT is VALUE", and nothing else.
impl Language for FakeMemory {
    fn subjects(&self, statement: &str) -> Vec<String> {
        statement.split_once(" is ").map(|(subject, _)| subject.into()).into_iter().collect()
    }

    fn contradicts(&self, a: &str, b: &str) -> bool {
        a != b && self.subjects(a).iter().any(|subject| self.subjects(b).contains(subject))
    }

    fn restates(&self, new: &str, old: &str) -> bool {
        new == old
    }

    fn advocates(&self, text: &str, idea: &str) -> bool {
        text == idea
    }

    fn stem(&self, word: &str) -> String {
        word.into()
    }
}

impl ViewContext for FakeMemory {
    fn today(&self) -> Date {
        date(2030, 6, 15)
    }

    fn evidence(&self, _: &Card) -> Vec<EvidenceView> {
        Vec::new()
    }

    fn branch(&self) -> Option<&str> {
        None
    }

    fn state_reason(&self, _: &Card) -> Read<Option<String>> {
        Ok(None)
    }
}

impl Retriever for FakeMemory {
    fn retrieve(&self, _: &str, tier: Tier) -> Read<Vec<Match>> {
        let in_tier =
            self.scores.iter().filter(|(id, _)| self.require(*id).is_ok_and(|card| Tier::of(&card) == tier));
        let fit = |score: f32| match score {
            0.4.. => Fit::Good,
            0.3.. => Fit::Lesser,
            0.2.. => Fit::Doubtful,
            _ => Fit::Poor,
        };
        Ok(in_tier
            .map(|&(card, score)| Match {
                card,
                score,
                coverage: score,
                fit: fit(score),
                passage: None,
                is_named: false,
            })
            .collect())
    }

    fn similar(&self, card: &Card, _: &[CardId]) -> Read<Vec<(Card, Likelihood)>> {
        let pairs = self.alike.iter().filter(|(pair, _)| pair.contains(&card.id));
        pairs
            .map(|(pair, likelihood)| Ok((self.require(pair[usize::from(pair[0] == card.id)])?, *likelihood)))
            .collect()
    }
}
