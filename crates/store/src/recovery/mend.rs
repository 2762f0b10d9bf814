//! Appends the events that make a recovered ledger whole: what it abandons, the cards that signed
//! events beyond a gap vouch for, and the erasures that it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memcourt_core::card::Version;
use memcourt_core::court::make_tombstone;
use memcourt_core::ledger::{Act, Entry};
use memcourt_core::{Body, Card, CardId, Digest, EventId, State};
use serde::de::DeserializeOwned;

use super::salvaged_events::{ChosenChain, SalvagedEvents};
use super::{Losses, Recovery};
use crate::erasure::fingerprints::salt_of;
use crate::erasure::log;
use crate::erasure::repeat::{Forgotten, latest};
use crate::{Result, Writer};

/// Keeps an event well within what a line of an export may hold.
const CARDS_PER_EVENT: usize = 200;
const TEXT_BYTES_PER_EVENT: usize = 4 << 20;

/// With `carries`, cards are taken as the store's events outside the line left them.
pub(super) fn mend(
    recovery: &Recovery,
    writer: &mut Writer,
    pool: &SalvagedEvents,
    line: &ChosenChain,
    carries: bool,
    mut forgotten: Forgotten,
    losses: &mut Losses,
) -> Result<()> {
    let entry = |act, reason: &str| {
        let mut entry = Entry::new(act, recovery.actor.clone());
        entry.note.reason = Some(reason.to_owned());
        entry
    };
    log::read(recovery.location, line.ledger)?.iter().for_each(|envelope| forgotten.add(envelope));
    let (mut cards, mut settings) = (BTreeMap::new(), BTreeMap::new());
    pool.each_stray(line, |event| {
        let envelope = &event.envelope;
        forgotten.add(envelope);
        if !carries {
            return Ok(());
        }
        for change in &envelope.changes {
            let body = content(pool, change.body.map(|body| body.hash))?.unwrap_or_default();
            cards.insert(change.card, envelope.card(event.id(), change, Arc::new(body)));
        }
        let policy = content(pool, envelope.policy)?;
        if policy.is_some() || envelope.act == Act::Retention {
            let setting = entry(envelope.act, "Recorded again after a restore.");
            settings.insert(
                envelope.act.as_str(),
                Entry { policy, retention: envelope.retention.clone(), ..setting },
            );
        }
        Ok(())
    })?;
    losses.carried = cards.values().filter(|card| !card.body.text.is_empty()).count();

    let snapshot = &writer.snapshot;
    snapshot.add_salts(&[salt_of(recovery.signer, snapshot.head.ledger)])?;
    losses.forgotten = forgotten.outstanding(snapshot)?;
    for blob in &line.lost {
        let event = snapshot.event(blob.seq)?;
        for id in event.envelope.changes.iter().map(|change| change.card) {
            if let Some(card) = latest(snapshot, id)?.filter(is_wordless) {
                cards.entry(id).or_insert(card);
            }
        }
    }
    let ids: BTreeSet<CardId> = cards.keys().copied().collect();
    for card in cards.values_mut() {
        let is_forgotten = forgotten.holds(card.id);
        losses.lost.extend((is_wordless(card) && !is_forgotten).then_some(card.id));
        if is_wordless(card) || is_forgotten {
            card.fingerprints = snapshot.fingerprints(std::slice::from_ref(card), recovery.signer)?;
            make_tombstone(card);
        }
        // The version that held its topic may be among those that are left behind.
        if let Some(source) = card.body.topic_from {
            let holder: Option<Body> =
                content(pool, Some(source.body.hash).filter(|_| !forgotten.holds(source.card)))?;
            (card.body_mut().topic, card.body_mut().topic_from) =
                (holder.and_then(|holder| holder.topic), None);
        }
        for link in std::mem::take(&mut card.links) {
            if ids.contains(&link.to) || latest(snapshot, link.to)?.is_some() {
                card.links.push(link);
            }
        }
        card.version =
            Version { body: None, ..latest(snapshot, card.id)?.map(|card| card.version).unwrap_or_default() };
    }

    if losses.abandoned.is_some() || !line.lost.is_empty() {
        let reason = match losses.abandoned {
            Some(head) => format!(
                "The ledger had reached event {} ({}), and goes on from event {}.",
                head.seq,
                EventId(head.hash.prefix()),
                losses.kept
            ),
            None => "Some content could not be read.".to_owned(),
        };
        let erases = line.lost.iter().copied().collect();
        writer.append(
            &Entry { abandons: losses.abandoned, erases, ..entry(Act::Restore, &reason) },
            (recovery.stamp)()?,
        )?;
    }
    let mut in_order: Vec<Card> = cards.into_values().collect();
    while !in_order.is_empty() {
        let mut bytes = 0;
        let fitting = in_order.iter().take(CARDS_PER_EVENT).take_while(|card| {
            let has_room = bytes < TEXT_BYTES_PER_EVENT;
            bytes += card.body.text.len();
            has_room
        });
        let count = fitting.count();
        let carrying = entry(Act::Restore, "As it stood in what could be read of a damaged database.");
        writer
            .append(&Entry { cards: in_order.drain(..count).collect(), ..carrying }, (recovery.stamp)()?)?;
    }
    for setting in settings.values() {
        writer.append(setting, (recovery.stamp)()?)?;
    }
    if let Some(forgetting) =
        forgotten.entry(&writer.snapshot, &losses.forgotten, &[], (recovery.actor, recovery.signer))?
    {
        writer.append(&forgetting, (recovery.stamp)()?)?;
    }
    Ok(())
}

fn is_wordless(card: &Card) -> bool {
    card.body.text.is_empty() && card.state != State::Forgotten
}

fn content<T: DeserializeOwned>(pool: &SalvagedEvents, hash: Option<Digest>) -> Result<Option<T>> {
    let blob = hash.map(|hash| pool.blob(hash)).transpose()?.flatten();
    blob.as_ref().map(crate::snapshot::content).transpose()
}
