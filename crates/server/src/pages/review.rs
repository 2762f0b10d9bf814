//! The review queue: one matter at a time, with its sides next to each other.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::CardView;
use memcourt_service::team::Refusal;
use memcourt_service::{Proposed, Reversal, Review, ShowReview};

use super::acting::{BOTH_HOLD, HOLDS};
use super::form::Posted;
use super::frame::{Frame, render};
use super::words::{self, Recorded, Shown};
use crate::caller::{AsEditor, AtLeast};
use crate::problem::Reply;

const LISTED: usize = 12;
/// One for each digit key.
const MOST_SIDES: usize = 9;

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage {
    frame: Frame,
    /// The part of the queue that is listed, each with its place in the whole.
    listed: Vec<(usize, ReviewItem)>,
    at: usize,
    waiting: usize,
    hidden: usize,
    all_compared: bool,
    reversals: Vec<Reversal>,
    /// Writes that waited for a team's server and were refused.
    refusals: Vec<Refusal>,
}

/// Something that waits for a person, and the ways to settle it.
pub struct ReviewItem {
    pub kind: &'static str,
    pub tone: &'static str,
    pub question: &'static str,
    /// Each under its heading.
    pub sides: Vec<(String, CardView)>,
    pub choices: Vec<ReviewButton>,
}

pub struct ReviewButton {
    pub key: String,
    pub label: String,
    pub value: String,
}

pub async fn page(frame: Frame) -> Reply {
    let (all, mut at) = (frame.query.has("all"), frame.query.parsed("at")?.unwrap_or(0));
    let page_of = |at: usize| ShowReview {
        all,
        reversals: at == 0,
        cursor: Some((at - at % LISTED).to_string()),
        limit: Some(LISTED),
    };
    let mut review = frame.caller.call(page_of(at)).await?;
    // The last item has just been settled.
    if at > 0 && at >= review.waiting {
        at = review.waiting.saturating_sub(1);
        review = frame.caller.call(page_of(at)).await?;
    }
    let (waiting, hidden, reversals) = (review.waiting, review.hidden, std::mem::take(&mut review.reversals));
    let all_compared = review.all_compared;
    let listed = (at - at % LISTED..).zip(ReviewItem::all_in(review)).collect();
    let refusals = frame
        .caller
        .read(|service| service.remote()?.map_or(Ok(Vec::new()), |remote| remote.refusals()))
        .await?;
    render(&ReviewPage { frame, listed, at, waiting, hidden, all_compared, reversals, refusals })
}

pub async fn dismiss_refusal(AtLeast(caller): AsEditor, form: Posted) -> Reply {
    let proposal = form.values.parsed("seen")?;
    caller
        .write(move |service, actor| service.require_remote().map(|remote| remote.mark_seen(actor, proposal)))
        .await?;
    Ok(Redirect::to("/review").into_response())
}

impl ReviewPage {
    fn open(&self) -> Option<&ReviewItem> {
        self.listed.get(self.at % LISTED).map(|(_, item)| item)
    }

    fn place(&self, at: &usize) -> String {
        self.frame.with(&[("at", &at.to_string())])
    }

    fn step(&self, by: isize) -> Option<String> {
        self.at.checked_add_signed(by).filter(|at| *at < self.waiting).map(|at| self.place(&at))
    }
}

impl ReviewItem {
    /// In the queue's order.
    pub fn all_in(review: Review) -> impl Iterator<Item = Self> {
        (review.conflicts.into_iter().map(Self::conflict))
            .chain(review.proposed.into_iter().map(Self::proposal))
            .chain(review.stale.into_iter().map(Self::stale))
            .chain(review.unconfirmed.into_iter().map(Self::unconfirmed))
    }

    pub fn conflict(mut sides: Vec<CardView>) -> Self {
        sides.truncate(MOST_SIDES);
        let holds = |(number, side): (usize, &CardView)| ReviewButton {
            key: number.to_string(),
            label: format!("Side {number} holds"),
            value: format!("{HOLDS}:{}", side.id),
        };
        let both = |first: &CardView| ReviewButton {
            key: "b".into(),
            label: if sides.len() == 2 { "Both hold" } else { "Side 1 holds beside the rest" }.into(),
            value: format!("{BOTH_HOLD}:{}", first.id),
        };
        Self {
            kind: "Conflict",
            tone: "bad",
            question: "Which one holds? It will replace the rest.",
            choices: (1..).zip(&sides).map(holds).chain(sides.first().map(both)).collect(),
            sides: (1..).zip(sides).map(|(number, side)| (format!("Side {number}"), side)).collect(),
        }
    }

    fn proposal(Proposed { card, against, .. }: Proposed) -> Self {
        let heading =
            card.motion.as_ref().map_or("Proposed".into(), |motion| format!("Proposed: {}", motion.act));
        let against = against.into_iter().map(|card| ("On record".to_owned(), card));
        Self {
            kind: "Proposal",
            tone: "wait",
            question: "Should the proposal be put in force?",
            choices: choices(&card, "adopt", "reject"),
            sides: [(heading, card)].into_iter().chain(against).collect(),
        }
    }

    fn stale(card: CardView) -> Self {
        Self {
            kind: "Stale",
            tone: "wait",
            question: match card.affirming_unlinks() {
                true => {
                    "What it was derived from no longer stands. Does it hold on its own? Affirming removes that link."
                }
                false => "What it rests on has changed. Does it still hold?",
            },
            choices: choices(&card, "affirm", "retire"),
            sides: vec![("On record".into(), card)],
        }
    }

    fn unconfirmed(Proposed { card, against, .. }: Proposed) -> Self {
        let replaced = against.into_iter().map(|card| ("It would replace".to_owned(), card));
        Self {
            kind: "Unconfirmed",
            tone: "plain",
            question: "An agent wrote this. Should it stand on your authority?",
            choices: choices(&card, "adopt", "reject"),
            sides: [("On record".into(), card)].into_iter().chain(replaced).collect(),
        }
    }

    pub fn first(&self) -> Option<&CardView> {
        self.sides.first().map(|(_, card)| card)
    }

    pub fn drift(&self) -> &str {
        self.first().and_then(|card| card.drift.as_deref()).unwrap_or_default()
    }

    pub fn saw(&self) -> String {
        self.sides.iter().map(|(_, card)| card.seen()).collect::<Vec<_>>().join(" ")
    }
}

fn choices(card: &CardView, yes: &str, no: &str) -> Vec<ReviewButton> {
    let choice = |(key, act): (&str, &str)| ReviewButton {
        key: key.to_owned(),
        label: words::sentence(act),
        value: format!("{act}:{}", card.id),
    };
    [("a", yes), ("r", no)].map(choice).into()
}
