//! The review queue: one matter at a time, with its sides next to each other.

use askama::Template;
use axum::response::{IntoResponse, Redirect};
use memcourt_core::CardView;
use memcourt_core::view::EvidenceStatus;
use memcourt_service::team::Refusal;
use memcourt_service::{Proposed, Reversal, Review, ShowReview};

use super::drift::{self, DriftedFile};
use super::for_templates::*;
use super::form::Posted;
use super::frame::{Frame, render};
use crate::caller::{AsEditor, AtLeast};
use crate::problem::Reply;

const LISTED: usize = 12;
/// The rest are left for when these have been settled.
const MOST_SIDES: usize = 100;

#[derive(Template)]
#[template(path = "review.html")]
struct ReviewPage {
    frame: Frame,
    /// The part of the queue that is listed, each with its place in the whole.
    listed: Vec<(usize, ReviewItem)>,
    /// What has changed in the files of the item that is open.
    drift: Vec<DriftedFile>,
    /// False while a large memory is being looked through.
    is_ready: bool,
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
    pub sides_left_out: usize,
}

pub struct ReviewButton {
    /// Empty for a choice that has none.
    pub key: String,
    pub label: String,
    pub value: String,
}

pub async fn page(frame: Frame) -> Reply {
    let (all, mut at) = (frame.query.has("all"), frame.query.parsed("at")?.unwrap_or(0));
    let page_of = |at: usize| ShowReview {
        all,
        reversals: at < LISTED,
        cursor: Some((at - at % LISTED).to_string()),
        limit: Some(LISTED),
        ..ShowReview::default()
    };
    let mut review = frame.unless_slow(page_of(at)).await?;
    // The last item has just been settled.
    if let Some(waiting) =
        review.as_ref().map(|review| review.waiting).filter(|waiting| at > 0 && at >= *waiting)
    {
        at = waiting.saturating_sub(1);
        review = Some(frame.caller.call(page_of(at)).await?);
    }
    let (is_ready, mut review) = (review.is_some(), review.unwrap_or_default());
    let (waiting, hidden, all_compared) = (review.waiting, review.hidden, review.all_compared);
    let reversals = std::mem::take(&mut review.reversals);
    let (mut listed, mut drift) = (Vec::new(), Vec::new());
    for (place, item) in (at - at % LISTED..).zip(ReviewItem::all_in(review)) {
        if let Some(card) = item.first().filter(|_| place == at) {
            drift = drift::of(&frame.caller, card).await?;
        }
        listed.push((place, if place == at { item.beside(&drift) } else { item }));
    }
    let refusals = frame
        .caller
        .read(|service| service.remote()?.map_or(Ok(Vec::new()), |remote| remote.refusals()))
        .await?;
    render(&ReviewPage {
        frame,
        listed,
        drift,
        is_ready,
        at,
        waiting,
        hidden,
        all_compared,
        reversals,
        refusals,
    })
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

    fn offers_suggestions(&self) -> bool {
        let can_ask =
            self.frame.app.model.is_some() && self.frame.is_person() && !self.frame.is_on_a_branch();
        can_ask && self.listed.iter().any(|(_, item)| item.offers("holds"))
    }

    fn place(&self, at: &usize) -> String {
        self.frame.with(&[("at", &at.to_string())])
    }

    /// The first item of the list before this one, and of the list after.
    fn other_lists(&self) -> (Option<String>, Option<String>) {
        let start = self.at - self.at % LISTED;
        let next = Some(start + LISTED).filter(|next| *next < self.waiting);
        (start.checked_sub(LISTED).map(|at| self.place(&at)), next.map(|at| self.place(&at)))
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
        let sides_left_out = sides.len().saturating_sub(MOST_SIDES);
        sides.truncate(MOST_SIDES);
        let numbered = |words: &str, number: usize| words.replace("{n}", &number.to_string());
        let holds = |(number, side): (usize, &CardView)| {
            let key = if number < 10 { number.to_string() } else { String::new() };
            ReviewButton::new(&key, &numbered(t("Side {n} holds"), number), "holds", side)
        };
        let label = if sides.len() == 2 { t("Both hold") } else { t("They all hold") };
        let both = sides.first().map(|first| ReviewButton::new("b", label, "both", first));
        Self {
            kind: t("Conflict"),
            tone: "bad",
            question: t("Which one holds? It will replace the rest."),
            choices: (1..).zip(&sides).map(holds).chain(both).collect(),
            sides: (1..).zip(sides).map(|(number, side)| (numbered(t("Side {n}"), number), side)).collect(),
            sides_left_out,
        }
    }

    fn proposal(Proposed { card, against, .. }: Proposed) -> Self {
        let (kind, question, yes) = match card.motion {
            Some(_) => (t("Request"), t("Should this request be granted?"), t("Grant it")),
            None => (t("Proposal"), t("Should the proposal be put in force?"), t("Adopt")),
        };
        let against = against.into_iter().map(|card| (t("On record").to_owned(), card));
        Self {
            kind,
            tone: "wait",
            question,
            choices: vec![
                ReviewButton::new("a", yes, "adopt", &card),
                ReviewButton::new("r", t("Reject"), "reject", &card),
            ],
            sides: [(kind.to_owned(), card)].into_iter().chain(against).collect(),
            sides_left_out: 0,
        }
    }

    pub fn stale(card: CardView) -> Self {
        Self {
            kind: t("Stale"),
            tone: "wait",
            question: match card.affirming_unlinks() {
                true => t(
                    "What it was derived from no longer stands. Does it hold on its own? Affirming removes that link.",
                ),
                false => t("What it rests on has changed. Does it still hold?"),
            },
            choices: vec![
                ReviewButton::new("a", t("Affirm"), "affirm", &card),
                ReviewButton::new("r", t("Retire"), "retire", &card),
            ],
            sides: vec![(t("On record").into(), card)],
            sides_left_out: 0,
        }
    }

    /// A changed record is imported again. To affirm it would pass its old words off as the new file's.
    /// A server that has no files cannot cite them again.
    pub fn beside(mut self, drift: &[DriftedFile]) -> Self {
        let is_changed = |file: &DriftedFile| {
            file.is_reported || (file.is_own_record && file.cited.status == Some(EvidenceStatus::Changed))
        };
        self.choices.retain(|choice| !(choice.value.starts_with("affirm:") && drift.iter().any(is_changed)));
        self
    }

    fn unconfirmed(Proposed { card, against, .. }: Proposed) -> Self {
        let replaced = against.into_iter().map(|card| (t("It would replace").to_owned(), card));
        Self {
            kind: t("Unconfirmed"),
            tone: "plain",
            question: t("An agent wrote this. Should it stand on your authority?"),
            choices: vec![
                ReviewButton::new("a", t("Confirm"), "adopt", &card),
                ReviewButton::new("r", t("Reject"), "reject", &card),
            ],
            sides: [(t("On record").into(), card)].into_iter().chain(replaced).collect(),
            sides_left_out: 0,
        }
    }

    pub fn offers(&self, act: &str) -> bool {
        self.choices.iter().any(|choice| choice.value.split(':').next() == Some(act))
    }

    /// Names its form among the others on a page.
    pub fn form(&self) -> String {
        self.first().map(|card| format!("settle:{}", card.id)).unwrap_or_default()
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

impl ReviewButton {
    fn new(key: &str, label: &str, act: &str, card: &CardView) -> Self {
        Self { key: key.to_owned(), label: label.to_owned(), value: format!("{act}:{}", card.id) }
    }
}
