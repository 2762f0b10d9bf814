//! What an agent's words would do to people's cards, whatever links it gave or left out.
//!
//! This reads more widely than [`rivalry::disagree`]: a mistake here costs a person one key press,
//! while a miss would let a disguised rival in.

use std::collections::BTreeSet;

use crate::{Authority, Body, Card, Cards, Kind, Language, Lookup, Read, State, Tier, rivalry, text};

/// How many of the cards with the most words in common, or about one subject, are compared.
const RESEMBLING: usize = 6;
const MOST_BYTES_READ: usize = 8_000;
const MOST_CLAUSES: usize = 80;
/// What comes before a clause that could stand alone: another such clause, or who is said to have said it.
const JOINTS: &[&str] = &[
    "; ",
    ", and ",
    ", but ",
    ", so ",
    " said that ",
    " says that ",
    " said: ",
    " confirmed that ",
    " decided that ",
    " agreed that ",
    " told me that ",
    " told us that ",
];

/// An agent's card, with the cards that it could be at odds with.
pub(super) struct Opposition<'a> {
    card: &'a Card,
    clauses: Vec<&'a str>,
    language: &'a dyn Language,
    /// The cards that share its topic, a subject, its wording or many of its words.
    pub near: Vec<Card>,
}

impl<'a> Opposition<'a> {
    pub fn to(card: &'a Card, cards: &'a dyn Cards) -> Read<Self> {
        let body = &card.body;
        let words = text::excerpt(body.passage.as_ref().unwrap_or(&body.text), MOST_BYTES_READ);
        let clauses = clauses(body, words);
        let language = cards.language();
        let mut near = rivalry::candidates(cards, card, &[State::Current])?;
        near.extend(rivalry::candidates(cards, card, &[State::Rejected, State::Retired])?);
        let mut ids = cards.find(&Lookup::Wording(body.wording()), State::ALL, RESEMBLING)?;
        ids.extend(card.links.iter().map(|link| link.to));
        for subject in clauses.iter().flat_map(|clause| language.subjects(clause)).collect::<BTreeSet<_>>() {
            ids.extend(cards.find(&Lookup::Subject(subject), State::ALL, RESEMBLING)?);
        }
        let heading = body.topic.iter().chain(&body.title).map(String::as_str);
        let query = heading.chain([text::excerpt(words, MOST_BYTES_READ / 2)]).collect::<Vec<_>>().join("\n");
        for tier in Tier::ALL {
            ids.extend(cards.resembling(&query, tier, RESEMBLING)?);
        }
        let mut seen: BTreeSet<_> = near.iter().map(|known| known.id).chain([card.id]).collect();
        for id in ids.into_iter().filter(|id| seen.insert(*id)) {
            near.push(cards.require(id)?);
        }
        Ok(Self { card, clauses, language, near })
    }

    /// People's current cards that it says otherwise than or, if it is a rejection, rules out.
    pub fn contradicted(&self) -> Vec<Card> {
        let is_opposed = |other: &Card| match self.card.state {
            State::Rejected => {
                binds(other) && self.language.advocates(other.body.statement(), self.card.body.statement())
            }
            _ => self.takes_topic_of(other) || (binds(other) && self.says_otherwise_than(&other.body)),
        };
        self.by_people(|other| other.state == State::Current && is_opposed(other))
    }

    /// The cards that a person ruled out, and that it puts forward again.
    pub fn revived(&self) -> Vec<Card> {
        self.by_people(|other| {
            let is_ruled_out = other.state.is_closed() || other.state == State::Reconsidering;
            is_ruled_out && other.kind != Kind::Handoff && self.puts_forward(&other.body)
        })
    }

    fn by_people(&self, keep: impl Fn(&Card) -> bool) -> Vec<Card> {
        let is_a_persons = |other: &&Card| other.standing > Authority::Agent && other.is_searched();
        self.near.iter().filter(is_a_persons).filter(|other| keep(other)).cloned().collect()
    }

    /// A note may join a topic, but not give another value for one of its fields.
    fn takes_topic_of(&self, other: &Card) -> bool {
        let (ours, theirs) = (&self.card.body, &other.body);
        let differs = || {
            ours.fields.iter().any(|(name, value)| theirs.fields.get(name).is_some_and(|set| set != value))
        };
        topics_look_alike(self.language, ours, theirs) == Some(true)
            && other.kind.competes()
            && (self.card.kind.competes() || differs())
    }

    fn says_otherwise_than(&self, other: &Body) -> bool {
        clauses(other, other.statement())
            .into_iter()
            .any(|theirs| self.clauses.iter().any(|ours| self.language.contradicts(ours, theirs)))
    }

    fn puts_forward(&self, other: &Body) -> bool {
        let new = &self.card.body;
        let old = other.title.as_deref().filter(|_| other.is_record()).unwrap_or(other.statement());
        // A short text is read whole, since a later sentence may take back an earlier one.
        let is_read_in_parts = new.is_record() || new.title.is_some();
        new.wording() == other.wording()
            || self.language.advocates(&new.text, old)
            || (self.language.restates(&new.text, old) && self.language.restates(old, &new.text))
            || (is_read_in_parts && self.clauses.iter().any(|clause| self.language.advocates(clause, old)))
    }
}

/// Whether a reader could take one topic for the other. `None` unless both have one.
pub(super) fn topics_look_alike(language: &dyn Language, a: &Body, b: &Body) -> Option<bool> {
    let (a, b) = a.topic.as_ref().zip(b.topic.as_ref())?;
    let stems = |topic: &str| -> Vec<String> {
        let parts = topic.split(['/', '\\', '-', '_', '.', ':', ' ']).filter(|part| !part.is_empty());
        parts.map(|part| language.stem(&text::fold(part))).collect()
    };
    Some(text::skeleton(a) == text::skeleton(b) || stems(a) == stems(b))
}

/// Notes, lessons and handoffs report; the other kinds lay something down.
fn binds(card: &Card) -> bool {
    card.kind.competes() || card.kind == Kind::Principle
}

/// The title and each sentence of `words`, whole and in its clauses.
fn clauses<'a>(body: &'a Body, words: &'a str) -> Vec<&'a str> {
    let sentences = body.title.as_deref().into_iter().chain(text::sentences(words));
    let parts = sentences.flat_map(|sentence| {
        let later = JOINTS.iter().flat_map(move |joint| sentence.split(joint).skip(1));
        [sentence].into_iter().chain(later.filter(move |_| !sentence.ends_with('?')))
    });
    parts.take(MOST_CLAUSES).collect()
}
