//! Reports what became of a write, and what its writer should know.

use std::collections::BTreeSet;

use crate::NearCard;
use memcourt_core::history::EventView;
use memcourt_core::ledger::{Act, Event};
use memcourt_core::view::ViewContext;
use memcourt_core::{
    Card, CardId, CardView, Cards, LinkType, Lookup, Message, NextStep, State, Verdict, rivalry,
};
use schemars::JsonSchema;
use serde::Serialize;

use crate::recovery::clock::clock_notice;
use crate::{Error, ReadView, Result, Service};

/// What became of a write.
#[derive(Debug, Clone, PartialEq, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct Ruling {
    /// The event that records it, with what was requested, ruled and applied.
    #[serde(flatten)]
    pub record: EventView,
    /// The card that it was about, as it now is. For a request that waits, the proposal.
    pub card: Option<CardView>,
    /// The cards that the guard upheld against the request, or that outrank the card.
    pub stands: Vec<CardView>,
    /// The conflicts that the card is now in.
    pub conflicts: Vec<Vec<CardView>>,
    /// For a new card: the current cards that are nearest in meaning, best first.
    pub near: Vec<NearCard>,
    /// What the writer should know, and what they can do next.
    pub notices: Vec<Message>,
    /// For a `forget`: other cards that hold some of the same words.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub also_in: Vec<CardId>,
    /// For a request that was not valid: what can be done instead.
    #[serde(skip)]
    pub(crate) instead: Vec<NextStep>,
}

impl Ruling {
    pub(super) fn of(record: EventView, card: Option<CardView>) -> Self {
        let (stands, conflicts, near, notices, also_in, instead) = Default::default();
        Self { record, card, stands, conflicts, near, notices, also_in, instead }
    }

    /// The error to end with if the request was not valid. It is on record all the same.
    pub fn failure(&self) -> Option<Error> {
        let text = self.record.validation.error.clone()?;
        Some(Error::invalid(Message { text, next: self.instead.clone() }))
    }

    /// Whether the request was taken, as it was or repaired.
    pub fn is_accepted(&self) -> bool {
        matches!(self.record.verdict(), Some(Verdict::Commit | Verdict::Repair))
    }
}

impl Service {
    pub(crate) fn report(&self, event: &Event, also_in: &[CardId]) -> Result<Ruling> {
        let is_new_card = event.envelope.act == Act::Remember;
        if is_new_card {
            self.store.without_catching_up(|| self.catch_up_on_vectors())?;
        }
        let view = self.store.without_catching_up(|| self.view())?;
        let mut ruling = view.ruling(event)?;
        ruling.notices.extend(clock_notice(&view.snapshot, event)?);
        if !also_in.is_empty() {
            let ids: Vec<&str> = also_in.iter().map(CardId::as_str).collect();
            ruling.notices.push(
                format!(
                    "Some of its words are also in {}, which you may want to forget too.",
                    ids.join(", ")
                )
                .into(),
            );
        }
        self.keep_comparisons(view);
        Ok(Ruling { also_in: also_in.to_vec(), ..ruling })
    }
}

