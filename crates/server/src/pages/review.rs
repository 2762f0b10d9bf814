//! The review queue: one matter at a time, with its sides next to each other.

use askama::Template;
use memcourt_core::CardView;

use super::acting::HOLDS;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::problem::Reply;
use crate::queue::{self, Item};

const LISTED: usize = 12;
/// One for each digit key.
const MOST_SIDES: usize = 9;

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage {
    frame: Frame,
    /// The part of the queue that is listed, each with its place in the whole.
    listed: Vec<(usize, Matter)>,
    at: usize,
    waiting: usize,
    hidden: usize,
}

/// Something that waits for a person, and the ways to settle it.
pub struct Matter {
    pub kind: &'static str,
    pub tone: &'static str,
    pub question: &'static str,
    /// Each under its heading.
    pub sides: Vec<(String, CardView)>,
    pub choices: Vec<Choice>,
}

pub struct Choice {
    pub key: String,
    pub label: String,
    pub value: String,
}

pub async fn page(frame: Frame) -> Reply {
    let everything = frame.query.has("all");
    let review = frame.caller.scan(move |memory| memory.review(everything)).await?;
    let (waiting, hidden) = (review.waiting(), review.hidden);
    let at = frame.query.parsed("at")?.unwrap_or(0).min(waiting.saturating_sub(1));
    let listed = queue::items(review).enumerate().skip(at - at % LISTED).take(LISTED);
    let listed = listed.map(|(place, item)| (place, Matter::of(item))).collect();
    render(&ReviewPage { frame, listed, at, waiting, hidden })
}

impl ReviewPage {
    fn open(&self) -> Option<&Matter> {
        self.listed.get(self.at % LISTED).map(|(_, matter)| matter)
    }

    fn place(&self, at: &usize) -> String {
        self.frame.with(&[("at", &at.to_string())])
    }

    fn step(&self, by: isize) -> Option<String> {
        self.at.checked_add_signed(by).filter(|at| *at < self.waiting).map(|at| self.place(&at))
    }
}

impl Matter {
    pub fn of(item: Item) -> Self {
        let choices = |card: &CardView, acts: [(&str, &str); 2]| {
            let choice = |(key, act): (&str, &str)| Choice {
                key: key.to_owned(),
                label: words::sentence(act),
                value: format!("{act}:{}", card.id),
            };
            Vec::from(acts.map(choice))
        };
        let decide = [("a", "adopt"), ("r", "reject")];
        match item {
            Item::Conflict(mut sides) => {
                sides.truncate(MOST_SIDES);
                let holds = |(number, side): (usize, &CardView)| Choice {
                    key: number.to_string(),
                    label: format!("Side {number} holds"),
                    value: format!("{HOLDS}:{}", side.id),
                };
                Self {
                    kind: "Conflict",
                    tone: "bad",
                    question: "Which one holds? It will replace the rest.",
                    choices: (1..).zip(&sides).map(holds).collect(),
                    sides: (1..).zip(sides).map(|(number, side)| (format!("Side {number}"), side)).collect(),
                }
            }
            Item::Proposal(proposed) => {
                let heading = proposed
                    .card
                    .motion
                    .as_ref()
                    .map_or("Proposed".into(), |motion| format!("Proposed: {}", motion.act));
                let against = proposed.against.into_iter().map(|card| ("On record".to_owned(), card));
                Self {
                    kind: "Proposal",
                    tone: "wait",
                    question: "Should the proposal be put in force?",
                    choices: choices(&proposed.card, decide),
                    sides: [(heading, proposed.card)].into_iter().chain(against).collect(),
                }
            }
            Item::Stale(card) => Self {
                kind: "Stale",
                tone: "wait",
                question: "What it rests on has changed. Does it still hold?",
                choices: choices(&card, [("a", "affirm"), ("r", "retire")]),
                sides: vec![("On record".into(), card)],
            },
            Item::Unconfirmed(card) => Self {
                kind: "Unconfirmed",
                tone: "plain",
                question: "An agent wrote this. Should it stand on your authority?",
                choices: choices(&card, decide),
                sides: vec![("On record".into(), card)],
            },
        }
    }

    pub fn first(&self) -> Option<&CardView> {
        self.sides.first().map(|(_, card)| card)
    }

    pub fn saw(&self) -> String {
        self.sides.iter().map(|(_, card)| card.seen()).collect::<Vec<_>>().join(" ")
    }
}
