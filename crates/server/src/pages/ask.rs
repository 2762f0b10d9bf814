//! A question, and its answer or stop.

use askama::Template;
use memcourt_core::CardView;
use memcourt_core::resolve::{Packet, Stage, StageName, Status};
use memcourt_service::Ask;

use super::for_templates::*;
use super::frame::{Frame, render};
use super::review::ReviewItem;
use crate::problem::Reply;

#[derive(Template)]
#[template(path = "answer.html")]
struct AnswerPage {
    frame: Frame,
    packet: Packet,
    conflicts: Vec<ReviewItem>,
}

pub async fn page(frame: Frame) -> Reply {
    let Some(text) = frame.query.text("q") else { return super::home::page(frame).await };
    let packet = frame
        .caller
        .call(Ask { as_of: frame.query.parsed("as_of")?, explain: true, ..Ask::new(text) })
        .await?;
    let mut conflicts = Vec::new();
    for mut sides in packet.conflicts.clone() {
        // They are numbered as in Review.
        let ids = Vec::from_iter(sides.iter().map(|side| side.id));
        let ordered = frame.caller.read(move |service| service.view()?.newest_first(&ids)).await?;
        sides.sort_by_key(|side| ordered.iter().position(|other| other.id == side.id));
        conflicts.push(ReviewItem::conflict(sides));
    }
    render(&AnswerPage { frame, packet, conflicts })
}

impl AnswerPage {
    /// The selected cards that the answer states, or those that it leaves for the reader to open.
    fn selected(&self, stated: bool) -> Vec<&CardView> {
        self.packet.selected.iter().filter(|card| self.packet.stated.contains(&card.id) == stated).collect()
    }

    /// The best card is set large. The others are too, if all are short enough to be read as one answer.
    fn is_headline(&self, card: &CardView, is_first: bool) -> bool {
        (is_first && card.text.len() < 320) || self.packet.selected.iter().all(|card| card.text.len() < 60)
    }

    /// The card that a `not_current` stop is about, and the act that would move it on.
    fn way_on(&self) -> Option<(&CardView, &'static str)> {
        let card = self.packet.suppressed.first()?;
        let act = match card.state {
            state if state.is_pending() => t("Adopt or reject it"),
            state if state.is_closed() => t("Reopen it"),
            _ => t("Open the card"),
        };
        Some((card, act))
    }

    /// A past day's conflict cannot be settled now.
    fn can_settle(&self) -> bool {
        !self.frame.query.has("as_of")
    }
}

fn stage_words(stage: &Stage) -> (&'static str, &'static str) {
    match stage.name {
        StageName::Validate => (t("Validate"), t("Checks each card against its signed event.")),
        StageName::Retrieve => (t("Retrieve"), t("Finds candidates in every state.")),
        StageName::Expand => (t("Expand"), t("Follows replacements, topics and principles.")),
        StageName::ApplyState => (t("Apply state"), t("Works out what holds on the day.")),
        StageName::Suppress => (t("Suppress"), t("Sets aside all that is not current.")),
        StageName::Resolve => (t("Resolve"), t("Compares authority, then priority.")),
        StageName::Bound => (t("Bound"), t("Fits the packet to its budget.")),
        StageName::Answer => (t("Answer"), t("Answers with references, or stops.")),
    }
}
