//! One card: what it says, its evidence, its relations, its history, and what can be done with it.

use super::review::ReviewItem;
use askama::Template;
use axum::extract::Path;
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_core::view::EvidenceView;
use memcourt_core::{CardView, Cards, State};
use memcourt_service::{CardHistory, NearCard, Result, Service, ShowCard, ShowNear};

use super::drift::{self, DriftedFile};
use super::for_templates::*;
use super::frame::{Frame, render};
use super::graph::Graph;
use super::language::Language;
use crate::problem::Reply;

const EVENTS_SHOWN: usize = 20;
/// A longer text is folded away, so that what follows it can be reached.
const UNFOLDED_BYTES: usize = 3_000;
const CITED_LINES: usize = 40;
const EXCERPTS_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "card.html")]
struct CardPage {
    frame: Frame,
    about: About,
    /// For a card that has just been added.
    near: Vec<NearCard>,
    drift: Vec<DriftedFile>,
    events: Vec<EventView>,
    earlier: Option<String>,
}

struct About {
    card: CardView,
    /// The passage that matters in a long text.
    passage: Option<String>,
    /// The current cards that adopting it would displace, or that it is at odds with.
    against: Vec<CardView>,
    graph: Option<Graph>,
    /// Each citation that has not drifted, with its lines as they now are, numbered.
    evidence: Vec<(EvidenceView, Vec<(u32, String)>)>,
}

pub async fn page(frame: Frame, Path(name): Path<String>) -> Reply {
    let card = frame.caller.call(ShowCard { card: name.clone() }).await?;
    let mut events = frame.caller.call(CardHistory::of(name)).await?.events;
    let is_new = frame
        .ruling
        .as_ref()
        .is_some_and(|event| event.act == Act::Remember && event.subject == Some(card.id));
    let near = if is_new && card.state == State::Current {
        frame.caller.call(ShowNear(card.id)).await?.into_iter().filter(NearCard::is_worth_showing).collect()
    } else {
        Vec::new()
    };
    let (drift, language) = (drift::of(&frame.caller, &card).await?, Language::current());
    let about = frame.caller.read(move |service| language.within(|| about(service, card))).await?;
    let before = frame.query.parsed("before")?.unwrap_or(u64::MAX);
    events.retain(|event| event.seq < before);
    events.reverse();
    let earlier = events.get(EVENTS_SHOWN).map(|next| frame.with(&[("before", &(next.seq + 1).to_string())]));
    events.truncate(EVENTS_SHOWN);
    render(&CardPage { frame, about, near, drift, events, earlier })
}

fn about(service: &Service, card: CardView) -> Result<About> {
    let view = service.view()?;
    let stored = view.require(card.id)?;
    let mut against = match card.state {
        State::Current if !card.unconfirmed => view.briefs(
            &view
                .contest_for(&stored, service.today())?
                .1
                .iter()
                .skip(1)
                .take(5)
                .map(|rival| rival.id)
                .collect::<Vec<_>>(),
        )?,
        State::Forgotten => Vec::new(),
        _ => view.proposed(card.id)?.against,
    };
    // A request's target is shown in any state, since adopting the request changes it.
    against.retain(|other| other.state == State::Current || card.motion.is_some() || card.state.is_pending());
    let evidence =
        card.evidence.iter().filter(|cited| !cited.has_drifted()).enumerate().map(|(at, cited)| {
            // An imported record's own file is the text above it.
            let is_shown = at < EXCERPTS_SHOWN && card.key.as_ref() != Some(&cited.path);
            let excerpt =
                is_shown.then(|| service.cited_lines(cited, CITED_LINES)).flatten().unwrap_or_default();
            let lines = excerpt.lines().map(|line| line.chars().take(400).collect());
            (cited.clone(), (cited.lines.map_or(1, |[from, _]| from)..).zip(lines).collect())
        });
    let passage = (card.text.len() > UNFOLDED_BYTES).then(|| stored.body.statement().to_owned());
    Ok(About { passage, graph: Graph::around(&view, &stored)?, against, evidence: evidence.collect(), card })
}

impl CardPage {
    /// The card and those that it bears on, as they are shown.
    fn saw(&self) -> String {
        [&self.about.card]
            .into_iter()
            .chain(&self.about.against)
            .map(Shown::seen)
            .collect::<Vec<_>>()
            .join(" ")
    }

    /// How a stale card is settled, beside the lines that have changed.
    fn stale(&self) -> Option<ReviewItem> {
        let is_due = self.about.card.state == State::Current && !self.drift.is_empty();
        is_due.then(|| ReviewItem::stale(self.about.card.clone()).beside(&self.drift))
    }

    /// The acts beside reopening and adopting: each one's name, its label, its reason's label and its effect.
    fn other_acts(&self) -> Vec<(&'static str, &'static str, &'static str, &'static str)> {
        let card = &self.about.card;
        let is_current = card.state == State::Current;
        let acts = [
            (
                is_current && card.stale && self.drift.is_empty(),
                (
                    "affirm",
                    t("Affirm"),
                    t("Reason to affirm"),
                    t("It holds on its own. Its link to the source that no longer stands is removed."),
                ),
            ),
            (
                is_current && card.unconfirmed,
                (
                    "adopt",
                    t("Confirm"),
                    t("Reason to confirm"),
                    t("It stands on your authority from now on."),
                ),
            ),
            (
                is_current || card.state.is_pending(),
                (
                    "reject",
                    t("Reject"),
                    t("Reason to reject"),
                    t("It is ruled out, and kept with the reason."),
                ),
            ),
            (
                is_current,
                ("retire", t("Retire"), t("Reason to retire"), t("It ends, with nothing in its place.")),
            ),
        ];
        acts.into_iter().filter(|(applies, _)| *applies).map(|(_, act)| act).collect()
    }
}
