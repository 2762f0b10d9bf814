//! Holds a person's command to what their terminal has shown them.

use super::shown_log::{Shown, ShownLog};
use memcourt_core::ledger::Act;
use memcourt_core::{Actor, Card, CardView, Cards, Door, EventId, Proposal};
use memcourt_store::Snapshot;

use super::transaction::judge;
use crate::{ReadView, Result, Ruling, Service};

/// Nobody reads a longer listing, so of one only the cards that call for an act are noted.
const MOST_CARDS_READ: usize = 2_000;
/// A longer run of events is not searched for whose they are.
const MOST_OWN_EVENTS: u64 = 1_000;

impl Service {
    /// From here on, an act stops if what it changes is not as this person's terminal last showed it.
    pub fn for_terminal(mut self, actor: &Actor) -> Self {
        self.client.shown = self.workspace().and_then(|workspace| ShownLog::of(workspace, actor));
        [self.private, self.global] =
            [self.private, self.global].map(|other| other.map(|other| Box::new(other.for_terminal(actor))));
        self
    }

    pub fn note_shown<'a>(&self, cards: impl IntoIterator<Item = &'a CardView>) {
        let Some(log) = &self.client.shown else { return };
        let mut cards = Vec::from_iter(cards);
        if let Some(global) = &self.global {
            global.note_shown(Vec::from_iter(cards.extract_if(.., |card| card.global)));
        }
        if cards.len() > MOST_CARDS_READ {
            cards.retain(|card| card.state.is_pending() || card.unconfirmed || card.stale);
        }
        let versions = cards.iter().flat_map(|card| {
            let drift = card.drift.as_deref().or((!card.evidence.is_empty()).then_some("none"));
            let drift = drift.map(|drift| (Shown::Drift(card.id), drift.to_owned()));
            [(Shown::Card(card.id, self.branch), card.event.to_string())].into_iter().chain(drift)
        });
        log.append(versions, self.store.last_read());
    }

    /// A person knows what their own act made of a card, whoever the ledger says they are.
    pub(crate) fn note_ruling(&self, ruling: &Ruling) {
        self.note_shown(
            ruling.stands.iter().chain(ruling.record.outdated.iter().map(|missed| &missed.after)),
        );
        let changed = ruling.record.changes.iter().filter_map(|change| change.before.as_ref());
        let struck = changed.flat_map(|card| [Shown::Card(card.id, self.branch), Shown::Drift(card.id)]);
        if let Some(log) = self.client.shown.as_ref().filter(|log| log.0.exists()) {
            log.append(struck.map(|what| (what, String::new())), 0);
        }
    }

    pub fn note_shown_version(&self, what: Shown, version: &str) {
        self.client
            .shown
            .iter()
            .for_each(|log| log.append([(what, version.to_owned())], self.store.last_read()));
    }

    /// The version of `what` that the terminal last showed. `None` also if every event since was this terminal's
    /// own, unless `what` lies outside the ledger.
    pub(crate) fn last_shown(&self, what: Shown) -> Result<Option<String>> {
        let Some(shown_version) = self.client.shown.as_ref().and_then(|log| log.read().remove(&what.key()))
        else {
            return Ok(None);
        };
        let snapshot = self.store.read()?;
        let since = shown_version.events + 1..=snapshot.head().seq;
        let mut is_known = matches!(what, Shown::Branch(_) | Shown::Policy)
            && since.clone().count() as u64 <= MOST_OWN_EVENTS;
        for seq in since {
            is_known = is_known && is_own(&snapshot, seq)?;
        }
        Ok((!is_known).then_some(shown_version.version))
    }

    /// Names in `proposal.saw` each card that it would change and that is not as the terminal showed it.
    pub(crate) fn hold_to_what_was_shown(&self, actor: &Actor, proposal: &mut Proposal) -> Result<()> {
        let action = &proposal.action;
        let changes_cards = action.target().is_some()
            || action.draft().is_some_and(|draft| draft.replace || !draft.links.is_empty());
        // Forgetting takes every version, so it does not depend on which was seen.
        let changes_cards = changes_cards && action.act() != Act::Forget;
        let Some(log) = self.client.shown.as_ref().filter(|_| changes_cards && proposal.saw.is_empty())
        else {
            return Ok(());
        };
        let shown_versions = log.read();
        if shown_versions.is_empty() {
            return Ok(());
        }
        let view = self.view()?;
        let policy = view.snapshot.policy()?;
        let changed = judge(proposal.clone(), actor, &policy, &view.snapshot, self.today())?.cards;
        let shown_version = |id| shown_versions.get(&Shown::Card(id, self.branch).key());
        let looked =
            proposal.action.target().and_then(shown_version).map(|shown_version| shown_version.events);
        for id in changed.iter().filter(|card| card.version.seq > 0).map(|card| card.id) {
            let card = view.snapshot.require(id)?;
            let seen = match (
                shown_version(id).and_then(|shown_version| shown_version.version.parse().ok()),
                looked,
            ) {
                (Some(seen), _) => Some(seen),
                // No event has the default ID, so the guard finds that the card is not as it was seen.
                (None, Some(looked)) if card.version.seq > looked => Some(EventId::default()),
                (None, _) => None,
            };
            if let Some(seen) = seen
                && view.was_changed_by_others(card, seen, looked.unwrap_or(0))?
            {
                proposal.saw.insert(id, seen);
            }
        }
        Ok(())
    }

    /// Tells whether a card is as the terminal last showed it, or `None` if it never did.
    pub(crate) fn was_shown_as_it_is(&self) -> impl Fn(&Card) -> Option<bool> + use<> {
        let shown_versions = self.client.shown.as_ref().map(ShownLog::read).unwrap_or_default();
        move |card| {
            Some(
                shown_versions.get(&Shown::Card(card.id, None).key())?.version
                    == card.version.event.to_string(),
            )
        }
    }
}

impl ReadView<'_> {
    /// Looks back to the version `seen`, or for a card that was never shown, to event number `looked`.
    fn was_changed_by_others(&self, mut card: Card, seen: EventId, looked: u64) -> Result<bool> {
        let is_known = |card: &Card| {
            self.overlay.recorded_id(card.version.event) == seen
                || (seen == EventId::default() && card.version.seq <= looked)
        };
        while !is_known(&card) {
            if !is_own(&self.snapshot, card.version.seq)? {
                return Ok(true);
            }
            let Some(previous) = card.version.previous else { break };
            card = self.snapshot.version(card.id, previous)?;
        }
        Ok(false)
    }
}

/// A person knows what they typed themselves. In a team every event names a member, who may be another.
fn is_own(snapshot: &Snapshot, seq: u64) -> Result<bool> {
    Ok(snapshot.event(seq)?.envelope.actor == Actor::person(Door::Cli))
}
