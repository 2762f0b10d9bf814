//! Appends the events that make a recovered ledger whole: what it abandons, the cards that signed
//! events beyond a gap vouch for, and the erasures that it lacks.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use memcourt_core::card::Version;
use memcourt_core::court::entomb;
use memcourt_core::ledger::{Act, BlobRef, Entry, Envelope};
use memcourt_core::{Card, CardId, Digest, EventId, State};
use rusqlite::OptionalExtension;
use serde::de::DeserializeOwned;

use super::pool::{Line, Pool};
use super::{Losses, Recovery};
use crate::{Result, Snapshot, Writer, erasure_log};

/// Keeps an event well within what a line of an export may hold.
const CARDS_PER_EVENT: usize = 200;
const TEXT_BYTES_PER_EVENT: usize = 4 << 20;

/// What was forgotten, by events that the ledger may lack.
#[derive(Default)]
struct Forgotten {
    tombstones: BTreeMap<CardId, Card>,
    blobs: BTreeSet<BlobRef>,
}

/// With `carries`, cards are taken as the store's events outside the line left them.
pub(super) fn mend(
    recovery: &Recovery,
    writer: &mut Writer,
    pool: &Pool,
    line: &Line,
    carries: bool,
    losses: &mut Losses,
) -> Result<()> {
    let entry = |act, reason: &str| {
        let mut entry = Entry::new(act, recovery.actor.clone());
        entry.note.reason = Some(reason.to_owned());
        entry
    };
    let mut forgotten = Forgotten::default();
    erasure_log::read(recovery.location, line.ledger)?.iter().for_each(|envelope| forgotten.add(envelope));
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
    for id in forgotten.tombstones.keys() {
        if latest(snapshot, *id)?.is_none_or(|card| card.state != State::Forgotten) {
            losses.forgotten.push(*id);
        }
    }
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
        let is_forgotten = forgotten.tombstones.contains_key(&card.id);
        losses.lost.extend((is_wordless(card) && !is_forgotten).then_some(card.id));
        if is_wordless(card) || is_forgotten {
            entomb(card, &snapshot.head.ledger);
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
    let (cards, erases) = forgotten.outstanding(&writer.snapshot, &losses.forgotten)?;
    if !cards.is_empty() || !erases.is_empty() {
        let forgetting = Entry { cards, erases, ..entry(Act::Forget, "Forgotten again after a restore.") };
        writer.append(&forgetting, (recovery.stamp)()?)?;
    }
    Ok(())
}

impl Forgotten {
    fn add(&mut self, envelope: &Envelope) {
        if envelope.act == Act::Forget {
            self.blobs.extend(&envelope.erases);
            for change in &envelope.changes {
                self.tombstones
                    .insert(change.card, envelope.card(EventId::default(), change, Arc::default()));
            }
        }
    }

    /// The tombstones of `ids`, and every blob that they, or the recorded erasures, call for.
    fn outstanding(mut self, snapshot: &Snapshot, ids: &[CardId]) -> Result<(Vec<Card>, Vec<BlobRef>)> {
        let mut erasure = snapshot.erasure_of(ids)?;
        let mut blobs: BTreeSet<BlobRef> = erasure.blobs.into_iter().collect();
        blobs.extend(snapshot.notes_dismissed_for_any(&ids.iter().copied().collect())?);
        for blob in self.blobs.iter().filter(|blob| blob.seq <= snapshot.head.seq) {
            blobs.extend(snapshot.event(blob.seq)?.blob(blob.hash).map(|_| blob));
        }
        let mut cards = Vec::new();
        for recorded in ids.iter().filter_map(|id| self.tombstones.remove(id)) {
            let mut known_by = erasure.fingerprints.remove(&recorded.id).unwrap_or_default();
            known_by.extend(&recorded.fingerprints);
            // A card that the ledger never had still gets a tombstone, so that no import brings it back.
            let unknown = Card { links: Vec::new(), version: Version::default(), ..recorded };
            let mut card = latest(snapshot, unknown.id)?.unwrap_or(unknown);
            entomb(&mut card, &snapshot.head.ledger);
            cards.push(Card { fingerprints: known_by.into_iter().collect(), ..card });
        }
        Ok((cards, blobs.into_iter().collect()))
    }
}

/// A card as it stands, even if its words are lost.
fn latest(snapshot: &Snapshot, id: CardId) -> Result<Option<Card>> {
    let mut select = snapshot.db().prepare_cached("SELECT seq FROM cards WHERE id = ?")?;
    let seq = select.query_row([id.as_str()], |row| row.get(0)).optional()?;
    seq.map(|seq| snapshot.version(id, seq)).transpose()
}

fn is_wordless(card: &Card) -> bool {
    card.body.text.is_empty() && card.state != State::Forgotten
}

fn content<T: DeserializeOwned>(pool: &Pool, hash: Option<Digest>) -> Result<Option<T>> {
    let blob = hash.map(|hash| pool.blob(hash)).transpose()?.flatten();
    blob.as_ref().map(crate::snapshot::content).transpose()
}
