//! The first page: a question, and its answer or stop.

use askama::Template;
use memcourt_core::CardView;
use memcourt_core::resolve::{Packet, Stage, StageName, Status};
use memcourt_service::demo::{self, Story};
use memcourt_service::{Ask, ListEvents, MemoryStatus, ShowStatus};

use super::frame::{Frame, address, render};
use super::review::ReviewItem;
use super::words::{self, Recorded, Shown};
use crate::caller::Caller;
use crate::problem::Reply;

#[derive(Template)]
#[template(path = "begin.html")]
struct Begin {
    frame: Frame,
    counts: MemoryStatus,
    stories: Vec<Story>,
    recent: Vec<CardView>,
}

#[derive(Template)]
#[template(path = "answer.html")]
struct AnswerPage {
    frame: Frame,
    packet: Packet,
    conflicts: Vec<ReviewItem>,
}

pub async fn page(frame: Frame) -> Reply {
    let Some(text) = frame.query.text("q") else {
        let (counts, recent) = (frame.caller.call(ShowStatus {}).await?, recent(&frame.caller).await?);
        let stories = if frame.app.is_demo { demo::stories()? } else { Vec::new() };
        return render(&Begin { frame, counts, stories, recent });
    };
    let packet = frame
        .caller
        .call(Ask { as_of: frame.query.parsed("as_of")?, explain: true, ..Ask::new(text) })
        .await?;
    let conflicts = packet.conflicts.iter().cloned().map(ReviewItem::conflict).collect();
    render(&AnswerPage { frame, packet, conflicts })
}

/// The cards that the last few events were about.
async fn recent(caller: &Caller) -> Reply<Vec<CardView>> {
    let mut ids = Vec::new();
    for id in caller
        .call(ListEvents { cursor: None, limit: Some(12) })
        .await?
        .events
        .iter()
        .filter_map(|event| Some(event.about()?.id))
    {
        if ids.len() < 5 && !ids.contains(&id) {
            ids.push(id);
        }
    }
    caller.read(move |service| service.view()?.briefs(&ids)).await
}

fn asking(question: &str) -> String {
    address("/", &[("q", question)])
}

impl Begin {
    fn pending(&self) -> usize {
        self.counts.states.iter().filter(|(state, _)| state.is_pending()).map(|(_, count)| count).sum()
    }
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
            state if state.is_pending() => "Adopt or reject it",
            state if state.is_closed() => "Reopen it",
            _ => "Open the card",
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
        StageName::Validate => ("Validate", "Checks each card against its signed event."),
        StageName::Retrieve => ("Retrieve", "Finds candidates in every state."),
        StageName::Expand => ("Expand", "Follows replacements, topics and principles."),
        StageName::ApplyState => ("Apply state", "Works out what holds on the day."),
        StageName::Suppress => ("Suppress", "Sets aside all that is not current."),
        StageName::Resolve => ("Resolve", "Compares authority, then priority."),
        StageName::Bound => ("Bound", "Fits the packet to its budget."),
        StageName::Answer => ("Answer", "Answers with references, or stops."),
    }
}