impl ReadView<'_> {
    pub(crate) fn ruling(&self, event: &Event) -> Result<Ruling> {
        let record = self.event_view(event)?;
        let card = record.subject.map(|id| self.card(id)).transpose()?.flatten();
        let upheld = event
            .envelope
            .guard
            .iter()
            .flat_map(|guard| &guard.stands)
            .copied()
            .filter(|id| Some(*id) != record.subject);
        let mut ruling =
            Ruling { stands: self.briefs(&upheld.collect::<Vec<_>>())?, ..Ruling::of(record, None) };
        if ruling.record.verdict() == Some(Verdict::Commit) && !ruling.record.changes.is_empty() {
            ruling.notices.extend(self.snapshot.note(event)?.ruling.map(Message::new));
        }
        if let Some(card) = card {
            ruling.card = Some(CardView::live(&card, self)?);
            if ruling.is_accepted() {
                self.add_near(&card, &mut ruling);
                self.advise(&card, &mut ruling)?;
            }
        }
        Ok(ruling)
    }

    /// The write is done, so a model that fails to load costs only this advice.
    fn add_near(&self, card: &Card, ruling: &mut Ruling) {
        let is_new =
            ruling.record.changes.iter().any(|change| change.after.id == card.id && change.before.is_none());
        if ruling.record.act != Act::Remember || !is_new || card.state.is_closed() {
            return;
        }
        match self.near(card) {
            Ok(near) => ruling.near = near,
            Err(error) => {
                ruling.notices.push(format!("It was not compared with the other cards: {error}.").into())
            }
        }
    }

    fn advise(&self, card: &Card, ruling: &mut Ruling) -> Result<()> {
        let id = card.id;
        match card.state {
            State::Current => {
                self.report_rivals(card, ruling)?;
                if ruling.record.act == Act::Remember
                    && let Some(old) =
                        rivalry::with_same_words(self, card, State::Rejected)?.first().map(|old| old.id)
                {
                    ruling.notices.push(
                        Message::new(format!("The same was rejected as card {old}."))
                            .then(NextStep::ShowHistory { card: old }),
                    );
                }
            }
            State::Proposed | State::Reconsidering => {
                ruling.notices.push(
                    Message::new("It is not in force until a person adopts it.")
                        .then(NextStep::Adopt { card: id }),
                );
            }
            _ => {}
        }
        let parted = ruling
            .record
            .changes
            .iter()
            .filter(|change| ruling.record.act == Act::Unlink && change.after.id == id);
        let links = parted.filter_map(|change| change.before.as_ref()).flat_map(|before| &before.links);
        for source in links.filter(|link| link.kind == LinkType::DerivedFrom && !card.links.contains(link)) {
            let source = source.to;
            ruling.notices.push(format!(
                "It now stands on its own: its `derived_from` link to card {source} was removed, and it will not go stale with that card again."
            ).into());
        }
        let is_a_rule = |card: &CardView| {
            card.state == State::Current && card.forbid.len() + card.forbid_command.len() > 0
        };
        for ended in
            ruling.record.changes.iter().filter(|change| change.before.as_ref().is_some_and(is_a_rule))
        {
            if ended.after.state == State::Superseded && !card.body.forbids() {
                let ended = ended.after.id;
                ruling.notices.push(format!(
                    "Card {ended} was a hard rule, and is no longer enforced. To go on enforcing it, amend card {id} with its patterns."
                ).into());
            }
        }
        let replaced = ruling.record.changes.iter().any(|change| change.after.state == State::Superseded);
        if let Some(from) = card.body.valid_from.filter(|from| replaced && *from > self.today()) {
            ruling
                .notices
                .push(format!("It holds from {from}. Until then, what it replaces stays in force.").into());
        }
        if card.state != State::Current && !ruling.record.changes.is_empty() {
            let derived = self.find(&Lookup::LinksTo(LinkType::DerivedFrom, id), &[State::Current], 10)?;
            if !derived.is_empty() {
                let ids: Vec<&str> = derived.iter().map(CardId::as_str).collect();
                ruling
                    .notices
                    .push(format!("Cards derived from it are now stale: {}.", ids.join(", ")).into());
            }
        }
        Ok(())
    }

    fn report_rivals(&self, card: &Card, ruling: &mut Ruling) -> Result<()> {
        let id = card.id;
        // A card that starts later is compared with those that will hold on its first day.
        let day = card.body.valid_from.map_or(self.today(), |from| from.max(self.today()));
        let (mut contest, group) = self.contest_for(card, day)?;
        for conflict in contest.conflicts.iter().filter(|conflict| conflict.contains(&id)) {
            let notice = Message::new("This leaves a conflict, and questions about it will stop.");
            ruling.notices.push(
                notice.then(rivalry::settling_step(id, conflict)).then(rivalry::both_hold_step(conflict)),
            );
            ruling.conflicts.push(self.briefs(conflict)?);
        }
        if let Some(winner) = contest.outranked.get(&id) {
            ruling.notices.push(format!("Card {winner} outranks it, and is still the answer.").into());
            ruling.stands.extend(self.briefs(&[*winner])?);
        }
        // Taking over on another card's last day is no dispute.
        contest.outranked.retain(|loser, _| {
            !group.iter().any(|old| old.id == *loser && rivalry::hands_over_to(old, card))
        });
        let beaten: BTreeSet<&str> = contest
            .outranked
            .iter()
            .filter(|(_, winner)| **winner == id)
            .map(|(loser, _)| loser.as_str())
            .collect();
        if !beaten.is_empty() {
            ruling.notices.push(
                format!("It disagrees with {}, and outranks it.", Vec::from_iter(beaten).join(", ")).into(),
            );
        }
        Ok(())
    }
}
