//! Makes a case of cards in a memory.

use std::collections::BTreeSet;
use std::fmt::Write;

use memcourt_core::history::EventView;
use memcourt_core::{
    Action, Actor, Authority, Body, Card, CardId, CardView, Cards, Door, Draft, EventId, Evidence, Fields,
    Link, LinkType, State, rivalry, text,
};
use memcourt_service::{Affirm, CardHistory, Error, ListCards, ReadView, Result, Service, evidence};
use serde::{Deserialize, Serialize};

use super::{Case, Record};
use crate::reply::redacted;

const MOST_CARDS: usize = 12;
const TEXT_BYTES: usize = 12_000;
const SUMMARY_BYTES: usize = 160;
const PASSAGE_BYTES: usize = 4_000;
const PASSAGE_LINES: usize = 80;
const PASSAGES: usize = 4;
const PAST_EVENTS: usize = 10;
const OPEN: [State; 3] = [State::Current, State::Proposed, State::Reconsidering];

/// A card in question, with what is needed to word a request about it and to rule on that again.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct CardInCase {
    pub id: CardId,
    pub version: EventId,
    pub card: Draft,
    /// Its text was too long to keep.
    pub abridged: bool,
    /// It is itself a request about another card.
    pub is_motion: bool,
    /// The current cards in question that cannot stand beside it.
    pub rivals: Vec<CardId>,
    /// What it cites, as that now is.
    pub evidence: Vec<Evidence>,
    pub upholding: WayToUphold,
}

/// What it takes for a card to hold beyond doubt.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum WayToUphold {
    Request(Box<Action>),
    /// A person can adopt it as it is, so nothing need be filed.
    Adoption,
    Impossible(String),
}

impl Case {
    /// A case about the cards on a topic.
    pub fn of_topic(service: &Service, topic: &str) -> Result<Self> {
        let state = State::ALL.iter().copied().filter(|state| *state != State::Forgotten).collect();
        let request = ListCards { state, topic: Some(topic.to_owned()), brief: true, ..ListCards::default() };
        let mut cards = service.call(&Actor::agent(Door::Hearing), request)?.cards;
        // Should there be too many, those that stand on the highest authority are heard, and then the newest.
        cards.reverse();
        cards.sort_by_key(|card| (card.state != State::Current, card.state.is_closed(), card.unconfirmed));
        let topic = redacted(text::excerpt(topic, SUMMARY_BYTES));
        let ids = cards.iter().map(|card| card.id).collect();
        Self::of_cards(service, ids, format!("topic {topic}"), format!("What should hold on {topic}?"))
    }

    /// A case about an item from the review: a card, with the cards that contest it or that it contests.
    pub fn of_card(service: &Service, card: &str) -> Result<Self> {
        let view = service.view()?;
        let card = view.require(view.identify(card)?)?;
        let id = card.id;
        if card.state == State::Forgotten {
            return Err(Error::invalid(format!("card {id} was forgotten, so there is nothing to hear")));
        }
        let mut ids = vec![id];
        ids.extend(view.proposed(id)?.against.iter().map(|other| other.id));
        ids.extend(rivalry::rivals(&view, &card)?.iter().map(|rival| rival.id));
        for kind in [LinkType::Supersedes, LinkType::Amends, LinkType::ConflictsWith, LinkType::DerivedFrom] {
            ids.extend(view.neighbours(&card, kind, &OPEN, MOST_CARDS)?.iter().map(|other| other.id));
        }
        ids.extend(card.linked(LinkType::DerivedFrom));
        drop(view);
        Self::of_cards(service, ids, format!("card {id}"), format!("Should card {id} hold?"))
    }

    fn of_cards(service: &Service, mut ids: Vec<CardId>, name: String, title: String) -> Result<Self> {
        let mut seen = BTreeSet::new();
        ids.retain(|id| seen.insert(*id));
        let left_out = ids.len().saturating_sub(MOST_CARDS);
        ids.truncate(MOST_CARDS);
        let view = service.view()?;
        let mut cards = ids.iter().map(|id| view.require(*id)).collect::<Result<Vec<_>, _>>()?;
        cards.retain(|card| card.state != State::Forgotten);
        let views = cards.iter().map(|card| CardView::live(card, &view)).collect::<Result<Vec<_>, _>>()?;
        let mut parties =
            cards.iter().map(|card| party(service, &view, card, &cards)).collect::<Result<Vec<_>>>()?;
        drop(view);
        let mut records = Vec::new();
        for (party, view) in parties.iter_mut().zip(&views) {
            if view.stale && view.state == State::Current && party.rivals.is_empty() {
                party.upholding = match (Affirm { card: view.id.to_string(), ..Affirm::default() })
                    .action(service)
                {
                    Ok(affirmation) => WayToUphold::Request(Box::new(affirmation)),
                    Err(_) => WayToUphold::Impossible("what it cites is gone; replace or reject it".into()),
                };
            }
            records.push(record(
                service,
                view,
                &service.call(&Actor::agent(Door::Hearing), CardHistory::of(view.id.as_str()))?.events,
            ));
        }
        if parties.is_empty() {
            return Err(Error::invalid(format!("there is nothing left to hear on {name}")));
        }
        let mut brief = format!("{title} Weigh the cards, their history and the passages that they cite.");
        if left_out > 0 {
            write!(brief, " Cards left out of this hearing: {left_out}.").ok();
        }
        let policy = service.policy()?.definition().clone();
        Ok(Self { name, title, brief, records, opening: Fields::new(), policy, cards: parties, script: None })
    }
}

