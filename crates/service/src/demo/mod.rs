//! Stories that show what Memcourt does, by running through the real engine.

use std::collections::HashMap;

use memcourt_core::resolve::Packet;
use memcourt_core::{Actor, Door};
use serde::{Deserialize, Serialize};

use crate::{Ask, ChangeState, Error, Remember, Result, Ruling, Service, StateChange};

const SOURCES: [&str; 3] =
    [include_str!("prices.json"), include_str!("revision.json"), include_str!("metaphor.json")];

#[derive(Debug, Clone, Deserialize)]
pub struct Story {
    pub name: String,
    pub title: String,
    /// What is on record when the story opens.
    pub setting: String,
    /// Each under a label, by which later cards and steps name it.
    cards: Vec<(String, Remember)>,
    /// Each with its narration.
    pub steps: Vec<(String, Step)>,
}

#[derive(Debug, Clone, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step {
    Ask(String),
    Reopen { card: String, why: String },
    Adopt { card: String, why: String },
}

/// One step of a story, with what the engine really gave.
#[derive(Debug, Clone, Serialize)]
pub struct Scene {
    pub narration: String,
    pub command: String,
    #[serde(flatten)]
    pub outcome: Outcome,
}

#[derive(Debug, Clone, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Packet(Box<Packet>),
    Ruling(Box<Ruling>),
}

pub fn stories() -> Result<Vec<Story>> {
    SOURCES
        .iter()
        .map(|source| {
            serde_json::from_str(source)
                .map_err(|error| Error::failed(format!("a bundled story is broken: {error}")))
        })
        .collect()
}

impl Story {
    /// What the card with this label says.
    pub fn text_of(&self, label: &str) -> Option<&str> {
        self.cards.iter().find(|(own, _)| own == label).map(|(_, card)| card.text.as_str())
    }

    /// Records the story's opening cards. Gives each one's ID by its label.
    pub fn set_up(&self, service: &Service) -> Result<HashMap<String, String>> {
        let mut ids: HashMap<String, String> = HashMap::new();
        for (label, card) in &self.cards {
            let mut card = card.clone();
            for name in
                [&mut card.supersedes, &mut card.governed_by, &mut card.alternative_to].into_iter().flatten()
            {
                *name = ids.get(name).unwrap_or(name).clone();
            }
            let ruling = service.call(&Actor::person(Door::Library), card)?;
            let card = ruling
                .card
                .ok_or_else(|| Error::failed(format!("the story's card `{label}` was refused")))?;
            ids.insert(label.clone(), card.id.to_string());
        }
        Ok(ids)
    }

    pub fn play(&self, service: &Service) -> Result<Vec<Scene>> {
        let ids = self.set_up(service)?;
        let person = Actor::person(Door::Library);
        let act = |act: StateChange, label: &String, why: &str| -> Result<(String, Outcome)> {
            let id = ids.get(label).unwrap_or(label);
            let ruling = service.call(&person, ChangeState::new(act, id, why))?;
            Ok((format!("memcourt {act} {id} --why \"{why}\""), Outcome::Ruling(ruling.into())))
        };
        let scenes = self.steps.iter().map(|(narration, step)| {
            let (command, outcome) = match step {
                Step::Ask(question) => (
                    format!("memcourt ask \"{question}\""),
                    Outcome::Packet(service.call(&person, Ask::new(question))?.into()),
                ),
                Step::Reopen { card, why } => act(StateChange::Reopen, card, why)?,
                Step::Adopt { card, why } => act(StateChange::Adopt, card, why)?,
            };
            Ok(Scene { narration: narration.clone(), command, outcome })
        });
        scenes.collect()
    }
}
