//! One card: what it says, its evidence, its relations, its history, and what can be done with it.

use super::acting::{BOTH_HOLD, HOLDS};
use askama::Template;
use axum::extract::Path;
use memcourt_core::history::EventView;
use memcourt_core::ledger::Act;
use memcourt_core::view::EvidenceView;
use memcourt_core::{CardView, Cards, LinkType, State};
use memcourt_service::{CardHistory, NearCard, Result, Service, ShowCard, ShowNear};

use super::frame::{Frame, render};
use super::graph::Graph;
use super::words::{self, Recorded, Shown};
use crate::problem::Reply;

const EVENTS_SHOWN: usize = 20;
const CITED_LINES: usize = 40;
const EXCERPTS_SHOWN: usize = 20;

#[derive(Template)]
#[template(path = "card.html")]
struct CardPage {
    frame: Frame,
    about: About,
    /// For a card that has just been added.
    near: Vec<NearCard>,
    events: Vec<EventView>,
    earlier: Option<String>,
}

struct About {
    card: CardView,
    /// The current cards that adopting it would displace, or that it is at odds with.
    against: Vec<CardView>,
    graph: Option<Graph>,
    /// Each citation, with its lines as they now are, numbered.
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
        frame.caller.call(ShowNear(card.id)).await?
    } else {
        Vec::new()
    };
    let about = frame.caller.read(|service| about(service, card)).await?;
    let before = frame.query.parsed("before")?.unwrap_or(u64::MAX);
    events.retain(|event| event.seq < before);
    events.reverse();
    let earlier = events.get(EVENTS_SHOWN).map(|next| frame.with(&[("before", &(next.seq + 1).to_string())]));
    events.truncate(EVENTS_SHOWN);
    render(&CardPage { frame, about, near, events, earlier })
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
    let evidence = card.evidence.iter().enumerate().map(|(at, cited)| {
        // An imported record's own file is the text above it.
        let is_shown = at < EXCERPTS_SHOWN && card.key.as_ref() != Some(&cited.path);
        let excerpt = is_shown.then(|| service.cited_lines(cited, CITED_LINES)).flatten().unwrap_or_default();
        let lines = excerpt.lines().map(|line| line.chars().take(400).collect());
        (cited.clone(), (cited.lines.map_or(1, |[from, _]| from)..).zip(lines).collect())
    });
    Ok(About { graph: Graph::around(&view, &stored)?, against, evidence: evidence.collect(), card })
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

    /// The acts beside reopening and adopting: each one's name, label and effect.
    fn other_acts(&self) -> Vec<(&'static str, &'static str, &'static str)> {
        let card = &self.about.card;
        let is_current = card.state == State::Current;
        let acts = [
            (
                is_current && card.stale,
                (
                    "affirm",
                    "Affirm",
                    match card.affirming_unlinks() {
                        true => {
                            "It holds on its own. Its link to the source that no longer stands is removed."
                        }
                        false => "It still holds, against its evidence as that now is.",
                    },
                ),
            ),
            (
                is_current && card.unconfirmed,
                ("adopt", "Confirm", "It stands on your authority from now on."),
            ),
            (
                is_current || card.state.is_pending(),
                ("reject", "Reject", "It is ruled out, and kept with the reason."),
            ),
            (is_current, ("retire", "Retire", "It ends, with nothing in its place.")),
        ];
        acts.into_iter().filter(|(applies, _)| *applies).map(|(_, act)| act).collect()
    }
}