fn party(service: &Service, view: &ReadView, card: &Card, heard: &[Card]) -> Result<CardInCase> {
    let mut rivals: Vec<CardId> = rivalry::rivals(view, card)?.iter().map(|rival| rival.id).collect();
    rivals.retain(|id| heard.iter().any(|other| other.id == *id));
    let challenger = heard.iter().find(|other| {
        other.state.is_pending()
            && (rivalry::disagree(view.language(), card, other)
                || other.is_linked_with(card, LinkType::Supersedes))
    });
    let upholding = match (card.state, challenger) {
        (state, _) if state.is_closed() => {
            WayToUphold::Impossible(format!("it is {state}, and only a person may reopen it"))
        }
        (State::Current, _) if !rivals.is_empty() => {
            let links = rivals.iter().map(|id| Link { to: *id, kind: LinkType::Supersedes }).collect();
            WayToUphold::Request(Box::new(Action::Link { card: card.id, links }))
        }
        (State::Current, Some(other)) => WayToUphold::Request(Box::new(Action::Reject { card: other.id })),
        (State::Current, None) if card.authority > Authority::Agent => {
            WayToUphold::Impossible("it holds already, and nothing contests it; finalize".into())
        }
        _ => WayToUphold::Adoption,
    };
    let kept = text::excerpt(&card.body.text, TEXT_BYTES);
    let abridged = card.body.text.len() > TEXT_BYTES;
    let mut draft = Draft::of(card);
    let Body { text, topic, title, rationale, fields, evidence, scope, .. } = draft.body;
    let text = if abridged { kept.to_owned() } else { text };
    draft.body = Body { text, topic, title, rationale, fields, evidence, scope, ..Body::default() };
    let cited = card.body.evidence.iter().filter(|_| card.body.imported.is_none());
    Ok(CardInCase {
        id: card.id,
        version: card.version.event,
        card: draft,
        abridged,
        is_motion: card.body.motion.is_some(),
        rivals,
        evidence: cited.filter_map(|cited| evidence::cite_again(service.root()?, cited).ok()).collect(),
        upholding,
    })
}

fn record(service: &Service, card: &CardView, history: &[EventView]) -> Record {
    let date = card.date.map(|date| format!(", {date}")).unwrap_or_default();
    let stale = if card.stale { ", stale" } else { "" };
    let standing = format!("{} {}, on {} authority{date}{stale}", card.state, card.kind, card.authority);
    let summary = format!("{standing}: {}", text::excerpt(&card.headline(), SUMMARY_BYTES));

    let mut lines = vec![standing, text::excerpt(&card.headline(), TEXT_BYTES).to_owned()];
    lines.extend(card.rationale.iter().map(|why| format!("Why: {}", text::excerpt(why, PASSAGE_BYTES))));
    let fields = card.fields.iter().map(|(name, value)| format!("{name} = {value}"));
    let fields = Some(fields.collect::<Vec<_>>().join(", ")).filter(|fields| !fields.is_empty());
    lines.extend(fields.map(|fields| format!("Fields: {}", text::excerpt(&fields, PASSAGE_BYTES))));
    let links = card.links.iter().take(MOST_CARDS);
    lines.extend(links.map(|link| format!("Link: {} {}", link.kind, link.to)));
    lines.extend(card.cautions.iter().take(PASSAGES).map(|caution| format!("Caution: {caution}")));
    lines.extend(history.iter().skip(history.len().saturating_sub(PAST_EVENTS)).map(past_event));
    for cited in card.evidence.iter().take(PASSAGES) {
        let status = cited.status.map_or("unchecked", |status| status.as_str());
        let passage = service.cited_lines(cited, PASSAGE_LINES).unwrap_or_else(|| "(not shown)".into());
        let passage = text::excerpt(&passage, PASSAGE_BYTES);
        lines.push(format!("Cites {} ({status}), which now reads:\n{passage}", cited.citation()));
    }
    Record { id: card.id.to_string(), summary: redacted(&summary), text: redacted(&lines.join("\n")) }
}

fn past_event(event: &EventView) -> String {
    let who = if event.actor.is_person() { "a person" } else { "an agent" };
    let verdict = event.verdict().map_or("invalid", |verdict| verdict.as_str());
    let why = event.reason.as_deref().map(|why| format!(": {}", text::excerpt(why, 400))).unwrap_or_default();
    format!("History: {} {} by {who} ({verdict}){why}", event.recorded.strftime("%Y-%m-%d"), event.act)
}
